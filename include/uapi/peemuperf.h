/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The interface of /dev/peemuperf: see Documentation/reference/device.rst.
 *
 * Every structure has the same layout for 32-bit and 64-bit programs. Times
 * are CLOCK_MONOTONIC nanoseconds, and strings end in a NUL.
 */
#ifndef _UAPI_PEEMUPERF_H
#define _UAPI_PEEMUPERF_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define PEEMU_DEVICE "/dev/peemuperf"

#define PEEMU_MIN_PERIOD_NS 50000ULL
#define PEEMU_MAX_PERIOD_NS 3600000000000ULL
#define PEEMU_MIN_BUFFER (4U << 10)
#define PEEMU_MAX_BUFFER (64U << 20)

/* A CPU's values: cycles, then the events. */
#define PEEMU_MAX_VALUES 16
/* The DDR's values: its events, then its clock where it has one. */
#define PEEMU_MAX_DDR_VALUES 8
#define PEEMU_NAME_LEN 40
#define PEEMU_TEXT_LEN 256
#define PEEMU_LABEL_LEN 112
#define PEEMU_REFUSAL_LEN 512

/*
 * Whether a value is counted, and if not, why. <peemu/reasons.h> has words. The
 * user has not chosen the states after PEEMU_STATE_OFFLINE, and those from
 * PEEMU_STATE_DEAD to PEEMU_STATE_FAILED are faults of the board.
 */
enum peemu_state {
	PEEMU_STATE_COUNTING,
	PEEMU_STATE_OFF,
	PEEMU_STATE_OFFLINE,
	PEEMU_STATE_NO_EVENT,
	PEEMU_STATE_BUSY,
	PEEMU_STATE_BORROWED,
	PEEMU_STATE_DEAD,
	PEEMU_STATE_NO_PMU,
	PEEMU_STATE_NO_DRIVER,
	PEEMU_STATE_WAITING,
	PEEMU_STATE_FAILED,
	PEEMU_STATE_CYCLES_ONCE,
};

enum peemu_backend {
	PEEMU_BACKEND_NONE,
	PEEMU_BACKEND_PERF,
	PEEMU_BACKEND_DIRECT,
};

/* Why perf does not drive a CPU's PMU. */
enum peemu_driver {
	PEEMU_DRIVER_PRESENT,
	PEEMU_DRIVER_NO_OPTION,
	PEEMU_DRIVER_NO_NODE,
	PEEMU_DRIVER_NO_MATCH,
	PEEMU_DRIVER_NOT_BOUND,
	PEEMU_DRIVER_OTHER_CPUS,
};

enum peemu_record_type {
	PEEMU_RECORD_CPU = 1,
	PEEMU_RECORD_DDR,
	PEEMU_RECORD_MARK,
	PEEMU_RECORD_SYNC,
	PEEMU_RECORD_THREAD,
	PEEMU_RECORD_SWITCH,
	PEEMU_RECORD_STACK,
};

/* Starts each record. @size includes the header and is a multiple of 8. */
struct peemu_header {
	__u16 type;
	__u16 size;
	__u32 lost; /* records of this stream dropped just before this one */
	__u64 time_ns;
};

/* The stream's baseline: there is nothing to subtract from it. */
#define PEEMU_SAMPLE_FIRST 0x01
/* Taken because the sampler or its CPU is stopping, not by the timer. */
#define PEEMU_SAMPLE_LAST 0x02
/* The CPU was offline, or the system asleep, since the previous sample. */
#define PEEMU_SAMPLE_GAP 0x04
/* Something else wiped or changed the counters; they were set up again. */
#define PEEMU_SAMPLE_RESET 0x08
/* This sample fired evtrigger. */
#define PEEMU_SAMPLE_TRIGGER 0x10

