/* SPDX-License-Identifier: GPL-2.0 */
/* Branches by their text: DS-5 does not say which set an opcode is of. */
#ifndef IMPORT_MNEMONIC_H
#define IMPORT_MNEMONIC_H

#include "trace.h"

/* @text is an A32, T32 or A64 instruction in any letter case, taken to run. */
enum transfer mnemonic_transfer(const char *text);

#endif /* IMPORT_MNEMONIC_H */
