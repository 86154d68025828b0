// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <gelf.h>

#include "report/util/alloc.h"
#include "report/util/capstone.h"
#include "report/view/disassemble.h"

/* An IT and three long instructions can come before the last one of its block. */
#define IT_REACH 14
#define MAX_LOOK_BACK 256

struct disassembler {
	const struct capstone *capstone;
	csh handle; /* 0 if none is open */
	enum trace_isa isa;
	uint64_t address; /* after the last instruction */
	bool saw_it;
	char text[256];
};

struct disassembler *disassembler_open(void)
{
	const struct capstone *capstone = capstone_load();
	struct disassembler *disassembler;

	if (!capstone)
		return NULL;
	disassembler = zalloc(1, sizeof(*disassembler));
	disassembler->capstone = capstone;
	return disassembler;
}

void disassembler_close(struct disassembler *disassembler)
{
	if (!disassembler)
		return;
	if (disassembler->handle)
		disassembler->capstone->close(&disassembler->handle);
	free(disassembler);
}

static bool restart(struct disassembler *disassembler, enum trace_isa isa)
{
	cs_mode mode = is_thumb(isa) ? CS_MODE_THUMB : CS_MODE_ARM;

	if (disassembler->handle)
		disassembler->capstone->close(&disassembler->handle);
	disassembler->isa = isa;
	disassembler->saw_it = false;
	if (isa == TRACE_ISA_T32_M)
		mode |= CS_MODE_MCLASS;
	return !disassembler->capstone->open(isa == TRACE_ISA_A64 ?
						     CS_ARCH_ARM64 :
						     CS_ARCH_ARM,
					     mode, &disassembler->handle);
}

const char *disassemble(struct disassembler *disassembler,
			const struct rec_trace_instruction *instruction)
{
	bool follows = instruction->address == disassembler->address;
	uint32_t opcode = instruction->opcode;
	const uint8_t *code = (const uint8_t *)&opcode;
	size_t size = instruction->size == 2 ? 2 : 4;
	uint64_t address = instruction->address;
	cs_insn decoded = {};

	if (!instruction->size || instruction->isa == TRACE_ISA_UNKNOWN)
		return NULL;
	/* Restart after a jump, or an IT's conditions would apply there. */
	if ((!disassembler->handle || instruction->isa != disassembler->isa ||
	     (disassembler->saw_it && !follows)) &&
	    !restart(disassembler, instruction->isa))
		return NULL;
	disassembler->address = address + size;
	if (is_thumb(instruction->isa) && size == 4)
		opcode = opcode << 16 | opcode >> 16;
	opcode = htole32(opcode);
	if (!disassembler->capstone->next(disassembler->handle, &code, &size,
					  &address, &decoded))
		return NULL;
	disassembler->saw_it |= is_thumb(instruction->isa) &&
				decoded.id == ARM_INS_IT;
	snprintf(disassembler->text, sizeof(disassembler->text), "%s%s%s",
		 decoded.mnemonic, *decoded.op_str ? " " : "", decoded.op_str);
	return disassembler->text;
}

/* @code is a range of the file. It does nothing if that lacks the instruction. */
static void read_from(Elf *elf, const GElf_Phdr *code,
		      struct rec_trace_instruction *instruction)
{
	uint64_t offset = instruction->address - code->p_vaddr;
	size_t size;
	const uint8_t *file = (const uint8_t *)elf_rawfile(elf, &size);

	if (file && offset < code->p_filesz && code->p_offset <= size &&
	    code->p_filesz <= size - code->p_offset)
		instruction->size =
			opcode_from_bytes(file + code->p_offset + offset,
					  code->p_filesz - offset,
					  instruction->isa,
					  &instruction->opcode);
}

bool instruction_read(Elf *elf, struct rec_trace_instruction *instruction)
{
	Elf_Scn *section = NULL;
	GElf_Phdr segment;
	GElf_Shdr header;

	instruction->size = 0;
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
			read_from(elf, &segment, instruction);
	/* A kernel module has no segments. */
	while (!instruction->size && (section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, &header) &&
		    header.sh_type == SHT_PROGBITS &&
		    header.sh_flags & SHF_EXECINSTR)
			read_from(elf,
				  &(GElf_Phdr){ .p_vaddr = header.sh_addr,
						.p_offset = header.sh_offset,
						.p_filesz = header.sh_size },
				  instruction);
	return instruction->size;
}

/*
 * Returns the start of a Thumb instruction at or before @address. A halfword that
 * cannot be the first of two must be the last of its instruction.
 */
static uint64_t thumb_start(Elf *elf, uint64_t address)
{
	struct rec_trace_instruction before = { .isa = TRACE_ISA_T32,
						.address = address - 2 };

	while (address - before.address < MAX_LOOK_BACK &&
	       instruction_read(elf, &before) && before.size == 4)
		before.address -= 2;
	return before.address + 2;
}

const char *disassemble_in(struct disassembler *disassembler, Elf *elf,
			   const struct rec_trace_instruction *instruction)
{
	struct rec_trace_instruction before = *instruction;

	/* An earlier IT may give it a condition, so decode up to it. */
	if (is_thumb(instruction->isa) && instruction->address > IT_REACH) {
		disassembler->address = UINT64_MAX;
		before.address = thumb_start(elf,
					     instruction->address - IT_REACH);
		for (; before.address < instruction->address;
		     before.address += before.size ?: 2)
			if (instruction_read(elf, &before))
				disassemble(disassembler, &before);
	}
	return disassemble(disassembler, instruction);
}
