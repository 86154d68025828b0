/* SPDX-License-Identifier: MIT */
/*
 * Reading counters with no system call, on arm64 with kernel.perf_user_access.
 *
 * The kernel changes an event's page->lock whenever it moves, stops or rewinds
 * the counter, which is at least every 2^31 events. While the lock stands, the
 * total is a known one plus the rise of the register's low 32 bits.
 */
#ifndef LIB_DIRECT_H
#define LIB_DIRECT_H

#include <linux/perf_event.h>

#include "lib/internal.h"

/**
 * struct peemu_source - one value
 * @reader: code that loads its register into x16
 * @lock: the kernel's
 * @seq: what the lock was
 * @raw: what the register was
 * @total: what the total was
 */
struct peemu_source {
	const void *reader;
	const uint32_t *lock;
	uint32_t seq;
	uint32_t raw;
	uint64_t total;
};

#ifdef __aarch64__
#define PEEMU_HAS_DIRECT true

/* PMUSERENR_EL0, which can always be read: event and cycle counter reads. */
#define PMUSERENR_READS 0xc

PEEMU_INLINE bool peemu_direct_allowed(void)
{
	uint64_t enabled;

	asm volatile("mrs %0, pmuserenr_el0" : "=r"(enabled));
	return !(~enabled & PMUSERENR_READS);
}

/* If access ends just before the read, direct.c catches that and sets @bad. */
PEEMU_INLINE uint32_t peemu_direct_raw(const void *reader, uint32_t *bad)
{
	register uint32_t raw asm("w16");
	register uint32_t failed asm("w17") = *bad;

	asm volatile("blr %2"
		     : "=&r"(raw), "+r"(failed)
		     : "r"(reader)
		     : "x30", "memory");
	*bad = failed;
	return raw;
}

/* @nr is not 0. */
PEEMU_INLINE bool peemu_direct_read(const struct peemu_source *source,
				    unsigned int nr, uint64_t *values)
{
	const struct peemu_source *end = source + nr;
	uint32_t raw, bad = load_once(source->lock) ^ source->seq;

	if (unlikely(bad) || unlikely(!peemu_direct_allowed()))
		return false;
	do {
		raw = peemu_direct_raw(source->reader, &bad);
		*values++ = source->total + (raw - source->raw);
		bad |= load_once(source->lock) ^ source->seq;
	} while (++source < end);
	return !bad;
}

/*
 * Bind @source to the counter behind @page, or with NULL to a constant 0. @own
 * is that event's count, a moment ago; @source has the sum over all cores.
 * Its @seq must have been taken before both.
 */
bool peemu_direct_bind(struct peemu_source *source,
		       const struct perf_event_mmap_page *page, uint64_t own);
#else
#define PEEMU_HAS_DIRECT false
#define peemu_direct_allowed() false
#define peemu_direct_read(source, nr, values) false
#define peemu_direct_bind(source, page, own) false
#endif

#endif /* LIB_DIRECT_H */
