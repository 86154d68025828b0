/* SPDX-License-Identifier: GPL-2.0 */
/* Writes a stream's records. */
#ifndef PEEMU_SAMPLE_H
#define PEEMU_SAMPLE_H

#include "stream/stream.h"

/* The callbacks of the stream's timer. */
enum hrtimer_restart peemu_sample_on_hrtimer(struct hrtimer *hrtimer);
void peemu_sample_on_work(struct work_struct *work);

/* Takes the sample of @period, without the timer. Needs the stream's lock and its CPU. */
void peemu_sample_take(struct peemu_stream *stream, u64 period);

/*
 * For a source with no timer: writes a record, with @payload after its header.
 * It takes the lock, and needs interrupts off. Returns true if the ring is
 * filling up: the caller must then wake the reader.
 */
bool peemu_sample_write_event(struct peemu_stream *stream, const void *payload,
			      u64 now);

#endif /* PEEMU_SAMPLE_H */
