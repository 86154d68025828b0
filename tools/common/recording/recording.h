/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The recording format, which Documentation/reference/recording.rst describes. This
 * header has the framing, the samples and the writer; calls.h adds function
 * calls, and trace.h imported traces. write.c writes parts, samples.c packs
 * samples into them, threads.c the counts by thread and stacks.c the stacks, and
 * checksum.c sums them. The reader is in tools/report.
 *
 * Structures are stored as they lie in memory. They have no hidden padding, so
 * they are the same on 32 and 64 bits.
 */
#ifndef COMMON_RECORDING_H
#define COMMON_RECORDING_H

#include <stddef.h>
#include <stdint.h>

#include <uapi/peemuperf.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "recordings are read and written on little-endian machines only"
#endif

/* A transfer in text mode would change the high bit or the line ends. */
#define REC_MAGIC "\x89PEEM\r\n\x1a"
#define REC_VERSION 2
#define REC_PART_MAGIC 0xa55e
#define REC_MAX_PART (4U << 20)
#define REC_MAX_CPUS 4096

/* @id differs between files, so a part left from another file fails its sum. */
struct rec_file {
	char magic[8];
	uint32_t version;
	uint32_t id;
};

/* Followed by @size bytes of payload, then zeros up to a multiple of 8. */
struct rec_part {
	uint16_t magic;
	uint16_t type;
	uint32_t size;
	uint64_t sum;
};

enum rec_type {
	REC_END = 1, /* empty: the writer closed the file */
	REC_META, /* a key and a value, each ending in a NUL */
	REC_SAMPLER, /* struct peemu_info, once, before any sample */
	REC_CPU, /* struct peemu_cpu_info; a later one replaces it */
	REC_SAMPLES, /* a run of struct rec_entry */
	REC_TOTAL, /* a 64-bit total of an imported trace, then its name */
	REC_OUTCOME, /* struct rec_outcome, once, directly before REC_END */
	REC_DATE_STEP, /* signed 64-bit ns to add to the sampler's start_real_ns */
	REC_THREADS, /* a run of entries: see struct rec_thread_delta */
	REC_CPU_SWITCHES, /* a run of struct rec_cpu_switch */
	REC_STACKS, /* a run of struct rec_stack_block */
	REC_CEILING, /* struct ceiling, of common/rows/ceiling.h */

	/* calls.h */
	REC_SPACE = 16,
	REC_OBJECT,
	REC_SYMBOLS,
	REC_REGION,
	REC_STREAM,
	REC_CLOCK,
	REC_SWITCHES,
	REC_CALLS,
	REC_PROCESS,
	REC_NAMED_CODE,
	REC_IMAGE, /* the ELF file of the last REC_OBJECT, such as the vDSO */

	/* common/rows/readings.h */
	REC_SENSORS = 40, /* a run of struct sensor, once */
	REC_READINGS, /* a run of struct reading_round */
	REC_PMU_EVENTS, /* as those two, for the events of other PMUs */
	REC_PMU_READINGS,

	/* trace.h */
	REC_IMPORT_FIRST = 64,
};

/* Keys of REC_META. The summary shows every key, also those not listed. */
#define REC_META_BOARD "board"
#define REC_META_KERNEL "kernel"
#define REC_META_MACHINE "machine"
#define REC_META_CORE "core" /* for a recording with no REC_CPU */
#define REC_META_COMMAND "command"
#define REC_META_TARGET "target" /* what was watched, in place of a command */
#define REC_META_SOURCE "source" /* the kind of trace that was imported */
#define REC_META_WARNING "warning" /* may repeat; every view prints them */
/* Warnings too, but peemu diff passes no recording that has one. */
#define REC_META_INCOMPLETE "incomplete" /* part of the run is missing */
#define REC_META_UNRELIABLE "unreliable" /* the counts may be wrong */

enum rec_outcome_how {
	REC_OUTCOME_EXITED = 1, /* it exited, with @code */
	REC_OUTCOME_KILLED, /* signal @code ended it */
	REC_OUTCOME_NOT_STARTED, /* @code is 126 or 127, as from a shell */
	REC_OUTCOME_RUNNING, /* it outlived the recording; @code is 0 */
};