/**
 * struct peemu_sample - the totals of one CPU, or of all DDR controllers
 * @header: PEEMU_RECORD_CPU or PEEMU_RECORD_DDR
 * @period: the sample was due at start_ns + @period * period_ns, or with
 *	PEEMU_CONFIG_JITTER less than a period later. It rises within a stream.
 *	Periods left out were missed, but for header.lost of them, and those of a
 *	PEEMU_SAMPLE_GAP.
 * @cpu: where it was taken. DDR samples are one stream, whatever their CPU.
 * @flags: PEEMU_SAMPLE_*, including those of the lost samples
 * @absent: bit N says that value N was not counted for all of the time since
 *	the stream's previous record, so the difference is not its count
 * @overflow: the bits of @absent whose cause is a wrap that went unseen
 * @late_ns: how late its timer ran, saturating
 * @pid: the thread that was running
 * @comm: and its name, which is not text to be trusted
 * @value: running totals, which never fall
 *
 * If header.size leaves room after the values, a struct peemu_location follows.
 */
struct peemu_sample {
	struct peemu_header header;
	__u64 period;
	__u16 cpu;
	__u16 flags;
	__u16 absent;
	__u16 overflow;
	__u32 late_ns;
	__u32 pid;
	char comm[16];
	__u64 value[];
};

/* The timer interrupted user code, and not the kernel. */
#define PEEMU_LOCATION_USER 0x01
/* The code is AArch32. With the next flag, it is Thumb. */
#define PEEMU_LOCATION_32BIT 0x02
#define PEEMU_LOCATION_THUMB 0x04
/* A softirq was running, perhaps for another thread than the sample's. */
#define PEEMU_LOCATION_SOFTIRQ 0x08
/*
 * Only with PEEMU_SAMPLE_TRIGGER: a handler of a timer or of an interrupt kept our
 * timer waiting, and has returned. @pc is the handler, and the thread had no part.
 */
#define PEEMU_LOCATION_HANDLER 0x10
#define PEEMU_LOCATION_INTERRUPT \
	(PEEMU_LOCATION_SOFTIRQ | PEEMU_LOCATION_HANDLER)
/* The CPU's struct peemu_stack, after the blocks of this period, is this sample's. */
#define PEEMU_LOCATION_STACK 0x20
/*
 * The sample's thread has run without a switch since the CPU's previous sample, so
 * all the counts are its own. It gets no thread record for them, but has had one.
 */
#define PEEMU_LOCATION_NO_SWITCH 0x40
/* The sample was timed with PEEMU_CONFIG_JITTER. */
#define PEEMU_LOCATION_JITTER 0x80

/**
 * struct peemu_location - the code that a sample interrupted
 * @pc: its program counter; 0 if the timer did not take this sample
 * @pid: the process of the sample's thread, as the tool sees it. In the module's
 *	history, its ID in the initial PID namespace.
 * @flags: PEEMU_LOCATION_*
 */
struct peemu_location {
	__u64 pc;
	__u32 pid;
	__u32 flags;
};

#define PEEMU_STACK_KERNEL_FRAMES 128
#define PEEMU_STACK_USER_FRAMES 256
#define PEEMU_STACK_MEMORY 32768

/* The thread has user code, whose registers are given. */
#define PEEMU_STACK_USER 0x01
/* That code is AArch32. With the next flag, it is Thumb. */
#define PEEMU_STACK_32BIT 0x02
#define PEEMU_STACK_THUMB 0x04
/* The kernel has more callers than could be given. */
#define PEEMU_STACK_KERNEL_CUT 0x08

/**
 * struct peemu_stack_head - the registers of a stack, and the size of its parts
 * @pc: where user code entered the kernel; 0 if the sample is of user code
 * @sp: its stack pointer
 * @lr: its link register
 * @fp: its frame pointer: x29, or r11
 * @r7: the frame pointer of Thumb code
 * @r12: where some system call wrappers keep r7
 * @kernel_lr: on arm64, the kernel's link register. If it is in another function
 *	than the sample and is not the first caller, it is the caller of a leaf.
 * @culprit: with PEEMU_SAMPLE_TRIGGER, the kernel function that the log names
 * @size: how many bytes from @sp on were copied
 * @nr_kernel: how many of the kernel's callers there are
 * @nr_frames: how many frame records there are
 * @flags: PEEMU_STACK_*
 */
