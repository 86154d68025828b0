// SPDX-License-Identifier: GPL-2.0
/* Events that take turns on the counters, through /dev/peemuperf. */

#include <sched.h>
#include <sys/ioctl.h>
#include <uapi/peemuperf.h>

#include "board.h"

/* Value 1 is always counted. Of the others, the odd ones are an event that stays 0. */
#define EVENTS "8, 8,0,8, 0,8,0, 8,0,8"
#define NR_VALUES 11
#define TURNS 3

struct value_sum {
	uint64_t count, ns, periods;
};

FIXTURE(rotation)
{
	int fd;
	struct peemu_config config;
	struct peemu_events events;
	struct value_sum value[NR_VALUES];
	uint64_t total[NR_VALUES], charged[NR_VALUES], time_ns;
	/* How often each group came first in a round, and faults of the order. */
	unsigned int first[TURNS], seen, faults;
};

FIXTURE_SETUP(rotation)
{
	ASSERT_EQ(0, load("evlist=8,17"));
	self->fd = open(PEEMU_DEVICE, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	ASSERT_LE(0, self->fd);
	self->config.period_ns = MS;
	self->config.buffer = 1 << 20;
	self->config.flags = PEEMU_CONFIG_THREADS;
	strcpy(self->config.events, EVENTS);
	for (int i = 2; i < NR_VALUES; i++)
		self->events.rotation.group[i] = 1 + (i - 2) / 3;
}

FIXTURE_TEARDOWN(rotation)
{
	close(self->fd);
	EXPECT_EQ(0, unload());
}

static int start(FIXTURE_DATA(rotation) * self)
{
	return ioctl(self->fd, PEEMU_IOC_EVENTS, &self->events) ?:
		       ioctl(self->fd, PEEMU_IOC_START, &self->config);
}

/* Each round must have every group once, and each period one whole group. */
static void check_turn(FIXTURE_DATA(rotation) * self,
		       const struct peemu_sample *sample)
{
	unsigned int counted = ~sample->absent >> 2 & 0777;
	unsigned int place = (sample->period - 1) % TURNS;
	unsigned int group = counted ? __builtin_ctz(counted) / 3 : 0;

	if (!place) {
		self->seen = 0;
		self->first[group]++;
	}
	self->faults += counted != 7U << 3 * group || self->seen & 1 << group;
	self->seen |= 1 << group;
}

static void take_sample(FIXTURE_DATA(rotation) * self,
			const struct peemu_sample *sample)
{
	for (int i = 0; i < NR_VALUES && self->time_ns; i++) {
		if (sample->absent & 1 << i)
			continue;
		self->value[i].count += sample->value[i] - self->total[i];
		self->value[i].ns += sample->header.time_ns - self->time_ns;
		self->value[i].periods++;
	}
	if (self->time_ns)
		check_turn(self, sample);
	memcpy(self->total, sample->value, sizeof(self->total));
	self->time_ns = sample->header.time_ns;
}

static void finish(FIXTURE_DATA(rotation) * self)
{
	static __u64 buffer[8192];
	const struct peemu_header *header;
	ssize_t at, got;

	ioctl(self->fd, PEEMU_IOC_STOP);
	while ((got = read(self->fd, buffer, sizeof(buffer))) > 0) {
		for (at = 0; at < got; at += header->size) {
			const struct peemu_thread_counts *thread =
				(void *)buffer + at;

			header = &thread->header;
			if (header->type == PEEMU_RECORD_CPU)
				take_sample(self, (void *)header);
			for (int i = 0; header->type == PEEMU_RECORD_THREAD &&
					i < NR_VALUES;
			     i++)
				self->charged[i] += thread->value[i];
		}
	}
}

TEST_F(rotation, each_event_counts_in_its_turns_alone)
{
	struct peemu_info info;

	ASSERT_EQ(0, start(self));
	ASSERT_EQ(0, ioctl(self->fd, PEEMU_IOC_INFO, &info));
	EXPECT_EQ(TURNS, info.rotation.turns);
	spin(900 * (1000000 / SPIN_TURN));
	finish(self);

	EXPECT_EQ(0, self->faults);
	EXPECT_EQ(self->value[0].periods, self->value[1].periods);
	for (int i = 2; i < NR_VALUES; i++) {
		EXPECT_GE(1, llabs((int64_t)(self->value[i].periods -
					     self->value[0].periods / TURNS)));
		/* An instruction is a nanosecond. No count may leak from the turn before. */
		EXPECT_LE(i % 2 ? 0 : self->value[i].ns * 998 / 1000,
			  self->value[i].count);
		EXPECT_GE(i % 2 ? 0 : self->value[i].ns * 1001 / 1000,
			  self->value[i].count);
		EXPECT_EQ(self->total[i], self->value[i].count);
		EXPECT_EQ(self->total[i], self->charged[i]);
	}
	for (int group = 0; group < TURNS; group++)
		EXPECT_GE(30, abs((int)self->first[group] - 100));
}

TEST_F(rotation, the_module_gets_its_counters_back)
{
	if (file_has("/proc/driver/peemuperf/status", "on one counter only"))
		SKIP(return, "this kernel counts cycles on one counter only");
	ASSERT_EQ(0, start(self));
	usleep(50000);
	finish(self);
	sleep(2);
	EXPECT_FALSE(file_has("/proc/peemuperf", "n/a"));
	/* The second is cycles, on a counter that may have rotated. */
	EXPECT_TRUE(file_has("/proc/peemuperf", "counter[1]= 50") ||
		    file_has("/proc/peemuperf", "counter[1]= 49"));
}

TEST_F(rotation, a_group_that_is_too_large_lacks_values)
{
	memset(self->events.rotation.group + 2, 1, NR_VALUES - 2);
	ASSERT_EQ(0, start(self));
	spin(10 * (1000000 / SPIN_TURN));
	finish(self);
	EXPECT_LT(9000000, self->value[2].count);
	EXPECT_EQ(0, self->value[NR_VALUES - 1].periods);
}

TEST_F(rotation, bad_requests)
{
	EXPECT_EQ(-1, ioctl(self->fd, PEEMU_IOC_START, &self->config));
	EXPECT_NE(NULL, strstr(self->config.error, "too many events"));
	self->events.rotation.group[0] = 1;
	EXPECT_EQ(-1, start(self));
	self->events.rotation.group[0] = 0;
	self->events.rotation.group[1] = 200;
	EXPECT_EQ(-1, start(self));
	self->events.rotation.group[1] = 0;
	strcpy(self->events.ddr, "reads");
	EXPECT_EQ(-1, start(self));
	EXPECT_NE(NULL, strstr(self->events.error, "no known DDR controller"));
	self->events.ddr[0] = '\0';
	EXPECT_EQ(0, start(self));
	EXPECT_EQ(-1, ioctl(self->fd, PEEMU_IOC_EVENTS, &self->events));
	EXPECT_EQ(EBUSY, errno);
}

TEST_HARNESS_MAIN
