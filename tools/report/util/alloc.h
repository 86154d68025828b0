/* SPDX-License-Identifier: GPL-2.0 */
/* Allocation. If memory runs out, these print a message and exit. */
#ifndef REPORT_ALLOC_H
#define REPORT_ALLOC_H

#include <obstack.h>
#include <stdlib.h>

#include "common/util/util.h"

#define __nonnull_result __attribute__((returns_nonnull))

_Noreturn void out_of_memory(void);
__nonnull_result void *zalloc(size_t count, size_t size);
__nonnull_result void *resize(void *array, size_t count, size_t size);

/*
 * Returns @array, which holds @count elements, with room for one more. It
 * keeps no capacity: it doubles the array when @count is a power of two.
 */
__nonnull_result void *grow(void *array, size_t count, size_t size);

/* Grows @array, and stores the last argument as its new last element. */
#define array_add(array, count, ...)                                \
	do {                                                        \
		typeof(&(array)) array_ = &(array);                 \
		typeof(&(count)) count_ = &(count);                 \
                                                                    \
		*array_ = grow(*array_, *count_, sizeof(**array_)); \
		(*array_)[(*count_)++] = (__VA_ARGS__);             \
	} while (0)

/* A pool gives memory that is freed all at once, by pool_free(). */
void pool_init(struct obstack *pool);
void pool_free(struct obstack *pool);
__nonnull_result void *pool_zalloc(struct obstack *pool, size_t size);
/* Copies at most @size bytes, and adds a NUL. */
__nonnull_result char *pool_text(struct obstack *pool, const char *text,
				 size_t size);
/* Returns what obstack_printf() has added since the last allocation, with a NUL. */
__nonnull_result char *pool_end_text(struct obstack *pool);
__nonnull_result __printf(2, 3) char *pool_printf(struct obstack *pool,
						  const char *format, ...);

#endif /* REPORT_ALLOC_H */
