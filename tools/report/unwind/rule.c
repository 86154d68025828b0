// SPDX-License-Identifier: GPL-2.0
/* Chooses between the sources of rules. */
#include "report/unwind/image.h"
#include "report/unwind/sources.h"

/* Assembly code often has CFI that says nothing, and so claims to be a leaf. */
static bool from_tables(const struct site *site, struct rule *rule)
{
	if (cfi_rule(site, rule) && (site->interrupted || rule->pc.base != LR))
		return true;
	return exidx_rule(site, rule);
}

static bool contradict(const struct rule *a, const struct rule *b)
{
	return a->kind && b->kind && a->sp.base == b->sp.base &&
	       a->sp.kind == b->sp.kind &&
	       (!value_equal(a->sp, b->sp) || !value_equal(a->pc, b->pc));
}

/* The code ends in a jump to a register, and nothing near it shows a frame. */
static struct rule at_bare_jump(const struct site *site,
				const struct prologue *prologue)
{
	bool inside = site->address <= prologue->end;

	if (prologue->rule.kind)
		return inside || prologue->rule.pc.base == LR ? prologue->rule :
								(struct rule){};
	if (inside && prologue->cases.kind)
		return prologue->cases;
	/* Unless it may belong to the switch before it, it is a tail call. */
	return prologue->cases.kind ? (struct rule){} : leaf_rule();
}

/*
 * The way to the return may lead through a call of abort() into other code. So the
 * way from the prologue comes first, and the two must not disagree.
 */
static struct rule from_both_ends(const struct site *site,
				  const struct epilogue *epilogue)
{
	bool framed = epilogue->after_prologue || epilogue->framed_code_follows;
	const struct rule *ahead = &epilogue->rule;
	struct prologue prologue;

	if (epilogue->before_prologue)
		return epilogue->push.image &&
				       begins_prologue(&epilogue->push) ?
			       leaf_rule() :
			       (struct rule){};
	find_prologue(site, &prologue);
	if (epilogue->jumps && !framed)
		return at_bare_jump(site, &prologue);
	/* A case of a switch may call alloca(), and then SP is of no use. */
	if (prologue.cases.sp.base == SP && ahead->kind && ahead->sp.base != SP)
		return *ahead;
	if (prologue.rule.kind)
		return prologue.rule;
	if (contradict(ahead,
		       prologue.cases.kind ? &prologue.cases : &prologue.calls))
		return (struct rule){};
	if (ahead->kind)
		return *ahead;
	/* The prologue may be another function's: Clang omits it if there is no return. */
	if (framed && (epilogue->jumps_later || site->address < prologue.end))
		return prologue.cases;
	return (struct rule){};
}

struct rule rule_find(const struct site *site)
{
	struct epilogue epilogue;
	struct rule rule;

	if (signal_rule(site, &rule))
		return rule;
	if (!site->interrupted && !follows_call(site))
		return (struct rule){ .kind = RULE_NOT_CALLED };
	if (!site->interrupted && from_tables(site, &rule))
		return rule;
	/* The budget is checked only here, since half a walk could give a wrong rule. */
	if (image_is_spent(site->image) || !find_epilogue(site, &epilogue))
		return (struct rule){};
	/* This comes before the CFI, because Clang's may leave out the epilogue. */
	if (epilogue.certain)
		return epilogue.rule;
	if (site->interrupted && from_tables(site, &rule))
		return rule;
	if (is_outermost(site))
		return (struct rule){ .kind = RULE_OUTERMOST };
	return site->isa == ISA_A64 ? epilogue.rule :
				      from_both_ends(site, &epilogue);
}
