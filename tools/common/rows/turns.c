// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <string.h>

#include "common/rows/turns.h"
#include "common/util/number.h"
#include "common/util/util.h"

#define for_each_bit(i, left, mask)                               \
	for (left = (mask); left && (i = __builtin_ctz(left), 1); \
	     left &= left - 1)

/* A turn may lose this much while its events are put on the counters. */
#define CHANGE_NS 5e3
/* A damaged recording could otherwise give a count that fits no integer. */
#define MOST_COUNT 1e18

static uint32_t find_lacking(const struct rotation *rotation,
			     const struct peemu_cpu_info *cpu)
{
	uint32_t missing = 0, lacking = 0, left;
	unsigned int i;

	for_each_bit(i, left, rotation->rotating)
		if (cpu->state[i] == PEEMU_STATE_NO_EVENT ||
		    cpu->state[i] == PEEMU_STATE_DEAD)
			missing |= BIT(i);
	for_each_bit(i, left, missing)
		if (!(rotation->group[i] & ~missing))
			lacking |= BIT(i);
	return lacking;
}

void rotation_init(struct rotation *rotation, const struct peemu_info *info,
		   const struct peemu_cpu_info *cpus, bool ddr)
{
	const __u8 *group = ddr ? info->rotation.ddr_group :
				  info->rotation.group;
	unsigned int i, nr = ddr ? info->ddr.nr_values : info->nr_values;

	*rotation = (struct rotation){
		.rotating = peemu_rotating_mask(group, nr),
		.offset = ddr ? info->nr_values : 0,
		.nr_bases = !ddr,
		.period_ns = info->period_ns,
	};
	for (i = 0; i < nr; i++) {
		rotation->group[i] = peemu_group_mask(group, nr, group[i]);
		if (rotation->nr_bases == 1 && !group[i] &&
		    is_instructions(info->name[i]))
			rotation->base[rotation->nr_bases++] = i;
	}
	for (i = 0; !ddr && i < info->nr_cpus; i++)
		rotation->lacking |= find_lacking(rotation, &cpus[i]);
}

/* A 32-bit core converts 64 bits in software. */
static inline double as_double(uint64_t value)
{
	if (__builtin_expect(value >> 32, 0))
		return value;
	return (uint32_t)value;
}

void turns_add(struct turns *turns, uint32_t absent, bool mixed, uint64_t ns,
	       const __u64 *before, const __u64 *now)
{
	const struct rotation *rotation = turns->rotation;
	uint32_t left, present = mixed ? 0 : rotation->rotating & ~absent;
	struct turn_sums *group = NULL;
	double time = as_double(ns), count;
	unsigned int i;

	turns->ns += time;
	if (mixed) {
		turns->mixed_ns += time;
		turns->absent |= absent & ~rotation->rotating;
	} else {
		turns->absent |= rotation_faults(rotation, absent);
	}
	if (present) {
		left = rotation->group[__builtin_ctz(present)];
		present &= left;
		group = &turns->value[__builtin_ctz(left)];
		group->turns++;
		group->ns += time;
		group->ns_squares += time * time;
	}
	for (i = 0; i < rotation->nr_bases; i++) {
		count = as_double(now[rotation->base[i]] -
				  before[rotation->base[i]]);
		turns->base[i] += count;
		if (group)
			group->base[i] += count;
	}
	for_each_bit(i, left, present) {
		count = as_double(now[i] - before[i]);
		turns->value[i].count += count;
		turns->value[i].squares += count * count;
		turns->value[i].products += count * time;
	}
}

void turns_add_record(struct turns *turns,
		      const struct peemu_thread_counts *record)
{
	static const __u64 zeros[PEEMU_MAX_VALUES];
	bool several = record->flags & PEEMU_THREAD_UNKNOWN &&
		       !(turns->rotation->rotating & ~record->absent) &&
		       !(record->absent & 1);

	turns_add(turns, record->absent, several, record->run_ns, zeros,
		  record->value);
}

void turns_merge(struct turns *sum, const struct turns *part, double weight)
{
	unsigned int i, b;
	uint32_t left;

	sum->rotation = part->rotation;
	sum->absent |= part->absent;
	sum->ns += weight * part->ns;
	sum->mixed_ns += weight * part->mixed_ns;
	for (b = 0; b < NR_BASES; b++)
		sum->base[b] += weight * part->base[b];
	for_each_bit(i, left, part->rotation->rotating) {
		const struct turn_sums *from = &part->value[i];
		struct turn_sums *to = &sum->value[i];

		to->count += weight * from->count;
		to->squares += weight * from->squares;
		to->products += weight * from->products;
		to->turns += weight * from->turns;
		to->ns += weight * from->ns;
		to->ns_squares += weight * from->ns_squares;
		for (b = 0; b < NR_BASES; b++)
			to->base[b] += weight * from->base[b];
	}
}

static const struct turn_sums *group_of(const struct turns *turns,
					unsigned int i)
{
	return &turns->value[__builtin_ctz(turns->rotation->group[i])];
}

