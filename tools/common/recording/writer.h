/* SPDX-License-Identifier: GPL-2.0 */
/* What the writer's own files share. */
#ifndef COMMON_RECORDING_WRITER_H
#define COMMON_RECORDING_WRITER_H

#include "common/recording/recording.h"

#define REC_BUFFER_SIZE (64U << 10)

#define REC_PENDING_SIZE (32U << 10)

/* The payload of a part that fills beside the samples, and is not written yet. */
struct rec_pending {
	size_t used;
	uint64_t data[REC_PENDING_SIZE / 8];
};

/* The values of the CPUs or the DDR that take turns, as masks. */
struct rec_rotation {
	uint16_t all, rotating;
	uint16_t resting[PEEMU_MAX_VALUES]; /* while this value is counted */
};

struct rec_writer {
	int fd;
	int error; /* of the first failed write, or 0 */
	uint32_t id; /* as in the file's header */
	uint64_t written; /* the file offset at which @buffer starts */
	size_t used; /* bytes in @buffer */
	uint64_t samples; /* the file offset of the open REC_SAMPLES, or 0 */
	size_t located_size; /* of a CPU's sample that has a location */
	struct rec_rotation rotation[2]; /* the DDR's, then the CPUs' */
	unsigned int nr_streams; /* the length of @last and of @kept */
	/* Each stream's last sample in that part, or NULL. The DDR's is first. */
	const struct peemu_sample **last;
	union rec_sample *kept; /* @last points here between two calls */
	struct thread_writer *threads; /* threads.c's; NULL until it is needed */
	struct rec_pending counts, switches, stacks;
	uint64_t buffer[REC_BUFFER_SIZE / 8]; /* parts that are not yet written */
};

static inline void *rec_tail(struct rec_writer *w)
{
	return (char *)w->buffer + w->used;
}

/* Takes a PEEMU_RECORD_THREAD or a PEEMU_RECORD_SWITCH. */
int rec_put_thread_record(struct rec_writer *w,
			  const struct peemu_header *record);
int rec_put_stack_block(struct rec_writer *w,
			const struct peemu_stack_block *block);

static inline void *rec_pending_tail(struct rec_pending *pending)
{
	return (char *)pending->data + pending->used;
}

/* Turns all that is pending into parts. */
int rec_write_pending(struct rec_writer *w);

/* Does so if @pending has no room for @size more bytes. */
static inline int rec_make_room(struct rec_writer *w,
				const struct rec_pending *pending, size_t size)
{
	return pending->used + size > REC_PENDING_SIZE ? rec_write_pending(w) :
							 0;
}

#endif /* COMMON_RECORDING_WRITER_H */
