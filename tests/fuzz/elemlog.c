// SPDX-License-Identifier: GPL-2.0
/* A byte of options, an elemlog as bytes or text, and perhaps its symbols. */
#include "lib/import.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const options[8] = {
		"--type elemlog",  "--records 9", "--divisor 3",
		"--overhead 10,6", "--hz 1000",
	};
	struct bytes input = { data, size };

	give_some(options, take_byte(&input));
	put_file("trace", take_file(&input));
	give_symbols(input);
	give("trace");
	run_import();
	return 0;
}
