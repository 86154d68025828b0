// SPDX-License-Identifier: GPL-2.0
/*
 * Writes a workbook of one column: so many numbers from 0, then the last that
 * a double holds exactly and the first that it does not. A view as long would
 * take twenty times the time.
 */
#include <stdlib.h>

#include "report/format/workbook.h"

int main(int argc, char **argv)
{
	static const struct column column = { .name = "n" };
	struct table table = { .ops = &table_xlsx,
			       .context = workbook_create(),
			       .name = "long",
			       .columns = &column,
			       .nr_columns = 1 };

	if (argc != 2 || !table.context)
		return 1;
	table_begin(&table);
	for (long i = 0, nr = atol(argv[1]); i < nr; i++)
		table_row(&table, (struct cell[]){ cell_u64(i) });
	table_row(&table, (struct cell[]){ cell_u64(1ULL << 53) });
	table_row(&table, (struct cell[]){ cell_u64((1ULL << 53) + 1) });
	return table_end(&table) || workbook_finish(table.context, stdout);
}
