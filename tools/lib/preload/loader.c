// SPDX-License-Identifier: MIT
/* Wrappers for the calls that load and unload libraries. */
#include <dlfcn.h>
#include <link.h>
#include <string.h>

#include "lib/preload/preload.h"

#define elf_dynamic ElfW(Dyn)

PEEMU_EXPORT int dlclose(void *handle)
{
	static void *cache;
	__typeof__(dlclose) *real = peemu_next(&cache, __func__);
	int ret = real(handle);

	peemu_notify(PEEMU_LIBC_DLCLOSE, 0);
	return ret;
}

/* musl has none of the rest, and never unloads a library. */
#ifdef __GLIBC__

/* A library has been loaded whose own calls of dlopen() do not come here. */
static bool bypassed;

/* A library calls this as it is unloaded, even where libc itself does that. */
PEEMU_EXPORT void __cxa_finalize(void *object)
{
	static void *cache;
	__typeof__(__cxa_finalize) *real = peemu_next(&cache, __func__);

	real(object);
	peemu_notify(PEEMU_LIBC_FINALIZE, (uintptr_t)object);
}

/*
 * The loader takes $ORIGIN and the search path from whoever calls it. So we may
 * call it for the program only where those play no part. The program's own
 * DT_RPATH is searched for any caller.
 */
static bool depends_on_caller(const char *name, const void *caller)
{
	const struct link_map *map = NULL;
	Dl_info info;

	if (strchr(name, '$'))
		return true;
	if (!dladdr1(caller, &info, (void **)&map, RTLD_DL_LINKMAP) || !map)
		return false;
	for (const elf_dynamic *entry = map->l_ld; entry && entry->d_tag;
	     entry++)
		if ((entry->d_tag == DT_RPATH && map->l_prev) ||
		    (entry->d_tag == DT_RUNPATH && !strchr(name, '/')))
			return true;
	return false;
}

static PEEMU_NOINLINE bool can_rebind(const char *name, const void *caller)
{
	if (!name || !peemu_listener)
		return false;
	if (!depends_on_caller(name, caller))
		return true;
	peemu_notify(PEEMU_LIBC_MISSED, PEEMU_MISSED_LIBRARY);
	return false;
}

/* What such a library has loaded can only be found afterwards. */
__attribute__((__destructor__)) static void find_unbound(void)
{
	const struct r_debug *space = &_r_debug;

	/* The real struct is longer than the header says, so hide it from GCC. */
	OPAQUE(space);
	while (space && load_once(&bypassed)) {
		peemu_find_unbound(peemu_notify, space->r_map);
#if __GLIBC_PREREQ(2, 35)
		if (space->r_version >= 2) {
			space = (void *)((struct r_debug_extended *)space)
					->r_next;
			continue;
		}
#endif
		break;
	}
}

static void *rebound(void *handle)
{
	store_once(&bypassed, true);
	peemu_rebind(peemu_notify, handle);
	return handle;
}

/* In these two the last line is a tail call, so the loader sees our caller. */
PEEMU_EXPORT void *dlopen(const char *name, int flags)
{
	static void *cache;
	__typeof__(dlopen) *real = peemu_next(&cache, __func__);

	if (flags & RTLD_DEEPBIND &&
	    can_rebind(name, __builtin_return_address(0)))
		return rebound(real(name, flags));
	return real(name, flags);
}

PEEMU_EXPORT void *dlmopen(Lmid_t space, const char *name, int flags)
{
	static void *cache;
	__typeof__(dlmopen) *real = peemu_next(&cache, __func__);

	if ((space != LM_ID_BASE || flags & RTLD_DEEPBIND) &&
	    can_rebind(name, __builtin_return_address(0)))
		return rebound(real(space, name, flags));
	return real(space, name, flags);
}

#endif
