/* SPDX-License-Identifier: GPL-2.0 */
/* The files of the command after "--", which the output must not replace. */
#ifndef COMMON_COMMAND_H
#define COMMON_COMMAND_H

#include <limits.h>

/* Finds the file that execvp() would run. Returns 0 or an errno. */
int find_command(const char *name, char path[PATH_MAX]);
/*
 * Tells outfile.h of every file that the command names, or has as its input.
 * @argv may be NULL.
 */
void protect_command_files(char **argv);

#endif /* COMMON_COMMAND_H */
