// SPDX-License-Identifier: GPL-2.0
/* Locations, jitter and stacks, through /dev/peemuperf. All work is on CPU 0. */

#include <pthread.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <uapi/peemuperf.h>

#include "board.h"

#define NR_VALUES 2
#define MAX_SAMPLES 5000
#define DEPTH 8
#define IS_64BIT (sizeof(long) == 8)
/* Neither RAM nor a device is here on any emulated board. */
#define NO_MEMORY 0x0b000000

/* What is kept of one of CPU 0's samples. */
struct seen {
	uint64_t period, due_ns;
	struct peemu_location location;
	struct peemu_stack_head head;
	bool ours; /* it is of this process */
	bool has_callers; /* its stack has all of callers[], in order */
	bool in_read; /* its kernel stack has the read() system call */
};

static struct seen seen[MAX_SAMPLES];
static struct peemu_stack stack;
static uintptr_t callers[DEPTH];
static __u64 records[4 << 20];
static size_t used;

FIXTURE(profile)
{
	int fd;
	struct peemu_config config;
	size_t nr, nr_blocks, nr_threads, nr_no_switch;
	uint64_t sampled[NR_VALUES], charged[NR_VALUES], lost;
};

FIXTURE_SETUP(profile)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(0, &set);
	ASSERT_EQ(0, sched_setaffinity(0, sizeof(set), &set));
	ASSERT_EQ(0, load("evlist=instructions"));
	self->fd = open(PEEMU_DEVICE, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	ASSERT_LE(0, self->fd);
	self->config.period_ns = MS;
	self->config.buffer = 2 << 20;
	self->config.flags = PEEMU_CONFIG_PROFILE | PEEMU_CONFIG_JITTER |
			     PEEMU_CONFIG_STACKS;
	strcpy(self->config.cpus, "0");
}

FIXTURE_TEARDOWN(profile)
{
	close(self->fd);
	EXPECT_EQ(0, unload());
}

static void work(unsigned long millions)
{
	spin(millions * (1000000 / SPIN_TURN));
}

static int start(FIXTURE_DATA(profile) * self)
{
	return ioctl(self->fd, PEEMU_IOC_START, &self->config);
}

static void read_some(FIXTURE_DATA(profile) * self)
{
	ssize_t got;

	while ((got = read(self->fd, (char *)records + used,
			   sizeof(records) - used)) > 0)
		used += got;
}

static bool is_record(const struct peemu_header *header)
{
	return (const char *)header < (char *)records + used;
}

static struct peemu_header *next_record(struct peemu_header *header)
{
	return (void *)((char *)header + header->size);
}

/* Applies the blocks up to @period. Returns the record to go on from. */
static struct peemu_header *apply_blocks(struct peemu_header *at,
					 uint64_t period)
{
	for (; is_record(at); at = next_record(at)) {
		const struct peemu_stack_block *block = (void *)at;

		if (at->type != PEEMU_RECORD_STACK)
			continue;
		if (block->period > period)
			break;
		if (block->flags & PEEMU_BLOCK_CLEAR)
			memset(&stack, 0, sizeof(stack));
		memcpy((char *)&stack + block->index * PEEMU_BLOCK_SIZE,
		       block->data, PEEMU_BLOCK_SIZE);
	}
	return at;
}

/* The frame records must have the callers, or else the copy of the memory. */
static bool has_callers(void)
{
	const struct peemu_frame *end = stack.frame + PEEMU_STACK_USER_FRAMES;
	unsigned int found = 0;
	uintptr_t word;

	for (const struct peemu_frame *frame = end - stack.head.nr_frames;
	     frame < end && found < DEPTH; frame++)
		found += frame->lr == callers[found];
	for (size_t i = 0; !IS_64BIT && i < stack.head.size && found < DEPTH;
	     i += sizeof(word)) {
		memcpy(&word,
		       stack.memory + (stack.head.sp + i) % PEEMU_STACK_MEMORY,
		       sizeof(word));
		found += word == callers[found];
	}
	return found == DEPTH;
}

