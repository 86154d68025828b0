/* SPDX-License-Identifier: MIT */
/*
 * Call streams in a recording: what libpeemu's hooks store, and what the
 * importers make of other tools' traces. See Documentation/reference/recording.rst.
 *
 * A part comes after the parts that it refers to. IDs are the writer's choice.
 * A space, an object or a region may be described more than once.
 */
#ifndef COMMON_RECORDING_CALLS_H
#define COMMON_RECORDING_CALLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define REC_MAX_COUNTERS 15
#define REC_NAME_LEN 40

/* Bit 0 of an address marks Thumb code, and is ignored. */
#define REC_SPACE_THUMB 0x01
/* It names the addresses of samples. A REC_PROCESS says of which ones. */
#define REC_SPACE_SAMPLED 0x02
/* With that: it is the kernel's, and needs no REC_PROCESS. */
#define REC_SPACE_KERNEL 0x04

/**
 * struct rec_space - REC_SPACE: an address space. Its name follows.
 * @id: new for each fork and each exec
 * @parent: the space whose objects and region names it starts with, or 0
 * @pid: its process, or 0
 * @flags: REC_SPACE_*
 */
struct rec_space {
	uint32_t id;
	uint32_t parent;
	uint32_t pid;
	uint32_t flags;
};

/*
 * REC_PROCESS: from @time_ns on, the samples with the PID of @space lie in it. It
 * inherits what its parent had loaded by then.
 */
struct rec_process {
	uint32_t space;
	uint32_t reserved;
	uint64_t time_ns;
};

/**
 * struct rec_named_code - REC_NAMED_CODE: a function of the kernel, or of a JIT
 * @space: where it lies
 * @size: in bytes
 * @start: its first address
 * @time_ns: from then on it hides earlier ones that it overlaps
 *
 * Two texts follow: its module, and its name. A REC_OBJECT with no addresses and
 * with the module as its path may have given the build ID.
 */
struct rec_named_code {
	uint32_t space;
	uint32_t size;
	uint64_t start;
	uint64_t time_ns;
};

/* The paths of sampled code that is in no file. */
#define REC_KERNEL_MODULE "[kernel]"
#define REC_ANONYMOUS "[anon]"
#define REC_SIGPAGE "[sigpage]"

/* Names come from REC_SYMBOLS alone: no file is looked for. */
#define REC_OBJECT_EMBEDDED 0x01
/* An address less the bias is an offset in the file, as the kernel gives it. */
#define REC_OBJECT_OFFSET 0x02

/**
 * struct rec_object - REC_OBJECT: loaded code. Its path follows.
 * @space: where it is loaded
 * @flags: REC_OBJECT_*
 * @start: its first address
 * @end: the address after its last
 * @bias: an address, less the same place's address in the ELF file
 * @time_ns: from then on it hides earlier objects that it overlaps. Any time
 *	between their last call and its own first will do.
 * @build_id_size: 0 if it has none
 * @reserved: 0
 * @build_id: its GNU build ID
 */
struct rec_object {
	uint32_t space;
	uint32_t flags;
	uint64_t start;
	uint64_t end;
	uint64_t bias;
	uint64_t time_ns;
	uint32_t build_id_size;
	uint32_t reserved;
	uint8_t build_id[64];
};

/**
 * struct rec_symbol - REC_SYMBOLS is a run of these, for the last REC_OBJECT
 * @address: as in the ELF file, so without the object's bias
 * @size: in bytes, or 0 if it ends where the next one starts
 * @name_size: bytes that follow: the name, and NULs up to a multiple of 8
 */
struct rec_symbol {
	uint64_t address;
	uint32_t size;
	uint32_t name_size;
};

/* REC_REGION: gives a region's ID its name, which follows. */
struct rec_region {
	uint32_t space;
	uint32_t id;
};

enum rec_clock_kind {
	REC_CLOCK_NS, /* CLOCK_MONOTONIC */
	REC_CLOCK_TICKS, /* a timer of @hz, tied to that by REC_CLOCK parts */
	REC_CLOCK_CYCLES, /* of a core whose @hz may be unknown */
	REC_CLOCK_INSTRUCTIONS, /* for a trace that holds no time */
};

