// SPDX-License-Identifier: GPL-2.0
/*
 * Rules from .ARM.exidx and .ARM.extab, as the Exception Handling ABI for the Arm
 * Architecture defines them. An entry describes a function at its calls. It is
 * wrong in the prologue and the epilogue, so it serves return addresses only.
 */
#include <endian.h>
#include <string.h>

#include "common/util/util.h"
#include "report/unwind/image.h"
#include "report/unwind/sources.h"

#define ENTRY_SIZE 8
#define CANT_UNWIND 1
#define COMPACT BIT(31)
#define FINISH 0xb0

/* The opcodes are bytes, from the top of each word down. */
struct opcodes {
	const struct image *image;
	uint64_t address; /* of the first word */
	unsigned int next, end;
};

static uint32_t read_word(const struct image *image, uint64_t address)
{
	const uint8_t *bytes = image_bytes(image, address, 4, 0);
	uint32_t word = UINT32_MAX; /* which is no valid entry or opcode */

	if (bytes)
		memcpy(&word, bytes, 4);
	return le32toh(word);
}

/* Follows the signed offset of 31 bits that is at @address. */
static uint32_t follow_offset(const struct image *image, uint64_t address)
{
	return address + ((int32_t)(read_word(image, address) << 1) >> 1);
}

/* Returns the address of the second word of @address's entry, or 0. */
static uint64_t find_entry(const struct image *image, uint64_t address)
{
	size_t low = 0, high = image->exidx.p_filesz / ENTRY_SIZE;
	uint64_t table = image->exidx.p_vaddr;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if ((follow_offset(image, table + middle * ENTRY_SIZE) & ~1U) <=
		    address)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? table + low * ENTRY_SIZE - 4 : 0;
}

static bool find_opcodes(const struct image *image, uint64_t at,
			 struct opcodes *opcodes)
{
	uint32_t word = read_word(image, at);

	if (word == CANT_UNWIND)
		return false;
	if (!(word & COMPACT)) {
		at = follow_offset(image, at);
		word = read_word(image, at);
	}
	/* After a personality routine, GCC and Clang put a count and the opcodes. */
	if (!(word & COMPACT))
		*opcodes = (struct opcodes){
			image, at + 4, 1,
			4 + 4 * (read_word(image, at + 4) >> 24)
		};
	else if (word >> 24 == 0x80)
		*opcodes = (struct opcodes){ image, at, 1, 4 };
	else if (word >> 24 <= 0x82)
		*opcodes = (struct opcodes){ image, at, 2,
					     4 + 4 * (word >> 16 & 0xff) };
	else
		return false;
	return true;
}

static uint8_t next_byte(struct opcodes *opcodes)
{
	unsigned int i = opcodes->next++;

	if (i >= opcodes->end)
		return FINISH;
	return read_word(opcodes->image, opcodes->address + (i & ~3U)) >>
	       (24 - i % 4 * 8);
}

static int64_t next_uleb128(struct opcodes *opcodes)
{
	int64_t number = 0;
	uint8_t byte = 0x80;

	for (int shift = 0; byte & 0x80 && shift < 35; shift += 7) {
		byte = next_byte(opcodes);
		number |= (int64_t)(byte & 0x7f) << shift;
	}
	return number;
}

static bool pop(struct value *reg, unsigned int mask)
{
	struct value sp = reg[SP];

	for (unsigned int i = 0; i < NR_REGISTERS; i++) {
		if (mask & BIT(i)) {
			reg[i] = value_load(sp);
			sp = value_add(sp, 4);
		}
	}
	if (!(mask & BIT(SP)))
		reg[SP] = sp;
	return mask;
}

static bool skip(struct value *reg, int64_t bytes)
{
	reg[SP] = value_add(reg[SP], bytes);
	return true;
}

/* Returns false if the opcode refuses to unwind, or is not defined. */
static bool run_opcode(uint8_t opcode, struct opcodes *opcodes,
		       struct value *reg)
{
	unsigned int count = (opcode & 7) + 1;

	switch (opcode) {
	case 0x00 ... 0x3f:
		return skip(reg, 4 * opcode + 4);
	case 0x40 ... 0x7f:
		return skip(reg, -4 * (opcode & 0x3f) - 4);
	case 0x80 ... 0x8f:
		return pop(reg, (opcode & 0xf) << 12 | next_byte(opcodes) << 4);
	case 0x90 ... 0x9c:
	case 0x9e:
		reg[SP] = reg[opcode & 0xf];
		return true;
	case 0xa0 ... 0xaf:
		return pop(reg,
			   (BIT(count) - 1) << 4 | (opcode & 8 ? BIT(LR) : 0));
	case 0xb1:
		count = next_byte(opcodes);
		return count <= 0xf && pop(reg, count);
	case 0xb2:
		return skip(reg, 0x204 + 4 * next_uleb128(opcodes));
	/* The rest pop floating-point registers. FSTMFDX saved one more word. */
	case 0xb3:
		return skip(reg, 8 * (next_byte(opcodes) & 0xf) + 12);
	case 0xb8 ... 0xbf:
		return skip(reg, 8 * count + 4);
	case 0xc8 ... 0xc9:
		return skip(reg, 8 * (next_byte(opcodes) & 0xf) + 8);
	case 0xd0 ... 0xd7:
		return skip(reg, 8 * count);
	}
	return false;
}

bool exidx_rule(const struct site *site, struct rule *rule)
{
	uint64_t entry = find_entry(site->image, site->address - 1);
	struct value reg[NR_REGISTERS] = {};
	struct opcodes opcodes;
	uint8_t opcode;

	if (site->interrupted || !entry ||
	    !find_opcodes(site->image, entry, &opcodes))
		return false;
	for (unsigned int i = 0; i < LR; i++)
		reg[i] = value_of(i);
	while ((opcode = next_byte(&opcodes)) != FINISH)
		if (!run_opcode(opcode, &opcodes, reg))
			return false;
	*rule = caller_rule(reg[SP], reg[reg[PC].kind ? PC : LR], reg[FP],
			    reg[R7]);
	return rule->sp.kind && rule->pc.kind;
}
