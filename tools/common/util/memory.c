// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "common/util/memory.h"

/* We leave this share of the memory to other programs, within these limits. */
#define RESERVE_SHARE 16
#define MIN_RESERVE (2U << 20)
#define MAX_RESERVE (64U << 20)

static uint64_t field(const char *text, const char *key, uint64_t fallback)
{
	const char *at = strstr(text, key);

	return at ? strtoull(at + strlen(key), NULL, 10) * 1024 : fallback;
}

/* @in_ramfs is the size of a file of ours in a ramfs, or 0. */
static uint64_t available_beside(uint64_t in_ramfs)
{
	int fd = open("/proc/meminfo", O_RDONLY | O_CLOEXEC);
	uint64_t available, doubtful;
	char text[4096] = "";

	if (fd >= 0) {
		if (read(fd, text, sizeof(text) - 1) < 0)
			*text = '\0';
		close(fd);
	}
	available = field(text, "MemAvailable:",
			  (uint64_t)sysconf(_SC_AVPHYS_PAGES) * getpagesize());
	/*
	 * The kernel cannot use the CMA area, so runs out while that is free.
	 * And with the root in RAM, little of the slab can really be reclaimed.
	 */
	doubtful = field(text, "CmaFree:", 0) + field(text, "SReclaimable:", 0);
	/* Before Linux 4.16, such a file counts as available until memory runs out. */
	doubtful += in_ramfs - MIN(in_ramfs, field(text, "Unevictable:", 0));
	return available > doubtful ? available - doubtful : 0;
}

uint64_t memory_available(void)
{
	return available_beside(0);
}

static bool is_short(uint64_t available)
{
	uint64_t reserve = (uint64_t)sysconf(_SC_PHYS_PAGES) * getpagesize() /
			   RESERVE_SHARE;

	return available < MIN(MAX(reserve, MIN_RESERVE), MAX_RESERVE);
}

bool memory_is_short(void)
{
	return is_short(memory_available());
}

bool memory_file_is_full(int fd, uint64_t *checked)
{
	struct statfs fs;
	struct stat st;

	if (*checked == UINT64_MAX || fstat(fd, &st))
		return false;
	if (!*checked && (!S_ISREG(st.st_mode) || fstatfs(fd, &fs) ||
			  (fs.f_type != TMPFS_MAGIC &&
			   (uint32_t)fs.f_type != RAMFS_MAGIC))) {
		*checked = UINT64_MAX;
		return false;
	}
	if ((uint64_t)st.st_size < *checked + MEMORY_STEP)
		return false;
	*checked = st.st_size;
	if (!fstatfs(fd, &fs) && (uint32_t)fs.f_type == RAMFS_MAGIC)
		return is_short(available_beside(st.st_size));
	return memory_is_short();
}
