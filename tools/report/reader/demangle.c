// SPDX-License-Identifier: GPL-2.0
/*
 * A mangled name refers back to its own parts, so that a few hundred bytes can
 * stand for terabytes, and cplus_demangle() would write them all.
 */
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <string.h>

#include "report/reader/demangle.h"
#include "report/reader/limits.h"

#define STYLE (DMGL_PARAMS | DMGL_ANSI)

static char plain[MAX_DEMANGLED + 1];
static size_t used;
static jmp_buf too_long;

static void append(const char *text, size_t size, void *)
{
	if (size > MAX_DEMANGLED - used)
		longjmp(too_long, 1);
	used += size;
	*(char *)mempcpy(plain + used - size, text, size) = '\0';
}

static int try_language(typeof(cplus_demangle_v3_callback) *language,
			const char *name)
{
	used = 0;
	return language(name, STYLE, append, NULL) && used;
}

const char *demangle(const char *name)
{
	if (setjmp(too_long))
		return name;
	/* Rust's older names are valid C++ too, and less plain as that. */
	if (try_language(rust_demangle_callback, name) ||
	    try_language(cplus_demangle_v3_callback, name))
		return plain;
	return name;
}
