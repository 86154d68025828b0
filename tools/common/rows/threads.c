// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "common/rows/threads.h"

#define FIRST_ROOM 64

/* The kernel has no such IDs. */
#define IDLE_ID UINT32_MAX
#define UNKNOWN_ID (UINT32_MAX - 1)

/* The index has twice as many slots as there is room for rows. Each holds a row's number plus 1. */
static uint32_t *find_slot(const struct thread_table *table, uint32_t id,
			   uint64_t start_ns)
{
	size_t mask = 2 * table->room - 1;
	size_t at = (start_ns + id) * UINT64_C(0x9e3779b97f4a7c15) >> 32;

	for (;; at++) {
		uint32_t *slot = &table->index[at & mask];

		if (!*slot || (table->row[*slot - 1].id == id &&
			       table->row[*slot - 1].start_ns == start_ns))
			return slot;
	}
}

static bool grow(struct thread_table *table)
{
	size_t room = table->room ? 2 * table->room : FIRST_ROOM, i;
	uint32_t *index = calloc(2 * room, sizeof(*index));
	struct thread_row *row =
		index ? realloc(table->row, room * sizeof(*row)) : NULL;

	if (!row) {
		free(index);
		return false;
	}
	free(table->index);
	table->index = index;
	table->row = row;
	table->room = room;
	for (i = 0; i < table->nr; i++)
		*find_slot(table, row[i].id, row[i].start_ns) = i + 1;
	return true;
}

static struct thread_row *get_row(struct thread_table *table, uint32_t id,
				  uint64_t start_ns)
{
	uint32_t *slot;

	if (table->nr == table->room && !grow(table))
		return NULL;
	slot = find_slot(table, id, start_ns);
	if (!*slot) {
		table->row[table->nr] =
			(struct thread_row){ .id = id, .start_ns = start_ns };
		*slot = ++table->nr;
	}
	return &table->row[*slot - 1];
}

static void set_name(char name[THREAD_NAME_LEN], const char *text)
{
	size_t len = strnlen(text, THREAD_NAME_LEN - 1);

	memcpy(name, text, len);
	name[len] = '\0';
}

static void identify(struct thread_row *row,
		     const struct peemu_thread_counts *record)
{
	bool latest = record->header.time_ns >= row->last_ns;
	bool leader = record->id == record->process_id;

	if (row->id >= UNKNOWN_ID) {
		row->process_id = row->id;
		stpcpy(row->thread,
		       row->id == IDLE_ID ? "[idle]" : "[unknown]");
		set_name(row->process, row->thread);
		return;
	}
	row->process_id = record->process_id;
	if (latest)
		set_name(row->thread, record->comm);
	if (leader) {
		row->process_start_ns = record->start_ns;
		set_name(row->process, row->thread);
	}
	/*
	 * The record of a thread that has been reaped does not have the rest.
	 * The time alone does not show that: the first threads start at 0.
	 */
	if (!record->process_start_ns && !record->tid)
		return;
	row->process_start_ns = record->process_start_ns;
	row->tid = record->tid;
	row->pid = record->pid;
	if (!leader && (latest || !row->process[0]))
		set_name(row->process, record->process);
}

struct thread_row *thread_table_add(struct thread_table *table,
				    const struct peemu_thread_counts *record)
{
	uint32_t id = record->flags & PEEMU_THREAD_IDLE	   ? IDLE_ID :
		      record->flags & PEEMU_THREAD_UNKNOWN ? UNKNOWN_ID :
							     record->id;
	struct thread_row *row =
		get_row(table, id, id >= UNKNOWN_ID ? 0 : record->start_ns);
	unsigned int i;

	if (!row)
		return NULL;
	identify(row, record);
	if (record->header.time_ns > row->last_ns)
		row->last_ns = record->header.time_ns;
	row->flags |= record->flags;
	row->absent |= record->absent;
	row->run_ns += record->run_ns;
	row->switches += record->switches;
	for (i = 0; i < table->nr_values; i++)
		row->count[i] += record->value[i];
	return row;
}

static bool have_turns(struct thread_row *row, const struct rotation *rotation)
{
	if (!row->turns)
		row->turns = calloc(1, sizeof(*row->turns));
	if (row->turns)
		row->turns->rotation = rotation;
	return row->turns;
}

struct thread_row *thread_table_count(struct thread_table *table,
				      const struct peemu_thread_counts *record,
				      const struct rotation *rotation)
{
	struct thread_row *row = thread_table_add(table, record);

	if (!row || !rotation || !rotation->rotating)
		return row;
	if (!have_turns(row, rotation))
		return NULL;
	turns_add_record(row->turns, record);
	return row;
}

static void add_thread(struct thread_row *process,
		       const struct thread_row *thread)
{
	unsigned int i;

	/* The thread that ran last knows the latest name. */
	if (thread->process[0] &&
	    (thread->last_ns >= process->last_ns || !process->process[0])) {
		set_name(process->process, thread->process);
		set_name(process->thread, thread->process);
	}
	if (thread->last_ns > process->last_ns)
		process->last_ns = thread->last_ns;
	process->process_id = thread->process_id;
	process->process_start_ns = thread->process_start_ns;
	process->pid = process->pid ?: thread->pid;
	process->tid = process->pid;
	/* A process lives on when one of its other threads exits. */
	process->flags |= thread->id == thread->process_id ?
				  thread->flags :
				  thread->flags & ~PEEMU_THREAD_EXITED;
	process->absent |= thread->absent;
	process->run_ns += thread->run_ns;
	process->switches += thread->switches;
	for (i = 0; i < PEEMU_MAX_VALUES; i++)
		process->count[i] += thread->count[i];
	if (thread->turns)
		turns_merge(process->turns, thread->turns, 1);
}

bool thread_table_by_process(struct thread_table *threads,
			     struct thread_table *processes)
{
	struct thread_row *thread, *process;
	size_t i;

	processes->nr_values = threads->nr_values;
	for (i = 0; i < threads->nr; i++) {
		thread = &threads->row[i];
		process = get_row(processes, thread->process_id,
				  thread->process_start_ns);
		if (!process || (thread->turns &&
				 !have_turns(process, thread->turns->rotation)))
			return false;
		add_thread(process, thread);
	}
	for (i = 0; i < threads->nr; i++) {
		thread = &threads->row[i];
		process =
			&processes->row[*find_slot(processes, thread->process_id,
						   thread->process_start_ns) -
					1];
		set_name(thread->process, process->process);
	}
	return true;
}

void thread_table_clear(struct thread_table *table)
{
	for (size_t i = 0; i < table->nr; i++)
		free(table->row[i].turns);
	free(table->row);
	free(table->index);
	*table = (struct thread_table){ .nr_values = table->nr_values };
}