/* Time with an empty stack goes to a function named [idle]. */
#define REC_STREAM_IDLE 0x01
/* The kernel's switches are not recorded: time includes time switched out. */
#define REC_STREAM_NO_SWITCHES 0x02
/* The trace cannot tell a call from a jump, so calls read n/a. */
#define REC_STREAM_NO_CALLS 0x04
/* The clock was shared out among functions by estimate. */
#define REC_STREAM_ESTIMATE 0x08
/* The counters could not leave out the kernel. */
#define REC_STREAM_KERNEL 0x10
/*
 * An entry or exit has only the low 32 bits of each total, two to a word, unless
 * REC_WIDE is set. That bit is then no part of its ticks.
 */
#define REC_STREAM_SHORT 0x20

/* Costs are in 256ths of a tick or count. */
#define REC_COST_SHIFT 8

/**
 * struct rec_cost - what one pair of hooks adds, by calibration
 * @inner: between the entry's reading and the exit's: an empty function
 * @outer: the rest, which falls to the caller
 * @hidden: all of a pair that REC_OP_HIDDEN counts
 *
 * Element 0 is the clock, and the counters follow.
 */
struct rec_cost {
	uint32_t inner[1 + REC_MAX_COUNTERS];
	uint32_t outer[1 + REC_MAX_COUNTERS];
	uint32_t hidden[1 + REC_MAX_COUNTERS];
};

/**
 * struct rec_stream - REC_STREAM: one thread in one space, or one trace source
 * @id: its own. A second part with this ID changes only @name and the costs.
 * @space: in which its addresses lie
 * @tid: the thread, as REC_SWITCHES names it, or the source's number
 * @flags: REC_STREAM_*
 * @clock: enum rec_clock_kind
 * @resolution_ns: the step of a REC_CLOCK_NS clock, or 0
 * @hz: the clock's rate, or 0
 * @start: the clock before the first word
 * @nr_counters: the totals that follow an event
 * @reserved: 0
 * @name: of the thread or source
 * @counter: each counter's event name
 * @call_cost: of REC_ENTER and REC_EXIT
 * @region_cost: of REC_OP_BEGIN and REC_OP_END
 */
struct rec_stream {
	uint32_t id;
	uint32_t space;
	uint32_t tid;
	uint32_t flags;
	uint32_t clock;
	uint32_t resolution_ns;
	uint64_t hz;
	uint64_t start;
	uint32_t nr_counters;
	uint32_t reserved;
	char name[REC_NAME_LEN];
	char counter[REC_MAX_COUNTERS][REC_NAME_LEN];
	struct rec_cost call_cost;
	struct rec_cost region_cost;
};

/*
 * REC_CLOCK: the timer and CLOCK_MONOTONIC, read together. One comes before
 * the first REC_CLOCK_TICKS stream; NTP bends the two apart, so repeat it.
 */
struct rec_clock {
	uint64_t ticks;
	uint64_t time_ns;
};

enum rec_switch_kind {
	REC_SWITCH_IN,
	REC_SWITCH_OUT,
	REC_SWITCH_LOST, /* @tid is the number of switches lost */
};

/*
 * REC_SWITCHES is a run of these, in any order. They come before the REC_CALLS
 * that holds their thread's next event.
 */
struct rec_switch {
	uint64_t time_ns;
	uint32_t tid;
	uint32_t kind;
};

/* REC_CALLS: this, then whole events of that stream. */
struct rec_calls {
	uint32_t stream;
	uint32_t reserved;
};

/*
 * An event is a 64-bit word, then a 64-bit total for each counter:
 *
 *	63          16 15         2 1    0
 *	|   address   |   ticks    | kind |	ticks since the previous event
 *	|   argument     |   op    |  0   |	at the time of the previous one
 *	63              8 7       2
 */
enum rec_kind {
	REC_CONTROL,
	REC_ENTER,
	REC_EXIT, /* also ends the frames above that function's */
	REC_JUMP, /* replaces the top frame, or starts the stack; not a call */
};

#define REC_KIND_MASK 3
#define REC_TICKS_SHIFT 2
#define REC_MAX_TICKS 0x3fff
#define REC_WIDE 0x8000
#define REC_ADDRESS_SHIFT 16
#define REC_OP_SHIFT 2
#define REC_OP_MASK 0x3f
#define REC_ARG_SHIFT 8

