// SPDX-License-Identifier: GPL-2.0
/*
 * Counts by thread, through /dev/peemuperf. The emulated CPUs share one count of
 * instructions, so a test that needs exact counts keeps all its work on CPU 0.
 */

#include <pthread.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "board.h"
#include "common/rows/threads.h"

#define MAX_CPUS 8
#define INSTRUCTIONS 1
#define CPU1_ONLINE "/sys/devices/system/cpu/cpu1/online"

/* A thread's counts include the ticks that interrupt it, which cost more on RT. */
#define RT_PERMILLE (access("/sys/kernel/realtime", F_OK) ? 0 : 5)

#define EXPECT_NEAR(wanted, got, permille)                                     \
	do {                                                                   \
		EXPECT_LE((wanted) / 1000 * (1000 - (permille)), got);         \
		EXPECT_GE((wanted) / 1000 * (1000 + (permille) + RT_PERMILLE), \
			  got);                                                \
	} while (0)

FIXTURE(threads)
{
	int fd;
	struct peemu_config config;
	struct thread_table all, targets, processes;
	uint64_t sampled[MAX_CPUS][2], charged[MAX_CPUS][2];
	uint64_t records, switch_records, synced, faults;
};

static void work(unsigned long millions)
{
	spin(millions * (1000000 / SPIN_TURN));
}

static void run_on(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	sched_setaffinity(0, sizeof(set), &set);
}

/* The test runs itself under other names, as programs that do known work. */
static __attribute__((constructor)) void be_a_worker(void)
{
	if (!getenv("WORK"))
		return;
	work(atoi(getenv("WORK")));
	_exit(0);
}

static void exec_worker(const char *millions)
{
	setenv("WORK", millions, 1);
	execl("/tmp/worker", "worker", NULL);
	_exit(1);
}

