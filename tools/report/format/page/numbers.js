// SPDX-License-Identifier: GPL-2.0
// Writing numbers for people to read.
"use strict";

const GROUPING = new Intl.NumberFormat("en-US", { maximumFractionDigits: 3 });
const TIME_UNITS = ["ns", "\u00b5s", "ms", "s"];
const PREFIXES = ["", "k", "M", "G", "T", "P", "E"];

/** @param {number} value */
function grouped(value) {
	return GROUPING.format(value);
}

/**
 * The word that follows a count.
 * @param {number | null} count
 * @param {string} word its plural, which only adds an s
 */
function noun(count, word) {
	return count === 1 ? word.replace(/s$/, "") : word;
}

/**
 * Four digits and a unit, with an SI prefix where the unit takes one.
 * @param {number} value
 * @param {string} unit
 * @returns {string}
 */
function quantity(value, unit) {
	if (unit === "cycles" || unit === "instructions")
		return `${grouped(value)} ${noun(value, unit)}`;
	if (unit === "ticks")
		return `${grouped(value / 1000)} ${noun(value / 1000, unit)}`;
	if (unit === "us")
		return quantity(value * 1000, "ns");
	const units = unit === "ns" ? TIME_UNITS :
		["", "/s"].includes(unit) ? PREFIXES.map(prefix => prefix + unit) : [unit];
	const rounded = Number(value.toPrecision(4));
	const power = rounded ? Math.floor(Math.log10(Math.abs(rounded)) / 3) : 0;
	const index = clamp(power, 0, units.length - 1);
	const digits = Number((rounded / 1000 ** index).toPrecision(4));

	return unit === "%" ? `${digits}%` : `${digits} ${units[index]}`.trim();
}

/**
 * A time, with the digits that tell two times `step` apart.
 * @param {number} time
 * @param {number} step
 * @param {string} unit
 */
function instant(time, step, unit) {
	if (unit !== "ns")
		return grouped(Math.round(time) / (unit === "ticks" ? 1000 : 1));
	const decimals = Math.ceil(9 - Math.log10(step) - 1e-6);

	return `${(time / 1e9).toFixed(clamp(decimals, 0, 9))} s`;
}

/**
 * A weight of a flame graph, or any other amount that has only a name for its unit.
 * @param {number} value
 * @param {string} name
 */
function amountText(value, name) {
	if (name === "ns")
		return quantity(value, "ns");
	if (["samples", "calls", "cycles", "instructions"].includes(name))
		return `${grouped(Math.round(value))} ${noun(Math.round(value), name)}`;
	return `${name.endsWith("_ns") ? quantity(value, "ns") : grouped(Math.round(value))} ${name}`;
}

/**
 * @param {number} value
 * @param {boolean | number} estimate
 * @param {number} [decimals]
 * @returns {Cell}
 */
function numberCell(value, estimate, decimals = 0) {
	if (!Number.isFinite(value))
		return null;
	const digits = decimals ? value.toFixed(decimals) : Math.round(value);

	return estimate ? [digits] : digits;
}

/**
 * All of a cell's digits or text, with no mark.
 * @param {Cell | undefined} cell
 */
function cellText(cell) {
	return String((Array.isArray(cell) ? cell[0] : cell) ?? "");
}

/** @param {Cell | undefined} cell */
function cellNumber(cell) {
	return cellText(cell) === "" ? NaN : Number(cellText(cell));
}