static bool kernel_has(int fd, const char *name)
{
	for (unsigned int i = 1; i <= stack.head.nr_kernel; i++) {
		struct peemu_symbol symbol = {
			stack.kernel[PEEMU_STACK_KERNEL_FRAMES - i]
		};

		if (!ioctl(fd, PEEMU_IOC_SYMBOL, &symbol) &&
		    !strncmp(symbol.text, name, strlen(name)))
			return true;
	}
	return false;
}

static void take_sample(FIXTURE_DATA(profile) * self,
			const struct peemu_sample *sample)
{
	const struct peemu_location *location =
		(const void *)(sample->value + NR_VALUES);
	struct seen *now = &seen[self->nr];

	for (int i = 0; i < NR_VALUES; i++) {
		if (location->flags & PEEMU_LOCATION_NO_SWITCH)
			self->charged[i] += sample->value[i] - self->sampled[i];
		self->sampled[i] = sample->value[i];
	}
	self->nr_no_switch += !!(location->flags & PEEMU_LOCATION_NO_SWITCH);
	self->lost += sample->header.lost;
	if (!location->pc || self->nr == MAX_SAMPLES)
		return;
	self->nr++;
	now->period = sample->period;
	now->due_ns = sample->header.time_ns - sample->late_ns;
	now->location = *location;
	now->ours = location->pid == (uint32_t)getpid();
	if (!(location->flags & PEEMU_LOCATION_STACK))
		return;
	now->head = stack.head;
	now->has_callers = has_callers();
	/* In some old kernels the first ends by jumping to the second. */
	now->in_read = kernel_has(self->fd, "vfs_read+") ||
		       kernel_has(self->fd, "__vfs_read+");
}

/* Stops and reads all. True if the threads add up to the samples. */
static bool finish(FIXTURE_DATA(profile) * self)
{
	struct peemu_header *header, *blocks = (void *)records;

	ioctl(self->fd, PEEMU_IOC_STOP);
	read_some(self);
	for (header = blocks; is_record(header); header = next_record(header)) {
		const struct peemu_thread_counts *thread = (void *)header;
		const struct peemu_sample *sample = (void *)header;

		self->nr_blocks += header->type == PEEMU_RECORD_STACK;
		self->nr_threads += header->type == PEEMU_RECORD_THREAD;
		for (int i = 0;
		     header->type == PEEMU_RECORD_THREAD && i < NR_VALUES; i++)
			self->charged[i] += thread->value[i];
		if (header->type != PEEMU_RECORD_CPU)
			continue;
		blocks = apply_blocks(blocks, sample->period);
		take_sample(self, sample);
	}
	return self->sampled[0] &&
	       !memcmp(self->sampled, self->charged, sizeof(self->sampled));
}

/* How many of our samples meet a @condition on "s". */
#define COUNT(condition)                                                    \
	({                                                                  \
		size_t count = 0;                                           \
                                                                            \
		for (const struct seen *s = seen; s < seen + self->nr; s++) \
			count += s->ours && (condition);                    \
		count;                                                      \
	})

#define IN_SPIN(s) ((s)->location.pc - (uintptr_t)spin + 1 < 4096 + 8)
#define HAS_STACK(s) ((s)->location.flags & PEEMU_LOCATION_STACK)

static __attribute__((noipa)) void descend(unsigned int depth,
					   void (*then)(void))
{
	callers[depth] = (uintptr_t)__builtin_return_address(0);
	if (depth)
		descend(depth - 1, then);
	else
		then();
	/* This keeps the calls from becoming jumps. */
	asm volatile("");
}

static void work_300(void)
{
	work(300);
	asm volatile("");
}