FIXTURE_SETUP(threads)
{
	ASSERT_EQ(0, load("evlist=instructions"));
	ASSERT_EQ(0, system("ln -sf $PWD/threads_test /tmp/worker"));
	self->fd = open(PEEMU_DEVICE, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	ASSERT_LE(0, self->fd);
	self->config.period_ns = 10 * MS;
	self->config.buffer = 2 << 20;
	self->config.flags = PEEMU_CONFIG_THREADS;
	self->all.nr_values = 2;
	self->targets.nr_values = 2;
	run_on(0);
}

FIXTURE_TEARDOWN(threads)
{
	close(self->fd);
	EXPECT_EQ(0, unload());
}

static void take(FIXTURE_DATA(threads) * self,
		 const struct peemu_header *header)
{
	const struct peemu_thread_counts *record = (const void *)header;
	const struct peemu_sample *sample = (const void *)header;

	if (header->type == PEEMU_RECORD_CPU)
		memcpy(self->sampled[sample->cpu], sample->value,
		       sizeof(self->sampled[0]));
	if (header->type == PEEMU_RECORD_SYNC)
		self->synced = ((const struct peemu_sync *)header)->period;
	self->switch_records += header->type == PEEMU_RECORD_SWITCH;
	if (header->type != PEEMU_RECORD_THREAD)
		return;
	self->records++;
	self->faults += record->period <= self->synced ||
			record->run_ns > header->time_ns - record->begin_ns;
	self->charged[record->cpu][0] += record->value[0];
	self->charged[record->cpu][1] += record->value[1];
	thread_table_add(&self->all, record);
	if (record->flags & PEEMU_THREAD_TARGET)
		thread_table_add(&self->targets, record);
}

static void read_some(FIXTURE_DATA(threads) * self)
{
	static __u64 buffer[1024];
	const struct peemu_header *header;
	ssize_t at, got;

	while ((got = read(self->fd, buffer, sizeof(buffer))) > 0) {
		for (at = 0; at < got; at += header->size) {
			header = (void *)buffer + at;
			take(self, header);
		}
	}
}

/* Stops and reads all. True if each CPU's threads add up to its samples. */
static bool finish(FIXTURE_DATA(threads) * self)
{
	ioctl(self->fd, PEEMU_IOC_STOP);
	read_some(self);
	thread_table_by_process(&self->all, &self->processes);
	return self->synced == ~0ULL && !self->faults && self->sampled[0][0] &&
	       !memcmp(self->sampled, self->charged, sizeof(self->sampled));
}

static int start(FIXTURE_DATA(threads) * self)
{
	return ioctl(self->fd, PEEMU_IOC_START, &self->config);
}

static int add_target(FIXTURE_DATA(threads) * self, __u32 type, int id)
{
	return ioctl(self->fd, PEEMU_IOC_TARGET,
		     &(struct peemu_target){ type, id });
}

/* The sum of the rows of this name, or of all for NULL. @id is their number. */
static struct thread_row sum(const struct thread_table *table, const char *name)
{
	struct thread_row total = {};

	for (size_t i = 0; i < table->nr; i++) {
		const struct thread_row *row = &table->row[i];

		if (name && strcmp(row->thread, name))
			continue;
		total.id++;
		total.pid = row->pid;
		total.flags |= row->flags;
		total.run_ns += row->run_ns;
		total.switches += row->switches;
		total.count[INSTRUCTIONS] += row->count[INSTRUCTIONS];
	}
	return total;
}

static uint64_t counted(const struct thread_table *table, const char *name)
{
	return sum(table, name).count[INSTRUCTIONS];
}

static pid_t start_named(const char *name, unsigned long millions)
{
	pid_t pid = fork();

	if (pid)
		return pid;
	prctl(PR_SET_NAME, name);
	work(millions);
	_exit(0);
}

static void wait_for_all(void)
{
	while (wait(NULL) > 0)
		;
}

/* A child that runs @then once it has been told to, by a write to *@gate. */
static pid_t start_gated(int *gate, void (*then)(void))
{
	int ends[2];
	pid_t pid;
	char byte;

	if (pipe(ends))
		return -1;
	*gate = ends[1];
	pid = fork();
	if (pid)
		return pid;
	if (read(ends[0], &byte, 1) == 1)
		then();
	_exit(0);
}

TEST_F(threads, each_process_gets_its_own_work)
{
	pid_t first;

	ASSERT_EQ(0, start(self));
	EXPECT_EQ(0, self->config.flags & PEEMU_CONFIG_SAMPLED);
	first = start_named("first", 300);
	start_named("second", 600);
	wait_for_all();
	usleep(500000);
	ASSERT_TRUE(finish(self));

	EXPECT_NEAR(300000000, counted(&self->all, "first"), 5);
	EXPECT_NEAR(600000000, counted(&self->all, "second"), 5);
	EXPECT_EQ(first, sum(&self->all, "first").pid);
	EXPECT_EQ(PEEMU_THREAD_EXITED, sum(&self->all, "first").flags);
	EXPECT_LT(10, sum(&self->all, "first").switches);
	EXPECT_LT(490 * MS, sum(&self->all, "[idle]").run_ns);
}

static void *named_thread(void *name)
{
	prctl(PR_SET_NAME, name);
	work(100);
	return NULL;
}

static void *exec_from_thread(void *unused)
{
	exec_worker("200");
	return NULL;
}

/* 100 million before the exec, and 100 + 200 in its threads and children. */
static void run_a_family(void)
{
	pthread_t thread;

	pthread_create(&thread, NULL, named_thread, "helper");
	pthread_join(thread, NULL);
	start_named("child", 100);
	wait_for_all();
	pthread_create(&thread, NULL, exec_from_thread, NULL);
	pause();
}

TEST_F(threads, a_target_includes_threads_children_and_execs)
{
	int gate;
	pid_t pid = start_gated(&gate, run_a_family);

	ASSERT_EQ(0, add_target(self, PEEMU_TARGET_PROCESS, pid));
	ASSERT_EQ(0, start(self));
	start_named("stranger", 500);
	ASSERT_EQ(1, write(gate, "", 1));
	wait_for_all();
	ASSERT_TRUE(finish(self));

	EXPECT_NEAR(400000000, counted(&self->targets, NULL), 20);
	EXPECT_EQ(0, counted(&self->targets, "stranger"));
	EXPECT_NEAR(100000000, counted(&self->targets, "helper"), 5);
	/* The process has its helper's counts, and the name from its exec. */
	EXPECT_NEAR(300000000, counted(&self->processes, "worker"), 20);
	EXPECT_EQ(pid, sum(&self->processes, "worker").pid);
}

static void work_then_exec(void)
{
	work(300);
	exec_worker("400");
}

TEST_F(threads, a_command_counts_from_its_exec)
{
	int gate;

	ASSERT_EQ(0, add_target(self, PEEMU_TARGET_EXEC,
				start_gated(&gate, work_then_exec)));
	ASSERT_EQ(0, start(self));
	ASSERT_EQ(1, write(gate, "", 1));
	wait_for_all();
	ASSERT_TRUE(finish(self));
	EXPECT_NEAR(400000000, counted(&self->targets, NULL), 8);
	EXPECT_NEAR(700000000, counted(&self->all, "worker"), 8);
}

static void start_one_child(void)
{
	write_file("/proc/sys/kernel/ns_last_pid", "19999");
	start_named("inside", 50);
	wait_for_all();
}

TEST_F(threads, a_reused_id_is_another_thread)
{
	int gate;

	if (access("/proc/sys/kernel/ns_last_pid", F_OK))
		SKIP(return, "the kernel has no CONFIG_CHECKPOINT_RESTORE");
	ASSERT_EQ(0, add_target(self, PEEMU_TARGET_THREAD,
				start_gated(&gate, start_one_child)));
	ASSERT_EQ(0, start(self));
	ASSERT_EQ(1, write(gate, "", 1));
	wait_for_all();
	ASSERT_TRUE(write_file("/proc/sys/kernel/ns_last_pid", "19999"));
	start_named("outside", 100);
	wait_for_all();
	ASSERT_TRUE(finish(self));

	EXPECT_EQ(20000, sum(&self->all, "inside").pid);
	EXPECT_EQ(20000, sum(&self->all, "outside").pid);
	EXPECT_NEAR(50000000, counted(&self->targets, "inside"), 20);
	EXPECT_NEAR(100000000, counted(&self->all, "outside"), 10);
	EXPECT_EQ(0, counted(&self->targets, "outside"));
}

TEST_F(threads, ids_are_those_of_the_tools_namespace)
{
	int status;

	start_named("outside", 300);
	ASSERT_EQ(0, unshare(CLONE_NEWPID));
	if (!fork()) {
		start(self);
		waitpid(start_named("inside", 100), NULL, 0);
		_exit(!finish(self) || sum(&self->all, "inside").pid != 2 ||
		      sum(&self->all, "outside").pid ||
		      counted(&self->all, "outside") < 50000000);
	}
	while (wait(&status) > 0)
		EXPECT_EQ(0, status);
}

TEST_F(threads, a_cgroup_counts_whoever_is_in_it)
{
	mkdir("/tmp/cgroup", 0755);
	mount("none", "/tmp/cgroup", "cgroup2", 0, NULL);
	mkdir("/tmp/cgroup/a", 0755);
	mkdir("/tmp/cgroup/a/b", 0755);
	ASSERT_EQ(0, add_target(self, PEEMU_TARGET_CGROUP,
				open("/tmp/cgroup/a", O_RDONLY)));
	ASSERT_EQ(0, start(self));
	if (!fork()) {
		work(100);
		write_file("/tmp/cgroup/a/b/cgroup.procs", "0");
		usleep(1000);
		work(400);
		_exit(0);
	}
	start_named("stranger", 300);
	wait_for_all();
	ASSERT_TRUE(finish(self));
	EXPECT_NEAR(400000000, counted(&self->targets, NULL), 5);
}

static void ping_pong(int rounds)
{
	for (int i = 0; i < 2; i++) {
		if (fork())
			continue;
		prctl(PR_SET_NAME, "player");
		sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 });
		/* Wait until the other one is there too. */
		usleep(5000);
		while (rounds--)
			sched_yield();
		_exit(0);
	}
	wait_for_all();
}

