// SPDX-License-Identifier: GPL-2.0
// What a column's name says about it: its unit, its heading, its place and its meaning.
"use strict";

/** A name may end in a bus master or a mode, as in "ipc:u". The first match applies. */
const COLUMN_UNITS = /** @type {[RegExp, string][]} */ ([
	[/^(pid|tid|cpu|depth|line|instance|source|.*_id)$/, "id"],
	[/(time|start|end)_s$/, "instant"],
	[/mb_s$/, "MB/s"],
	[/_per_s$/, "/s"],
	[/_s$/, "s"],
	[/(^|_)ns(_per_call)?$/, "ns"],
	[/_us$/, "us"],
	[/_pct$/, "%"],
	[/mhz$/, "MHz"],
	[/_c$/, "\u00b0C"],
	[/_w$/, "W"],
	[/_j$/, "J"],
]);

/** These hold a value of their row's metric. */
const METRIC_COLUMNS = /^(total|mean|p50|p99|peak|old|new|change|value)$/;

/** The first of these that a table has names its rows, and stays in view. */
const NAME_COLUMNS = ["function", "text", "region", "thread", "process", "phase", "name",
	"metric", "module", "fact"];
/** These follow it, and those come last. */
const EARLY_COLUMNS = /^(metric|caller|file|line|address|disassembly|(self|total)_pct)$/;
const LATE_COLUMNS = /^(note|flags|path|.*_note)$/;

/** The first match applies. "$1" stands for what the pattern's group matched. */
const COLUMN_MEANINGS = /** @type {[RegExp, string][]} */ ([
	[/^self_pct$/, "Its own share of the profile, without what it calls."],
	[/^total_pct$/, "Its share of the profile, with all that it calls."],
	[/_error_pct$/, "The true share is within so many points, 19 times in 20."],
	[/^error_pct$/, "The largest error of a count that was scaled."],
	[/^counted_pct$/, "The least share of its time for which an event had a counter."],
	[/^ci95_/, "An end of the range that holds the true change, 19 times in 20."],
	[/^change_pct$/, "The change, as a share of the old value."],
	[/^self_samples$/, "The samples that found its own code running."],
	[/^total_samples$/, "The samples that found it anywhere on the stack."],
	[/off_ns$/, "The time for which the thread was switched out."],
	[/^self_ns$/, "The time in its own code."],
	[/^total_ns$/, "The time in it, with all that it calls."],
	[/ipc$/, "Instructions for each cycle."],
	[/cpi$/, "Cycles for each instruction."],
	[/([a-z\d]+)_miss_pct$/, "The share of $1 accesses that missed."],
	[/([a-z\d]+)_mpki$/, "Misses of $1 for each 1,000 instructions."],
	[/stall_(.*)_pct$/, "The share of the cycles that were stalled by: $1."],
	[/^self_(.*)$/, "The count of $1 in its own code."],
	[/^total_(.*)$/, "The count of $1 in it, with all that it calls."],
	[/^mean_/, "The mean length of those that began and ended here."],
	[/^min_/, "The shortest of those that began and ended here."],
	[/^max_/, "The longest of those that began and ended here."],
	[/^p50/, "The median: half were no higher."],
	[/^p99/, "99 in 100 were no higher."],
	[/^total$/, "The count over all of the time."],
	[/^mean$/, "The mean over time. For an event, that of its rate."],
	[/^peak$/, "The highest value of any one sample."],
	[/^peak_time_s$/, "When that sample ended."],
	[/^start_/, "When it began, counted from the start of the recording."],
	[/^duration_/, "How long it lasted."],
	[/^time_s$/, "When the sample ended."],
	[/^calls$/, "How often it was called."],
	[/^visits$/, "How often execution came to it from another function."],
	[/^count$/, "How often it began."],
	[/^instance$/, "Its place among the region's instances, counted from 1."],
	[/^times_median$/, "Its length, over the median length of its region."],
	[/^slowest$/, "Its slowest instances. Choose one to see it on the timeline."],
	[/^run_ns$/, "The time that it was on a CPU, in the kernel too."],
	[/^switches$/, "How often it left a CPU."],
	[/^pid$/, "The ID of the process."],
	[/^tid$/, "The ID of the thread."],
	[/^depth$/, "How many frames lie between it and the first."],
	[/^functions$/, "How many of its functions ran."],
	[/module$/, "The program, library or kernel module that holds the code."],
	[/^caller$/, "The function that called it."],
	[/^inlined$/, "The function that the compiler put in line here."],
	[/^inlined_at$/, "The lines that called it, from the innermost outwards."],
	[/^phase$/, "The time from one mark to the next, named by the first."],
	[/^ddr_util_pct$/, "The share of the DDR's cycles in which it was busy."],
	[/mb_s$/, "Memory traffic of the whole board, in millions of bytes a second."],
	[/^energy_j$/, "The energy of the whole board meanwhile."],
	[/^evidence$/, "The figures behind the sentence."],
	[/^flags$/, "What is special about the row, such as why it has estimates."],
	[/^old$/, "The mean of the old runs."],
	[/^new$/, "The mean of the new runs."],
	[/^change$/, "The new value less the old."],
	[/^(.*)_pct$/, "The share of $1."],
]);

