/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Compilers add suffixes to a function's name, and these change from build to
 * build. Some mark a clone, which is a copy or a part of the function, as in
 * "f.constprop.0" and "f.cold". Others only keep two static functions apart, as
 * in "f.llvm.123".
 */
#ifndef REPORT_CLONES_H
#define REPORT_CLONES_H

#include <stdint.h>
#include <stddef.h>

/* A name with several suffixes is of the last kind here that it has. */
enum clone_kind {
	CLONE_NONE,
	CLONE_COPY, /* is called in the function's place */
	CLONE_PART, /* the same, or is called after its first lines */
	CLONE_COLD, /* the function jumps to it and back */
};

/* The length of @name without its suffixes. It may be mangled or not. */
size_t name_stem(const char *name);

/* A function, for clones_join(). */
struct clone {
	const char *name; /* of its symbol */
	const char *module; /* functions of different modules are never joined */
	uint32_t unit; /* a static function's source file, if known; else 0 */
	void *symbol; /* the caller's pointer for it */
	void *origin; /* gets the @symbol of its original, or else its own */
	/* clones_join() sets these for its own use. */
	size_t stem;
	enum clone_kind kind;
};

/*
 * Sorts @all, and sets each @origin. If the compiler left only clones of a
 * function, one of them becomes the origin. A clone that could belong to two
 * functions stays apart.
 */
void clones_join(struct clone *all, size_t count);

#endif /* REPORT_CLONES_H */
