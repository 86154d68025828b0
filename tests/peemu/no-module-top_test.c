// SPDX-License-Identifier: GPL-2.0
/* peemu top through perf, on one CPU with --icount. */
#include "top-terminal.h"

FIXTURE_SETUP(top)
{
	ASSERT_EQ(0, system("rmmod peemuperf 2>&-; ! test -e /proc/peemuperf"));
	start_top(_metadata, self, "--buffer=4K");
}

/* Whether the busiest process comes to be @work, with exact and known figures. */
static bool lists_first(FIXTURE_DATA(top) * self, pid_t work)
{
	double share, ipc;
	int pid;

	for (int tries = 0; tries < 100 && pump(self, PATIENCE_MS); tries++) {
		int first = find_row(self, "*cpu_pct") + 1;

		if (sscanf(self->screen[first], "%d work %lf %lf", &pid, &share,
			   &ipc) == 3 &&
		    pid == work && share > 90 && share <= 100 && ipc == 1)
			return true;
	}
	return false;
}

TEST_F(top, lists_processes_and_threads)
{
	pid_t work = start_work();

	EXPECT_TRUE(lists_first(self, work));
	type(self, "t");
	EXPECT_TRUE(shows(self, "t100000", -1));
	EXPECT_TRUE(shows(self, "t100001", -1));
	type(self, "q");
	EXPECT_TRUE(ends_restored(self));
	kill(work, SIGKILL);
}

TEST_F(top, shows_the_cpu_and_no_ddr)
{
	type(self, "e");
	ASSERT_TRUE(shows(self, "> mhz", -1));
	EXPECT_TRUE(shows(self, "1000", -1));
	EXPECT_TRUE(shows(self, "instructions/s", -1));
	EXPECT_EQ(-1, find_row(self, "ddr"));
	type(self, "q");
	EXPECT_TRUE(ends_restored(self));
}

/* While top is stopped, nothing empties the kernel's ring. */
TEST_F(top, shows_dropped_records_and_recovers)
{
	pid_t work;

	kill(self->pid, SIGSTOP);
	ASSERT_EQ(0, system("./work forks 100 3000"));
	kill(self->pid, SIGCONT);
	ASSERT_TRUE(shows(self, "[unknown]", -1));
	EXPECT_NE(NULL, strchr(self->screen[find_row(self, "[unknown]")], '~'));
	work = start_work();
	EXPECT_TRUE(lists_first(self, work));
	kill(work, SIGKILL);
	type(self, "q");
	EXPECT_TRUE(ends_restored(self));
}

TEST_HARNESS_MAIN