/** @param {string} name */
function unitOf(name) {
	const base = name.replace(/[@:].*/, "");

	return COLUMN_UNITS.find(([pattern]) => pattern.test(base))?.[1] ?? "";
}

/**
 * The values show their unit, so the heading leaves it out.
 * @param {string} name
 */
function headingOf(name) {
	return name.replace(/(^|_)ns$/, "$1time").replace(/(time|start|duration)_s$/, "$1")
		.replace(/_pct$/, " %")
		.replace(/^(self|total|mean|min|max|p50|p99|run|peak|times|caller)_/, "$1 ");
}

/** @param {Column} column */
function meaningOf({ name, numeric }) {
	const base = name.replace(/[@:].*/, "");

	for (const [pattern, meaning] of COLUMN_MEANINGS) {
		const match = pattern.exec(base);

		if (match)
			return meaning.replace("$1", () => match[1].replace(/^off$/, "time"));
	}
	return numeric && !unitOf(name) && name !== "value" ? `The count of ${name}.` : "";
}

/**
 * The indices of the columns, in the order in which they are shown.
 * @param {Column[]} columns
 */
function columnOrder(columns) {
	const first = NAME_COLUMNS.find(wanted => columns.some(({ name }) => name === wanted));
	const ranks = columns.map(({ name }) => name === first ? 0 :
		EARLY_COLUMNS.test(name) ? 1 : LATE_COLUMNS.test(name) ? 3 : 2);

	return columns.map((_, i) => i).filter(i => columns[i].name !== "unit")
		.sort((a, b) => ranks[a] - ranks[b]);
}

/**
 * @param {Cell} cell
 * @param {string} unit
 */
function shownNumber(cell, unit) {
	const text = cellText(cell);
	const value = cellNumber(cell);

	if (cell === null)
		return "n/a";
	if (unit === "id" || Number.isNaN(value))
		return text;
	const mark = Array.isArray(cell) ? "~" : "";

	if (unit === "instant")
		return mark + instant(value * 1e9, 1000, "ns");
	if (unit === "%")
		return `${mark}${text}%`;
	if (unit === "s")
		return mark + quantity(value * 1e9, "ns");
	if (unit || Math.abs(value) >= 1e7)
		return mark + quantity(value, unit);
	return mark + (text.includes(".") && Math.abs(value) < 1000 ? text : grouped(value));
}

/**
 * A cell as the page shows it.
 * @param {Row} row
 * @param {Column} column
 */
function shownCell(row, { name, numeric }) {
	const metric = METRIC_COLUMNS.test(name) && cellText(row.metric ?? row.fact);
	const unit = metric ? unitOf(metric) : unitOf(name);

	if (!numeric && !(metric && unit))
		return row[name] === null ? "n/a" :
			(Array.isArray(row[name]) ? "~" : "") + cellText(row[name]);
	// A summary's row may give the unit of its rates, such as "per_s" or "MB_per_s".
	const given = metric && cellText(row.unit).replace(/_?per_s$/, name === "total" ? "" : "/s");

	return shownNumber(row[name], given || unit);
}
