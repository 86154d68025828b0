// SPDX-License-Identifier: GPL-2.0
/*
 * A byte of options, a list of symbols or an ELF file, and an ELF file that the
 * list may name. A trace then runs through them.
 */
#include "lib/import.h"

static const char trace[] = "TNUM=0:PCYC=1:PC=80001000\n"
			    "TNUM=0:PCYC=2:PC=80001014\n"
			    "TNUM=0:PCYC=9:PC=80001018\n"
			    "TNUM=0:PCYC=10:PC=80001004\n"
			    "TNUM=0:PCYC=11:PC=80001100\n"
			    "TNUM=0:PCYC=12:PC=0\n"
			    "TNUM=0:PCYC=13:PC=fffffffffffffffc\n";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const options[8] = {
		"--elf symbols@80001000",
		"--offsets",
		"--elf Core.debug",
	};
	struct bytes input = { data, size };
	uint8_t chosen = take_byte(&input);

	if (!give_symbols(take_file(&input)))
		return 0;
	put_file("Core.debug", input);
	put_text("Core.dll", "stripped");
	put_text("trace", trace);
	give_some(options, chosen);
	give("trace");
	run_import();
	return 0;
}
