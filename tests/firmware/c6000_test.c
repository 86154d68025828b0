// SPDX-License-Identifier: GPL-2.0
/* The log on a model of a C6000 DSP, which needs no code from the firmware. */
#include <kselftest_harness.h>

#define _TMS320C6X 1
#include "firmware/log.c"

#define UNWRITTEN 0xdeadbeef

static struct {
	unsigned int tscl, now;
	bool running, masked;
	unsigned int unmasked_reads;
} dsp = { .tscl = UNWRITTEN };

/* The counter stands still until it is first written. It ignores the value. */
unsigned int *model_tscl(void)
{
	dsp.running |= dsp.tscl != UNWRITTEN;
	if (dsp.running) {
		dsp.now += 5;
		dsp.tscl = dsp.now;
		dsp.unmasked_reads += !dsp.masked;
	}
	return &dsp.tscl;
}

unsigned int _disable_interrupts(void)
{
	bool was = dsp.masked;

	dsp.masked = true;
	return was;
}

void _restore_interrupts(unsigned int state)
{
	dsp.masked = state;
}

static void work(void)
{
	ti_utils_entry(work);
	dsp.now += 1000;
	ti_utils_exit(work);
}

TEST(the_first_hook_starts_the_clock_and_the_log)
{
	TaskRegisterId(0);
	mySwitch(NULL, &dsp);
	work();

	ASSERT_EQ(5, log_idx);
	EXPECT_EQ(KIND_SWITCH, elemlog[2].kind);
	EXPECT_EQ((uintptr_t)&dsp, elemlog[2].this_fn);
	EXPECT_EQ(1005, elemlog[4].timestamp - elemlog[3].timestamp);
	EXPECT_EQ(0, dsp.unmasked_reads);
	EXPECT_FALSE(dsp.masked);
}

TEST_HARNESS_MAIN
