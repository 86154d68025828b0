// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "report/reader/sites.h"
#include "report/util/address-cache.h"

/* The site of a frame holds until its space loads other code. */
struct recent_site {
	const struct space *space;
	uint64_t address, from, until;
	const struct site *site;
};

struct sites {
	struct symbols *symbols;
	struct lines *lines;
	struct obstack pool;
	struct map all; /* by function and address */
	struct recent_site cache[ADDRESS_CACHE_SIZE];
};

struct sites *report_sites(struct report *report)
{
	struct sites *sites = report->sites;

	if (sites)
		return sites;
	sites = zalloc(1, sizeof(*sites));
	report->sites = sites;
	sites->symbols = report->symbols;
	sites->lines = lines_new(report->symbols);
	pool_init(&sites->pool);
	return sites;
}

void sites_free(struct sites *sites)
{
	if (!sites)
		return;
	lines_free(sites->lines);
	map_free(&sites->all);
	pool_free(&sites->pool);
	free(sites);
}

static const struct site *look_up(struct sites *sites,
				  const struct code_frame *frame, uint64_t time)
{
	struct code_address code = { .address = frame->address };
	struct site *site;

	symbols_locate(sites->symbols, frame->space, frame->address, time,
		       &code);
	site = map_get(&sites->all, (uintptr_t)frame->function, code.address);
	if (site)
		return site;
	site = pool_zalloc(&sites->pool, sizeof(*site));
	*site = (struct site){ frame->function, code,
			       lines_find(sites->lines, &code) };
	map_put(&sites->all, (uintptr_t)frame->function, code.address, site);
	return site;
}

const struct site *sites_find(struct sites *sites,
			      const struct code_frame *frame, uint64_t time)
{
	size_t index = address_cache_index(frame->address,
					   (uintptr_t)frame->space);
	struct recent_site *recent = &sites->cache[index];

	if (!frame->space)
		return look_up(sites, frame, time);
	if (recent->address != frame->address ||
	    recent->space != frame->space || time < recent->from ||
	    time >= recent->until)
		*recent = (struct recent_site){
			frame->space, frame->address, time,
			space_next_change(frame->space, time),
			look_up(sites, frame, time)
		};
	return recent->site;
}

const char *site_why_no_line(struct sites *sites, const struct site *site)
{
	const struct function *function = site->function;

	if (function->kind != FUNCTION_NAMED &&
	    function->kind != FUNCTION_UNNAMED)
		return NULL;
	if (lines_known(sites->lines, site->code.binary))
		return "its debug information gives no sure line there; "
		       "compile all its files with -g, and link without --gc-sections";
	if (site->code.binary &&
	    (function->kind == FUNCTION_NAMED ||
	     binary_elf(sites->symbols, site->code.binary)))
		return "no debug information was found; compile it with -g, "
		       "or give --sysroot a folder with its debug file";
	if (function->kind == FUNCTION_UNNAMED)
		return function->why_unnamed;
	if (!strcmp(function->module, "[jit]"))
		return "code from a JIT has names only";
	return "give --sysroot a folder with this build's vmlinux or .ko file, "
	       "made with CONFIG_DEBUG_INFO";
}
