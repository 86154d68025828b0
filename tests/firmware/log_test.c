// SPDX-License-Identifier: GPL-2.0
/*
 * The firmware's log under random interrupts, from fixed seeds, with a clock
 * that is about to wrap. Each event has a serial number for its function.
 */
#include <kselftest_harness.h>

#define PEEMU_FW_LOG_RECORDS 64
#include "firmware/log.c"

#define SEEDS 5000
#define CLOCK_STEP 7
#define NOTES 2

static struct {
	uint32_t now;
	bool masked;
	bool interrupts;
	bool in_nmi;
	uint32_t made;
	uint32_t unmaskable;
} core;

static void make_event(void)
{
	uintptr_t serial = ++core.made;

	if (serial % 3 == 0)
		__cyg_profile_func_enter((void *)serial, (void *)~serial);
	else if (serial % 3 == 1)
		__cyg_profile_func_exit((void *)serial, (void *)~serial);
	else
		peemu_fw_log_switch((void *)~serial, (void *)serial);
}

static void maybe_interrupt(void)
{
	if (!core.interrupts || core.masked || lrand48() % 8)
		return;
	core.masked = true;
	make_event();
	core.masked = false;
}

unsigned long peemu_fw_irq_save(void)
{
	bool was = core.masked;

	maybe_interrupt();
	core.masked = true;
	return was;
}

void peemu_fw_irq_restore(unsigned long state)
{
	core.masked = state;
	maybe_interrupt();
}

/* This runs in the middle of a hook. */
static uint32_t read_clock(void)
{
	maybe_interrupt();
	if (core.interrupts && !core.in_nmi && lrand48() % 50 == 0) {
		core.in_nmi = true;
		core.unmaskable++;
		make_event();
		core.in_nmi = false;
	}
	core.now += CLOCK_STEP;
	return core.now;
}

static void run(int seed)
{
	srand48(seed);
	memset(&core, 0, sizeof(core));
	core.now = -(lrand48() % (100 * CLOCK_STEP));
	peemu_fw_log_start(read_clock);
	core.interrupts = true;
	for (long left = lrand48() % 80; left; left--)
		make_event();
	core.interrupts = false;
	peemu_fw_log_stop();
}

static bool is_whole(const struct peemu_fw_record *record)
{
	static const uintptr_t kinds[] = { KIND_ENTRY, KIND_EXIT, KIND_SWITCH };

	return record->kind == kinds[record->this_fn % 3] &&
	       record->call_site == ~record->this_fn;
}

TEST(keeps_each_event_in_order_or_counts_it)
{
	for (int seed = 0; seed < SEEDS; seed++) {
		bool stored[512] = { 0 };
		uint32_t i, end, dropped;

		run(seed);
		dropped = peemu_fw_log_dropped();
		end = log_idx - !!dropped;
		ASSERT_EQ(core.made, end - NOTES + dropped);
		if (end < LAST_RECORD)
			ASSERT_EQ(core.unmaskable, dropped);
		for (i = NOTES; i < end; i++) {
			ASSERT_TRUE(is_whole(&elemlog[i]));
			ASSERT_FALSE(stored[elemlog[i].this_fn]);
			stored[elemlog[i].this_fn] = true;
			ASSERT_EQ(core.now - (end - 1 - i) * CLOCK_STEP,
				  elemlog[i].timestamp);
		}
		if (dropped) {
			ASSERT_EQ(KIND_NOTE, elemlog[end].kind);
			ASSERT_EQ(NOTE_DROPPED, elemlog[end].call_site);
			ASSERT_EQ(dropped, elemlog[end].timestamp);
		}
		for (i = log_idx; i < PEEMU_FW_LOG_RECORDS; i++)
			ASSERT_EQ(0, elemlog[i].this_fn);
	}
}

TEST(measures_its_cost_across_the_wrap)
{
	for (int seed = 0; seed < SEEDS; seed++) {
		run(seed);
		ASSERT_EQ(CLOCK_STEP, elemlog[0].timestamp);
		ASSERT_EQ(CLOCK_STEP, elemlog[1].timestamp);
	}
}

TEST_HARNESS_MAIN
