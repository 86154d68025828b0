// SPDX-License-Identifier: GPL-2.0
// Lays out a flame graph that graph.c could not know of: that of a selection, or of
// a comparison. The frames come in the same order as there.
"use strict";

const LAYOUT_MAX_DEPTH = 500;
/** Frames under this share of the whole are left out. */
const LAYOUT_LEAST = 1 / 20000;

/**
 * @template T
 * @param {T} root
 * @param {(item: T) => T[]} above the items that rest on one
 * @param {(item: T) => number} width
 * @param {(item: T) => number} name
 */
function layOut(root, above, width, name) {
	const least = Math.max(width(root) * LAYOUT_LEAST, Number.MIN_VALUE);
	/** @type {Frame[]} */
	const frames = [];
	/** @type {T[]} */
	const items = [];
	let pruned = false;

	/**
	 * @param {T} item
	 * @param {number} depth
	 * @param {number} start
	 */
	const place = (item, depth, start) => {
		frames.push([depth, start, width(item), name(item)]);
		items.push(item);
		for (const next of [...above(item)].sort((a, b) => width(b) - width(a))) {
			if (width(next) >= least && depth < LAYOUT_MAX_DEPTH)
				place(next, depth + 1, start);
			else if (width(next) > 0)
				pruned = true;
			start += width(next);
		}
	};

	place(root, 0, 0);
	return { frames, items, pruned };
}
