// SPDX-License-Identifier: GPL-2.0
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "common/output/command.h"
#include "peemu/record/names/kernel.h"
#include "peemu/record/names/names.h"
#include "peemu/record/names/snapshot.h"
#include "peemu/record/names/watch.h"

#define NR_RECENT 64
/* The inode of /proc/self/ns/pid in the initial namespace. */
#define INITIAL_PID_NAMESPACE 0xeffffffc

#define BLOCK_OF(member) \
	(offsetof(struct peemu_stack, member) / PEEMU_BLOCK_SIZE)

/* The file has all that this process's samples need, from @since_ns on. */
struct recent_process {
	uint32_t pid;
	uint64_t since_ns;
};

struct names {
	struct device *device;
	struct watch *watch; /* or NULL */
	bool history;
	bool has_proc; /* its PIDs are those of the samples */
	unsigned int nr_copied; /* the frameless programs that the module knows */
	uint64_t horizon_ns; /* no sample from before this is still to come */
	uint64_t tidied_ns;
	struct recent_process recent[NR_RECENT]; /* in this batch, by PID */
	struct snapshots snapshots;
	struct jits jits;
	struct processes table;
	struct kernel_names kernel;
};

static bool in_initial_namespace(void)
{
	struct stat st;

	return stat("/proc/self/ns/pid", &st) ||
	       st.st_ino == INITIAL_PID_NAMESPACE;
}

static void open_watch(struct names *names, const struct names_config *config)
{
	pid_t *tids = NULL;
	size_t nr = 0;

	if (!config->targets->nr) {
		names->watch = watch_open(&names->table, &names->jits,
					  &config->child->pid,
					  !!config->child->pid);
		return;
	}
	if (targets_can_exit(config->targets) &&
	    targets_threads(config->targets, &tids, &nr))
		nr = 0;
	names->watch = watch_open(&names->table, &names->jits, tids, nr);
	free(tids);
}

/* The targets come first, in case the table has no room for all. */
static void read_processes(struct names *names,
			   const struct names_config *config)
{
	const struct targets *targets = config->targets;
	uint64_t known_ns = names->watch ? NEVER : monotonic_ns();

	for (unsigned int i = 0; targets_can_exit(targets) && i < targets->nr;
	     i++) {
		struct process *process = snapshot_add(&names->table,
						       targets->target[i].id,
						       known_ns);

		if (process)
			process_identify_files(&names->table, process);
	}
	if (config->child->pid)
		snapshot_add(&names->table, config->child->pid, known_ns);
	if (!names->watch || watch_is_of_board(names->watch))
		snapshot_add_all(&names->table, known_ns);
}

struct names *names_open(const struct names_config *config)
{
	struct names *names = calloc(1, sizeof(*names));
	char path[PATH_MAX];

	if (!names)
		return NULL;
	names->history = config->history;
	names->has_proc = proc_is_ours() &&
			  (!config->history || in_initial_namespace());
	if (config->history)
		return names;
	if (config->check_frames)
		files_check_frames(&names->table.files);
	if (config->child->argv && !find_command(config->child->argv[0], path))
		files_check_program(&names->table.files, path);
	open_watch(names, config);
	if (names->has_proc)
		read_processes(names, config);
	return names;
}

bool names_is_watching(const struct names *names)
{
	return names && names->watch;
}

static void copy_stacks_if_needed(struct names *names)
{
	const struct files *files = &names->table.files;

	while (names->nr_copied < files->nr_frameless)
		device_copy_stacks(names->device,
				   files->frameless[names->nr_copied++]);
}

void names_start(struct names *names, struct rec_writer *writer,
		 struct device *device)
{
	if (!names)
		return;
	names->device = device;
	processes_start(&names->table, writer);
	kernel_start(&names->kernel, writer, device);
	copy_stacks_if_needed(names);
}

int names_fd(const struct names *names)
{
	return names_is_watching(names) ? watch_fd(names->watch) : -1;
}

void names_wake(struct names *names)
{
	watch_wake(names->watch);
	copy_stacks_if_needed(names);
}

static void write_process(void *context, struct process *process)
{
	struct names *names = context;

	process_write(&names->table, process);
	if (process->has_anonymous && names->has_proc)
		jits_sampled(&names->jits, process);
}

static void add_process(struct names *names, const struct peemu_sample *sample,
			const struct peemu_location *location)
{
	uint64_t time_ns = sample->header.time_ns;
	struct process *process = processes_find(&names->table, location->pid,
						 time_ns);

	if (!process || time_ns > process->known_ns) {
		if (names->has_proc)
			snapshots_sample(&names->snapshots, &names->table,
					 sample, location);
		return;
	}
	write_process(names, process);
	if (!process->replaced && process->known_ns == NEVER)
		names->recent[process->pid % NR_RECENT] =
			(struct recent_process){ process->pid,
						 process->since_ns };
}

