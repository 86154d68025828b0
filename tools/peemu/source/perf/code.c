// SPDX-License-Identifier: GPL-2.0
/*
 * Gives a sample its location and its stack. The thread that reads the counters
 * would only ever find itself, so a clock event samples the code. Each period
 * takes the last sample that the event gave within it.
 */
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/uio.h>
#include <unistd.h>

#include "peemu/source/perf/code.h"

/*
 * The event's period is longer than ours by this share, which is near to no simple
 * fraction. So its samples sweep through any work that keeps a round period.
 */
#define DRIFT 0.0381966

#define STACK_COPY (16U << 10)
/* A kernel's default for perf_event_max_stack. */
#define MAX_CHAIN 127
#define MAX_RECORD (STACK_COPY + 8 * (MAX_CHAIN + 32))
/* As in the module: a damaged recording has whole stacks again after this many. */
#define CLEAR_INTERVAL 1024

/* The registers that we ask for. AArch32 has the first six, with its PC as the last. */
enum {
	R7,
	R11,
	R12,
	R13,
	R14,
	X29,
	X30,
	SP,
	PC
};

#define A32_REGISTERS (BIT(7) | BIT(11) | BIT(12) | BIT(13) | BIT(14))
#define ARM_REGISTERS (A32_REGISTERS | BIT(15))
#define ARM64_REGISTERS (A32_REGISTERS | 0xfULL << 29)
#define ARM64_LR BIT(30)
/* A pointer authentication code lies in these bits, at least. */
#define SIGNATURE (0xffffULL << 48)

/* Of so many words of ARM code, most are common instructions with no condition. */
#define PROBE_WORDS 32
#define LEAST_ARM_WORDS 8

struct perf_code {
	uint64_t record[2][MAX_RECORD / 8]; /* the latest sample, and a spare */
	struct perf_queue *queue;
	const struct peemu_sample *sample;
	uint32_t block_flags, until_clear;
	struct peemu_stack sent; /* what the reader has */
};

struct code_sample {
	bool user;
	uint64_t pc, time_ns;
	uint32_t pid, tid;
	const uint64_t *chain;
	size_t nr_chain;
	uint64_t abi; /* PERF_SAMPLE_REGS_ABI_* of the user's code */
	const uint64_t *reg;
	const void *memory;
	size_t size;
	uint64_t kernel_lr;
};

struct perf_event_attr perf_code_attr(const struct perf_plan *plan)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = plan->info.period_ns *
				 (plan->jitter ? 1 + DRIFT : 1),
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID |
			       PERF_SAMPLE_TIME,
		.exclude_kernel = plan->user_only,
		.exclude_hv = 1,
	};

	if (IS_ARM) {
		attr.sample_type |= PERF_SAMPLE_REGS_USER;
		attr.sample_regs_user = plan->arm64 ? ARM64_REGISTERS :
						      ARM_REGISTERS;
	}
	if (!plan->stacks)
		return attr;
	attr.sample_type |= PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER;
	attr.exclude_callchain_user = 1;
	attr.sample_stack_user = STACK_COPY;
	if (plan->arm64) {
		attr.sample_type |= PERF_SAMPLE_REGS_INTR;
		attr.sample_regs_intr = ARM64_LR;
	}
	return attr;
}

size_t perf_code_ring_size(const struct perf_plan *plan)
{
	return plan->stacks ? 4 * STACK_COPY : 4096;
}

struct perf_code *perf_code_new(struct perf_queue *queue)
{
	struct perf_code *code = calloc(1, sizeof(*code));

	if (code)
		code->queue = queue;
	return code;
}

/* Returns the ring's last sample, or NULL. A longer one than we have room for is none. */
static const uint64_t *take_latest(struct perf_code *code,
				   struct perf_ring *ring)
{
	const uint64_t *latest = NULL;
	unsigned int spare = 0;
	size_t size;

	while ((size = perf_ring_take(ring, code->record[spare], MAX_RECORD))) {
		struct perf_event_header header;

		memcpy(&header, code->record[spare], sizeof(header));
		if (header.type == PERF_RECORD_SAMPLE && header.size == size) {
			latest = code->record[spare];
			spare = !spare;
		}
	}
	return latest;
}

