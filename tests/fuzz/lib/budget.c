// SPDX-License-Identifier: GPL-2.0
/*
 * Ends a run after FUZZ_SECONDS of CPU time. libFuzzer's own limit is in wall
 * time, which says little on a busy machine; SIGUSR1 asks it to finish.
 */
#include <signal.h>
#include <stdlib.h>
#include <time.h>

static void __attribute__((constructor)) start_budget(void)
{
	const char *seconds = getenv("FUZZ_SECONDS");
	struct itimerspec budget = {};
	struct sigevent event = {
		.sigev_notify = SIGEV_SIGNAL,
		.sigev_signo = SIGUSR1,
	};
	timer_t timer;

	if (!seconds)
		return;
	budget.it_value.tv_sec = atol(seconds);
	if (timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer) ||
	    timer_settime(timer, 0, &budget, NULL))
		abort();
}
