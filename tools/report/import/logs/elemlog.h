/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the records of a TI elemlog dump, which is raw memory or text. */
#ifndef IMPORT_ELEMLOG_H
#define IMPORT_ELEMLOG_H

#include "report/import/logs/logs.h"

#define ELEMLOG_MAX_RECORD 32

enum elemlog_kind {
	ELEMLOG_EXIT,
	ELEMLOG_ENTRY,
	ELEMLOG_CALIBRATION,
	ELEMLOG_SWITCH,
};

struct elemlog_record {
	uint32_t kind;
	uint32_t stamp;
	uint64_t function;
	uint64_t call_site;
};

struct elemlog_dump {
	struct input *in;
	bool text;
	bool big_endian;
	unsigned int record_size; /* 0 before the first */
	uint64_t nr_records;

	/* These are for a dump in text. */
	bool decimal;
	unsigned int value_size; /* 0 before the first */
	uint64_t nr_values;
	bool unpadded; /* a value had fewer digits than its size allows */
	uint64_t header_count; /* of values, or 0 */
	char *rest; /* of the line */

	unsigned int held; /* in @bytes */
	uint8_t bytes[ELEMLOG_MAX_RECORD + sizeof(uint64_t)];
};

void elemlog_open(struct elemlog_dump *dump, struct input *in);
/* Returns 1, 0 at the end, or -1. */
int elemlog_read(struct elemlog_dump *dump, struct elemlog_record *record);
/* Fails the import, naming the last record's line or offset. Returns -1. */
#define elemlog_fail(dump, format, ...)                                 \
	import_fail((dump)->in->import, "%s: %s %" PRIu64 ": " format,  \
		    (dump)->in->path, (dump)->text ? "line" : "offset", \
		    (dump)->text ? (dump)->in->line :                   \
				   (dump)->in->offset - (dump)->held,   \
		    ##__VA_ARGS__)

#endif /* IMPORT_ELEMLOG_H */