struct peemu_stack_head {
	__u64 pc;
	__u64 sp;
	__u64 lr;
	__u64 fp;
	__u32 r7;
	__u32 r12;
	__u64 kernel_lr;
	__u64 culprit;
	__u16 size;
	__u16 nr_kernel;
	__u16 nr_frames;
	__u16 flags;
};

/* An AArch64 frame record. The next one is at @fp. */
struct peemu_frame {
	__u64 fp;
	__u64 lr;
};

/**
 * struct peemu_stack - the latest stack of one CPU, which the reader keeps
 * @head: says which of the rest is valid
 * @kernel: return addresses, innermost first, in the last @head.nr_kernel places
 * @frame: the same for user frame records. The first was at @head.fp.
 * @memory: a byte of the user's stack is at its address modulo the size
 *
 * It starts as zeros, and only the blocks that change are sent. So the arrays are
 * filled from their ends, where the outer frames stay in place. Pointer
 * authentication codes are removed from all but @memory.
 */
struct peemu_stack {
	struct peemu_stack_head head;
	__u64 kernel[PEEMU_STACK_KERNEL_FRAMES];
	struct peemu_frame frame[PEEMU_STACK_USER_FRAMES];
	__u8 memory[PEEMU_STACK_MEMORY];
};

#define PEEMU_BLOCK_SIZE 64
/* Set the whole stack to zeros, before this block. It limits what a loss can harm. */
#define PEEMU_BLOCK_CLEAR 0x01

/**
 * struct peemu_stack_block - a change to a CPU's struct peemu_stack
 * @header: PEEMU_RECORD_STACK; its time is that of the sample. None is ever lost.
 * @period: of that sample
 * @cpu: where it was taken
 * @index: @data goes to this many times PEEMU_BLOCK_SIZE bytes from the start
 * @flags: PEEMU_BLOCK_*
 * @data: the new bytes
 */
struct peemu_stack_block {
	struct peemu_header header;
	__u64 period;
	__u16 cpu;
	__u16 index;
	__u32 flags;
	__u64 data[PEEMU_BLOCK_SIZE / 8];
};

/* A label written to /proc/driver/peemuperf/mark. */
struct peemu_mark {
	struct peemu_header header;
	char label[PEEMU_LABEL_LEN];
};

/* One of the threads that PEEMU_IOC_TARGET asked for. */
#define PEEMU_THREAD_TARGET 0x01
/* The CPU's idle task. */
#define PEEMU_THREAD_IDLE 0x02
/* The thread is exiting. It may still get a record or two. */
#define PEEMU_THREAD_EXITED 0x04
/*
 * The ring was full, so these are the counts of several threads, which may be
 * from earlier periods. They are all targets, or none is. The IDs are 0.
 */
#define PEEMU_THREAD_UNKNOWN 0x08
/* An estimate: the thread was found running at a timer, not at a switch. */
#define PEEMU_THREAD_SAMPLED 0x10

/**
 * struct peemu_thread_counts - what one thread counted on one CPU in one period
 * @header: PEEMU_RECORD_THREAD; its time is when the thread last ran
 * @period: the counts are part of the CPU's first sample of this period or later.
 *	The records of a sample add up to it. A thread may have several.
 * @begin_ns: when the thread first ran in this record
 * @run_ns: how long it ran between those two times
 * @start_ns: when the thread was created. With @id, this tells it from all others.
 * @process_start_ns: and this, with @process_id, its process. It is 0 in the rare
 *	record of a thread that has been reaped, as are @tid, @pid and @process.
 * @id: its ID in the initial PID namespace
 * @process_id: its process's ID there
 * @tid: its ID as the tool sees it; 0 if it is outside the tool's namespace
 * @pid: its process's ID as the tool sees it
 * @switches: how often it left the CPU
 * @cpu: where it ran
 * @flags: PEEMU_THREAD_*
 * @absent: bit N says that value N was not counted for all of @run_ns
 * @reserved: 0
 * @comm: its name when it last ran, which is not text to be trusted
 * @process: the name of its process's first thread, at @begin_ns
 * @value: the counts, in the order of a CPU's sample. They are not running totals.
 */