/* The CPU has come online, or the board has woken. */
static void add_cpu(struct names *names, const struct peemu_sample *sample)
{
	if (!names->watch ||
	    (!(sample->flags & PEEMU_SAMPLE_GAP) && !sample->period))
		return;
	watch_reopen(names->watch, sample->cpu);
	memset(names->recent, 0, sizeof(names->recent));
}

static void add_sample(struct names *names, const struct peemu_sample *sample)
{
	const struct peemu_location *location =
		(const void *)((const char *)sample + sample->header.size -
			       sizeof(*location));
	const struct recent_process *recent =
		&names->recent[location->pid % NR_RECENT];

	if (sample->flags & (PEEMU_SAMPLE_FIRST | PEEMU_SAMPLE_GAP))
		add_cpu(names, sample);
	if (!(location->flags & PEEMU_LOCATION_USER)) {
		if (location->pc)
			kernel_add(&names->kernel, location->pc);
		if (!(location->flags & PEEMU_LOCATION_STACK))
			return;
	}
	if ((recent->pid != location->pid ||
	     sample->header.time_ns < recent->since_ns) &&
	    location->pid)
		add_process(names, sample, location);
}

/*
 * The host names a caller by the address before the return address. But a 32-bit
 * kernel's entry code returns to the start of another function.
 */
static void add_caller(struct names *names, uint64_t address)
{
	if (address)
		kernel_add(&names->kernel, address - 1);
	if (address && address <= UINT32_MAX)
		kernel_add(&names->kernel, address);
}

static void add_block(struct names *names,
		      const struct peemu_stack_block *block)
{
	const struct peemu_stack_head *head = (const void *)block->data;

	if (block->index >= BLOCK_OF(frame))
		return;
	if (block->index >= BLOCK_OF(kernel)) {
		for (size_t i = 0; i < ARRAY_SIZE(block->data); i++)
			add_caller(names, block->data[i]);
		return;
	}
	add_caller(names, head->kernel_lr);
	if (head->culprit)
		kernel_add(&names->kernel, head->culprit);
}

static void add_sync(struct names *names, const struct peemu_sync *sync)
{
	const struct peemu_info *info = &names->device->info;

	if (sync->period != UINT64_MAX)
		names->horizon_ns = info->start_ns +
				    sync->period * info->period_ns;
}

/* A batch takes many reads, and this work need not follow each. */
static void tidy(struct names *names)
{
	if (names->horizon_ns < names->tidied_ns + NSEC_PER_SEC / 2)
		return;
	names->tidied_ns = names->horizon_ns;
	processes_prune(&names->table, names->horizon_ns);
	if (names->watch)
		watch_check_cpus(names->watch, names->device);
}

static void end_batch(struct names *names, bool finish)
{
	snapshots_end(&names->snapshots, &names->table,
		      names->watch && watch_is_of_board(names->watch),
		      write_process, names);
	jits_write(&names->jits, &names->table, finish);
	kernel_write(&names->kernel, names->horizon_ns, finish);
	processes_make_room(&names->table);
	memset(names->recent, 0, sizeof(names->recent));
}

void names_add_records(struct names *names, const void *records, size_t size)
{
	const char *at = records, *end = at + size;
	const struct peemu_header *header;
	size_t located;

	if (!names)
		return;
	located = sizeof(struct peemu_sample) + sizeof(struct peemu_location) +
		  names->device->info.nr_values * sizeof(uint64_t);
	if (names->watch)
		watch_drain(names->watch);
	for (; at < end; at += header->size) {
		header = (const void *)at;
		if (header->type == PEEMU_RECORD_CPU && header->size == located)
			add_sample(names, (const void *)at);
		else if (header->type == PEEMU_RECORD_STACK)
			add_block(names, (const void *)at);
		else if (header->type == PEEMU_RECORD_SYNC && !names->history)
			add_sync(names, (const void *)at);
	}
	/* Only all of the history shows when a process last called exec. */
	if (names->history)
		return;
	tidy(names);
	end_batch(names, false);
	copy_stacks_if_needed(names);
}

void names_finish(struct names *names)
{
	if (names)
		end_batch(names, true);
}

void names_close(struct names *names)
{
	if (!names)
		return;
	watch_close(names->watch);
	snapshots_free(&names->snapshots, &names->table);
	jits_free(&names->jits);
	processes_free(&names->table);
	kernel_free(&names->kernel);
	free(names);
}
