// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <peemu/parse.h>

#include "lib/shared.h"
#include "peemu/bench/stream.h"

/* Most 32-bit kernels give no cache sizes. No known board has more than this. */
#define ASSUMED_CACHE (4U << 20)

#if defined(__ARM_NEON) || defined(__SSE2__)
typedef uint64_t word_t __attribute__((__vector_size__(16)));
#else
typedef uint64_t word_t;
#endif

#define LINE_WORDS (STREAM_LINE / sizeof(word_t))

const char *const access_names[NR_ACCESS_KINDS] = { "read", "write", "copy" };

/* Makes the compiler do the access as it is written. */
#define ACCESS(word) (*(volatile word_t *)&(word))

static inline __attribute__((__always_inline__)) void
run_pass(enum access_kind kind, word_t *from, word_t *to, size_t size)
{
	const word_t *end = from + size / sizeof(*from);
	const word_t pattern = (word_t){ 0 } + 0x5a5a5a5a5a5a5a5aULL;
	word_t line[LINE_WORDS];
	size_t i;

	/* Only the unrolled loops may touch @line, or it is kept on the stack. */
	for (; from < end; from += LINE_WORDS, to += LINE_WORDS) {
#pragma GCC unroll 8
		for (i = 0; i < LINE_WORDS; i++)
			line[i] = kind == ACCESS_WRITE ? pattern :
							 ACCESS(from[i]);
#pragma GCC unroll 8
		for (i = 0; i < LINE_WORDS; i++)
			if (kind != ACCESS_READ)
				ACCESS(to[i]) = line[i];
	}
}

void stream_run(enum access_kind kind, void *from, void *to, size_t size,
		uint64_t passes)
{
	while (passes--) {
		if (kind == ACCESS_READ)
			run_pass(ACCESS_READ, from, to, size);
		else if (kind == ACCESS_WRITE)
			run_pass(ACCESS_WRITE, from, to, size);
		else
			run_pass(ACCESS_COPY, from, to, size);
	}
}

size_t stream_last_cache(int cpu)
{
	/* sysfs may omit the last cache: an A9's L2 is outside the core. */
	uint64_t size, largest = ASSUMED_CACHE;
	char path[80], text[24];
	unsigned int i;

	for (i = 0; i < 8; i++) {
		snprintf(path, sizeof(path),
			 "/sys/devices/system/cpu/cpu%d/cache/index%u/size",
			 cpu, i);
		peemu_read_text(path, text, sizeof(text));
		if (!peemu_parse_size(text, &size) && size > largest)
			largest = size;
	}
	return largest;
}
