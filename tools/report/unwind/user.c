// SPDX-License-Identifier: GPL-2.0
/* Applies one rule after another to a user stack, and checks each result. */
#include "common/util/util.h"
#include "report/unwind/memory.h"
#include "report/unwind/user.h"

#define CPSR_THUMB 0x20

/* One function's activation, and what is known of its registers. */
struct frame {
	struct place place;
	const struct rule *rule;
	uint32_t known; /* a bit for each of @reg */
	uint64_t reg[NR_REGISTERS];
};

struct cursor {
	struct rule_cache *cache;
	uint64_t time;
	struct memory memory;
	struct frame *frame, *caller;
};

static void set_register(struct frame *frame, unsigned int reg, uint64_t word)
{
	frame->reg[reg] = word;
	frame->known |= BIT(reg);
}

static inline bool evaluate(struct cursor *cursor, struct value value,
			    uint64_t *word)
{
	const struct frame *frame = cursor->frame;

	if (!value.kind || !(frame->known & BIT(value.base)))
		return false;
	*word = frame->reg[value.base] + value.offset;
	return value.kind == VALUE_SUM ||
	       memory_read(&cursor->memory, *word, word_size(frame->place.isa),
			   word);
}

static inline void restore(struct cursor *cursor, unsigned int reg,
			   struct value value)
{
	if (evaluate(cursor, value, &cursor->caller->reg[reg]))
		cursor->caller->known |= BIT(reg);
}

/*
 * A pointer authentication code fills the bits above the address, and the kernel's
 * configuration says how many those are. The right size gives an address of code.
 */
static void find_a64_rule(struct cursor *cursor, struct frame *frame)
{
	static const uint8_t address_bits[] = { 48, 47, 42, 39, 36 };
	uint64_t signed_address = frame->place.address;

	for (size_t i = 0; i < ARRAY_SIZE(address_bits); i++) {
		if (i && cursor->memory.stack->head.sp >> address_bits[i])
			break;
		frame->place.address = signed_address &
				       ((1ULL << address_bits[i]) - 1);
		frame->rule = rule_cache_get(cursor->cache, &frame->place,
					     cursor->time);
		if (frame->rule->kind != RULE_UNMAPPED)
			return;
	}
	frame->place.address = signed_address & ((1ULL << address_bits[0]) - 1);
}

/* Gives the caller its address. Returns false if nothing can return there. */
static bool locate_caller(struct cursor *cursor, uint64_t address,
			  bool interrupted)
{
	struct frame *caller = cursor->caller;

	caller->place.interrupted = interrupted;
	if (caller->place.isa == ISA_A64) {
		caller->place.address = address;
		find_a64_rule(cursor, caller);
	} else {
		caller->place.isa = address & 1 ? ISA_THUMB : ISA_ARM;
		caller->place.address = address & ~1ULL;
		caller->rule = rule_cache_get(cursor->cache, &caller->place,
					      cursor->time);
	}
	return caller->place.address &&
	       (caller->place.isa == ISA_THUMB || !(address & 3)) &&
	       caller->rule->kind != RULE_NOT_CALLED &&
	       caller->rule->kind != RULE_UNMAPPED;
}

/* After a frame record, SP is unknown. The rule tells where this function's own is. */
static void find_sp(struct frame *frame)
{
	const struct rule *rule = frame->rule;

	if (frame->known & BIT(FP) && rule->fp.kind == VALUE_LOAD &&
	    rule->fp.base == SP &&
	    rule->pc.offset == (int64_t)rule->fp.offset + 8)
		set_register(frame, SP, frame->reg[FP] - rule->fp.offset);
}

static bool step_by_rule(struct cursor *cursor)
{
	struct frame *frame = cursor->frame, *caller = cursor->caller;
	const struct rule *rule = frame->rule;
	uint64_t pc;

	if (!(frame->known & BIT(SP)) && frame->place.isa == ISA_A64)
		find_sp(frame);
	restore(cursor, SP, rule->sp);
	restore(cursor, FP, rule->fp);
	restore(cursor, R7, rule->r7);
	/* A function that has made a call has a frame, so its caller's is higher. */
	if (frame->known & caller->known & BIT(SP) &&
	    caller->reg[SP] < frame->reg[SP] + !frame->place.interrupted)
		return false;
	return evaluate(cursor, rule->pc, &pc) &&
	       locate_caller(cursor, pc, false);
}

