/* SPDX-License-Identifier: GPL-2.0 */
/*
 * These limits keep a report's time and memory in proportion to its file.
 * Documentation/reference/reports.rst states each.
 */
#ifndef REPORT_LIMITS_H
#define REPORT_LIMITS_H

#define MAX_PATHS (1U << 24)
#define MAX_DEPTH (1U << 22)

/* A thread counts once for each phase that is being summed. */
#define MAX_THREAD_ROWS (1U << 22)

/* These are searched one by one. */
#define MAX_OPEN_REGIONS 4096
#define MAX_FACTS 4096
#define MAX_PLACES 4096

/* Each takes a file descriptor. A board has one vDSO, or two. */
#define MAX_IMAGES 16

/* A name is repeated in every row and stack that has it. */
#define MAX_NAME 4096
#define MAX_DEMANGLED (16 * MAX_NAME)
/* This is CPU time. Real names take microseconds. */
#define MAX_DEMANGLING_US 30000

/*
 * A context switch goes to so many streams of its thread. Each exec starts a
 * new stream, so two hardly ever run at once.
 */
#define MAX_STREAMS_SWITCHED 8

#endif /* REPORT_LIMITS_H */
