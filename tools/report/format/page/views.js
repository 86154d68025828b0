// SPDX-License-Identifier: GPL-2.0
// The views of code, threads and regions, for a selection. They have the columns that
// can be added up over time.
"use strict";

/**
 * A table shows few of its rows at first. So a row is made only when it is read.
 * @template T
 * @param {T[]} items one for each row
 * @param {(item: T) => Row} make
 * @param {T} blank an item that gives the columns, even if there is no row
 * @param {string[]} texts the columns that hold text
 * @returns {Listing}
 */
function lazyListing(items, make, blank, texts) {
	const names = Object.keys(make(blank));
	const getters = Object.defineProperties({}, Object.fromEntries(names.map(name => [name, {
		/** @this {{"#item": T, "#row"?: Row}} */
		get() {
			return (this["#row"] ??= make(this["#item"]))[name];
		},
	}])));

	return {
		columns: names.map(name => ({ name, numeric: !texts.includes(name) })),
		rows: items.map(item => {
			const row = Object.create(getters);

			row["#item"] = item;
			return row;
		}),
		leftOut: 0,
	};
}

/**
 * Adds the columns of a function or a line to `row`.
 * @param {Row} row
 * @param {SumsData<unknown>} sums
 * @param {Amounts} all what the shares are of
 * @param {Record<string, Amounts>} kinds "self", and perhaps "total"
 */
function putCosts(row, sums, all, kinds) {
	const { columns, rank } = sums;
	const bit = columnBit(rank);

	for (const kind in kinds) {
		const { values, absent, coarse } = kinds[kind];

		row[`${kind}_pct`] = absent & bit ? null :
			numberCell(100 * values[rank] / all.values[rank],
				(coarse | all.coarse | all.absent | sums.estimates) & bit, 2);
	}
	columns.forEach((name, i) => {
		if (name === "calls") {
			row.calls = amountCell(sums, kinds.self, i);
		} else if (name) {
			for (const kind in kinds)
				row[`${kind}_${name}`] = amountCell(sums, kinds[kind], i);
		}
	});
	putRatios(row, "self_", sums, kinds.self);
	return row;
}

/**
 * @param {CallTree} tree
 * @param {{node: TreeNode, self: Amounts, total: Amounts}[]} items
 * @param {(node: TreeNode) => Row} label
 */
function codeListing({ sums, root, pruned }, items, label) {
	return {
		...lazyListing(items, ({ node, self, total }) =>
			putCosts(label(node), sums, root.total, { self, total }),
		{ node: root, self: root.self, total: root.total }, ["function", "module", "caller"]),
		coarse: Boolean(root.total.coarse || pruned),
	};
}

/**
 * @param {Cut} cut
 * @param {(node: TreeNode) => string | number} keyOf
 * @param {(node: TreeNode) => Row} label
 * @param {boolean} byCaller
 */
function flatListing(cut, keyOf, label, byCaller) {
	const tree = treeOf(cut);

	if (!tree)
		return null;
	const { rank, columns } = tree.sums;
	const flat = tree.pruned && !byCaller && treeOf(cut, "functionSums");
	const withCallees = tree.tally(keyOf);
	const own = flat ? flat.tally(keyOf) : withCallees;

	// The flat sums know each function's own cost, but only the tree knows its callees.
	for (const [key, tally] of flat ? withCallees : []) {
		const known = obtain(own, key, () => ({ ...tally, self: new Amounts(columns.length) }));

		if (tally.total.values[rank] > known.total.values[rank])
			known.total = tally.total;
	}
	for (const { self, total } of flat ? own.values() : []) {
		total.coarse = -1;
		if (flat && flat.pruned)
			self.coarse = -1;
	}
	return codeListing(tree, [...own.values()]
		.filter(({ node }) => !flat || flat.pruned || cut.data.names[node.name][1] !== "[...]")
		.sort((a, b) => b.self.values[rank] - a.self.values[rank] ||
			b.total.values[rank] - a.total.values[rank]), label);
}

/**
 * Sums the keys that `groupOf` gives the same name, the heaviest first.
 * @template K
 * @param {SumsData<K>} sums
 * @param {Cut} cut
 * @param {(key: K) => string | false} groupOf false leaves a key out
 * @param {(key: K) => number} [rankOf] its highest key in the range stands for a group
 */
function groupSums(sums, cut, groupOf, rankOf = () => 0) {
	/** @type {Map<string, {key: K, sum: Amounts}>} */
	const groups = new Map();
	// Any group may lack a part that is among the keys that were left out.
	const lacking = sums.keys.some((key, i) =>
		key === null && sumBetween(sums, i, cut.from, cut.to));

	sums.keys.forEach((key, i) => {
		const name = groupOf(key);
		const amounts = name !== false && sumBetween(sums, i, cut.from, cut.to);

		if (!amounts)
			return;
		const group = obtain(groups, name, () => ({ key, sum: new Amounts(sums.columns.length) }));

		group.sum.add(amounts);
		if (lacking)
			group.sum.coarse = -1;
		if (rankOf(key) > rankOf(group.key))
			group.key = key;
	});
	return [...groups.values()].sort((a, b) => b.sum.values[sums.rank] - a.sum.values[sums.rank]);
}

