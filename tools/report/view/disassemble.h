/* SPDX-License-Identifier: GPL-2.0 */
#ifndef REPORT_DISASSEMBLE_H
#define REPORT_DISASSEMBLE_H

#include <libelf.h>

#include "common/recording/trace.h"

struct disassembler;

/* NULL if Capstone is not installed, or lacks a function that we call. */
struct disassembler *disassembler_open(void);
void disassembler_close(struct disassembler *disassembler);

/*
 * The instruction's text until the next call, or NULL. Give instructions in
 * order of address, since Thumb's IT sets the conditions of those after it.
 */
const char *disassemble(struct disassembler *disassembler,
			const struct rec_trace_instruction *instruction);

/*
 * Sets the opcode and the size of @instruction from its address and its
 * instruction set. Returns false if the file has no code there.
 */
bool instruction_read(Elf *elf, struct rec_trace_instruction *instruction);
/* As disassemble(), for an instruction that was read so. Any order will do. */
const char *disassemble_in(struct disassembler *disassembler, Elf *elf,
			   const struct rec_trace_instruction *instruction);

#endif /* REPORT_DISASSEMBLE_H */
