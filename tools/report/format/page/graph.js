// SPDX-License-Identifier: GPL-2.0
// A card with a flame graph. The address keeps its zoom as a path of names, so that
// the zoom outlasts a change of the weight or of the selection.
"use strict";

/** A narrower frame is drawn only after a zoom. */
const GRAPH_LEAST_PIXELS = 2;

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 */
function svgElement(tag, attributes, ...children) {
	const node = document.createElementNS("http://www.w3.org/2000/svg", tag);

	for (const [name, value] of Object.entries(attributes))
		node.setAttribute(name, String(value));
	node.append(...children);
	return node;
}

/**
 * The names of a frame and of those that it rests on, without the first.
 * @param {Frame[]} frames
 * @param {number} index
 */
function framePath(frames, index) {
	const path = [];

	for (let depth = frames[index][0]; depth > 0; index--) {
		if (frames[index][0] === depth) {
			path.unshift(frames[index][3]);
			depth--;
		}
	}
	return path;
}

/**
 * The frame at the end of `path`, or as far along it as there is one.
 * @param {Frame[]} frames
 * @param {number[]} path
 */
function frameAt(frames, path) {
	let found = 0;

	for (let i = 1; i < frames.length && frames[i][0] > frames[found][0]; i++) {
		const [depth, , , name] = frames[i];

		if (depth === frames[found][0] + 1 && name === path[depth - 1])
			found = i;
	}
	return found;
}

class GraphCard {
	/**
	 * @param {string} title
	 * @param {Address} address
	 * @param {string[]} names
	 * @param {...(Node | string)} tools
	 */
	constructor(title, address, names, ...tools) {
		const id = idOf(title);

		this.address = address;
		this.names = names;
		this.zoomKey = `zoom.${id}`;
		this.searchKey = `search.${id}`;
		this.box = element("div", { className: "graph" });
		this.matched = element("output", {});
		this.detail = element("p", { className: "detail" });
		this.note = element("p", { className: "note" });
		/** @type {{flame: Flame, picture: Picture} | null} */
		this.shown = null;
		this.node = section(title, ...tools, this.matched,
			searchBox("Search functions", address, this.searchKey),
			button("Reset zoom", () => address.go({ [this.zoomKey]: "" })));
		this.node.append(this.box, this.detail, this.note);
		address.watch([this.zoomKey], () => this.zoom());
		address.watch([this.searchKey], () => this.search());
	}

	/** @param {Picture} picture */
	show(picture) {
		const { frames, inverted } = picture;
		const rows = frames.reduce((most, [depth]) => Math.max(most, depth), 0) + 1;
		const svg = svgElement("svg", { width: "100%", height: rows * FLAME_ROW });
		const flame = new Flame(frames, this.names, index => {
			const [depth, , , name] = frames[index];
			const row = inverted ? depth : rows - 1 - depth;

			return svg.appendChild(svgElement("svg",
				{ class: "frame", y: row * FLAME_ROW, height: FLAME_ROW },
				svgElement("title", {}, picture.describe(index)),
				svgElement("rect", { fill: picture.fill(index) }),
				svgElement("text", { x: 4, y: 13 }, this.names[name])));
		}, inverted);

		flame.least = 100 * GRAPH_LEAST_PIXELS / innerWidth;
		flame.choose = index =>
			this.address.go({ [this.zoomKey]: framePath(frames, index).join(".") });
		flame.point = index => this.detail.replaceChildren(picture.describe(index));
		this.shown = { flame, picture };
		this.detail.textContent = "Nothing here has this weight.";
		this.zoom();
		this.search();
		this.box.replaceChildren(svg);
		// Scrolling needs the layout, which one frame does for the whole page.
		requestAnimationFrame(() => this.box.scrollTop = inverted ? 0 : rows * FLAME_ROW);
	}

	zoom() {
		if (!this.shown)
			return;
		const { flame, picture } = this.shown;
		const path = this.address.get(this.zoomKey).split(".").map(Number);
		const index = frameAt(flame.frames, path);

		flame.zoom(index);
		this.note.replaceChildren(...picture.links?.(index) ?? [],
			"Click a frame to zoom, or use the arrow keys, Enter and Escape. ", ...picture.note);
	}

	search() {
		if (!this.shown)
			return;
		const { flame, picture: { pruned, coarse } } = this.shown;

		this.matched.textContent = flame.search(this.address.get(this.searchKey), pruned, coarse);
	}
}
