// SPDX-License-Identifier: GPL-2.0
/* Preloaded, this throws away all that OpenCSD decodes: the import's floor. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stddef.h>

#include <opencsd/c_api/opencsd_c_api.h>

static ocsd_datapath_resp_t drop(const void *context,
				 const ocsd_trc_index_t index, const uint8_t id,
				 const ocsd_generic_trace_elem *element)
{
	return OCSD_RESP_CONT;
}

ocsd_err_t ocsd_dt_set_gen_elem_outfn(const dcd_tree_handle_t tree,
				      FnTraceElemIn take, const void *context)
{
	typeof(ocsd_dt_set_gen_elem_outfn) *real = dlsym(RTLD_NEXT, __func__);

	return real(tree, drop, NULL);
}
