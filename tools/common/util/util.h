/* SPDX-License-Identifier: GPL-2.0 */
/*
 * This folder has what every tool needs: messages (message.c), options
 * (options.c, choices.c), values as people type them (parse.c), numbers as text
 * (number.c), the escaping of users' text (escape.c), text that fits a terminal
 * (terminal.c, shorten.c), signals as input (signals.c), and the free memory
 * (memory.c). This header has the small definitions.
 */
#ifndef COMMON_UTIL_H
#define COMMON_UTIL_H

#include <stdint.h>
#include <time.h>

#define ARRAY_SIZE(a) (sizeof(a) / sizeof((a)[0]))
#define BIT(n) (1U << (n))

#ifndef __printf
#define __printf(a, b) __attribute__((__format__(__printf__, a, b)))
#define __maybe_unused __attribute__((__unused__))
#endif

#define NSEC_PER_USEC UINT64_C(1000)
#define NSEC_PER_MSEC UINT64_C(1000000)
#define NSEC_PER_SEC UINT64_C(1000000000)

/* Chooses the words that follow a count: "1 sample was", but "0 samples were". */
static inline const char *plural(uint64_t count, const char *one,
				 const char *other)
{
	return count == 1 ? one : other;
}

static inline uint64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

#endif /* COMMON_UTIL_H */
