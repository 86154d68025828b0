// SPDX-License-Identifier: GPL-2.0
/* Chooses between the sources of rules. */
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

/* The way to the return may lead through a call of abort() into another function. */
static struct rule from_both_ends(const struct site *site,
				  const struct epilogue *epilogue)
{
	const struct rule *ahead = &epilogue->rule;
	struct prologue prologue;

	if (epilogue->before_prologue)
		return (struct rule){};
	find_prologue(site, &prologue);
	/* If the epilogue needs a frame pointer, SP may have moved in a switch. */
	if (prologue.rule.kind)
		return ahead->kind && ahead->sp.base != SP &&
				       prologue.rule.sp.base == SP ?
			       *ahead :
			       prologue.rule;
	if (contradict(ahead,
		       prologue.cases.kind ? &prologue.cases : &prologue.calls))
		return (struct rule){};
	if (ahead->kind)
		return *ahead;
	if (epilogue->after_prologue || epilogue->framed_code_follows)
		return prologue.cases;
	/* With no frame and no switch before it, the jump is a tail call. */
	return epilogue->jumps && !prologue.cases.kind ? leaf_rule() :
							 (struct rule){};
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
	if (!find_epilogue(site, &epilogue))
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
