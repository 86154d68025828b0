// SPDX-License-Identifier: GPL-2.0
/* The linker puts these around the importers' own, to show what ASan cannot. */
#include <assert.h>
#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>

#include "report/import/elements.h"
#include "report/import/opencsd.h"

#define GUARD_SIZE 32

typeof(import_keep) __real_import_keep, __wrap_import_keep;
typeof(import_text) __wrap_import_text;
typeof(import_keep_file) __real_import_keep_file, __wrap_import_keep_file;
typeof(decoder_take) __real_decoder_take, __wrap_decoder_take;
typeof(opencsd_survives) __real_opencsd_survives, __wrap_opencsd_survives;

static bool in_our_code;

/* ASan knows no bounds inside a pool, nor inside a mapped file's last page. */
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

void __wrap_decoder_take(struct decoder *decoder,
			 const ocsd_generic_trace_elem *element)
{
	in_our_code = true;
	__real_decoder_take(decoder, element);
	in_our_code = false;
}

/* A crash in our callback must not pass for OpenCSD's. */
bool __wrap_opencsd_survives(void (*decode)(void *context), void *context)
{
	bool survived = __real_opencsd_survives(decode, context);

	assert(!in_our_code);
	return survived;
}

/* OpenCSD, the only C++ here, never frees the object that holds our callback. */
const char *__lsan_default_suppressions(void)
{
	return "leak:libstdc++.so";
}
