// SPDX-License-Identifier: GPL-2.0
/*
 * ASan sees no bounds inside a pool or a mapped file. The linker puts these in
 * place of the importers' own, so that each piece has a guard behind it.
 */
#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>

#include "report/import/import.h"

#define GUARD_SIZE 32

typeof(import_keep) __real_import_keep, __wrap_import_keep;
typeof(import_text) __wrap_import_text;
typeof(import_keep_file) __real_import_keep_file, __wrap_import_keep_file;

void *__wrap_import_keep(struct import *im, size_t size)
{
	char *memory = __real_import_keep(im, size + GUARD_SIZE);

	ASAN_POISON_MEMORY_REGION(memory + size, GUARD_SIZE);
	return memory;
}

char *__wrap_import_text(struct import *im, const char *text)
{
	size_t size = strlen(text) + 1;

	return memcpy(__wrap_import_keep(im, size), text, size);
}

void *__wrap_import_keep_file(struct import *im, const char *path,
			      uint64_t *size)
{
	void *bytes = __real_import_keep_file(im, path, size);

	return bytes ? memcpy(__wrap_import_keep(im, *size), bytes, *size) :
		       NULL;
}

/* OpenCSD, the only C++ here, never frees the object that holds our callback. */
const char *__lsan_default_suppressions(void)
{
	return "leak:libstdc++.so";
}