struct peemu_thread_counts {
	struct peemu_header header;
	__u64 period;
	__u64 begin_ns;
	__u64 run_ns;
	__u64 start_ns;
	__u64 process_start_ns;
	__u32 id;
	__u32 process_id;
	__u32 tid;
	__u32 pid;
	__u32 switches;
	__u16 cpu;
	__u16 flags;
	__u32 absent;
	__u32 reserved;
	char comm[16];
	char process[16];
	__u64 value[];
};

/* From the header's time on, this thread runs on @cpu. The idle task's IDs are 0. */
struct peemu_switch {
	struct peemu_header header;
	__u64 start_ns; /* these two are as in struct peemu_thread_counts */
	__u32 id;
	__u32 cpu;
};

/*
 * No sample, thread record or stack block of @period or earlier will follow, but
 * for the baseline of a CPU that comes online for the first time. All ones after
 * the last record.
 */
struct peemu_sync {
	struct peemu_header header;
	__u64 period;
};

/* A read() needs room for the largest record. */
#define PEEMU_MIN_READ 256
/* With PEEMU_CONFIG_THREADS, that record is larger. */
#define PEEMU_MIN_THREAD_READ 512

/* Free the cycle counter too, for the caller's own perf events. */
#define PEEMU_CONFIG_SPARE_CYCLES 0x01
/*
 * Move the samples slowly back and forth within their periods, so that they keep no
 * step with periodic work. An interval then differs from the period by 1/16.
 */
#define PEEMU_CONFIG_JITTER 0x02
/* Fail with ENOMEM unless three quarters of the memory for rings would be left. */
#define PEEMU_CONFIG_LEAVE_ROOM 0x04
/* Give PEEMU_RECORD_THREAD records. Each flag below implies this one. */
#define PEEMU_CONFIG_THREADS 0x10
/* Give a PEEMU_RECORD_SWITCH for each context switch. */
#define PEEMU_CONFIG_SWITCHES 0x20
/* Allow PEEMU_IOC_OWN_COUNTS. */
#define PEEMU_CONFIG_OWN_COUNTS 0x40
/*
 * Follow no switches, and look each millisecond which thread runs. The start
 * sets this flag if the kernel has no tracepoints.
 */
#define PEEMU_CONFIG_SAMPLED 0x80
/* Give each CPU's samples a struct peemu_location. The hrtimer takes them all. */
#define PEEMU_CONFIG_PROFILE 0x100
/* With that: give PEEMU_RECORD_STACK records too. */
#define PEEMU_CONFIG_STACKS 0x200

#define PEEMU_CONFIG_ANY_THREADS 0x3f0

/* The bytes of a CPU's other rings, if its ring of samples has @buffer. */
#define PEEMU_THREAD_RING(buffer) \
	((buffer) + ((buffer) < (256U << 10) ? (buffer) : 256U << 10))
#define PEEMU_STACK_RING(buffer) (3 * (buffer) + (128U << 10))

/* The bytes of all of one CPU's rings, with these PEEMU_CONFIG_* @flags. */
#define PEEMU_CPU_RINGS(buffer, flags)                                        \
	((buffer) + ((flags)&PEEMU_CONFIG_SWITCHES ? (buffer) : 0) +          \
	 ((flags)&PEEMU_CONFIG_ANY_THREADS ? PEEMU_THREAD_RING(buffer) : 0) + \
	 ((flags)&PEEMU_CONFIG_STACKS ? PEEMU_STACK_RING(buffer) : 0))

