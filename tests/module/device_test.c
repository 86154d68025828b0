// SPDX-License-Identifier: GPL-2.0
/* /dev/peemuperf, through its system calls. */

#include <sys/ioctl.h>
#include <sys/mman.h>
#include <uapi/peemuperf.h>

#include "board.h"

#define STATUS "/proc/driver/peemuperf/status"
#define MAX_CPUS 64

struct stream {
	unsigned long long samples, missed, lost, period, first_ns, last_ns;
	unsigned long long first[PEEMU_MAX_VALUES], last[PEEMU_MAX_VALUES];
	unsigned int absent, flags;
};

/* All that has been read, and whether it kept the interface's promises. */
struct tally {
	struct stream cpu[MAX_CPUS];
	unsigned long long synced, marks, marks_lost, faults;
};

static void add_sample(struct tally *tally, const struct peemu_sample *sample)
{
	size_t count = (sample->header.size - sizeof(*sample)) / sizeof(__u64);
	struct stream *stream = &tally->cpu[sample->cpu % MAX_CPUS];

	if (sample->flags & PEEMU_SAMPLE_FIRST) {
		stream->first_ns = sample->header.time_ns;
		memcpy(stream->first, sample->value, count * sizeof(__u64));
	} else {
		tally->faults += sample->period <= stream->period ||
				 sample->period <= tally->synced;
		stream->samples++;
		stream->lost += sample->header.lost;
		stream->missed += sample->period - stream->period - 1 -
				  sample->header.lost;
	}
	for (size_t i = 0; i < count; i++) {
		tally->faults += sample->value[i] < stream->last[i];
		stream->last[i] = sample->value[i];
	}
	stream->period = sample->period;
	stream->last_ns = sample->header.time_ns;
	stream->absent |= sample->absent;
	stream->flags = sample->flags;
}

static ssize_t read_records(int fd, struct tally *tally, size_t size)
{
	static __u64 buffer[8192];
	ssize_t at = 0, got = read(fd, buffer, size ?: sizeof(buffer));

	while (at < got) {
		struct peemu_header *header = (void *)buffer + at;

		if (header->type == PEEMU_RECORD_CPU)
			add_sample(tally, (void *)header);
		if (header->type == PEEMU_RECORD_SYNC)
			tally->synced = ((struct peemu_sync *)header)->period;
		if (header->type == PEEMU_RECORD_MARK) {
			tally->marks++;
			tally->marks_lost += header->lost;
		}
		at += header->size ?: got + 1;
	}
	tally->faults += got > 0 && at != got;
	return got;
}

/* Reads for @ns, stops the sampler and reads the rest. False on any fault. */
static bool follow(int fd, struct tally *tally, unsigned long long ns,
		   size_t size)
{
	unsigned long long end = now_ns() + ns;
	ssize_t got;

	while (now_ns() < end)
		tally->faults += read_records(fd, tally, size) <= 0;
	tally->faults += ioctl(fd, PEEMU_IOC_STOP) != 0;
	while ((got = read_records(fd, tally, size)) > 0)
		;
	return !got && !tally->faults && tally->synced == ~0ULL;
}

static int state_of(int fd, int value)
{
	struct peemu_cpu_info cpu = {};

	return ioctl(fd, PEEMU_IOC_CPU_INFO, &cpu) ? -1 : cpu.state[value];
}

/* The module's event. Tools here use it only where they mean to share a counter. */
static const char *own_event = "17";

/* Has the module take every counter. */
static unsigned int take_all_counters(int fd)
{
	struct peemu_cpu_info cpu = {};
	char list[PEEMU_TEXT_LEN] = "";

	ioctl(fd, PEEMU_IOC_CPU_INFO, &cpu);
	for (unsigned int i = 0; i < cpu.counters; i++)
		strcat(strcat(list, own_event), " ");
	return set_parameter("evlist", list) ? cpu.counters : 0;
}

FIXTURE(device)
{
	int fd, other;
	struct peemu_config config;
	struct tally tally;
};

FIXTURE_SETUP(device)
{
	ASSERT_EQ(0, load("evlist=17"));
	self->fd = open(PEEMU_DEVICE, O_RDONLY);
	self->other = open(PEEMU_DEVICE, O_RDONLY);
	ASSERT_LE(0, self->other);
	if (state_of(self->other, 1) == PEEMU_STATE_CYCLES_ONCE) {
		own_event = "8:k";
		ASSERT_TRUE(set_parameter("evlist", own_event));
	}
	self->config.period_ns = MS;
	self->config.batch_ns = 100 * MS;
}

FIXTURE_TEARDOWN(device)
{
	close(self->fd);
	close(self->other);
	EXPECT_EQ(0, unload());
}

