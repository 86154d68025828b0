/* SPDX-License-Identifier: GPL-2.0 */
/* Vectors, and the code whose instructions the tests count. */

	.macro	function name
	.global	\name
	.type	\name, %function
\name:
	.endm

	.bss
	.balign	16
	.space	8192
stack:
	.space	1024
irq_stack:

#ifdef __aarch64__

	.text

function _start
	adr	x0, vectors
	msr	vbar_el1, x0
	/* PMCR.LP, whose value after a reset is unknown. */
	mov	x0, #0x80
	msr	pmcr_el0, x0
	ldr	x0, =stack
	mov	sp, x0
	bl	run
	b	power_off

	.balign	2048
vectors:
	.space	0x280
	.irp	pair, "x0, x1", "x2, x3", "x4, x5", "x6, x7", "x8, x9", "x10, x11"
	stp	\pair, [sp, #-16]!
	.endr
	.irp	pair, "x12, x13", "x14, x15", "x16, x17", "x18, x30"
	stp	\pair, [sp, #-16]!
	.endr
	bl	interrupt
	.irp	pair, "x18, x30", "x16, x17", "x14, x15", "x12, x13"
	ldp	\pair, [sp], #16
	.endr
	.irp	pair, "x10, x11", "x8, x9", "x6, x7", "x4, x5", "x2, x3", "x0, x1"
	ldp	\pair, [sp], #16
	.endr
	eret

function semihost
	hlt	#0xf000
	ret

function spin
	subs	x0, x0, #1
	b.ne	spin
	ret

function enable_interrupts
	msr	daifclr, #2
	ret

function swap_stacks
	.irp	pair, "x29, x30", "x27, x28", "x25, x26", "x23, x24", "x21, x22", "x19, x20"
	stp	\pair, [sp, #-16]!
	.endr
	mov	x2, sp
	str	x2, [x0]
	mov	sp, x1
	.irp	pair, "x19, x20", "x21, x22", "x23, x24", "x25, x26", "x27, x28", "x29, x30"
	ldp	\pair, [sp], #16
	.endr
	ret

#else

	.section .vectors, "ax"
	.syntax	unified
#if __ARM_ARCH_PROFILE == 'M'
#define SEMIHOST bkpt #0xab
	.thumb
	.word	stack, _start, interrupt
	.space	12 * 4
	.word	interrupt

function _start
#else
#define SEMIHOST svc #0x123456
	.arm
	b	_start
	.rept	5
	b	.
	.endr
	sub	lr, lr, #4
	push	{r0-r3, r12, lr}
	bl	interrupt
	ldm	sp!, {r0-r3, r12, pc}^

function _start
	cps	#0x12
	ldr	sp, =irq_stack
	cps	#0x13
	ldr	sp, =stack
#endif
	bl	run
	bl	power_off

function semihost
	SEMIHOST
	bx	lr

function spin
	subs	r0, r0, #1
	bne	spin
	bx	lr

function enable_interrupts
	cpsie	i
	bx	lr

function swap_stacks
	push	{r4-r12, lr}
	str	sp, [r0]
	mov	sp, r1
	pop	{r4-r12, pc}

#endif

	.section .note.GNU-stack, "", %progbits
