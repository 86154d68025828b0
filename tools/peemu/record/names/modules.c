// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
	struct module module = { .is_new = true }, *all;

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
		m->replaces |= m->start < gone->start + gone->size &&
			       gone->start < m->start + m->size;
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
			same->is_new = false;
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

bool modules_has_replaced(const struct modules *modules, const char *name)
{
	const struct module *module = find(modules, name);

	return module && module->is_new && module->replaces;
}
