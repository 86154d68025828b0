/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's modules. One that is unloaded leaves its addresses to the next. */
#ifndef PEEMU_NAMES_MODULES_H
#define PEEMU_NAMES_MODULES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MODULE_NAME_LEN 56

struct module {
	char name[MODULE_NAME_LEN];
	uint64_t start; /* 0 if the kernel hides it */
	uint32_t size;
	bool used; /* see modules_first_use() */
	uint64_t replaced_ns; /* when it was found in another's place, or 0 */
};

/* All zeros to start with. */
struct modules {
	struct module *all;
	size_t nr;
};

/* Reads the list. Returns whether a module has gone since the last call. */
bool modules_read(struct modules *modules);
void modules_free(struct modules *modules);
/* True once for each time that the module is loaded. */
bool modules_first_use(struct modules *modules, const char *name);
/* Before this time, another module may have had its addresses. 0 if none did. */
uint64_t modules_replaced_ns(const struct modules *modules, const char *name);

#endif /* PEEMU_NAMES_MODULES_H */
