// SPDX-License-Identifier: GPL-2.0
/*
 * Loads that fail at each allocation, and many that do not. A report from the
 * kernel stops the board; chaos.sh, which follows, looks for leaks.
 */

#include "../module/board.h"

#define SETTINGS "emifcnt=1 evlist=8 evbuffer=4K"
#define DEBUGFS "/sys/kernel/debug/"
#define PLENTY 1000000

/* More allocations than init makes before it looks at the parameters. */
#define EARLY_IN_INIT 50

static int fail_nth;

/* Has the @nth allocation from now fail. */
static void arm(int nth)
{
	dprintf(fail_nth, "%d", nth);
}

/* Returns how many more it would have taken, or 0 if it has failed. */
static int disarm(void)
{
	char left[16] = "";

	/* The very next failure may be that of this read. */
	if (pread(fail_nth, left, sizeof(left) - 1, 0) < 0)
		return 1;
	arm(0);
	return atoi(left);
}

static int load_failing(const char *settings, int nth, int *left)
{
	int fd = open("peemuperf.ko", O_RDONLY), err;

	arm(nth);
	err = syscall(SYS_finit_module, fd, settings, 0);
	*left = disarm();
	close(fd);
	return err;
}

static bool nothing_is_left(void)
{
	return access("/sys/module/peemuperf", F_OK) &&
	       access("/proc/peemuperf", F_OK) &&
	       access("/proc/driver/peemuperf", F_OK) &&
	       access("/dev/peemuperf", F_OK);
}

FIXTURE(loads){};

FIXTURE_SETUP(loads)
{
	ASSERT_EQ(0, system(". ./ddr-model.sh"));
	ASSERT_TRUE(write_file(DEBUGFS "failslab/ignore-gfp-wait", "N"));
	ASSERT_TRUE(write_file(DEBUGFS "failslab/verbose", "0"));
	fail_nth = open("/proc/thread-self/fail-nth", O_RDWR);
	ASSERT_LE(0, fail_nth);
}

FIXTURE_TEARDOWN(loads)
{
	unload();
}

/* Most of the loader's own allocations, which go first, are left out. */
TEST_F_TIMEOUT(loads, each_allocation_in_init_fails, LONG_ENOUGH)
{
	int nth, left, failures = 0;

	ASSERT_EQ(-1, load_failing("evdebug=bad", PLENTY, &left));
	nth = PLENTY - left - EARLY_IN_INIT;
	ASSERT_LT(0, nth);

	do {
		if (load_failing(SETTINGS, nth++, &left))
			failures++;
		else
			ASSERT_EQ(0, unload());
		ASSERT_TRUE(nothing_is_left());
	} while (!left);
	TH_LOG("%d loads failed", failures);
	EXPECT_LE(20, failures);
}

TEST_F_TIMEOUT(loads, each_allocation_in_a_change_fails, LONG_ENOUGH)
{
	int fd, left = 0, failures = 0;
	bool changed;

	ASSERT_EQ(0, load(SETTINGS));
	fd = open("/sys/module/peemuperf/parameters/evdelay", O_WRONLY);
	for (int nth = 1; !left; nth++) {
		arm(nth);
		changed = write(fd, "7", 1) == 1;
		left = disarm();
		failures += !changed;
		if (changed)
			ASSERT_TRUE(set_parameter("evdelay", "500"));
		ASSERT_TRUE(file_has("/proc/driver/peemuperf/status",
				     "period: 500 ms"));
	}
	close(fd);
	EXPECT_LE(9, failures);
}

TEST_F_TIMEOUT(loads, two_hundred_cycles, LONG_ENOUGH)
{
	static const char *const settings[] = {
		"evbuffer=8K evlist=8",
		"evbuffer=8K evlist=none evdelay=5 evdebug=1 evtrigger=cycles:1",
		"evbuffer=8K evlist=off emifcnt=1 evdelay=2",
		"evbuffer=8K evlist=8,17 evcpus=1 evkeep=first",
	};

	for (int i = 0; i < 200; i++) {
		ASSERT_EQ(0, load(settings[i % ARRAY_SIZE(settings)]));
		ASSERT_EQ(0, unload());
	}
	EXPECT_TRUE(nothing_is_left());
}

TEST_HARNESS_MAIN
