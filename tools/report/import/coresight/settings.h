/* SPDX-License-Identifier: GPL-2.0 */
/* An ini file, read whole. Sections and keys match in any letter case. */
#ifndef IMPORT_SETTINGS_H
#define IMPORT_SETTINGS_H

#include "report/import/import.h"

struct setting {
	struct setting *next;
	const char *section, *key, *value;
	uint64_t line;
};

struct ini {
	struct import *import;
	const char *path;
	struct setting *settings;
};

/* These return NULL if the import fails. */
struct ini *settings_read(struct input *in);
/* @name is in @parent's folder. */
struct ini *settings_open(const struct ini *parent, const char *name);

/*
 * A missing key gives "" or 0, and the "need" functions fail the import for it.
 * A key that has two different values always fails the import.
 */
const char *settings_get(const struct ini *ini, const char *section,
			 const char *key);
const char *settings_need(const struct ini *ini, const char *section,
			  const char *key);
uint64_t settings_number(const struct ini *ini, const char *section,
			 const char *key);
uint64_t settings_need_number(const struct ini *ini, const char *section,
			      const char *key);

#endif /* IMPORT_SETTINGS_H */
