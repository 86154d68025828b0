// SPDX-License-Identifier: GPL-2.0
/*
 * The firmware's totals over a modelled PMU, from fixed seeds. Its counters rise
 * at each access to a register, so a wrap can fall between any two of them.
 */
#include <kselftest_harness.h>
#include <peemu/events.h>

#define SEEDS 200
#define STEPS 300
#define EVENTS 2
#define TURN (1ULL << 32)
/* More than the accesses of one read can add. */
#define MARGIN 200

#define ZERO_EVENTS 0x02
#define ARM11_FLAGS_SHIFT 8
#define LONG_EVENTS 0x80

static struct {
	unsigned int version;
	unsigned long control;
	unsigned long flags;
	unsigned int selected;
	uint64_t cycles;
	uint32_t counter[EVENTS];
	uint64_t truth[EVENTS];
	/* The truth when the firmware last read each register. */
	uint64_t seen[EVENTS];
} pmu;

static void rise(unsigned int i, uint64_t amount)
{
	bool is_long = pmu.version >= PEEMU_PMU_V3 && pmu.control & LONG_EVENTS;

	if (pmu.counter[i] + amount >= TURN && !is_long)
		pmu.flags |= 1 << i;
	pmu.counter[i] += amount;
	pmu.truth[i] += amount;
}

static unsigned long tick(void)
{
	for (unsigned int i = 0; i < EVENTS; i++)
		rise(i, lrand48() % 3);
	return ++pmu.cycles;
}

static unsigned long read_counter(unsigned int i)
{
	tick();
	pmu.seen[i] = pmu.truth[i];
	return pmu.counter[i];
}

static void write_control(unsigned long value)
{
	tick();
	if (value & ZERO_EVENTS)
		memset(pmu.counter, 0, sizeof(pmu.counter));
	if (pmu.version == PEEMU_PMU_ARM11)
		pmu.flags &= ~(value >> ARM11_FLAGS_SHIFT & 7);
	pmu.control = value & ~(7 << ARM11_FLAGS_SHIFT);
}

/* In place of peemu/regs.h. */
#define PEEMU_REGS_H
#define PEEMU_PMCR_ENABLE 0x01U
#define PEEMU_PMCR_ZERO_EVENTS ZERO_EVENTS
#define PEEMU_PMCR_ZERO_CYCLES 0x04U
#define PEEMU_PMCR_DIVIDE_64 0x08U
#define PEEMU_CYCLE_COUNTER 31
#define PEEMU_TYPE_EL2 0x08000000U
#define peemu_isb tick
#define peemu_read_pmcr() (tick(), pmu.control)
#define peemu_write_pmcr write_control
#define peemu_read_pmccntr tick
#define peemu_select_counter(counter) (pmu.selected = (counter))
#define peemu_read_pmxevcntr() read_counter(pmu.selected)
#define peemu_write_pmxevtyper(code) tick()
#define peemu_read_pmcntenset() 0UL
#define peemu_write_pmcntenset(mask) tick()
#define peemu_read_pmovsclr() (tick(), pmu.flags)
#define peemu_write_pmovsclr(mask) (tick(), pmu.flags &= ~(mask))
#define peemu_read_arm11_pmnc() \
	(tick(), pmu.control | pmu.flags << ARM11_FLAGS_SHIFT)
#define peemu_write_arm11_pmnc write_control
#define peemu_read_arm11_cycles tick
#define peemu_read_arm11_count0() read_counter(0)
#define peemu_read_arm11_count1() read_counter(1)

static void peemu_identify(struct peemu_pmu_id *id)
{
	*id = (struct peemu_pmu_id){ .version = pmu.version,
				     .counters = EVENTS };
}

#include "firmware/counters.c"

unsigned long peemu_fw_irq_save(void)
{
	return 0;
}

void peemu_fw_irq_restore(unsigned long state)
{
}

FIXTURE(totals)
{
	struct peemu_fw_counters counters;
};

FIXTURE_VARIANT(totals)
{
	unsigned int version;
};

FIXTURE_VARIANT_ADD(totals, arm11){ PEEMU_PMU_ARM11 };
FIXTURE_VARIANT_ADD(totals, v7){ PEEMU_PMU_V2 };
FIXTURE_VARIANT_ADD(totals, v8){ PEEMU_PMU_V3P1 };

/* As the core may come out of reset. */
FIXTURE_SETUP(totals)
{
	pmu.version = variant->version;
	pmu.control = LONG_EVENTS;
	pmu.flags = 3;
	ASSERT_EQ(0, peemu_fw_counters_init(&self->counters, "1,2"));
}

FIXTURE_TEARDOWN(totals)
{
}

/* Under a whole turn. Often it stops just short of the wrap. */
static uint64_t gap(unsigned int i)
{
	uint32_t amount = lrand48() % 2 ? -pmu.counter[i] - lrand48() % 40 :
					  (uint32_t)mrand48() >> lrand48() % 32;

	return amount < TURN - MARGIN ? amount : TURN - MARGIN;
}

TEST_F(totals, are_exact_with_a_read_in_each_turn)
{
	const struct peemu_fw_count *event = self->counters.event;
	uint64_t zero[EVENTS];
	unsigned int i;

	for (int seed = 0; seed < SEEDS; seed++) {
		srand48(seed);
		peemu_fw_counters_reset(&self->counters);
		memcpy(zero, pmu.seen, sizeof(zero));
		for (int step = 0; step < STEPS; step++) {
			for (i = 0; i < EVENTS; i++)
				rise(i, gap(i));
			peemu_fw_counters_read(&self->counters);
			for (i = 0; i < EVENTS; i++) {
				ASSERT_EQ(PEEMU_FW_COUNTING, event[i].state);
				ASSERT_EQ(pmu.seen[i] - zero[i],
					  event[i].total);
			}
		}
	}
}

TEST_F(totals, are_refused_after_a_whole_turn_unread)
{
	const struct peemu_fw_count *event = self->counters.event;

	for (int seed = 0; seed < SEEDS; seed++) {
		bool late[EVENTS] = { seed & 1, seed & 2 };

		srand48(seed);
		peemu_fw_counters_reset(&self->counters);
		for (int i = 0; i < EVENTS; i++)
			rise(i,
			     late[i] * (1 + lrand48() % 5) * TURN + lrand48());
		peemu_fw_counters_read(&self->counters);
		for (int i = 0; i < EVENTS; i++)
			ASSERT_EQ(late[i] ? PEEMU_FW_WRAPPED :
					    PEEMU_FW_COUNTING,
				  event[i].state);
	}
}

TEST(prints_any_total)
{
	char text[NUMBER_LEN], wanted[NUMBER_LEN];
	uint64_t power = 1, value;

	for (int digits = 1; digits <= 20; digits++, power *= 10) {
		for (int i = 0; i < 3; i++) {
			value = i < 2 ? power - i : -power;
			sprintf(wanted, "%llu", (unsigned long long)value);
			ASSERT_STREQ(wanted, decimal(text, value));
		}
	}
}

TEST_HARNESS_MAIN
