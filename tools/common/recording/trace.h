/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What an imported instruction trace adds to its call streams: totals by
 * address, function and section, and timestamps. See Documentation/reference/recording.rst.
 */
#ifndef COMMON_RECORDING_TRACE_H
#define COMMON_RECORDING_TRACE_H

#include <stdbool.h>

#include "common/recording/recording.h"

/*
 * Each part holds many entries of its structure. Each entry is followed by
 * @text_size bytes: its texts, each with a NUL, then NULs to a multiple of 8.
 */
enum rec_trace_type {
	REC_TRACE_SECTIONS = REC_IMPORT_FIRST,
	REC_TRACE_FUNCTIONS,
	REC_TRACE_INSTRUCTIONS,
	REC_TRACE_FUNCTION_STALLS,
	REC_TRACE_INSTRUCTION_STALLS,
	REC_TRACE_SHARES,
	REC_TRACE_TIMESTAMPS, /* has a layout of its own */
};

/* Values of REC_META_SOURCE that tell a reader something. */
#define TRACE_SOURCE_CORESIGHT "CoreSight snapshot" /* a clock for each core */
#define TRACE_SOURCE_PCTRACE "Hexagon pctrace" /* packets, not instructions */

/* The ID of the one address space. */
#define TRACE_SPACE 1
/* In a call stream: code that has no symbol, and was not seen being called. */
#define TRACE_NOWHERE UINT64_MAX
/* In place of a count or an index that is not known. */
#define TRACE_ABSENT UINT64_MAX
#define TRACE_NO_INDEX UINT32_MAX

/* Executions are counted by their cycles: 0-6, 7-29, 30-449, and 450 up. */
#define TRACE_STALLS 4

static inline unsigned int trace_stall_bucket(uint64_t cycles)
{
	return (cycles >= 7) + (cycles >= 30) + (cycles >= 450);
}

struct trace_stalls {
	uint64_t executions[TRACE_STALLS];
	uint64_t cycles[TRACE_STALLS];
};

/*
 * Of a function or an instruction, in order of @index. Only those whose cycles
 * are exact have one. An instruction has none if all its executions are in one
 * bucket, since its mean tells which.
 */
struct rec_trace_stalls {
	uint32_t text_size;
	uint32_t index; /* counted from 0 in the order stored */
	struct trace_stalls stalls;
};

/* Its texts are the module's name and the section's. */
struct rec_trace_section {
	uint32_t text_size;
	uint32_t reserved;
	uint64_t address;
	uint64_t size;
	uint64_t unused; /* bytes that never ran */
};

/* It has no text. */
struct rec_trace_function {
	uint32_t text_size;
	uint32_t section; /* counted from 0 in the order stored */
	uint64_t address; /* as in the call streams */
	uint64_t size;
	uint64_t unused;
	uint64_t stalls[TRACE_STALLS];
};

enum trace_isa {
	TRACE_ISA_UNKNOWN,
	TRACE_ISA_A32,
	TRACE_ISA_T32,
	TRACE_ISA_A64,
	TRACE_ISA_T32_M, /* Cortex-M has system registers of its own */
};

static inline bool is_thumb(enum trace_isa isa)
{
	return isa == TRACE_ISA_T32 || isa == TRACE_ISA_T32_M;
}

/* Returns the size of the instruction at @bytes, or 0 if @size does not hold it. */
static inline unsigned int opcode_from_bytes(const uint8_t *bytes,
					     uint64_t size, enum trace_isa isa,
					     uint32_t *opcode)
{
	uint32_t first, second;

	if (size < 2)
		return 0;
	first = bytes[0] | bytes[1] << 8;
	if (is_thumb(isa) && first < 0xe800) {
		*opcode = first;
		return 2;
	}
	if (size < 4)
		return 0;
	second = bytes[2] | bytes[3] << 8;
	*opcode = is_thumb(isa) ? first << 16 | second : second << 16 | first;
	return 4;
}

/* The cycles include those of the straight run that ends here. */
#define TRACE_CYCLES_OF_RUN 0x01
/* The cycles are a share of a count that covers many instructions. */
#define TRACE_CYCLES_ESTIMATE 0x02
/* Its stalls and shares are stored, if it has any. Format 1 has neither. */
#define TRACE_HAS_DETAIL 0x04

/*
 * These are stored in order of address. The text is the disassembly, if the
 * trace came with one.
 */
struct rec_trace_instruction {
	uint32_t text_size;
	uint32_t function; /* counted from 0 in the order stored */
	uint64_t address;
	uint64_t executions;
	uint64_t cycles;
	uint32_t opcode; /* of 32-bit Thumb, the first half is the high one */
	uint8_t size; /* of @opcode in bytes, or 0 */
	uint8_t isa;
	uint16_t flags;
};

/*
 * Code with no symbol can run as part of several functions. This is the part of
 * an instruction's counts that belongs to another function than its own. These
 * are stored in order of @instruction.
 */
struct rec_trace_share {
	uint32_t text_size;
	uint32_t instruction;
	uint32_t function;
	uint32_t reserved;
	uint64_t executions;
	uint64_t cycles;
};

/* REC_TRACE_TIMESTAMPS: this, then a run of struct rec_timestamp. */
struct rec_trace_timestamps {
	uint32_t stream;
	uint32_t reserved;
	uint64_t hz; /* of the timestamps, or 0 */
};

/* The counter that all sources share read @value when the stream's was @clock. */
struct rec_timestamp {
	uint64_t clock;
	uint64_t value;
};

#endif /* COMMON_RECORDING_TRACE_H */