/* The fields come in the order that perf_event_open(2) gives. */
static void decode(const struct perf_plan *plan, const uint64_t *word,
		   struct code_sample *to)
{
	struct perf_event_header header;

	memcpy(&header, word++, sizeof(header));
	*to = (struct code_sample){
		.user = (header.misc & PERF_RECORD_MISC_CPUMODE_MASK) ==
			PERF_RECORD_MISC_USER,
		.pc = word[0],
		.pid = word[1],
		.tid = word[1] >> 32,
		.time_ns = word[2],
	};
	word += 3;
	if (plan->stacks) {
		to->nr_chain = *word++;
		to->chain = word;
		word += to->nr_chain;
	}
	if (!IS_ARM)
		return;
	to->abi = *word++;
	to->reg = word;
	if (to->abi)
		word += plan->arm64 ? PC + 1 : R14 + 2;
	if (!plan->stacks)
		return;
	if (*word) {
		to->memory = word + 1;
		word += 1 + *word / 8;
		to->size = *word;
	}
	if (plan->arm64 && word[1] && !to->user)
		to->kernel_lr = word[2] | SIGNATURE;
}

static uint64_t user_pc(const struct perf_plan *plan,
			const struct code_sample *s)
{
	return s->reg[plan->arm64 ? PC : R14 + 1];
}

/* perf does not give the status register, so look at the code. */
static bool is_thumb(const struct code_sample *s, uint64_t pc)
{
	uint32_t code[PROBE_WORDS];
	struct iovec to = { code, sizeof(code) };
	struct iovec from = { (void *)(uintptr_t)(pc & ~(sizeof(code) - 1)),
			      sizeof(code) };
	unsigned int arm = 0;

	if (pc & 2)
		return true;
	/* The process has exited. Its caller is most likely of the same kind. */
	if (process_vm_readv(s->pid, &to, 1, &from, 1, 0) != sizeof(code))
		return pc < 0xffff0000 && s->reg[R14] & 1;
	for (unsigned int i = 0; i < PROBE_WORDS; i++)
		arm += code[i] >> 24 >= 0xe0 && code[i] >> 24 <= 0xe5;
	return arm < LEAST_ARM_WORDS;
}

static void send_block(struct perf_code *code, size_t index, const void *data)
{
	const struct peemu_sample *sample = code->sample;
	char *sent = (char *)&code->sent + index * PEEMU_BLOCK_SIZE;
	struct peemu_stack_block block = {
		.header = { PEEMU_RECORD_STACK, sizeof(block), 0,
			    sample->header.time_ns },
		.period = sample->period,
		.cpu = sample->cpu,
		.index = index,
		.flags = code->block_flags,
	};

	memcpy(sent, data, PEEMU_BLOCK_SIZE);
	memcpy(block.data, data, PEEMU_BLOCK_SIZE);
	perf_queue_add(code->queue, &block.header);
	code->block_flags = 0;
}

/* Queues the blocks that change if @data goes to @offset of the stack. */
static void send(struct perf_code *code, size_t offset, const void *data,
		 size_t size)
{
	const char *from = data;

	while (size) {
		size_t skip = offset % PEEMU_BLOCK_SIZE;
		size_t part = MIN(size, PEEMU_BLOCK_SIZE - skip);
		const char *sent = (char *)&code->sent + offset;
		char block[PEEMU_BLOCK_SIZE];

		if (code->block_flags || memcmp(sent, from, part)) {
			memcpy(block, sent - skip, sizeof(block));
			memcpy(block + skip, from, part);
			send_block(code, offset / PEEMU_BLOCK_SIZE, block);
		}
		offset += part;
		from += part;
		size -= part;
	}
}

static void send_kernel(struct perf_code *code, const struct code_sample *s,
			struct peemu_stack_head *head)
{
	size_t first = 0;

