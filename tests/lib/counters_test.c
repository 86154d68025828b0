// SPDX-License-Identifier: GPL-2.0
/* Counters and timers, on a board where an instruction is a cycle. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <sys/syscall.h>

#include <peemu.h>

#include "../module/board.h"
#include "lib/counters/group.h"

#define WORK 1000000
#define NOBODY 65534
#define LONG_TIMEOUT 600

/* The loop's alignment is padded with up to this many NOPs. */
#define PADDING 1200

static __attribute__((noinline)) void work(unsigned long long instructions)
{
	spin(instructions / SPIN_TURN);
}

static bool set_sysctl(const char *name, const char *value)
{
	char path[64];
	bool done;
	int fd;

	snprintf(path, sizeof(path), "/proc/sys/kernel/%s", name);
	fd = open(path, O_WRONLY);
	done = fd >= 0 && write(fd, value, strlen(value)) > 0;
	close(fd);
	return done;
}

static bool run_on(int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu % sysconf(_SC_NPROCESSORS_ONLN), &cpus);
	return !sched_setaffinity(0, sizeof(cpus), &cpus);
}

/* With the kernel included, so are its interrupts and the read itself. */
static bool is_about(const struct peemu_counters *counters, uint64_t got,
		     uint64_t wanted)
{
	bool kernel = peemu_counters_flags(counters) & PEEMU_COUNTS_KERNEL;
	uint64_t slack = kernel ? wanted / 20 + 50000 : wanted / 1000 + PADDING;

	/* The emulator's CPUs share one count, so the other's ticks add to it. */
	if (sysconf(_SC_NPROCESSORS_ONLN) > 1)
		slack += wanted / 100 + 50000;
	if (got >= wanted && got <= wanted + slack)
		return true;
	printf("# got %llu, wanted %llu\n", (unsigned long long)got,
	       (unsigned long long)wanted);
	return false;
}

FIXTURE(counting)
{
	struct peemu_counters *counters;
	uint64_t values[PEEMU_MAX_COUNTERS];
};

FIXTURE_VARIANT(counting)
{
	bool direct, module;
};

FIXTURE_VARIANT_ADD(counting, by_system_call){ .direct = false };
FIXTURE_VARIANT_ADD(counting, through_the_module){ .module = true };
#ifdef __aarch64__
FIXTURE_VARIANT_ADD(counting, directly){ .direct = true };
#endif

FIXTURE_SETUP(counting)
{
	set_sysctl("perf_user_access", variant->direct ? "1" : "0");
	ASSERT_TRUE(run_on(0));
	if (variant->module)
		ASSERT_EQ(0, load("evlist=off"));
	self->counters = peemu_counters_open(" Cycles; INST_RETIRED,0x08 ");
	ASSERT_NE(NULL, self->counters) TH_LOG("%s", peemu_error());
}

FIXTURE_TEARDOWN(counting)
{
	peemu_counters_close(self->counters);
	set_sysctl("perf_user_access", "0");
	unload();
}

#define EXPECT_COUNTS(wanted)                                                 \
	do {                                                                  \
		ASSERT_EQ(0,                                                  \
			  peemu_counters_read(self->counters, self->values)); \
		for (int i = 0; i < 3; i++)                                   \
			EXPECT_TRUE(is_about(self->counters, self->values[i], \
					     wanted));                        \
	} while (0)

TEST_F(counting, counts_known_work_from_each_reset)
{
	bool direct;

	for (int round = 1; round <= 3; round++) {
		ASSERT_EQ(0, peemu_counters_reset(self->counters));
		work(round * WORK);
		EXPECT_COUNTS(round * WORK);
	}
	direct = peemu_counters_flags(self->counters) & PEEMU_READS_DIRECTLY;
	EXPECT_EQ(variant->direct, direct);
}

TEST_F(counting, names_its_values)
{
	EXPECT_EQ(3, peemu_counters_size(self->counters));
	EXPECT_STREQ("cycles", peemu_counters_name(self->counters, 0));
	EXPECT_STREQ("instructions", peemu_counters_name(self->counters, 1));
	EXPECT_STREQ("instructions_2", peemu_counters_name(self->counters, 2));
	EXPECT_EQ(NULL, peemu_counters_name(self->counters, 3));
}

