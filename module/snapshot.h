/* SPDX-License-Identifier: GPL-2.0 */
/* The history, held still for one reader. */
#ifndef PEEMU_SNAPSHOT_H
#define PEEMU_SNAPSHOT_H

#include "sampler.h"

/* A sampler at rest that holds what @sampler's rings hold now, or NULL. */
struct peemu_sampler *peemu_sampler_copy(struct peemu_sampler *sampler);

#endif /* PEEMU_SNAPSHOT_H */
