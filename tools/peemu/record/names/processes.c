// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "peemu/record/names/names.h"
#include "peemu/record/names/processes.h"

/* This holds about 300 processes of 20 libraries, or 1,400 small ones. */
#define MAX_BYTES (448U << 10)
/* A JIT may map each page alone. Past this, its map file alone names them. */
#define MAX_ANONYMOUS 512
/* Each new mapping is compared with all others. A web browser has about 300. */
#define MAX_FILE_MAPPINGS 2000
/* Past MAX_ANONYMOUS, so many more may hide the files that were there before. */
#define MAX_HIDING 256
/* When the table is full, processes with more mappings than this go first. */
#define MANY_MAPPINGS 500
/* A thread runs on for a while after perf has told of its exit. */
#define EXIT_NS (20 * NSEC_PER_MSEC)
/* Nobody tells us when a process that we doubt exits. */
#define DOUBT_NS (60 * NSEC_PER_SEC)

struct process *processes_find(const struct processes *table, uint32_t pid,
			       uint64_t time_ns)
{
	struct process *process = table->bucket[pid % PROCESS_BUCKETS];

	while (process && (process->pid != pid || process->since_ns > time_ns))
		process = process->older;
	return process;
}

struct process *process_new(struct processes *table, uint32_t pid,
			    const char *comm)
{
	struct process *process = malloc(sizeof(*process));

	if (!process)
		return NULL;
	*process =
		(struct process){ .pid = pid, .users = 1, .ended_ns = NEVER };
	process_rename(process, comm);
	table->bytes += sizeof(*process);
	return process;
}

static void free_mapping(struct processes *table, struct mapping **link)
{
	struct mapping *mapping = *link;

	*link = mapping->older;
	file_release(mapping->file);
	table->bytes -= sizeof(*mapping);
	free(mapping);
}

void process_release(struct processes *table, struct process *process)
{
	while (process && !--process->users) {
		struct process *parent = process->parent;

		while (process->mappings)
			free_mapping(table, &process->mappings);
		table->bytes -= sizeof(*process);
		free(process);
		process = parent;
	}
}

void process_insert(struct processes *table, struct process *process,
		    uint64_t since_ns, uint64_t known_ns)
{
	struct process **bucket =
		&table->bucket[process->pid % PROCESS_BUCKETS];
	struct process *before = processes_find(table, process->pid, NEVER);

	if (before) {
		since_ns = MAX(since_ns, before->since_ns);
		process->parent_pid = process->parent_pid ?: before->parent_pid;
		before->replaced = true;
		process_end(before, since_ns);
	}
	process->since_ns = since_ns;
	process->known_ns = known_ns;
	process->older = *bucket;
	*bucket = process;
}

void process_inherit(struct process *child, struct process *parent)
{
	child->parent = parent;
	child->parent_pid = parent->pid;
	child->has_anonymous = parent->has_anonymous;
	child->nr_files = parent->nr_files;
	child->nr_anonymous = parent->nr_anonymous;
	parent->users++;
}

void process_rename(struct process *process, const char *comm)
{
	snprintf(process->comm, COMM_LEN, "%.*s", COMM_LEN - 1, comm);
}

void process_end(struct process *process, uint64_t time_ns)
{
	process->ended_ns = time_ns;
}

void process_set_known(struct process *process, uint64_t known_ns)
{
	process->known_ns = known_ns;
}

const struct mapping *process_mapping(const struct process *process,
				      uint64_t start, uint64_t end)
{
	for (uint64_t until_ns = NEVER; process; process = process->parent) {
		for (const struct mapping *m = process->mappings; m;
		     m = m->older)
			if (m->start < end && m->end > start &&
			    m->time_ns <= until_ns)
				return m;
		until_ns = process->since_ns;
	}
	return NULL;
}

static bool has_mapping(const struct process *process,
			const struct mapping *new)
{
	const struct mapping *old = process_mapping(process, new->start,
						    new->end);

	return old && old->file == new->file && old->start <= new->start &&
	       old->end >= new->end &&
	       (new->file->anonymous ||
		old->start - old->offset == new->start - new->offset);
}