TEST_F(profile, a_sample_has_its_program_counter)
{
	uint32_t flags = PEEMU_LOCATION_USER | PEEMU_LOCATION_JITTER;

	if (!IS_64BIT)
		flags |= PEEMU_LOCATION_32BIT |
			 ((uintptr_t)spin & 1 ? PEEMU_LOCATION_THUMB : 0);
	self->config.flags &= ~PEEMU_CONFIG_STACKS;
	ASSERT_EQ(0, start(self));
	work(300);
	ASSERT_TRUE(finish(self));
	EXPECT_LE(290,
		  COUNT(IN_SPIN(s) && (s->location.flags &
				       ~PEEMU_LOCATION_NO_SWITCH) == flags));
	EXPECT_EQ(0, self->nr_blocks);
	/* Periods with no switch get no thread record. */
	EXPECT_LT(200, self->nr_no_switch);
}

TEST_F(profile, a_long_period_has_them_too)
{
	self->config.period_ns = 300 * MS;
	ASSERT_EQ(0, start(self));
	work(1400);
	ASSERT_TRUE(finish(self));
	EXPECT_EQ(4, COUNT(IN_SPIN(s)));
}

TEST_F(profile, jitter_visits_each_phase_evenly_and_does_not_drift)
{
	unsigned int tenth[10] = {};
	struct peemu_info info;

	ASSERT_EQ(0, start(self));
	ASSERT_EQ(0, ioctl(self->fd, PEEMU_IOC_INFO, &info));
	sleep(4);
	ASSERT_TRUE(finish(self));
	ASSERT_LE(3990, self->nr);
	for (const struct seen *s = seen; s < seen + self->nr; s++) {
		uint64_t offset = s->due_ns - info.start_ns - s->period * MS;

		ASSERT_GT(MS, offset);
		tenth[offset * 10 / MS]++;
		if (s != seen && s->period == s[-1].period + 1)
			ASSERT_GE(MS / 16, llabs((int64_t)(s->due_ns -
							   s[-1].due_ns - MS)));
	}
	for (int i = 0; i < 10; i++)
		EXPECT_GE(15, abs((int)tenth[i] - 400));
}

TEST_F(profile, threads_add_up_beside_other_processes)
{
	ASSERT_EQ(0, start(self));
	for (int i = 0; i < 20; i++) {
		if (!fork()) {
			work(i + 1);
			_exit(0);
		}
		work(5);
		usleep(3000);
	}
	while (wait(NULL) > 0)
		;
	ASSERT_TRUE(finish(self));
	EXPECT_LT(100, self->nr_no_switch);
	EXPECT_LT(100, self->nr_threads);
}

TEST_F(profile, threads_add_up_when_samples_are_lost)
{
	self->config.buffer = PEEMU_MIN_BUFFER;
	ASSERT_EQ(0, start(self));
	for (int i = 0; i < 10; i++) {
		work(20 + 10 * i);
		/* A loss must also end in a period that has no switch. */
		if (i % 2)
			usleep(7000 * i);
		read_some(self);
	}
	ASSERT_TRUE(finish(self));
	EXPECT_LT(100, self->lost);
}

TEST_F(profile, a_stack_has_its_callers_and_is_sent_once)
{
	ASSERT_EQ(0, start(self));
	descend(DEPTH - 1, work_300);
	ASSERT_TRUE(finish(self));
	EXPECT_LE(290, COUNT(IN_SPIN(s)));
	EXPECT_EQ(COUNT(IN_SPIN(s)), COUNT(IN_SPIN(s) && s->has_callers));
	EXPECT_GT(200, self->nr_blocks);
	/* With whole frame records there is nothing to copy. */
	if (IS_64BIT)
		EXPECT_EQ(0, COUNT(IN_SPIN(s) && s->head.size));
}

static void *in_thread(void *unused)
{
	descend(DEPTH - 1, work_300);
	return NULL;
}

