/* SPDX-License-Identifier: GPL-2.0 */
/* The code and the unwind tables of one binary. */
#ifndef REPORT_IMAGE_H
#define REPORT_IMAGE_H

#include <elfutils/libdw.h>
#include <gelf.h>

#include "report/unwind/rule.h"

struct image {
	struct decoder *decoder;
	const uint8_t *file;
	GElf_Phdr *segments; /* the loaded ones, as far as the file holds them */
	size_t nr_segments;
	GElf_Phdr exidx;
	uint64_t entry; /* with the Thumb bit; 0 if there is none */
	bool aarch64;
	Dwarf_CFI *eh_frame, *debug_frame;
	int64_t *steps_left; /* see image_spend() */
	struct image *next;
};

/* Returns false unless @elf is little-endian ARM code. @dwarf may be NULL. */
bool image_init(struct image *image, struct decoder *decoder, Elf *elf,
		Dwarf *dwarf);
void image_free(struct image *image);

/* Counts the work of following code, which a crafted file could make endless. */
static inline void image_spend(const struct image *image, uint64_t steps)
{
	*image->steps_left -= steps;
}

static inline bool image_is_spent(const struct image *image)
{
	return *image->steps_left <= 0;
}

/* Returns the bytes at @address, in a segment with these PF_* flags, or NULL. */
const uint8_t *image_bytes(const struct image *image, uint64_t address,
			   size_t size, unsigned int flags);
/* Returns @size bytes of code, which is 2 or 4, or 0 if there are none. */
uint32_t image_code(const struct image *image, uint64_t address, size_t size);

#endif /* REPORT_IMAGE_H */
