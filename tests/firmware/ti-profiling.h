/* SPDX-License-Identifier: GPL-2.0 */
/* What firmware takes from TI's profiling library. */
#ifndef TI_PROFILING_H
#define TI_PROFILING_H

#include <stdint.h>

void TaskRegisterId(int32_t id);
void mySwitch(const void *prev, const void *next);
extern uint32_t elemlog[], log_idx;

#endif /* TI_PROFILING_H */
