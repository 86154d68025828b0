// SPDX-License-Identifier: GPL-2.0
/*
 * edk2 tells where it loaded each module:
 *
 *	Add symbols of FILE at 0x8f000240	in its debugger scripts
 *	add-symbol-file FILE 0x8f000240		in those, and in its serial log
 */
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "report/import/layout/file-list.h"
#include "report/util/order.h"

#define MAX_LISTED_FILES 10000
#define UEFI_PAGE_SIZE 4096

struct listed_file {
	const char *path;
	uint64_t address;
	uint64_t line; /* the last that names it */
	const char *found; /* on this machine, or NULL */
	bool repeated; /* another line gives the same load */
};

static int add_file(struct file_list *list, char *name, uint64_t address)
{
	struct import *im = list->in->import;
	struct listed_file *file;
	const char *path;

	if (strlen(name) >= PATH_MAX)
		return input_fail(list->in,
				  "the file's name is over %d bytes long",
				  PATH_MAX - 1);
	/* The list was written on another machine, perhaps under Windows. */
	for (char *at = name; (at = strchr(at, '\\'));)
		*at = '/';
	path = map_intern(&list->paths, &im->pool, name);
	file = map_get(&list->known, (uintptr_t)path, address);
	if (!file) {
		if (list->count == MAX_LISTED_FILES)
			return input_fail(list->in,
					  "over %d files; keep one boot's log",
					  MAX_LISTED_FILES);
		file = import_keep(im, sizeof(*file));
		map_put(&list->known, (uintptr_t)path, address, file);
		array_add(list->files, list->count, file);
	}
	*file = (struct listed_file){ .path = path,
				      .address = address,
				      .line = list->in->line };
	return 0;
}

/*
 * Finds the first word that is "0x" and a number, as a path may hold spaces.
 * Python 2's "L" or a terminal's colour may follow it.
 */
static char *find_address(char *text, uint64_t *address)
{
	for (char *at = text; (at = strcasestr(at, "0x")); at += 2) {
		char *end = scan_hex(at, address);

		if (at > text && is_blank(at[-1]) && end &&
		    strchr(" \tL\033", *end))
			return at;
	}
	return NULL;
}

/* @text is "FILE 0xADDRESS" or "FILE at 0xADDRESS". */
static int read_listed_file(struct file_list *list, char *text)
{
	uint64_t address;
	char *end = find_address(text, &address);
	size_t length;

	if (!end)
		return input_fail(list->in,
				  "no load address such as 0x8f000240 follows the file's name");
	input_doubt_end(list->in, end, scan_hex(end, &address));
	*end = '\0';
	text = peemu_trim_spaces(text);
	length = strlen(text);
	if (length > 3 && is_blank(text[length - 3]) &&
	    !strcasecmp(text + length - 2, "at")) {
		text[length - 2] = '\0';
		peemu_trim_spaces(text);
	}
	return add_file(list, strip_quotes(text, "\"'"), address);
}

void file_list_read(struct file_list *list, char *line)
{
	static const char *const commands[] = { "add-symbol-file",
						"add symbols of" };

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		char *at = strcasestr(line, commands[i]);

		if (at) {
			read_listed_file(list, at + strlen(commands[i]));
			return;
		}
	}
}

static bool is_file(const char *path)
{
	struct stat st;

	return !stat(path, &st) && S_ISREG(st.st_mode);
}

/* Tries @path, then drops one leading folder after another. */
static char *find_file(const struct input *in, const char *path)
{
	struct import *im = in->import;
	const char *root = im->options.sysroot;
	const char *folder = root ? pool_printf(&im->pool, "%s/", root) :
				    import_path(im, in->path, "");
	char found[PATH_MAX];

	for (;;) {
		if (snprintf(found, sizeof(found), "%s%s",
			     !root && *path == '/' ? "" : folder,
			     path) < PATH_MAX &&
		    is_file(found))
			return import_text(im, found);
		path = strchr(path, '/');
		if (!path)
			return NULL;
		path++;
	}
}

/* edk2 strips a module's .dll, and keeps its symbols in a .debug file. */
static char *unstripped(struct import *im, char *path)
{
	char *dot = strrchr(path, '.'), *debug;

	if (!dot || strcasecmp(dot, ".dll"))
		return path;
	debug = pool_printf(&im->pool, "%.*s.debug", (int)(dot - path), path);
	return is_file(debug) ? debug : path;
}

static int by_line(const void *left, const void *right)
{
	const struct listed_file *const *a = left, *const *b = right;

	return compare((*a)->line, (*b)->line);
}

static int by_file(const void *left, const void *right)
{
	const struct listed_file *const *a = left, *const *b = right;

	return strcmp((*a)->found ?: "", (*b)->found ?: "") ?:
		       compare((*a)->address, (*b)->address) ?:
		       by_line(left, right);
}

/* Whether @low is the base of the image that has its .text at @high. */
static bool is_image_base(struct import *im, const struct listed_file *low,
			  const struct listed_file *high)
{
	uint64_t headers = high->address - low->address;

	/* An image starts on a page, so two loads lie a page apart at least. */
	if (headers < UEFI_PAGE_SIZE && !(low->address % UEFI_PAGE_SIZE))
		return true;
	return headers == layout_text_address(im, low->found);
}

/*
 * edk2 announces its cores twice: once at .text, and once at the image's base.
 * The two lines become one load, at the later line's place in the order.
 */
static void join_repeats(struct file_list *list)
{
	struct import *im = list->in->import;

	qsort(list->files, list->count, sizeof(*list->files), by_file);
	for (size_t i = 1; i < list->count && !im->failed; i++) {
		struct listed_file *low = list->files[i - 1],
				   *high = list->files[i];

		if (!low->found || strcmp(low->found, high->found) ||
		    (low->address != high->address &&
		     !is_image_base(im, low, high)))
			continue;
		high->line = MAX(high->line, low->line);
		if (im->options.offsets)
			high->address = low->address;
		low->repeated = true;
	}
}

static void load_files(struct file_list *list)
{
	struct import *im = list->in->import;
	enum placement how = im->options.offsets ? PLACE_OFFSET : PLACE_TEXT;
	const char *missing = NULL;
	size_t nr_missing = 0;

	for (size_t i = 0; i < list->count; i++) {
		char *found = find_file(list->in, list->files[i]->path);

		list->files[i]->found = found ? unstripped(im, found) : NULL;
	}
	join_repeats(list);
	/* Load in the log's order, as a later module hides an earlier one. */
	qsort(list->files, list->count, sizeof(*list->files), by_line);
	for (size_t i = 0; i < list->count && !im->failed; i++) {
		const struct listed_file *file = list->files[i];

		if (file->repeated)
			continue;
		if (file->found)
			layout_load_elf(im, file->found, how, file->address);
		else if (!nr_missing++)
			missing = file->path;
	}
	if (nr_missing == list->count)
		import_fail(im,
			    "%s: none of its files is here, such as %s; give their folder with --sysroot",
			    list->in->path, missing);
	else if (nr_missing)
		import_warn(im,
			    "%s: %zu of its %zu %s %s missing, such as %s; that code has no names",
			    list->in->path, nr_missing, list->count,
			    plural(list->count, "file", "files"),
			    plural(nr_missing, "is", "are"), missing);
}

void file_list_finish(struct file_list *list)
{
	if (list->count)
		load_files(list);
	free(list->files);
	map_free(&list->paths);
	map_free(&list->known);
}
