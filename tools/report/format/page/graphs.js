// SPDX-License-Identifier: GPL-2.0
// The page's flame graph and callers graph.
"use strict";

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
 * @param {Graph} graph
 * @param {PageData["names"]} names
 */
function drawGraph(graph, names) {
	const { frames, weight } = graph;
	const rows = frames.reduce((most, [depth]) => Math.max(most, depth), 0) + 1;
	const svg = svgElement("svg", { width: "100%", height: rows * FLAME_ROW });
	const flame = new Flame(frames, names.map(([name]) => name), index => {
		const [depth, , width, id] = frames[index];
		const [name, module, fill] = names[id];
		const row = graph.inverted ? depth : rows - 1 - depth;
		const percent = (100 * width / frames[0][2]).toFixed(2);

		return svg.appendChild(svgElement("svg",
			{ class: "frame", y: row * FLAME_ROW, height: FLAME_ROW },
			svgElement("title", {}, `${name} (${grouped(width)} ${weight}, ` +
				`${percent}%)${module && ` in ${module}`}`),
			svgElement("rect", { fill }),
			svgElement("text", { x: 4, y: 13 }, name)));
	});

	flame.zoom(0);
	return { svg, flame };
}

/**
 * @param {string} title
 * @param {string} hint
 * @param {PageData} data
 * @param {Flag} inverted
 */
function graphSection(title, hint, data, inverted) {
	const graphs = data.graphs.filter(graph => graph.inverted === inverted &&
		(graph.frames[0][2] || graph.weight === data.weight));
	const weights = graphs.map(graph => graph.weight);
	const first = weights.indexOf(data.weight);
	const hooks = Number(data.facts.rows
		.find(([name]) => name === `hooks_${data.unit}`)?.[1]);
	const box = element("div", { className: "graph" });
	const matched = element("output", {});
	const note = element("p", { className: "note" });
	const input = searchBox("Search functions", () => search());
	let graph = graphs[first];
	/** @type {Flame} */
	let flame;

	function search() {
		matched.textContent = flame.search(input.value, graph.pruned);
	}

	/** @param {number} index */
	function show(index) {
		const drawn = drawGraph(graph = graphs[index], data.names);

		flame = drawn.flame;
		box.replaceChildren(drawn.svg);
		box.scrollTop = graph.inverted ? 0 : box.scrollHeight;
		note.textContent = [
			hint,
			`The whole is ${grouped(graph.frames[0][2])} ${graph.weight}` +
				`${graph.estimate ? ", shared out by estimate" : ""}.`,
			hooks && graph.weight === data.unit &&
				`The hooks' cost of ${quantity(hooks, data.unit)} is taken ` +
				"off here, but not in the timeline.",
			"Click a frame to zoom.",
			graph.pruned && "The narrowest or deepest frames are not drawn.",
		].filter(Boolean).join(" ");
		search();
	}

	section(title, matched, input,
		switcher(weights, show, first),
		button("Reset zoom", () => flame.zoom(0))).append(box, note);
	show(first);
}
