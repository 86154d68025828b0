// SPDX-License-Identifier: GPL-2.0
// The top of the page: what is selected, the findings and the tiles.
"use strict";

/** The facts that go above the plots. The table "recording" has them all. */
const HEAD_FACTS = ["command", "source", "board", "cores", "core", "kernel",
	"ddr_controller", "date", "trigger", "trigger_task", "trigger_function"];
const ALERTS = ["failure", "unreliable", "incomplete"];
/** These come first. Then come the other metrics, and then the events' rates. */
const TILE_LABELS = new Map([["busy_pct", "CPU load"], ["run_pct", "load, of one CPU"],
	["ddr_util_pct", "DDR busy"], ["ddr_mb_s", "DDR traffic"],
	["ddr_read_mb_s", "DDR reads"], ["ddr_write_mb_s", "DDR writes"],
	["cpu_mem_mb_s", "CPU's memory traffic"], ["cpu_mem_read_mb_s", "CPU's memory reads"],
	["ipc", "instructions a cycle"], ["mhz", "cycles a second"]]);
const MAX_TILES = 6;
const MAX_FINDINGS_SHOWN = 10;

/**
 * @param {string} label
 * @param {string} value
 * @param {...(Node | string)} detail
 */
function tile(label, value, ...detail) {
	return element("div", {}, label, element("b", {}, value), ...detail);
}

/**
 * @param {Page} page
 * @param {Row} row of a summary
 * @param {string} label
 */
function peakLink(page, row, label) {
	const time = Math.round(cellNumber(row.peak_time_s) * 1e9);

	return Number.isNaN(time) ? label : page.rangeLink(label, () => page.around(time, time));
}

/**
 * @param {Page} page
 * @param {Row[]} rows of a summary
 * @param {string} whose
 */
function metricTiles(page, rows, whose) {
	const known = [...TILE_LABELS.keys()];
	const rank = (/** @type {Row} */ { metric, unit }) =>
		known.indexOf(cellText(metric)) + 1 || (unit === "per_s" ? 200 : 100);
	const shown = (/** @type {Row} */ row, /** @type {string} */ name) =>
		shownCell(row, { name, numeric: true });
	const names = rows.map(({ metric }) => cellText(metric));

	return rows.filter((row, i) => (row.cpu ?? "all") === "all" &&
		!names[i].startsWith("command_") && !isRepeated(names[i], names) &&
		(cellText(row.mean) || (row.unit === "" && cellNumber(row.total))))
		.sort((a, b) => rank(a) - rank(b)).map(row => {
			const metric = cellText(row.metric);

			return tile((TILE_LABELS.get(metric) ?? headingOf(metric)) + whose,
				shown(row, cellText(row.mean) ? "mean" : "total"),
				cellText(row.peak) && peakLink(page, row, `peak ${shown(row, "peak")}`));
		});
}

/**
 * A process has its own load, ratios and rates, summed over all that had its ID.
 * The DDR's figures stay the board's.
 * @param {Cut} cut
 * @returns {Row[]}
 */
function processMetrics(cut) {
	const [row] = threadListing(cut, "pid")?.rows ?? [];
	const ratios = cut.data.threadSums?.ratios ?? [];
	const columns = cut.data.threadSums?.columns ?? [];
	/**
	 * @param {Cell} cell
	 * @param {number} scale
	 * @param {number} decimals
	 */
	const rate = (cell, scale, decimals) => numberCell(
		scale * cellNumber(cell) / (cut.to - cut.from), Array.isArray(cell), decimals);

	return [
		{ metric: "run_pct", unit: "", mean: rate(row ? row.run_ns : 0, 100, 2) },
		...row ? [
			...ratios.map(({ name }) => ({ metric: name, unit: "", mean: row[name] })),
			...columns.slice(1).filter(name => name in row).map(name =>
				({ metric: name, unit: "per_s", mean: rate(row[name], 1e9, 0) })),
		] : [],
	];
}

/**
 * @param {Page} page
 * @param {Map<string, Cell>} facts
 * @param {Listing} summary
 */
