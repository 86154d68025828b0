// SPDX-License-Identifier: GPL-2.0
/*
 * Capstone 4 often has the wrong access mode for an operand, and misses some
 * writebacks. So this goes by the instruction's name and its list of operands.
 */
#include <stdlib.h>
#include <string.h>

#include "common/util/util.h"
#include "report/unwind/decode.h"

static unsigned int number(int reg)
{
	switch (reg) {
	case ARM_REG_R0 ... ARM_REG_R12:
		return reg - ARM_REG_R0;
	case ARM_REG_SP:
		return SP;
	case ARM_REG_LR:
		return LR;
	case ARM_REG_PC:
		return PC;
	}
	return NO_REGISTER;
}

static unsigned int operand(const cs_arm *arm, unsigned int i)
{
	if (i >= arm->op_count || arm->operands[i].type != ARM_OP_REG)
		return NO_REGISTER;
	return number(arm->operands[i].reg);
}

static int32_t signed_offset(const cs_arm_op *op, int32_t offset)
{
	return op->subtracted && offset > 0 ? -offset : offset;
}

/* What the instruction reads from the PC. Thumb rounds it down for an address. */
static uint64_t pc_base(const cs_insn *from, enum isa isa)
{
	return isa == ISA_THUMB ? (from->address + 4) & ~3ULL :
				  from->address + 8;
}

/* The registers from operand @first on, at rising addresses. */
static void take_list(const cs_arm *arm, unsigned int first,
		      struct instruction *to)
{
	while (first < arm->op_count && to->nr_regs < NR_REGISTERS &&
	       arm->operands[first].type == ARM_OP_REG)
		to->reg[to->nr_regs++] = operand(arm, first++);
}

/* LDM, STM and their kin. @step is 1 or -1; @before says when it is taken. */
static void multiple(const cs_insn *from, enum operation kind, int step,
		     bool before, struct instruction *to)
{
	const cs_arm *arm = &from->detail->arm;
	unsigned int first = from->op_str[0] != '{';
	int last = arm->operands[arm->op_count ? arm->op_count - 1 : 0].reg;
	int size = (arm->op_count - first) *
		   (last >= ARM_REG_D0 && last <= ARM_REG_D31 ? 8 : 4);

	to->operation = kind;
	to->base = first ? operand(arm, 0) : SP;
	to->offset = step > 0 ? 4 * before : 4 * !before - size;
	if (!first || strchr(from->op_str, '!'))
		to->writeback = step * size;
	take_list(arm, first, to);
}

/* Takes the address of any other instruction that has one. */
static bool take_address(const cs_insn *from, enum isa isa,
			 struct instruction *to)
{
	const cs_arm *arm = &from->detail->arm;
	const cs_arm_op *op = arm->operands, *end = op + arm->op_count;
	bool indexed, writes_back = strchr(from->op_str, '!');

	while (op < end && op->type != ARM_OP_MEM)
		op++;
	if (op == end)
		return false;
	indexed = op->mem.index != ARM_REG_INVALID;
	to->base = number(op->mem.base);
	to->offset = signed_offset(op, op->mem.disp);
	if (op + 1 < end && op[1].type == ARM_OP_IMM)
		to->writeback = signed_offset(&op[1], op[1].imm);
	else if (writes_back && to->offset && !indexed)
		to->writeback = to->offset;
	else if (writes_back || op + 1 < end)
		to->clobbers |= BIT(to->base);
	if (to->base == PC && !indexed)
		to->literal = pc_base(from, isa) + to->offset;
	if (to->base == PC || indexed)
		to->base = NO_REGISTER;
	return true;
}

static void single(const cs_insn *from, enum isa isa, enum operation kind,
		   struct instruction *to)
{
	take_list(&from->detail->arm, 0, to);
	to->operation = take_address(from, isa, to) ? kind : OP_INVALID;
	if (to->operation == OP_LOAD && to->reg[0] == PC &&
	    (to->literal || (to->base == R12 && to->writeback)))
		to->operation = OP_STUB_JUMP;
}

