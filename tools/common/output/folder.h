/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The folder of peemu record -r. These return 0, or print a message and return
 * an exit status.
 */
#ifndef COMMON_FOLDER_H
#define COMMON_FOLDER_H

#include <limits.h>
#include <stdint.h>

/* Refuses a folder that holds runs, as peemu diff would mix them with ours. */
int folder_check(const char *folder);
/* It may exist already. */
int folder_make(const char *folder);
/* The path of run @number of @count. The names sort in the order of the runs. */
int folder_run_path(char path[PATH_MAX], const char *folder, uint64_t number,
		    uint64_t count);

#endif /* COMMON_FOLDER_H */
