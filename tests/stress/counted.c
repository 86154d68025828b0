// SPDX-License-Identifier: GPL-2.0
/* Starts threads that read their own counters, until it is killed. */
#include <peemu.h>
#include <pthread.h>
#include <stddef.h>

/* Every other thread ends with its counters open. */
static void *count(void *leave_open)
{
	struct peemu_counters *counters = peemu_counters_open("instructions");
	uint64_t value;

	for (int i = 0; counters && i < 100; i++)
		peemu_counters_read(counters, &value);
	if (!leave_open)
		peemu_counters_close(counters);
	return NULL;
}

int main(void)
{
	pthread_t first, second;

	for (;;) {
		pthread_create(&first, NULL, count, NULL);
		pthread_create(&second, NULL, count, (void *)1);
		pthread_join(first, NULL);
		pthread_join(second, NULL);
	}
}
