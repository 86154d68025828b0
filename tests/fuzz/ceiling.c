// SPDX-License-Identifier: GPL-2.0
/* The file of peemu bench memory --save: the input as its text, and then as its figures. */
#include <assert.h>
#include <sys/param.h>

/* The command reads the file only once, so this calls the function that does it. */
#include "peemu/source/ceiling.c"

#define PATH "ceiling"

static void check_text(const uint8_t *data, size_t size)
{
	uint32_t field[NR_FIELDS];
	FILE *out = fopen(PATH, "w");

	fwrite(data, 1, size, out);
	assert(!fclose(out));
	if (load(PATH, field))
		assert(!field[CPU_MB_S] && !field[DDR_MB_S]);
	else
		assert(field[FILE_SUM] == sum_words(0, field, FILE_SUM));
}

static void check_figures(const uint8_t *data, size_t size)
{
	const struct peemu_ddr_info ddr = {};
	struct ceiling ceiling = {};
	uint32_t field[NR_FIELDS];
	FILE *out = fopen(PATH, "w");

	memcpy(&ceiling, data, MIN(size, sizeof(ceiling)));
	ceiling_write(out, &ceiling, &ddr);
	assert(!fclose(out) && !load(PATH, field));
	assert(field[CPU_MB_S] == ceiling.cpu_mb_s &&
	       field[DDR_MB_S] == ceiling.ddr_mb_s);
	assert(field[DDR_BYTES] == ceiling.ddr_bytes &&
	       field[DDR_KHZ] == ceiling.ddr_khz);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	check_text(data, size);
	check_figures(data, size);
	return 0;
}
