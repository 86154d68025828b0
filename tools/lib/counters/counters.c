// SPDX-License-Identifier: MIT
/* The peemu_counters_*() calls: a group, and its totals at the last reset. */
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/counters/group.h"

/* Fits the longest name of an event. */
#define NAME_WIDTH 26

struct peemu_counters {
	unsigned long owner;
	uint64_t zero[PEEMU_MAX_COUNTERS];
	struct peemu_group group;
	struct peemu_plan plan;
};

/* A number for this thread. Unlike a pthread_t, it is new after a fork too. */
static PEEMU_TLS unsigned long self;
static PEEMU_TLS struct peemu_counters *own_cycles;
static pthread_key_t own_cycles_key;

static void forget_parent(void)
{
	self = 0;
	peemu_counters_close(own_cycles);
	own_cycles = NULL;
	pthread_setspecific(own_cycles_key, NULL);
}

static void end_thread(void *counters)
{
	own_cycles = NULL;
	peemu_counters_close(counters);
}

static void set_up(void)
{
	pthread_key_create(&own_cycles_key, end_thread);
	pthread_atfork(NULL, NULL, forget_parent);
}

struct peemu_counters *peemu_counters_open_plan(const struct peemu_plan *plan,
						bool borrow)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	static unsigned long threads;
	struct peemu_counters *counters = calloc(1, sizeof(*counters));
	int error;

	if (!counters) {
		peemu_out_of_memory();
		return NULL;
	}
	pthread_once(&once, set_up);
	if (!self)
		self = fetch_add(&threads, 1) + 1;
	counters->owner = self;
	counters->plan = *plan;
	if (!peemu_group_open(&counters->group, plan, borrow) &&
	    !peemu_counters_reset(counters))
		return counters;
	error = errno;
	peemu_counters_close(counters);
	errno = error;
	return NULL;
}

struct peemu_counters *peemu_counters_open(const char *events)
{
	struct peemu_plan plan;

	if (peemu_plan_make(&plan, events ?: PEEMU_DEFAULT_EVENTS))
		return NULL;
	return peemu_counters_open_plan(&plan, true);
}

void peemu_counters_close(struct peemu_counters *counters)
{
	if (!counters)
		return;
	peemu_group_close(&counters->group);
	free(counters);
}

unsigned int peemu_counters_size(const struct peemu_counters *counters)
{
	return counters->plan.nr;
}

const char *peemu_counters_name(const struct peemu_counters *counters,
				unsigned int index)
{
	return index < counters->plan.nr ? counters->plan.name[index] : NULL;
}

unsigned int peemu_counters_flags(const struct peemu_counters *counters)
{
	return (counters->group.kernel ? PEEMU_COUNTS_KERNEL : 0) |
	       (counters->group.direct ? PEEMU_READS_DIRECTLY : 0);
}

/* Another thread's registers are out of reach, but the kernel can be asked. */
PEEMU_INLINE bool read_totals(struct peemu_counters *counters, uint64_t *values)
{
	if (likely(counters->owner == self))
		return peemu_group_read(&counters->group, values);
	return counters->group.pid == getpid() &&
	       peemu_group_ask(&counters->group, values);
}

static int refuse(const struct peemu_counters *counters, uint64_t *values)
{
	memset(values, 0xff, counters->plan.nr * sizeof(*values));
	if (counters->group.pid != getpid())
		return peemu_fail(ECHILD,
				  "these counters are the parent process's; open new ones after fork()");
	return peemu_fail(EBUSY,
			  "events went uncounted: another tool took the counters, or the thread ran on a CPU with no PMU; free them or pin the thread, then reset");
}

int peemu_counters_reset(struct peemu_counters *counters)
{
	if (likely(read_totals(counters, counters->zero)))
		return 0;
	if (counters->group.pid == getpid())
		peemu_group_restart(&counters->group);
	if (read_totals(counters, counters->zero))
		return 0;
	return refuse(counters, counters->zero);
}

/* A function of its own, so that the usual read saves no registers for it. */
static PEEMU_NOINLINE int check_guard(struct peemu_counters *counters)
{
	if (counters->owner == self)
		peemu_group_check_guard(&counters->group);
	return 0;
}

int peemu_counters_read(struct peemu_counters *counters, uint64_t *values)
{
	unsigned int absent;
	size_t i;

	if (unlikely(!read_totals(counters, values)))
		return refuse(counters, values);

	/* A failed reset leaves no zero to count from. */
	if (unlikely(counters->zero[0] == PEEMU_ABSENT))
		return refuse(counters, values);
	for (i = counters->plan.nr; i--;)
		values[i] -= counters->zero[i];
	for (absent = counters->plan.absent; absent; absent &= absent - 1)
		values[__builtin_ctz(absent)] = PEEMU_ABSENT;
	return peemu_group_check_is_due(&counters->group) ?
		       check_guard(counters) :
		       0;
}

bool peemu_counters_ask(struct peemu_counters *counters, uint64_t *values)
{
	if (peemu_group_ask(&counters->group, values))
		return true;
	peemu_group_restart(&counters->group);
	return false;
}

int peemu_counters_print(struct peemu_counters *counters,
			 const uint64_t *values, FILE *out)
{
	const struct peemu_plan *plan = &counters->plan;
	uint64_t now[PEEMU_MAX_COUNTERS] = { 0 };
	unsigned int i;
	int ret = 0;

	if (!values) {
		ret = peemu_counters_read(counters, now);
		values = now;
	}
	for (i = 0; i < plan->nr; i++) {
		fprintf(out, "%*s = ", NAME_WIDTH, plan->name[i]);
		if (values[i] != PEEMU_ABSENT)
			fprintf(out, "%" PRIu64 "%s\n", values[i],
				counters->group.kernel ? " (kernel included)" :
							 "");
		else if (plan->absent >> i & 1)
			fputs("n/a (this core does not implement the event)\n",
			      out);
		else
			fputs("n/a (events went uncounted)\n", out);
	}
	return peemu_flush(out) ?: ret;
}

uint64_t peemu_cycles(void)
{
	uint64_t cycles = PEEMU_ABSENT;

	if (unlikely(!own_cycles)) {
		own_cycles = peemu_counters_open("cycles");
		if (!own_cycles)
			return PEEMU_ABSENT;
		pthread_setspecific(own_cycles_key, own_cycles);
	}
	peemu_counters_read(own_cycles, &cycles);
	return cycles;
}
