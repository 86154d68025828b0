// SPDX-License-Identifier: GPL-2.0
/*
 * Rules for AArch32 code from which no path leads to a return: an endless loop, a
 * call of exit(), an interpreter's computed goto. Searches backwards for the push
 * that saved LR, and follows the code from there.
 */
#include "report/unwind/sources.h"
#include "report/unwind/walk.h"
#include "report/util/order.h"

#define MAX_FUNCTION_SIZE 131072
#define MAX_CANDIDATES 8

/* How far the push of a function's register arguments may be before that of LR. */
#define ARGUMENTS_REACH 12

/* Decoding each address would take too long, and most are not instructions. */
static bool may_push_lr(const struct site *site)
{
	uint32_t code = image_code(site->image, site->address, 4);

	if (site->isa == ISA_ARM)
		return (code & 0xffff4000) == 0xe92d4000 || code == 0xe52de004;
	return (code & 0xff00) == 0xb500 || (code & 0xe000ffff) == 0x4000e92d ||
	       code == 0xed04f84d || (code & 0x0f00ffff) == 0x0e00e96d;
}

/* A function with variable arguments first puts r0 to r3 below the others. */
static bool reserves_arguments(const struct site *site)
{
	uint32_t code = image_code(site->image, site->address,
				   site->isa == ISA_ARM ? 4 : 2);

	if (site->isa == ISA_ARM)
		return (code & ~7U) == 0xe92d0008 || code == 0xe52d3004 ||
		       (code >= 0xe24dd004 && code <= 0xe24dd010);
	return (code & ~7U) == 0xb408 || (code >= 0xb081 && code <= 0xb084);
}

static bool runs_straight_to(struct site site, uint64_t end)
{
	while (site.address < end) {
		const struct instruction *instruction =
			decode(site.image, site.address, site.isa);

		if (instruction->operation != OP_OTHER &&
		    instruction->operation != OP_ADD &&
		    instruction->operation != OP_LOAD &&
		    instruction->operation != OP_STORE)
			return false;
		if (instruction->reg[0] == PC)
			return false;
		site.address += instruction->size;
	}
	return site.address == end;
}

static struct site function_start(const struct site *push)
{
	struct site start = *push;

	while (push->address - start.address < ARGUMENTS_REACH) {
		start.address -= push->isa == ISA_ARM ? 4 : 2;
		if (reserves_arguments(&start) &&
		    !may_be_inside_instruction(&start) &&
		    runs_straight_to(start, push->address))
			return start;
	}
	return *push;
}

bool begins_prologue(const struct site *push)
{
	return function_start(push).address == push->address;
}

/* Where the value that @reg had at the start is now. @cfa is the start's SP. */
static struct value saved_value(const struct path *path, struct value cfa,
				unsigned int reg)
{
	struct value sp = path->reg[SP];

	for (unsigned int i = 0; i < path->nr_slots; i++) {
		const struct slot *slot = &path->slot[i];

		if (value_equal(slot->value, value_of(reg)) &&
		    slot->address.base == SP &&
		    (!sp.kind || slot->address.offset >= sp.offset))
			return value_load(value_add(cfa, slot->address.offset));
	}
	return value_equal(path->reg[reg], value_of(reg)) ? value_of(reg) :
							    (struct value){};
}

/* The rule at the end of @path, in terms of the register @base. */
static struct rule invert(const struct path *path, unsigned int base)
{
	struct value now = path->reg[base], cfa, pc;

	if (now.kind != VALUE_SUM || now.base != SP)
		return (struct rule){};
	cfa = value_add(value_of(base), -(int64_t)now.offset);
	pc = saved_value(path, cfa, LR);
	if (!pc.kind)
		return (struct rule){};
	return caller_rule(cfa, pc, saved_value(path, cfa, FP),
			   saved_value(path, cfa, R7));
}

/* What a walk through a whole function has found. A missing path is all zeros. */
struct survey {
	struct path at_site;
	struct path at_call; /* the first one */
	struct path at_switch;
	bool balanced; /* a return has undone the prologue exactly */
	bool unbalanced;
	uint64_t end;
	unsigned int frame_pointer; /* 0 if SP is enough */
};