static void add(struct instruction *to, unsigned int reg, unsigned int base,
		int32_t offset)
{
	to->operation = OP_ADD;
	to->reg[to->nr_regs++] = reg;
	to->base = base == PC ? NO_REGISTER : base;
	to->offset = offset;
}

static void add_constant(const cs_arm *arm, bool subtract,
			 struct instruction *to)
{
	unsigned int count = arm->op_count;
	const cs_arm_op *last = &arm->operands[count == 2 ? 1 : 2];

	if ((count == 2 || count == 3) && last->type == ARM_OP_IMM)
		add(to, operand(arm, 0), operand(arm, count - 2),
		    subtract ? -(uint32_t)last->imm : (uint32_t)last->imm);
	else
		to->clobbers = BIT(operand(arm, 0));
}

static void branch(struct instruction *to, enum operation kind, enum isa isa,
		   uint32_t target)
{
	to->operation = kind;
	to->target = target | (isa == ISA_THUMB);
}

/* TBB and TBH. Their table of @size-byte entries follows them. */
static void table_branch(const struct image *image, const cs_insn *from,
			 size_t size, struct instruction *to)
{
	uint64_t table = from->address + 4;

	branch(to, OP_SWITCH, ISA_THUMB,
	       table + 2 * image_code(image, table, size));
}

static void other(const cs_insn *from, enum isa isa, unsigned int nr_written,
		  struct instruction *to)
{
	take_address(from, isa, to);
	for (unsigned int i = 0; i < nr_written; i++)
		to->clobbers |= BIT(operand(&from->detail->arm, i));
}

static bool decode_transfer(const cs_insn *from, enum isa isa,
			    struct instruction *to)
{
	switch (from->id) {
	case ARM_INS_LDR:
	case ARM_INS_LDRD:
		single(from, isa, OP_LOAD, to);
		break;
	case ARM_INS_STR:
	case ARM_INS_STRD:
		single(from, isa, OP_STORE, to);
		break;
	case ARM_INS_POP:
	case ARM_INS_VPOP:
	case ARM_INS_LDM:
	case ARM_INS_VLDMIA:
	case ARM_INS_LDMIB:
		multiple(from, OP_LOAD, 1, from->id == ARM_INS_LDMIB, to);
		break;
	case ARM_INS_LDMDA:
	case ARM_INS_LDMDB:
	case ARM_INS_VLDMDB:
		multiple(from, OP_LOAD, -1, from->id != ARM_INS_LDMDA, to);
		break;
	case ARM_INS_STM:
	case ARM_INS_VSTMIA:
	case ARM_INS_STMIB:
		multiple(from, OP_STORE, 1, from->id == ARM_INS_STMIB, to);
		break;
	case ARM_INS_PUSH:
	case ARM_INS_VPUSH:
	case ARM_INS_STMDA:
	case ARM_INS_STMDB:
	case ARM_INS_VSTMDB:
		multiple(from, OP_STORE, -1, from->id != ARM_INS_STMDA, to);
		break;
	default:
		return false;
	}
	return true;
}

static bool decode_flow(const struct image *image, const cs_insn *from,
			enum isa isa, struct instruction *to)
{
	const cs_arm *arm = &from->detail->arm;

	switch (from->id) {
	case ARM_INS_B:
		branch(to, OP_BRANCH, isa, arm->operands[0].imm);
		break;
	case ARM_INS_CBZ:
	case ARM_INS_CBNZ:
		branch(to, OP_TEST_BRANCH, isa, arm->operands[1].imm);
		break;
	case ARM_INS_TBB:
	case ARM_INS_TBH:
		table_branch(image, from, from->id == ARM_INS_TBB ? 1 : 2, to);
		break;
	case ARM_INS_BX:
		if (operand(arm, 0) == PC)
			branch(to, OP_BRANCH, ISA_ARM, pc_base(from, isa));
		else
			add(to, PC, operand(arm, 0), 0);
		break;
	case ARM_INS_BL:
	case ARM_INS_BLX:
		to->operation = OP_CALL;
		break;
	case ARM_INS_UDF:
	case ARM_INS_TRAP:
	case ARM_INS_BKPT:
		to->operation = OP_INVALID;
		break;
	default:
		return false;
	}
	return true;
}

