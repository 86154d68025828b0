// SPDX-License-Identifier: GPL-2.0
/* peemu top with the events of other PMUs. */
#include "../peemu/top-terminal.h"

FIXTURE_SETUP(top)
{
	ASSERT_EQ(0,
		  system("for m in peemuperf uncore_sim; do rmmod $m 2>&-; done;"
			 "insmod ./peemuperf.ko && insmod ./uncore-sim.ko"));
	start_top(_metadata, self, "-el2c_310/drreq/,vendor/read-bytes/");
}

TEST_F(top, opens_with_their_rates)
{
	ASSERT_TRUE(shows(self, "> l2c_310/drreq/_per_s", -1));
	EXPECT_TRUE(shows(self, "vendor/read-bytes/_MB_per_s    32.00", -1));
	EXPECT_TRUE(shows(self, "the whole board's", 23));
	type(self, "q");
	EXPECT_TRUE(ends_restored(self));
}

TEST_HARNESS_MAIN