TEST_F(counting, prints_names_and_says_if_the_kernel_counts)
{
	const uint64_t values[] = { 1ULL << 40, 7, PEEMU_ABSENT };
	bool a8 = !strcmp(getenv("PEEMU_BOARD"), "a8");
	char text[400] = "";
	FILE *out = fmemopen(text, sizeof(text), "w");

	ASSERT_EQ(0, peemu_counters_print(self->counters, values, out));
	EXPECT_NE(NULL, strstr(text, " cycles = 1099511627776"));
	EXPECT_NE(NULL, strstr(text, " instructions_2 = n/a"));
	EXPECT_EQ(a8, !!strstr(text, "= 7 (kernel included)\n"));
	EXPECT_EQ(-1, peemu_counters_print(self->counters, values,
					   fopen("/dev/full", "w")));
}

/* At real-time priority, no context switch reads the counters in passing. */
TEST_F_TIMEOUT(counting, counts_past_32_bits, LONG_TIMEOUT)
{
	ASSERT_TRUE(set_sysctl("sched_rt_runtime_us", "-1"));
	ASSERT_EQ(0, sched_setscheduler(0, SCHED_FIFO,
					&(struct sched_param){ 99 }));
	ASSERT_EQ(0, peemu_counters_reset(self->counters));
	work(4400ULL * WORK);
	EXPECT_COUNTS(4400ULL * WORK);
}

TEST_F(counting, follows_the_thread_from_cpu_to_cpu)
{
	ASSERT_EQ(0, peemu_counters_reset(self->counters));
	for (int round = 1; round <= 4; round++) {
		ASSERT_TRUE(run_on(round));
		work(100 * WORK);
		EXPECT_COUNTS(round * 100 * WORK);
	}
}

static void *read_elsewhere(void *counters)
{
	static uint64_t values[3];

	work(5 * WORK);
	return peemu_counters_read(counters, values) ? NULL : values;
}

TEST_F(counting, counts_its_own_thread_alone)
{
	pthread_t thread;
	uint64_t *values;

	ASSERT_EQ(0, peemu_counters_reset(self->counters));
	work(100 * WORK);
	pthread_create(&thread, NULL, read_elsewhere, self->counters);
	pthread_join(thread, (void **)&values);
	ASSERT_NE(NULL, values);
	EXPECT_TRUE(is_about(self->counters, values[1], 100 * WORK));
}

TEST_F(counting, refuses_the_child_of_a_fork)
{
	int status;

	if (!fork())
		_exit(peemu_counters_read(self->counters, self->values) != -1 ||
		      self->values[0] != PEEMU_ABSENT ||
		      !strstr(peemu_error(), "fork") ||
		      !peemu_counters_open("instructions"));
	wait(&status);
	EXPECT_EQ(0, status);
}

/* Pinned to the CPU, these go ahead of any thread's. Returns how many. */
static int take_all_counters(int *fds)
{
	struct perf_event_attr attr = { .size = sizeof(attr),
					.type = PERF_TYPE_RAW,
					.config = 8,
					.pinned = 1 };
	int nr;

	for (nr = 0; nr < 6; nr++)
		fds[nr] = syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0);
	return nr;
}

TEST_F(counting, says_when_its_counters_are_taken)
{
	int fds[6], nr = take_all_counters(fds);

	usleep(1000);
	EXPECT_EQ(-1, peemu_counters_read(self->counters, self->values));
	EXPECT_EQ(PEEMU_ABSENT, self->values[1]);
	EXPECT_EQ(-1, peemu_counters_reset(self->counters));
	EXPECT_EQ(NULL, peemu_counters_open("instructions"));
	EXPECT_EQ(EBUSY, errno);
	EXPECT_NE(NULL, strstr(peemu_error(),
			       variant->module ? "peemu lend" : "stop perf"));

	while (nr--)
		close(fds[nr]);
	ASSERT_EQ(0, peemu_counters_reset(self->counters));
	work(WORK);
	EXPECT_COUNTS(WORK);
}

TEST_F(counting, shares_cycles_with_the_timer)
{
	uint64_t before = peemu_cycles();

	ASSERT_NE(PEEMU_ABSENT, before) TH_LOG("%s", peemu_error());
	work(WORK);
	EXPECT_TRUE(is_about(self->counters, peemu_cycles() - before, WORK));
}

