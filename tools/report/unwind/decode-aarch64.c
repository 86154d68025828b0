// SPDX-License-Identifier: GPL-2.0
/* Of AArch64's registers, only sp, x29 and x30 are followed. */
#include <string.h>

#include "common/util/util.h"
#include "report/unwind/decode.h"

static unsigned int number(int reg)
{
	switch (reg) {
	case ARM64_REG_X29:
	case ARM64_REG_W29:
		return FP;
	case ARM64_REG_X30:
	case ARM64_REG_W30:
		return LR;
	case ARM64_REG_SP:
		return SP;
	}
	return NO_REGISTER;
}

static unsigned int operand(const cs_arm64 *arm, unsigned int i)
{
	if (i >= arm->op_count || arm->operands[i].type != ARM64_OP_REG)
		return NO_REGISTER;
	return number(arm->operands[i].reg);
}

/* Any instruction with an address. Returns false if it has none. */
static bool transfer(const cs_insn *from, struct instruction *to)
{
	const cs_arm64 *arm = &from->detail->arm64;
	const cs_arm64_op *op = arm->operands, *end = op + arm->op_count;
	bool whole = from->op_str[0] == 'x';

	for (; op < end && op->type != ARM64_OP_MEM; op++)
		to->reg[op - arm->operands] = operand(arm, op - arm->operands);
	if (op == end)
		return false;
	to->nr_regs = op - arm->operands;
	to->base = op->mem.index ? NO_REGISTER : number(op->mem.base);
	to->offset = op->mem.disp;
	if (op + 1 < end && op[1].type == ARM64_OP_IMM)
		to->writeback = op[1].imm;
	else if (op + 1 < end)
		to->clobbers = BIT(to->base);
	else if (strchr(from->op_str, '!'))
		to->writeback = to->offset;

	if (whole && (from->id == ARM64_INS_STP || from->id == ARM64_INS_STR))
		to->operation = OP_STORE;
	else if (whole &&
		 (from->id == ARM64_INS_LDP || from->id == ARM64_INS_LDR))
		to->operation = OP_LOAD;
	else if (from->mnemonic[0] == 'l')
		for (unsigned int i = 0; i < to->nr_regs; i++)
			to->clobbers |= BIT(to->reg[i]);
	return true;
}

static void add(struct instruction *to, unsigned int reg, unsigned int base,
		int32_t offset)
{
	to->operation = OP_ADD;
	to->reg[to->nr_regs++] = reg;
	to->base = base;
	to->offset = offset;
}

static void add_constant(const cs_arm64 *arm, int sign, struct instruction *to)
{
	const cs_arm64_op *last = &arm->operands[2];

	if (last->type == ARM64_OP_IMM)
		add(to, operand(arm, 0), operand(arm, 1),
		    sign * (last->imm << last->shift.value));
	else
		to->clobbers = BIT(operand(arm, 0));
}

static void branch(const cs_arm64 *arm, bool always, struct instruction *to)
{
	to->operation = always ? OP_BRANCH : OP_TEST_BRANCH;
	to->target = arm->operands[arm->op_count ? arm->op_count - 1 : 0].imm;
}

/* A PLT entry ends with "add x16, x16, #N", perhaps "autia1716", and a jump. */
static bool ends_stub(const struct image *image, uint64_t address)
{
	uint32_t before = image_code(image, address - 4, 4);

	return (before & 0xffc003ff) == 0x91000210 || before == 0xd503219f;
}

void decode_aarch64(const struct image *image, const cs_insn *from,
		    struct instruction *to)
{
	const cs_arm64 *arm = &from->detail->arm64;

	switch (from->id) {
	case ARM64_INS_ADD:
	case ARM64_INS_SUB:
		add_constant(arm, from->id == ARM64_INS_ADD ? 1 : -1, to);
		break;
	case ARM64_INS_MOV:
		add(to, operand(arm, 0), operand(arm, 1), 0);
		break;
	case ARM64_INS_B:
		branch(arm, arm->cc == ARM64_CC_INVALID, to);
		break;
	case ARM64_INS_CBZ:
	case ARM64_INS_CBNZ:
	case ARM64_INS_TBZ:
	case ARM64_INS_TBNZ:
		branch(arm, false, to);
		break;
	case ARM64_INS_BR:
		if (ends_stub(image, from->address))
			to->operation = OP_STUB_JUMP;
		else
			add(to, PC, operand(arm, 0), 0);
		break;
	case ARM64_INS_RET:
		add(to, PC, arm->op_count ? operand(arm, 0) : LR, 0);
		break;
	case ARM64_INS_BL:
	case ARM64_INS_BLR:
		to->operation = OP_CALL;
		break;
	case ARM64_INS_BRK:
		to->operation = OP_INVALID;
		break;
	case ARM64_INS_CMP:
	case ARM64_INS_CMN:
	case ARM64_INS_TST:
	case ARM64_INS_CCMP:
	case ARM64_INS_CCMN:
		break;
	default:
		if (!transfer(from, to))
			to->clobbers = BIT(operand(arm, 0));
	}
}
