// SPDX-License-Identifier: GPL-2.0
// Building elements and writing numbers. A recording's text only ever reaches
// the document as text nodes and attribute values.
"use strict";

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[K]}
 */
function element(tag, properties, ...children) {
	const node = Object.assign(document.createElement(tag), properties);

	node.append(...children);
	return node;
}

/**
 * @param {string} label
 * @param {() => void} action
 * @param {string} [title]
 */
function button(label, action, title = "") {
	return element("button", { type: "button", title, onclick: action }, label);
}

/**
 * A row of buttons of which one is pressed; nothing if there is no choice.
 * @param {string[]} labels
 * @param {(index: number) => void} choose
 * @param {number} [first]
 */
function switcher(labels, choose, first = 0) {
	const buttons = labels.map((label, i) => button(label, () => {
		press(i);
		choose(i);
	}));
	/** @param {number} index */
	const press = index => buttons.forEach((node, i) =>
		node.setAttribute("aria-pressed", String(i === index)));

	press(first);
	return element("span", { className: "switch", hidden: labels.length < 2 },
		...buttons);
}

/**
 * @param {string} placeholder
 * @param {(text: string) => void} search
 */
function searchBox(placeholder, search) {
	const input = element("input", { type: "search", placeholder });

	input.setAttribute("aria-label", placeholder);
	input.oninput = () => search(input.value);
	return input;
}

/**
 * Appends a titled card to the page, with a link to it in the top bar.
 * @param {string} title
 * @param {...(Node | string)} tools
 */
function section(title, ...tools) {
	const id = title.toLowerCase().replace(/\W+/g, "-");
	const card = element("section", { id },
		element("div", { className: "head" },
			element("h2", {}, title), ...tools));

	document.querySelector("nav")?.append(
		element("a", { href: `#${id}` }, title));
	document.querySelector("main")?.append(card);
	return card;
}

/** @param {number} value */
function grouped(value) {
	return value.toLocaleString("en-US");
}

/**
 * Four digits and a unit, with an SI prefix where the unit takes one.
 * @param {number} value
 * @param {string} unit
 */
function quantity(value, unit) {
	if (unit === "cycles" || unit === "instructions")
		return `${grouped(value)} ${unit}`;
	if (unit === "ticks")
		return `${grouped(value / 1000)} ${unit}`;
	const units = unit === "ns" ? ["ns", "\u00b5s", "ms", "s"] :
		["", "/s"].includes(unit) ?
			["", "k", "M", "G", "T", "P"].map(prefix => prefix + unit) :
			[unit];
	const power = value ? Math.floor(Math.log10(Math.abs(value)) / 3) : 0;
	const index = Math.max(0, Math.min(units.length - 1, power));
	const digits = Number((value / 1000 ** index).toPrecision(4));

	return `${digits} ${units[index]}`.trim();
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

	return `${(time / 1e9).toFixed(Math.max(0, Math.min(9, decimals)))} s`;
}

/**
 * The first index below `length` for which `test` holds, or `length`.
 * @param {number} length
 * @param {(index: number) => boolean} test
 */
function bisect(length, test) {
	let low = 0;

	while (low < length) {
		const middle = (low + length) >> 1;

		if (test(middle))
			length = middle;
		else
			low = middle + 1;
	}
	return low;
}
