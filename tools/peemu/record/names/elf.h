/* SPDX-License-Identifier: GPL-2.0 */
/* The little that the board reads of an ELF file, which may hold any bytes. */
#ifndef PEEMU_NAMES_ELF_H
#define PEEMU_NAMES_ELF_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct build_id {
	uint8_t size; /* 0 if there is none */
	uint8_t bytes[64];
};

/* These leave @id alone if they find none. The file starts at @base in @fd. */
void elf_build_id(int fd, off_t base, struct build_id *id);
/* For a file of notes alone, as sysfs has them. */
void elf_notes_build_id(const char *path, struct build_id *id);

/* Whether it is AArch64 code whose functions make no frame records. */
bool elf_omits_frame_pointers(int fd);
/* For a 64-bit program, the size of its code as the kernel sees it. 0 for a library. */
uint32_t elf_program_code_size(int fd);

#endif /* PEEMU_NAMES_ELF_H */