bool process_covers(const struct process *process, const struct process *other)
{
	for (const struct mapping *m = other->mappings; m; m = m->older)
		if (!has_mapping(process, m))
			return false;
	return true;
}

static bool overlaps_file(const struct process *process,
			  const struct mapping *new)
{
	for (; process; process = process->parent)
		for (const struct mapping *m = process->mappings; m;
		     m = m->older)
			if (!m->file->anonymous && m->start < new->end &&
			    m->end > new->start)
				return true;
	return false;
}

static bool has_room(const struct process *process,
		     const struct mapped_file *file)
{
	return file->anonymous ? process->nr_anonymous < MAX_ANONYMOUS :
				 process->nr_files < MAX_FILE_MAPPINGS;
}

static void add_mapping(struct processes *table, struct process *process,
			const struct mapping *new)
{
	struct mapping *mapping = malloc(sizeof(*mapping));

	if (!mapping)
		return;
	*mapping = *new;
	mapping->older = process->mappings;
	file_hold(new->file);
	table->bytes += sizeof(*mapping);
	process->mappings = mapping;
	process->unwritten++;
	process->has_anonymous |= new->file->anonymous;
	if (new->file->anonymous)
		process->nr_anonymous++;
	else
		process->nr_files++;
}

/*
 * Code that we have no room for must not get the names of a library that was
 * unloaded, so it is kept as anonymous. The last such mapping covers everything.
 */
static void hide_files(struct processes *table, struct process *process,
		       struct mapping new)
{
	new.file = files_get(&table->files, &(struct area){ .path = "" });
	if (!new.file || has_mapping(process, &new))
		return;
	if (process->nr_anonymous >= MAX_ANONYMOUS + MAX_HIDING) {
		new.start = 0;
		new.end = UINT64_MAX;
	}
	add_mapping(table, process, &new);
}

void process_map(struct processes *table, struct process *process,
		 const struct area *area, struct mapped_file *file,
		 uint64_t time_ns)
{
	const struct mapping new = { NULL,	file,	      area->start,
				     area->end, area->offset, time_ns };

	if (!file || has_mapping(process, &new))
		return;
	if (has_room(process, file))
		add_mapping(table, process, &new);
	else if (overlaps_file(process, &new))
		hide_files(table, process, new);
}

void process_map_apart(struct processes *table, struct process *process,
		       const struct area *area)
{
	struct mapping new = { .start = area->start,
			       .end = area->end,
			       .offset = area->offset };

	if (area->inode && process->nr_files >= MAX_FILE_MAPPINGS)
		return;
	new.file = files_get(&table->files, area);
	if (new.file && has_room(process, new.file))
		add_mapping(table, process, &new);
}

static void identify(struct processes *table, const struct process *process,
		     const struct mapping *mapping)
{
	file_identify(&table->files, mapping->file,
		      &(struct file_owner){ process->pid, process->parent_pid,
					    mapping->start, mapping->end });
}

void process_identify_files(struct processes *table, struct process *process)
{
	for (const struct mapping *m = process->mappings; m; m = m->older)
		identify(table, process, m);
}

static void write_space(struct processes *table, struct process *process)
{
	/* The first ID is the kernel's. */
	const struct rec_space space = {
		.id = NAMES_FIRST_SPACE + ++table->nr_spaces,
		.parent = process->parent ? process->parent->space : 0,
		.pid = process->pid,
		.flags = REC_SPACE_SAMPLED,
	};
	const struct rec_process start = { .space = space.id,
					   .time_ns = process->since_ns };

	process->space = space.id;
	rec_write_text(table->writer, REC_SPACE, &space, sizeof(space),
		       process->comm);
	rec_write(table->writer, REC_PROCESS, &start, sizeof(start), NULL, 0);
}

static bool is_written(const struct process *process)
{
	return process->space && !process->unwritten;
}

