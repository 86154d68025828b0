// SPDX-License-Identifier: GPL-2.0
// Adds up the entries that sums.c has written, for any range of time.
"use strict";

/** An entry starts with the time since the last one's start, its length and its flags. */
const ENTRY_HEAD = 3;
const ENTRY_JOINED = 1;

/** What a key counted, or several. The masks have a bit for each column. */
class Amounts {
	/** @param {number} columns */
	constructor(columns) {
		/** @type {number[]} */
		this.values = new Array(columns).fill(0);
		/** An edge of the range lies in an entry, which was shared out by time. */
		this.coarse = 0;
		this.absent = 0;
	}

	/** @param {Amounts} more */
	add(more) {
		for (let i = 0; i < this.values.length; i++)
			this.values[i] += more.values[i];
		this.coarse |= more.coarse;
		this.absent |= more.absent;
	}
}

/**
 * A mask has only 32 bits. Any further columns share the last.
 * @param {number} column
 */
function columnBit(column) {
	return 1 << Math.min(column, 31);
}

/**
 * @param {SumsData<unknown>} sums
 * @param {number} key
 * @param {number} from
 * @param {number} to
 * @returns {Amounts | null} null if the key has nothing in the range
 */
function sumBetween({ columns, entries }, key, from, to) {
	const numbers = entries[key];
	let sum = null;

	for (let at = 0, start = 0; at < numbers.length; at += ENTRY_HEAD + columns.length) {
		start += numbers[at];
		const length = numbers[at + 1];
		const flags = numbers[at + 2];
		const end = start + length;
		const inside = from <= start && end <= to;
		const share = inside ? 1 : (Math.min(end, to) - Math.max(start, from)) / length;

		if (start > to)
			break;
		if (!(share > 0))
			continue;
		// Time that ran with no break is known at each moment. Counts are not.
		const even = !(flags & ENTRY_JOINED) && numbers[at + ENTRY_HEAD] === length;

		sum ??= new Amounts(columns.length);
		sum.absent |= flags / 2;
		for (let i = 0; i < columns.length; i++) {
			const amount = numbers[at + ENTRY_HEAD + i];

			sum.values[i] += amount * share;
			if (!inside && amount && !(even && i === 0))
				sum.coarse |= columnBit(i);
		}
	}
	return sum;
}

/**
 * Adds a key's share of the time to each of the equal `slots` of a range. They hold
 * the differences between neighbours, so that a long entry takes no longer.
 * @param {SumsData<unknown>} sums
 * @param {number} key
 * @param {number} from
 * @param {number} to
 * @param {Float64Array} slots two more than the range has
 */
function spreadTime({ columns, entries }, key, from, to, slots) {
	const numbers = entries[key];
	const scale = (slots.length - 2) / (to - from);
	/**
	 * @param {number} time
	 * @param {number} rise
	 */
	const step = (time, rise) => {
		const place = (clamp(time, from, to) - from) * scale;
		const slot = Math.floor(place);

		slots[slot] += rise * (slot + 1 - place);
		slots[slot + 1] += rise * (place - slot);
	};

	for (let at = 0, start = 0; at < numbers.length; at += ENTRY_HEAD + columns.length) {
		start += numbers[at];
		const end = start + numbers[at + 1];
		const time = numbers[at + ENTRY_HEAD];
		// A sample has no length, but stands for the time before it.
		const length = Math.max(numbers[at + 1], time);

		if (length && end > from && end - length < to) {
			step(end - length, time / length);
			step(end, -time / length);
		}
	}
}

/**
 * @param {SumsData<unknown>} sums
 * @param {Amounts} amounts
 * @param {number} column
 */
function amountCell(sums, amounts, column) {
	const bit = columnBit(column);

	return amounts.absent & bit ? null :
		numberCell(Math.max(0, amounts.values[column]), (amounts.coarse | sums.estimates) & bit);
}

/**
 * Puts each ratio in a row. Stalls are unknown if none of them was counted.
 * @param {Row} row
 * @param {string} prefix
 * @param {SumsData<unknown>} sums
 * @param {Amounts} amounts
 */
function putRatios(row, prefix, { ratios, estimates }, { values, coarse, absent }) {
	for (const { name, top, bottom, scale, decimals, stall } of ratios) {
		const bits = columnBit(top) | columnBit(bottom);
		const dead = stall && !ratios.some(ratio => ratio.stall && values[ratio.top]);

		row[prefix + name] = dead || absent & bits ? null :
			numberCell(scale * values[top] / values[bottom], (coarse | estimates) & bits,
				decimals);
	}
}
