// SPDX-License-Identifier: GPL-2.0
/* What the traced command inherits: the shared memory and its environment. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/message.h"
#include "peemu/trace-state.h"

#define PRELOAD "libpeemu-preload.so"

/* Clear of the numbers that shell scripts and their users pick. */
#define FIRST_FD 100

/* The file is sparse, but "ulimit -f" goes by its length. */
static unsigned int slots_allowed(uint32_t ring_size)
{
	unsigned int slots = PEEMU_MAX_SLOTS;
	struct rlimit limit;

	if (getrlimit(RLIMIT_FSIZE, &limit))
		return slots;
	while (slots &&
	       (rlim_t)peemu_area_offset(ring_size, slots) > limit.rlim_cur)
		slots--;
	return slots;
}

static void fill_session(struct peemu_session *session,
			 const struct trace *trace)
{
	const struct trace_options *options = &trace->options;

	session->version = PEEMU_SESSION_VERSION;
	if (options->functions)
		session->flags |= PEEMU_SESSION_FUNCTIONS;
	if (options->functions || trace->plan.nr)
		session->flags |= PEEMU_SESSION_EVENTS;
	if (options->paused)
		session->flags |= PEEMU_SESSION_PAUSED;
	if (options->no_wait)
		session->flags |= PEEMU_SESSION_NO_WAIT;
	session->depth = options->depth;
	session->ring_size = trace->ring_size;
	session->max_slots = trace->max_slots;
	session->pid_namespace = peemu_pid_namespace();
	session->plan = trace->plan;
}

/* Returns 0 or -errno. */
int trace_create_session(struct trace *trace)
{
	void *memory;
	int fd;

	trace->max_slots = slots_allowed(trace->ring_size);
	if (!trace->max_slots)
		return -EFBIG;
	fd = syscall(SYS_memfd_create, "peemu",
		     MFD_CLOEXEC | MFD_ALLOW_SEALING);
	if (fd < 0)
		return -errno;
	fd = peemu_move_fd(fd, FIRST_FD);
	trace->memory_fd = fd;

	/* Sealed, the file cannot shrink under our mappings. */
	if (ftruncate(fd,
		      peemu_area_offset(trace->ring_size, trace->max_slots)) ||
	    fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_SEAL))
		return -errno;
	memory = mmap(NULL, sizeof(*trace->session), PROT_READ | PROT_WRITE,
		      MAP_SHARED, fd, 0);
	if (memory == MAP_FAILED)
		return -errno;
	trace->session = memory;
	fill_session(trace->session, trace);
	return 0;
}

/* The one that came with this program, or failing that the loader's choice. */
static const char *find_preload(char *path)
{
	static const char *const places[] = { "", "../lib/", "../lib/peemu/" };
	char *end;
	size_t i;

	if (readlink("/proc/self/exe", path, PATH_MAX - 1) <= 0)
		return PRELOAD;
	end = strrchr(path, '/');
	for (i = 0; end && i < ARRAY_SIZE(places); i++) {
		stpcpy(stpcpy(end + 1, places[i]), PRELOAD);
		if (!access(path, R_OK))
			return path;
	}
	return PRELOAD;
}

static int add_preload(void)
{
	char path[PATH_MAX + 16 + sizeof(PRELOAD)] = "", *list;
	const char *library = find_preload(path), *old = getenv("LD_PRELOAD");
	int fd, ret;

	/* LD_PRELOAD has no way to quote its separators. */
	if (strpbrk(library, " :")) {
		fd = open(library, O_RDONLY | O_CLOEXEC);
		fd = fcntl(fd, F_DUPFD, FIRST_FD);
		if (fd < 0)
			return -1;
		snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	}

	/* Last, since a sanitizer's runtime insists on being first. */
	if (asprintf(&list, "%s%s%s", old ?: "", old ? ":" : "", library) < 0)
		return -1;
	ret = setenv("LD_PRELOAD", list, 1);
	free(list);
	return ret;
}

static int pass_session(const struct trace *trace)
{
	struct stat status;
	char text[64];

	if (fstat(trace->memory_fd, &status) ||
	    fcntl(trace->memory_fd, F_SETFD, 0))
		return -1;
	snprintf(text, sizeof(text), "%d:%d:%" PRIu64, getppid(),
		 trace->memory_fd, (uint64_t)status.st_ino);
	return setenv(PEEMU_SESSION_ENV, text, 1);
}

int trace_child(const struct trace *trace)
{
	if (!trace->session || (!pass_session(trace) &&
				(!trace->options.functions || !add_preload())))
		return 0;
	msg_error("cannot prepare the command for tracing: %s",
		  strerror(errno));
	return -1;
}
