// SPDX-License-Identifier: GPL-2.0
// Puts the page together.
"use strict";

/** The facts that go above the plots. The table "recording" has them all. */
const HEAD_FACTS = ["command", "source", "board", "cores", "core", "kernel",
	"ddr_controller", "date", "trigger", "trigger_task", "trigger_function"];
const TILE_METRICS = ["cycles", "instructions", "mhz", "ipc", "ddr_mb_s",
	"cpu_mem_mb_s", "cpu_mem_read_mb_s"];
const ALERTS = ["failure", "unreliable", "incomplete"];
const MAX_TILES = 5;

/**
 * A table's rows, as objects by the columns' names.
 * @param {TableData} table
 */
function records({ columns, rows }) {
	return rows.map(row =>
		Object.fromEntries(columns.map(({ name }, i) => [name, row[i]])));
}

/**
 * @param {Cell} cell
 * @param {string} unit
 */
function figure(cell, unit) {
	return cell === null ? "n/a" : (typeof cell === "string" ? "" : "~") +
		quantity(Number(cellText(cell)), unit);
}

/**
 * @param {string} label
 * @param {string} value
 * @param {string} detail
 */
function tile(label, value, detail) {
	return element("div", {}, label, element("b", {}, value), detail);
}

/**
 * @param {PageData} data
 * @param {Map<Cell, Cell>} facts
 * @param {TableData} [summary]
 */
function tiles(data, facts, summary) {
	const units = new Map(data.tracks.flatMap(track => track.series)
		.map(series => [series.name, series.unit]));
	const lines = (summary ? records(summary) : []).filter(line =>
		(line.cpu ?? "all") === "all" && (line.total || line.mean));
	/** @param {Record<string, Cell>} line */
	const rank = ({ metric }) =>
		TILE_METRICS.indexOf(String(metric)) + 1 || Infinity;
	/** @param {string} name */
	const count = name => {
		const cell = facts.get(name) ?? "0";
		const number = Number(cellText(cell));

		return number ? `${typeof cell === "string" ? "" : "~"}${grouped(number)} ${name}` : "";
	};

	return element("div", { className: "tiles" },
		tile("duration", quantity(data.end - data.start, data.unit),
			count("samples") || count("calls")),
		...["missed", "lost"].filter(count)
			.map(name => tile(name, figure(facts.get(name) ?? null, ""),
				"samples")),
		...lines.sort((a, b) => rank(a) - rank(b) || 0).slice(0, MAX_TILES)
			.map(({ metric, total, mean, peak }) => {
				const name = String(metric);
				const unit = units.get(name) ?? "";

				return tile(name,
					total ? figure(total, /(^|_)ns$/.test(name) ? "ns" : "") :
						figure(mean, unit),
					peak ? `peak ${figure(peak, unit)}` : "");
			}));
}

/**
 * @param {PageData} data
 * @param {TableData} [summary]
 */
function header(data, summary) {
	const facts = new Map(data.facts.rows.map(([name, value]) => [name, value]));

	return element("header", {},
		element("h1", {}, data.title),
		...ALERTS.filter(name => facts.has(name)).map(name =>
			element("p", { className: "warning alert" }, `${name}: ${facts.get(name)}`)),
		...data.findings.map(text => element("p", { className: "finding" }, text)),
		element("p", { className: "facts" },
			...HEAD_FACTS.filter(name => facts.has(name)).map(name =>
				element("span", {}, name,
					element("b", {}, String(facts.get(name)))))),
		...data.warnings.filter(text => text !== facts.get("failure")).map(text =>
			element("p", { className: "warning" }, text)),
		tiles(data, facts, summary));
}

/**
 * @param {string} title
 * @param {TableData["columns"]} columns
 * @param {Record<string, Cell>[]} lines
 * @param {number} leftOut
 * @returns {TableData}
 */
function summaryTable(title, columns, lines, leftOut) {
	// Drop each column that is empty, or has only "all" for the CPU.
	columns = columns.filter(({ name }) => name === "total" ||
		lines.some(line => line[name] && line[name] !== "all"));
	return {
		title,
		columns,
		// A metric's total is blank: "n/a" would suggest a failed count.
		rows: lines.map(line => columns.map(({ name }) =>
			name === "total" && line.unit === "" ? line.total ?? "" : line[name])),
		leftOut,
	};
}

/**
 * The summary as two tables: the whole recording, and its phases.
 * @param {TableData} table
 */
function splitSummary(table) {
	const { columns, leftOut } = table;
	const lines = records(table);
	const phase = columns.findIndex(({ name }) => name === "phase");
	const end = lines.findIndex(line => line.phase !== "[all]");

	if (phase < 0 || end < 0)
		return [summaryTable("summary", columns, lines, leftOut)];
	const figures = columns.slice(0, phase);

	return [
		summaryTable("summary", figures, lines.slice(0, end), 0),
		summaryTable("phases", [...columns.slice(phase), ...figures],
			lines.slice(end), leftOut),
	];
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
	const tables = data.tables.flatMap(table =>
		table.title === "summary" ? splitSummary(table) : [table])
		.filter(({ rows }) => rows.length);
	const order = new Intl.Collator("en", { numeric: true });

	data.tracks.sort((a, b) => order.compare(a.name, b.name));
	document.title = `${data.title} \u2013 peemuperf`;
	document.querySelector("main")?.append(header(data,
		tables.find(({ title }) => title === "summary")));
	// A capture opens on the stack of its trigger.
	if (tables[0]?.title === "trigger")
		tables.splice(0, 1).forEach(tableSection);
	if (data.end > data.start)
		new Timeline(data).show();
	if (data.graphs.length) {
		graphSection("Flame graph", "Each function stands on its caller.",
			data, 0);
		graphSection("Callers graph",
			"Each function's own share, above its callers.", data, 1);
	}
	[...tables, { ...data.facts, title: "recording" }].forEach(tableSection);
})();
