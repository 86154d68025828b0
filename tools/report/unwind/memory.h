/* SPDX-License-Identifier: GPL-2.0 */
/* What is known of a user stack: the copy from SP up, and each frame record. */
#ifndef REPORT_MEMORY_H
#define REPORT_MEMORY_H

#include <stdbool.h>
#include <string.h>
#include <uapi/peemuperf.h>

#include "report/util/order.h"

struct memory {
	const struct peemu_stack *stack;
	uint64_t size; /* of the copy */
	const struct peemu_frame *record, *end;
	uint64_t record_address;
};

static inline struct memory memory_of(const struct peemu_stack *stack)
{
	const struct peemu_frame *end = stack->frame + PEEMU_STACK_USER_FRAMES;

	return (struct memory){
		.stack = stack,
		.size = MIN(stack->head.size, PEEMU_STACK_MEMORY),
		.record = end -
			  MIN(stack->head.nr_frames, PEEMU_STACK_USER_FRAMES),
		.end = end,
		.record_address = stack->head.fp,
	};
}

/* Frame records are read from the innermost to the outermost, and never again. */
static inline bool memory_read_record(struct memory *memory, uint64_t address,
				      uint64_t *word)
{
	for (; memory->record < memory->end;
	     memory->record_address = memory->record++->fp) {
		if (address < memory->record_address)
			return false;
		if (address - memory->record_address <
		    sizeof(*memory->record)) {
			*word = address == memory->record_address ?
					memory->record->fp :
					memory->record->lr;
			return true;
		}
	}
	return false;
}

/* Reads a word of @size bytes. Returns false if it is not known. */
static inline bool memory_read(struct memory *memory, uint64_t address,
			       size_t size, uint64_t *word)
{
	const uint8_t *copy = memory->stack->memory +
			      address % PEEMU_STACK_MEMORY;
	uint64_t offset = address - memory->stack->head.sp;
	uint32_t half;

	if (address & (size - 1))
		return false;
	if (offset >= memory->size || size > memory->size - offset)
		return size == sizeof(*word) &&
		       memory_read_record(memory, address, word);
	if (size == sizeof(*word)) {
		memcpy(word, copy, sizeof(*word));
	} else {
		memcpy(&half, copy, sizeof(half));
		*word = half;
	}
	return true;
}

#endif /* REPORT_MEMORY_H */
