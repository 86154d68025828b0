// SPDX-License-Identifier: GPL-2.0
/*
 * /proc does not say when a process last called exec, so the samples must show it.
 * A sample contradicts a snapshot if its thread had another name, or if its program
 * counter is in no mapping. The snapshot names only the samples after the last such
 * one, and none from before the process started or its program was installed.
 */
#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "common/util/util.h"
#include "lib/shared.h"
#include "peemu/record/names/snapshot.h"
#include "peemu/source/targets.h"

/* This bounds our memory. Further processes of one batch get no names. */
#define MAX_SNAPSHOTS 2048
/* The kuser helpers lie here, and are kept as no mapping. */
#define VECTORS_PAGE 0xffff0

struct snapshot {
	struct snapshot *next;
	uint32_t pid;
	struct process *process; /* NULL if it is gone */
	uint64_t read_ns, start_ns;
	uint64_t contradicted_ns; /* the last such sample */
	uint64_t agreed_ns; /* the first sample after it, or NEVER */
	uint64_t last_agreed_ns;
	uint64_t renamed_ns; /* the first that contradicts the table, or NEVER */
	uint32_t tid; /* of the last sample */
	char comm[COMM_LEN]; /* that thread's name now */
};

bool proc_is_ours(void)
{
	char self[16] = "";

	return readlink("/proc/self", self, sizeof(self) - 1) > 0 &&
	       atoi(self) == getpid();
}

static bool read_stat(uint32_t pid, struct task_stat *stat)
{
	char path[32], text[1024];

	snprintf(path, sizeof(path), "/proc/%u/stat", pid);
	return peemu_read_text(path, text, sizeof(text)) &&
	       task_stat_parse(text, stat);
}

/* Turns a time of another @clock into ours. One before our start becomes 0. */
static uint64_t monotonic_of(clockid_t clock, uint64_t time_ns)
{
	uint64_t now_ns = monotonic_ns(), age_ns;
	struct timespec now;

	clock_gettime(clock, &now);
	age_ns = now.tv_sec * NSEC_PER_SEC + now.tv_nsec - time_ns;
	return now_ns - MIN(age_ns, now_ns);
}

static uint64_t start_of(const struct task_stat *stat)
{
	return monotonic_of(CLOCK_BOOTTIME,
			    stat->start_ticks *
				    (NSEC_PER_SEC / sysconf(_SC_CLK_TCK)));
}

uint64_t proc_start_ns(uint32_t pid)
{
	struct task_stat stat;

	return read_stat(pid, &stat) ? start_of(&stat) : NEVER;
}

/* A line is "START-END rwxp OFFSET MAJOR:MINOR INODE PATH". */
static bool parse_line(char *line, struct area *area)
{
	unsigned int major;
	char *at;

	area->start = strtoull(line, &at, 16);
	if (*at != '-')
		return false;
	area->end = strtoull(at + 1, &at, 16);
	if (strnlen(at, sizeof(" rwxp")) < sizeof(" rwxp") || at[3] != 'x')
		return false;
	area->offset = strtoull(at + strlen(" rwxp"), &at, 16);
	major = strtoul(at, &at, 16);
	if (*at != ':')
		return false;
	area->device = makedev(major, strtoul(at + 1, &at, 16));
	area->inode = strtoull(at, &at, 10);
	*strchrnul(at, '\n') = '\0';
	area->path = at + strspn(at, " ");
	return true;
}

static void read_maps(struct processes *table, struct process *process,
		      uint32_t tid)
{
	char line[PATH_MAX + 128];
	struct area area;
	FILE *maps;

	snprintf(line, sizeof(line), "/proc/%u/task/%u/maps", process->pid,
		 tid);
	maps = fopen(line, "re");
	if (!maps)
		return;
	while (fgets(line, sizeof(line), maps))
		if (parse_line(line, &area))
			process_map_apart(table, process, &area);
	fclose(maps);
}

