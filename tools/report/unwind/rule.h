/* SPDX-License-Identifier: GPL-2.0 */
/* How to get from the registers at one address to those of the caller. */
#ifndef REPORT_RULE_H
#define REPORT_RULE_H

#include <stdbool.h>
#include <stdint.h>

/* AArch32's numbers. AArch64's x29, sp and x30 take those with the same job. */
enum {
	R7 = 7,
	FP = 11,
	R12 = 12,
	SP = 13,
	LR = 14,
	PC = 15,
	NR_REGISTERS,
	NO_REGISTER = NR_REGISTERS,
};

enum isa {
	ISA_ARM,
	ISA_THUMB,
	ISA_A64,
};

static inline int word_size(enum isa isa)
{
	return isa == ISA_A64 ? 8 : 4;
}

enum value_kind {
	VALUE_UNKNOWN,
	VALUE_SUM, /* @base + @offset */
	VALUE_LOAD, /* the word at that address */
};

/* A value, in terms of the registers at some earlier point. */
struct value {
	uint8_t kind;
	uint8_t base;
	int32_t offset;
};

static inline struct value value_of(unsigned int base)
{
	return (struct value){ VALUE_SUM, base, 0 };
}

static inline struct value value_add(struct value value, int64_t offset)
{
	if (offset &&
	    (value.kind != VALUE_SUM ||
	     __builtin_add_overflow(value.offset, offset, &value.offset)))
		return (struct value){};
	return value;
}

static inline struct value value_load(struct value address)
{
	if (address.kind != VALUE_SUM)
		return (struct value){};
	address.kind = VALUE_LOAD;
	return address;
}

static inline bool value_equal(struct value a, struct value b)
{
	return a.kind == b.kind && a.base == b.base && a.offset == b.offset;
}

enum rule_kind {
	RULE_UNKNOWN, /* nothing describes this code, or its file is missing */
	RULE_UNMAPPED, /* no code is known to be at this address */
	RULE_CALLER, /* the values are the caller's */
	RULE_SIGNAL, /* they are those of the code that a signal interrupted */
	RULE_OUTERMOST, /* there is no caller */
	RULE_NOT_CALLED, /* the address follows no call, so nothing returns to it */
};

/* A frame pointer is in @fp, or in @r7 for Thumb. */
struct rule {
	enum rule_kind kind;
	struct value sp, pc, fp, r7;
	struct value lr, cpsr; /* only with RULE_SIGNAL */
};

static inline struct rule caller_rule(struct value sp, struct value pc,
				      struct value fp, struct value r7)
{
	return (struct rule){
		.kind = RULE_CALLER, .sp = sp, .pc = pc, .fp = fp, .r7 = r7
	};
}

/* For a function that has not touched the stack or LR. */
static inline struct rule leaf_rule(void)
{
	return caller_rule(value_of(SP), value_of(LR), value_of(FP),
			   value_of(R7));
}

/* Code whose rule is wanted. */
struct site {
	const struct image *image;
	uint64_t address; /* as in the ELF file, without the Thumb bit */
	enum isa isa;
	bool interrupted; /* else it is a return address, and LR is lost */
};

/* The rule at @site, from the best source. */
struct rule rule_find(const struct site *site);

#endif /* REPORT_RULE_H */
