// SPDX-License-Identifier: GPL-2.0
/*
 * Firmware that does known work, built with -finstrument-functions. The first
 * word of its command line picks the work; firmware_test.py knows the answers.
 */
#include <stddef.h>

#include "firmware/peemu-fw.h"
#include "board.h"

#define TRACED static __attribute__((__noinline__))

struct task {
	uintptr_t *stack_pointer;
	uintptr_t stack[256] __attribute__((__aligned__(16)));
};

static struct task tasks[2];
static unsigned int interrupts;

TRACED void small(void)
{
	spin(500);
}

TRACED void large(void)
{
	spin(5000);
	small();
	small();
}

TRACED void nothing(void)
{
}

static UNTRACED void switch_to(struct task *next)
{
	struct task *prev = next == tasks ? tasks + 1 : tasks;

	peemu_fw_log_switch(prev, next);
	swap_stacks(&prev->stack_pointer, next->stack_pointer);
}

TRACED void producer(void)
{
	spin(10000);
	switch_to(&tasks[1]);
	large();
}

TRACED void consumer(void)
{
	spin(20000);
	small();
	switch_to(&tasks[0]);
}

static UNTRACED void second_task(void)
{
	for (;;)
		consumer();
}

static UNTRACED void run_tasks(void)
{
	uintptr_t *top = tasks[1].stack + 256;
	int i;

	top[-1] = (uintptr_t)second_task;
	tasks[1].stack_pointer = top - FRAME_WORDS;
	peemu_fw_log_switch(NULL, &tasks[0]);
	for (i = 0; i < 3; i++)
		producer();
}

/* As TI's compilers instrument a function. */
TRACED UNTRACED void ti_style(void)
{
	ti_utils_entry(ti_style);
	spin(3000);
	ti_utils_exit(ti_style);
}

__attribute__((__noinline__)) void on_interrupt(void)
{
	interrupts++;
}

static UNTRACED void print_count(unsigned int count)
{
	while (count--)
		put('.');
	put('\n');
}

static UNTRACED void call_nothing(int times)
{
	while (times--)
		nothing();
}

#if M_PROFILE

/* Interrupts the hooks at their most delicate point, three times. */
static UNTRACED uint32_t nmi_clock(void)
{
	if (log_idx >= 10 && log_idx < 13)
		raise_nmi();
	return board_clock();
}

TRACED uint32_t traced_clock(void)
{
	return board_clock();
}

#else

static UNTRACED void count(const char *events, unsigned long turns, int reads)
{
	static struct peemu_fw_counters counters;

	peemu_fw_counters_init(&counters, *events ? events : NULL);
	spin(777);
	peemu_fw_counters_reset(&counters);
	while (reads--) {
		spin(turns);
		peemu_fw_counters_read(&counters);
	}
	peemu_fw_counters_print(&counters, put);
}

/* Counters that are reset inside a logged function must leave its clock be. */
TRACED void count_inside(void)
{
	spin(50000);
	count("instructions", 1000, 1);
}

#endif

/* What follows @word in the command line, or NULL. */
static UNTRACED const char *after(const char *word)
{
	const char *line = command_line();

	while (*word)
		if (*word++ != *line++)
			return NULL;
	return line;
}

static UNTRACED void run_logged(void)
{
	if (after("tasks")) {
		run_tasks();
	} else if (after("ti")) {
		ti_style();
	} else if (after("calls")) {
		call_nothing(100);
	} else if (after("fill")) {
		call_nothing(5000);
	} else if (after("again")) {
		call_nothing(5000);
		peemu_fw_log_start(NULL);
		small();
	} else if (after("interrupts")) {
		nothing();
		start_timer();
		call_nothing(2999);
		stop_timer();
	}
}

UNTRACED void run(void)
{
#if M_PROFILE
	if (after("calls nmi"))
		peemu_fw_log_start(nmi_clock);
	else if (after("calls traced"))
		peemu_fw_log_start(traced_clock);
	else if (!after("calls unclocked"))
		peemu_fw_log_start(board_clock);
#else
	if (after("count:"))
		return count(after("count:"), 500000, 1);
	if (after("wrap often"))
		return count("cpu_cycles", 1000000, 6);
	if (after("wrap once"))
		return count("cpu_cycles", 6000000, 1);
	if (after("inside"))
		count_inside();
#endif
	run_logged();
	peemu_fw_log_stop();
	print_count(interrupts);
	print_count(peemu_fw_log_dropped());
	peemu_fw_log_dump(put);
}
