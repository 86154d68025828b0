// SPDX-License-Identifier: GPL-2.0
// What the mouse, a finger and the keys do on the timeline, and its tooltip.
"use strict";

/** A shorter drag is a click. An end of a drag moves so far to reach a sample's edge. */
const DRAG_PIXELS = 4;
const TIP_MARGIN = 4;
/** The rest of the page follows the wheel once that has stopped for so many ms. */
const WHEEL_REST = 150;

class Gestures {
	/** @param {Timeline} timeline */
	constructor(timeline) {
		this.timeline = timeline;
		this.cursor = element("div", { className: "cursor", hidden: true });
		this.tip = element("div", { className: "tip", hidden: true });
		this.tip.setAttribute("role", "status");
		/** @type {{x: number, from: number, pan: boolean} | null} */
		this.drag = null;
		/** Where the keyboard's cursor is, as a share of the width. */
		this.place = 0.5;
		this.wheelTimer = 0;
	}

	/** The tooltip is about a place on the screen, so any change there ends it. */
	hide() {
		this.cursor.hidden = this.tip.hidden = true;
	}

	/** @param {MouseEvent} event */
	pointerX(event) {
		const { node, width } = this.timeline;

		return clamp(event.clientX - node.getBoundingClientRect().left, TIMELINE_GUTTER,
			TIMELINE_GUTTER + width);
	}

	/**
	 * The strip at a height in the window. The ruler and the phases lie on top.
	 * @param {number} y
	 */
	stripAt(y) {
		return this.timeline.strips().find(({ node }) => {
			const { top, bottom } = node.getBoundingClientRect();

			return top <= y && y < bottom;
		});
	}

	/**
	 * @param {number} x
	 * @returns {[number, number]}
	 */
	timesAt(x) {
		return [this.timeline.time(x - PLOT_COLUMN), this.timeline.time(x + PLOT_COLUMN)];
	}

	/**
	 * @param {number} x in the timeline
	 * @param {number} y in the window
	 * @param {Strip[]} strips those to describe
	 */
	showTip(x, y, strips) {
		const { timeline, tip } = this;
		const [from, to] = this.timesAt(x);
		const anchor = this.drag?.x ?? x;
		const left = timeline.node.getBoundingClientRect().left + x;
		const { clientWidth, clientHeight } = document.documentElement;

		tip.textContent = [instant(timeline.time(x), to - from, timeline.data.unit),
			...strips.flatMap(strip => strip.describe(from, to, y))].join("\n");
		this.cursor.style.left = `${Math.min(x, anchor)}px`;
		this.cursor.style.width = `${Math.abs(x - anchor)}px`;
		this.cursor.hidden = tip.hidden = false;
		// Above the pointer, a finger does not hide it.
		const { offsetWidth, offsetHeight } = tip;
		const top = y - offsetHeight - 16 < TIP_MARGIN ? y + 16 : y - offsetHeight - 16;

		tip.style.left = `${clamp(left + 12, TIP_MARGIN, clientWidth - offsetWidth - TIP_MARGIN)}px`;
		tip.style.top = `${clamp(top, TIP_MARGIN, clientHeight - offsetHeight - TIP_MARGIN)}px`;
	}

	/** @param {PointerEvent} event */
	point(event) {
		const strip = this.stripAt(event.clientY);

		this.showTip(this.pointerX(event), event.clientY, strip ? [strip] : []);
	}

	/** @param {PointerEvent} event */
	press(event) {
		if (event.button || (event.target instanceof Element && event.target.closest("button")))
			return;
		this.timeline.node.setPointerCapture(event.pointerId);
		this.drag = { x: this.pointerX(event), from: this.timeline.from, pan: event.shiftKey };
	}

	/** @param {PointerEvent} event */
	move(event) {
		const { timeline, drag } = this;
		const length = timeline.to - timeline.from;

		if (drag?.pan)
			timeline.preview(drag.from - length *
				(this.pointerX(event) - drag.x) / timeline.width, length);
		else
			this.point(event);
	}

