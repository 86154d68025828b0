// SPDX-License-Identifier: GPL-2.0
// The call tree of a selection.
"use strict";

/**
 * Each key's process, and whether the whole report shows it.
 * @param {StackSums} sums
 */
function stackOwners({ keys }) {
	/** @type {StackKey[]} */
	const owners = [];

	for (const key of keys)
		owners.push(key[1] < 0 || key[0] < 0 ? key : owners[key[0]]);
	return owners;
}

/**
 * @param {Cut} cut
 * @param {number | undefined} pid
 * @param {Flag | undefined} shown
 */
function isSelected(cut, pid, shown) {
	return cut.pid === null ? shown === 1 : pid === cut.pid;
}

/**
 * Returns the nodes, callers first. The first is the root. Processes are merged.
 * @param {StackSums} sums
 * @param {Cut} cut
 */
function buildTree(sums, cut) {
	const columns = sums.columns.length;
	const owners = stackOwners(sums);
	/** @type {TreeNode[]} */
	const nodes = [];
	/**
	 * @param {TreeNode | null} caller
	 * @param {number} name
	 */
	const add = (caller, name) => nodes[nodes.length] = {
		name,
		caller,
		callees: new Map(),
		depth: caller ? caller.depth + 1 : 0,
		self: new Amounts(columns),
		total: new Amounts(columns),
	};
	const root = add(null, 0);
	const amounts = sums.keys.map((_, key) => isSelected(cut, owners[key][2], owners[key][3]) ?
		sumBetween(sums, key, cut.from, cut.to) : null);
	const needed = amounts.map(Boolean);
	/** @type {TreeNode[]} */
	const places = [];

	for (let key = needed.length - 1; key >= 0; key--) {
		if (needed[key] && sums.keys[key][0] >= 0)
			needed[sums.keys[key][0]] = true;
	}
	sums.keys.forEach(([callerKey, name], key) => {
		const caller = places[callerKey] ?? root;
		const own = amounts[key];

		places[key] = name < 0 || !needed[key] ? root :
			obtain(caller.callees, name, () => add(caller, name));
		if (!own)
			return;
		// The views take an amount below zero from the same thread, and the page from any.
		if (cut.data.calls.lanes.length > 1)
			own.values.forEach((value, i) => own.coarse |= value < 0 ? columnBit(i) : 0);
		places[key].self.add(own);
	});
	return nodes;
}

/**
 * The hooks' cost is a mean, so a stack with few calls may come out below zero. As in
 * fold.c, that is taken from the function's other stacks.
 * @param {TreeNode[]} nodes
 * @param {number} column
 */
function offsetNegatives(nodes, column) {
	/** @type {Map<number, {positive: number, negative: number}>} */
	const balances = new Map();

	if (!nodes.some(({ self }) => self.values[column] < 0))
		return;
	for (const { name, self: { values } } of nodes) {
		obtain(balances, name, () => ({ positive: 0, negative: 0 }))[
			values[column] < 0 ? "negative" : "positive"] += Math.abs(values[column]);
	}
	const rough = new Set(nodes.filter(({ self }) =>
		self.values[column] < 0 && self.coarse & columnBit(column)).map(({ name }) => name));

	for (const { name, self, self: { values } } of nodes) {
		const { positive = 0, negative = 0 } = balances.get(name) ?? {};

		if (rough.has(name))
			self.coarse |= columnBit(column);
		values[column] = values[column] > 0 ?
			values[column] * Math.max(0, 1 - negative / positive) : 0;
	}
}

class CallTree {
	/**
	 * @param {StackSums} sums
	 * @param {Cut} cut
	 */
	constructor(sums, cut) {
		const nodes = buildTree(sums, cut);

		sums.columns.forEach((_, column) => offsetNegatives(nodes, column));
		for (const { caller, self, total } of [...nodes].reverse()) {
			total.add(self);
			caller?.total.add(total);
		}
		this.sums = sums;
		this.root = nodes[0];
		/** Some stacks were too light for the page to keep, or all of the process's were. */
		this.pruned = (cut.pid === null || sums.keys.some(key => key[2] === cut.pid) ?
			nodes.map(({ name }) => name) : sums.keys.map(([, name]) => name))
			.some(name => cut.data.names[name]?.[1] === "[...]");
		// What those stacks cost is under "[...]", so any other figure may be too low.
		for (const { self, total } of this.pruned ? nodes.slice(1) : [])
			self.coarse = total.coarse = -1;
		this.nodes = this.walk();
	}

	/** The nodes but the root, each before its callees, and the heaviest first. */
	walk() {
		const { rank } = this.sums;
		const order = [];

		// A recursion may be too deep for JavaScript's own stack.
		for (const waiting = [this.root]; waiting.length;) {
			const node = /** @type {TreeNode} */ (waiting.pop());

			order.push(node);
			for (const callee of [...node.callees.values()]
				.sort((a, b) => a.total.values[rank] - b.total.values[rank]))
				waiting.push(callee);
		}
		return order.slice(1);
	}

	/**
	 * Sums the nodes that have the same key. A recursion counts once in the total.
	 * @param {(node: TreeNode) => string | number} keyOf
	 */
	tally(keyOf) {
		const columns = this.sums.columns.length;
		/** @type {Map<string | number, Tally>} */
		const tallies = new Map();
		/** @type {Tally[]} */
		const stack = [];

		for (const node of this.nodes) {
			const tally = obtain(tallies, keyOf(node), () => ({
				node,
				self: new Amounts(columns),
				total: new Amounts(columns),
				open: 0,
			}));

			while (stack.length >= node.depth)
				/** @type {Tally} */ (stack.pop()).open--;
			tally.self.add(node.self);
			if (!tally.open++)
				tally.total.add(node.total);
			stack.push(tally);
		}
		return tallies;
	}

	/** @param {number} column */
	calleeGraph(column) {
		const graph = layOut(this.root, node => [...node.callees.values()],
			node => node.total.values[column], node => node.name);

		return { ...graph, coarse: graph.items.map(({ total }) => total.coarse) };
	}

	/**
	 * Each function's own weight, with its callers resting on it.
	 * @param {number} column
	 */
	callerGraph(column) {
		/** @typedef {{name: number, width: number, coarse: number, stacks: Stack[]}} Group */
		/** @typedef {{own: Amounts, reached: TreeNode | null}} Stack */
		/** @type {Group} */
		const all = {
			name: 0,
			width: this.root.total.values[column],
			coarse: this.root.total.coarse,
			stacks: this.nodes.filter(node => node.self.values[column] > 0)
				.map(node => ({ own: node.self, reached: node })),
		};
		const graph = layOut(all, ({ stacks }) => {
			/** @type {Map<number, Group>} */
			const groups = new Map();

			for (const stack of stacks) {
				if (!stack.reached?.caller)
					continue;
				const { name } = stack.reached;
				const group = obtain(groups, name,
					() => ({ name, width: 0, coarse: 0, stacks: [] }));

				group.width += stack.own.values[column];
				group.coarse |= stack.own.coarse;
				group.stacks.push(stack);
				stack.reached = stack.reached.caller;
			}
			return [...groups.values()];
		}, group => group.width, group => group.name);

		return { ...graph, coarse: graph.items.map(({ coarse }) => coarse) };
	}
}

/**
 * @param {Cut} cut
 * @param {"stackSums" | "functionSums"} [which]
 */
function treeOf(cut, which = "stackSums") {
	const sums = cut.data[which];

	return sums && cut.once(which, () => new CallTree(sums, cut));
}
