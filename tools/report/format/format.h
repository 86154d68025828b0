/* SPDX-License-Identifier: GPL-2.0 */
/* The formats that are more than one table. See Documentation/formats.rst. */
#ifndef FORMAT_FORMAT_H
#define FORMAT_FORMAT_H

#include <string.h>

#include "report/format/formats.h"

extern const struct format format_html, format_xlsx;
extern const struct format format_folded, format_flame, format_icicle;
extern const struct format format_perfetto, format_chrome;

/* For a format that holds every view, unless --view names one. */
static inline bool format_includes(const struct report *report,
				   const struct view *view)
{
	if (report->options->view)
		return view == report->options->view;
	return view->applies(report);
}

/* The recording's name, without the folders that it was in. */
static inline const char *format_title(const struct report *report)
{
	return strcmp(report->path, "-") ? basename(report->path) :
					   "standard input";
}

#endif /* FORMAT_FORMAT_H */