	/**
	 * The nearest mark or edge of a sample, since the figures are exact from there.
	 * With none in reach, a time with no more digits than a pixel has.
	 * @param {number} x
	 */
	snap(x) {
		const { timeline } = this;
		const time = timeline.time(x);
		const reach = timeline.time(x + DRAG_PIXELS) - time;
		const step = 10 ** Math.floor(Math.log10(reach / DRAG_PIXELS));
		const nearest = (/** @type {number[]} */ times) => times
			.filter(edge => Math.abs(edge - time) <= reach)
			.sort((a, b) => Math.abs(a - time) - Math.abs(b - time))[0];

		return nearest([...timeline.page.phases.map(({ start }) => start),
			timeline.data.start, timeline.data.end]) ??
			nearest(totalTracks(timeline.data)[0]?.end ?? []) ?? Math.round(time / step) * step;
	}

	/** @param {PointerEvent} event */
	release(event) {
		const { timeline, drag } = this;
		const x = this.pointerX(event);

		this.drag = null;
		if (!drag)
			return;
		if (drag.pan) {
			timeline.commit();
		} else if (Math.abs(x - drag.x) >= DRAG_PIXELS) {
			const [left, right] = [Math.min(x, drag.x), Math.max(x, drag.x)];
			const [from, to] = [this.snap(left), this.snap(right)];

			this.hide();
			if (from < to)
				timeline.page.select(from, to);
			else
				timeline.page.select(timeline.time(left), timeline.time(right));
		} else {
			this.point(event);
			this.stripAt(event.clientY)?.pick?.(...this.timesAt(x), event.clientY);
		}
	}

	/** @param {number} pixels */
	moveCursor(pixels) {
		const { timeline } = this;

		this.place = clamp(this.place + pixels / timeline.width, 0, 1);
		this.showTip(TIMELINE_GUTTER + this.place * timeline.width,
			timeline.ruler.node.getBoundingClientRect().bottom, timeline.strips());
	}

	/** @param {KeyboardEvent} event */
	key(event) {
		const { timeline } = this;
		const action = (event.shiftKey && {
			ArrowLeft: () => this.moveCursor(-DRAG_PIXELS),
			ArrowRight: () => this.moveCursor(DRAG_PIXELS),
		}[event.key]) || {
			"+": () => timeline.scale(0.5),
			"-": () => timeline.scale(2),
			"0": () => timeline.page.select(-Infinity, Infinity),
			ArrowLeft: () => timeline.pan(-1),
			ArrowRight: () => timeline.pan(1),
			Escape: () => this.hide(),
		}[event.key];

		if (action && !event.ctrlKey && !event.metaKey && !event.altKey) {
			event.preventDefault();
			action();
		}
	}

	/** @param {WheelEvent} event */
	wheel(event) {
		const { timeline } = this;

		if (!event.ctrlKey)
			return;
		event.preventDefault();
		timeline.previewScale(1.005 ** event.deltaY, timeline.time(this.pointerX(event)));
		clearTimeout(this.wheelTimer);
		this.wheelTimer = setTimeout(() => timeline.commit(), WHEEL_REST);
	}

	listen() {
		const { node, page } = this.timeline;

		node.append(this.cursor, this.tip);
		node.onpointerdown = event => this.press(event);
		node.onpointermove = event => this.move(event);
		node.onpointerup = event => this.release(event);
		node.onpointercancel = () => {
			this.drag = null;
			this.hide();
		};
		// A finger leaves as soon as it is lifted, and its tooltip is still to be read.
		node.onpointerleave = event => event.pointerType === "mouse" && this.hide();
		node.onblur = () => this.hide();
		node.ondblclick = () => page.select(-Infinity, Infinity);
		node.onkeydown = event => this.key(event);
		node.addEventListener("wheel", event => this.wheel(event), { passive: false });
		addEventListener("scroll", () => this.hide());
		addEventListener("pointerdown", () => this.hide(), { capture: true });
	}
}
