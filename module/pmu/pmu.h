/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each CPU's hardware counters, which run free and which samplers share.
 *
 * pmu.c chooses a backend for each CPU, and hands out a counter only once it
 * has counted known work. The backends are perf.c, which borrows counters from
 * perf, and direct.c, for a CPU that has no PMU driver. node.c finds out from
 * the device tree why there is no driver. bound.c reads a program's own perf
 * events for it, in the way of perf.c.
 *
 * Calls that sleep are made under peemu_lock(), for an online CPU.
 */
#ifndef PEEMU_PMU_H
#define PEEMU_PMU_H

#include <linux/percpu.h>
#include <linux/types.h>
#include <peemu/event-cores.h>
#include <uapi/peemuperf.h>

/* Stands for the cycle counter; it is wider than any event's code. */
#define PEEMU_CODE_CYCLES 0x10000
/* Added to an event's code, these count one mode only. They need PMUv2. */
#define PEEMU_CODE_USER 0x20000
#define PEEMU_CODE_KERNEL 0x40000
/* The counter's event will change, so it cannot be shared. */
#define PEEMU_CODE_ROTATES 0x80000

struct perf_event;
struct peemu_pmu;

struct peemu_counter {
	union {
		/* The perf backend's. */
		struct {
			struct perf_event *event;
			/* While the driver has it at @index, this is its register. */
			unsigned int number;
			int index, failed_index;
			u32 filter; /* the driver's filter bits for both modes */
		};
		/* The direct backend's. */
		struct {
			u64 total;
			u32 last;
		};
	};
	u32 code;
	unsigned int users;
};

/*
 * A total that never falls, while counters come and go. It is @offset plus
 * the count of @counter, if any, and changes on the counter's CPU only.
 */
struct peemu_counter_ref {
	struct peemu_counter *counter;
	u64 offset;
};

struct peemu_backend_ops {
	/* These two may sleep. Add returns an enum peemu_state. */
	int (*add)(struct peemu_pmu *pmu, struct peemu_counter *counter);
	void (*remove)(struct peemu_pmu *pmu, struct peemu_counter *counter);
	/*
	 * On the PMU's CPU, with interrupts off: store the totals of @count
	 * references, and return a mask of those that are not counting.
	 */
	unsigned int (*read)(struct peemu_pmu *pmu,
			     const struct peemu_counter_ref *ref,
			     unsigned int count, u64 *total);
	/*
	 * Likewise: has a counter that was got for PEEMU_CODE_ROTATES count @code
	 * from now on, and stores its count. -EAGAIN asks for a new counter, and
	 * -EOPNOTSUPP says that none would serve.
	 */
	int (*retype)(struct peemu_pmu *pmu, struct peemu_counter *counter,
		      u32 code, u64 *count);
};

enum peemu_health {
	PEEMU_UNTRIED,
	PEEMU_ALIVE,
	PEEMU_DEAD
};

struct peemu_pmu {
	const struct peemu_backend_ops *ops;
	u32 resets; /* times that the registers were found wiped */
	unsigned int cpu;
	struct peemu_pmu_id id;
	u32 khz; /* measured on known work, or 0 */
	u32 top_khz; /* cpufreq's highest clock, or 0 without cpufreq */
	enum peemu_backend backend;
	enum peemu_driver driver;
	enum peemu_state state; /* why there is no backend */
	enum peemu_health cycles_health, events_health;
	u32 dead_code; /* an event that failed its trial while another passed, or 0 */
	u64 retry_ns; /* when those that failed may be tried again */
	char name[PEEMU_NAME_LEN];
	/* The cycle counter first. */
	struct peemu_counter counter[PEEMU_MAX_VALUES];
};

/* Whether the PMU has the registers of ARMv7 or ARMv8. */
static inline bool peemu_has_registers(const struct peemu_pmu_id *id)
{
	return id->version != PEEMU_PMU_NONE && id->version != PEEMU_PMU_ARM11;
}

struct peemu_pmu *peemu_pmu(unsigned int cpu);

/* Identifies the core and chooses its backend, without touching a counter. */
void peemu_pmu_probe(unsigned int cpu, bool allow_direct);

/* Takes a free counter for @code. Returns an enum peemu_state. */
int peemu_pmu_get(struct peemu_pmu *pmu, u32 code,
		  struct peemu_counter **taken);
/* Takes another reference to a counter that is in use. */
static inline void peemu_pmu_share(struct peemu_counter *counter)
{
	counter->users++;
}

void peemu_pmu_put(struct peemu_pmu *pmu, struct peemu_counter *counter);

/*
 * Tries the event counters on known work: one of @count codes, where not
 * negative, must count it. A pass is final, and a failure holds for two
 * seconds. Returns the enum peemu_state that prevents a try.
 */
int peemu_pmu_prove(struct peemu_pmu *pmu, const int *code, unsigned int count);

int peemu_pmu_init(void);
void peemu_pmu_exit(void);

#endif /* PEEMU_PMU_H */