static void write_one(struct processes *table, struct process *process)
{
	const struct mapping *m = process->mappings;

	if (!process->space)
		write_space(table, process);
	for (; process->unwritten; process->unwritten--, m = m->older) {
		identify(table, process, m);
		file_write(m->file, table->writer,
			   &(struct rec_object){ .space = process->space,
						 .flags = REC_OBJECT_OFFSET,
						 .start = m->start,
						 .end = m->end,
						 .bias = m->start - m->offset,
						 .time_ns = m->time_ns });
	}
}

/* A part comes after those that it refers to, so the oldest ancestor is first. */
void process_write(struct processes *table, struct process *process)
{
	while (!is_written(process)) {
		struct process *first = process;

		while (first->parent && !is_written(first->parent))
			first = first->parent;
		write_one(table, first);
	}
}

void processes_doubt(struct processes *table, uint64_t time_ns)
{
	for (size_t i = 0; i < PROCESS_BUCKETS; i++)
		for (struct process *p = table->bucket[i]; p; p = p->older)
			p->known_ns = MIN(p->known_ns, time_ns);
}

/* Frees those for which @is_done returns true. */
static void remove_if(struct processes *table, uint64_t time_ns,
		      bool (*is_done)(struct processes *table,
				      struct process *process,
				      uint64_t time_ns))
{
	for (size_t i = 0; i < PROCESS_BUCKETS; i++) {
		struct process **link = &table->bucket[i], *process;

		while ((process = *link)) {
			if (!is_done(table, process, time_ns)) {
				link = &process->older;
				continue;
			}
			*link = process->older;
			process_release(table, process);
		}
	}
}

static bool is_past(struct processes *table __maybe_unused,
		    struct process *process, uint64_t time_ns)
{
	if (process->ended_ns == NEVER)
		return process->known_ns != NEVER &&
		       MAX(process->known_ns, process->since_ns) + DOUBT_NS <
			       time_ns;
	/* A process can outlive its first thread. */
	return process->ended_ns + EXIT_NS < time_ns &&
	       (process->replaced || !process->space ||
		(kill(process->pid, 0) && errno == ESRCH));
}

void processes_prune(struct processes *table, uint64_t time_ns)
{
	remove_if(table, time_ns, is_past);
}

static size_t bytes_used(const struct processes *table)
{
	return table->bytes + table->files.bytes;
}

bool processes_are_half_full(const struct processes *table)
{
	return bytes_used(table) > MAX_BYTES / 2;
}

/* One that has ended cannot be read from /proc again. */
static bool write_if_ended(struct processes *table, struct process *process,
			   uint64_t time_ns)
{
	if (process->ended_ns > time_ns)
		return false;
	process_write(table, process);
	return true;
}

static bool write_if_large(struct processes *table, struct process *process,
			   uint64_t time_ns)
{
	return process->nr_files + process->nr_anonymous > MANY_MAPPINGS &&
	       write_if_ended(table, process, time_ns);
}

static bool is_nearly_full(const struct processes *table)
{
	return bytes_used(table) > MAX_BYTES / 8 * 7;
}

void processes_make_room(struct processes *table)
{
	if (bytes_used(table) <= MAX_BYTES)
		return;
	remove_if(table, NEVER - 1, write_if_ended);
	if (is_nearly_full(table))
		files_free_unused(&table->files);
	if (is_nearly_full(table)) {
		remove_if(table, NEVER, write_if_large);
		files_free_unused(&table->files);
	}
	if (is_nearly_full(table)) {
		remove_if(table, NEVER, write_if_ended);
		files_free_unused(&table->files);
	}
}

void processes_start(struct processes *table, struct rec_writer *writer)
{
	table->writer = writer;
}

static bool always(struct processes *table __maybe_unused,
		   struct process *process __maybe_unused,
		   uint64_t time_ns __maybe_unused)
{
	return true;
}

void processes_free(struct processes *table)
{
	remove_if(table, 0, always);
	files_free_unused(&table->files);
}
