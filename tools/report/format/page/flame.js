// SPDX-License-Identifier: GPL-2.0
// Zoom, search and keys for a flame graph, in the page and in an SVG file alike.
"use strict";

const FLAME_ROW = 18;
/** A frame under these percentages of the width is hidden, or has no label. */
const FLAME_MIN_FRAME = 0.03;
const FLAME_MIN_LABEL = 2;

class Flame {
	/**
	 * @param {Frame[]} frames
	 * @param {string[]} names the texts to search, which the frames index
	 * @param {(index: number) => SVGElement} make gives a frame's element
	 * @param {boolean} inverted the first frame is at the top
	 */
	constructor(frames, names, make, inverted) {
		this.frames = frames;
		this.names = names;
		this.make = make;
		this.inverted = inverted;
		/** @type {Map<number, SVGElement>} */
		this.nodes = new Map();
		/** @type {boolean[]} */
		this.matches = [];
		this.least = FLAME_MIN_FRAME;
		/** The frames that are drawn, and the one of them that Tab reaches. */
		this.drawn = [0];
		this.current = 0;
		/** What a click or Enter does. */
		this.choose = (/** @type {number} */ index) => this.zoom(index);
		/** Told of the frame under the pointer, or with the focus. */
		this.point = (/** @type {number} */ _index) => {};
	}

	/** @param {number} index */
	node(index) {
		let node = this.nodes.get(index);

		if (!node) {
			node = this.make(index);
			node.onclick = () => this.choose(index);
			node.onpointerenter = () => this.point(index);
			node.onkeydown = event => this.key(index, event);
			node.classList.toggle("match",
				this.matches[this.frames[index][3]] === true);
			this.nodes.set(index, node);
		}
		return node;
	}

	/** @param {number} index */
	makeCurrent(index) {
		this.nodes.get(this.current)?.setAttribute("tabindex", "-1");
		this.current = index;
		this.node(index).setAttribute("tabindex", "0");
		this.node(index).setAttribute("role", "button");
		this.point(index);
	}

	/**
	 * @param {number} index
	 * @param {KeyboardEvent} event
	 */
	key(index, event) {
		const [depth] = this.frames[index];
		const before = this.drawn.filter(i => i < index).reverse();
		const after = this.drawn.filter(i => i > index);
		const at = (/** @type {number} */ level) =>
			(/** @type {number} */ i) => this.frames[i][0] === level;
		const [outwards, inwards] = this.inverted ? ["ArrowUp", "ArrowDown"] :
			["ArrowDown", "ArrowUp"];
		/** @type {Record<string, number | undefined>} */
		const moves = {
			ArrowLeft: before.find(at(depth)),
			ArrowRight: after.find(at(depth)),
			[outwards]: before.find(at(depth - 1)),
			[inwards]: after.slice(0, 1).find(at(depth + 1)),
		};

		if (event.ctrlKey || event.metaKey || event.altKey)
			return;
		if (event.key === "Enter" || event.key === " ")
			this.choose(index);
		else if (event.key === "Escape")
			this.choose(0);
		else if (event.key in moves)
			this.makeCurrent(moves[event.key] ?? index);
		else
			return;
		event.preventDefault();
		this.node(this.current).focus();
	}

	/** @param {number} focus the frame that gets the whole width */
	zoom(focus) {
		const [top, from, span] = this.frames[focus];

		this.drawn = [];
		this.frames.forEach(([depth, start, width], i) => {
			const left = Math.max(start, from);
			const right = Math.min(start + width, from + span);
			const percent = 100 * (right - left) / span;

			if (!(percent >= this.least)) {
				this.nodes.get(i)?.classList.add("hidden");
				return;
			}
			const node = this.node(i);

			node.setAttribute("x", `${100 * (left - from) / span}%`);
			node.setAttribute("width", `${percent}%`);
			node.classList.remove("hidden");
			node.classList.toggle("narrow", percent < FLAME_MIN_LABEL);
			node.classList.toggle("outer", depth < top);
			this.drawn.push(i);
		});
		if (span)
			this.makeCurrent(focus);
	}

	/**
	 * Highlights the frames whose name holds `text`, and returns their share.
	 * @param {string} text
	 * @param {boolean | Flag} pruned
	 * @param {boolean} [estimate]
	 */
	search(text, pruned, estimate) {
		const wanted = text.trim().toLowerCase();
		let weight = 0;
		let covered = 0;

		this.matches = this.names.map((name, i) =>
			i > 0 && wanted !== "" && name.toLowerCase().includes(wanted));
		this.frames.forEach(([, start, width, name], i) => {
			this.nodes.get(i)?.classList.toggle("match", this.matches[name]);
			// A match within a match has been counted already.
			if (this.matches[name] && start >= covered) {
				weight += width;
				covered = start + width;
			}
		});
		const percent = 100 * weight / (this.frames[0][2] || 1);

		return wanted &&
			`Matched ${pruned ? "at least " : ""}${estimate ? "~" : ""}${percent.toFixed(2)}%`;
	}
}