/**
 * struct peemu_config - a tool's own sampler
 * @period_ns: the period, or 0 for the module's
 * @batch_ns: poll() and read() wait for this much time's samples, or for half
 *	of the buffer; 0 wakes them each period
 * @buffer: bytes of ring for each stream of samples, or 0 for 256 KiB
 * @flags: PEEMU_CONFIG_*
 * @spare: event counters to keep free for the caller's own perf events
 * @reserved: 0
 * @events: as evlist, or empty for the module's
 * @cpus: as evcpus, or empty for the module's
 * @error: on failure, the cause and the remedy in words
 */
struct peemu_config {
	__u64 period_ns;
	__u64 batch_ns;
	__u32 buffer;
	__u32 flags;
	__u32 spare;
	__u32 reserved;
	char events[PEEMU_TEXT_LEN];
	char cpus[PEEMU_TEXT_LEN];
	char error[PEEMU_TEXT_LEN];
};

/* The board has a known controller, even if emifcnt is 0. */
#define PEEMU_DDR_PRESENT 0x01
/* @bytes is deduced, not documented or set by the user. */
#define PEEMU_DDR_ESTIMATE 0x02
/* The driver loses counts at each read, so they are all estimates. */
#define PEEMU_DDR_INEXACT 0x04
/* The counters missed known traffic, so their values are absent. */
#define PEEMU_DDR_DEAD 0x08
/* Another tool counts other DDR events now, so these values are absent. */
#define PEEMU_DDR_BORROWED 0x10

/**
 * struct peemu_ddr_info - what the DDR samples hold
 * @flags: PEEMU_DDR_*. The tools use 0x4000 and 0x8000 in recordings.
 * @nr_values: values in a sample; 0 while DDR counting is off
 * @units: controllers that each value sums
 * @bytes: bytes per read or write count, or 0 if unknown
 * @controller: its name
 * @name: of each value: ddr_reads, ddr_writes, ddr_busy_cycles, ddr_cycles...
 *	One that counts a single master ends in "@0xNN", or in a name such as "@gpu".
 */
struct peemu_ddr_info {
	__u32 flags;
	__u32 nr_values;
	__u32 units;
	__u32 bytes;
	char controller[PEEMU_NAME_LEN];
	char name[PEEMU_MAX_DDR_VALUES][PEEMU_NAME_LEN];
};

/**
 * struct peemu_rotation - how values take turns on too few counters
 * @row_periods: how many periods a reader should join into one row, or 0. The
 *	module only keeps this.
 * @turns: set by the module; 0 if nothing rotates. Periods 1 to @turns are a round,
 *	and so on. Each group is counted in at least one period of each round, in an
 *	order that changes from round to round.
 * @group: for each of a CPU's values: 0 if it is always counted, or else its
 *	group, from 1 on. The first value is cycles, and never rotates.
 * @ddr_group: the same for the DDR's values; set by the module
 *
 * A value is absent in a sample or a thread record while it is not its turn.
 */
struct peemu_rotation {
	__u32 row_periods;
	__u32 turns;
	__u8 group[PEEMU_MAX_VALUES];
	__u8 ddr_group[PEEMU_MAX_DDR_VALUES];
};

/**
 * struct peemu_events - more about the events of a tool's sampler
 * @rotation: the groups. A value that gets no counter is absent, as always.
 * @ddr: up to 7 events as in emiflist, or empty for the module's. An EMIF that has
 *	too few counters takes them in pairs, in this order.
 * @error: on failure, the cause and the remedy in words
 */
struct peemu_events {
	struct peemu_rotation rotation;
	char ddr[PEEMU_TEXT_LEN];
	char error[PEEMU_TEXT_LEN];
};

