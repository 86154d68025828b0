// SPDX-License-Identifier: GPL-2.0
/*
 * Loads symbols from text. The file may be a whole boot log, so only lines of
 * these shapes are used:
 *
 *	c0008000 T stext			System.map, nm
 *	c0008000 00000044 T stext		nm -S
 *	bf000000 t probe [driver]		/proc/kallsyms
 *
 * Lines that name an ELF file go to file-list.c.
 */
#include <ctype.h>
#include <elf.h>
#include <string.h>

#include "report/import/layout/file-list.h"
#include "report/symbols/elf-file.h"

struct text_list {
	struct input *in;
	const char *module; /* for symbols with no "[module]" */
	const char *bracketed; /* the last "[module]" seen */
	uint64_t symbols, nonzero;
	struct file_list files;
};

/* "ADDRESS [SIZE] TYPE NAME" */
static char *split_symbol(char *line, struct code_symbol *function, char *type)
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
	return peemu_trim_spaces(at + 1);
}

/* Cuts what follows a name: kallsyms' module, or the source line of nm -l. */
static const char *cut_module(struct text_list *list, char *name)
{
	char *open = strrchr(name, '['), *tab;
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
	tab = strchrnul(name, '\t');
	if (*tab || open) {
		*tab = '\0';
		peemu_trim_spaces(name);
	}
	return module;
}

static bool ends_code(const char *name)
{
	name += strspn(name, "_");
	return !strcmp(name, "etext") || !strcmp(name, "einittext");
}

static void add_symbol(struct text_list *list, struct code_symbol *function,
		       char *name, char type)
{
	/* Absolute and debugging symbols are no places in memory. */
	if (strchr("aANnU", type) || *name == '$' || !strncmp(name, ".L", 2))
		return;
	function->module = cut_module(list, name);
	function->name = name;
	function->marker = !strchr("tTwWi", type) || ends_code(name);
	if (!function->marker)
		input_doubt_end(list->in, name, name + strlen(name));
	function->rank = symbol_rank(name,
				     type == 'i' ? STT_GNU_IFUNC : STT_FUNC,
				     type == 'T' ? STB_GLOBAL :
				     type == 't' ? STB_LOCAL :
						   STB_WEAK);
	list->symbols += !function->marker;
	list->nonzero += !!function->address;
	layout_add(list->in->import, function);
}

static void read_line(struct text_list *list, char *line)
{
	struct code_symbol function = {};
	char type, *name = split_symbol(line, &function, &type);

	if (name && *name)
		add_symbol(list, &function, name, type);
	else if (*skip_blanks(line) != '#')
		file_list_read(&list->files, line);
}

void layout_load_text(struct input *in)
{
	struct text_list list = { .in = in, .files.in = in };
	struct import *im = in->import;
	char *line;

	list.module = import_text(im, basename(in->path));
	layout_begin_file(im);
	while ((line = input_line(in)))
		read_line(&list, line);
	if (!list.symbols && !list.files.count)
		import_fail(im,
			    "%s names no function: expected lines such as 'c0008000 T name' or 'add-symbol-file FILE 0xADDRESS'",
			    in->path);
	if (list.symbols > 1 && !list.nonzero)
		import_fail(im,
			    "%s: every address is 0; read /proc/kallsyms as root",
			    in->path);
	file_list_finish(&list.files);
}
