// SPDX-License-Identifier: GPL-2.0
#include "report/unwind/walk.h"
#include "report/util/alloc.h"

/* SQLite's interpreter, a very large function, has 10,000 instructions. */
#define MAX_STEPS 32768

/* An IT and the three instructions that may lie between it and a fourth. */
#define IT_REACH (2 + 3 * 4)

#define CALL_CLOBBERS (0xf | BIT(R12) | BIT(LR))

static bool has_register(const struct instruction *instruction,
			 unsigned int reg)
{
	for (unsigned int i = 0; i < instruction->nr_regs; i++)
		if (instruction->reg[i] == reg)
			return true;
	return false;
}

bool pushes_lr(const struct instruction *instruction)
{
	return instruction->operation == OP_STORE && instruction->base == SP &&
	       instruction->writeback < 0 && has_register(instruction, LR);
}

static bool moves_sp(const struct instruction *instruction)
{
	if (instruction->operation == OP_ADD)
		return instruction->reg[0] == SP;
	return instruction->base == SP && instruction->writeback &&
	       !has_register(instruction, PC);
}

static uint8_t advance_it(uint8_t it)
{
	return it & 7 ? (it & 0xe0) | (it << 1 & 0x1f) : 0;
}

/*
 * Whether an instruction just before @site has moved the stack pointer only if
 * its condition held. Also finds the IT block that @site is in.
 */
static bool in_conditional_epilogue(const struct site *site, uint8_t *state)
{
	const struct instruction *before;

	if (site->isa == ISA_ARM) {
		before = decode(site->image, site->address - 4, ISA_ARM);
		return before->condition != ALWAYS && moves_sp(before) &&
		       decode(site->image, site->address, ISA_ARM)->condition !=
			       ALWAYS;
	}
	for (unsigned int back = 2; site->isa == ISA_THUMB && back <= IT_REACH;
	     back += 2) {
		struct site start = { site->image, site->address - back,
				      ISA_THUMB, true };
		uint64_t address = start.address;
		bool moved = false;
		uint8_t it;

		if (image_code(site->image, address, 2) >> 8 != 0xbf ||
		    may_be_inside_instruction(&start))
			continue;
		before = decode(site->image, address, ISA_THUMB);
		it = before->operation == OP_IT ? before->offset : 0;
		for (address += 2; it && address < site->address;
		     it = advance_it(it)) {
			before = decode(site->image, address, ISA_THUMB);
			moved |= moves_sp(before);
			address += before->size;
		}
		if (it && address == site->address) {
			*state = it;
			return moved;
		}
	}
	return false;
}

bool walk_start(struct walk *walk, const struct site *site)
{
	struct path path = { .address = site->address,
			     .isa = site->isa,
			     .holds = ALWAYS };

	*walk = (struct walk){ .image = site->image };
	for (unsigned int i = 0; i < PC; i++)
		path.reg[i] = value_of(i);
	if (!site->interrupted) {
		path.reg[LR] = (struct value){};
		path.calls = 1;
	} else if (in_conditional_epilogue(site, &path.it)) {
		return false;
	}
	/* After "add lr, rN", a "bx lr" is the jump of a switch. */
	if (site->isa == ISA_THUMB &&
	    (image_code(site->image, site->address - 2, 4) & 0xffffff87) ==
		    0x47704486)
		path.reg[LR] = (struct value){};
	array_add(walk->now, walk->nr_now, path);
	return true;
}

void walk_free(struct walk *walk)
{
	image_spend(walk->image, walk->steps);
	map_free(&walk->seen);
	free(walk->now);
	free(walk->later);
}

static struct slot *find_slot(struct path *path, struct value address)
{
	for (unsigned int i = 0; i < path->nr_slots; i++)
		if (value_equal(path->slot[i].address, address))
			return &path->slot[i];
	return NULL;
}

/* Only the registers that a rule needs get a slot. */
static bool store(struct path *path, struct value address, unsigned int reg,
		  bool push)
{
	struct slot *slot = find_slot(path, address);

	if (address.kind != VALUE_SUM)
		return true;
	if (!slot) {
		if (reg != LR && reg != FP && reg != R7 && reg != R12)
			return true;
		if (!push &&
		    (!path->reg[reg].kind || path->nr_slots >= MAX_SLOTS / 2))
			return true;
		if (path->nr_slots == MAX_SLOTS)
			return false;
		slot = &path->slot[path->nr_slots++];
	}
	*slot = (struct slot){ address, path->reg[reg] };
	return true;
}

static bool transfer(struct path *path, const struct instruction *instruction)
{
	struct value base = path->reg[instruction->base];
	struct value address = value_add(base, instruction->offset);
	bool push = instruction->base == SP && instruction->writeback < 0;

	for (unsigned int i = 0; i < instruction->nr_regs; i++) {
		unsigned int reg = instruction->reg[i];

		if (instruction->operation == OP_LOAD) {
			const struct slot *slot = find_slot(path, address);

			path->reg[reg] = slot ? slot->value :
						value_load(address);
		} else if (instruction->base == SP &&
			   !store(path, address, reg, push)) {
			return false;
		}
		address = value_add(address, word_size(path->isa));
	}
	return true;
}

static void clobber(struct path *path, uint32_t registers)
{
	for (registers |= BIT(NO_REGISTER); registers;
	     registers &= registers - 1)
		path->reg[__builtin_ctz(registers)] = (struct value){};
}

