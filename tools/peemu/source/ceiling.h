/* SPDX-License-Identifier: GPL-2.0 */
/* The file in which peemu bench memory --save keeps the board's ceiling. */
#ifndef PEEMU_CEILING_H
#define PEEMU_CEILING_H

#include <stdio.h>
#include <uapi/peemuperf.h>

#include "common/rows/ceiling.h"

#define CEILING_VARIABLE "PEEMU_CEILING"
#define CEILING_FOLDER "/var/lib/peemu"
#define CEILING_FILE CEILING_FOLDER "/ceiling"

/* It is empty if the user wants no ceiling. */
const char *ceiling_path(void);
/* Writes @ceiling, with what identifies this board and the controller @ddr. */
void ceiling_write(FILE *out, const struct ceiling *ceiling,
		   const struct peemu_ddr_info *ddr);
/*
 * Returns what of the file holds for this board and @info, and gives @info the measured
 * bytes per count. The first call reads the file. If that is not used, the first call
 * whose @info counts memory traffic says why.
 */
struct ceiling ceiling_apply(struct peemu_info *info);

#endif /* PEEMU_CEILING_H */
