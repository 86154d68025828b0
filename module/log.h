/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEEMU_LOG_H
#define PEEMU_LOG_H

#include "sampler.h"

/* Logs @sampler's periods from now on; NULL stops the log. */
void peemu_log_follow(struct peemu_sampler *sampler);

/* For a sampler's notify: prints a line if one is due. */
void peemu_log_update(struct peemu_sampler *sampler);

#endif /* PEEMU_LOG_H */
