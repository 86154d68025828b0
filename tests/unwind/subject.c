// SPDX-License-Identifier: GPL-2.0
/*
 * usage: subject ROUNDS [DEPTH]
 *
 * Spends its time in every kind of frame. The functions are short, so that many
 * samples find a prologue or an epilogue. With DEPTH, it only recurses.
 */
#include <alloca.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define function __attribute__((__noinline__))

/* Each result is stored here, so that no call becomes a tail call. */
static volatile int sink;
static int rounds;

/* A function's own share of the samples. */
#define work(count)                                        \
	do {                                               \
		for (int left = (count); left > 0; left--) \
			sink += left;                      \
	} while (0)

function int leaf(int n)
{
	work(n);
	return sink;
}

function void calls_leaf(void)
{
	for (int i = 0; i < 200; i++)
		sink = leaf(2);
}

/* GCC makes the frame only on the path that needs it. */
function int shrink_wrapped(int n)
{
	if (n & 1)
		return n;
	sink = leaf(3);
	return sink + n;
}

function int variadic(int count, ...)
{
	va_list args;

	va_start(args, count);
	while (count--)
		sink = leaf(va_arg(args, int));
	va_end(args);
	return sink;
}

function void with_alloca(int size)
{
	for (int i = 0; i < size % 3; i++) {
		volatile char *bytes = alloca(size);

		bytes[0] = leaf(3);
	}
	work(3);
}

/* Some of its pages are never used, and so are not in memory. */
function void large_frame(int n)
{
	volatile char bytes[18000];

	bytes[n * 90] = leaf(3);
	work(3);
	sink = bytes[n * 90];
}

function double with_floats(double x)
{
	double square = x * x, cube = square * x;

	work(2);
	return leaf(3) * square + cube + x;
}

function void with_switch(int n)
{
	switch (n % 6) {
	case 0:
		sink = leaf(5);
		break;
	case 1:
		sink += leaf(4) * 3;
		break;
	case 2:
		sink ^= n;
		break;
	case 3:
		work(3);
		break;
	case 4:
		sink -= leaf(6);
		break;
	default:
		sink *= 7;
	}
}

function void interpreter(const volatile char *code)
{
	static const void *const handlers[] = { &&stop, &&add, &&call };

	goto *handlers[(int)*code++];
add:
	sink += 3;
	goto *handlers[(int)*code++];
call:
	sink = leaf(2);
	goto *handlers[(int)*code++];
stop:
	sink++;
}

function void frames(void)
{
	for (int i = 0; i < 100; i++) {
		sink = shrink_wrapped(i);
		sink = variadic(2, 1, 2);
		with_alloca(i + 8);
		large_frame(i);
		sink = with_floats(i);
		with_switch(i);
		interpreter("\1\2\1\1\1");
	}
	work(200);
}

function int compare(const void *a, const void *b)
{
	work(2);
	return *(const int *)a - *(const int *)b;
}

function void through_libc(void)
{
	int numbers[40];

	for (int i = 0; i < 40; i++)
		numbers[i] = i * 17 % 40;
	qsort(numbers, 40, sizeof(*numbers), compare);
	sink++;
}

function void through_plt(const char *text)
{
	for (int i = 0; i < 200; i++)
		sink = strlen(text + (sink & 1));
}

function void through_vdso(void)
{
	struct timespec now;

	for (int i = 0; i < 30; i++)
		sink = clock_gettime(CLOCK_MONOTONIC, &now);
}

function void through_kernel(int zero)
{
	static char bytes[8192];

	sink = read(zero, bytes, sizeof(bytes));
}

function void on_signal(int number)
{
	work(500);
}

function void send_signals(void)
{
	sink = raise(SIGUSR1);
	sink = raise(SIGUSR2);
}

function void *in_thread(void *unused)
{
	for (int i = 0; i < rounds; i++)
		calls_leaf();
	work(rounds * 200);
	return NULL;
}

function void recurse(int depth)
{
	volatile char bytes[16];

	bytes[0] = 1;
	if (depth > 1)
		recurse(depth - 1);
	else
		work(rounds * 1000);
	sink = bytes[0];
}

/* As in many embedded programs, no path leads to a return. */
function __attribute__((__noreturn__)) void main_loop(const char *name)
{
	int zero = open("/dev/zero", O_RDONLY);

	for (;;) {
		calls_leaf();
		frames();
		through_libc();
		through_plt(name);
		through_vdso();
		through_kernel(zero);
		send_signals();
		work(300);
		if (!--rounds)
			exit(0);
	}
}

int main(int argc, char **argv)
{
	struct sigaction action = { .sa_handler = on_signal };
	pthread_t thread;

	rounds = atoi(argv[1]);
	if (argc > 2) {
		recurse(atoi(argv[2]));
		exit(0);
	}
	/* On 32-bit ARM, the flag selects another kind of signal frame. */
	sigaction(SIGUSR1, &action, NULL);
	action.sa_flags = SA_SIGINFO;
	sigaction(SIGUSR2, &action, NULL);
	pthread_create(&thread, NULL, in_thread, NULL);
	pthread_join(thread, NULL);
	work(rounds * 200);
	main_loop(argv[0]);
}
