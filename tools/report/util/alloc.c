// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "common/util/message.h"
#include "report/util/alloc.h"

void out_of_memory(void)
{
	exit(msg_error("out of memory"));
}

static void *checked(void *memory)
{
	if (!memory)
		out_of_memory();
	return memory;
}

void *zalloc(size_t count, size_t size)
{
	return checked(calloc(count ?: 1, size ?: 1));
}

void *resize(void *array, size_t count, size_t size)
{
	return checked(reallocarray(array, count ?: 1, size));
}

void *grow(void *array, size_t count, size_t size)
{
	if (array && count & (count - 1))
		return array;
	return resize(array, 2 * count, size);
}

static void *new_chunk(long size)
{
	return checked(malloc(size));
}

void pool_init(struct obstack *pool)
{
	obstack_specify_allocation(pool, 0, sizeof(uint64_t), new_chunk, free);
}

void pool_free(struct obstack *pool)
{
	obstack_free(pool, NULL);
}

void *pool_zalloc(struct obstack *pool, size_t size)
{
	return memset(obstack_alloc(pool, size), 0, size);
}

char *pool_text(struct obstack *pool, const char *text, size_t size)
{
	return obstack_copy0(pool, text, strnlen(text, size));
}

char *pool_end_text(struct obstack *pool)
{
	return obstack_copy0(pool, "", 0);
}

char *pool_printf(struct obstack *pool, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	obstack_vprintf(pool, format, args);
	va_end(args);
	return pool_end_text(pool);
}
