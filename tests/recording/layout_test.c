// SPDX-License-Identifier: GPL-2.0
/* What must be the same on every machine, and in every release. */
#define _GNU_SOURCE
#include <kselftest_harness.h>

#include "common/recording/calls.h"
#include "common/recording/trace.h"
#include "common/rows/readings.h"

/* Some of these are the device's, which may not change under a recording. */
TEST(sizes)
{
	EXPECT_EQ(16, sizeof(struct rec_file));
	EXPECT_EQ(16, sizeof(struct rec_part));
	EXPECT_EQ(24, sizeof(struct rec_outcome));
	EXPECT_EQ(12, sizeof(struct rec_delta));
	EXPECT_EQ(56, sizeof(struct peemu_sample));
	EXPECT_EQ(128, sizeof(struct peemu_mark));
	EXPECT_EQ(24, sizeof(struct peemu_sync));
	EXPECT_EQ(1160, sizeof(struct peemu_info));
	EXPECT_EQ(PEEMU_INFO_SIZE_1, offsetof(struct peemu_info, ddr.name[3]));
	EXPECT_EQ(4, sizeof(struct rec_turn));
	EXPECT_EQ(176, sizeof(struct peemu_cpu_info));
	EXPECT_EQ(16, sizeof(struct rec_space));
	EXPECT_EQ(112, sizeof(struct rec_object));
	EXPECT_EQ(16, sizeof(struct rec_symbol));
	EXPECT_EQ(1072, sizeof(struct rec_stream));
	EXPECT_EQ(16, sizeof(struct rec_switch));
	EXPECT_EQ(8, sizeof(struct rec_region));
	EXPECT_EQ(16, sizeof(struct rec_clock));
	EXPECT_EQ(8, sizeof(struct rec_calls));
	EXPECT_EQ(208, sizeof(struct sensor));
	EXPECT_EQ(8, sizeof(struct reading));
	EXPECT_EQ(32, sizeof(struct pmu_reading));
	EXPECT_EQ(92, offsetof(struct sensor, pmu.unit));
	EXPECT_EQ(32, sizeof(struct rec_trace_section));
	EXPECT_EQ(64, sizeof(struct rec_trace_function));
	EXPECT_EQ(40, sizeof(struct rec_trace_instruction));
}

/* ARM has its own instructions for this, and long blocks their own loop. */
TEST(checksum)
{
	uint32_t words[100];
	uint64_t sum = 1;

	for (uint32_t i = 0; i < 100; i++) {
		EXPECT_EQ(sum, rec_sum(1, words, 4 * i));
		words[i] = i % 3 ? i * 2654435761U : UINT32_MAX;
		sum = (sum & UINT32_MAX) * 4294957665U + (sum >> 32) + words[i];
	}
}

TEST_HARNESS_MAIN
