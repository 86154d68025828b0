/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Compares two blocks of a stack. That is most of a stack's cost. The compiler's code
 * for it is twice as long, and memcmp() is slower still.
 */
#ifndef PEEMU_BLOCK_H
#define PEEMU_BLOCK_H

#include <linux/types.h>
#include <uapi/peemuperf.h>

struct peemu_block {
	u64 word[PEEMU_BLOCK_SIZE / sizeof(u64)];
};

#ifdef CONFIG_ARM64
static __always_inline bool peemu_same_block(const struct peemu_block *a,
					     const struct peemu_block *b)
{
	u64 a0, a1, b0, b1;

	asm("cmp xzr, xzr\n"
	    ".irp offset, 0, 16, 32, 48\n"
	    "ldp %0, %1, [%4, #\\offset]\n"
	    "ldp %2, %3, [%5, #\\offset]\n"
	    "ccmp %0, %2, #0, eq\n"
	    "ccmp %1, %3, #0, eq\n"
	    ".endr\n"
	    "cset %0, eq"
	    : "=&r"(a0), "=&r"(a1), "=&r"(b0), "=&r"(b1)
	    : "r"(a), "r"(b), "m"(*a), "m"(*b)
	    : "cc");
	return a0;
}
#else
static __always_inline bool peemu_same_block(const struct peemu_block *a,
					     const struct peemu_block *b)
{
	/* The first pointer ends up as 0 if the blocks are the same. */
	asm volatile("cmp r2, r2\n"
		     ".rept 4\n"
		     "ldmia %0!, {r2, r3, r4, r5}\n"
		     "ldmia %1!, {r6, r8, ip, lr}\n"
		     "cmpeq r2, r6\n"
		     "cmpeq r3, r8\n"
		     "cmpeq r4, ip\n"
		     "cmpeq r5, lr\n"
		     ".endr\n"
		     "moveq %0, #0"
		     : "+r"(a), "+r"(b)
		     :
		     : "r2", "r3", "r4", "r5", "r6", "r8", "ip", "lr", "cc",
		       "memory");
	return !a;
}
#endif

#endif /* PEEMU_BLOCK_H */