TEST_F(profile, a_copy_ends_at_the_top_of_its_stack)
{
	pthread_t thread;

	ASSERT_EQ(0, start(self));
	ASSERT_EQ(0, ioctl(self->fd, PEEMU_IOC_COPY_STACKS, 0));
	work(100);
	pthread_create(&thread, NULL, in_thread, NULL);
	pthread_join(thread, NULL);
	ASSERT_TRUE(finish(self));
	EXPECT_LE(390,
		  COUNT(IN_SPIN(s) && s->head.size && s->head.size < 4096));
	EXPECT_LE(290, COUNT(IN_SPIN(s) && s->has_callers));
}

TEST_F(profile, a_copy_can_be_asked_for_one_program)
{
	unsigned long size = 0, from = 0, to = 0;
	FILE *stat = fopen("/proc/self/stat", "r");

	for (int field = 1; field < 26; field++)
		ASSERT_EQ(0, fscanf(stat, "%*s"));
	ASSERT_EQ(2, fscanf(stat, "%lu %lu", &from, &to));
	size = to - from;
	ASSERT_EQ(0, start(self));
	ASSERT_EQ(0, ioctl(self->fd, PEEMU_IOC_COPY_STACKS, size + 8));
	descend(DEPTH - 1, work_300);
	ASSERT_EQ(0, ioctl(self->fd, PEEMU_IOC_COPY_STACKS, size));
	work(100);
	ASSERT_TRUE(finish(self));
	EXPECT_GE(10, abs((int)COUNT(IN_SPIN(s) && s->head.size) -
			  (IS_64BIT ? 100 : 400)));
}

static void work_under_a_hole(void)
{
	char array[5 * 4096];

	madvise((void *)(((uintptr_t)array + 8192) & ~4095UL), 8192,
		MADV_DONTNEED);
	work(100);
	asm volatile("" : : "r"(array) : "memory");
}

TEST_F(profile, a_copy_goes_on_past_an_unused_page)
{
	ASSERT_EQ(0, start(self));
	ASSERT_EQ(0, ioctl(self->fd, PEEMU_IOC_COPY_STACKS, 0));
	descend(DEPTH - 1, work_under_a_hole);
	ASSERT_TRUE(finish(self));
	EXPECT_LE(95, COUNT(IN_SPIN(s) && s->has_callers &&
			    s->head.size > 5 * 4096));
}

static void read_zeros(void)
{
	int fd = open("/dev/zero", O_RDONLY);
	static char buffer[1 << 20];
	uint64_t end = now_ns() + 30 * MS;

	while (now_ns() < end && read(fd, buffer, sizeof(buffer)) > 0)
		;
	close(fd);
}

TEST_F(profile, a_system_call_has_both_stacks)
{
	struct peemu_symbol nothing = { 0x1000 };

	self->config.period_ns = MS / 4;
	ASSERT_EQ(0, start(self));
	descend(DEPTH - 1, read_zeros);
	ASSERT_TRUE(finish(self));
	EXPECT_LE(100, COUNT(s->in_read && s->has_callers && s->head.pc &&
			     !(s->head.flags & PEEMU_STACK_KERNEL_CUT) &&
			     !(s->location.flags & PEEMU_LOCATION_USER)));
	ASSERT_EQ(0, ioctl(self->fd, PEEMU_IOC_SYMBOL, &nothing));
	EXPECT_EQ(NULL, strchr(nothing.text, '+'));
}

/* Each round changes more of the stack than the ring has room for in the end. */
static void scribble(void)
{
	volatile unsigned int words[6000];

	for (unsigned int round = 0; round < 40; round++) {
		for (unsigned int i = 0; i < 6000; i += 8)
			words[i] = round;
		work(1);
	}
	(void)words[0];
}

TEST_F(profile, a_full_ring_costs_stacks_and_spoils_none)
{
	self->config.buffer = 32 << 10;
	ASSERT_EQ(0, start(self));
	ASSERT_EQ(0, ioctl(self->fd, PEEMU_IOC_COPY_STACKS, 0));
	descend(DEPTH - 1, scribble);
	read_some(self);
	descend(DEPTH - 1, scribble);
	ASSERT_TRUE(finish(self));
	EXPECT_LT(40, COUNT(IN_SPIN(s) && !HAS_STACK(s)));
	EXPECT_LT(4, COUNT(IN_SPIN(s) && HAS_STACK(s)));
	EXPECT_EQ(0, COUNT(IN_SPIN(s) && HAS_STACK(s) && s->head.size < 24000));
}

