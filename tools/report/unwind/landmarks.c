// SPDX-License-Identifier: GPL-2.0
/* Recognises calls, the return from a signal handler, and the start of a thread. */
#include "report/unwind/sources.h"
#include "report/unwind/walk.h"

#define ARM_EXIT 1
#define ARM_SIGRETURN 119
#define ARM_RT_SIGRETURN 173
#define A64_EXIT 93
#define A64_RT_SIGRETURN 139

/* Where register 0 is in the kernel's signal frames. The others follow it. */
#define ARM_SIGFRAME_R0 32
#define ARM_RT_SIGFRAME_R0 160
#define A64_SIGFRAME_X0 312

/* The code at a program's entry point is shorter than this. */
#define ENTRY_SIZE 256

bool follows_call(const struct site *site)
{
	uint32_t code = image_code(site->image, site->address - 4, 4);

	switch (site->isa) {
	case ISA_A64: /* BL; BLR, also with authentication */
		return (code & 0xfc000000) == 0x94000000 ||
		       (code & 0xfefff000) == 0xd63f0000;
	case ISA_THUMB: /* BL and BLX; BLX to a register */
		return (code & 0xc000f800) == 0xc000f000 ||
		       (code & 0xff870000) == 0x47800000;
	default: /* BL; BLX; BLX to a register; ARMv4's "mov lr, pc" before a jump */
		return (code & 0x0f000000) == 0x0b000000 ||
		       (code & 0xfe000000) == 0xfa000000 ||
		       (code & 0x0ffffff0) == 0x012fff30 ||
		       (image_code(site->image, site->address - 8, 4) &
			0x0fffffff) == 0x01a0e00f;
	}
}

/* The number of the system call, if @address has the SVC and it is set just before. */
static int system_call(const struct site *site, uint64_t address)
{
	uint32_t before = image_code(site->image, address - 4, 4);
	uint32_t svc = image_code(site->image, address,
				  site->isa == ISA_THUMB ? 2 : 4);

	switch (site->isa) {
	case ISA_A64: /* MOV to w8 or x8 */
		if (svc == 0xd4000001 && (before & 0x7fe0001f) == 0x52800008)
			return before >> 5 & 0xffff;
		break;
	case ISA_THUMB: /* MOVS or MOV.W to r7 */
		if (svc == 0xdf00 && (before >> 24 == 0x27 ||
				      (before & 0xff00ffff) == 0x0700f04f))
			return before >> 16 & 0xff;
		break;
	default:
		if (svc >> 24 == 0xef && before >> 8 == 0xe3a070)
			return before & 0xff;
	}
	return -1;
}

/* The system call whose SVC is from @from to @to bytes after the site, or -1. */
static int system_call_near(const struct site *site, int from, int to)
{
	int number = -1;

	for (; from <= to && number < 0; from += site->isa == ISA_THUMB ? 2 : 4)
		number = system_call(site, site->address + from);
	return number;
}

static int signal_frame_offset(enum isa isa, int system_call)
{
	if (isa == ISA_A64)
		return system_call == A64_RT_SIGRETURN ? A64_SIGFRAME_X0 : 0;
	if (system_call == ARM_RT_SIGRETURN)
		return ARM_RT_SIGFRAME_R0;
	return system_call == ARM_SIGRETURN ? ARM_SIGFRAME_R0 : 0;
}

static struct value stack_word(int offset)
{
	return value_load(value_add(value_of(SP), offset));
}

static struct rule arm_signal_rule(int r0)
{
	return (struct rule){
		.kind = RULE_SIGNAL,
		.r7 = stack_word(r0 + 4 * R7),
		.fp = stack_word(r0 + 4 * FP),
		.sp = stack_word(r0 + 4 * SP),
		.lr = stack_word(r0 + 4 * LR),
		.pc = stack_word(r0 + 4 * PC),
		.cpsr = stack_word(r0 + 4 * 16),
	};
}

static struct rule a64_signal_rule(int x0)
{
	return (struct rule){
		.kind = RULE_SIGNAL,
		.fp = stack_word(x0 + 8 * 29),
		.lr = stack_word(x0 + 8 * 30),
		.sp = stack_word(x0 + 8 * 31),
		.pc = stack_word(x0 + 8 * 32),
	};
}

bool signal_rule(const struct site *site, struct rule *rule)
{
	int svc_size = site->isa == ISA_THUMB ? 2 : 4;
	int at = signal_frame_offset(site->isa,
				     system_call_near(site,
						      site->interrupted ?
							      0 :
							      svc_size,
						      4));

	if (at) {
		*rule = site->isa == ISA_A64 ? a64_signal_rule(at) :
					       arm_signal_rule(at);
		return true;
	}
	/* In the system call, the kernel may have restored only some registers. */
	*rule = (struct rule){};
	return site->interrupted &&
	       signal_frame_offset(site->isa,
				   system_call(site, site->address - svc_size));
}

/* Whether the entry point's code gets to @site without saving a return address. */
static bool is_entry_code(const struct site *site)
{
	uint64_t entry = site->image->entry;
	struct site start = { site->image, entry & ~1ULL, ISA_A64, true };
	bool reached = false;
	struct walk walk;

	if (!entry || site->address - start.address >= ENTRY_SIZE)
		return false;
	if (site->isa != ISA_A64)
		start.isa = entry & 1 ? ISA_THUMB : ISA_ARM;
	walk_start(&walk, &start);
	while (!reached && walk_next(&walk)) {
		if (walk.path.address - start.address >= ENTRY_SIZE ||
		    pushes_lr(walk.instruction))
			walk_drop_path(&walk);
		else
			reached = walk_is_at(&walk, site);
	}
	walk_free(&walk);
	return reached;
}

bool is_outermost(const struct site *site)
{
	/* When a thread's first function returns, clone()'s child exits at once. */
	if (!site->interrupted &&
	    system_call_near(site, site->isa == ISA_THUMB ? 2 : 4, 8) ==
		    (site->isa == ISA_A64 ? A64_EXIT : ARM_EXIT))
		return true;
	return is_entry_code(site);
}
