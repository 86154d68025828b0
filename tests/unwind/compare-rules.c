// SPDX-License-Identifier: GPL-2.0
/*
 * usage: compare-rules code|exidx FILE DEBUG_FILE <SITES
 *
 * Finds the rule at each site from the code alone, or from .ARM.exidx, and compares
 * it with the compiler's CFI. A line of SITES has an address in hex, "arm", "thumb"
 * or "a64", and "pc" or "return". Prints each site's verdict.
 */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "report/unwind/decode.h"
#include "report/unwind/sources.h"

static Elf *open_elf(const char *path)
{
	Elf *elf = elf_begin(open(path, O_RDONLY), ELF_C_READ_MMAP, NULL);

	if (!elf)
		errx(1, "cannot read %s", path);
	return elf;
}

/* A register may be both saved and still in place, and then either answer is right. */
static bool agree(struct value found, struct value known, bool interrupted)
{
	return value_equal(found, known) ||
	       (interrupted && found.kind && found.kind != known.kind);
}

static const char *verdict(const struct site *site, const struct rule *found,
			   const struct rule *known)
{
	/* Clang does not save LR in a function that never returns. */
	if (!site->interrupted && known->pc.base == LR)
		return found->kind == RULE_CALLER ? "wrong" : "right";
	if (found->kind != RULE_CALLER)
		return "unknown";
	/* One may go by the frame pointer, and the other by the stack pointer. */
	if (found->sp.base != known->sp.base)
		return "other-base";
	if (!value_equal(found->sp, known->sp) ||
	    !agree(found->pc, known->pc, site->interrupted))
		return "wrong";
	return "right";
}

static void print_rule(const struct rule *rule)
{
	printf(" (sp %d:r%d%+d pc %d:r%d%+d)", rule->sp.kind, rule->sp.base,
	       rule->sp.offset, rule->pc.kind, rule->pc.base, rule->pc.offset);
}

int main(int argc, char **argv)
{
	struct decoder *decoder = decoder_new();
	struct image whole, bare;
	char isa[8], kind[8];
	uint64_t address;

	elf_version(EV_CURRENT);
	if (argc != 4 ||
	    !image_init(&whole, decoder, open_elf(argv[2]),
			dwarf_begin_elf(open_elf(argv[3]), DWARF_C_READ, NULL)))
		errx(1,
		     "usage: compare-rules code|exidx FILE DEBUG_FILE <SITES");
	bare = whole;
	bare.eh_frame = NULL;
	bare.debug_frame = NULL;
	bare.exidx.p_filesz = 0;

	while (scanf("%" SCNx64 "%7s%7s", &address, isa, kind) == 3) {
		struct site site = { &whole, address, ISA_ARM,
				     !strcmp(kind, "pc") };
		struct rule known, found = {};

		if (strcmp(isa, "arm"))
			site.isa = strcmp(isa, "thumb") ? ISA_A64 : ISA_THUMB;
		if (!cfi_rule(&site, &known) || known.kind != RULE_CALLER)
			continue;
		if (strcmp(argv[1], "exidx")) {
			site.image = &bare;
			found = rule_find(&site);
		} else if (!exidx_rule(&site, &found)) {
			continue;
		}
		printf("%s %" PRIx64 " %s", verdict(&site, &found, &known),
		       address, kind);
		print_rule(&found);
		print_rule(&known);
		putchar('\n');
	}
	return 0;
}
