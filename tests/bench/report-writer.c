// SPDX-License-Identifier: GPL-2.0
/*
 * Prints the nanoseconds that the writer takes for a sample of five counters,
 * each with another task, and for a byte's checksum. Under --icount they are
 * instructions.
 */
#include <stdio.h>
#include <sys/mman.h>

#include "common/recording.h"
#include "common/util.h"

#define BATCH 250
#define ROUNDS 200

struct five {
	char header[sizeof(struct peemu_sample)];
	uint64_t value[5];
};

int main(void)
{
	struct rec_writer *w = rec_create_fd(memfd_create("recording", 0));
	static struct five batch[BATCH];
	uint64_t start, middle, sum = 0;

	for (int i = 0; i < BATCH; i++)
		*(struct peemu_sample *)&batch[i] = (struct peemu_sample){
			.header = { PEEMU_RECORD_CPU, sizeof(*batch) },
			.period = i,
			.pid = i,
		};
	start = monotonic_ns();
	for (int i = 0; i < ROUNDS; i++)
		rec_records(w, batch, sizeof(batch));
	if (rec_close(w))
		return 1;
	middle = monotonic_ns();
	for (int i = 0; i < ROUNDS; i++)
		sum = rec_sum(sum, batch, sizeof(batch));
	printf("%.0f %.2f\n", (double)(middle - start) / ROUNDS / BATCH,
	       (double)(monotonic_ns() - middle) / ROUNDS / sizeof(batch));
	return 0;
}
