// SPDX-License-Identifier: GPL-2.0
/*
 * Does what its arguments say, one after the other. The tests build it several
 * times, with another name for spin() each time, and as a library too.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "../harness/probe/spin.h"

#define TURNS_PER_MS (1000000 / SPIN_TURN)

__attribute__((__noipa__)) void inner(unsigned long ms)
{
	spin(ms * TURNS_PER_MS + 1);
	__asm__ __volatile__("");
}

__attribute__((__noipa__)) void outer(unsigned long ms)
{
	inner(ms);
	__asm__ __volatile__("");
}

#ifdef PLUGINS
static void run_plugin(const char *path)
{
	void *plugin = dlopen(path, RTLD_NOW);
	void (*run)(unsigned long ms) = dlsym(plugin, "outer");

	run(100);
	dlclose(plugin);
}
#endif

/* The loop of spin(), and a return. */
static void compile(uint32_t *code)
{
	bool a64 = sizeof(long) == 8;
	uint32_t *at = code;

	while (at < code + SPIN_TURN - 2)
		*at++ = a64 ? 0xd503201f : 0xe320f000;
	*at++ = a64 ? 0xf1000400 : 0xe2500001;
	*at++ = a64 ? 0x54000001 | (-(SPIN_TURN - 1) & 0x7ffff) << 5 :
		      0x1a000000 | (-(SPIN_TURN + 1) & 0xffffff);
	*at++ = a64 ? 0xd65f03c0 : 0xe12fff1e;
	__builtin___clear_cache((char *)code, (char *)at);
}

/* The map is as untidy as real ones are. With the name "-", there is none. */
static void run_jit(const char *name)
{
	void *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char path[32];
	FILE *map;

	compile(code);
	((void (*)(unsigned long))code)(100 * TURNS_PER_MS);
	if (!strcmp(name, "-"))
		return;
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = fopen(path, "a");
	fprintf(map, "\r\nnonsense\n1 1 %05000d\n%p  1000\t%s \r\n2 1 cut", 0,
		code, name);
	fclose(map);
}

/* One in 50 runs for 2 ms. */
static void run_many(int count)
{
	while (count--) {
		if (!vfork()) {
			execl("./second", "second", "spin",
			      count % 50 ? "0" : "2", NULL);
			_exit(1);
		}
		wait(NULL);
	}
}

/* The pauses let the recorder keep up, so that it hears of each mapping. */
static void map_code(int count)
{
	int fd = open("second", O_RDONLY);

	while (count--) {
		mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
		if (!(count % 100))
			usleep(10000);
	}
}

static void call_kernel_code(void)
{
	struct timespec now;

	for (int i = 0; i < 100000; i++)
		clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
#ifdef __arm__
	for (int i = 0; i < 2000000; i++)
		((void (*)(void))0xffff0fe0)();
#endif
}

int main(int argc, char **argv)
{
#ifdef LARGE_FRAME
	char frame[LARGE_FRAME];

	memset(frame, 1, sizeof(frame));
	__asm__ __volatile__("" : : "r"(frame) : "memory");
#endif
	for (argv++; argv[0] && argv[1]; argv += 2) {
		if (!strcmp(*argv, "spin"))
			outer(atoi(argv[1]));
		else if (!strcmp(*argv, "sleep"))
			usleep(1000 * atoi(argv[1]));
		else if (!strcmp(*argv, "jit"))
			run_jit(argv[1]);
		else if (!strcmp(*argv, "vdso"))
			call_kernel_code();
		else if (!strcmp(*argv, "many"))
			run_many(atoi(argv[1]));
		else if (!strcmp(*argv, "map"))
			map_code(atoi(argv[1]));
		else if (!strcmp(*argv, "exec"))
			execv(argv[1], argv + 1);
		else if (!strcmp(*argv, "fork") && fork())
			return wait(NULL) < 0;
#ifdef PLUGINS
		else if (!strcmp(*argv, "plugin"))
			run_plugin(argv[1]);
#endif
	}
	return 0;
}
