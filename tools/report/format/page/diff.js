// SPDX-License-Identifier: GPL-2.0
// The page of peemu diff: the verdicts, a flame graph coloured by change, and the table.
"use strict";

/**
 * Gives each stack its callees and its totals. The first is the root.
 * @param {DiffData["stacks"]} stacks
 * @param {Map<string, number>} names numbers them
 */
function diffTree(stacks, names) {
	/** @type {DiffNode[]} */
	const nodes = /** @type {DiffData["stacks"]} */ ([[-1, "all", 0, 0, 0], ...stacks])
		.map(([, name, old, now, noise], i) => ({
			name: i && obtain(names, name, () => names.size + 1),
			callees: [],
			self: [old, now],
			total: [old, now],
			noise,
		}));

	for (let i = stacks.length; i > 0; i--) {
		const caller = nodes[stacks[i - 1][0] + 1];

		caller.callees.push(nodes[i]);
		nodes[i].total.forEach((amount, side) => caller.total[side] += amount);
	}
	return nodes;
}

/**
 * The change of a stack's own cost, or 0 if that may be chance.
 * @param {DiffNode} node
 */
function ownChange({ self: [old, now], noise }) {
	return Math.abs(now - old) > noise ? now - old : 0;
}

/**
 * @param {number[]} amounts the old and the new
 * @param {DiffData} data
 */
function changeText([old, now], { weight, estimate }) {
	const text = (/** @type {number} */ value) =>
		(estimate ? "~" : "") + amountText(value, weight);
	const percent = `${now < old ? "" : "+"}${(100 * (now - old) / old).toFixed(2)}%`;

	return `${text(old)} to ${text(now)}${old ? ` (${percent})` : ""}`;
}

/**
 * @param {DiffData} data
 * @param {Address} address
 */
function diffGraph(data, address) {
	/** @type {Map<string, number>} */
	const numbers = new Map();
	const nodes = diffTree(data.stacks, numbers);
	const names = ["all", ...numbers.keys()];
	// A change under 1% of the whole stays pale, even if it is the largest.
	const most = nodes.reduce((max, node) => Math.max(max, Math.abs(ownChange(node))),
		Math.max(...nodes[0].total) / 100);
	const sides = new Switcher(["old", "new"], side => address.go({ side }));
	const card = new GraphCard("Flame graph", address, names, sides.node);

	address.watch(["side"], () => {
		const side = address.get("side") === "old" ? 0 : 1;
		const { frames, items, pruned } = layOut(nodes[0], node => node.callees,
			node => node.total[side], node => node.name);

		sides.press(side ? "new" : "old");
		card.show({
			frames,
			pruned,
			inverted: false,
			fill(index) {
				const change = ownChange(items[index]);
				const light = 88 - 24 * Math.abs(change) / most;

				return change ? `hsl(${change > 0 ? 6 : 212} 90% ${light}%)` : "#dfe3e9";
			},
			describe(index) {
				const node = items[index];

				return `${names[node.name]}: itself ${changeText(node.self, data)}` +
					(node.self[0] !== node.self[1] && !ownChange(node) ?
						", within noise" : "") +
					`; with its callees ${changeText(node.total, data)}`;
			},
			note: [sentences(
				"Red: the function itself costs more here. Blue: less.",
				"Grey: no change beyond the noise.",
				`Widths are the ${side ? "new" : "old"} runs' mean, so choose`,
				side ? "\"old\" to see what has gone." : "\"new\" to see what has come.",
				"A function's change in the table is the sum over all its frames.",
				pruned && "The narrowest or deepest frames are not drawn.")],
		});
	});
}

(async () => {
	/** @type {DiffData} */
	const data = await readData();
	const address = new Address();
	const table = new Table("changes", address);

	document.title = "Comparison \u2013 peemuperf";
	part("main").append(element("header", {},
		element("h1", {}, data.overview),
		element("p", { className: "facts" },
			`Compared: ${data.oldRuns} old ${noun(data.oldRuns, "runs")} ` +
			`and ${data.newRuns} new.`),
		...data.verdicts.map(({ word, text, fails, undecided }) => element("p",
			{ className: fails ? "warning alert" : undecided ? "warning" : "finding" },
			element("b", {}, `${word}: `), `${text}.`)),
		...data.warnings.map(text => element("p", { className: "warning" }, text))));
	if (data.noGraph)
		section("Flame graph").append(element("p", { className: "note" },
			`There is none, since ${data.noGraph}.`));
	else
		diffGraph(data, address);
	section("Changes", table.search, table.save).append(table.node);
	table.show(listingOf(data.table));
	followBar();
})();
