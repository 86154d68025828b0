/* SPDX-License-Identifier: MIT */
/*
 * What libpeemu shares with the peemu command, besides <peemu.h>: a few helpers,
 * the PMUs, event plans, and the session through which a program is recorded.
 * The command includes no other header from here. This one is not installed.
 */
#ifndef LIB_SHARED_H
#define LIB_SHARED_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <sys/types.h>

#include <peemu.h>
#include <peemu/event-cores.h>

/* For what a signal handler, another thread or another process also touches. */
#define load_once(p) __atomic_load_n(p, __ATOMIC_RELAXED)
#define store_once(p, v) __atomic_store_n(p, v, __ATOMIC_RELAXED)
#define load_acquire(p) __atomic_load_n(p, __ATOMIC_ACQUIRE)
#define store_release(p, v) __atomic_store_n(p, v, __ATOMIC_RELEASE)
#define fetch_add(p, v) __atomic_fetch_add(p, v, __ATOMIC_SEQ_CST)
#define thread_fence() __atomic_thread_fence(__ATOMIC_SEQ_CST)

#if defined(__arm__) || defined(__aarch64__)
#define IS_ARM 1
#else
#define IS_ARM 0
#endif

#define PEEMU_PMU_DEVICES "/sys/bus/event_source/devices"
#define PEEMU_PARANOID "/proc/sys/kernel/perf_event_paranoid"

#define PEEMU_ERROR_LEN 256

/* The largest page of any kernel that we run on. */
#define PEEMU_MAX_PAGE (64U << 10)

/* Reads a short file, without its last newline. On failure @text is "". */
bool peemu_read_text(const char *path, char *text, size_t size);

/* Renumbers @fd to @first or above, if it can. Returns its number. */
int peemu_move_fd(int fd, int first);

/* These work between processes. The wait ends once *@word is not @seen. */
void peemu_futex_wait(uint32_t *word, uint32_t seen, unsigned int ms);
void peemu_futex_wake(uint32_t *word);

/* Whether peemu_ticks() reads a hardware timer. If not, it gives nanoseconds. */
bool peemu_has_timer(void);
/* Reads the ticks and CLOCK_MONOTONIC as close together as it can. */
void peemu_clock_pair(uint64_t *ticks, uint64_t *ns);
/* Measures the step of CLOCK_MONOTONIC, since clock_getres() always says 1 ns. */
uint32_t peemu_clock_step_ns(void);

/* The CPUs' PMUs as perf shows them, with or without the module: counters/pmu.c */

/* The most kinds of core in one system. */
#define PEEMU_MAX_PMUS 4

struct peemu_perf_pmu {
	struct peemu_pmu_id id; /* an unknown core gets the usual counters */
	uint32_t type; /* for perf_event_attr */
	uint32_t cycles; /* the code that selects the cycle counter */
	uint32_t max_code; /* the largest code that the driver passes on */
	/* If it covers several kinds of core, those that we know; else all NULL. */
	const struct peemu_core *kinds[PEEMU_MAX_PMUS];
	bool unknown_kind; /* it covers a further kind, too */
	char name[40]; /* in sysfs; empty if no driver covers the CPU */
	char cpus[128]; /* the list of CPUs that it covers */
};

/* Finds up to PEEMU_MAX_PMUS, and returns how many. */
unsigned int peemu_pmu_scan(struct peemu_perf_pmu *pmus);

/* Whether perf drives @cpu's PMU. If not, @pmu has only what its MIDR tells. */
bool peemu_pmu_of_cpu(unsigned int cpu, struct peemu_perf_pmu *pmu);

/* Whether some core that @pmu covers cannot be trusted to count @code. */
bool peemu_pmu_lacks(const struct peemu_perf_pmu *pmu, unsigned int code);

/* perf_event_open(2), close-on-exec. Sets @attr's size. Gives an fd or -errno. */
int peemu_perf_open(struct perf_event_attr *attr, pid_t pid, int cpu,
		    int leader);

/*
 * Count @code, or @pmu->cycles, for the calling thread. With @leader -1 it leads
 * a pinned group, and the caller enables it. Returns an fd or -errno; EOPNOTSUPP
 * or EINVAL may mean that the core needs @kernel. A read gives the structure
 * below, or nothing once the group has failed to get its counters.
 */
int peemu_pmu_open(uint32_t type, uint32_t code, bool kernel, int leader);

struct peemu_perf_reading {
	uint64_t nr;
	uint64_t enabled_ns;
	uint64_t running_ns;
	uint64_t value[PEEMU_MAX_COUNTERS + 1];
};

/* A plan is an event list, resolved for each kind of core: counters/plan.c */

