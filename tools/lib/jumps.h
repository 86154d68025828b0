/* SPDX-License-Identifier: MIT */
/*
 * News of the calls that leave functions with no exit hook, or free their
 * addresses. preload/ stands in for those in a dynamic program, and static/ in
 * a static one. The news goes through the exit hook, because a program that is
 * linked with libpeemu.a has hooks and state of its own.
 */
#ifndef LIB_JUMPS_H
#define LIB_JUMPS_H

#include <setjmp.h>

#include "lib/thread.h"

void peemu_tell_hooks(enum peemu_step_kind kind, uintptr_t sp);
void peemu_tell_jump(const jmp_buf env);

/* What the linker makes of the originals. */
void __real_longjmp(jmp_buf env, int value);
void __real_siglongjmp(jmp_buf env, int value);
void __real__longjmp(jmp_buf env, int value);
void __real___longjmp_chk(jmp_buf env, int value);
void *__real___cxa_begin_catch(void *exception);

#endif /* LIB_JUMPS_H */