TEST_F_TIMEOUT(device, a_minute_is_60000_periods, LONG_ENOUGH)
{
	ASSERT_EQ(0, ioctl(self->fd, PEEMU_IOC_START, &self->config));
	ASSERT_TRUE(follow(self->fd, &self->tally, 59950 * MS, 0));

	for (int i = 0; i < sysconf(_SC_NPROCESSORS_ONLN); i++) {
		struct stream *cpu = &self->tally.cpu[i];
		long long periods = (cpu->last_ns - cpu->first_ns) / MS;

		EXPECT_LE(59950, periods);
		EXPECT_GE(1, llabs((long long)(cpu->samples + cpu->missed) -
				   periods));
		EXPECT_EQ(0, cpu->lost);
		EXPECT_EQ(PEEMU_SAMPLE_LAST, cpu->flags);
	}
}

TEST_F_TIMEOUT(device, ten_seconds_at_100_us_lose_nothing, LONG_ENOUGH)
{
	struct stream *cpu = &self->tally.cpu[0];

	self->config.period_ns = MS / 10;
	strcpy(self->config.cpus, "0");
	ASSERT_EQ(0, ioctl(self->fd, PEEMU_IOC_START, &self->config));
	ASSERT_TRUE(follow(self->fd, &self->tally, 10000 * MS, 0));
	EXPECT_EQ(0, cpu->lost);
	EXPECT_EQ(0, cpu->absent);
	EXPECT_LE(100000, cpu->samples + cpu->missed);
	/* Emulated CPUs take turns, and silicon has its own latencies. */
	if (getenv("PEEMU_ICOUNT") && sysconf(_SC_NPROCESSORS_ONLN) == 1)
		EXPECT_EQ(0, cpu->missed);
}

TEST_F(device, a_stopped_reader_loses_only_resolution)
{
	struct stream *cpu = &self->tally.cpu[0], *kept;
	static struct tally beside;

	self->config.buffer = 1 << 20;
	ASSERT_EQ(0, ioctl(self->other, PEEMU_IOC_START, &self->config));
	self->config.buffer = PEEMU_MIN_BUFFER;
	ASSERT_EQ(0, ioctl(self->fd, PEEMU_IOC_START, &self->config));
	sleep(3);
	ASSERT_LT(0, read_records(self->fd, &self->tally, 0));
	sleep(3);
	ASSERT_TRUE(follow(self->fd, &self->tally, 0, 0));
	ASSERT_TRUE(follow(self->other, &beside, 0, 0));

	EXPECT_LT(5000, cpu->lost);
	EXPECT_GT(300, cpu->samples);
	EXPECT_EQ(cpu->period, cpu->samples + cpu->missed + cpu->lost);
	EXPECT_EQ(0, cpu->absent);
	/* The other ran for a moment longer. */
	kept = &beside.cpu[0];
	EXPECT_EQ(0, kept->lost);
	EXPECT_GT(10 * MS, (kept->last[0] - kept->first[0]) -
				   (cpu->last[0] - cpu->first[0]));
}

TEST_F(device, a_cpu_that_leaves_a_full_ring_loses_no_counts)
{
	const char *online = "/sys/devices/system/cpu/cpu1/online";
	bool plug = !access(online, W_OK);
	struct stream *cpu = &self->tally.cpu[plug];

	self->config.buffer = PEEMU_MIN_BUFFER;
	ASSERT_EQ(0, ioctl(self->fd, PEEMU_IOC_START, &self->config));
	usleep(300000);
	/* With one CPU, the stop alone must find room. */
	EXPECT_TRUE(!plug || write_file(online, "0"));
	EXPECT_TRUE(follow(self->fd, &self->tally, 0, 0));
	EXPECT_TRUE(!plug || write_file(online, "1"));
	EXPECT_EQ(PEEMU_SAMPLE_LAST, cpu->flags);
	EXPECT_LT(200, cpu->lost);
}

TEST_F(device, odd_read_sizes)
{
	char small[PEEMU_MIN_READ];

	EXPECT_EQ(-1, read(self->fd, small, sizeof(small)));
	EXPECT_EQ(ENODATA, errno);
	ASSERT_EQ(0, ioctl(self->fd, PEEMU_IOC_START, &self->config));
	for (size_t size = 1; size < sizeof(small); size += 127) {
		EXPECT_EQ(-1, read(self->fd, small, size));
		EXPECT_EQ(EINVAL, errno);
	}
	for (size_t size = PEEMU_MIN_READ; size < 700; size++)
		ASSERT_LT(0, read_records(self->fd, &self->tally, size));
	ASSERT_TRUE(follow(self->fd, &self->tally, 0, PEEMU_MIN_READ + 1));
	EXPECT_EQ(0, self->tally.cpu[0].lost);
}

