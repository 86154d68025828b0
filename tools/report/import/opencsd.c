// SPDX-License-Identifier: GPL-2.0
#include <dlfcn.h>
#include <setjmp.h>
#include <signal.h>

#include "opencsd.h"

_Static_assert(OCSD_VER_MAJOR == 1, "the library's name has changed");

#define FIND(name) .name = dlsym(RTLD_DEFAULT, "ocsd_" #name)

const struct opencsd *opencsd_load(struct import *im)
{
	struct opencsd *ocsd = import_keep(im, sizeof(*ocsd));

	/* OCSD_VER_MAJOR is in hex, so it cannot spell the name. */
	if (!dlopen("libopencsd_c_api.so.1", RTLD_LAZY | RTLD_GLOBAL)) {
		import_fail(im, "%s; install OpenCSD to import a snapshot",
			    dlerror());
		return NULL;
	}
	*ocsd = (struct opencsd){
		FIND(create_dcd_tree),	     FIND(destroy_dcd_tree),
		FIND(dt_create_decoder),     FIND(dt_add_callback_mem_acc),
		FIND(dt_set_gen_elem_outfn), FIND(dt_process_data),
	};
	return ocsd;
}

static sigjmp_buf escape;

static void on_crash(int number)
{
	siglongjmp(escape, number);
}

bool opencsd_survives(void (*decode)(void *context), void *context)
{
	struct sigaction action = { .sa_handler = on_crash }, before;
	volatile bool survived = false;

	sigaction(SIGSEGV, &action, &before);
	if (!sigsetjmp(escape, true)) {
		decode(context);
		survived = true;
	}
	sigaction(SIGSEGV, &before, NULL);
	return survived;
}
