/* SPDX-License-Identifier: GPL-2.0 */
/* Where the functions of a stripped file lie, by its unwind tables. */
#ifndef REPORT_BOUNDS_H
#define REPORT_BOUNDS_H

#include <gelf.h>
#include <stdbool.h>
#include <stdint.h>

struct bound {
	uint64_t start, end;
	bool is_plt;
};

/* All zeros to start with. */
struct bounds {
	bool read;
	struct bound *all;
	size_t nr;
};

/* Returns the function at @address, or NULL. @elf may be NULL. */
const struct bound *bounds_find(struct bounds *bounds, Elf *elf,
				uint64_t address);
void bounds_free(struct bounds *bounds);

#endif /* REPORT_BOUNDS_H */
