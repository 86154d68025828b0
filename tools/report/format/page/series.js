// SPDX-License-Identifier: GPL-2.0
// Reads the timeline's values between two times.
"use strict";

/** A series has moved if its highest value is this share above its lowest. */
const SERIES_MOVED = 0.05;

/** Each pattern matches names that add little beside the metric that follows it. */
const REPEATED_SERIES = /** @type {[RegExp, string][]} */ ([
	[/^cycles$/, "mhz"],
	[/^ddr_reads$/, "ddr_read_mb_s"],
	[/^ddr_writes$/, "ddr_write_mb_s"],
	[/^ddr_(read_mb_s|write_mb_s|cycles)$/, "ddr_mb_s"],
	[/^ddr_(busy_)?cycles$/, "ddr_util_pct"],
]);

/**
 * @param {string} name
 * @param {string[]} all the names that there are
 */
function isRepeated(name, all) {
	return REPEATED_SERIES.some(([pattern, metric]) => pattern.test(name) && all.includes(metric));
}

/** @param {PageData} data */
function hasSamples({ tracks }) {
	return tracks.some(({ kind }) => kind !== "sensor");
}

/**
 * The tracks that stand for the whole board: the CPUs' sum, the DDR and the sensors.
 * @param {PageData} data
 */
function totalTracks({ tracks }) {
	const cpus = tracks.some(({ kind }) => kind === "all") ? "all" : "cpu";

	return [cpus, "ddr", "sensor"].flatMap(wanted =>
		tracks.filter(({ kind }) => kind === wanted));
}

/**
 * @param {Track} track
 * @param {Series} series
 * @param {number} from
 * @param {number} to
 * @param {boolean} [column] the times are those of one drawn column. A longer point
 *	then counts only if it covers the middle, so that its edges stay sharp.
 * @returns {Reading | null}
 */
function readSeries(track, series, from, to, column = false) {
	const { start, end } = track;
	const middle = (from + to) / 2;
	const reading = { low: Infinity, mean: 0, high: -Infinity, highAt: 0, count: 0,
		time: 0, split: false, splitHigh: false, tied: false, partial: false };
	let weights = 0;

	for (let i = bisect(end.length, n => end[n] > from); start[i] < to; i++) {
		const mean = series.mean[i];
		const length = end[i] - start[i];
		const share = (Math.min(end[i], to) - Math.max(start[i], from)) / length;
		const weight = series.weight?.[i] ?? length;
		const split = share < 1 || Boolean(i === 0 && track.splitFirst) ||
			Boolean(i === end.length - 1 && track.splitLast);

		reading.time += length * share;
		reading.partial ||= mean === null || Boolean(series.count && weight < length);
		if (mean === null || (column && length > to - from &&
			(middle < start[i] || middle >= end[i])))
			continue;
		const high = series.max?.[i] ?? mean;

		if (high >= reading.high)
			reading.tied = high === reading.high;
		if (high > reading.high || (high === reading.high && reading.splitHigh))
			Object.assign(reading, { high, highAt: i, splitHigh: split });
		reading.low = Math.min(reading.low, series.min?.[i] ?? mean);
		reading.mean += mean * weight * share;
		reading.count += (series.count?.[i] ?? 0) * share;
		reading.split ||= split;
		weights += weight * share;
	}
	reading.mean /= weights;
	return weights > 0 ? reading : null;
}

/**
 * Whether a series ever left 0, and whether it moved on any track.
 * @param {PageData} data
 * @param {string} name
 */
function seriesLife(data, name) {
	const readings = data.tracks.flatMap(track => track.series
		.filter(series => series.name === name)
		.flatMap(series => readSeries(track, series, data.start, data.end) ?? []));

	return {
		counted: readings.some(({ low, high }) => low || high),
		moved: readings.some(({ low, high }) => high - low > SERIES_MOVED * Math.abs(high)),
	};
}
