// SPDX-License-Identifier: GPL-2.0
/* A byte of options, a Hexagon pctrace, and perhaps its symbols. */
#include "lib/import.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const options[8] = {
		"--type pctrace",
		"--hz 1000",
		"--source 3",
	};

	import_one_file(options, (struct bytes){ data, size });
	return 0;
}
