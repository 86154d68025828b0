// SPDX-License-Identifier: GPL-2.0
/* Preloaded, this holds the recorder up as it maps the first thread's buffer. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

void *mmap64(void *at, size_t size, int prot, int flags, int fd, off64_t offset)
{
	typeof(mmap64) *real = dlsym(RTLD_NEXT, __func__);
	static int buffers;

	if (prot == PROT_READ && flags == MAP_SHARED && !buffers++)
		usleep(600000);
	return real(at, size, prot, flags, fd, offset);
}