/* Returns NULL if it is gone, or has no code as a kernel thread has none. */
static struct process *read_process(struct processes *table, uint32_t pid,
				    uint32_t tid, uint64_t *start_ns)
{
	struct process *process;
	struct task_stat stat;

	if (!read_stat(pid, &stat))
		return NULL;
	*start_ns = start_of(&stat);
	process = process_new(table, pid, stat.name);
	if (!process)
		return NULL;
	read_maps(table, process, pid);
	/* The first thread may have exited alone. */
	if (!process->mappings && tid != pid)
		read_maps(table, process, tid);
	if (process->mappings)
		return process;
	process_release(table, process);
	return NULL;
}

struct process *snapshot_add(struct processes *table, uint32_t pid,
			     uint64_t known_ns)
{
	uint64_t start_ns;
	struct process *process = read_process(table, pid, pid, &start_ns);

	if (process)
		process_insert(table, process, start_ns, known_ns);
	return process;
}

void snapshot_add_all(struct processes *table, uint64_t known_ns)
{
	DIR *proc = opendir("/proc");
	const struct dirent *entry;

	if (!proc)
		return;
	while (!processes_are_half_full(table) && (entry = readdir(proc))) {
		uint32_t pid = atoi(entry->d_name);

		if (pid && !processes_find(table, pid, NEVER))
			snapshot_add(table, pid, known_ns);
	}
	closedir(proc);
}

/* A file's time may lie in the future, on a board whose date was never set. */
static uint64_t installed_ns(uint32_t pid)
{
	struct stat st;
	char path[32];

	snprintf(path, sizeof(path), "/proc/%u/exe", pid);
	if (stat(path, &st) || !st.st_nlink)
		return 0;
	return monotonic_of(CLOCK_REALTIME, st.st_ctim.tv_sec * NSEC_PER_SEC +
						    st.st_ctim.tv_nsec);
}

static struct snapshot *get_snapshot(struct snapshots *snapshots,
				     struct processes *table, uint32_t pid,
				     uint32_t tid)
{
	struct snapshot **bucket = &snapshots->bucket[pid % SNAPSHOT_BUCKETS];
	struct snapshot *s = *bucket;

	while (s && s->pid != pid)
		s = s->next;
	if (s || snapshots->nr == MAX_SNAPSHOTS)
		return s;
	s = malloc(sizeof(*s));
	if (!s)
		return NULL;
	*s = (struct snapshot){ .next = *bucket,
				.pid = pid,
				.read_ns = monotonic_ns(),
				.agreed_ns = NEVER,
				.renamed_ns = NEVER };
	s->process = read_process(table, pid, tid, &s->start_ns);
	if (s->process)
		s->contradicted_ns = MAX(s->start_ns, installed_ns(pid));
	*bucket = s;
	snapshots->nr++;
	return s;
}

/* A thread that is gone had its process's name, unless it chose another. */
static bool has_name(struct snapshot *s, const struct peemu_sample *sample)
{
	char path[64];

	if (s->tid != sample->pid) {
		s->tid = sample->pid;
		snprintf(path, sizeof(path), "/proc/%u/task/%u/comm", s->pid,
			 s->tid);
		if (s->tid == s->pid ||
		    !peemu_read_text(path, s->comm, sizeof(s->comm)))
			memcpy(s->comm, s->process->comm, COMM_LEN);
	}
	return !strncmp(s->comm, sample->comm, COMM_LEN - 1);
}