/* --duration was over, so the recorder sent the command SIGTERM. */
#define REC_OUTCOME_TIME_LIMIT 1
/* The user's signal, such as Ctrl-C, reached the recorder and the command. */
#define REC_OUTCOME_INTERRUPTED 2

/**
 * struct rec_outcome - how the recorded command ended
 * @start_ns: when it was started
 * @end_ns: when it ended, or when the recorder stopped waiting for that
 * @how: enum rec_outcome_how
 * @flags: REC_OUTCOME_TIME_LIMIT, REC_OUTCOME_INTERRUPTED
 * @code: see @how
 *
 * A recording with REC_META_COMMAND and no such part was cut off, or was made
 * by a release that did not write one.
 */
struct rec_outcome {
	uint64_t start_ns;
	uint64_t end_ns;
	uint16_t how;
	uint16_t flags;
	uint32_t code;
};

enum rec_entry_kind {
	REC_ENTRY_WHOLE = 1, /* a record of <uapi/peemuperf.h> follows */
	REC_ENTRY_DELTA, /* struct rec_delta, then 32-bit rises of the values */
	REC_ENTRY_DELTA_TASK, /* the same, then a new pid and comm */
	REC_ENTRY_SAME_THREAD, /* struct rec_same_thread */
	REC_ENTRY_LOCATED, /* as REC_ENTRY_DELTA, then a packed location */
	REC_ENTRY_LOCATED_TASK, /* the same, then a new pid, comm and process */
};

/*
 * Added to the kind of a delta, if values rotate. A struct rec_turn then comes
 * before the rises.
 */
#define REC_ENTRY_TURN 0x80

struct rec_turn {
	uint16_t absent; /* the sample's */
	uint16_t resting; /* these values did not move, and have no rise here */
};

/* In @cpu of a delta: the DDR's stream. */
#define REC_ENTRY_DDR 0x8000

/**
 * struct rec_entry - starts each entry of REC_SAMPLES
 * @kind: enum rec_entry_kind
 * @periods: how far a delta's period is past the previous sample's
 * @cpu: a delta's CPU, perhaps with REC_ENTRY_DDR
 *
 * A delta builds on its stream's previous sample, which is in the same part.
 * It has no flags, overflow or loss. Without REC_ENTRY_TURN, it has that sample's
 * absent mask.
 */
struct rec_entry {
	uint8_t kind;
	uint8_t periods;
	uint16_t cpu;
};

struct rec_delta {
	struct rec_entry entry;
	uint32_t elapsed_ns;
	uint32_t late_ns;
	uint32_t rise[];
};

/* The pid and the comm of a sample, which lie side by side. */
#define REC_TASK_SIZE 20

/* Room for a sample with all the values that it can have. */
union rec_sample {
	struct peemu_sample sample;
	uint64_t room[(sizeof(struct peemu_sample) +
		       sizeof(struct peemu_location)) /
			      8 +
		      PEEMU_MAX_VALUES];
};

/* The location of a sample that has @nr_values, or NULL if it has none. */
static inline const struct peemu_location *
rec_sample_location(const struct peemu_sample *sample, unsigned int nr_values)
{
	if (sample->header.size !=
	    sizeof(*sample) + 8 * nr_values + sizeof(struct peemu_location))
		return NULL;
	return (const void *)(sample->value + nr_values);
}

/* A packed location has its flags from this bit on, and below them a signed PC. */
#define REC_PC_BITS 56

/* In @index of a block: PEEMU_BLOCK_CLEAR. */
#define REC_BLOCK_CLEAR 0x8000

/* The short form of a struct peemu_stack_block. */
struct rec_stack_block {
	uint32_t period; /* its low bits */
	uint16_t cpu;
	uint16_t index;
	uint64_t data[PEEMU_BLOCK_SIZE / 8];
};