void turns_scale(const struct turns *turns, double per_second,
		 struct counts *counts)
{
	const struct rotation *rotation = turns->rotation;
	unsigned int i;
	uint32_t left;

	if (rotation->nr_bases > 1)
		counts->instructions = rotation->base[1];
	for_each_bit(i, left, rotation->rotating) {
		const struct turn_sums *group = group_of(turns, i);
		unsigned int at = rotation->offset + i;
		double factor = 1, count;

		if (group->ns < turns->ns && !group->ns) {
			counts->no_turn |= BIT(at);
		} else if (group->ns < turns->ns) {
			counts->scaled |= BIT(at);
			factor = turns->ns / group->ns;
		}
		count = factor * turns->value[i].count;
		counts->count[at] += (uint64_t)(count < MOST_COUNT ?
							count + 0.5 :
							MOST_COUNT);
		counts->rate[at] += count * per_second;
		for (unsigned int b = 0; b < rotation->nr_bases; b++)
			counts->base[i][b] += factor * group->base[b];
	}
}

void counts_settle(struct counts *counts)
{
	counts->no_turn &= ~counts->absent;
	counts->absent |= counts->no_turn;
	counts->scaled &= ~counts->absent;
}

void turns_replace(const struct turns *turns, struct counts *counts)
{
	unsigned int i;
	uint32_t left;

	for_each_bit(i, left, turns->rotation->rotating)
		counts->count[i] = 0;
	counts->absent = turns->absent;
	turns_scale(turns, 0, counts);
	counts_settle(counts);
}

/* About Student's t for 99.7%, which is 3 for many turns. */
static double widening(double turns)
{
	return 3 + 7.5 / (turns - 1) + 25 / ((turns - 1) * (turns - 1));
}

/* The variance of a ratio estimator, whose sample is a part of a finite whole. */
static double variance(const struct turns *turns, unsigned int i)
{
	const struct turn_sums *value = &turns->value[i];
	const struct turn_sums *group = group_of(turns, i);
	double rate = value->count / group->ns, factor = turns->ns / group->ns;
	double residuals = value->squares - 2 * rate * value->products +
			   rate * rate * group->ns_squares;

	return factor * (factor - 1) * residuals * group->turns /
	       (group->turns - 1);
}

/*
 * The variance knows nothing of a burst that fell between the group's turns. But
 * the bases were counted all the time, so we see how far these turns misjudge them.
 */
static double base_error(const struct turns *turns,
			 const struct turn_sums *group)
{
	double most = 0;

	for (unsigned int b = 0; b < turns->rotation->nr_bases; b++) {
		double guess = group->base[b] * turns->ns / group->ns;
		double miss = __builtin_fabs(turns->base[b] - guess);

		if (miss > most * guess)
			most = guess ? miss / guess : INFINITY;
	}
	return most;
}

static double find_error(const struct turns *turns, unsigned int i)
{
	const struct turn_sums *group = group_of(turns, i);
	double count, share;

	if (group->ns >= turns->ns)
		return 0;
	if (group->turns < 2 || !group->ns)
		return INFINITY;
	count = turns->value[i].count * turns->ns / group->ns;
	share = base_error(turns, group) + turns->mixed_ns / turns->ns +
		CHANGE_NS / turns->rotation->period_ns;
	if (isinf(share))
		return INFINITY;
	return widening(group->turns) * square_root(variance(turns, i)) +
	       share * count;
}

void turns_accuracy(const struct turns *turns, struct accuracy *accuracy)
{
	unsigned int i;
	uint32_t left;

	accuracy += turns->rotation->offset;
	/* The CPUs take their turns together, so their errors do not cancel. */
	for_each_bit(i, left, turns->rotation->rotating) {
		accuracy[i].counted_ns += group_of(turns, i)->ns;
		accuracy[i].ns += turns->ns;
		accuracy[i].error += find_error(turns, i);
	}
}

double accuracy_counted_pct(const struct accuracy *accuracy)
{
	if (accuracy->counted_ns >= accuracy->ns)
		return 100;
	return (int)(1e4 * accuracy->counted_ns / accuracy->ns) / 100.0;
}

double accuracy_error(const struct accuracy *accuracy, uint64_t count)
{
	return accuracy->error / (count ?: 1);
}

double accuracy_error_pct(const struct accuracy *accuracy, uint64_t count)
{
	double hundredths = 1e4 * accuracy_error(accuracy, count);

	/* No event in any turn does not show that there was none between them. */
	if (!count || !(hundredths < 1e9))
		return INFINITY;
	return ((int)hundredths + 1) / 100.0;
}

char *accuracy_text(char text[ACCURACY_LEN], const struct accuracy *accuracy,
		    uint64_t count)
{
	double error = accuracy_error_pct(accuracy, count);
	char *end = stpcpy(text, "scaled from ");

	end = put_fixed(end, to_fixed(accuracy_counted_pct(accuracy), 2), 2);
	end = stpcpy(end, "% of the time, error ");
	if (isinf(error))
		stpcpy(end, "unknown");
	else
		stpcpy(put_fixed(end, to_fixed(error, 2), 2), "%");
	return text;
}