TEST(refuses_bad_lists)
{
	static const char *const cases[][2] = {
		{ "", "empty" },
		{ "instrs_retired", "did you mean inst_retired" },
		{ "12x", "no event code" },
		{ "0x10000", "too large" },
		{ "8,8,8,8,8,8,8", "counters besides cycles" },
		{ "\033[2J", "'?[2J'" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_EQ(NULL, peemu_counters_open(cases[i][0]));
		EXPECT_EQ(EINVAL, errno);
		EXPECT_NE(NULL, strstr(peemu_error(), cases[i][1]))
		TH_LOG("%s", peemu_error());
	}
}

TEST(an_event_that_the_core_lacks_is_absent)
{
	struct peemu_counters *counters;
	uint64_t values[2];

	counters = peemu_counters_open("l3d_cache,instructions");
	ASSERT_NE(NULL, counters);
	work(WORK);
	ASSERT_EQ(0, peemu_counters_read(counters, values));
	EXPECT_EQ(PEEMU_ABSENT, values[0]);
	EXPECT_TRUE(is_about(counters, values[1], WORK));
}

TEST(names_the_permission_that_it_lacks)
{
	ASSERT_TRUE(set_sysctl("perf_event_paranoid", "3"));
	ASSERT_EQ(0, setuid(NOBODY));
	EXPECT_EQ(NULL, peemu_counters_open(NULL));
	EXPECT_EQ(EACCES, errno);
	EXPECT_NE(NULL, strstr(peemu_error(), "perf_event_paranoid is 3"));
	EXPECT_EQ(PEEMU_ABSENT, peemu_cycles());
}

TEST(timers_agree)
{
	uint64_t hz = peemu_ticks_hz(), ticks = peemu_ticks();
	uint64_t us = peemu_time_us();

	usleep(500000);
	ticks = peemu_ticks() - ticks;
	us = peemu_time_us() - us;
	EXPECT_GE(us, 500000);
	EXPECT_LE(llabs(ticks * 1000000 / hz - us), 100);
}

#ifdef __aarch64__
static sigjmp_buf caught;

static void own_handler(int signal)
{
	siglongjmp(caught, 1);
}

TEST(survives_the_end_of_user_access)
{
	uint64_t values[2], before;
	struct peemu_group group;
	struct peemu_plan plan;
	uint32_t bad = 0;

	signal(SIGILL, own_handler);
	ASSERT_TRUE(set_sysctl("perf_user_access", "1"));
	ASSERT_EQ(0, peemu_plan_make(&plan, "instructions"));
	ASSERT_EQ(0, peemu_group_open(&group, &plan, false));
	ASSERT_TRUE(peemu_group_read(&group, &before));
	ASSERT_TRUE(group.direct);
	ASSERT_TRUE(set_sysctl("perf_user_access", "0"));

	/* As if it had ended between the check and the read. */
	ASSERT_EQ(0, sigsetjmp(caught, 1));
	peemu_direct_raw(group.sources.source[0].reader, &bad);
	EXPECT_NE(0, bad);

	work(WORK);
	ASSERT_TRUE(peemu_group_read(&group, values));
	EXPECT_FALSE(group.direct);
	EXPECT_GE(values[0] - before, WORK);

	/* The program's own faults still reach its own handler. */
	if (!sigsetjmp(caught, 1)) {
		asm volatile("udf 0");
		ASSERT_TRUE(false);
	}
}

static void block_sigill(void)
{
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
}

static void catch_sigill(void)
{
	signal(SIGILL, own_handler);
}

/* A read that access ends in the middle of would kill such a thread. */
TEST(never_reads_directly_without_its_handler)
{
	void (*const unguard[])(void) = { block_sigill, catch_sigill };
	struct peemu_counters *before, *after;
	uint64_t values[PEEMU_MAX_COUNTERS];
	sigset_t mask;

	sigprocmask(SIG_BLOCK, NULL, &mask);
	ASSERT_TRUE(set_sysctl("perf_user_access", "1"));
	for (size_t i = 0; i < ARRAY_SIZE(unguard); i++) {
		sigprocmask(SIG_SETMASK, &mask, NULL);
		before = peemu_counters_open("instructions");
		ASSERT_NE(NULL, before);
		EXPECT_EQ(PEEMU_READS_DIRECTLY, peemu_counters_flags(before));
		unguard[i]();
		for (int reads = 0; reads < 1024; reads++)
			ASSERT_EQ(0, peemu_counters_read(before, values));
		EXPECT_EQ(0, peemu_counters_flags(before));
		after = peemu_counters_open("instructions");
		ASSERT_NE(NULL, after);
		EXPECT_EQ(0, peemu_counters_flags(after));
		work(WORK);
		ASSERT_EQ(0, peemu_counters_read(after, values));
		EXPECT_TRUE(is_about(after, values[0], WORK));
		peemu_counters_close(before);
		peemu_counters_close(after);
	}
	set_sysctl("perf_user_access", "0");
}

TEST_SIGNAL(other_illegal_instructions_still_kill, SIGILL)
{
	ASSERT_TRUE(set_sysctl("perf_user_access", "1"));
	ASSERT_NE(NULL, peemu_counters_open(NULL));
	set_sysctl("perf_user_access", "0");
	asm volatile("udf 0");
}
#endif

TEST_HARNESS_MAIN
