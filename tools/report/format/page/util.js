// SPDX-License-Identifier: GPL-2.0
// Building elements. A recording's text only ever reaches the document as text
// nodes and attribute values.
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

/** @param {string} selector of an element that page.html has */
function part(selector) {
	return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/** The page's JSON, which html.c has written as gzip in base64. */
function readData() {
	const text = atob(part("#data").textContent ?? "");
	const bytes = new Uint8Array(text.length);

	for (let i = 0; i < text.length; i++)
		bytes[i] = text.charCodeAt(i);
	return new Response(new Blob([bytes]).stream()
		.pipeThrough(new DecompressionStream("gzip"))).json();
}

/**
 * @param {string} label
 * @param {() => void} action
 * @param {string} [name] for a label that is only a sign
 */
function button(label, action, name) {
	const node = element("button", { type: "button", onclick: action }, label);

	if (name)
		node.setAttribute("aria-label", node.title = name);
	return node;
}

/**
 * A button that looks like a link, for use in text and in tables.
 * @param {string} label
 * @param {() => void} action
 */
function link(label, action) {
	return Object.assign(button(label, action), { className: "link" });
}

/** A row of buttons of which one is pressed. It is hidden if there is no choice. */
class Switcher {
	/**
	 * @param {string[]} labels
	 * @param {(label: string) => void} choose
	 */
	constructor(labels, choose) {
		this.buttons = labels.map(label => button(label, () => choose(label)));
		this.node = element("span", { className: "switch", hidden: labels.length < 2 },
			...this.buttons);
	}

	/** @param {string} label */
	press(label) {
		for (const node of this.buttons)
			node.setAttribute("aria-pressed", String(node.textContent === label));
	}
}

/**
 * A text box whose text is kept in the address.
 * @param {string} placeholder
 * @param {Address} address
 * @param {string} key
 */
function searchBox(placeholder, address, key) {
	const input = element("input", { type: "search", placeholder });

	input.setAttribute("aria-label", placeholder);
	input.oninput = () => address.replace({ [key]: input.value });
	address.watch([key], () => {
		if (input.value !== address.get(key))
			input.value = address.get(key);
	});
	return input;
}

/** @param {string} title */
function idOf(title) {
	return title.toLowerCase().replace(/\W+/g, "-");
}

/**
 * Scrolls to an element, and lets the keyboard go on from there.
 * @param {HTMLElement} node
 */
function goTo(node) {
	node.focus({ preventScroll: true });
	node.scrollIntoView();
}

/**
 * Appends a titled card to the page, with a way to it in the top bar. That is no
 * anchor, because the address holds the view.
 * @param {string} title
 * @param {...(Node | string)} tools
 */
function section(title, ...tools) {
	const card = element("section", { id: idOf(title), tabIndex: -1 },
		element("div", { className: "head" }, element("h2", {}, title), ...tools));

	part("nav").append(link(title, () => goTo(card)));
	part("main").append(card);
	return card;
}

/** Keeps what is scrolled to, or sticks to the top, clear of the top bar. */
function followBar() {
	const bar = part(".bar");

	new ResizeObserver(() => document.documentElement.style
		.setProperty("--bar", `${bar.offsetHeight}px`)).observe(bar);
}

/** @param {...(string | false | 0 | undefined)} texts */
function sentences(...texts) {
	return texts.filter(Boolean).join(" ");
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

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
function clamp(value, least, most) {
	return Math.max(least, Math.min(most, value));
}

/**
 * The value of `key`, which `make` gives if the map lacks it.
 * @template K, V
 * @param {Map<K, V>} map
 * @param {K} key
 * @param {() => V} make
 */
function obtain(map, key, make) {
	let value = map.get(key);

	if (value === undefined)
		map.set(key, value = make());
	return value;
}
