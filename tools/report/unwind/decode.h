/* SPDX-License-Identifier: GPL-2.0 */
/* What an instruction does to the stack, the registers and the flow of control. */
#ifndef REPORT_DECODE_H
#define REPORT_DECODE_H

#include <capstone/capstone.h>

#include "report/unwind/image.h"

/* As in an instruction. Bit 0 inverts the others. */
#define ALWAYS 14

enum operation {
	OP_OTHER, /* it only changes @clobbers */
	OP_INVALID, /* it is no instruction, or traps */
	OP_ADD, /* reg[0] = @base + @offset; a jump to a register is one too */
	OP_LOAD, /* @reg from the words at @base + @offset */
	OP_STORE,
	OP_CALL,
	OP_BRANCH, /* to @target */
	OP_TEST_BRANCH, /* the same, or goes on */
	OP_SWITCH, /* through a table, whose first entry is @target */
	OP_STUB_JUMP, /* out of a PLT entry or a linker's veneer */
	OP_IT, /* Thumb's: @offset has its condition and its mask */
};

struct instruction {
	uint64_t target; /* in AArch32, with the Thumb bit */
	uint64_t literal; /* the address of the constant that it reads, or 0 */
	int32_t offset;
	int32_t writeback; /* is added to @base afterwards */
	uint32_t clobbers; /* a bit for each register that gets an unknown value */
	uint8_t operation, size, condition, base;
	uint8_t nr_regs, reg[NR_REGISTERS];
};

struct decoder *decoder_new(void);
void decoder_free(struct decoder *decoder);
/* Never NULL. The result lasts as long as the image's decoder. */
const struct instruction *decode(const struct image *image, uint64_t address,
				 enum isa isa);

/* Whether @site may be the second half of a Thumb instruction. */
bool may_be_inside_instruction(const struct site *site);

/* For decode(): these translate what Capstone says. */
void decode_aarch32(const struct image *image, const cs_insn *from,
		    enum isa isa, struct instruction *to);
void decode_aarch64(const struct image *image, const cs_insn *from,
		    struct instruction *to);

#endif /* REPORT_DECODE_H */
