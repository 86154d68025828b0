/* SPDX-License-Identifier: GPL-2.0 */
/*
 * OpenCSD is loaded when it is needed: with the C++ library, it takes longer
 * to link than a small report takes to run.
 */
#ifndef IMPORT_OPENCSD_H
#define IMPORT_OPENCSD_H

#include <opencsd/c_api/opencsd_c_api.h>

#include "import.h"

struct opencsd {
	typeof(ocsd_create_dcd_tree) *create_dcd_tree;
	typeof(ocsd_destroy_dcd_tree) *destroy_dcd_tree;
	typeof(ocsd_dt_create_decoder) *dt_create_decoder;
	typeof(ocsd_dt_add_callback_mem_acc) *dt_add_callback_mem_acc;
	typeof(ocsd_dt_set_gen_elem_outfn) *dt_set_gen_elem_outfn;
	typeof(ocsd_dt_process_data) *dt_process_data;
};

/* NULL once it fails the import. */
const struct opencsd *opencsd_load(struct import *im);

/*
 * Some damaged packets crash OpenCSD: 1.3.3 takes an ETMv4 mispredict with a
 * stale iterator. Runs @decode, and returns false if it crashed. What OpenCSD
 * holds can then be neither used nor freed.
 */
bool opencsd_survives(void (*decode)(void *context), void *context);

#endif /* IMPORT_OPENCSD_H */
