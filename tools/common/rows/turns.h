/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Scales the values that take turns on the counters. Such a value is its count over
 * the time that it was counted, times the whole time. For threads both times are
 * their own running time. Documentation/reference/events.rst gives the method.
 */
#ifndef COMMON_TURNS_H
#define COMMON_TURNS_H

#include <string.h>
#include <peemu/rotation.h>

#include "common/rows/counts.h"

#define NO_TURN_NOTE "it had no turn on a counter; the time was too short"
#define ACCURACY_LEN 80

/* How the values of the CPUs rotate, or those of the DDR. Masks start at its first. */
struct rotation {
	uint32_t rotating; /* 0 if nothing does */
	uint32_t lacking; /* the groups of which some CPU has no event at all */
	uint16_t group[PEEMU_MAX_VALUES]; /* of each value, as a mask */
	unsigned int offset; /* its place in struct counts */
	unsigned int nr_bases, base[NR_BASES]; /* see struct counts */
	uint64_t period_ns;
};

/* In any mode, but not a second copy. */
static inline bool is_instructions(const char *name)
{
	return !strcmp(name, "instructions") ||
	       !strncmp(name, "instructions:", strlen("instructions:"));
}

static inline bool cpu_values_rotate(const struct peemu_info *info)
{
	return peemu_rotating_mask(info->rotation.group, info->nr_values);
}

/* Whether value @i of a struct counts takes turns. */
static inline bool count_rotates(const struct peemu_info *info, unsigned int i)
{
	return i < info->nr_values ?
		       info->rotation.group[i] :
		       info->rotation.ddr_group[i - info->nr_values];
}

void rotation_init(struct rotation *rotation, const struct peemu_info *info,
		   const struct peemu_cpu_info *cpus, bool ddr);

/* The values of @absent that are missing for another cause than a group's turn. */
static inline uint32_t rotation_faults(const struct rotation *rotation,
				       uint32_t absent)
{
	uint32_t present = rotation->rotating & ~absent;
	uint32_t due = present ? rotation->group[__builtin_ctz(present)] :
		       rotation->lacking ?:
					   rotation->rotating;

	return absent & (due | ~rotation->rotating);
}

/* Sums over the turns of one CPU, the DDR or some threads. */
struct turns {
	const struct rotation *rotation; /* set it, and the rest to 0 */
	uint32_t absent; /* for another cause than a group's turn */
	double ns, base[NR_BASES];
	double mixed_ns; /* the part of @ns whose counts are of no single turn */
	struct turn_sums {
		double count, squares,
			products; /* the last is count times ns */
		/* Only the first value of each group has these. */
		double turns, ns, ns_squares, base[NR_BASES];
	} value[PEEMU_MAX_VALUES];
};

/*
 * Adds @ns in which the values rose from @before to @now, with this @absent mask.
 * It is @mixed if samples were lost, so that it spans several turns.
 */
void turns_add(struct turns *turns, uint32_t absent, bool mixed, uint64_t ns,
	       const __u64 *before, const __u64 *now);
void turns_add_record(struct turns *turns,
		      const struct peemu_thread_counts *record);
/* Adds the share @weight of @part, which is 1 for all of it. */
void turns_merge(struct turns *sum, const struct turns *part, double weight);

/*
 * Adds the scaled values to @counts, and to their rates @per_second times as much.
 * After the last such call, and the last change of counts->absent, call
 * counts_settle().
 */
void turns_scale(const struct turns *turns, double per_second,
		 struct counts *counts);
void counts_settle(struct counts *counts);

/* For some threads: replaces their raw sums in @counts, and settles it. */
void turns_replace(const struct turns *turns, struct counts *counts);

/* How far a scaled count can be trusted. It starts as zeros. */
struct accuracy {
	double counted_ns, ns;
	double error; /* in counts; infinite if it is not known */
};

/* Adds to the members of @accuracy that rotate. It is in the order of struct counts. */
void turns_accuracy(const struct turns *turns, struct accuracy *accuracy);

/* The percentage of the time for which the value was counted, rounded down. */
double accuracy_counted_pct(const struct accuracy *accuracy);
/* The error as a share of @count. */
double accuracy_error(const struct accuracy *accuracy, uint64_t count);
/* That as a percentage, rounded up. */
double accuracy_error_pct(const struct accuracy *accuracy, uint64_t count);
/* Both in words, for a note. Returns @text. */
char *accuracy_text(char text[ACCURACY_LEN], const struct accuracy *accuracy,
		    uint64_t count);

#endif /* COMMON_TURNS_H */