TEST_F(device, a_bad_buffer_loses_nothing)
{
	void *page = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS,
			  -1, 0);
	struct stream *cpu = &self->tally.cpu[0];

	ASSERT_EQ(0, ioctl(self->fd, PEEMU_IOC_START, &self->config));
	EXPECT_EQ(-1, read(self->fd, page, 4096));
	EXPECT_EQ(EFAULT, errno);
	EXPECT_EQ(-1, ioctl(self->other, PEEMU_IOC_START, page));
	EXPECT_EQ(EFAULT, errno);
	ASSERT_TRUE(follow(self->fd, &self->tally, 0, 0));
	EXPECT_NE(0, cpu->first_ns);
	EXPECT_EQ(0, cpu->lost);
}

TEST_F(device, bad_configurations)
{
	static struct peemu_config bad[] = {
		{ .period_ns = PEEMU_MIN_PERIOD_NS - 1 },
		{ .period_ns = ~0ULL },
		{ .buffer = 1 },
		{ .buffer = ~0U },
		{ .flags = 8 },
		{ .reserved = 1 },
		{ .spare = 99 },
		{ .events = "no_such_event" },
		{ .events = "3,3,3,3,3,3,3,3,3,3,3,3,3,3" },
		{ .cpus = "9999" },
		{},
	};

	memset(bad[ARRAY_SIZE(bad) - 1].events, '1', PEEMU_TEXT_LEN);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		EXPECT_EQ(-1, ioctl(self->fd, PEEMU_IOC_START, &bad[i]));
		EXPECT_EQ(EINVAL, errno);
		EXPECT_LT(10, strlen(bad[i].error));
	}
	EXPECT_TRUE(file_has(STATUS, "tools: 0"));
	EXPECT_EQ(0, ioctl(self->fd, PEEMU_IOC_START, &self->config));
}

TEST_F(device, the_first_release_can_ask_for_the_info)
{
	struct peemu_info info;

	memset(&info, 0xff, sizeof(info));
	ASSERT_EQ(0, ioctl(self->fd, 0x83a0b905, &info));
	EXPECT_STREQ("cycles", info.name[0]);
	EXPECT_EQ(0, info.ddr.name[2][PEEMU_NAME_LEN - 1]);
	EXPECT_EQ(0xff, (unsigned char)info.ddr.name[3][0]);
}

TEST_F(device, bad_ioctls)
{
	static const unsigned int unknown[] = {
		0, _IO(PEEMU_IOC_MAGIC, 99), _IOR(PEEMU_IOC_MAGIC, 5, int),
		_IOWR(PEEMU_IOC_MAGIC, 1, char[16000])
	};
	struct peemu_cpu_info cpu = { .cpu = ~0U };

	for (size_t i = 0; i < ARRAY_SIZE(unknown); i++) {
		EXPECT_EQ(-1, ioctl(self->fd, unknown[i], &cpu));
		EXPECT_EQ(ENOTTY, errno);
	}
	EXPECT_EQ(-1, ioctl(self->fd, PEEMU_IOC_CPU_INFO, &cpu));
	EXPECT_EQ(-1, ioctl(self->fd, PEEMU_IOC_STOP));
	ASSERT_EQ(0, ioctl(self->fd, PEEMU_IOC_START, &self->config));
	EXPECT_EQ(-1, ioctl(self->fd, PEEMU_IOC_START, &self->config));
	EXPECT_EQ(EBUSY, errno);
	EXPECT_EQ(-1, ioctl(self->fd, PEEMU_IOC_HISTORY));
	EXPECT_EQ(0, ioctl(self->fd, PEEMU_IOC_STOP));
	EXPECT_TRUE(follow(self->fd, &self->tally, 0, 0));
}

TEST_F(device, bad_settings)
{
	static struct peemu_settings settings;

	memset(settings.text, 'x', sizeof(settings.text));
	EXPECT_EQ(-1, ioctl(self->fd, PEEMU_IOC_SET, &settings));
	EXPECT_EQ(EINVAL, errno);
	settings = (struct peemu_settings){ "evdelay=7\0evdelai=7" };
	EXPECT_EQ(-1, ioctl(self->fd, PEEMU_IOC_SET, &settings));
	EXPECT_EQ(ENOENT, errno);
	EXPECT_TRUE(file_has(STATUS, "period: 500 ms"));
}

TEST_F(device, the_date_follows_the_clock)
{
	struct peemu_info before, after;
	struct timespec now;

	ASSERT_EQ(0, ioctl(self->fd, PEEMU_IOC_INFO, &before));
	clock_gettime(CLOCK_REALTIME, &now);
	now.tv_sec += 1000;
	ASSERT_EQ(0, clock_settime(CLOCK_REALTIME, &now));
	EXPECT_EQ(0, ioctl(self->fd, PEEMU_IOC_INFO, &after));
	now.tv_sec -= 1000;
	clock_settime(CLOCK_REALTIME, &now);
	EXPECT_EQ(1000,
		  (after.start_real_ns - before.start_real_ns + 500 * MS) /
			  (1000 * MS));
}

