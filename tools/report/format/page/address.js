// SPDX-License-Identifier: GPL-2.0
// The view, as the address keeps it after its "#". A control only changes the address,
// and each part of the page draws itself from that. So a link, a reload and Back work.
"use strict";

class Address {
	constructor() {
		this.values = new URLSearchParams(location.hash.slice(1));
		/** @type {{keys: string[], seen: string, draw: () => void}[]} */
		this.watchers = [];
		addEventListener("popstate", () => {
			this.values = new URLSearchParams(location.hash.slice(1));
			this.notify();
		});
	}

	/** @param {string} key */
	get(key) {
		return this.values.get(key) ?? "";
	}

	/**
	 * Calls `draw` now, and whenever one of the keys has changed.
	 * @param {string[]} keys
	 * @param {() => void} draw
	 */
	watch(keys, draw) {
		this.watchers.push({ keys, seen: this.state(keys), draw });
		draw();
	}

	/** @param {string[]} keys */
	state(keys) {
		return JSON.stringify(keys.map(key => this.get(key)));
	}

	notify() {
		for (const watcher of this.watchers) {
			const state = this.state(watcher.keys);

			if (state !== watcher.seen) {
				watcher.seen = state;
				watcher.draw();
			}
		}
	}

	/**
	 * A step that Back undoes. An empty value removes its key.
	 * @param {Record<string, string>} changes
	 */
	go(changes) {
		this.change(changes, url => history.pushState(null, "", url));
	}

	/**
	 * A change too small for a step of its own, such as a typed letter.
	 * @param {Record<string, string>} changes
	 */
	replace(changes) {
		this.change(changes, url => history.replaceState(null, "", url));
	}

	/**
	 * @param {Record<string, string>} changes
	 * @param {(url: string) => void} record
	 */
	change(changes, record) {
		const before = String(this.values);

		for (const [key, value] of Object.entries(changes)) {
			if (value)
				this.values.set(key, value);
			else
				this.values.delete(key);
		}
		if (String(this.values) === before)
			return;
		record(`#${this.values}`);
		this.notify();
	}
}
