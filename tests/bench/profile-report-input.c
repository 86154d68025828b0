// SPDX-License-Identifier: GPL-2.0
/*
 * Writes the same made-up samples as a recording and as a perf.data. They are of the
 * program that profile-report.sh assembles, at 1 ms on 4 CPUs. The recording has five
 * counters. The perf.data has one, or five as from perf record -e '{...}:S'.
 */
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/perf_event.h>

#include "common/recording/calls.h"
#include "common/recording/recording.h"

#define CPU_COUNT 4
#define NR_VALUES 5
#define PERIOD_NS 1000000ULL
#define START_NS 5000000000ULL
#define PID 100

/* As in the program. Function 0 is the outermost. */
#define TEXT 0x400000
#define NR_FUNCTIONS 2000
#define FUNCTION_SIZE 64
#define RETURN_OFFSET 12

#define NR_STACKS 20000
#define DEPTH 16
#define PERF_FINISHED_ROUND 68
#define STACK_TOP 0x7ff000000

struct cpu {
	struct peemu_stack sent;
	unsigned int stack;
	union rec_sample last;
};

struct perf_header {
	char magic[8];
	uint64_t size, attr_size, attrs[2], data[2], unused[6];
	struct perf_file_attr {
		struct perf_event_attr attr;
		uint64_t ids[2];
	} events[NR_VALUES];
	uint64_t id[NR_VALUES][CPU_COUNT];
};

static struct rec_writer *writer;
static FILE *perf;
static unsigned int perf_values;
static bool with_stacks;
static struct cpu cpus[CPU_COUNT];
static uint16_t stacks[NR_STACKS][DEPTH]; /* of functions, the outermost first */

static uint32_t noise(uint32_t below)
{
	static uint64_t state = 1;

	state = state * 6364136223846793005ULL + 1442695040888963407ULL;
	return (state >> 32) * below >> 32;
}

/* Each stack branches off an earlier one, in its last six frames. */
static void make_stacks(void)
{
	for (unsigned int i = 0; i < NR_STACKS; i++) {
		memcpy(stacks[i], stacks[noise(i)], sizeof(stacks[i]));
		for (int at = i ? DEPTH - 1 - noise(6) : 1; at < DEPTH; at++)
			stacks[i][at] = 1 + noise(NR_FUNCTIONS - 1);
	}
}

static uint64_t address_of(const struct cpu *cpu, unsigned int frame)
{
	return TEXT + stacks[cpu->stack][DEPTH - 1 - frame] * FUNCTION_SIZE +
	       RETURN_OFFSET;
}

static void describe(const char *program)
{
	const struct peemu_info info = {
		.period_ns = PERIOD_NS,
		.start_ns = START_NS,
		.nr_cpus = CPU_COUNT,
		.nr_values = NR_VALUES,
		.name = { "cycles", "instructions", "l1d_cache_refill",
			  "l1d_cache", "l2d_cache_refill" },
	};
	const struct rec_space space = { 1, 0, PID, REC_SPACE_SAMPLED };
	const struct rec_process process = { .space = 1 };
	const struct rec_object object = {
		.space = 1,
		.start = TEXT,
		.end = TEXT + NR_FUNCTIONS * FUNCTION_SIZE,
	};

	rec_meta(writer, REC_META_MACHINE, "aarch64");
	rec_sampler(writer, &info);
	for (unsigned int i = 0; i < CPU_COUNT; i++) {
		const struct peemu_cpu_info cpu = {
			i, PEEMU_CPU_SAMPLED | PEEMU_CPU_ONLINE
		};

		rec_write(writer, REC_CPU, &cpu, sizeof(cpu), NULL, 0);
	}
	rec_write_text(writer, REC_SPACE, &space, sizeof(space), "program");
	rec_write(writer, REC_PROCESS, &process, sizeof(process), NULL, 0);
	rec_write_text(writer, REC_OBJECT, &object, sizeof(object), program);
}

