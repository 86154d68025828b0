// SPDX-License-Identifier: GPL-2.0
/*
 * Firmware as it is written for TI's profiling library: it includes none of our
 * headers and calls nothing of ours. Its scheduler has a set of task hooks, as
 * SYS/BIOS has, and it saves the log as a debugger would.
 */
#include <stddef.h>

#include "board.h"
#include "ti-profiling.h"

#define TRACED static __attribute__((__noinline__))
#define STACK_WORDS 256

struct task {
	uintptr_t *stack_pointer;
	uintptr_t stack[STACK_WORDS] __attribute__((__aligned__(16)));
};

struct hook_set {
	void (*on_register)(int32_t id);
	void (*on_switch)(const void *prev, const void *next);
};

#ifdef OWN_HOOKS
/* Firmware that had to write these two for our 0.1.0. */
void peemu_fw_log_switch(const void *prev, const void *next);

UNTRACED void TaskRegisterId(int32_t id)
{
	put('0' + id);
}

UNTRACED void mySwitch(const void *prev, const void *next)
{
	put('.');
	peemu_fw_log_switch(prev, next);
}
#endif

struct hook_set hooks = { TaskRegisterId, mySwitch };
static struct task tasks[2];

static UNTRACED void switch_to(struct task *prev, struct task *next)
{
	hooks.on_switch(prev, next);
	swap_stacks(&prev->stack_pointer, next->stack_pointer);
}

TRACED void producer(void)
{
	spin(10000);
	switch_to(&tasks[0], &tasks[1]);
}

TRACED void consumer(void)
{
	spin(20000);
	switch_to(&tasks[1], &tasks[0]);
}

static UNTRACED void second_task(void)
{
	for (;;)
		consumer();
}

UNTRACED void on_interrupt(void)
{
}

/* One line for each word of the log. A record has four pointers. */
static UNTRACED void save_log(void)
{
	uint32_t i;
	int shift;

	put('\n');
	for (i = 0; i < log_idx * sizeof(void *); i++) {
		for (shift = 28; shift >= 0; shift -= 4)
			put("0123456789abcdef"[elemlog[i] >> shift & 15]);
		put('\n');
	}
}

UNTRACED void run(void)
{
	uintptr_t *top = tasks[1].stack + STACK_WORDS;
	int i;

	top[-1] = (uintptr_t)second_task;
	tasks[1].stack_pointer = top - FRAME_WORDS;
	hooks.on_register(7);
	hooks.on_switch(NULL, &tasks[0]);
	for (i = 0; i < 3; i++)
		producer();
	save_log();
}