static void keep_first(struct path *kept, const struct path *path)
{
	if (!kept->address)
		*kept = *path;
}

static void survey_jump(const struct walk *walk, struct survey *survey)
{
	const struct path *path = &walk->path;

	if (value_equal(path->reg[SP], value_of(SP)))
		survey->balanced |= value_equal(path->reg[PC], value_of(LR)) ||
				    value_equal(path->reg[LR], value_of(LR));
	else if (walk->instruction->base == SP && walk->instruction->writeback)
		survey->unbalanced = true;
	else if (walk->instruction->operation != OP_STUB_JUMP)
		keep_first(&survey->at_switch, path);
}

/* A function that calls alloca() loses track of SP, and restores it from a register. */
static void note_frame_pointer(const struct walk *walk, struct survey *survey)
{
	const struct instruction *instruction = walk->instruction;
	bool restores = instruction->operation == OP_ADD &&
			instruction->reg[0] == SP && instruction->base != SP;

	if (restores && (instruction->base == R7 || instruction->base == FP))
		survey->frame_pointer = instruction->base;
	else if (!survey->frame_pointer &&
		 (restores || !walk->path.reg[SP].kind))
		survey->frame_pointer = walk->path.isa == ISA_THUMB ? R7 : FP;
}

static void survey_instruction(struct walk *walk, const struct site *site,
			       struct survey *survey)
{
	const struct path *path = &walk->path;

	/* A tail call has led to another function. */
	if (path->pushed_lr.kind && value_equal(path->reg[SP], value_of(SP)) &&
	    pushes_lr(walk->instruction)) {
		survey->balanced = true;
		walk_drop_path(walk);
		return;
	}
	note_frame_pointer(walk, survey);
	if (!path->calls && !value_equal(path->reg[SP], value_of(SP)))
		survey->end = MAX(survey->end, MAX(path->address,
						   walk->instruction->literal));
	if (walk_is_at(walk, site))
		keep_first(&survey->at_site, path);
	if (walk->instruction->operation == OP_CALL)
		keep_first(&survey->at_call, path);
	if (walk->instruction->operation == OP_SWITCH)
		keep_first(&survey->at_switch, path);
}

static void survey_function(const struct site *start, const struct site *site,
			    struct survey *survey)
{
	enum walk_event event;
	struct walk walk;

	*survey = (struct survey){};
	walk_start(&walk, start);
	while ((event = walk_next(&walk))) {
		if (event == WALK_JUMP)
			survey_jump(&walk, survey);
		else
			survey_instruction(&walk, site, survey);
	}
	walk_free(&walk);
}

static struct rule rule_at(const struct survey *survey, const struct path *path)
{
	struct rule rule = {};

	/* The path may have avoided the alloca(), so SP comes last. */
	if (survey->frame_pointer)
		rule = invert(path, survey->frame_pointer);
	return rule.kind ? rule : invert(path, SP);
}

/* Data, or the second half of an instruction, can look like a push. */
static bool is_real(const struct site *push, const struct survey *survey)
{
	return survey->balanced ||
	       (!survey->unbalanced && !may_be_inside_instruction(push));
}

void find_prologue(const struct site *site, struct prologue *prologue)
{
	struct site push = *site, start;
	unsigned int candidates = 0;
	struct survey survey;

	*prologue = (struct prologue){};
	push.interrupted = true;
	while (site->address - push.address < MAX_FUNCTION_SIZE &&
	       candidates < MAX_CANDIDATES) {
		push.address -= site->isa == ISA_ARM ? 4 : 2;
		image_spend(site->image, 1);
		if (!may_push_lr(&push))
			continue;
		candidates++;
		start = function_start(&push);
		survey_function(&start, site, &survey);
		if (is_real(&push, &survey)) {
			prologue->rule = rule_at(&survey, &survey.at_site);
			prologue->end = survey.end;
			prologue->calls = rule_at(&survey, &survey.at_call);
			prologue->cases = rule_at(&survey, &survey.at_switch);
			return;
		}
	}
}