/**
 * @template K
 * @param {SumsData<K | null>} sums
 * @param {{key: K | null, sum: Amounts}[]} groups
 * @param {string[]} texts
 * @param {(key: K | null, sum: Amounts) => Row} make
 */
function groupListing(sums, groups, texts, make) {
	return {
		...lazyListing(groups, ({ key, sum }) => make(key, sum),
			{ key: null, sum: new Amounts(sums.columns.length) }, texts),
		coarse: groups.some(({ sum }) => sum.coarse),
	};
}

/** @param {Cut} cut */
function linesListing(cut) {
	const { lineSums: sums, names } = cut.data;
	const all = treeOf(cut)?.root.total;

	if (!sums || !all)
		return null;
	const groups = groupSums(sums, cut, key => key !== null &&
		isSelected(cut, key.pid, key.shown) &&
		JSON.stringify([key.name, key.file, key.line, key.inlined]));

	return {
		...groupListing(sums, groups, ["function", "module", "file", "inlined"],
			(key, self) => putCosts({
				module: names[key?.name ?? 0][1],
				function: names[key?.name ?? 0][0],
				file: key?.file ?? null,
				line: key?.line || null,
				inlined: key?.inlined ?? null,
			}, sums, all, { self })),
		note: sums.keys.includes(null) ? "The lightest lines are left out." : "",
	};
}

/**
 * An event that took turns is scaled from the time for which it was counted.
 * @param {ThreadSums} sums
 * @param {Amounts} sum
 */
function scaleTurns({ columns }, sum) {
	columns.forEach((name, i) => {
		const counted = columns.indexOf(`counted ${name}`);

		if (counted >= 0)
			sum.values[i] *= sum.values[0] / sum.values[counted];
	});
}

/**
 * @param {Cut} cut
 * @param {"threadId" | "processId" | "pid"} by
 */
function threadListing(cut, by) {
	const sums = cut.data.threadSums;

	if (!sums)
		return null;
	const groups = groupSums(sums, cut, key => cut.has(key?.pid ?? -1) && String(key?.[by]),
		key => key?.since ?? 0);

	return groupListing(sums, groups, ["process", "thread"], (key, sum) => {
		/** @type {Row} */
		const row = { pid: key?.pid || null, process: key?.process ?? "[others]" };

		if (by === "threadId")
			Object.assign(row, { tid: key?.tid || null, thread: key?.thread ?? "[others]" });
		scaleTurns(sums, sum);
		sums.columns.forEach((name, i) => {
			if (!name.startsWith("counted "))
				row[name] = amountCell(sums, sum, i);
		});
		putRatios(row, "", sums, sum);
		return row;
	});
}

/** @param {Cut} cut */
function regionListing(cut) {
	const sums = cut.data.regionSums;

	if (!sums)
		return null;
	const [clock] = sums.columns;
	const groups = groupSums(sums, cut, key => cut.has(key?.pid ?? -1) && (key?.region ?? ""));

	return groupListing(sums, groups, ["region"], (key, sum) => {
		const [, , whole, wholeTime] = sum.values;

		return {
			region: key?.region ?? "[others]",
			count: amountCell(sums, sum, 1),
			[`total_${clock}`]: amountCell(sums, sum, 0),
			[`mean_${clock}`]: numberCell(wholeTime / whole,
				sum.coarse & columnBit(2) || sums.estimates),
		};
	});
}

/**
 * @param {Cut} cut
 * @param {number} name
 * @returns {Row}
 */
function functionLabel(cut, name) {
	return { module: cut.data.names[name][1], function: cut.data.names[name][0] };
}

/** @type {Record<string, (cut: Cut) => Listing | null>} */
const SELECTED_VIEWS = {
	functions: cut => flatListing(cut, node => node.name,
		node => functionLabel(cut, node.name), false),
	modules: cut => flatListing(cut, node => cut.data.names[node.name][1],
		node => ({ module: cut.data.names[node.name][1] }), false),
	callers: cut => flatListing(cut,
		node => node.name * cut.data.names.length + (node.caller?.name ?? 0), node => ({
			...functionLabel(cut, node.name),
			caller: node.caller?.name ? cut.data.names[node.caller.name][0] : "[none]",
		}), true),
	tree(cut) {
		const tree = treeOf(cut);

		return tree ? codeListing(tree,
			tree.nodes.map(node => ({ node, self: node.self, total: node.total })),
			node => ({ depth: node.depth - 1, ...functionLabel(cut, node.name) })) : null;
	},
	lines: linesListing,
	processes: cut => threadListing(cut, "processId"),
	threads: cut => threadListing(cut, "threadId"),
	regions: regionListing,
};

/**
 * @param {Cut} cut
 * @param {string} view
 */
function selectedView(cut, view) {
	return cut.once(`view ${view}`, () => SELECTED_VIEWS[view]?.(cut) ?? null);
}