/**
 * struct peemu_info - describes a sampler's records
 * @period_ns: the period
 * @start_ns: the deadline of period 0
 * @start_real_ns: @start_ns as CLOCK_REALTIME, by the clock as it is set now
 * @trigger_ns: when evtrigger fired, or 0
 * @resolution_ns: the length of one tick of the clock
 * @nr_cpus: the highest possible CPU number, plus one
 * @nr_values: values in a CPU's sample
 * @borrowed: how many of the module's values read n/a for the tools' sake
 * @name: of each value, all different. The first is "cycles".
 * @trigger: evtrigger, or empty
 * @ddr: the DDR samples
 * @rotation: which values take turns
 */
struct peemu_info {
	__u64 period_ns;
	__u64 start_ns;
	__u64 start_real_ns;
	__u64 trigger_ns;
	__u32 resolution_ns;
	__u32 nr_cpus;
	__u32 nr_values;
	__u32 borrowed;
	char name[PEEMU_MAX_VALUES][PEEMU_NAME_LEN];
	char trigger[64];
	struct peemu_ddr_info ddr;
	struct peemu_rotation rotation;
};

/* The first release's structure ended after three DDR names. That size works too. */
#define PEEMU_INFO_SIZE_1 928

/* The module never sets 0x4000 and 0x8000: the tools use them in recordings. */
#define PEEMU_CPU_SAMPLED 0x01
#define PEEMU_CPU_ONLINE 0x02
#define PEEMU_CPU_HAS_CEID 0x04
/* Cpufreq changes the clock, and @khz is the highest that it can choose. */
#define PEEMU_CPU_CPUFREQ 0x08
/* The module never sets 0x4000 and 0x8000. Tools use them in recordings. */

/**
 * struct peemu_cpu_info - one CPU; all 0 for one that has not been online
 * @cpu: set by the caller, below nr_cpus
 * @flags: PEEMU_CPU_*
 * @ceid: PMCEID, events 0x00 to 0x3f
 * @ceid_ext: PMCEID, events 0x4000 to 0x403f
 * @midr: the core's ID register
 * @version: the PMU's, as in <peemu/events.h>
 * @counters: how many it has, besides cycles
 * @khz: its clock, measured on known work, or 0; see PEEMU_CPU_CPUFREQ
 * @backend: enum peemu_backend
 * @driver: enum peemu_driver
 * @core: "Cortex-A8", or "unknown"
 * @pmu: the name of perf's PMU, or empty
 * @code: each value's event on this core
 * @state: each value's enum peemu_state
 */
struct peemu_cpu_info {
	__u32 cpu;
	__u32 flags;
	__u64 ceid;
	__u64 ceid_ext;
	__u32 midr;
	__u32 version;
	__u32 counters;
	__u32 khz;
	__u32 backend;
	__u32 driver;
	char core[PEEMU_NAME_LEN];
	char pmu[PEEMU_NAME_LEN];
	__u16 code[PEEMU_MAX_VALUES];
	__u8 state[PEEMU_MAX_VALUES];
};

/**
 * struct peemu_settings - new values for some of the module's parameters
 * @text: "NAME=VALUE" and a NUL for each; the rest is 0
 * @error: on a refusal, the parameter, the cause and the remedy in words
 */
struct peemu_settings {
	char text[4096];
	char error[PEEMU_REFUSAL_LEN];
};

enum peemu_target_type {
	PEEMU_TARGET_PROCESS, /* all threads of the process that has the thread @id */
	PEEMU_TARGET_THREAD,
	PEEMU_TARGET_EXEC, /* the process @id, from its next exec on; only one */
	PEEMU_TARGET_CGROUP, /* @id is a descriptor of a folder of cgroup version 2 */
};

#define PEEMU_MAX_TARGETS 64

/* A target includes the children made after the start, or the cgroups below. */
struct peemu_target {
	__u32 type;
	__s32 id;
};

/**
 * struct peemu_own_counts - one thread's running totals, on all CPUs
 * @start_ns: when the thread was created
 * @run_ns: how long it has run
 * @value: in the order of a CPU's sample
 * @gaps: rises whenever that value was not counted for some of the time
 */
