// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/internal.h"
#include "peemu/memory.h"

uint64_t memory_available(void)
{
	static const char key[] = "MemAvailable:";
	char text[512];
	const char *at;

	peemu_read_text("/proc/meminfo", text, sizeof(text));
	at = strstr(text, key);
	if (!at)
		return (uint64_t)sysconf(_SC_AVPHYS_PAGES) * getpagesize();
	return strtoull(at + strlen(key), NULL, 10) * 1024;
}
