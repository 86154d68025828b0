// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/util/util.h"
#include "peemu/record/names/modules.h"

static struct module *find(const struct modules *modules, const char *name)
{
	for (size_t i = 0; i < modules->nr; i++)
		if (!strcmp(modules->all[i].name, name))
			return &modules->all[i];
	return NULL;
}

/* A line is "NAME SIZE USERS DEPENDANTS STATE ADDRESS". */
static void read_list(struct modules *modules)
{
	FILE *file = fopen("/proc/modules", "re");
	struct module module = {}, *all;

	if (!file)
		return;
	while (fscanf(file, "%55s %" SCNu32 " %*s %*s %*s %" SCNx64 "%*[^\n]",
		      module.name, &module.size, &module.start) == 3) {
		all = realloc(modules->all, (modules->nr + 1) * sizeof(*all));
		if (!all)
			break;
		modules->all = all;
		all[modules->nr++] = module;
	}
	fclose(file);
}

static void note_gone(struct modules *now, const struct module *gone)
{
	for (struct module *m = now->all; m < now->all + now->nr; m++)
		if (m->start < gone->start + gone->size &&
		    gone->start < m->start + m->size)
			m->replaced_ns = monotonic_ns();
}

bool modules_read(struct modules *modules)
{
	struct modules now = {};
	bool any_gone = false;

	read_list(&now);
	for (size_t i = 0; i < modules->nr; i++) {
		const struct module *old = &modules->all[i];
		struct module *same = find(&now, old->name);

		if (same && same->start == old->start &&
		    same->size == old->size) {
			same->used = old->used;
			same->replaced_ns = old->replaced_ns;
		} else {
			note_gone(&now, old);
			any_gone = true;
		}
	}
	modules_free(modules);
	*modules = now;
	return any_gone;
}

void modules_free(struct modules *modules)
{
	free(modules->all);
}

bool modules_first_use(struct modules *modules, const char *name)
{
	struct module *module = find(modules, name);

	if (!module || module->used)
		return false;
	module->used = true;
	return true;
}

uint64_t modules_replaced_ns(const struct modules *modules, const char *name)
{
	const struct module *module = find(modules, name);

	return module ? module->replaced_ns : 0;
}