TEST_F(threads, records_do_not_follow_the_switches)
{
	self->config.period_ns = 1000 * MS;
	self->config.flags = PEEMU_CONFIG_SWITCHES;
	ASSERT_EQ(0, start(self));
	ping_pong(10000);
	ASSERT_TRUE(finish(self));
	EXPECT_LT(10000, sum(&self->all, "player").switches);
	EXPECT_GT(100, self->records);
	/* Each CPU's first record tells who ran at the start. */
	EXPECT_EQ(sum(&self->all, NULL).switches +
			  sysconf(_SC_NPROCESSORS_ONLN),
		  self->switch_records);
}

static void start_300_children(void)
{
	for (int i = 0; i < 300; i++)
		waitpid(start_named("brief", 2), NULL, 0);
}

TEST_F(threads, a_full_ring_costs_names_and_no_counts)
{
	int gate;

	self->config.buffer = PEEMU_MIN_BUFFER;
	ASSERT_EQ(0, add_target(self, PEEMU_TARGET_PROCESS,
				start_gated(&gate, start_300_children)));
	ASSERT_EQ(0, start(self));
	start_named("stranger", 1000);
	ASSERT_EQ(1, write(gate, "", 1));
	wait_for_all();
	ASSERT_TRUE(finish(self));
	EXPECT_LT(400000000, counted(&self->targets, "[unknown]"));
	/* A fork and an exit take some hundred thousand instructions. */
	EXPECT_NEAR(700000000, counted(&self->targets, NULL), 143);
}

