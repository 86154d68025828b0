// SPDX-License-Identifier: GPL-2.0
// The report's flame graph and callers graph.
"use strict";

/**
 * The view's own graph for the whole, and else one from the selection's tree.
 * @param {Cut} cut
 * @param {Graph} graph
 */
function selectedGraph(cut, graph) {
	const tree = !cut.whole && treeOf(cut);
	const column = tree ? tree.sums.columns.indexOf(graph.weight) : -1;

	if (!tree || column < 0)
		return { frames: graph.frames, pruned: Boolean(graph.pruned), coarse: [] };
	const { frames, pruned, coarse } = graph.inverted ? tree.callerGraph(column) :
		tree.calleeGraph(column);

	return {
		frames,
		pruned: pruned || tree.pruned,
		coarse: coarse.map(mask => Boolean(mask & columnBit(column))),
	};
}

/**
 * @param {Page} page
 * @param {Graph} graph
 * @param {string} hint
 * @returns {Picture}
 */
function reportPicture(page, graph, hint) {
	const { cut, data: { names, selectable } } = page;
	const { frames, pruned, coarse } = selectedGraph(cut, graph);
	const amount = (/** @type {number} */ index) =>
		(graph.estimate || coarse[index] ? "~" : "") + amountText(frames[index][2], graph.weight);

	return {
		frames,
		pruned,
		coarse: coarse.includes(true),
		inverted: Boolean(graph.inverted),
		fill: index => names[frames[index][3]][2],
		describe(index) {
			const [name, module] = names[frames[index][3]];
			const percent = (100 * frames[index][2] / frames[0][2]).toFixed(2);
			const mark = index && (coarse[0] || coarse[index]) ? "~" : "";

			return `${name} (${amount(index)}, ${mark}${percent}%)${module && ` in ${module}`}`;
		},
		links(index) {
			const [name, module] = names[frames[index][3]];

			return index && selectable ?
				[page.functionLink(`Show where ${name} ran.`, name, module), " "] : [];
		},
		note: [
			sentences(hint,
				`The whole is ${amount(0)}${graph.estimate ? ", shared out by estimate" : ""}.`,
				profileNote(cut),
				pruned && "The narrowest or deepest frames are not drawn."),
			...cut.whole ? [] : cut.remedy(graph.inverted ? "icicle" : "flame",
				coarse.includes(true), graph.weight),
		],
	};
}

/**
 * @param {Page} page
 * @param {string} title
 * @param {string} hint
 * @param {Flag} inverted
 */
function addGraphCard(page, title, hint, inverted) {
	const { data, address } = page;
	const graphs = data.graphs.filter(graph => graph.inverted === inverted &&
		(graph.frames[0][2] || graph.weight === data.weight));
	const weights = new Switcher(graphs.map(({ weight }) => weight),
		weight => address.go({ weight: weight === data.weight ? "" : weight }));
	const scope = element("output", { className: "scope" });
	const card = new GraphCard(title, address, data.names.map(([name]) => name), scope,
		weights.node);

	page.watchCard(card.node, ["weight"], cut => {
		const [graph] = [address.get("weight"), data.weight].flatMap(name =>
			graphs.filter(({ weight }) => weight === name));

		weights.press(graph.weight);
		scope.textContent = cut.text();
		card.show(reportPicture(page, graph, hint));
	});
}