static void put_changes(struct cpu *cpu, const void *part, void *sent,
			size_t size, bool clear)
{
	struct peemu_stack_block block = {
		.header = { PEEMU_RECORD_STACK, sizeof(block) },
		.period = cpu->last.sample.period,
		.cpu = cpu - cpus,
		.flags = clear ? PEEMU_BLOCK_CLEAR : 0,
	};

	for (size_t at = 0; at < size; at += PEEMU_BLOCK_SIZE) {
		if (!memcmp(part + at, sent + at, PEEMU_BLOCK_SIZE))
			continue;
		memcpy(block.data, part + at, PEEMU_BLOCK_SIZE);
		memcpy(sent + at, block.data, PEEMU_BLOCK_SIZE);
		block.index = (sent + at - (void *)&cpu->sent) /
			      PEEMU_BLOCK_SIZE;
		rec_records(writer, &block, sizeof(block));
	}
}

static void put_stack(struct cpu *cpu, bool first)
{
	const uint64_t sp = STACK_TOP - 16 * DEPTH;
	const struct peemu_stack_head head = { .sp = sp,
					       .fp = sp,
					       .lr = address_of(cpu, 0),
					       .nr_frames = DEPTH - 1,
					       .flags = PEEMU_STACK_USER };
	struct peemu_frame frames[DEPTH] = {};

	for (unsigned int i = 1; i < DEPTH; i++)
		frames[i] = (struct peemu_frame){ i < DEPTH - 1 ? sp + 16 * i :
								  0,
						  address_of(cpu, i) };
	put_changes(cpu, &head, &cpu->sent.head, sizeof(head), first);
	put_changes(cpu, frames,
		    cpu->sent.frame + PEEMU_STACK_USER_FRAMES - DEPTH,
		    sizeof(frames), false);
}

static void put_thread(const struct peemu_sample *sample, const __u64 *rise)
{
	union rec_thread
		room = { .counts = {
				 .header = { PEEMU_RECORD_THREAD,
					     sizeof(room.counts) + 8 * NR_VALUES,
					     .time_ns = sample->header.time_ns },
				 .begin_ns = sample->header.time_ns - PERIOD_NS,
				 .run_ns = PERIOD_NS,
				 .start_ns = 1,
				 .process_start_ns = 1,
				 .id = sample->pid,
				 .tid = sample->pid,
				 .process_id = PID,
				 .pid = PID,
				 .cpu = sample->cpu,
				 .flags = PEEMU_THREAD_TARGET,
				 .comm = "program",
				 .process = "program",
			 } };

	memcpy(room.counts.value, rise, 8 * NR_VALUES);
	rec_records(writer, &room, room.counts.header.size);
}

static void put_perf(unsigned int type, const void *body, size_t size)
{
	const struct perf_event_header header = { type, PERF_RECORD_MISC_USER,
						  sizeof(header) + size };

	fwrite(&header, sizeof(header), 1, perf);
	fwrite(body, size, 1, perf);
}

static uint64_t perf_id(unsigned int value, unsigned int cpu)
{
	return 1 + value * CPU_COUNT + cpu;
}

static void put_perf_sample(const struct cpu *cpu, uint64_t pc)
{
	const struct peemu_sample *sample = &cpu->last.sample;
	uint64_t words[8 + 2 * NR_VALUES + DEPTH], *word = words;

	*word++ = pc;
	*word++ = (uint64_t)sample->pid << 32 | PID;
	*word++ = sample->header.time_ns;
	*word++ = perf_id(0, sample->cpu);
	*word++ = PERIOD_NS;
	if (perf_values > 1) {
		*word++ = perf_values;
		for (unsigned int i = 0; i < perf_values; i++) {
			*word++ = sample->value[i];
			*word++ = perf_id(i, sample->cpu);
		}
	}
	if (with_stacks) {
		*word++ = 1 + DEPTH;
		*word++ = PERF_CONTEXT_USER;
		*word++ = pc;
		for (unsigned int i = 1; i < DEPTH; i++)
			*word++ = address_of(cpu, i);
	}
	put_perf(PERF_RECORD_SAMPLE, words, 8 * (word - words));
}

