// SPDX-License-Identifier: GPL-2.0
/*
 * Stands in for an echo service behind rpmsg, on a raw pseudo-terminal:
 * "echo-service good|garbles|stutters|mute COMMAND..." adds the device to
 * COMMAND, and prints how many bytes came and the most at once.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#define GARBLED_BYTE 5000
#define STUTTER_US 200000

int main(int argc, char **argv)
{
	struct pollfd master = { posix_openpt(O_RDWR | O_NOCTTY), POLLIN };
	long len, total = 0, longest = 0;
	const char *mode = argv[1];
	struct termios raw;
	char data[4096];
	int status;

	if (argc < 3 || unlockpt(master.fd) ||
	    open(ptsname(master.fd), O_RDWR | O_NOCTTY) < 0 ||
	    tcgetattr(master.fd, &raw))
		return 99;
	cfmakeraw(&raw);
	tcsetattr(master.fd, TCSANOW, &raw);
	if (!fork()) {
		memmove(argv, argv + 2, (argc - 2) * sizeof(*argv));
		argv[argc - 2] = ptsname(master.fd);
		argv[argc - 1] = NULL;
		execvp(argv[0], argv);
		return 99;
	}

	while (!waitpid(-1, &status, WNOHANG)) {
		if (poll(&master, 1, 20) < 1)
			continue;
		len = read(master.fd, data, sizeof(data));
		if (!strcmp(mode, "garbles") && total <= GARBLED_BYTE &&
		    total + len > GARBLED_BYTE)
			data[GARBLED_BYTE - total] ^= 1;
		if (!strcmp(mode, "stutters") && total % 30 == 20)
			usleep(STUTTER_US);
		total += len;
		longest = len > longest ? len : longest;
		if (strcmp(mode, "mute") && write(master.fd, data, len) != len)
			return 99;
	}
	fprintf(stderr, "echoed %ld, at most %ld\n", total, longest);
	return WEXITSTATUS(status);
}
