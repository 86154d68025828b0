// SPDX-License-Identifier: GPL-2.0
/*
 * A program to trace: "subject SCENE [COUNT]". Each scene sets one trap for a
 * tracer, with call counts that follow from COUNT or that it prints.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "subject.h"

long count;
static char *program;
static long handled;
static sigjmp_buf back;

CALLED void leaf(void)
{
	KEEP();
}

CALLED void twice(void)
{
	leaf();
	leaf();
}

CALLED void calls(void)
{
	for (long i = 0; i < count; i++)
		twice();
}

CALLED void after(void)
{
	KEEP();
}

UNTRACED static void burn(long ms)
{
	struct timespec start, now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
	do {
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	} while ((now.tv_sec - start.tv_sec) * 1000 +
			 (now.tv_nsec - start.tv_nsec) / 1000000 <
		 ms);
}

CALLED void work(void)
{
	burn(count);
}

CALLED void nap(void)
{
	usleep(count * 3000);
}

CALLED void sleeps(void)
{
	work();
	nap();
}

static inline __attribute__((always_inline)) void inlined(void)
{
	leaf();
}

CALLED void inlines(void)
{
	for (long i = 0; i < count; i++) {
		inlined();
		after();
	}
}

CALLED void descend(long depth)
{
	if (depth > 1)
		descend(depth - 1);
	else
		leaf();
}

CALLED void recursion(void)
{
	descend(count);
}

CALLED void *worker(void *unused)
{
	pthread_setname_np(pthread_self(), "worker");
	calls();
	return NULL;
}

CALLED void threads(void)
{
	pthread_t thread[8];

	for (int i = 0; i < 8; i++)
		pthread_create(&thread[i], NULL, worker, NULL);
	for (int i = 0; i < 8; i++)
		pthread_join(thread[i], NULL);
}

CALLED void *quitter(void *unused)
{
	leaf();
	pthread_exit(NULL);
}

CALLED void key_destructor(void *unused)
{
	after();
}

CALLED void *brief(void *key)
{
	pthread_setspecific(*(pthread_key_t *)key, key);
	return quitter(NULL);
}

/* More threads than there are slots, one after another. */
CALLED void churn(void)
{
	pthread_key_t key;
	pthread_t thread;

	pthread_key_create(&key, key_destructor);
	for (long i = 0; i < count; i++) {
		pthread_create(&thread, NULL, brief, &key);
		pthread_join(thread, NULL);
	}
}

CALLED void in_child(void)
{
	calls();
}

CALLED void forks(void)
{
	calls();
	if (!fork()) {
		in_child();
		_exit(0);
	}
	wait(NULL);
	after();
}

CALLED void execs(void)
{
	char text[24];

	calls();
	snprintf(text, sizeof(text), "%ld", count);
	execl(program, program, "calls", text, NULL);
	abort();
}

CALLED void vforks(void)
{
	if (!vfork()) {
		execl("/bin/true", "true", NULL);
		_exit(1);
	}
	wait(NULL);
	after();
}

/* As a daemon does; the number of the recorder's descriptor is then reused. */
CALLED void closes(void)
{
	for (int fd = 3; fd < 200; fd++)
		dup2(STDOUT_FILENO, fd);
	threads();
	execs();
}

#ifndef STATIC
CALLED void plugins(void)
{
	static const char *const files[] = { "./plugin-a.so", "./plugin-b.so" };

	for (int i = 0; i < 4; i++) {
		void *plugin = dlopen(files[i % 2], RTLD_NOW);
		void (*run)(long times) = dlsym(plugin, "plugin_run");

		printf("%p\n", run);
		run(count * (1 + i % 2));
		dlclose(plugin);
	}
}
#endif

CALLED void thrower(long depth)
{
	if (depth > 1)
		thrower(depth - 1);
	else
		siglongjmp(back, 1);
	KEEP();
}

/* Its stack pointer is below all of those that the jump left behind. */
CALLED void big_frame(void)
{
	char room[2000];

	asm volatile("" : : "r"(room) : "memory");
}

CALLED void jump_then(void (*next)(void))
{
	if (!sigsetjmp(back, 0))
		thrower(5);
	next();
}

