// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <uapi/peemuperf.h>

#include "lib/counters/group.h"

bool peemu_read_bound(int fd, unsigned int nr, uint64_t *values, uint64_t *ns)
{
	struct peemu_perf_counts counts;
	int saved = errno;

	if (unlikely(ioctl(fd, PEEMU_IOC_READ_BOUND, &counts))) {
		errno = saved;
		return false;
	}
	*ns = counts.time_ns;
	while (nr--)
		values[nr] = counts.value[nr];
	return true;
}

/* In a time namespace, the module's clock is not the program's. */
static bool clocks_agree(int fd)
{
	uint64_t ns, before = peemu_time_ns();

	return peemu_read_bound(fd, 0, NULL, &ns) && before <= ns &&
	       ns <= peemu_time_ns();
}

int peemu_bind_events(const int *fds, unsigned int nr)
{
	struct peemu_perf_fds events = { .nr = nr };
	int saved = errno, fd = open(PEEMU_DEVICE, O_RDONLY | O_CLOEXEC);

	memcpy(events.fd, fds, nr * sizeof(*fds));
	if (fd >= 0 && !ioctl(fd, PEEMU_IOC_BIND, &events) &&
	    clocks_agree(fd)) {
		fd = peemu_move_fd(fd, PEEMU_FIRST_FD);
	} else if (fd >= 0) {
		close(fd);
		fd = -1;
	}
	errno = saved;
	return fd;
}
