// SPDX-License-Identifier: GPL-2.0
// Adds zoom and search to an SVG file. Without scripts it is a still picture.
"use strict";

(() => {
	const nodes = /** @type {SVGElement[]} */
		([...document.querySelectorAll(".frame")]);
	const flame = new Flame(
		nodes.map(({ dataset }, i) => [Number(dataset.depth),
			Number(dataset.start), Number(dataset.weight), i]),
		nodes.map(node => node.querySelector("text")?.textContent ?? ""),
		i => nodes[i],
		Number(nodes[0].getAttribute("y")) < Number(nodes[1]?.getAttribute("y")));
	const link = /** @type {SVGElement} */ (document.querySelector("#search"));

	nodes.forEach((_, i) => flame.node(i));
	flame.zoom(0);
	link.classList.remove("hidden");
	link.onclick = () => {
		const text = prompt("Highlight the functions whose name holds:");

		link.textContent = flame.search(text ?? "",
			"pruned" in document.documentElement.dataset) || "Search";
	};
})();
