// SPDX-License-Identifier: GPL-2.0
/*
 * Moves bytes between an emulated board and the host by ARM semihosting,
 * which needs no device and no driver, and so works on every board.
 *
 *	hostio get FILE		host file to standard output
 *	hostio follow FILE	the same as it grows, until the host removes it
 *	hostio put FILE		standard input to host file
 *	hostio await FILE	spin until the host file exists
 *	hostio exit		end the emulator
 */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
	SYS_OPEN = 1,
	SYS_CLOSE,
	SYS_WRITE = 5,
	SYS_READ,
	SYS_EXIT = 0x20
};

enum {
	MODE_READ = 1,
	MODE_APPEND = 9
};

#define APPLICATION_EXIT 0x20026
#define FOLLOW_US 20000

static char buffer[1 << 16];

static long semihost(long operation, long a, long b, long c)
{
	long arguments[] = { a, b, c };
#ifdef __aarch64__
	register long result asm("x0") = operation;
	register long *block asm("x1") = arguments;

	asm volatile("hlt #0xf000" : "+r"(result) : "r"(block) : "memory");
#else
	register long result asm("r0") = operation;
	register long *block asm("r1") = arguments;

	asm volatile("svc #0x123456" : "+r"(result) : "r"(block) : "memory");
#endif
	return result;
}

static long host_open(const char *name, long mode)
{
	return semihost(SYS_OPEN, (long)name, mode, strlen(name));
}

/* Returns the bytes moved; semihosting reports those that were not. */
static long transfer(long operation, long file, char *data, long size)
{
	return size - semihost(operation, file, (long)data, size);
}

static int get(long file)
{
	long size;

	/* The emulator cannot fault pages in. */
	memset(buffer, 1, sizeof(buffer));
	while ((size = transfer(SYS_READ, file, buffer, sizeof(buffer))) > 0)
		if (!fwrite(buffer, size, 1, stdout))
			return 1;
	return fflush(stdout) != 0;
}

/* A read from a FIFO would stop the whole CPU, so a growing file is polled. */
static int follow(long file, const char *name)
{
	long again;

	do {
		usleep(FOLLOW_US);
		again = host_open(name, MODE_READ);
		if (again >= 0)
			semihost(SYS_CLOSE, again, 0, 0);
		if (get(file))
			return 1;
	} while (again >= 0);
	return 0;
}

static int put(long file)
{
	long size, done, moved;

	while ((size = read(STDIN_FILENO, buffer, sizeof(buffer))) > 0)
		for (done = 0; done < size; done += moved) {
			moved = transfer(SYS_WRITE, file, buffer + done,
					 size - done);
			if (moved <= 0)
				return 1;
		}
	return size < 0;
}

int main(int argc, char **argv)
{
	int reading, status;
	long file;

	if (argc == 2 && !strcmp(argv[1], "exit"))
		return semihost(SYS_EXIT, APPLICATION_EXIT, 0, 0);
	if (argc != 3)
		return 2;

	reading = strcmp(argv[1], "put");
	do
		file = host_open(argv[2], reading ? MODE_READ : MODE_APPEND);
	while (file < 0 && !strcmp(argv[1], "await"));
	if (file < 0) {
		fprintf(stderr, "hostio: cannot open %s\n", argv[2]);
		return 1;
	}
	if (!strcmp(argv[1], "follow"))
		status = follow(file, argv[2]);
	else
		status = reading ? get(file) : put(file);
	semihost(SYS_CLOSE, file, 0, 0);
	return status;
}
