/* SPDX-License-Identifier: GPL-2.0 */
/* What the module's C tests share. */
#ifndef BOARD_H
#define BOARD_H

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdbool.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "kselftest_harness.h"
#include "spin.h"

#define MS 1000000ULL

/* The harness allows 30 s of the board's time, which some tests outlast. */
#define LONG_ENOUGH 500

static inline int unload(void)
{
	return syscall(SYS_delete_module, "peemuperf", O_NONBLOCK);
}

static inline int load(const char *parameters)
{
	int fd = open("peemuperf.ko", O_RDONLY | O_CLOEXEC), err;

	unload();
	err = syscall(SYS_finit_module, fd, parameters, 0);
	close(fd);
	return err;
}

static inline bool write_file(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	bool written = write(fd, text, strlen(text)) == (ssize_t)strlen(text);

	close(fd);
	return written;
}

#define set_parameter(name, text) \
	write_file("/sys/module/peemuperf/parameters/" name, text)

/* Reads to the end in pieces of @step bytes. False after an error. */
static inline bool read_all(int fd, char *text, size_t size, size_t step)
{
	size_t length = 0;
	ssize_t got;

	while ((got = read(fd, text + length, step)) > 0 &&
	       length + got + step < size)
		length += got;
	text[length] = '\0';
	return !got;
}

/* Whether the file has @wanted in its text. */
static inline bool file_has(const char *path, const char *wanted)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	static char text[16384];
	bool whole = read_all(fd, text, sizeof(text), 1024);

	close(fd);
	return whole && strstr(text, wanted);
}

static inline int poll_one(int fd, int ms)
{
	struct pollfd request = { .fd = fd, .events = POLLIN };

	return poll(&request, 1, ms) == 1 ? request.revents : 0;
}

#endif /* BOARD_H */
