/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEEMU_PARAMS_H
#define PEEMU_PARAMS_H

#include <uapi/peemuperf.h>

#include "ddr/ddr.h"

/* Starts the module's sampler, which follows the parameters until the exit. */
int peemu_params_init(void);
void peemu_params_exit(void);

/* Changes all of these parameters, or none. Takes peemu_lock(). */
int peemu_params_set(struct peemu_settings *settings);

/* Why the last write was refused, or "". Needs peemu_lock(). */
const char *peemu_params_refusal(void);

/* As peemu_ddr_open(), for a tool's list of @events, with emifunits and emifbytes. */
struct peemu_ddr *peemu_params_open_ddr(const char *events,
					struct peemu_error *error);

#endif /* PEEMU_PARAMS_H */
