// SPDX-License-Identifier: GPL-2.0
/*
 * Each line is "START SIZE NAME", with the numbers in hex. The file belongs to any
 * user, and we are root. So it must be a regular file of the process's own user,
 * or of root, and no link.
 */
#include <ctype.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/util/message.h"
#include "common/util/util.h"
#include "peemu/record/names/jit.h"
#include "peemu/record/names/snapshot.h"

#define JIT_MODULE "[jit]"
#define MAX_LINE 1024
#define MAX_PROCESS_MB 32
#define MAX_TOTAL_MB 128
/* A file's times are this coarse, at worst. */
#define FILE_TIME_S 2
/* A file from before 2001 was written before the date was set, so its age is unknown. */
#define FIRST_SET_DATE 1000000000

/* The last number of "NSpid:" is the PID in the innermost namespace. */
static bool read_status(struct jit *jit)
{
	char line[256];
	FILE *status;

	snprintf(line, sizeof(line), "/proc/%u/status", jit->pid);
	status = fopen(line, "re");
	if (!status)
		return false;
	while (fgets(line, sizeof(line), status)) {
		const char *last = strrchr(line, '\t') ?: line;

		if (!strncmp(line, "NSpid:", strlen("NSpid:")))
			jit->own_pid = strtoul(last, NULL, 10);
		if (!strncmp(line, "Uid:", strlen("Uid:")))
			jit->owner = strtoul(last, NULL, 10);
	}
	fclose(status);
	return true;
}

struct jit *jits_add(struct jits *jits, const struct process *process)
{
	struct jit jit = { .pid = process->pid, .own_pid = process->pid };
	char path[32];

	for (unsigned int i = 0; i < jits->nr; i++)
		if (jits->all[i].pid == process->pid)
			return &jits->all[i];
	if (jits->nr == MAX_JITS || !read_status(&jit))
		return NULL;
	jit.start_ns = proc_start_ns(jit.pid);
	snprintf(path, sizeof(path), "/proc/%u/root/tmp", jit.pid);
	jit.folder = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (jit.folder < 0)
		return NULL;
	jits->all[jits->nr] = jit;
	return &jits->all[jits->nr++];
}

void jits_sampled(struct jits *jits, const struct process *process)
{
	struct jit *jit = jits_add(jits, process);

	if (!jit || process->space < jit->space)
		return;
	if (jit->space != process->space) {
		jit->space = process->space;
		jit->offset = 0;
		jit->read_ns = 0;
	}
	jit->due = true;
}

/* A file that is older than the process was left by another with its PID. */
static bool is_its_map(const struct jit *jit, const struct stat *st)
{
	time_t age = (monotonic_ns() - jit->start_ns) / NSEC_PER_SEC;

	return S_ISREG(st->st_mode) && st->st_nlink == 1 &&
	       (st->st_uid == jit->owner || !st->st_uid) &&
	       (jit->offset || st->st_mtime + FILE_TIME_S >= time(NULL) - age ||
		st->st_mtime < FIRST_SET_DATE);
}

static FILE *open_map(struct jit *jit)
{
	struct stat st;
	char name[32];
	int path_fd, fd = -1;
	FILE *map;

	snprintf(name, sizeof(name), "perf-%u.map", jit->own_pid);
	path_fd = openat(jit->folder, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	if (path_fd < 0)
		return NULL;
	if (!fstat(path_fd, &st) && is_its_map(jit, &st) &&
	    st.st_size != jit->offset)
		fd = file_reopen(path_fd);
	close(path_fd);
	if (fd < 0)
		return NULL;
	map = fdopen(fd, "r");
	if (!map) {
		close(fd);
		return NULL;
	}
	if (st.st_size < jit->offset)
		jit->offset = 0;
	fseeko(map, jit->offset, SEEK_SET);
	return map;
}

/*
 * The limits count each byte that is read, and what the recording adds to a line.
 * So they bound both our time and the recording's size.
 */
static void charge(struct jits *jits, struct jit *jit, size_t bytes)
{
	jit->bytes += bytes;
	jits->bytes += bytes;
}

static bool has_room(const struct jits *jits, const struct jit *jit)
{
	return jit->bytes < MAX_PROCESS_MB << 20 && jits->bytes < MAX_TOTAL_MB
									  << 20;
}

static void write_line(struct jits *jits, struct jit *jit,
		       struct rec_writer *writer, char *line)
{
	struct {
		struct rec_named_code code;
		char module[sizeof(JIT_MODULE)];
	} head = { { .space = jit->space, .time_ns = jit->read_ns },
		   JIT_MODULE };
	size_t length = strlen(line);
	uint64_t size;
	char *at;

	while (length && isspace((unsigned char)line[length - 1]))
		line[--length] = '\0';
	head.code.start = strtoull(line, &at, 16);
	if (!isblank((unsigned char)*at))
		return;
	size = strtoull(at, &at, 16);
	if (!isblank((unsigned char)*at) || !size || size > UINT32_MAX)
		return;
	head.code.size = size;
	/* A part is padded to whole words. */
	charge(jits, jit,
	       sizeof(struct rec_part) + sizeof(head) + sizeof(uint64_t));
	rec_write_text(writer, REC_NAMED_CODE, &head,
		       sizeof(head.code) + sizeof(head.module),
		       at + strspn(at, " \t"));
}

/* A line with no end is still being written, unless this is the @last look. */
static void read_map(struct jits *jits, struct jit *jit,
		     struct rec_writer *writer, bool last)
{
	FILE *map = has_room(jits, jit) ? open_map(jit) : NULL;
	char line[MAX_LINE];
	size_t length = 0;
	int c;

	if (!map)
		return;
	do {
		c = getc_unlocked(map);
		if (c != '\n' && c != EOF) {
			line[MIN(length, MAX_LINE - 1)] = c;
			length++;
		} else if (c == '\n' || last) {
			line[MIN(length, MAX_LINE - 1)] = '\0';
			write_line(jits, jit, writer, line);
			jit->offset += length + 1;
			length = 0;
		}
		charge(jits, jit, 1);
	} while (c != EOF && has_room(jits, jit));
	if (!has_room(jits, jit))
		msg_warn("/tmp/perf-%u.map passes the limit of %u MB for a process or %u MB for all, so further JIT code gets no names",
			 jit->own_pid, MAX_PROCESS_MB, MAX_TOTAL_MB);
	fclose(map);
}

void jits_write(struct jits *jits, const struct processes *table, bool finish)
{
	for (unsigned int i = jits->nr; i--;) {
		struct jit *jit = &jits->all[i];
		const struct process *process = processes_find(table, jit->pid,
							       NEVER);
		/* Some compilers write the file only when they exit. */
		bool last = finish || !process || !process->has_anonymous;
		uint64_t now_ns = monotonic_ns();

		if (jit->space && (jit->due || last)) {
			read_map(jits, jit, table->writer, last);
			jit->read_ns = now_ns;
			jit->due = false;
		}
		if (last) {
			close(jit->folder);
			*jit = jits->all[--jits->nr];
		}
	}
}

void jits_free(struct jits *jits)
{
	while (jits->nr)
		close(jits->all[--jits->nr].folder);
}
