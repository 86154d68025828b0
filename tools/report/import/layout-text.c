// SPDX-License-Identifier: GPL-2.0
/*
 * Symbols as text. Lines of these shapes count, and all others are passed
 * over, since the file may be a whole boot log:
 *
 *	c0008000 T stext			System.map, nm
 *	c0008000 00000044 T stext		nm -S
 *	bf000000 t probe [driver]		/proc/kallsyms
 *	Add symbols of FILE at 0x8f000240	edk2's debugger scripts
 *	add-symbol-file FILE 0x8f000240		those, and its serial log
 */
#include <ctype.h>
#include <string.h>
#include <sys/stat.h>

#include "import.h"

#define MAX_LISTED_FILES 10000

struct listed {
	struct listed *next;
	const char *path;
	uint64_t address;
};

struct text_list {
	struct input *in;
	const char *module; /* of a symbol that names none */
	const char *bracketed; /* the last that a symbol named */
	uint64_t symbols, nonzero;

	struct listed *listed;
	unsigned int nr_listed, nr_missing;
	const char *missing; /* the first */
};

/* "ADDRESS [SIZE] TYPE NAME" */
static char *split_symbol(char *line, struct symbol *function, char *type)
{
	char *at = scan_hex(skip_blanks(line), &function->address);
	uint64_t size = 0;

	if (!at || !is_blank(*at))
		return NULL;
	at = skip_blanks(at);
	if (*at && !is_blank(at[1])) {
		at = scan_hex(at, &size);
		if (!at || !is_blank(*at))
			return NULL;
		at = skip_blanks(at);
	}
	if (!isalpha((unsigned char)*at) || !is_blank(at[1]))
		return NULL;
	*type = *at;
	function->address &= ~(uint64_t)1;
	function->end = function->address + size;
	function->sized = function->end > function->address;
	return trim(at + 1);
}

/* Cuts what follows a name: kallsyms' module, or the source line of nm -l. */
static const char *cut_module(struct text_list *list, char *name)
{
	char *open = strrchr(name, '[');
	size_t length = open ? strlen(open) : 0;
	const char *module = list->module;

	/* A C++ name may end in " [clone .cold]". */
	if (length > 2 && open > name && is_blank(open[-1]) &&
	    open[length - 1] == ']' && !strchr(open, ' ')) {
		open[length - 1] = '\0';
		*open++ = '\0';
		if (!list->bracketed || strcmp(list->bracketed, open))
			list->bracketed = import_text(list->in->import, open);
		module = list->bracketed;
	}
	name[strcspn(name, "\t")] = '\0';
	trim(name);
	return module;
}

static bool ends_code(const char *name)
{
	name += strspn(name, "_");
	return !strcmp(name, "etext") || !strcmp(name, "einittext");
}

static int add_symbol(struct text_list *list, struct symbol *function,
		      char *name, char type)
{
	/* Absolute and debugging symbols are no places in memory. */
	if (strchr("aANnU", type) || *name == '$' || !strncmp(name, ".L", 2))
		return 0;
	function->module = cut_module(list, name);
	function->name = name;
	function->marker = !strchr("tTwWi", type) || ends_code(name);
	/* "_stext" and its like share an address with a real function. */
	function->rank = 2 * (*name != '_') + (type == 'T');
	list->symbols += !function->marker;
	list->nonzero += !!function->address;
	return layout_add(list->in->import, function);
}

static bool is_file(const char *path)
{
	struct stat st;

	return !stat(path, &st) && S_ISREG(st.st_mode);
}

/* The list was written on another machine, perhaps one that runs Windows. */
static char *find_file(struct text_list *list, char *path)
{
	struct import *im = list->in->import;
	const char *root = im->options.sysroot;
	char *found;

	for (char *at = path; (at = strchr(at, '\\'));)
		*at = '/';
	/* Drop one leading folder after another. */
	for (;;) {
		found = root ? pool_printf(&im->pool, "%s/%s", root, path) :
			       import_path(im, list->in->path, path);
		if (is_file(found))
			return found;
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

static bool is_listed(const struct text_list *list, const char *path,
		      uint64_t address)
{
	for (struct listed *at = list->listed; at; at = at->next) {
		if (at->address == address && !strcmp(at->path, path))
			return true;
	}
	return false;
}

static int add_file(struct text_list *list, char *path, uint64_t address)
{
	struct import *im = list->in->import;
	struct listed *listed;
	char *found;

	if (is_listed(list, path, address))
		return 0;
	if (++list->nr_listed > MAX_LISTED_FILES)
		return input_fail(list->in,
				  "over %d files; keep one boot's log",
				  MAX_LISTED_FILES);
	listed = import_keep(im, sizeof(*listed));
	*listed = (struct listed){ list->listed, import_text(im, path),
				   address };
	list->listed = listed;

	found = find_file(list, path);
	if (found)
		layout_load_elf(im, unstripped(im, found),
				im->options.offsets ? PLACE_OFFSET : PLACE_TEXT,
				address);
	else if (!list->nr_missing++)
		list->missing = listed->path;
	return im->failed ? -1 : 0;
}

/*
 * The first word that is "0x" and a number, since a path may hold spaces.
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
static int read_listed_file(struct text_list *list, char *text)
{
	uint64_t address;
	char *end = find_address(text, &address);
	size_t length;

	if (!end)
		return input_fail(list->in,
				  "no load address such as 0x8f000240 follows the file's name");
	*end = '\0';
	text = trim(text);
	length = strlen(text);
	if (length > 3 && is_blank(text[length - 3]) &&
	    !strcasecmp(text + length - 2, "at")) {
		text[length - 2] = '\0';
		length = strlen(trim(text));
	}
	if (length > 1 && strchr("\"'", *text) && text[length - 1] == *text) {
		text[length - 1] = '\0';
		text++;
	}
	return add_file(list, text, address);
}

static int read_line(struct text_list *list, char *line)
{
	static const char *const commands[] = { "add-symbol-file",
						"add symbols of" };
	struct symbol function = {};
	char type, *name = split_symbol(line, &function, &type);

	if (name && *name)
		return add_symbol(list, &function, name, type);
	if (*skip_blanks(line) == '#')
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		char *at = strcasestr(line, commands[i]);

		if (at)
			return read_listed_file(list, at + strlen(commands[i]));
	}
	return 0;
}

static int check(const struct text_list *list)
{
	struct import *im = list->in->import;
	const char *path = list->in->path;

	if (!list->symbols && !list->nr_listed)
		return import_fail(im,
				   "%s names no function: expected lines such as 'c0008000 T name' or 'add-symbol-file FILE 0xADDRESS'",
				   path);
	if (list->symbols > 1 && !list->nonzero)
		return import_fail(im,
				   "%s: every address is 0; read /proc/kallsyms as root",
				   path);
	if (list->nr_missing && list->nr_missing == list->nr_listed)
		return import_fail(im,
				   "%s: none of its files is here, such as %s; give their folder with --sysroot",
				   path, list->missing);
	if (list->nr_missing)
		import_warn(im,
			    "%s: %u of its %u files are missing, such as %s; their code has no names",
			    path, list->nr_missing, list->nr_listed,
			    list->missing);
	return 0;
}

int layout_load_text(struct input *in)
{
	struct text_list list = { .in = in };
	char *line;

	list.module = import_text(in->import, basename(in->path));
	in->import->layout.nr_files++;
	while ((line = input_line(in)))
		read_line(&list, line);
	return in->import->failed ? -1 : check(&list);
}
