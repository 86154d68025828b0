// SPDX-License-Identifier: GPL-2.0
// The summary of a selection. The whole and each phase have the view's own rows, and
// any other range has what the timeline's values give.
"use strict";

const SUMMARY_COLUMNS = ["metric", "total", "unit", "mean", "peak", "peak_time_s", "note"];

/**
 * Drops each column that is empty, or has only "all" for the CPU.
 * @param {Column[]} columns
 * @param {Row[]} rows
 * @param {number} leftOut
 * @returns {Listing}
 */
function trimmedSummary(columns, rows, leftOut) {
	return {
		columns: columns.filter(({ name }) => name === "total" ||
			rows.some(row => !["", "all"].includes(cellText(row[name])))),
		// A metric's total is blank: "n/a" would suggest a failed count.
		rows: rows.map(row => row.unit === "" ? { ...row, total: row.total ?? "" } : row),
		leftOut,
	};
}

/**
 * The summary view as two tables: the whole recording, and its phases.
 * @param {Listing} listing
 */
function splitSummary({ columns, rows, leftOut }) {
	const place = columns.findIndex(({ name }) => name === "phase");
	const end = rows.findIndex(({ phase }) => phase !== "[all]");

	if (place < 0 || end < 0)
		return { summary: trimmedSummary(columns, rows, leftOut), phases: null };
	const figures = columns.slice(0, place);

	return {
		summary: trimmedSummary(figures, rows.slice(0, end), 0),
		phases: trimmedSummary([...columns.slice(place), ...figures], rows.slice(end), leftOut),
	};
}

/**
 * @param {Row} row of the phases
 * @returns {[number, number]}
 */
function phaseRange(row) {
	const start = Math.round(cellNumber(row.start_s) * 1e9);

	return [start, start + Math.round(cellNumber(row.duration_s) * 1e9)];
}

/**
 * Reads a series for the selection. The marks or the calls may go on where the samples end.
 * @param {Cut} cut
 * @param {Track} track
 * @param {Series} series
 */
function readRange({ from, to }, track, series) {
	const reading = readSeries(track, series, from, to);
	const unsampled = to - from - Math.round(reading?.time ?? 0);
	const period = (track.end[0] - track.start[0]) / track.samplesPerPoint;

	if (reading && unsampled > 0)
		reading[unsampled > 2 * period ? "partial" : "split"] = true;
	return reading;
}

/**
 * @param {Cut} cut
 * @param {Track} track
 * @param {Series} series
 * @param {string} metric
 * @param {Reading | null} reading
 * @returns {Row}
 */
function seriesRow(cut, track, { name, unit, estimate, count }, metric, reading) {
	// An event of another PMU has a track of its own name, and perhaps a unit of its own.
	const ofPmu = track.name === name && unit !== "value";
	const isRate = Boolean(count) || (ofPmu && unit.endsWith("/s"));
	const row = {
		metric,
		total: isRate ? null : "",
		unit: count || ofPmu ? unit.replace(/^\/s$/, "per_s").replace(/\/s$/, "_per_s") : "",
	};

	if (!reading)
		return { ...row, mean: null, peak: null, peak_time_s: null, note: "not counted here" };
	const { mean, high, split, partial } = reading;
	const decimals = unit === "/s" ? 0 : unit ? 2 : 3;

	// An event that takes turns is absent from some samples by design.
	if (count && !partial)
		Object.assign(row, { total: numberCell(reading.count, split || estimate) });
	else if (isRate && (estimate || !count))
		Object.assign(row, { total: numberCell(mean * reading.time / 1e9, true, decimals) });
	return {
		...row,
		mean: numberCell(mean, estimate || split || partial, decimals),
		peak: numberCell(high, estimate || partial || reading.splitHigh, decimals),
		peak_time_s: numberCell(Math.min(track.end[reading.highAt], cut.to) / 1e9,
			track.kind === "sensor" || track.samplesPerPoint > 1 || reading.tied ||
			reading.splitHigh, 9),
		note: partial && !estimate ? "of the time that it was counted" : "",
	};
}

/**
 * The lateness has a plot, but the view has no row for it.
 * @param {Cut} cut
 * @returns {Listing}
 */
function rangeSummary(cut) {
	const lines = totalTracks(cut.data).flatMap(track =>
		track.series.filter(({ name }) => name !== "late_us")
			.map(series => ({ track, series, reading: readRange(cut, track, series) })));
	const rows = lines.map(({ track, series, reading }) => seriesRow(cut, track, series,
		// A name that goes on after "@" keeps the unit of its start.
		lines.some(other => other.series !== series && other.series.name === series.name) ?
			`${series.name}@${track.name}` : series.name, reading));
	// With no samples, the totals are those of the functions.
	const tree = hasSamples(cut.data) ? null : treeOf(cut);

	tree?.sums.columns.forEach((metric, i) => metric && metric !== "calls" &&
		rows.push({ metric, unit: "", total: amountCell(tree.sums, tree.root.total, i),
			mean: null, peak: null, peak_time_s: null, note: "" }));
	return {
		...trimmedSummary(SUMMARY_COLUMNS.map(name =>
			({ name, numeric: !["metric", "unit", "note"].includes(name) })), rows, 0),
		coarse: lines.some(({ reading }) => reading?.split) || Boolean(tree?.root.total.coarse),
		note: lines.some(({ track, series }) => track.kind === "sensor" && track.name !== series.name) ?
			"Each sensor has a row here. The command joins them, and adds energy and throttling." : "",
	};
}

/**
 * @param {Cut} cut
 * @param {ReturnType<typeof splitSummary>} views
 * @returns {Listing}
 */
function summaryOf(cut, { summary, phases }) {
	const sampled = hasSamples(cut.data);

	if (cut.whole || (!cut.ranged && sampled))
		return summary;
	return cut.once("summary", () => {
		const rows = phases?.rows.filter(row => {
			const [start, end] = phaseRange(row);

			return start === cut.from && end === cut.to;
		});
		const last = phases?.leftOut && rows?.includes(phases.rows[phases.rows.length - 1]);

		return rows?.length && sampled && !last ?
			trimmedSummary(summary.columns, rows, 0) : rangeSummary(cut);
	});
}
