// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <string.h>

#include "report/symbols/bounds.h"
#include "report/symbols/elf-file.h"
#include "report/util/order.h"

#define EXIDX_CANTUNWIND 1

static void add_bound(struct bounds *bounds, uint64_t start, uint64_t end,
		      bool is_plt)
{
	if (start < end)
		array_add(bounds->all, bounds->nr,
			  (struct bound){ start, end, is_plt });
}

static Elf_Data *section_data(Elf *elf, const char *name, GElf_Shdr *header)
{
	Elf_Data *data = elf_rawdata(elf_section(elf, name, header), NULL);

	return data && data->d_buf ? data : NULL;
}

/* Compilers give an FDE's addresses in this form, in the CIE's last such byte. */
static bool has_usual_addresses(const Dwarf_CIE *cie)
{
	return strchr(cie->augmentation, 'R') && cie->augmentation_data_size &&
	       cie->augmentation_data[cie->augmentation_data_size - 1] ==
		       (DW_EH_PE_pcrel | DW_EH_PE_sdata4);
}

static void read_eh_frame(struct bounds *bounds, Elf *elf)
{
	const unsigned char *ident = (unsigned char *)elf_getident(elf, NULL);
	GElf_Shdr header;
	Elf_Data *data = section_data(elf, ".eh_frame", &header);
	Dwarf_CFI_Entry entry, cie;
	Dwarf_Off at = 0, after;

	while (data && !dwarf_next_cfi(ident, data, true, at, &at, &entry)) {
		int32_t range[2]; /* from this field to the start, and the size */
		uint64_t start;

		if (dwarf_cfi_cie_p(&entry) ||
		    entry.fde.end - entry.fde.start <
			    (ptrdiff_t)sizeof(range) ||
		    dwarf_next_cfi(ident, data, true, entry.fde.CIE_pointer,
				   &after, &cie) ||
		    !dwarf_cfi_cie_p(&cie) || !has_usual_addresses(&cie.cie))
			continue;
		memcpy(range, entry.fde.start, sizeof(range));
		start = header.sh_addr +
			(entry.fde.start - (uint8_t *)data->d_buf) + range[0];
		add_bound(bounds, start, start + range[1], false);
	}
}

/*
 * An entry holds up to the next one. The linker makes one entry of all the code
 * between two functions that can be unwound, so such an entry is no function.
 */
static void read_exidx(struct bounds *bounds, Elf *elf)
{
	GElf_Shdr header;
	Elf_Data *data = section_data(elf, ".ARM.exidx", &header);
	uint32_t entry[2], start = 0, how = EXIDX_CANTUNWIND;

	for (size_t at = 0; data && at + sizeof(entry) <= data->d_size;
	     at += sizeof(entry)) {
		uint32_t next;

		memcpy(entry, (char *)data->d_buf + at, sizeof(entry));
		/* It is a signed offset of 31 bits. */
		next = (header.sh_addr + at + ((int32_t)(entry[0] << 1) >> 1)) &
		       ~1U;
		if (how != EXIDX_CANTUNWIND)
			add_bound(bounds, start, next, false);
		start = next;
		how = entry[1];
	}
}

static void read_bounds(struct bounds *bounds, Elf *elf)
{
	static const char *const plts[] = { ".plt", ".iplt" };
	GElf_Shdr header;

	read_eh_frame(bounds, elf);
	read_exidx(bounds, elf);
	for (size_t i = 0; i < ARRAY_SIZE(plts); i++)
		if (elf_section(elf, plts[i], &header))
			add_bound(bounds, header.sh_addr,
				  header.sh_addr + header.sh_size, true);
	if (bounds->nr)
		qsort(bounds->all, bounds->nr, sizeof(*bounds->all), by_u64);
}

const struct bound *bounds_find(struct bounds *bounds, Elf *elf,
				uint64_t address)
{
	size_t i;

	if (!bounds->read && elf)
		read_bounds(bounds, elf);
	bounds->read = true;
	i = count_up_to(bounds->all, bounds->nr, sizeof(*bounds->all), address);
	return i && address < bounds->all[i - 1].end ? &bounds->all[i - 1] :
						       NULL;
}

void bounds_free(struct bounds *bounds)
{
	free(bounds->all);
}