static void go_to(struct path *path, uint64_t target)
{
	path->it = 0;
	path->address = target & ~1ULL;
	if (path->isa != ISA_A64)
		path->isa = target & 1 ? ISA_THUMB : ISA_ARM;
}

static void step_over(struct path *path, const struct instruction *instruction)
{
	path->address += instruction->size;
	path->it = instruction->operation == OP_IT ? instruction->offset :
						     advance_it(path->it);
}

static uint8_t condition_of(const struct path *path,
			    const struct instruction *instruction)
{
	return path->it ? path->it >> 4 : instruction->condition;
}

/* Runs the instruction. Returns true if the path goes on. */
static bool execute(struct walk *walk)
{
	const struct instruction *instruction = walk->instruction;
	struct path *path = &walk->path;
	bool always = condition_of(path, instruction) == ALWAYS;

	if (pushes_lr(instruction)) {
		/* A call did not return, and this is the start of the next function. */
		if (!path->reg[LR].kind)
			return false;
		if (!path->calls)
			path->pushed_lr = path->reg[LR];
	}
	step_over(path, instruction);
	/* Paths merge, so a condition is remembered only while it matters. */
	path->sp_is_conditional |= !always && moves_sp(instruction);
	if (instruction->operation == OP_BRANCH ||
	    (always && instruction->operation != OP_IT &&
	     !path->sp_is_conditional))
		path->holds = ALWAYS;

	switch (instruction->operation) {
	case OP_INVALID:
		return false;
	case OP_ADD:
		path->reg[instruction->reg[0]] =
			value_add(path->reg[instruction->base],
				  instruction->offset);
		break;
	case OP_LOAD:
	case OP_STORE:
		if (!transfer(path, instruction))
			return false;
		break;
	case OP_CALL:
		clobber(path, CALL_CLOBBERS);
		path->calls++;
		array_add(walk->later, walk->nr_later, *path);
		return false;
	case OP_TEST_BRANCH:
		array_add(walk->now, walk->nr_now, *path);
		go_to(path, instruction->target);
		break;
	case OP_BRANCH:
	case OP_SWITCH:
		go_to(path, instruction->target);
		break;
	}
	if (instruction->writeback)
		path->reg[instruction->base] =
			value_add(path->reg[instruction->base],
				  instruction->writeback);
	clobber(path, instruction->clobbers);
	return true;
}

static bool loads_pc(const struct instruction *instruction)
{
	if (instruction->operation == OP_ADD ||
	    instruction->operation == OP_LOAD)
		return has_register(instruction, PC);
	return instruction->operation == OP_STUB_JUMP ||
	       instruction->clobbers & BIT(PC);
}

/* Returns whether the instruction runs. If both can happen, the path forks. */
static bool passes_condition(struct walk *walk)
{
	struct path *path = &walk->path, other;
	uint8_t condition = condition_of(path, walk->instruction);

	if (condition >= ALWAYS || condition == path->holds)
		return true;
	if ((condition ^ 1) == path->holds)
		return false;
	other = *path;
	other.holds = condition ^ 1;
	step_over(&other, walk->instruction);
	array_add(walk->now, walk->nr_now, other);
	path->holds = condition;
	path->sp_is_conditional = false;
	return true;
}

/* Returns false if a path has been here, or if the code reads this as data. */
static bool visit(struct walk *walk)
{
	const struct path *path = &walk->path;
	const struct instruction *instruction;
	uint8_t condition, key = ALWAYS;

	if (map_get(&walk->seen, path->address, ALWAYS))
		return false;
	instruction = decode(walk->image, path->address, path->isa);
	condition = condition_of(path, instruction);
	/* Instructions under one condition belong together, so each case is a path. */
	if (condition < ALWAYS && (condition | 1) == (path->holds | 1)) {
		key = path->holds;
		if (map_get(&walk->seen, path->address, key))
			return false;
	}
	map_put(&walk->seen, path->address, key, walk);
	if (instruction->literal)
		map_put(&walk->seen, instruction->literal, ALWAYS, walk);
	walk->instruction = instruction;
	return true;
}

static bool take_waiting_path(struct walk *walk)
{
	if (!walk->nr_now) {
		free(walk->now);
		walk->now = walk->later;
		walk->nr_now = walk->nr_later;
		walk->later = NULL;
		walk->nr_later = 0;
	}
	if (!walk->nr_now)
		return false;
	walk->path = walk->now[--walk->nr_now];
	return true;
}

enum walk_event walk_next(struct walk *walk)
{
	bool goes_on = walk->event == WALK_INSTRUCTION;

	if (goes_on && !passes_condition(walk)) {
		step_over(&walk->path, walk->instruction);
	} else if (goes_on) {
		goes_on = execute(walk);
		if (goes_on && loads_pc(walk->instruction))
			return walk->event = WALK_JUMP;
	}
	while (walk->steps++ < MAX_STEPS &&
	       (goes_on || take_waiting_path(walk))) {
		if (visit(walk))
			return walk->event = WALK_INSTRUCTION;
		goes_on = false;
	}
	return walk->event = WALK_END;
}

void walk_drop_path(struct walk *walk)
{
	walk->event = WALK_END;
}

bool walk_is_at(const struct walk *walk, const struct site *site)
{
	return walk->path.address +
		       (site->interrupted ? 0 : walk->instruction->size) ==
	       site->address;
}