static bool step_out_of_handler(struct cursor *cursor)
{
	const struct rule *rule = cursor->frame->rule;
	uint64_t pc, cpsr = 0;

	restore(cursor, R7, rule->r7);
	restore(cursor, FP, rule->fp);
	restore(cursor, SP, rule->sp);
	restore(cursor, LR, rule->lr);
	return evaluate(cursor, rule->pc, &pc) &&
	       (!rule->cpsr.kind || evaluate(cursor, rule->cpsr, &cpsr)) &&
	       locate_caller(cursor, pc | !!(cpsr & CPSR_THUMB), true);
}

/*
 * With no rule, only names can tell a leaf. A function that has made a call finds
 * in LR an address of its own, or the one that its frame record has too.
 */
static bool lr_is_caller(struct cursor *cursor, uint64_t saved_lr)
{
	const struct frame *frame = cursor->frame;
	const struct function *here, *there;

	if (!(frame->known & BIT(LR)) ||
	    (uint32_t)frame->reg[LR] == (uint32_t)saved_lr ||
	    !locate_caller(cursor, frame->reg[LR], false))
		return false;
	here = symbols_find(cursor->cache->symbols, frame->place.space,
			    frame->place.address, cursor->time);
	there = symbols_find(cursor->cache->symbols, frame->place.space,
			     cursor->caller->place.address - 1, cursor->time);
	return here != there;
}

/* The AArch64 ABI has x29 point to the caller's x29 and the return address. */
static bool step_by_frame_record(struct cursor *cursor)
{
	const struct frame *frame = cursor->frame;
	struct frame *caller = cursor->caller;
	uint64_t fp, lr;

	if (!evaluate(cursor, value_load(value_of(FP)), &fp) ||
	    !evaluate(cursor, value_load(value_add(value_of(FP), 8)), &lr))
		return false;
	if (lr_is_caller(cursor, lr)) {
		set_register(caller, FP, frame->reg[FP]);
		return true;
	}
	if (!fp || fp > frame->reg[FP])
		set_register(caller, FP, fp);
	return locate_caller(cursor, lr, false);
}

static bool has_no_rule(const struct frame *frame)
{
	return frame->rule->kind == RULE_UNKNOWN ||
	       frame->rule->kind == RULE_UNMAPPED;
}

static bool step(struct cursor *cursor)
{
	const struct frame *frame = cursor->frame;

	cursor->caller->known = 0;
	if (frame->rule->kind == RULE_CALLER)
		return step_by_rule(cursor);
	if (frame->rule->kind == RULE_SIGNAL)
		return step_out_of_handler(cursor);
	return has_no_rule(frame) && frame->place.isa == ISA_A64 &&
	       step_by_frame_record(cursor);
}

static bool is_last(const struct frame *frame)
{
	/* A null pointer ends the chain of frame records. */
	if (has_no_rule(frame) && frame->place.isa == ISA_A64 &&
	    !frame->place.interrupted)
		return frame->known & BIT(FP) && !frame->reg[FP];
	return frame->rule->kind == RULE_OUTERMOST;
}

static void first_frame(struct frame *frame, const struct space *space,
			uint64_t pc, const struct peemu_stack_head *head)
{
	frame->place = (struct place){ space, pc, ISA_A64, true };
	frame->known = 0;
	set_register(frame, SP, head->sp);
	set_register(frame, LR, head->lr);
	set_register(frame, FP, head->fp);
	if (head->flags & PEEMU_STACK_32BIT) {
		frame->place.isa = head->flags & PEEMU_STACK_THUMB ? ISA_THUMB :
								     ISA_ARM;
		set_register(frame, R7, head->r7);
		set_register(frame, R12, head->r12);
	}
}

unsigned int unwind_user(struct rule_cache *cache, const struct space *space,
			 uint64_t time, uint64_t pc,
			 const struct peemu_stack *stack,
			 uint64_t address[MAX_USER_FRAMES], bool *whole)
{
	struct frame frames[2], *frame = &frames[0];
	struct cursor cursor = { cache, time, memory_of(stack), frame,
				 &frames[1] };
	unsigned int count = 0;

	first_frame(frame, space, pc, &stack->head);
	/* All frames are in one space, and A64 code has only A64 callers. */
	cursor.caller->place = frame->place;
	frame->rule = rule_cache_get(cache, &frame->place, time);
	address[count++] = pc;
	while (count < MAX_USER_FRAMES && step(&cursor)) {
		frame = cursor.caller;
		cursor.caller = cursor.frame;
		cursor.frame = frame;
		/* No call comes before the code to which a signal handler returns. */
		address[count++] = frame->place.address -
				   (!frame->place.interrupted &&
				    frame->rule->kind != RULE_SIGNAL);
	}
	*whole = is_last(frame);
	return count;
}