TEST_F(device, rmmod_waits_for_the_reader)
{
	ASSERT_EQ(0, ioctl(self->fd, PEEMU_IOC_START, &self->config));
	EXPECT_EQ(-1, unload());
	EXPECT_TRUE(follow(self->fd, &self->tally, 200 * MS, 0));
}

TEST_F(device, poll_waits_for_a_batch)
{
	unsigned long long start = now_ns();

	self->config.batch_ns = 500 * MS;
	ASSERT_EQ(0, ioctl(self->fd, PEEMU_IOC_START, &self->config));
	ASSERT_EQ(POLLIN, poll_one(self->fd, 2000));
	EXPECT_EQ(5, (now_ns() - start) / (100 * MS));

	fcntl(self->fd, F_SETFL, O_NONBLOCK);
	while (read_records(self->fd, &self->tally, 0) > 0)
		;
	EXPECT_EQ(EAGAIN, errno);
	EXPECT_EQ(0, poll_one(self->fd, 0));
}

TEST_F(device, marks_arrive_or_are_counted)
{
	self->config.buffer = PEEMU_MIN_BUFFER;
	ASSERT_EQ(0, ioctl(self->fd, PEEMU_IOC_START, &self->config));
	for (int i = 0; i < 100; i++)
		ASSERT_TRUE(write_file("/proc/driver/peemuperf/mark", "m"));
	ASSERT_LT(0, read_records(self->fd, &self->tally, 0));
	ASSERT_TRUE(write_file("/proc/driver/peemuperf/mark", "m"));
	ASSERT_TRUE(follow(self->fd, &self->tally, 0, 0));
	EXPECT_LT(0, self->tally.marks_lost);
	EXPECT_EQ(101, self->tally.marks + self->tally.marks_lost);
}

TEST_F(device, borrows_and_gives_back)
{
	unsigned int counters = take_all_counters(self->fd);
	struct peemu_info info;

	ASSERT_LT(1, counters);
	sprintf(self->config.events, "0,%s", own_event);
	ASSERT_EQ(0, ioctl(self->fd, PEEMU_IOC_START, &self->config));
	ASSERT_EQ(0, ioctl(self->fd, PEEMU_IOC_INFO, &info));
	EXPECT_EQ(1, info.borrowed);
	EXPECT_EQ(PEEMU_STATE_COUNTING, state_of(self->fd, 1));
	EXPECT_EQ(PEEMU_STATE_BORROWED, state_of(self->other, counters));
	sleep(1);
	EXPECT_TRUE(file_has("/proc/peemuperf", "]= n/a\nPMU.overflow"));
	EXPECT_TRUE(file_has(STATUS, "period: 500 ms"));

	close(self->fd);
	self->fd = -1;
	EXPECT_EQ(PEEMU_STATE_COUNTING, state_of(self->other, counters));
	usleep(1100000);
	EXPECT_FALSE(file_has("/proc/peemuperf", "n/a"));
}

TEST_F(device, keeps_counters_spare)
{
	unsigned int counters = take_all_counters(self->fd);

	strcpy(self->config.events, "off");
	self->config.spare = 2;
	self->config.flags = PEEMU_CONFIG_SPARE_CYCLES;
	ASSERT_EQ(0, ioctl(self->fd, PEEMU_IOC_START, &self->config));
	for (unsigned int i = 0; i <= counters; i++)
		EXPECT_EQ(!i || i > counters - 2 ? PEEMU_STATE_BORROWED :
						   PEEMU_STATE_COUNTING,
			  state_of(self->other, i));
}

TEST_F(device, a_tool_outlives_a_change)
{
	ASSERT_EQ(0, ioctl(self->fd, PEEMU_IOC_START, &self->config));
	ASSERT_TRUE(set_parameter("evlist", "off"));
	ASSERT_TRUE(set_parameter("evdelay", "3"));
	ASSERT_TRUE(follow(self->fd, &self->tally, 200 * MS, 0));
	EXPECT_EQ(0, self->tally.cpu[0].absent);
}

TEST_F(device, history_reads_like_a_stopped_sampler)
{
	ASSERT_TRUE(set_parameter("evbuffer", "8K"));
	ASSERT_TRUE(set_parameter("evdelay", "1"));
	sleep(1);
	ASSERT_EQ(0, ioctl(self->fd, PEEMU_IOC_HISTORY));
	ASSERT_TRUE(follow(self->fd, &self->tally, 0, 1000));
	/* 93 records of 88 bytes, less any overwritten during the copy. */
	EXPECT_LE(80, self->tally.cpu[0].samples);
	EXPECT_GE(92, self->tally.cpu[0].samples);
}

TEST_HARNESS_MAIN
