// SPDX-License-Identifier: GPL-2.0
// Puts the page together.
"use strict";

/** @param {PageData} data */
function header(data) {
	const facts = data.facts.rows.map(([name, value]) =>
		element("span", {}, cellText(name) ?? "",
			element("b", {}, cellText(value) ?? "n/a")));

	return element("header", {},
		element("h1", {}, data.title),
		element("p", { className: "facts" }, ...facts),
		...data.warnings.map(text =>
			element("p", { className: "warning" }, text)));
}

/** @param {TableData} data */
function tableSection(data) {
	const table = new Table(data);

	table.search.hidden = data.rows.length <= FIRST_ROWS / 2;
	section(data.title[0].toUpperCase() + data.title.slice(1), table.search)
		.append(table.node);
}

(() => {
	/** @type {PageData} */
	const data = JSON.parse(document.querySelector("#data")?.textContent ?? "");

	document.title = `${data.title} \u2013 peemuperf`;
	document.querySelector("main")?.append(header(data));
	data.tables.filter(({ title }) => title === "summary").forEach(tableSection);
	if (data.end > data.start)
		new Timeline(data).show();
	if (data.graphs.length) {
		graphSection("Flame graph", "Each function stands on its caller.",
			data, 0);
		graphSection("Callers graph",
			"Each function's own share, above its callers.", data, 1);
	}
	data.tables.filter(({ title }) => title !== "summary").forEach(tableSection);
})();
