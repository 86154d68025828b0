/* SPDX-License-Identifier: GPL-2.0 */
/*
 * libxlsxwriter is loaded when it is needed: with libcrypto, it takes longer to
 * link than a small report takes to run.
 */
#ifndef FORMAT_XLSXWRITER_H
#define FORMAT_XLSXWRITER_H

#include <stdbool.h>

#include <xlsxwriter.h>

struct xlsxwriter {
	typeof(format_set_bg_color) *format_set_bg_color;
	typeof(format_set_bold) *format_set_bold;
	typeof(format_set_bottom) *format_set_bottom;
	typeof(format_set_num_format) *format_set_num_format;
	typeof(lxw_strerror) *lxw_strerror;
	typeof(lxw_tmpfile) *lxw_tmpfile;
	typeof(lxw_workbook_free) *lxw_workbook_free;
	typeof(workbook_add_format) *workbook_add_format;
	typeof(workbook_add_worksheet) *workbook_add_worksheet;
	typeof(workbook_close) *workbook_close;
	typeof(workbook_new_opt) *workbook_new_opt;
	typeof(worksheet_autofilter) *worksheet_autofilter;
	typeof(worksheet_freeze_panes) *worksheet_freeze_panes;
	typeof(worksheet_set_column) *worksheet_set_column;
	typeof(worksheet_write_number) *worksheet_write_number;
	typeof(worksheet_write_rich_string) *worksheet_write_rich_string;
	typeof(worksheet_write_string) *worksheet_write_string;
};

extern struct xlsxwriter lxw;

/* Fills in lxw. Returns false after a message. */
bool xlsxwriter_load(void);

#endif /* FORMAT_XLSXWRITER_H */