function tiles(page, facts, summary) {
	const { cut, data } = page;
	const count = (/** @type {string} */ name) => cut.whole && cellNumber(facts.get(name)) ?
		shownNumber(facts.get(name) ?? null, "") : "";
	const counted = (/** @type {string} */ name, /** @type {string} */ word) =>
		noun(cellNumber(facts.get(name)), word);
	const [size] = ["samples", "calls"].filter(count);
	const ofProcess = !cut.whole && cut.pid !== null && data.threadSums;
	const metrics = ofProcess ? [
		...metricTiles(page, processMetrics(cut), "").slice(0, MAX_TILES - 2),
		...metricTiles(page, summary.rows.filter(({ metric }) =>
			/^ddr_(util_pct|mb_s)$/.test(cellText(metric))), ", whole board"),
	] : metricTiles(page, summary.rows, "");

	return [
		tile("duration", quantity(cut.whole ? data.end - data.start : cut.to - cut.from, data.unit),
			size ? `${count(size)} ${counted(size, size)}` : ""),
		...metrics.slice(0, MAX_TILES),
		...["missed", "lost"].filter(count)
			.map(name => tile(name, count(name), counted(name, "samples"))),
	];
}

/**
 * @param {Page} page
 * @param {Finding} finding
 * @returns {[number, number]}
 */
function findingRange(page, { about, start, end }) {
	if (about === "instance")
		return slowestAt(page.data, start) ?? [start, end];
	return about === "sample" ? page.around(start, end) : [start, end];
}

/**
 * A finding about the whole run says nothing of a part of it.
 * @param {Cut} cut
 * @param {Finding} finding
 */
function findingApplies(cut, { about, start, end, pid }) {
	return cut.whole || ((about === "run" ? !cut.ranged : cut.overlaps(start, end)) &&
		(!pid || cut.has(pid)));
}

/** @param {Page} page */
function findingList(page) {
	const { cut, data } = page;
	const found = data.findings.filter(finding => findingApplies(cut, finding));
	const shown = cut.whole ? found.filter(({ opening }) => opening) :
		found.slice(0, MAX_FINDINGS_SHOWN);
	const more = (cut.whole ? data.nrFindings : found.length) - shown.length;

	return [
		...shown.map(finding => element("p", { className: "finding" },
			finding.about === "run" ? finding.text :
				page.rangeLink(finding.text, () => findingRange(page, finding)))),
		element("p", { className: "note", hidden: cut.whole && !more }, sentences(
			!cut.whole && (found.length ? `These findings reach into ${cut.text()}.` :
				`The page has no finding about ${cut.text()}.`),
			!cut.whole && !cut.phase && "It holds findings for the run, its phases and " +
				"single events, and does not judge any other range.",
			more && `There are ${grouped(more)} more; see the table of findings.`),
		...cut.whole ? [] : cut.remedy("findings", false)),
	];
}

/**
 * The bar that says what is selected. It stays in view.
 * @param {Page} page
 */
function selectionBar(page) {
	const text = element("output", {});
	const time = button("All of the time", () => page.select(-Infinity, Infinity));
	const process = button("Every process", () => page.address.go({ process: "" }));

	part(".bar").append(element("div", { id: "selection" }, text, time, process));
	page.watch([], cut => {
		text.textContent = !cut.whole ? `Selected: ${cut.text()}` :
			cut.ranged ? `Only the timeline shows ${cut.rangeText()}, since each ` +
				"source counts its own cycles" : `Showing ${cut.text()}`;
		time.hidden = !cut.ranged;
		process.hidden = cut.pid === null;
	});
}

/**
 * @param {Page} page
 * @param {ReturnType<typeof splitSummary>} summaries
 */
function header(page, summaries) {
	const { data } = page;
	const facts = new Map(data.facts.rows.map(([name, value]) => [cellText(name), value]));
	const fact = (/** @type {string} */ name) => cellText(facts.get(name));
	const findings = element("div", {});
	const tileBox = element("div", { className: "tiles" });
	const tileNote = element("p", { className: "note" });

	part("main").append(element("header", { tabIndex: -1 },
		element("h1", {}, data.title),
		...ALERTS.filter(fact).map(name =>
			element("p", { className: "warning alert" }, `${name}: ${fact(name)}`)),
		findings,
		element("p", { className: "facts" }, ...HEAD_FACTS.filter(fact).map(name =>
			element("span", {}, name, element("b", {}, fact(name))))),
		...data.warnings.filter(text => text !== fact("failure")).map(text =>
			element("p", { className: "warning" }, text)),
		tileBox, tileNote));
	page.watch([], cut => {
		const summary = summaryOf(cut, summaries);
		const byProcess = cut.pid !== null && selectedView(cut, "processes");

		findings.replaceChildren(...findingList(page));
		tileBox.replaceChildren(...tiles(page, facts, summary));
		tileNote.hidden = cut.whole;
		tileNote.replaceChildren(`The tiles show ${cut.text()}.`, ...cut.remedy(
			byProcess ? "processes" : "summary", Boolean((byProcess || summary).coarse)));
	});
}
