// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <string.h>

#include "report/unwind/image.h"
#include "report/util/alloc.h"
#include "report/util/order.h"

/* Segments are searched one by one. Linkers make about four. */
#define MAX_SEGMENTS 64
/* The budget grows with the file, so that many small images gain nothing. */
#define STEPS_PER_BYTE 1024
#define MAX_IMAGE_STEPS (1 << 29)

bool image_init(struct image *image, struct decoder *decoder, Elf *elf,
		Dwarf *dwarf)
{
	GElf_Ehdr header;
	GElf_Phdr segment;
	size_t size;

	*image = (struct image){ .decoder = decoder };
	if (!gelf_getehdr(elf, &header) ||
	    header.e_ident[EI_DATA] != ELFDATA2LSB ||
	    (header.e_machine != EM_ARM && header.e_machine != EM_AARCH64))
		return false;
	image->file = (const uint8_t *)elf_rawfile(elf, &size);
	if (!image->file)
		return false;
	image->steps_left = zalloc(1, sizeof(*image->steps_left));
	*image->steps_left = MIN((uint64_t)size * STEPS_PER_BYTE,
				 MAX_IMAGE_STEPS);
	image->entry = header.e_entry;
	image->aarch64 = header.e_machine == EM_AARCH64;
	for (int i = 0; i < MAX_SEGMENTS && gelf_getphdr(elf, i, &segment);
	     i++) {
		if (segment.p_offset > size ||
		    segment.p_filesz > size - segment.p_offset)
			continue;
		if (segment.p_type == PT_LOAD)
			array_add(image->segments, image->nr_segments, segment);
		if (segment.p_type == PT_ARM_EXIDX && !image->aarch64)
			image->exidx = segment;
	}
	image->eh_frame = dwarf_getcfi_elf(elf);
	image->debug_frame = dwarf_getcfi(dwarf);
	return true;
}

void image_free(struct image *image)
{
	dwarf_cfi_end(image->eh_frame);
	free(image->segments);
	free(image->steps_left);
}

const uint8_t *image_bytes(const struct image *image, uint64_t address,
			   size_t size, unsigned int flags)
{
	for (size_t i = 0; i < image->nr_segments; i++) {
		const GElf_Phdr *segment = &image->segments[i];
		uint64_t offset = address - segment->p_vaddr;

		if (offset < segment->p_filesz &&
		    size <= segment->p_filesz - offset &&
		    (segment->p_flags & flags) == flags)
			return image->file + segment->p_offset + offset;
	}
	return NULL;
}

uint32_t image_code(const struct image *image, uint64_t address, size_t size)
{
	const uint8_t *bytes = image_bytes(image, address, size, PF_X);
	uint32_t code = 0;

	if (bytes)
		memcpy(&code, bytes, size);
	return le32toh(code);
}