#define PEEMU_DEFAULT_EVENTS "cycles,instructions"
#define PEEMU_EVENT_NAME_LEN 40

struct peemu_plan {
	uint32_t nr; /* of values in a reading */
	uint32_t absent; /* bit N: some core lacks event N, so it is not opened */
	uint32_t cycles; /* bit N: value N is the cycle count */
	uint32_t movable; /* every core can count cycles on an event counter too */
	uint32_t kernel; /* count the kernel's work too, if that is permitted */
	uint32_t counters; /* how many event counters every core has */
	uint32_t by_module; /* there is no PMU driver, so the module counts */
	uint32_t nr_pmus;
	struct {
		uint32_t type; /* for perf_event_attr */
		uint32_t code[PEEMU_MAX_COUNTERS];
	} pmu[PEEMU_MAX_PMUS];
	char name[PEEMU_MAX_COUNTERS][PEEMU_EVENT_NAME_LEN]; /* all different */
};

/* Where there is no PMU, a good list fails with ENODEV and a bad one EINVAL. */
int peemu_plan_make(struct peemu_plan *plan, const char *events);

struct peemu_event;

/*
 * Sets @names[@nr] to @base, or if that is NULL to the code, as in "r44". It adds
 * the mode, and a number if one of the names before it is the same.
 */
void peemu_name_value(char names[][PEEMU_EVENT_NAME_LEN], unsigned int nr,
		      const char *base, const struct peemu_event *event);

/* The event counters that @plan needs, and whether the cycle counter too. */
unsigned int peemu_plan_needs(const struct peemu_plan *plan, bool *cycles);

/*
 * As peemu_counters_open(). With @borrow, it asks peemu record for counters if
 * too few are free.
 */
struct peemu_counters *peemu_counters_open_plan(const struct peemu_plan *plan,
						bool borrow);

/*
 * Reads the raw totals, always by system call. If events went uncounted, this
 * restarts the counters, leaves @values alone and returns false.
 */
bool peemu_counters_ask(struct peemu_counters *counters, uint64_t *values);

/*
 * A session is the memory that peemu record shares with the programs that it
 * runs. The recorder owns it, so whatever a program wrote outlives the program.
 *
 * One memfd holds struct peemu_session, and then an area for each slot. An area
 * has two rings: one of control messages, and one of call events. A thread claims
 * a slot and is its only writer. The layout is the same on 32 and 64 bits.
 *
 * The thread writes data, and then stores a ring's head with release. The
 * recorder loads the head with acquire before it reads that data. When it has
 * read it, it stores the tail with release, and the thread loads the tail with
 * acquire before it writes there again.
 *
 * No program inherits the memfd. The recorder's own user opens it through /proc.
 * Others ask for one over an inherited socket, and each user gets their own.
 */

/* "PID:FD:INODE" of the recorder's memfd, then ":FD:INODE" of the socket. */
#define PEEMU_SESSION_ENV "PEEMU_RECORDER"

/* Raise this when the layout changes. */
#define PEEMU_SESSION_VERSION 2

#define PEEMU_ASAN_OPTION "verify_asan_link_order=0"

#define PEEMU_MAX_SLOTS 4096

#define PEEMU_AREA_ALIGN PEEMU_MAX_PAGE
#define PEEMU_MESSAGE_RING_SIZE PEEMU_AREA_ALIGN
/* The size of both rings together, once the large areas are all taken. */
#define PEEMU_SMALL_AREA PEEMU_AREA_ALIGN

enum peemu_slot_state {
	PEEMU_SLOT_FREE,
	PEEMU_SLOT_CLAIMED,
	PEEMU_SLOT_OPEN,
	PEEMU_SLOT_DONE,
};

/* The thread is in another PID namespace than the recorder. */
#define PEEMU_SLOT_FOREIGN 0x01
/* The process has begun to exit, and the stream holds the time of that. */
#define PEEMU_SLOT_EXITING 0x02
/* The thread has traced a function. */
#define PEEMU_SLOT_CALLS 0x04

/* The recorder writes the two tails, and frees the slot. */
struct peemu_slot {
	uint32_t head; /* low 32 bits of the address of the thread's next event */
	uint32_t base; /* the same for the start of its ring */
	uint32_t message_head; /* bytes of messages written so far */
	uint32_t unreported; /* dropped events that no REC_OP_LOST counts yet */
	uint32_t state; /* enum peemu_slot_state */
	uint32_t flags; /* PEEMU_SLOT_* */
	uint32_t pid;
	uint32_t tid;
	uint32_t space; /* the ID of the thread's address space */
	uint32_t lost; /* the sum of the stream's REC_OP_LOST; it saturates */
	uint64_t start_ns; /* when the slot was claimed */
	uint64_t waited_ns; /* how long the thread has waited for room */
	uint32_t tail; /* the ring offset of the first byte not yet saved */
	uint32_t message_tail; /* bytes of messages read so far */
} __attribute__((__aligned__(64)));