enum rec_op {
	/* No counters follow these. */
	REC_OP_NOP, /* the all-zero word */
	REC_OP_TIME, /* sets the clock's low 56 bits */
	REC_OP_HIGH, /* sets bits 48 to 63 of the addresses that follow */
	REC_OP_LOST, /* so many events are missing: all frames end */
	REC_OP_ABSENT, /* bit N: counter N misses counts, until the next one */
	REC_OP_UNWIND, /* leaves so many frames: a longjmp, a broken trace */
	REC_OP_OPEN, /* pushes a function that was entered unseen; not a call */
	REC_OP_FINISH, /* the thread has ended or called exec */
	REC_OP_HIDDEN, /* the top frame made so many calls below the depth limit */

	/* Counters follow these. */
	REC_OP_COUNTED = 32,
	REC_OP_BEGIN = REC_OP_COUNTED, /* a region, by ID */
	REC_OP_END, /* also ends the regions inside that one */
	REC_OP_TASK, /* a user-level scheduler runs this task; the first is 0 */
	REC_OP_PAUSE, /* no function is charged from here... */
	REC_OP_RESUME, /* ...to here, or to an entry or exit. The stack stays. */
	REC_OP_READ, /* only charges the time and counts so far */
};

/* The argument of a REC_OP_PAUSE for the tracer's work: regions leave it out. */
#define REC_PAUSE_OWN 1

#define REC_EVENT(kind, ticks, address)             \
	((uint64_t)(address) << REC_ADDRESS_SHIFT | \
	 (uint32_t)(ticks) << REC_TICKS_SHIFT | (kind))
#define REC_OP(op, arg) \
	((uint64_t)(arg) << REC_ARG_SHIFT | (op) << REC_OP_SHIFT)

/**
 * struct rec_event - one event of a call stream, decoded
 * @kind: which of the four it is
 * @op: the enum rec_op of a REC_CONTROL
 * @arg: that operation's argument, or else the low 48 bits of the address
 * @ticks: since the previous event
 * @totals: its counters, for rec_event_total(); NULL if it is a kind with none
 * @is_short: @totals holds only the low 32 bits of each, two to a word
 * @words: its whole length
 */
struct rec_event {
	enum rec_kind kind;
	unsigned int op;
	uint64_t arg;
	uint32_t ticks;
	const uint64_t *totals;
	bool is_short;
	size_t words;
};

/* The hooks use these, so -finstrument-functions must not add hooks to them. */
#define REC_INLINE    \
	static inline \
		__attribute__((__always_inline__, __no_instrument_function__))

/* The length of an entry or exit that has short totals. */
REC_INLINE unsigned int rec_short_words(unsigned int nr_counters)
{
	return 1 + (nr_counters + 1) / 2;
}

/*
 * Decodes the event at @at, in a stream with these REC_STREAM_* @flags. This
 * reads the first word only: check that all of its @words are there.
 */
REC_INLINE struct rec_event rec_decode(const uint64_t *at, uint32_t flags,
				       unsigned int nr_counters)
{
	bool has_short = nr_counters && flags & REC_STREAM_SHORT;
	uint64_t word = *at;
	struct rec_event event = { .kind = word & REC_KIND_MASK,
				   .totals = at + 1,
				   .words = 1 + nr_counters };

	if (event.kind == REC_CONTROL) {
		event.op = word >> REC_OP_SHIFT & REC_OP_MASK;
		event.arg = word >> REC_ARG_SHIFT;
		if (event.op < REC_OP_COUNTED) {
			event.totals = NULL;
			event.words = 1;
		}
		return event;
	}
	event.arg = word >> REC_ADDRESS_SHIFT;
	event.ticks = word >> REC_TICKS_SHIFT & (REC_MAX_TICKS >> has_short);
	event.is_short = has_short && !(word & REC_WIDE);
	if (event.is_short)
		event.words = rec_short_words(nr_counters);
	return event;
}

/* The clock after a REC_OP_TIME: the time nearest to @clock with these low bits. */
REC_INLINE uint64_t rec_time(uint64_t clock, uint64_t low)
{
	return clock +
	       ((int64_t)((low - clock) << REC_ARG_SHIFT) >> REC_ARG_SHIFT);
}

/* Counter @i's total. A short one is taken to be less than 2^32 above @before. */
REC_INLINE uint64_t rec_event_total(const struct rec_event *event,
				    unsigned int i, uint64_t before)
{
	if (!event->is_short)
		return event->totals[i];
	return before +
	       (uint32_t)((event->totals[i / 2] >> i % 2 * 32) - before);
}

#endif /* COMMON_RECORDING_CALLS_H */
