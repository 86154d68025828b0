/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tells what an A32, T32 or A64 instruction does from its disassembly, as
 * Capstone or Arm DS-5 writes it.
 */
#ifndef REPORT_MNEMONIC_H
#define REPORT_MNEMONIC_H

enum branch_kind {
	BRANCH_NONE,
	BRANCH_JUMP,
	BRANCH_INDIRECT, /* through a register, so it may be a return */
	BRANCH_CALL,
	BRANCH_RETURN,
};

/* The instruction's condition is taken as true. */
enum branch_kind mnemonic_branch(const char *text);

enum insn_class {
	CLASS_INTEGER,
	CLASS_LOAD,
	CLASS_STORE,
	CLASS_BRANCH,
	CLASS_MUL_DIV,
	CLASS_FP_SIMD,
	CLASS_ATOMIC,
	CLASS_BARRIER,
	CLASS_SYSTEM,
	CLASS_NOP,
	CLASS_UNKNOWN,
	NR_CLASSES
};

extern const char *const class_names[NR_CLASSES];

/* @text may be NULL. Whatever writes the program counter is a branch. */
enum insn_class mnemonic_class(const char *text);

#endif /* REPORT_MNEMONIC_H */
