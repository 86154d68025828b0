// SPDX-License-Identifier: GPL-2.0
/* Work whose instructions, loads and bytes are known. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/util/memory.h"
#include "peemu/doctor/doctor.h"

/* Several times the largest cache of the known cores. */
#define MEMORY_WANTED (32UL << 20)
#define MEMORY_LEAST (4UL << 20)
#define SHORTEST_LINE 32
#define IDLE_US 100000
#define KERNEL_BYTES (256UL << 10)
#define KERNEL_PASSES 32

static unsigned char *memory;
static size_t memory_size;

size_t work_memory(void)
{
	size_t size = MEMORY_WANTED;
	uint64_t allowed;

	if (memory)
		return memory_size;
	/* Take little enough that the OOM killer spares the board's programs. */
	for (allowed = memory_available() / 4; size > allowed;)
		size /= 2;
	if (size < MEMORY_LEAST)
		return 0;
	memory = malloc(size);
	if (!memory)
		return 0;
	/* Untouched pages would all be the one page of zeros. */
	memset(memory, 1, size);
	memory_size = size;
	return size;
}

void work_free(void)
{
	free(memory);
	memory = NULL;
}

void work_loop(void)
{
#if IS_ARM
	unsigned long turns = LOOP_TURNS;

	__asm__ __volatile__("1: subs %0, %0, #1; bne 1b"
			     : "+r"(turns)
			     :
			     : "cc");
#endif
}

void work_walk(void)
{
	size_t lines = memory_size / WALK_STRIDE, i, at = 0;

	/* These factors visit each line once, if the count is a power of two. */
	for (i = 0; i < lines; i++) {
		at = (at * 1664525 + 1013904223) & (lines - 1);
		(void)load_once(memory + at * WALK_STRIDE);
	}
}

void work_read(void)
{
	size_t pass, at;

	for (pass = 0; pass < STREAM_PASSES; pass++)
		for (at = 0; at < memory_size; at += SHORTEST_LINE)
			(void)load_once(memory + at);
}

void work_write(void)
{
	size_t pass, at;

	for (pass = 0; pass < STREAM_PASSES; pass++)
		for (at = 0; at < memory_size; at += SHORTEST_LINE)
			store_once(memory + at, pass + 2);
}

/* The kernel allocates, clears and frees each page. */
void work_kernel(void)
{
	unsigned int pass;
	void *pages;

	for (pass = 0; pass < KERNEL_PASSES; pass++) {
		pages = mmap(NULL, KERNEL_BYTES, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
		if (pages != MAP_FAILED)
			munmap(pages, KERNEL_BYTES);
	}
}

void work_nothing(void)
{
	usleep(IDLE_US);
}
