// SPDX-License-Identifier: GPL-2.0
// Saves a table as CSV, with every digit.
"use strict";

/**
 * A spreadsheet runs text that starts like a formula, so that gets an apostrophe.
 * @param {string} text
 * @param {boolean} numeric
 */
function csvField(text, numeric) {
	const formula = /^\s*[=+\-@]/.test(text) && !(numeric && Number.isFinite(Number(text)));

	if (!formula && !/[",;]/.test(text))
		return text;
	return `"${formula ? "'" : ""}${text.replace(/"/g, "\"\"")}"`;
}

/**
 * Numbers stay numbers. A last column names those of a row's columns that are estimates.
 * @param {string} name of the file
 * @param {Column[]} columns
 * @param {Row[]} rows
 */
function saveCsv(name, columns, rows) {
	const lines = [
		[...columns.map(({ name }) => csvField(name, false)), "estimates"],
		...rows.map(row => [
			...columns.map(({ name, numeric }) => csvField(cellText(row[name]), numeric)),
			csvField(columns.filter(({ name }) => Array.isArray(row[name]))
				.map(({ name }) => name).join(" "), false)]),
	];
	const href = URL.createObjectURL(
		new Blob(lines.map(line => `${line.join(",")}\n`), { type: "text/csv" }));

	element("a", { href, download: `${name}.csv` }).click();
	// A browser may read the file only after it has asked where to put it.
	setTimeout(() => URL.revokeObjectURL(href), 60000);
}