/* Runs for 20 ms with these stack and frame pointers. Returns the time it took. */
static __attribute__((noipa)) uint64_t spin_with(uintptr_t sp, uintptr_t fp)
{
	unsigned long turns = 200000, old_sp, old_fp;
	uint64_t begin = now_ns();

#ifdef __aarch64__
#define FP "x29"
#else
#define FP "r11"
#endif
	asm volatile("mov %1, sp\n"
		     "mov %2, " FP "\n"
		     "mov sp, %3\n"
		     "mov " FP ", %4\n"
		     "1: .rept 98\n"
		     "nop\n"
		     ".endr\n"
		     "subs %0, %0, #1\n"
		     "bne 1b\n"
		     "mov sp, %1\n"
		     "mov " FP ", %2\n"
		     : "+r"(turns), "=&r"(old_sp), "=&r"(old_fp)
		     : "r"(sp), "r"(fp)
		     : "cc", "memory");
	return now_ns() - begin;
}

static uintptr_t map(int protection, int flags, int fd, off_t offset)
{
	return (uintptr_t)mmap(NULL, 65536, protection, flags, fd, offset);
}

TEST_F(profile, bad_memory_is_not_read)
{
	int memory = open("/dev/mem", O_RDONLY | O_SYNC),
	    private = MAP_PRIVATE | MAP_ANONYMOUS;
	const uintptr_t places[] = {
		0,
		-4096,
		map(PROT_NONE, private, -1, 0),
		map(PROT_READ | PROT_WRITE, private, -1,
		    0), /* no page is there yet */
		map(PROT_READ, MAP_SHARED, memory, NO_MEMORY),
	};

	if (memory < 0)
		SKIP(return, "the kernel has no CONFIG_DEVMEM");
	ASSERT_NE((uintptr_t)MAP_FAILED, places[4]);
	ASSERT_EQ(0, start(self));
	for (size_t i = 0; i < ARRAY_SIZE(places); i++)
		EXPECT_GT(21 * MS, spin_with(places[i], places[i]));
	ASSERT_TRUE(finish(self));
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		EXPECT_LE(17, COUNT(HAS_STACK(s) && s->head.sp == places[i]));
		EXPECT_EQ(0, COUNT(s->head.sp == places[i] &&
				   (s->head.size || s->head.nr_frames)));
	}
}

TEST_F(profile, an_endless_stack_is_cut)
{
	uintptr_t base = map(PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct peemu_frame *frame = (void *)base;

	for (int i = 0; i < 4096; i++)
		frame[i] = (struct peemu_frame){ base + 16 * (i + 1), i };
	/* This one points at itself. */
	frame[1000].fp -= 16;
	ASSERT_EQ(0, start(self));
	EXPECT_GT(22 * MS, spin_with(base, base));
	EXPECT_GT(22 * MS, spin_with(base + 16, base + 16 * 1000));
	ASSERT_TRUE(finish(self));
	EXPECT_LE(17, COUNT(s->head.sp == base &&
			    s->head.size == PEEMU_STACK_MEMORY &&
			    s->head.nr_frames ==
				    (IS_64BIT ? PEEMU_STACK_USER_FRAMES : 0)));
	EXPECT_LE(17, COUNT(s->head.sp == base + 16 &&
			    s->head.nr_frames == IS_64BIT));
}

TEST_F(profile, stacks_need_locations)
{
	self->config.flags = PEEMU_CONFIG_STACKS;
	EXPECT_EQ(-1, start(self));
	EXPECT_EQ(EINVAL, errno);
	EXPECT_EQ(-1, ioctl(self->fd, PEEMU_IOC_COPY_STACKS, 0));
}

TEST_HARNESS_MAIN
