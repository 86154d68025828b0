/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Capstone is loaded when it is needed: its tables take longer to relocate
 * than most reports take to run.
 */
#ifndef REPORT_CAPSTONE_H
#define REPORT_CAPSTONE_H

#include <capstone/capstone.h>

struct capstone {
	typeof(cs_open) *open;
	typeof(cs_close) *close;
	typeof(cs_option) *option;
	typeof(cs_disasm_iter) *next;
};

/* NULL if Capstone is not installed, or lacks a function that we call. */
const struct capstone *capstone_load(void);

#endif /* REPORT_CAPSTONE_H */
