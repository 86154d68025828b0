// SPDX-License-Identifier: GPL-2.0
/* A thread's perf events, read through the module, on a board with one CPU. */
#include <linux/perf_event.h>
#include <peemu.h>
#include <peemu/regs.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <uapi/peemuperf.h>

#include "../module/board.h"

#define WORK 10000000
#define INSTRUCTIONS 8

static int open_event(struct perf_event_attr attr, pid_t pid, int cpu)
{
	attr.size = sizeof(attr);
	attr.type = PERF_TYPE_RAW;
	attr.config = INSTRUCTIONS;
	return syscall(SYS_perf_event_open, &attr, pid, cpu, -1, 0);
}

static int open_pinned(pid_t pid, int cpu)
{
	return open_event((struct perf_event_attr){ .pinned = 1 }, pid, cpu);
}

static uint64_t ask_perf(int event)
{
	uint64_t total = 0;

	return read(event, &total, sizeof(total)) > 0 ? total : 0;
}

/* These two return 0 or errno. The first value has no event. */
static int bind_event(int device, int event)
{
	struct peemu_perf_fds fds = { 2, { -1, event } };

	return ioctl(device, PEEMU_IOC_BIND, &fds) ? errno : 0;
}

static int read_bound(int device, struct peemu_perf_counts *counts)
{
	return ioctl(device, PEEMU_IOC_READ_BOUND, counts) ? errno : 0;
}

FIXTURE(bound)
{
	int device, event;
	struct peemu_perf_counts counts;
};

FIXTURE_SETUP(bound)
{
	ASSERT_EQ(0, load("evlist=off"));
	self->device = open(PEEMU_DEVICE, O_RDONLY);
	self->event = open_pinned(0, -1);
	ASSERT_LE(0, self->event);
}

FIXTURE_TEARDOWN(bound)
{
	close(self->device);
}

TEST_F(bound, gives_the_totals_and_the_time_that_perf_would)
{
	uint64_t before, start;

	ASSERT_EQ(0, bind_event(self->device, self->event));
	for (int round = 1; round <= 3; round++) {
		usleep(1000);
		before = ask_perf(self->event);
		start = now_ns();
		spin(WORK / SPIN_TURN);
		ASSERT_EQ(0, read_bound(self->device, &self->counts));
		EXPECT_EQ(0, self->counts.value[0]);
		EXPECT_LE(before + WORK, self->counts.value[1]);
		EXPECT_GE(ask_perf(self->event), self->counts.value[1]);
		EXPECT_LE(start + WORK, self->counts.time_ns);
		EXPECT_GE(now_ns(), self->counts.time_ns);
	}
}

TEST_F(bound, takes_only_pinned_events_of_the_caller)
{
	struct perf_event_attr inherited = { .pinned = 1, .inherit = 1 };
	struct peemu_perf_fds too_many = { PEEMU_MAX_VALUES + 1 };
	int device = self->device;

	EXPECT_EQ(EBADF, bind_event(device, 999));
	EXPECT_EQ(EINVAL, bind_event(device, device));
	EXPECT_EQ(EINVAL, bind_event(device, syscall(SYS_epoll_create1, 0)));
	EXPECT_EQ(EINVAL, bind_event(device, open_pinned(getppid(), -1)));
	EXPECT_EQ(EINVAL, bind_event(device, open_pinned(-1, 0)));
	EXPECT_EQ(ENODEV, bind_event(device, open_pinned(0, 0)));
	EXPECT_EQ(EINVAL, bind_event(device, open_event(inherited, 0, -1)));
	inherited = (struct perf_event_attr){};
	EXPECT_EQ(EINVAL, bind_event(device, open_event(inherited, 0, -1)));
	EXPECT_EQ(-1, ioctl(device, PEEMU_IOC_BIND, &too_many));
	EXPECT_EQ(0, bind_event(device, self->event));
}

TEST_F(bound, serves_nothing_else_and_no_one_else)
{
	int status;

	ASSERT_EQ(0, bind_event(self->device, self->event));
	EXPECT_EQ(EBUSY, bind_event(self->device, self->event));
	EXPECT_EQ(-1, ioctl(self->device, PEEMU_IOC_HISTORY));
	EXPECT_EQ(EBUSY, errno);
	EXPECT_EQ(EFAULT, read_bound(self->device, NULL));
	if (!fork())
		_exit(read_bound(self->device, &self->counts));
	wait(&status);
	EXPECT_EQ(ESRCH, WEXITSTATUS(status));
}

TEST_F(bound, outlives_the_descriptor_but_not_the_counter)
{
	int copy = dup(self->event);

	ASSERT_EQ(0, bind_event(self->device, self->event));
	close(self->event);
	ioctl(copy, PERF_EVENT_IOC_DISABLE, 0);
	EXPECT_EQ(ENODATA, read_bound(self->device, &self->counts));
	ioctl(copy, PERF_EVENT_IOC_ENABLE, 0);
	close(copy);
	EXPECT_EQ(0, read_bound(self->device, &self->counts));
}

static uint64_t cost_of_a_reading(void)
{
	struct peemu_counters *counters = peemu_counters_open("instructions");
	uint64_t start = now_ns(), value;

	for (int i = 0; counters && i < 1000; i++)
		peemu_counters_read(counters, &value);
	start = now_ns() - start;
	peemu_counters_close(counters);
	return start;
}

/* An instruction is a nanosecond here, so this does not vary. */
TEST(the_library_uses_it_and_lets_go)
{
	uint64_t with_module;

	ASSERT_EQ(0, load("evlist=off"));
	with_module = cost_of_a_reading();
	ASSERT_EQ(0, unload());
	EXPECT_LT(with_module * 3 / 2, cost_of_a_reading());
}

TEST_SIGNAL(user_mode_cannot_touch_the_pmu, SIGILL)
{
	if (!load("evlist=off") && peemu_counters_open("instructions"))
		peemu_write_pmcntenclr(~0U);
}

/*
 * Why the module never opens the PMU to a program. This one hides its work from
 * the whole board's count, and leaves each setting as it found it.
 */
TEST(with_user_access_a_program_could_falsify_any_count)
{
	const char *access = "/sys/module/meddle/parameters/user_access";
	int board = open_pinned(-1, 0);
	unsigned long enabled;
	uint64_t before;

	ASSERT_EQ(0, system("insmod meddle.ko"));
	before = ask_perf(board);
	spin(WORK / SPIN_TURN);
	EXPECT_LE(WORK, ask_perf(board) - before);

	ASSERT_TRUE(write_file(access, "1"));
	before = ask_perf(board);
	enabled = peemu_read_pmcntenset();
	peemu_write_pmcntenclr(enabled);
	spin(WORK / SPIN_TURN);
	peemu_write_pmcntenset(enabled);
	EXPECT_GT(WORK / 100, ask_perf(board) - before);
	EXPECT_EQ(enabled, peemu_read_pmcntenset());
	ASSERT_TRUE(write_file(access, "0"));
	EXPECT_EQ(0, system("rmmod meddle"));
}

TEST_HARNESS_MAIN
