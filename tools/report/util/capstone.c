// SPDX-License-Identifier: GPL-2.0
#include <dlfcn.h>

#include "report/util/capstone.h"

#define TEXT_OF(number) #number
#define LIBRARY(major) "libcapstone.so." TEXT_OF(major)

const struct capstone *capstone_load(void)
{
	void *library = dlopen(LIBRARY(CS_API_MAJOR), RTLD_LAZY);
	static struct capstone capstone;

	if (!library)
		return NULL;
	capstone.open = dlsym(library, "cs_open");
	capstone.close = dlsym(library, "cs_close");
	capstone.option = dlsym(library, "cs_option");
	capstone.next = dlsym(library, "cs_disasm_iter");
	if (capstone.open && capstone.close && capstone.option && capstone.next)
		return &capstone;
	return NULL;
}
