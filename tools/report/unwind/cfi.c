// SPDX-License-Identifier: GPL-2.0
/* Rules from DWARF's call frame information, which libdw interprets. */
#include <dwarf.h>
#include <stdlib.h>

#include "report/unwind/image.h"
#include "report/unwind/sources.h"

#define DWARF_X29 29
#define DWARF_X30 30
#define DWARF_A64_SP 31

static struct value register_value(enum isa isa, Dwarf_Word number)
{
	if (isa != ISA_A64)
		return number < PC ? value_of(number) : (struct value){};
	switch (number) {
	case DWARF_X29:
		return value_of(FP);
	case DWARF_X30:
		return value_of(LR);
	case DWARF_A64_SP:
		return value_of(SP);
	}
	return (struct value){};
}

/* Knows the expressions that libdw makes for the plain rules. */
static struct value evaluate(enum isa isa, struct value cfa, const Dwarf_Op *op,
			     size_t count, bool is_location)
{
	struct value value = {};

	for (; count; count--, op++) {
		switch (op->atom) {
		case DW_OP_call_frame_cfa:
			value = cfa;
			break;
		case DW_OP_bregx:
			value = value_add(register_value(isa, op->number),
					  op->number2);
			break;
		case DW_OP_plus_uconst:
			value = value_add(value, op->number);
			break;
		case DW_OP_regx:
			return register_value(isa, op->number);
		case DW_OP_stack_value:
			return value;
		default:
			return (struct value){};
		}
	}
	return is_location ? value_load(value) : value;
}

/* Returns false if the CFI says that the caller has no such register. */
static bool find_register(Dwarf_Frame *frame, enum isa isa, struct value cfa,
			  int number, struct value *value)
{
	Dwarf_Op storage[3], *ops;
	size_t count;

	if (dwarf_frame_register(frame, number, storage, &ops, &count))
		return true;
	*value = ops ? evaluate(isa, cfa, ops, count, true) :
		       register_value(isa, number);
	return !ops || count;
}

static bool read_frame(Dwarf_Frame *frame, enum isa isa, struct rule *rule)
{
	int return_register = dwarf_frame_info(frame, NULL, NULL, NULL);
	Dwarf_Op *ops;
	size_t count;

	if (return_register < 0 || dwarf_frame_cfa(frame, &ops, &count))
		return false;
	*rule = (struct rule){ .kind = RULE_CALLER };
	rule->sp = evaluate(isa, rule->sp, ops, count, false);
	if (!find_register(frame, isa, rule->sp, return_register, &rule->pc)) {
		/* libdw says the same of any register that the CFI does not mention. */
		rule->kind = RULE_OUTERMOST;
		return return_register == (isa == ISA_A64 ? DWARF_X30 : LR);
	}
	find_register(frame, isa, rule->sp, isa == ISA_A64 ? DWARF_X29 : FP,
		      &rule->fp);
	if (isa != ISA_A64)
		find_register(frame, isa, rule->sp, R7, &rule->r7);
	return rule->sp.kind && rule->pc.kind;
}

static bool look_up(Dwarf_CFI *cfi, const struct site *site, struct rule *rule)
{
	Dwarf_Frame *frame;
	bool found;

	/* A call that never returns may be its function's last instruction. */
	if (dwarf_cfi_addrframe(cfi, site->address - !site->interrupted,
				&frame))
		return false;
	found = read_frame(frame, site->isa, rule);
	free(frame);
	return found;
}

bool cfi_rule(const struct site *site, struct rule *rule)
{
	return look_up(site->image->eh_frame, site, rule) ||
	       look_up(site->image->debug_frame, site, rule);
}
