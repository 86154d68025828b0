/* SPDX-License-Identifier: GPL-2.0 */
/* The files of page/, and dygraphs, as strings. assets.S says which. */
#ifndef FORMAT_ASSETS_H
#define FORMAT_ASSETS_H

extern const char asset_page_html[], asset_page_css[], asset_page_js[];
extern const char asset_dygraphs_js[];
extern const char asset_flame_css[], asset_flame_js[];

#endif /* FORMAT_ASSETS_H */
