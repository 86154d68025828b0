// SPDX-License-Identifier: GPL-2.0
/* peemu top on a board with the sensors' model. */
#include "../peemu/top-terminal.h"

FIXTURE_SETUP(top)
{
	ASSERT_EQ(0,
		  system("for m in peemuperf sensors_sim cpufreq_sim; do rmmod $m 2>&-; done;"
			 "insmod ./peemuperf.ko && insmod ./cpufreq-sim.ko &&"
			 "insmod ./sensors-sim.ko"));
	start_top(_metadata, self, NULL);
}

TEST_F(top, shows_the_sensors_and_throttling)
{
	ASSERT_TRUE(shows(self, "MHz   45.0 C   2.000 W", 1));
	EXPECT_EQ(-1, find_row(self, "THROTTLED"));
	ASSERT_EQ(0,
		  system("echo 1 >/sys/class/thermal/cooling_device0/cur_state"));
	EXPECT_TRUE(shows(self,
			  "600 MHz   45.0 C   2.000 W   THROTTLED by heat", 1));
	type(self, "e");
	EXPECT_TRUE(shows(self, "busy_pct", -1));
	type(self, "k");
	EXPECT_TRUE(shows(self, "ina226@1-0040", 23));
	type(self, "q");
	EXPECT_TRUE(ends_restored(self));
}

TEST_HARNESS_MAIN
