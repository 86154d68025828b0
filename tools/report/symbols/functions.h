/* SPDX-License-Identifier: GPL-2.0 */
/* Decides which function an address is in, and keeps each function once. */
#ifndef REPORT_FUNCTIONS_H
#define REPORT_FUNCTIONS_H

#include "report/symbols/binary.h"

struct functions {
	struct binaries *binaries;
	struct map *texts;
	struct map by_address; /* and binary */
	struct map by_name; /* and binary, or else kind */
	unsigned int count;
};

void functions_init(struct functions *f, struct binaries *binaries,
		    struct map *texts);
void functions_free(struct functions *f);

/* For the address that a hook or a trace gave. With no symbol, it stays apart. */
const struct function *functions_traced(struct functions *f,
					const struct space *space,
					uint64_t address, uint64_t time);
/* For any address in a function. With no symbol, it joins its neighbours. */
const struct function *functions_sampled(struct functions *f,
					 const struct space *space,
					 uint64_t address, uint64_t time);
const struct function *
functions_label(struct functions *f, enum function_kind kind, const char *name);

#endif /* REPORT_FUNCTIONS_H */
