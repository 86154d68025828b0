/* SPDX-License-Identifier: GPL-2.0 */
/* The ELF files that a log or a debugger's script names, with their places. */
#ifndef IMPORT_FILE_LIST_H
#define IMPORT_FILE_LIST_H

#include "report/import/layout/layout.h"
#include "report/util/map.h"

/* The caller sets @in, and zeroes the rest. */
struct file_list {
	struct input *in;
	struct listed_file **files;
	size_t count;
	struct map paths;
	struct map known; /* by path and address */
};

/* Adds the file that @line names. Other lines are ignored. */
void file_list_read(struct file_list *list, char *line);
/* Loads the files unless the import has failed, and frees the list. */
void file_list_finish(struct file_list *list);

#endif /* IMPORT_FILE_LIST_H */