/* One period in eight has a context switch, and so a thread record. */
static void put_sample(struct cpu *cpu, uint64_t period)
{
	struct peemu_sample *sample = &cpu->last.sample;
	struct peemu_location *location = (void *)(sample->value + NR_VALUES);
	bool switched = period == 1 || !noise(8);
	__u64 rise[NR_VALUES];

	sample->header = (struct peemu_header){
		PEEMU_RECORD_CPU, (char *)(location + 1) - (char *)sample,
		.time_ns = START_NS + period * PERIOD_NS
	};
	sample->period = period;
	sample->cpu = cpu - cpus;
	sample->flags = period ? 0 : PEEMU_SAMPLE_FIRST;
	sample->pid = PID + sample->cpu;
	strcpy(sample->comm, "program");
	for (unsigned int i = 0; i < NR_VALUES; i++) {
		rise[i] = (600000 + noise(400000)) >> 2 * i;
		sample->value[i] += rise[i];
	}
	/* Low numbers are more likely, so some stacks are hot. */
	cpu->stack = noise(1 + noise(NR_STACKS));
	*location = (struct peemu_location){
		period ? address_of(cpu, 0) + 4 * noise(10) : 0, PID,
		PEEMU_LOCATION_USER | PEEMU_LOCATION_JITTER |
			(switched ? 0 : PEEMU_LOCATION_NO_SWITCH)
	};
	if (period && switched)
		put_thread(sample, rise);
	if (period && with_stacks) {
		location->flags |= PEEMU_LOCATION_STACK;
		put_stack(cpu, period == 1);
	}
	rec_records(writer, sample, sample->header.size);
	if (period && perf)
		put_perf_sample(cpu, location->pc);
}

static void put_perf_header(void)
{
	const size_t size = sizeof(struct perf_file_attr);
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.sample_period = PERIOD_NS,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID |
			       PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
			       PERF_SAMPLE_PERIOD,
		.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID,
		.sample_id_all = 1,
	};
	struct perf_header header = {
		.magic = "PERFILE2",
		.size = offsetof(struct perf_header, events),
		.attr_size = size,
		.attrs = { offsetof(struct perf_header, events),
			   perf_values * size },
		.data = { sizeof(header), ftell(perf) - sizeof(header) },
	};

	attr.sample_type |= perf_values > 1 ? PERF_SAMPLE_READ : 0;
	attr.sample_type |= with_stacks ? PERF_SAMPLE_CALLCHAIN : 0;
	for (unsigned int i = 0; i < perf_values; i++, attr.config++) {
		header.events[i].attr = attr;
		header.events[i].ids[0] = (char *)header.id[i] -
					  (char *)&header;
		header.events[i].ids[1] = sizeof(header.id[i]);
		for (unsigned int cpu = 0; cpu < CPU_COUNT; cpu++)
			header.id[i][cpu] = perf_id(i, cpu);
	}
	rewind(perf);
	fwrite(&header, sizeof(header), 1, perf);
}

static void start_perf(const char *program)
{
	struct {
		uint32_t pid, tid;
		uint64_t start, size, offset;
		char path[256];
		uint64_t sample_id[3];
	} map = { PID, PID, TEXT, NR_FUNCTIONS * FUNCTION_SIZE, 0x10000 };

	snprintf(map.path, sizeof(map.path), "%s", program);
	put_perf_header();
	put_perf(PERF_RECORD_MMAP, &map, sizeof(map));
}

int main(int argc, char **argv)
{
	uint64_t periods;

	if (argc != 5 && argc != 7) {
		fputs("usage: profile-report-input PROGRAM SAMPLES flat|stacks RECORDING [PERF.DATA 1|5]\n",
		      stderr);
		return 2;
	}
	periods = strtoull(argv[2], NULL, 10) / CPU_COUNT;
	with_stacks = !strcmp(argv[3], "stacks");
	writer = rec_create_fd(creat(argv[4], 0600));
	perf = argv[5] ? fopen(argv[5], "w") : NULL;
	if (!writer || (argv[5] && !perf))
		return 1;
	perf_values = perf && !strcmp(argv[6], "5") ? NR_VALUES : 1;
	make_stacks();
	describe(argv[1]);
	if (perf)
		start_perf(argv[1]);
	for (uint64_t period = 0; period <= periods; period++) {
		const struct peemu_sync sync = {
			{ PEEMU_RECORD_SYNC, sizeof(sync) }, period
		};

		for (unsigned int i = 0; i < CPU_COUNT; i++)
			put_sample(&cpus[i], period);
		if (period % 250 && period != periods)
			continue;
		rec_records(writer, &sync, sizeof(sync));
		if (perf)
			put_perf(PERF_FINISHED_ROUND, "", 0);
	}
	if (perf)
		put_perf_header();
	return rec_close(writer) || (perf && fclose(perf));
}
