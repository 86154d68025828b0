/* SPDX-License-Identifier: GPL-2.0 */
/*
 * OpenCSD is loaded when it is needed: with the C++ library, it takes longer
 * to link than a small report takes to run.
 */
#ifndef IMPORT_OPENCSD_H
#define IMPORT_OPENCSD_H

#include <opencsd/c_api/opencsd_c_api.h>

#include "report/import/import.h"

/* As ocsd_get_version() gives it. */
#define OPENCSD_VERSION(major, minor, patch) \
	((major) << 16 | (minor) << 8 | (patch))

struct opencsd {
	/* Of the loaded library, which need not be that of the headers. */
	uint32_t version;

	typeof(ocsd_get_version) *get_version;
	typeof(ocsd_create_dcd_tree) *create_dcd_tree;
	typeof(ocsd_dt_create_decoder) *dt_create_decoder;
	typeof(ocsd_dt_attach_packet_callback) *dt_attach_packet_callback;
	typeof(ocsd_dt_add_callback_mem_acc) *dt_add_callback_mem_acc;
	typeof(ocsd_dt_set_gen_elem_outfn) *dt_set_gen_elem_outfn;
	typeof(ocsd_dt_process_data) *dt_process_data;
};

/* Returns NULL if the import fails. */
const struct opencsd *opencsd_load(struct import *im);

/* Fails the import, since @what needs a later version. Returns -1. */
int opencsd_too_old(struct import *im, const struct opencsd *ocsd,
		    const char *what, uint32_t needed);

#endif /* IMPORT_OPENCSD_H */
