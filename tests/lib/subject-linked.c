// SPDX-License-Identifier: GPL-2.0
/* The scenes of subject.c that call the library. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <peemu.h>

#include "subject.h"

#define TASK_STACK 65536

static pthread_barrier_t barrier;
static ucontext_t scheduler, tasks[2];

CALLED void unseen(void)
{
	KEEP();
}

CALLED void turns_on(void)
{
	peemu_trace_on();
	leaf();
}

CALLED void turns_off(void)
{
	peemu_trace_off();
	unseen();
}

CALLED void switches(void)
{
	for (long i = 0; i < count; i++) {
		turns_off();
		unseen();
		turns_on();
		after();
	}
}

CALLED void starts_late(void)
{
	unseen();
	turns_on();
}

CALLED void *bystander(void *unused)
{
	for (int i = 0; i < 3; i++) {
		pthread_barrier_wait(&barrier);
		if (i == 1)
			unseen();
		else
			leaf();
		pthread_barrier_wait(&barrier);
	}
	return NULL;
}

UNTRACED static void toggle(int signal)
{
	if (signal == SIGUSR1)
		peemu_trace_off();
	else
		peemu_trace_on();
}

CALLED void switches_all(void)
{
	pthread_t thread;

	signal(SIGUSR1, toggle);
	signal(SIGUSR2, toggle);
	pthread_barrier_init(&barrier, NULL, 2);
	pthread_create(&thread, NULL, bystander, NULL);
	for (int i = 0; i < 3; i++) {
		raise(i == 1 ? SIGUSR1 : SIGUSR2);
		pthread_barrier_wait(&barrier);
		pthread_barrier_wait(&barrier);
	}
	pthread_join(thread, NULL);
}

CALLED void yield(ucontext_t *from, ucontext_t *to)
{
	peemu_task_switch(to == &scheduler ? NULL : to);
	swapcontext(from, to);
}

CALLED void first_task(void)
{
	for (;;) {
		leaf();
		yield(&tasks[0], &scheduler);
	}
}

CALLED void second_task(void)
{
	for (;;) {
		after();
		yield(&tasks[1], &scheduler);
	}
}

CALLED void *schedule(void *unused)
{
	for (long i = 0; i < 2 * count; i++)
		yield(&scheduler, &tasks[i % 2]);
	return NULL;
}

/* The tasks move to another thread, and back. */
CALLED void schedules(void)
{
	pthread_t thread;

	for (int i = 0; i < 2; i++) {
		getcontext(&tasks[i]);
		tasks[i].uc_stack.ss_sp = malloc(TASK_STACK);
		tasks[i].uc_stack.ss_size = TASK_STACK;
		makecontext(&tasks[i], i ? second_task : first_task, 0);
	}
	schedule(NULL);
	pthread_create(&thread, NULL, schedule, NULL);
	pthread_join(thread, NULL);
	schedule(NULL);
	peemu_task_end(&tasks[0]);
	peemu_task_end(&tasks[1]);
}

CALLED void *frames(void *unused)
{
	for (long i = 0; i < count; i++) {
		peemu_region_begin("frame");
		for (int j = 0; j < 3; j++) {
			peemu_region_begin("tile");
			leaf();
			peemu_region_end("tile");
		}
		peemu_region_end("frame");
	}
	return NULL;
}

CALLED void regions(void)
{
	pthread_t thread;

	peemu_region_begin("whole");
	pthread_create(&thread, NULL, frames, NULL);
	frames(NULL);
	pthread_join(thread, NULL);
	if (!fork()) {
		frames(NULL);
		_exit(!!peemu_region_end("whole"));
	}
	wait(NULL);
	peemu_region_begin("nap");
	usleep(50000);
	peemu_region_end("nap");
	peemu_region_end("whole");
	peemu_regions_print(stdout);
}

CALLED void nests(void)
{
	/* These are as long as the names of calibration, and aligned like them. */
	static const char outer[]
		__attribute__((__aligned__(8))) = "outer region";
	static const char inner[]
		__attribute__((__aligned__(8))) = "inner region";

	for (long i = 0; i < count; i++) {
		peemu_region_begin(outer);
		asm volatile(".rept 1000\nnop\n.endr");
		peemu_region_begin(inner);
		asm volatile(".rept 500\nnop\n.endr");
		peemu_region_end(inner);
		peemu_region_end(outer);
	}
	peemu_regions_print(stdout);
}

/* The third region's calls are not recorded, but still pass the hooks. */
CALLED void surrounds(void)
{
	static const char *const names[] = { "first", "second", "off" };

	for (int i = 0; i < 3; i++) {
		if (i == 2)
			peemu_trace_off();
		peemu_region_begin(names[i]);
		for (long j = 0; j < count; j++) {
			asm volatile(".rept 200\nnop\n.endr");
			leaf();
		}
		peemu_region_end(names[i]);
	}
	peemu_regions_print(stdout);
}

CALLED void counts(void)
{
	struct peemu_counters *counters = peemu_counters_open(getenv("EVENTS"));

	if (!counters || peemu_counters_print(counters, NULL, stdout)) {
		fprintf(stderr, "%s\n", peemu_error());
		exit(1);
	}
}

const struct scene linked_scenes[] = {
	SCENE(switches),  SCENE(starts_late), SCENE(switches_all),
	SCENE(schedules), SCENE(regions),     SCENE(nests),
	SCENE(counts),	  SCENE(surrounds),   {},
};
