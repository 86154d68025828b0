// SPDX-License-Identifier: MIT
/*
 * Stands in for the calls that leave functions with no exit hook, or free their
 * addresses. The news goes through the exit hook, because a program that is
 * linked with libpeemu.a has hooks and state of its own.
 */
#undef _FORTIFY_SOURCE

#include <dlfcn.h>
#include <setjmp.h>
#include <stdlib.h>

#include "lib/thread.h"

/* Which word of a jmp_buf holds the stack pointer. glibc also scrambles it. */
#if defined(__aarch64__)
#define SP_WORD 13
#elif defined(__x86_64__)
#define SP_WORD 6
#elif defined(__arm__) && !defined(__GLIBC__)
#define SP_WORD 8
#else
#define SP_WORD 0
#endif

typedef void jump_fn(jmp_buf env, int value);

static uintptr_t scramble;
static bool can_read_jmp_buf;

static void tell(enum peemu_step_kind kind, uintptr_t sp)
{
	__cyg_profile_func_exit((void *)(uintptr_t)kind, (void *)sp);
}

static uintptr_t saved_sp(const jmp_buf env)
{
	uintptr_t word = ((const uintptr_t *)env)[SP_WORD];

#if defined(__x86_64__) && defined(__GLIBC__)
	word = word >> 17 | word << 47;
#endif
	return word ^ scramble;
}

static PEEMU_NOINLINE uintptr_t callers_sp(void)
{
	signal_fence();
	return PEEMU_SP();
}

/* 0 if saved_sp() is right at this depth. */
static PEEMU_NOINLINE uintptr_t misreading(void)
{
	jmp_buf env;

	_setjmp(env);
	return saved_sp(env) ^ callers_sp();
}

static PEEMU_NOINLINE uintptr_t misreading_deeper(void)
{
	char padding[200];
	uintptr_t error = misreading();

	asm volatile("" : : "r"(padding) : "memory");
	return error;
}

/* The layout is libc's own affair, so trust it only after a trial. */
static void learn_jmp_buf(void)
{
	scramble = misreading();
	can_read_jmp_buf = !misreading_deeper();
}

__attribute__((__noreturn__)) static void jump(jump_fn **real, const char *name,
					       jmp_buf env, int value)
{
	if (!*real)
		*real = dlsym(RTLD_NEXT, name);
	if (can_read_jmp_buf)
		tell(PEEMU_STEP_LONGJMP, saved_sp(env));
	(*real)(env, value);
	abort();
}

static jump_fn *real_longjmp, *real_siglongjmp, *real_bsd_longjmp;
static jump_fn *real_checked_longjmp;

/* dlsym() is not for signal handlers, which is where many jumps start. */
__attribute__((__constructor__)) static void find_jumps(void)
{
	real_longjmp = dlsym(RTLD_NEXT, "longjmp");
	real_siglongjmp = dlsym(RTLD_NEXT, "siglongjmp");
	real_bsd_longjmp = dlsym(RTLD_NEXT, "_longjmp");
	real_checked_longjmp = dlsym(RTLD_NEXT, "__longjmp_chk");
	learn_jmp_buf();
}

PEEMU_EXPORT void longjmp(jmp_buf env, int value)
{
	jump(&real_longjmp, __func__, env, value);
}

PEEMU_EXPORT void siglongjmp(sigjmp_buf env, int value)
{
	jump(&real_siglongjmp, __func__, env, value);
}

PEEMU_EXPORT void _longjmp(jmp_buf env, int value)
{
	jump(&real_bsd_longjmp, __func__, env, value);
}

PEEMU_EXPORT void __longjmp_chk(jmp_buf env, int value)
{
	jump(&real_checked_longjmp, __func__, env, value);
}

/* A plug-in's C++ runtime may be visible to that plug-in alone. */
static void *find_for_caller(const char *name, const void *caller)
{
	void *object, *found;
	Dl_info info;

	if (!dladdr(caller, &info))
		abort();
	object = dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
	found = object ? dlsym(object, name) : NULL;
	if (!found)
		abort();
	((int (*)(void *))dlsym(RTLD_NEXT, "dlclose"))(object);
	return found;
}

/* Clang's code calls no exit hooks while an exception unwinds it. */
PEEMU_EXPORT void *__cxa_begin_catch(void *exception)
{
	static void *(*global)(void *);
	void *(*real)(void *) = load_once(&global);

	if (!real) {
		real = dlsym(RTLD_NEXT, __func__);
		store_once(&global, real);
	}
	if (!real)
		real = find_for_caller(__func__, __builtin_return_address(0));
	tell(PEEMU_STEP_CATCH, PEEMU_SP());
	return real(exception);
}

PEEMU_EXPORT int dlclose(void *object)
{
	int (*real)(void *) = dlsym(RTLD_NEXT, __func__);
	int ret = real(object);

	tell(PEEMU_STEP_DLCLOSE, PEEMU_SP());
	return ret;
}