static void decode_data(const cs_insn *from, enum isa isa,
			struct instruction *to)
{
	const cs_arm *arm = &from->detail->arm;

	switch (from->id) {
	case ARM_INS_ADD:
	case ARM_INS_ADDW:
		add_constant(arm, false, to);
		break;
	case ARM_INS_SUB:
	case ARM_INS_SUBW:
		add_constant(arm, true, to);
		break;
	case ARM_INS_MOV:
		add(to, operand(arm, 0),
		    arm->operands[1].shift.type ? NO_REGISTER : operand(arm, 1),
		    0);
		break;
	case ARM_INS_SVC:
		to->clobbers = BIT(0);
		break;
	case ARM_INS_CMP:
	case ARM_INS_CMN:
	case ARM_INS_TST:
	case ARM_INS_TEQ:
	case ARM_INS_STRB:
	case ARM_INS_STRH:
		other(from, isa, 0, to);
		break;
	case ARM_INS_UMULL:
	case ARM_INS_UMLAL:
	case ARM_INS_UMAAL:
	case ARM_INS_SMULL:
	case ARM_INS_SMLAL:
	case ARM_INS_LDREXD:
		other(from, isa, 2, to);
		break;
	case ARM_INS_VMOV:
		other(from, isa, operand(arm, 0) == NO_REGISTER ? 0 : 2, to);
		break;
	case ARM_INS_MRC:
	case ARM_INS_MRRC:
		to->clobbers = (BIT(operand(arm, 2)) | BIT(operand(arm, 3))) &
			       ~BIT(PC);
		break;
	default:
		other(from, isa, 1, to);
	}
}

/* Linkers reach a far function by a veneer, which has its address in r12. */
static bool ends_veneer(const struct image *image, uint64_t address,
			enum isa isa)
{
	uint32_t code = image_code(image, address, isa == ISA_ARM ? 4 : 2);
	uint32_t before = image_code(image, address - 4, 4);

	/* "bx ip" after "add ip, pc" or "movt ip" */
	if (isa == ISA_THUMB)
		return code == 0x4760 && (before >> 16 == 0x44fc ||
					  (before & 0x8f00fbf0) == 0x0c00f2c0);
	if (code == 0xe12fff1c)
		return before == 0xe08cc00f || before == 0xe08fc00c ||
		       (before & 0xfff0f000) == 0xe340c000;
	/* "add pc, pc, ip" after "ldr ip, [pc]" */
	return (code == 0xe08ff00c || code == 0xe08cf00f) &&
	       before == 0xe59fc000;
}

/* ARM's "add pc, pc, rN" and "ldr pc, [pc, rN]". Their table begins at the PC. */
static bool decode_arm_switch(const struct image *image, uint64_t address,
			      struct instruction *to)
{
	uint32_t code = image_code(image, address, 4) & 0x0ffff010;

	if (code == 0x008ff000)
		branch(to, OP_SWITCH, ISA_ARM, address + 8);
	else if (code == 0x079ff000)
		branch(to, OP_SWITCH, ISA_ARM,
		       image_code(image, address + 8, 4));
	return to->operation == OP_SWITCH;
}

void decode_aarch32(const struct image *image, const cs_insn *from,
		    enum isa isa, struct instruction *to)
{
	const cs_arm *arm = &from->detail->arm;

	if (arm->cc != ARM_CC_INVALID)
		to->condition = arm->cc - ARM_CC_EQ;

	if (ends_veneer(image, from->address, isa))
		to->operation = OP_STUB_JUMP;
	else if (!(isa == ISA_ARM &&
		   decode_arm_switch(image, from->address, to)) &&
		 !decode_transfer(from, isa, to) &&
		 !decode_flow(image, from, isa, to))
		decode_data(from, isa, to);
}