CALLED void jumps(void)
{
	for (long i = 0; i < count; i++) {
		jump_then(after);
		jump_then(big_frame);
	}
}

CALLED void in_handler(void)
{
	leaf();
}

CALLED void handler(int signal)
{
	in_handler();
	handled++;
}

CALLED void jumping_handler(int signal)
{
	handled++;
	siglongjmp(back, 1);
}

UNTRACED static void start_timer(void (*function)(int), int flags, long us)
{
	struct sigaction action = { .sa_handler = function, .sa_flags = flags };
	struct itimerval timer = { { 0, us }, { 0, us } };

	sigaction(SIGALRM, &action, NULL);
	setitimer(ITIMER_REAL, &timer, NULL);
}

/* Most of the time goes in the hooks, so most signals interrupt one. */
UNTRACED static void storm(int flags)
{
	long made = 0;

	start_timer(handler, flags, 200);
	for (; __atomic_load_n(&handled, __ATOMIC_RELAXED) < count; made++)
		after();
	start_timer(SIG_IGN, 0, 0);
	printf("%ld %ld\n", handled, made);
}

CALLED void signals(void)
{
	storm(0);
}

/* The signal stack lies in main()'s frame, so above those that it interrupts. */
CALLED void altstack(void)
{
	storm(SA_ONSTACK);
}

CALLED void timeouts(void)
{
	if (!sigsetjmp(back, 1))
		start_timer(jumping_handler, 0, 200);
	while (__atomic_load_n(&handled, __ATOMIC_RELAXED) < count)
		leaf();
	start_timer(SIG_IGN, 0, 0);
	after();
	printf("%ld\n", handled);
}

CALLED void crashes(void)
{
	calls();
	raise(SIGSEGV);
}

CALLED void doomed(void)
{
	burn(100);
	raise(SIGKILL);
}

CALLED void killed(void)
{
	calls();
	doomed();
}

/* Far more calls than the buffer holds, while the recorder cannot run. */
CALLED void floods(void)
{
	pid_t recorder = getppid();

	kill(recorder, SIGSTOP);
	calls();
	kill(recorder, SIGCONT);
	for (int i = 0; i < 200; i++) {
		usleep(5000);
		after();
	}
}

CALLED void orphaned(void)
{
	kill(getppid(), SIGKILL);
	calls();
	puts("done");
}

CALLED void keeps_errno(void)
{
	for (long i = 0; i < count; i++) {
		errno = EDOM;
		descend(i % 300);
		if (errno != EDOM)
			exit(1);
	}
}

CALLED void revokes(void)
{
	int fd = open("/proc/sys/kernel/perf_user_access", O_WRONLY);

	calls();
	if (write(fd, "0", 1) != 1)
		exit(1);
	calls();
}

static const struct scene scenes[] = {
	SCENE(calls),
	SCENE(sleeps),
	SCENE(inlines),
	SCENE(recursion),
	SCENE(threads),
	SCENE(churn),
	SCENE(forks),
	SCENE(execs),
	SCENE(vforks),
	SCENE(closes),
	SCENE(jumps),
	SCENE(signals),
	SCENE(altstack),
	SCENE(timeouts),
	SCENE(crashes),
	SCENE(killed),
	SCENE(floods),
	SCENE(orphaned),
	SCENE(revokes),
	SCENE(keeps_errno),
#ifndef STATIC
	SCENE(plugins),
#endif
	{},
};

UNTRACED static const struct scene *find(const struct scene *scene,
					 const char *name)
{
	while (scene && scene->name && strcmp(scene->name, name))
		scene++;
	return scene && scene->name ? scene : NULL;
}

int main(int argc, char **argv)
{
	char room[65536];
	stack_t stack = { .ss_sp = room, .ss_size = sizeof(room) };
	const struct scene *scene;

	if (argc < 2)
		return 2;
	scene = find(scenes, argv[1]) ?: find(linked_scenes, argv[1]);
	if (!scene)
		return 2;
	program = argv[0];
	count = argc > 2 ? atol(argv[2]) : 1;
	sigaltstack(&stack, NULL);
	scene->run();
	return 0;
}