	/* The chain starts with a marker, and then with the sample's own address. */
	while (first < s->nr_chain &&
	       (s->chain[first] >= (uint64_t)PERF_CONTEXT_MAX ||
		s->chain[first] == s->pc))
		first++;
	head->nr_kernel = MIN(s->nr_chain - first, PEEMU_STACK_KERNEL_FRAMES);
	head->kernel_lr = s->kernel_lr;
	if (!head->nr_kernel || s->nr_chain > MAX_CHAIN)
		head->flags |= PEEMU_STACK_KERNEL_CUT;
	send(code, offsetof(struct peemu_stack, frame) - 8 * head->nr_kernel,
	     s->chain + first, 8 * head->nr_kernel);
}

static void send_user(struct perf_code *code, const struct code_sample *s,
		      struct peemu_stack_head *head)
{
	const size_t memory = offsetof(struct peemu_stack, memory);
	bool narrow = head->flags & PEEMU_STACK_32BIT;
	size_t at, first;

	head->sp = narrow ? (uint32_t)s->reg[R13] : s->reg[SP];
	head->lr = narrow ? (uint32_t)s->reg[R14] : s->reg[X30] & ~SIGNATURE;
	head->fp = narrow ? (uint32_t)s->reg[R11] : s->reg[X29];
	head->r7 = narrow ? s->reg[R7] : 0;
	head->r12 = narrow ? s->reg[R12] : 0;
	head->size = s->size;
	if (!s->size)
		return;
	at = head->sp % PEEMU_STACK_MEMORY;
	first = MIN(s->size, PEEMU_STACK_MEMORY - at);
	send(code, memory + at, s->memory, first);
	send(code, memory, (const char *)s->memory + first, s->size - first);
}

static void send_stack(struct perf_code *code, const struct code_sample *s,
		       struct peemu_stack_head *head)
{
	if (!code->until_clear--) {
		code->until_clear = CLEAR_INTERVAL - 1;
		code->block_flags = PEEMU_BLOCK_CLEAR;
		memset(&code->sent, 0, sizeof(code->sent));
	}
	if (!s->user)
		send_kernel(code, s, head);
	if (head->flags & PEEMU_STACK_USER)
		send_user(code, s, head);
	send(code, 0, head, sizeof(*head));
}

void perf_code_locate(struct perf_code *code, const struct perf_plan *plan,
		      struct perf_ring *ring,
		      const struct perf_threads *threads,
		      struct peemu_sample *sample,
		      struct peemu_location *location)
{
	const uint64_t *record = take_latest(code, ring);
	struct peemu_stack_head head = {};
	struct code_sample s;

	*location = (struct peemu_location){
		.flags = plan->jitter ? PEEMU_LOCATION_JITTER : 0
	};
	if (!record || sample->flags & PEEMU_SAMPLE_FIRST)
		return;
	decode(plan, record, &s);
	if (!perf_threads_identify(threads, s.tid, s.time_ns, sample))
		return;
	location->pc = s.pc;
	location->pid = s.pid;
	/* A thread that is exiting has registers, but no memory. */
	if (s.abi && (s.user || s.size)) {
		head.flags = PEEMU_STACK_USER;
		head.pc = s.user ? 0 : user_pc(plan, &s);
	}
	if (head.flags && s.abi == PERF_SAMPLE_REGS_ABI_32)
		head.flags |= PEEMU_STACK_32BIT |
			      (is_thumb(&s, user_pc(plan, &s)) ?
				       PEEMU_STACK_THUMB :
				       0);
	if (s.user)
		location->flags |=
			PEEMU_LOCATION_USER |
			(head.flags & PEEMU_STACK_32BIT ? PEEMU_LOCATION_32BIT :
							  0) |
			(head.flags & PEEMU_STACK_THUMB ? PEEMU_LOCATION_THUMB :
							  0);
	if (!plan->stacks || !s.tid)
		return;
	location->flags |= PEEMU_LOCATION_STACK;
	code->sample = sample;
	send_stack(code, &s, &head);
}

bool perf_kernel_is_arm64(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_REGS_USER,
		.sample_regs_user = ARM64_REGISTERS,
		.disabled = 1,
		.exclude_kernel = 1,
	};
	int fd = IS_ARM ? peemu_perf_open(&attr, 0, -1, -1) : -1;

	return fd >= 0 && !close(fd);
}
