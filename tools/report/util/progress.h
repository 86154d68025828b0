/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One line of progress on standard error, if that is a terminal and the work
 * has taken half a second.
 */
#ifndef REPORT_PROGRESS_H
#define REPORT_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

/* Reads the clock, so call it for each block and not for each record. */
void progress_show(const char *what, uint64_t done, uint64_t total);
/* Wipes the line. Call it before anything else is printed. */
void progress_clear(void);
/*
 * Hides the line while the output itself goes to the terminal. Returns the old
 * setting, so that a long pass which prints nothing can show the line meanwhile.
 */
bool progress_mute(bool mute);
/* Names the job that later passes belong to, such as the file that is written; or NULL. */
void progress_job(const char *name);

#endif /* REPORT_PROGRESS_H */
