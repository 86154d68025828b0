/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Saves the stack that a sample has interrupted, as the blocks in which it differs
 * from the previous one: see struct peemu_stack.
 */
#ifndef PEEMU_STACK_H
#define PEEMU_STACK_H

#include "stream/stream.h"

/* The most records that one stack can take. */
#define PEEMU_STACK_BLOCKS (sizeof(struct peemu_stack) / PEEMU_BLOCK_SIZE)

struct peemu_stack_writer;

/*
 * Writes to the stream @blocks. Unless @samples is NULL, it saves the stack of each
 * sample of that stream. Returns NULL if memory is short.
 */
struct peemu_stack_writer *
peemu_stack_writer_create(struct peemu_stream *blocks,
			  struct peemu_stream *samples);
void peemu_stack_writer_destroy(struct peemu_stack_writer *writer);

/*
 * From now on it copies a stack even if its frame records look whole: that of the
 * program with this @code_size, or of any for 0.
 */
void peemu_stack_always_copy(struct peemu_stack_writer *writer, u32 code_size);

/*
 * Saves the whole stack of the @sample that is being taken, for the trigger. If
 * @culprit is 0, it finds one: the innermost kernel function that is not a lock's.
 * Returns the culprit.
 */
unsigned long peemu_stack_save_whole(struct peemu_stack_writer *writer,
				     const struct peemu_sample *sample,
				     unsigned long culprit);

#endif /* PEEMU_STACK_H */
