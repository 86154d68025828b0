// SPDX-License-Identifier: GPL-2.0
/* A byte of options, an elemlog as bytes or text, and perhaps its symbols. */
#include "lib/import.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const options[8] = {
		"--type elemlog",  "--records 9", "--divisor 3",
		"--overhead 10,6", "--hz 1000",
	};

	import_one_file(options, (struct bytes){ data, size });
	return 0;
}
