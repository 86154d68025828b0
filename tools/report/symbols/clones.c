// SPDX-License-Identifier: GPL-2.0
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "common/util/util.h"
#include "report/util/order.h"
#include "report/symbols/clones.h"

/* How nm -C and debuggers write a C++ function's suffix. */
#define DEMANGLED_SUFFIX " [clone "

static const struct suffix {
	const char *word;
	enum clone_kind kind;
	bool numbered; /* else it is part of a name: Go has main.part */
} suffixes[] = {
	{ "llvm", CLONE_NONE, true },
	{ "lto_priv", CLONE_NONE, true },
	{ "__uniq", CLONE_NONE, true },
	{ "localalias", CLONE_NONE, false },
	{ "cfi", CLONE_NONE, false },
	{ "constprop", CLONE_COPY, true },
	{ "isra", CLONE_COPY, true },
	{ "clone", CLONE_COPY, true },
	{ "specialized", CLONE_COPY, true },
	{ "argelim", CLONE_COPY, false },
	{ "argprom", CLONE_COPY, false },
	{ "part", CLONE_PART, true },
	{ "__part", CLONE_COLD, true },
	{ "cold", CLONE_COLD, false },
};

static const struct suffix *find_suffix(const char *word, size_t length)
{
	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		if (!strncmp(word, suffixes[i].word, length) &&
		    !suffixes[i].word[length])
			return &suffixes[i];
	}
	return NULL;
}

/*
 * Takes suffixes off the end of @name, and returns the length of the rest. A
 * number alone is a suffix too: link-time optimisation adds one.
 */
static size_t parse(const char *name, enum clone_kind *kind)
{
	const char *end = strchr(name, '\0'), *stem = end, *dot;
	const size_t lead = strlen(DEMANGLED_SUFFIX);
	bool numbered = false;

	*kind = CLONE_NONE;
	while ((dot = memrchr(name, '.', end - name)) && dot > name) {
		size_t length = strcspn(dot + 1, ".]");
		const struct suffix *suffix = find_suffix(dot + 1, length);

		if (suffix && (numbered || !suffix->numbered)) {
			*kind = suffix->kind > *kind ? suffix->kind : *kind;
			stem = dot;
		} else if (!length || strspn(dot + 1, "0123456789") != length) {
			/* The number of "f._omp_fn.1" is part of its name. */
			end = stem;
			break;
		}
		numbered = !suffix;
		end = dot;
	}
	if ((size_t)(end - name) > lead && *end &&
	    !memcmp(end - lead, DEMANGLED_SUFFIX, lead))
		end -= lead;
	return end - name;
}

size_t name_stem(const char *name)
{
	enum clone_kind kind;

	return parse(name, &kind);
}

static int by_stem(const struct clone *a, const struct clone *b)
{
	return compare(a->stem, b->stem)		 ?:
		       memcmp(a->name, b->name, a->stem) ?:
		       strcmp(a->module, b->module);
}

/* Within a source file, the function itself comes before its clones. */
static int by_unit(const void *left, const void *right)
{
	const struct clone *a = left, *b = right;

	return by_stem(a, b)			 ?:
		       compare(a->unit, b->unit) ?:
		       compare(a->kind, b->kind) ?:
						   strcmp(a->name, b->name);
}

static int by_name(const void *key, const void *member)
{
	const struct clone *clone = key, *function = member;
	size_t length = strlen(function->name);

	return strncmp(clone->name, function->name, length) ?:
		       clone->name[length] != '.';
}

/*
 * With several functions of one stem, "f.llvm.1.cold" belongs to "f.llvm.1", if
 * only one has that name. Returns @clone if it is not clear.
 */
static const struct clone *find_by_name(const struct clone *clone,
					const struct clone *functions,
					size_t count)
{
	const struct clone *found = bsearch(clone, functions, count,
					    sizeof(*clone), by_name);

	if (!found || (found > functions && !by_name(clone, found - 1)) ||
	    (found + 1 < functions + count && !by_name(clone, found + 1)))
		return clone;
	return found;
}

/*
 * @all have one stem and one unit. @global is the global function of that stem,
 * or NULL.
 */
static void join_unit(struct clone *all, size_t count,
		      const struct clone *global)
{
	size_t functions = 0;

	while (functions < count && all[functions].kind == CLONE_NONE)
		functions++;
	for (size_t i = functions; i < count; i++) {
		const struct clone *origin = all;

		/* A clone is local, even if its function is global. */
		if (!functions && global)
			origin = global;
		else if (functions > 1)
			origin = find_by_name(&all[i], all, functions);
		all[i].origin = origin->symbol;
	}
}

void clones_join(struct clone *all, size_t count)
{
	const struct clone *global = NULL;
	bool any = false;
	size_t next;

	for (size_t i = 0; i < count; i++) {
		all[i].stem = parse(all[i].name, &all[i].kind);
		all[i].origin = all[i].symbol;
		any |= all[i].kind != CLONE_NONE;
	}
	if (!any)
		return;
	qsort(all, count, sizeof(*all), by_unit);
	for (struct clone *at = all; at < all + count; at += next) {
		for (next = 1; at + next < all + count; next++) {
			if (at[next].unit != at->unit || by_stem(at, at + next))
				break;
		}
		if (global && by_stem(global, at))
			global = NULL;
		join_unit(at, next, global);
		if (!at->unit && at->kind == CLONE_NONE &&
		    (next == 1 || at[1].kind != CLONE_NONE))
			global = at;
	}
}
