// SPDX-License-Identifier: GPL-2.0
#include <dlfcn.h>

#include "report/import/coresight/opencsd.h"

/* OCSD_VER_MAJOR is in hex, so it cannot spell the name. */
#define LIBRARY "libopencsd_c_api.so.1"
_Static_assert(OCSD_VER_MAJOR == 1, "the library's name has changed");

/* Earlier ones misread some frames and PTM addresses, and give no sign of it. */
#define OLDEST_VERSION OPENCSD_VERSION(1, 3, 3)

static const char *version_text(struct import *im, uint32_t version)
{
	return pool_printf(&im->pool, "%u.%u.%u", version >> 16,
			   version >> 8 & 0xff, version & 0xff);
}

int opencsd_too_old(struct import *im, const struct opencsd *ocsd,
		    const char *what, uint32_t needed)
{
	return import_fail(im,
			   "%s, which OpenCSD %s decodes wrongly; install OpenCSD %s or later, or name its folder in LD_LIBRARY_PATH",
			   what, version_text(im, ocsd->version),
			   version_text(im, needed));
}

static void *find(struct import *im, void *library, const char *name)
{
	void *function = dlsym(library, name);

	if (!function)
		import_fail(im, "%s has no %s; install OpenCSD %s or later",
			    LIBRARY, name, version_text(im, OLDEST_VERSION));
	return function;
}

#define FIND(name) .name = find(im, library, "ocsd_" #name)

const struct opencsd *opencsd_load(struct import *im)
{
	struct opencsd *ocsd = import_keep(im, sizeof(*ocsd));
	void *library = dlopen(LIBRARY, RTLD_LAZY);

	if (!library) {
		import_fail(im, "%s; install OpenCSD to import a snapshot",
			    dlerror());
		return NULL;
	}
	*ocsd = (struct opencsd){
		FIND(get_version),
		FIND(create_dcd_tree),
		FIND(dt_create_decoder),
		FIND(dt_attach_packet_callback),
		FIND(dt_add_callback_mem_acc),
		FIND(dt_set_gen_elem_outfn),
		FIND(dt_process_data),
	};
	if (!ocsd->get_version || im->failed)
		return NULL;
	ocsd->version = ocsd->get_version();
	if (ocsd->version < OLDEST_VERSION)
		opencsd_too_old(im, ocsd,
				"a snapshot may hold frames and packets",
				OLDEST_VERSION);
	return im->failed ? NULL : ocsd;
}
