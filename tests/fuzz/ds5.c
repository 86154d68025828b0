// SPDX-License-Identifier: GPL-2.0
/* A byte of options, a DS-5 report, and perhaps its symbols. */
#include "lib/import.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const options[8] = {
		"--type ds5",
		"--hz 1000",
	};
	struct bytes input = { data, size };

	give_some(options, take_byte(&input));
	put_file("trace", take_file(&input));
	give_symbols(input);
	give("trace");
	run_import();
	return 0;
}