static void weigh(struct snapshot *s, const struct peemu_sample *sample,
		  const struct peemu_location *location)
{
	uint64_t time_ns = sample->header.time_ns, pc = location->pc;
	bool named = has_name(s, sample);

	if (time_ns <= s->contradicted_ns)
		return;
	if ((!named && sample->pid == s->pid) ||
	    (location->flags & PEEMU_LOCATION_USER &&
	     pc >> 12 != VECTORS_PAGE &&
	     !process_mapping(s->process, pc, pc + 1))) {
		s->contradicted_ns = time_ns;
		/* The samples of different CPUs come in no order. */
		if (s->agreed_ns <= time_ns)
			s->agreed_ns = s->last_agreed_ns > time_ns ?
					       s->last_agreed_ns :
					       NEVER;
	} else if (named) {
		s->last_agreed_ns = MAX(s->last_agreed_ns, time_ns);
		s->agreed_ns = MIN(s->agreed_ns, time_ns);
	}
}

/* Whether the recording's last space for this PID may be another program's. */
static bool may_be_another(const struct snapshot *s, const struct process *old,
			   const struct peemu_sample *sample)
{
	/* The table forgets a process, but the recording does not. */
	if (!old)
		return true;
	if (!s->process && sample->header.time_ns > old->ended_ns)
		return true;
	return sample->pid == old->pid &&
	       sample->header.time_ns > old->since_ns &&
	       strncmp(old->comm, sample->comm, COMM_LEN - 1);
}

void snapshots_sample(struct snapshots *snapshots, struct processes *table,
		      const struct peemu_sample *sample,
		      const struct peemu_location *location)
{
	struct snapshot *s = get_snapshot(snapshots, table, location->pid,
					  sample->pid);
	const struct process *old = processes_find(table, location->pid, NEVER);

	if (!s)
		return;
	if (may_be_another(s, old, sample))
		s->renamed_ns = MIN(s->renamed_ns, sample->header.time_ns);
	if (s->process)
		weigh(s, sample, location);
}

/* Returns the process that names the samples from now on, or NULL. */
static struct process *apply(struct snapshot *s, struct processes *table,
			     struct process *old, uint64_t known_ns)
{
	bool has_code = !old || old->mappings || old->parent;
	struct process *unknown;

	if (old && s->process && old->since_ns + NSEC_PER_MSEC >= s->start_ns &&
	    process_covers(old, s->process)) {
		process_rename(old, s->process->comm);
		process_set_known(old, known_ns);
		process_release(table, s->process);
		return NULL;
	}
	if (old && s->start_ns > old->since_ns + NSEC_PER_MSEC)
		s->renamed_ns = MIN(s->renamed_ns, s->start_ns);
	/* The samples before that program's end still need it. */
	if (old)
		process_write(table, old);
	if (old && !s->process)
		process_end(old, MIN(old->ended_ns, s->read_ns));
	/* A space with no code keeps the old names from the samples of another program. */
	unknown = has_code && s->renamed_ns < s->agreed_ns ?
			  process_new(table, s->pid, "") :
			  NULL;
	if (unknown) {
		process_insert(table, unknown, s->renamed_ns, 0);
		process_write(table, unknown);
	}
	if (s->agreed_ns == NEVER) {
		process_release(table, s->process);
		return NULL;
	}
	process_insert(table, s->process, s->agreed_ns, known_ns);
	return s->process;
}

void snapshots_end(struct snapshots *snapshots, struct processes *table,
		   bool watched,
		   void (*sampled)(void *context, struct process *process),
		   void *context)
{
	for (size_t i = 0; snapshots->nr; i++) {
		struct snapshot *s;

		while ((s = snapshots->bucket[i])) {
			struct process *old = processes_find(table, s->pid,
							     NEVER);
			struct process *new = apply(s, table, old,
						    watched ? NEVER :
							      s->read_ns);

			if (new || old)
				sampled(context, new ?: old);
			snapshots->bucket[i] = s->next;
			snapshots->nr--;
			free(s);
		}
	}
}

void snapshots_free(struct snapshots *snapshots, struct processes *table)
{
	for (size_t i = 0; i < SNAPSHOT_BUCKETS; i++) {
		struct snapshot *s;

		while ((s = snapshots->bucket[i])) {
			snapshots->bucket[i] = s->next;
			process_release(table, s->process);
			free(s);
		}
	}
}
