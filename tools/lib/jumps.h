/* SPDX-License-Identifier: MIT */
/*
 * News of the calls that leave functions with no exit hook, or free their
 * addresses. preload/ stands in for those in a dynamic program, and static/ in
 * a static one. The news goes to an exit hook. preload/ takes the loader's
 * choice, because a program that is linked with libpeemu.a has a copy of our
 * hooks and state. static/ takes ours, because the program may have its own.
 */
#ifndef LIB_JUMPS_H
#define LIB_JUMPS_H

#include <setjmp.h>

#include "lib/thread.h"

PEEMU_INLINE void peemu_tell(peemu_hook_fn *hook, enum peemu_step_kind kind,
			     uintptr_t sp)
{
	hook((void *)(uintptr_t)kind, (void *)sp);
}

void peemu_tell_jump(peemu_hook_fn *hook, const jmp_buf env);

/* What the linker makes of the originals. */
void __real_longjmp(jmp_buf env, int value);
void __real_siglongjmp(jmp_buf env, int value);
void __real__longjmp(jmp_buf env, int value);
void __real___longjmp_chk(jmp_buf env, int value);
void *__real___cxa_begin_catch(void *exception);

#endif /* LIB_JUMPS_H */
