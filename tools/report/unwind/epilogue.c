// SPDX-License-Identifier: GPL-2.0
/*
 * Rules from the code itself: follows it to the function's return. What it does to
 * the registers on the way is the rule. This needs neither symbols nor tables, and
 * is right in a prologue and in an epilogue too.
 */
#include "report/unwind/sources.h"
#include "report/unwind/walk.h"

/* Whether @value comes from a part of the stack that the path has given back. */
static bool was_popped(const struct path *path, struct value value)
{
	struct value sp = path->reg[SP];

	if (value.kind != VALUE_LOAD || (value.base == SP && value.offset < 0))
		return false;
	return value.base == sp.base &&
	       (sp.kind == VALUE_LOAD || value.offset < sp.offset);
}

static bool frame_is_gone(const struct path *path)
{
	struct value sp = path->reg[SP];

	if (sp.base == SP)
		return sp.kind && sp.offset >= 0;
	return sp.kind && (sp.base == FP || sp.base == R7 || sp.base == R12);
}

/* Where the jump that ended the path returns to, if it leaves the function. */
static struct value return_address(const struct walk *walk)
{
	const struct instruction *jump = walk->instruction;
	const struct path *path = &walk->path;
	struct value pc = path->reg[PC], lr = path->reg[LR];
	bool pops = jump->operation == OP_LOAD && jump->base == SP &&
		    jump->writeback;

	if (!frame_is_gone(path))
		return (struct value){};
	if (value_equal(pc, value_of(LR)) || (pops && was_popped(path, pc)))
		return pc;
	if (was_popped(path, lr))
		return lr;
	if (was_popped(path, pc))
		return pc;
	/* A jump after an epilogue, or out of a stub, is a tail call. */
	if (value_equal(lr, value_of(LR)) &&
	    (jump->operation == OP_STUB_JUMP || path->pushed_lr.kind ||
	     !value_equal(path->reg[SP], value_of(SP))))
		return lr;
	return (struct value){};
}

/* Returns true if the walk has its answer. */
static bool take_jump(const struct walk *walk, struct epilogue *epilogue)
{
	const struct path *path = &walk->path;
	struct value pc = return_address(walk);

	if (!pc.kind)
		return false;
	epilogue->rule = caller_rule(path->reg[SP], pc, path->reg[FP],
				     path->reg[R7]);
	epilogue->certain = !path->calls || value_equal(pc, value_of(LR)) ||
			    value_equal(pc, path->pushed_lr);
	return true;
}

/*
 * Whether the function must have saved registers. A call loses LR, and r4 to r11
 * are the caller's until they are saved. A tail call must leave them so.
 */
static bool needs_frame(const struct walk *walk, enum walk_event event)
{
	const struct instruction *instruction = walk->instruction;
	const struct path *path = &walk->path;

	if (path->pushed_lr.kind)
		return false;
	if (event == WALK_INSTRUCTION)
		return instruction->operation == OP_CALL ||
		       (instruction->operation == OP_LOAD &&
			instruction->base >= 4 && instruction->base <= FP &&
			value_equal(path->reg[instruction->base],
				    value_of(instruction->base)));
	for (unsigned int reg = 4; reg <= FP; reg++)
		if (!value_equal(path->reg[reg], value_of(reg)))
			return value_equal(path->reg[SP], value_of(SP));
	return false;
}

/* Whether the code at @site cannot be the start of a function. */
static bool is_framed(const struct site *site)
{
	enum walk_event event;
	bool framed = false;
	struct walk walk;

	walk_start(&walk, site);
	while (!framed && (event = walk_next(&walk)) && !walk.path.calls)
		framed = needs_frame(&walk, event) ||
			 (event == WALK_JUMP &&
			  return_address(&walk).kind == VALUE_LOAD);
	walk_free(&walk);
	return framed;
}

static struct site site_of(const struct walk *walk)
{
	return (struct site){ walk->image, walk->path.address, walk->path.isa,
			      true };
}

bool find_epilogue(const struct site *site, struct epilogue *epilogue)
{
	struct site after_jump = *site;
	enum walk_event event;
	struct walk walk;
	bool started = walk_start(&walk, site);

	*epilogue = (struct epilogue){ .after_prologue = !site->interrupted };
	while ((event = walk_next(&walk))) {
		const struct path *path = &walk.path;

		if (event == WALK_JUMP && take_jump(&walk, epilogue))
			break;
		epilogue->jumps_later |= event == WALK_JUMP;
		if (path->calls)
			continue;
		epilogue->before_prologue |= value_equal(path->pushed_lr,
							 value_of(LR));
		epilogue->after_prologue |= needs_frame(&walk, event);
		if (!value_equal(path->reg[SP], value_of(SP)) ||
		    !value_equal(path->reg[LR], value_of(LR)))
			continue;
		if (event == WALK_JUMP) {
			epilogue->jumps = true;
			after_jump = site_of(&walk);
		} else if (pushes_lr(walk.instruction)) {
			epilogue->push = site_of(&walk);
		}
	}
	walk_free(&walk);
	if (epilogue->jumps && !epilogue->rule.kind &&
	    !epilogue->after_prologue)
		epilogue->framed_code_follows = is_framed(&after_jump);
	return started;
}
