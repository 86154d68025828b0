/* SPDX-License-Identifier: GPL-2.0 */

/* Defines a C string that holds the files, one after another. */
	.macro	asset name, files:vararg
	.global	\name
	.hidden	\name
	.type	\name, %object
\name:
	.irp	file, \files
	.incbin	"\file"
	.byte	'\n'
	.endr
	.byte	0
	.size	\name, . - \name
	.endm

	.section .rodata
	asset	asset_page_html, page.html
	asset	asset_page_css, dygraph.min.css, page.css, flame.css
	asset	asset_page_js, util.js, numbers.js, columns.js, address.js, csv.js, \
		table.js, flame.js, layout.js, graph.js
	asset	asset_report_js, redraw.js, cut.js, sums.js, series.js, tree.js, \
		views.js, summary.js, header.js, tables.js, graphs.js, plot.js, \
		lane.js, share-lane.js, gestures.js, controls.js, timeline.js, main.js
	asset	asset_diff_js, diff.js
	asset	asset_dygraphs_js, dygraph.min.js
	asset	asset_flame_css, flame.css
	asset	asset_flame_js, flame.js, flame-file.js

	.section .note.GNU-stack, "", %progbits
