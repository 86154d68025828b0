// SPDX-License-Identifier: GPL-2.0
/* A byte of options, a DS-5 report, and perhaps its symbols. */
#include "lib/import.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const options[8] = {
		"--type ds5",
		"--hz 1000",
	};

	import_one_file(options, (struct bytes){ data, size });
	return 0;
}
