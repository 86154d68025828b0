// SPDX-License-Identifier: GPL-2.0
/* peemu top on a pseudo-terminal, on a8-emif. */
#include "top-terminal.h"

FIXTURE_SETUP(top)
{
	ASSERT_EQ(0,
		  system("rmmod peemuperf 2>&-; insmod ./peemuperf.ko emifcnt=1 evlist=8"));
	start_top(_metadata, self, NULL);
}

TEST_F(top, shows_rates_bars_and_history)
{
	size_t before;

	ASSERT_TRUE(shows(self, "####] #####", -1));
	EXPECT_EQ(find_row(self, "cpu0"), find_row(self, "####] #####"));
	EXPECT_NE(NULL, strstr(self->screen[find_row(self, "ddr_mb_s")],
			       "####] #####"));
	ASSERT_TRUE(shows(self, "for 7", 0));
	before = self->bytes;
	ASSERT_TRUE(shows(self, "for 9", 0));
	/* A frame takes under a second at 9600 baud. */
	EXPECT_GT(960, (self->bytes - before) / 10);
	type(self, "q");
	EXPECT_TRUE(ends_restored(self));
}

TEST_F(top, keys_choose)
{
	type(self, "e");
	ASSERT_TRUE(shows(self, "> mhz", -1));
	type(self, "\033[B");
	ASSERT_TRUE(shows(self, "ipc  ", 2));
	type(self, "\033OAk");
	ASSERT_TRUE(shows(self, "> ddr_cycles/s", -1));
	type(self, "\003");
	EXPECT_TRUE(ends_restored(self));
}

TEST_F(top, lists_sorts_and_helps)
{
	pid_t work = start_work();
	double share, ipc;
	int first, pid, fields;

	ASSERT_TRUE(shows(self, "*cpu_pct", -1));
	first = find_row(self, "*cpu_pct") + 1;
	ASSERT_TRUE(shows(self, "for 1.", 0));
	ASSERT_TRUE(shows(self, " work ", first));
	fields = sscanf(self->screen[first], "%d work %lf %lf", &pid, &share,
			&ipc);
	ASSERT_EQ(3, fields);
	EXPECT_TRUE(pid == work && share > 90 && share <= 100 && ipc == 1);
	type(self, "t");
	ASSERT_TRUE(shows(self, "t100000", -1));
	ASSERT_TRUE(shows(self, "t100001", -1));
	/* Three columns to the left is the ID, and the last thread has the highest. */
	type(self, "\033[D<<r");
	ASSERT_TRUE(shows(self, "*tid", first - 1));
	ASSERT_TRUE(shows(self, "t100001", first));
	type(self, "<");
	ASSERT_TRUE(shows(self, "*switches", first - 1));
	type(self, "?");
	ASSERT_TRUE(shows(self, "any key goes back", 23));
	type(self, "qq");
	EXPECT_TRUE(ends_restored(self));
	kill(work, SIGKILL);
}

static long heap_kb(pid_t pid)
{
	char line[128];
	long kb = -1;
	FILE *file;

	snprintf(line, sizeof(line), "/proc/%d/status", pid);
	file = fopen(line, "r");
	while (file && kb < 0 && fgets(line, sizeof(line), file))
		if (!strncmp(line, "RssAnon:", 8))
			kb = atol(line + 8);
	if (file)
		fclose(file);
	return kb;
}

/* A row for each of the last 1500 processes would take over 300 kB. */
TEST_F(top, forgets_processes_that_are_gone)
{
	long before = 0;

	for (int round = 0; round < 20; round++) {
		ASSERT_EQ(0, system("./work forks 100 2000"));
		while (pump(self, 0))
			;
		if (round == 4)
			before = heap_kb(self->pid);
	}
	EXPECT_LT(0, before);
	/* The heap may grow once, by less than that. */
	EXPECT_GT(before + 250, heap_kb(self->pid));
}

TEST_F(top, marks_events_that_take_turns)
{
	type(self, "q");
	ASSERT_TRUE(ends_restored(self));
	close(self->master);
	start_top(_metadata, self, "-eddr,r8,r11,r11,r11,r11,r11");
	type(self, "e");
	EXPECT_TRUE(shows(self, "~12.00", -1));
	EXPECT_TRUE(shows(self, "take turns", -1));
}

TEST_F(top, follows_a_resize)
{
	type(self, "e");
	resize(self, ROWS, COLUMNS);
	ASSERT_TRUE(shows(self, "q quit", ROWS - 1));
	EXPECT_TRUE(shows(self, "mhz, the last 24 s", -1));
	resize(self, 5, 20);
	ASSERT_TRUE(shows(self, "q quit", 4));
	type(self, "e");
	resize(self, 1, 1);
	resize(self, 24, 80);
	ASSERT_TRUE(shows(self, "q quit", 23));
	kill(self->pid, SIGTERM);
	EXPECT_TRUE(ends_restored(self));
}

TEST_F(top, ends_when_the_terminal_hangs_up)
{
	int status;

	close(self->slave);
	close(self->master);
	ASSERT_EQ(self->pid, waitpid(self->pid, &status, 0));
	EXPECT_TRUE(WIFEXITED(status));
}

TEST(needs_a_terminal)
{
	EXPECT_EQ(0, system("peemu top 2>&1 | grep -q 'not a terminal'"));
}

TEST_HARNESS_MAIN
