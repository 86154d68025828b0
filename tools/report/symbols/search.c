// SPDX-License-Identifier: GPL-2.0
#include <fts.h>
#include <string.h>
#include <sys/stat.h>

#include "report/util/progress.h"
#include "report/symbols/binary-cache.h"
#include "report/symbols/search.h"

struct indexed_file {
	const char *build_id, *path;
};

static bool has_need(const struct identity *identity, enum file_need need)
{
	return need == NEED_CODE    ? identity->has_code :
	       need == NEED_SYMBOLS ? identity->has_symtab :
				      identity->has_dwarf;
}

/* Without a build ID, this at least keeps a PC's file from naming ARM code. */
static bool fits_machine(const char *machine, bool arm)
{
	return !machine || arm == (!strncmp(machine, "arm", 3) ||
				   !strcmp(machine, "aarch64"));
}

static void try_path(struct file_search *s, const char *path)
{
	const char *want = s->binary->build_id;
	struct identity identity;

	if (s->met || !path || !elf_identify(s->pool, path, &identity))
		return;
	if (strcmp(identity.build_id, want) ||
	    (!*want &&
	     !fits_machine(s->binaries->config->machine, identity.arm))) {
		s->refused = s->refused ?: path;
	} else if (!s->found || has_need(&identity, s->need)) {
		s->met = has_need(&identity, s->need);
		s->found = path;
		s->identity = identity;
	}
}

#define try(s, ...) try_path(s, pool_printf((s)->pool, __VA_ARGS__))

static void try_root(struct file_search *s, const char *root)
{
	const char *path = s->binary->path, *name = basename(path);
	const char *slash = *path == '/' ? "" : "/";
	const char *id = s->binary->build_id,
		   *folder = folder_of(s->pool, path);

	try(s, "%s%s%s", root, slash, path);
	if (*id) {
		try(s, "%s/usr/lib/debug/.build-id/%.2s/%s.debug", root, id,
		    id + 2);
		try(s, "%s/.build-id/%.2s/%s.debug", root, id, id + 2);
		try(s, "%s/usr/lib/debug/%s.debug", root, path);
		try(s, "%s/%s.debug", root, path);
		try(s, "%s/%s.debug/%s.debug", root, folder, name);
		try(s, "%s/%s.debug/%s", root, folder, name);
	}
	if (*root)
		try(s, "%s/%s", root, name);
}

static void index_root(struct binaries *b, const char *root)
{
	char *const roots[] = { (char *)root, NULL };
	FTS *walk = fts_open(roots,
			     FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR |
				     FTS_XDEV,
			     NULL);
	struct obstack *pool = b->pool;
	struct identity identity;
	uint64_t bytes = 0;
	FTSENT *entry;

	while (walk && (entry = fts_read(walk))) {
		if (entry->fts_info != FTS_F)
			continue;
		bytes += entry->fts_statp->st_size;
		progress_show("searching for build IDs", bytes, 0);
		if (!elf_identify(pool, entry->fts_path, &identity))
			continue;
		array_add(b->files, b->nr_files,
			  (struct indexed_file){
				  identity.build_id,
				  pool_printf(pool, "%s", entry->fts_path) });
	}
	if (walk)
		fts_close(walk);
	progress_clear();
}

static void try_index(struct file_search *s)
{
	const struct report_options *options = s->binaries->config->options;
	struct binaries *b = s->binaries;

	for (size_t i = 0; !b->indexed && i < options->nr_sysroots; i++)
		index_root(b, options->sysroots[i]);
	b->indexed = true;
	for (size_t i = 0; i < b->nr_files; i++)
		if (!strcmp(b->files[i].build_id, s->binary->build_id))
			try_path(s, b->files[i].path);
}

static void try_debug_files(struct file_search *s)
{
	const struct symbols_config *config = s->binaries->config;
	struct debug_search debug = { .pool = s->pool,
				      .path = s->found,
				      .board_path = s->binary->path,
				      .identity = &s->identity,
				      .wants_dwarf = s->need == NEED_DWARF };

	for (size_t i = 0; i < config->options->nr_sysroots; i++)
		debug_search_root(&debug, config->options->sysroots[i]);
	debug_search_root(&debug, "");
	debug_search_root(&debug,
			  pool_printf(s->pool, "%s.",
				      folder_of(s->pool, config->recording)));
	s->stale_debug_file = debug.refused;
	if (debug.found) {
		s->found = debug.found;
		s->met = true;
	}
}

static void try_cache(struct file_search *s)
{
	const char *id = s->binary->build_id;

	if (*id) {
		try_path(s, binary_cache_by_id(s->pool, id, ""));
		try_path(s, binary_cache_by_id(s->pool, id, ".debug"));
	} else {
		try_path(s,
			 binary_cache_by_path(s->pool,
					      s->binaries->config->recording_id,
					      s->binary->path));
	}
}

static void try_all(struct file_search *s)
{
	const struct symbols_config *config = s->binaries->config;
	const struct report_options *options = config->options;
	bool has_id = *s->binary->build_id;

	for (size_t i = 0; i < options->nr_sysroots; i++) {
		try_root(s, options->sysroots[i]);
		/* The root may itself be the file. */
		if (!strcmp(basename(options->sysroots[i]),
			    basename(s->binary->path)))
			try_path(s, options->sysroots[i]);
	}
	try_cache(s);
	if (has_id || !options->nr_sysroots) {
		/* With no build ID, this machine's file of that name is a mere guess. */
		if (has_id || !s->found)
			try_root(s, "");
		try(s, "%s%s", folder_of(s->pool, config->recording),
		    basename(s->binary->path));
	}
	if (s->found && !s->met && s->need != NEED_CODE)
		try_debug_files(s);
	if (has_id && !s->met)
		try_index(s);
}

struct file_search search_file(struct binaries *b, const struct binary *binary,
			       enum file_need need)
{
	struct file_search s = {
		.binaries = b, .pool = b->pool, .binary = binary, .need = need
	};

	if (binary->image)
		try_path(&s, binary->image);
	if (!binary->embedded && *binary->path != '[')
		try_all(&s);
	else if (*binary->build_id && !s.met)
		try_index(&s);
	return s;
}
