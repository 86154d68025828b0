/* SPDX-License-Identifier: MIT */
/*
 * What libpeemu's hooks write, and the recorder stores as it is.
 *
 * A thread of a process image is one stream of little-endian 64-bit words. The
 * stream has a clock, in ticks, and up to HOOK_MAX_COUNTERS counters; all start
 * at 0. The library keeps the stack balanced: an exit always closes the top
 * frame, and whatever else happens to the stack is spelled out.
 *
 *	 63                16 15             2 1  0
 *	| function's address | ticks since last | HOOK_ENTER or HOOK_EXIT
 *	| ticks since last, 62 bits             | HOOK_TIME
 *	| argument           | length:9 | op:5  | HOOK_CONTROL
 *
 * An entry or exit is followed by each counter's rise since the last, in 32
 * bits, two to a word, the first in the low half. A control word is followed by
 * "length" words. On 32-bit Arm, bit 0 of an address may be set for Thumb.
 */
#ifndef PEEMU_RECORDING_HOOKS_H
#define PEEMU_RECORDING_HOOKS_H

#include <stdint.h>

#define HOOK_MAX_COUNTERS 8

enum hook_kind { HOOK_EXIT, HOOK_ENTER, HOOK_TIME, HOOK_CONTROL };

#define HOOK_TICK_BITS 14
#define HOOK_MAX_LENGTH 511

#define HOOK_KIND(word) ((unsigned int)(word) & 3)
#define HOOK_TICKS(word) (((unsigned int)(word) & 0xffff) >> 2)
#define HOOK_LONG_TICKS(word) ((word) >> 2)
#define HOOK_OP(word) (((unsigned int)(word) >> 2) & 31)
#define HOOK_LENGTH(word) (((unsigned int)(word) & 0xffff) >> 7)
#define HOOK_ARG(word) ((word) >> 16)
#define HOOK_COUNTER_WORDS(nr) (((nr) + 1) / 2)

/*
 * "Values" are one word of ticks, then one for each counter. Text is padded
 * with at least one NUL to a whole word. A stream starts paused.
 */
enum hook_op {
	/* Nothing. */
	HOOK_OP_PAD,
	/* Values: add them, as an entry's are. Also what ends a stream. */
	HOOK_OP_ADVANCE,
	/*
	 * What is added from here on is the tracer's own, or untraced: no
	 * function's self or total. That ends with HOOK_OP_RESUME, or after
	 * adding the rises of the next entry or exit.
	 */
	HOOK_OP_PAUSE,
	HOOK_OP_RESUME,
	/* Close frames until "argument" are left: longjmp, exception, loss. */
	HOOK_OP_UNWIND,
	/* Open a frame at "argument" whose entry was not seen: not a call. */
	HOOK_OP_OPEN,
	/* "Argument" entries, exits or region edges were dropped. */
	HOOK_OP_LOST,
	/* Change to the stack of user-level task "argument". 0 is the first. */
	HOOK_OP_TASK,
	/* The top frame made "argument" calls below the depth limit. */
	HOOK_OP_HIDDEN,
	/*
	 * Three sets of values, in 1/HOOK_COST_SCALE: what the hooks add to
	 * the function for each call of it, to its caller for each call, and
	 * to the top frame for each hidden call.
	 */
	HOOK_OP_COST,
	/*
	 * struct hook_object, then its path as text. It precedes this stream's
	 * first use of its addresses, and replaces whatever it overlaps.
	 */
	HOOK_OP_OBJECT,
	/* Text: the thread's name. The last one holds. */
	HOOK_OP_THREAD,
	/*
	 * Text: the counters' names, with commas between. "Argument" has
	 * HOOK_COUNTS_*. All streams of a recording that have counters agree.
	 */
	HOOK_OP_COUNTERS,
	/* From here on, the counters miss events: their rises mean nothing. */
	HOOK_OP_ABSENT,
	/* Text: the name of this stream's region number "argument". */
	HOOK_OP_REGION,
	/*
	 * Values: the clock and the counters as they read, not their rises, at
	 * the edges of region "argument". They change no function's account.
	 * An end closes the innermost open region of that number, and those in
	 * it. HOOK_OP_ABSENT holds for these too.
	 */
	HOOK_OP_BEGIN,
	HOOK_OP_END,
	/* Text: something that the user should know about this stream. */
	HOOK_OP_NOTE,
};

#define HOOK_COST_SCALE 256

/* The core cannot leave out what the kernel did for the thread. */
#define HOOK_COUNTS_KERNEL 0x01

#define HOOK_MAX_BUILD_ID 32

/**
 * struct hook_object - a loaded executable or library
 * @start: of its code in memory
 * @end: just past it
 * @bias: a run-time address less the same address in the file's symbols
 * @id_size: bytes of @id; 0 if it has no build ID
 * @id: the build ID
 */
struct hook_object {
	uint64_t start;
	uint64_t end;
	uint64_t bias;
	uint64_t id_size;
	uint8_t id[HOOK_MAX_BUILD_ID];
};

/**
 * struct hook_chunk - starts a record of whole events of one stream
 * @stream: from 0, in order of first appearance. exec starts a new one.
 * @pid: the process
 * @tid: the thread
 * @nr_counters: the same in all of a stream's records
 * @flags: HOOK_CHUNK_*
 * @resolution_ns: of the clock, rounded up
 * @reserved: 0
 * @ticks: two readings of the clock, the second the later
 * @ns: CLOCK_MONOTONIC at each. Other ticks lie on the line through both.
 */
struct hook_chunk {
	uint32_t stream;
	uint32_t pid;
	uint32_t tid;
	uint16_t nr_counters;
	uint16_t flags;
	uint32_t resolution_ns;
	uint32_t reserved;
	uint64_t ticks[2];
	uint64_t ns[2];
};

/* The stream's last record: close what is open. It may hold no words. */
#define HOOK_CHUNK_LAST 0x01
/* With LAST: the thread did not end it (crash, signal, exec, _exit). */
#define HOOK_CHUNK_CUT 0x02
/* Context switches are recorded. Without it, times include time asleep. */
#define HOOK_CHUNK_SWITCHES 0x04

/*
 * A record of context switches is an array of these, in time order. Each comes
 * before any of its thread's words that are later than it.
 */
struct hook_switch {
	uint64_t time_ns;
	uint32_t tid; /* or, for HOOK_SWITCH_LOST, how many were dropped */
	uint32_t kind;
};

enum hook_switch_kind {
	HOOK_SWITCH_IN,
	HOOK_SWITCH_SLEEP,
	HOOK_SWITCH_PREEMPTED,
	HOOK_SWITCH_LOST,
};

#endif /* PEEMU_RECORDING_HOOKS_H */
