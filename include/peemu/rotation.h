/* SPDX-License-Identifier: MIT */
/* Small questions about a struct peemu_rotation, for all who read one. */
#ifndef PEEMU_ROTATION_INFO_H
#define PEEMU_ROTATION_INFO_H

#include <uapi/peemuperf.h>

/* A mask of the values in @number, among the @nr whose groups are in @group. */
static inline __u32 peemu_group_mask(const __u8 *group, unsigned int nr,
				     unsigned int number)
{
	__u32 mask = 0;

	while (nr--)
		mask |= (__u32)(group[nr] == number) << nr;
	return mask;
}

/* A mask of the values that take turns. */
static inline __u32 peemu_rotating_mask(const __u8 *group, unsigned int nr)
{
	return ((1U << nr) - 1) & ~peemu_group_mask(group, nr, 0);
}

/* The length of a row, which may join several periods. */
static inline __u64 peemu_row_ns(const struct peemu_info *info)
{
	return info->period_ns * (info->rotation.row_periods ?: 1);
}

#endif /* PEEMU_ROTATION_INFO_H */