TEST_F(threads, a_long_period_wakes_the_reader_in_time)
{
	int gate;

	self->config.period_ns = PEEMU_MAX_PERIOD_NS;
	self->config.buffer = PEEMU_MIN_BUFFER;
	start_gated(&gate, start_300_children);
	ASSERT_EQ(0, start(self));
	ASSERT_EQ(1, write(gate, "", 1));
	while (!waitpid(-1, NULL, WNOHANG))
		if (poll_one(self->fd, 1000))
			read_some(self);
	ASSERT_TRUE(finish(self));
	EXPECT_EQ(300, sum(&self->all, "brief").id);
	EXPECT_EQ(0, sum(&self->all, "[unknown]").id);
}

TEST_F(threads, totals_hold_over_hotplug_and_migration)
{
	bool plug = !access(CPU1_ONLINE, W_OK);

	ASSERT_EQ(0, start(self));
	for (int i = 0; i < 6; i++) {
		run_on(plug && i % 2);
		work(20);
		run_on(0);
		EXPECT_TRUE(!plug || i % 2 == 0 ||
			    write_file(CPU1_ONLINE, "0"));
		read_some(self);
		usleep(i * 4000);
		EXPECT_TRUE(!plug || i == 5 || write_file(CPU1_ONLINE, "1"));
	}
	EXPECT_TRUE(finish(self));
	EXPECT_TRUE(!plug || write_file(CPU1_ONLINE, "1"));
	EXPECT_LE(120000000, counted(&self->all, "threads_test"));
}

TEST_F(threads, without_probes_the_shares_are_estimates)
{
	int gate;

	self->config.period_ns = 500 * MS;
	self->config.flags = PEEMU_CONFIG_SAMPLED;
	ASSERT_EQ(0, add_target(self, PEEMU_TARGET_EXEC,
				start_gated(&gate, start_300_children)));
	ASSERT_EQ(0, start(self));
	start_named("stranger", 1000);
	ASSERT_EQ(1, write(gate, "", 1));
	wait_for_all();
	ASSERT_TRUE(finish(self));
	EXPECT_NEAR(1000000000, counted(&self->all, "stranger"), 50);
	EXPECT_NEAR(700000000, counted(&self->targets, NULL), 143);
	EXPECT_EQ(PEEMU_THREAD_SAMPLED,
		  sum(&self->all, "stranger").flags & PEEMU_THREAD_SAMPLED);
}

