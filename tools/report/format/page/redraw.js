// SPDX-License-Identifier: GPL-2.0
// Draws the cards that are out of view after those in view have been painted.
"use strict";

class RedrawQueue {
	constructor() {
		/** @type {Map<HTMLElement, () => void>} */
		this.waiting = new Map();
		/** @type {Set<Element>} */
		this.outOfView = new Set();
		this.running = false;
		this.observer = new IntersectionObserver(entries => {
			for (const { target, isIntersecting } of entries)
				this.outOfView[isIntersecting ? "delete" : "add"](target);
		});
	}

	/**
	 * @param {HTMLElement} card
	 * @param {() => void} draw
	 */
	add(card, draw) {
		this.observer.observe(card);
		this.waiting.set(card, draw);
		if (!this.outOfView.has(card)) {
			this.draw(card);
			return;
		}
		// The style sheet hides its old figures, in case it comes into view before its turn.
		card.setAttribute("aria-busy", "true");
		if (!this.running)
			requestAnimationFrame(() => setTimeout(() => this.drawNext()));
		this.running = true;
	}

	/** @param {HTMLElement} card */
	draw(card) {
		this.waiting.get(card)?.();
		this.waiting.delete(card);
		card.removeAttribute("aria-busy");
	}

	/** Each card has a task of its own, so that the next selection need not wait. */
	drawNext() {
		const [card] = this.waiting.keys();

		this.running = Boolean(card);
		if (card) {
			setTimeout(() => this.drawNext());
			this.draw(card);
		}
	}
}
