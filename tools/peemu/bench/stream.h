/* SPDX-License-Identifier: GPL-2.0 */
/* The loops that stream through memory. They are our own, not libc's. */
#ifndef PEEMU_BENCH_STREAM_H
#define PEEMU_BENCH_STREAM_H

#include <stddef.h>
#include <stdint.h>

#define STREAM_LINE 64
#define STREAM_TRIALS 3
/* At this many times its size, a cache keeps under 2% of a stream. */
#define PAST_CACHE 4

enum access_kind {
	ACCESS_READ,
	ACCESS_WRITE,
	ACCESS_COPY,
	NR_ACCESS_KINDS
};

extern const char *const access_names[NR_ACCESS_KINDS];

/* @size is a multiple of STREAM_LINE. */
void stream_run(enum access_kind kind, void *from, void *to, size_t size,
		uint64_t passes);
size_t stream_last_cache(int cpu);

#endif /* PEEMU_BENCH_STREAM_H */
