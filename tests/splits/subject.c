// SPDX-License-Identifier: GPL-2.0
/*
 * usage: subject rounds|slices|modes ROUND_US ROUNDS
 *
 * Work whose true profile is known. It follows the clock, so its rounds keep in step
 * with a timer that has the same period.
 */
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define apart __attribute__((noipa))

static uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

static inline __attribute__((always_inline)) void spin(int turns)
{
	while (turns--)
		asm volatile("nop; nop; nop; nop; nop; nop; nop; nop");
}

#define SPINNER(name)                        \
	static apart void name(uint64_t end) \
	{                                    \
		while (now() < end)          \
			spin(500);           \
	}

SPINNER(half)
SPINNER(three_tenths)
SPINNER(fifth)

static apart void in_kernel(int zero, uint64_t end)
{
	static char buffer[1 << 16];

	while (now() < end)
		if (read(zero, buffer, sizeof(buffer)) < 0)
			abort();
}

static void split(uint64_t start, uint64_t length)
{
	half(start + length / 2);
	three_tenths(start + length * 4 / 5);
	fifth(start + length);
}

static void sleep_until(uint64_t ns)
{
	const struct timespec time = { ns / 1000000000, ns % 1000000000 };

	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL);
}

int main(int argc, char **argv)
{
	int zero = open("/dev/zero", O_RDONLY);
	uint64_t start = now(), round;

	if (argc != 4)
		return 2;
	round = 1000ULL * atoi(argv[2]);
	for (int left = atoi(argv[3]); left--; start += round) {
		if (!strcmp(argv[1], "rounds")) {
			split(start, round);
		} else if (!strcmp(argv[1], "slices")) {
			sleep_until(start);
			split(now(), round * 2 / 5);
		} else {
			half(start + round / 2);
			in_kernel(zero, start + round);
		}
	}
	return 0;
}
