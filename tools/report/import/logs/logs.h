/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The importers of traces that are one file. elemlog.c gets calls from
 * elemlog-dump.c. ds5.c and pctrace.c get a line for each instruction, and leave
 * it to a flow to find the calls.
 */
#ifndef IMPORT_LOGS_H
#define IMPORT_LOGS_H

#include "report/import/calls/itrace.h"

/* These test a file's first INPUT_WINDOW bytes, which they may overwrite. */
bool is_elemlog_raw(const char *head, size_t size);
bool is_elemlog_text(char *head);
bool is_ds5(char *head);
bool is_pctrace(char *head);

void import_elemlog(struct input *in);
void import_ds5(struct input *in);
void import_pctrace(struct input *in);

#endif /* IMPORT_LOGS_H */
