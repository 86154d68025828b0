// SPDX-License-Identifier: GPL-2.0
/* The host has no interrupted code to look at, so the trigger finds none. */
#include "task/culprit.h"
#include "task/stack.h"

struct peemu_stack_writer *
peemu_stack_writer_create(struct peemu_stream *blocks,
			  struct peemu_stream *samples)
{
	return malloc(1);
}

void peemu_stack_writer_destroy(struct peemu_stack_writer *writer)
{
	free(writer);
}

void peemu_stack_always_copy(struct peemu_stack_writer *writer, u32 code_size)
{
}

void peemu_culprit_watch(u64 late_ns)
{
}

unsigned long peemu_culprit_find(void *writer,
				 const struct peemu_sample *sample)
{
	return 0;
}
