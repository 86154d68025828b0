/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the source line of an address, and the functions that are inlined there. */
#ifndef REPORT_LINES_H
#define REPORT_LINES_H

#include "report/symbols/symbols.h"

/* No chain of callers is longer than this. */
#define MAX_INLINED 512

/* Each exists once, and so does each text. So they can be compared as pointers. */
struct source_line {
	const char *path; /* on the machine that compiled it */
	unsigned int line; /* 0 if the compiler gave none */
	/* Inlined code has its function's name, and the line that called it. */
	const char *inlined;
	const struct source_line *caller;
};

struct lines *lines_new(struct symbols *symbols);
void lines_free(struct lines *lines);

/* Whether lines_find() can find any line in this binary. */
bool lines_known(struct lines *lines, struct binary *binary);
/* Returns NULL if no debug information covers the address. */
const struct source_line *lines_find(struct lines *lines,
				     const struct code_address *code);

#endif /* REPORT_LINES_H */