static void *read_own_counts(void *fd)
{
	struct peemu_own_counts before, after;

	if (ioctl(*(int *)fd, PEEMU_IOC_OWN_COUNTS, &before))
		return NULL;
	work(200);
	if (ioctl(*(int *)fd, PEEMU_IOC_OWN_COUNTS, &after) ||
	    after.gaps[INSTRUCTIONS])
		return NULL;
	return (void *)(uintptr_t)(after.value[INSTRUCTIONS] -
				   before.value[INSTRUCTIONS]);
}

static void *read_once(void *fd)
{
	struct peemu_own_counts counts;

	return ioctl(*(int *)fd, PEEMU_IOC_OWN_COUNTS, &counts) ? NULL : fd;
}

TEST_F(threads, each_thread_reads_its_own_counts)
{
	pthread_t thread[3];
	void *result;

	EXPECT_EQ(NULL, read_once(&self->fd));
	self->config.buffer = PEEMU_MIN_BUFFER;
	self->config.flags = PEEMU_CONFIG_OWN_COUNTS;
	ASSERT_EQ(0, start(self));
	for (int i = 0; i < 3; i++)
		pthread_create(&thread[i], NULL, read_own_counts, &self->fd);
	for (int i = 0; i < 3; i++) {
		pthread_join(thread[i], &result);
		/* The kernel's ticks and switches add up to 0.8% on Linux 7. */
		EXPECT_NEAR(200000000, (uintptr_t)result, 10);
	}
	/* More threads than there are entries, one after another. */
	for (int i = 0; i < 1200; i++) {
		pthread_create(&thread[0], NULL, read_once, &self->fd);
		pthread_join(thread[0], &result);
		ASSERT_NE(NULL, result);
	}
}

TEST_F(threads, user_mode_and_the_kernel_count_apart)
{
	struct peemu_cpu_info cpu = {};
	char zeros[65536];
	int zero = open("/dev/zero", O_RDONLY);

	ASSERT_EQ(0, ioctl(self->fd, PEEMU_IOC_CPU_INFO, &cpu));
	strcpy(self->config.events, "instructions:u");
	if (!strcmp(cpu.core, "Cortex-A8")) {
		EXPECT_EQ(-1, start(self));
		EXPECT_NE(NULL,
			  strstr(self->config.error, "cannot count user mode"));
		return;
	}
	ASSERT_EQ(0, start(self));
	if (!fork()) {
		prctl(PR_SET_NAME, "both");
		work(10);
		for (int i = 0; i < 1000; i++)
			if (read(zero, zeros, sizeof(zeros)) < 0)
				break;
		_exit(0);
	}
	wait_for_all();
	ASSERT_TRUE(finish(self));
	/* The calls of read() do some work in user mode too. */
	EXPECT_NEAR(10000000, counted(&self->all, "both"), 10);
	EXPECT_LT(13 * MS, sum(&self->all, "both").run_ns);
}

TEST_F(threads, bad_targets)
{
	EXPECT_EQ(-1, add_target(self, PEEMU_TARGET_PROCESS, 30000));
	EXPECT_EQ(ESRCH, errno);
	EXPECT_EQ(-1, add_target(self, PEEMU_TARGET_CGROUP, self->fd));
	EXPECT_EQ(-1, add_target(self, 99, 1));
	for (int i = 0; i < PEEMU_MAX_TARGETS; i++)
		ASSERT_EQ(0, add_target(self, PEEMU_TARGET_THREAD, 1));
	EXPECT_EQ(-1, add_target(self, PEEMU_TARGET_THREAD, 1));
	EXPECT_EQ(E2BIG, errno);
	self->config.buffer = 1;
	EXPECT_EQ(-1, start(self));
	self->config.buffer = 0;
	ASSERT_EQ(0, start(self));
	EXPECT_EQ(-1, add_target(self, PEEMU_TARGET_THREAD, 1));
	EXPECT_EQ(EBUSY, errno);
}

TEST_HARNESS_MAIN