enum peemu_message_type {
	PEEMU_MESSAGE_STREAM, /* struct rec_stream, without IDs and clock rate */
	PEEMU_MESSAGE_OBJECT, /* struct rec_object and a path */
	PEEMU_MESSAGE_REGION, /* struct rec_region and a name */
	PEEMU_MESSAGE_WARNING, /* text for the user */
};

/* @size bytes follow, with no padding. The ring may wrap at any byte. */
struct peemu_message {
	uint32_t type;
	uint32_t size;
};

#define PEEMU_MAX_MESSAGE 8192

#define PEEMU_SESSION_FUNCTIONS 0x01
#define PEEMU_SESSION_PAUSED 0x02
#define PEEMU_SESSION_NO_WAIT 0x04
/* The program must use the session's plan, even if that is empty. */
#define PEEMU_SESSION_EVENTS 0x08

/* What went unrecorded, and why. */
enum peemu_missed {
	PEEMU_MISSED_THREAD, /* threads that had no slot or no memory */
	PEEMU_MISSED_EARLY, /* calls before libc had started */
	PEEMU_MISSED_LATE, /* calls after their thread's stream had closed */
	PEEMU_MISSED_SHARED, /* calls of a child with its parent's TLS */
	PEEMU_MISSED_DEEP, /* calls with no memory for their frame */
	PEEMU_MISSED_LIBRARY, /* libraries that call libc's empty hooks */
	PEEMU_MISSED_CONSTRUCTORS, /* libraries that did so while they loaded */
	PEEMU_NR_MISSED
};

struct peemu_layout {
	uint32_t ring_size; /* of a large area; a multiple of PEEMU_AREA_ALIGN */
	uint32_t nr_large; /* the large areas come first */
	uint32_t max_slots;
};

struct peemu_area {
	off_t offset;
	uint32_t messages_size;
	uint32_t ring_size;
};

struct peemu_session {
	/* Every version keeps these two in this place. */
	uint32_t version;
	uint32_t mismatched; /* set by a library of another version */

	uint32_t flags; /* PEEMU_SESSION_* */
	uint32_t depth; /* the deepest call to trace, or 0 for all */
	struct peemu_layout layout;
	uint32_t pid_namespace; /* the inode of the recorder's */
	uint32_t closed; /* the recorder has finished */
	uint32_t doorbell; /* a futex that a thread raises to wake the recorder */
	uint32_t rounds; /* a futex that counts the recorder's passes over the slots */
	uint32_t waiters; /* threads that wait for @rounds */
	uint32_t nr_slots; /* the highest slot ever claimed, plus one */
	uint32_t spaces; /* address spaces so far */
	uint32_t missed[PEEMU_NR_MISSED];
	uint32_t want_counters; /* event counters that the module should free */
	uint32_t want_cycles; /* it should free the cycle counter too */
	uint32_t asked; /* requests for counters so far */
	uint32_t answered; /* how many of them the recorder has acted on */
	struct peemu_plan plan; /* what calls and regions count */
	struct peemu_slot slot[PEEMU_MAX_SLOTS];
};

#define PEEMU_FIRST_AREA                                         \
	((sizeof(struct peemu_session) / PEEMU_AREA_ALIGN + 1) * \
	 PEEMU_AREA_ALIGN)

static inline struct peemu_area peemu_area(const struct peemu_layout *layout,
					   unsigned int slot)
{
	struct peemu_area area = { PEEMU_FIRST_AREA, PEEMU_MESSAGE_RING_SIZE,
				   layout->ring_size };
	bool small = slot >= layout->nr_large;

	area.offset += (off_t)(small ? layout->nr_large : slot) *
		       (area.messages_size + area.ring_size);
	if (small) {
		area.offset += (off_t)(slot - layout->nr_large) *
			       PEEMU_SMALL_AREA;
		area.messages_size = 2 * PEEMU_MAX_MESSAGE;
		area.ring_size = PEEMU_SMALL_AREA - area.messages_size;
	}
	return area;
}

/* The inode of this process's PID namespace, or 0. */
uint32_t peemu_pid_namespace(void);

/* Neither waits. A message with no descriptor has an @fd of -1. */
bool peemu_send_fd(int socket, int fd);
bool peemu_receive_fd(int socket, int *fd);

#endif /* LIB_SHARED_H */