struct peemu_own_counts {
	__u64 start_ns;
	__u64 run_ns;
	__u64 value[PEEMU_MAX_VALUES];
	__u32 gaps[PEEMU_MAX_VALUES];
};

/* Descriptors from perf_event_open(). A negative one stands for a value of 0. */
struct peemu_perf_fds {
	__u32 nr;
	__s32 fd[PEEMU_MAX_VALUES];
};

/* The CLOCK_MONOTONIC time of a reading, and a total for each of those events. */
struct peemu_perf_counts {
	__u64 time_ns;
	__u64 value[PEEMU_MAX_VALUES];
};

/* The kernel's name for an address: "name+0x1c/0x80", then " [module]" if it has one. */
struct peemu_symbol {
	__u64 address;
	char text[1016];
};

/* A structure's size is in its ioctl's number: another version gets ENOTTY. */
#define PEEMU_IOC_MAGIC 0xb9

/* Start this file's sampler. It ends when the file closes. */
#define PEEMU_IOC_START _IOWR(PEEMU_IOC_MAGIC, 1, struct peemu_config)
/* Take a last sample and stop. read() gives what is left, then 0. */
#define PEEMU_IOC_STOP _IO(PEEMU_IOC_MAGIC, 2)
/* Instead of START: read() gives a copy of the module's history, then 0. */
#define PEEMU_IOC_HISTORY _IO(PEEMU_IOC_MAGIC, 3)
/* Let go of the history that evtrigger holds, and wait for the next event. */
#define PEEMU_IOC_REARM _IO(PEEMU_IOC_MAGIC, 4)
/* Before START or HISTORY, these two describe the module's own sampler. */
#define PEEMU_IOC_INFO _IOR(PEEMU_IOC_MAGIC, 5, struct peemu_info)
#define PEEMU_IOC_CPU_INFO _IOWR(PEEMU_IOC_MAGIC, 6, struct peemu_cpu_info)
/* Change all of these parameters, or none. It needs CAP_SYS_ADMIN. */
#define PEEMU_IOC_SET _IOWR(PEEMU_IOC_MAGIC, 7, struct peemu_settings)
/* Before START: flag these threads' records. It implies PEEMU_CONFIG_THREADS. */
#define PEEMU_IOC_TARGET _IOW(PEEMU_IOC_MAGIC, 8, struct peemu_target)
/* The calling thread's totals, from its first such call on. */
#define PEEMU_IOC_OWN_COUNTS _IOR(PEEMU_IOC_MAGIC, 9, struct peemu_own_counts)
/* Looks an address up in kallsyms. For one with no name, @text has no "+". */
#define PEEMU_IOC_SYMBOL _IOWR(PEEMU_IOC_MAGIC, 10, struct peemu_symbol)
/*
 * After START: from now on copy AArch64 stacks too, for code with no frame records.
 * The argument is 0 for all programs, or the size of one program's code, which is
 * endcode less startcode in /proc/PID/stat. A few other programs may be copied too.
 */
#define PEEMU_IOC_COPY_STACKS _IO(PEEMU_IOC_MAGIC, 11)
/* Before START: allows more events than there are counters, and chooses the DDR's. */
#define PEEMU_IOC_EVENTS _IOWR(PEEMU_IOC_MAGIC, 12, struct peemu_events)
/*
 * Instead of START: binds the file to perf events of the calling thread. They must be
 * pinned, and not inherited. From then on the file serves only the next call.
 */
#define PEEMU_IOC_BIND _IOW(PEEMU_IOC_MAGIC, 13, struct peemu_perf_fds)
/* For that thread alone. It fails with ENODATA while the events have no counters. */
#define PEEMU_IOC_READ_BOUND _IOR(PEEMU_IOC_MAGIC, 14, struct peemu_perf_counts)

#endif /* _UAPI_PEEMUPERF_H */