/**
 * struct rec_thread_delta - the short form of a struct peemu_thread_counts
 * @kind: REC_ENTRY_DELTA
 * @flags: PEEMU_THREAD_*
 * @cpu: where it ran
 * @id: the thread. Its other IDs and its names are those of the file's last
 *	whole record with this ID. An idle or unknown thread needs none.
 * @step_ns: its begin_ns, less that of the entry before it
 * @span_ns: from its begin_ns to its time_ns
 * @run_ns: how long it ran
 * @switches: how often it left the CPU
 * @absent: bit N says that value N was not counted all the time
 * @value: as many as in the last whole record
 *
 * The first entry of a part is a whole record. The period is not kept.
 */
struct rec_thread_delta {
	uint8_t kind;
	uint8_t flags;
	uint16_t cpu;
	uint32_t id;
	int32_t step_ns;
	uint32_t span_ns;
	uint32_t run_ns;
	uint16_t switches;
	uint16_t absent;
	uint32_t value[];
};

/*
 * The thread of the entry before ran on from that entry's end, with no switch.
 * Its CPU, flags and absent mask are as they were. Most entries of a short period
 * are of this kind.
 */
struct rec_same_thread {
	struct rec_entry entry; /* only its kind is used */
	uint32_t run_ns;
	uint32_t value[];
};

/* Room for a thread record with all the values that it can have. */
union rec_thread {
	struct peemu_thread_counts counts;
	uint64_t room[sizeof(struct peemu_thread_counts) / 8 + PEEMU_MAX_VALUES];
};

/* The entry is no switch: @id of them were lost before the CPU's next one. */
#define REC_CPU_SWITCH_LOST 1

/* From @time_ns on, the thread @id runs on @cpu. The idle task's ID is 0. */
struct rec_cpu_switch {
	uint64_t time_ns;
	uint32_t id;
	uint16_t cpu;
	uint16_t flags;
};

#define REC_ALIGN(size) (((size) + 7) & ~(size_t)7)

/* A part's sum: rec_sum_start(), then rec_sum() over the padded payload. */
uint64_t rec_sum_start(uint32_t id, uint64_t offset,
		       const struct rec_part *part);
/* @data is aligned to 4 bytes and @size is a multiple of 4. */
uint64_t rec_sum(uint64_t sum, const void *data, size_t size);

/*
 * The writer serves one thread. Its calls return 0 or a negative errno. After
 * a failed write they all return that error, so checking rec_flush() and
 * rec_close() is enough.
 */
struct rec_writer;

/* On an open file or pipe, which rec_close() will close. Sets errno. */
struct rec_writer *rec_create_fd(int fd);

/*
 * One part, whose payload is @head and then @body; either may be empty. Calls
 * go from @body to the file with no copy if it is large, is aligned to 8
 * bytes, and both sizes are multiples of 8.
 */
int rec_write(struct rec_writer *w, unsigned int type, const void *head,
	      size_t head_size, const void *body, size_t body_size);
/* One part, whose payload is @head and then @text with its NUL. */
int rec_write_text(struct rec_writer *w, unsigned int type, const void *head,
		   size_t head_size, const char *text);
int rec_meta(struct rec_writer *w, const char *key, const char *value);
/* The board, kernel and machine on which this process runs. */
int rec_meta_system(struct rec_writer *w);

/* Describes the samples. It comes before them. */
int rec_sampler(struct rec_writer *w, const struct peemu_info *info);
/*
 * Whole records, of any type, as read() gave them. The file has the thread records
 * and the stack blocks of a period before the sync point that covers it.
 */
int rec_records(struct rec_writer *w, const void *records, size_t size);
/* The most bytes that a sample of @nr_values takes in a steady run, with no location. */
size_t rec_sample_size(unsigned int nr_values);
/* The size of a struct rec_thread_delta with its values. */
size_t rec_thread_size(unsigned int nr_values);

/* Hand all that is buffered to the kernel, where it survives a crash. */
int rec_flush(struct rec_writer *w);
/* Also wait for the disk, so that it survives a power loss. */
int rec_sync(struct rec_writer *w);
/* Bytes so far, buffered ones included, but for the latest thread records and stacks. */
uint64_t rec_size(const struct rec_writer *w);
/* Write REC_END, sync, close and free. */
int rec_close(struct rec_writer *w);
/* Close and free, writing nothing more: in a forked child, or on failure. */
void rec_abandon(struct rec_writer *w);

#endif /* COMMON_RECORDING_H */
