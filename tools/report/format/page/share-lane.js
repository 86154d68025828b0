// SPDX-License-Identifier: GPL-2.0
// The strips that show shares of the time: each CPU's processes, and where the chosen
// function ran.
"use strict";

const SHARE_HEIGHT = 24;
const SHARE_COLUMN = 2;
/** A CPU's less busy processes are drawn as one. */
const MAX_LANE_PROCESSES = 12;
const MAX_LANE_KEYS = 4;
const OTHER_PROCESSES = "#b4bdcb";

/**
 * Each column's share of the time, summed over some keys.
 * @param {Timeline} timeline
 * @param {SumsData<unknown>} sums
 * @param {number[]} keys
 */
function sharesOf({ from, to, width }, sums, keys) {
	const slots = new Float64Array(Math.ceil(width / SHARE_COLUMN) + 2);

	for (const key of keys)
		spreadTime(sums, key, from, to, slots);
	for (let i = 1; i < slots.length; i++)
		slots[i] += slots[i - 1];
	return slots.subarray(0, -2);
}

/**
 * Draws each layer on top of those before it.
 * @param {Timeline} timeline
 * @param {HTMLCanvasElement} canvas
 * @param {Layer[]} layers
 */
function drawLayers(timeline, canvas, layers) {
	const pen = blankCanvas(canvas, timeline, SHARE_HEIGHT);
	const base = new Float64Array(layers[0]?.shares.length ?? 0);
	const width = timeline.width / base.length;

	timeline.underlay(pen, SHARE_HEIGHT);
	for (const { colour, shares } of layers) {
		pen.fillStyle = colour;
		pen.beginPath();
		shares.forEach((share, i) => {
			const left = Math.round(TIMELINE_GUTTER + i * width);
			const height = Math.min(share, 1 - base[i]) * SHARE_HEIGHT;

			// A rare event still gets a pixel.
			if (share > 1e-6 && height > 0)
				pen.rect(left, (1 - base[i]) * SHARE_HEIGHT,
					Math.round(TIMELINE_GUTTER + (i + 1) * width) - left, -Math.max(height, 1));
			base[i] += Math.max(share, 0);
		});
		pen.fill();
	}
}

/**
 * @param {Timeline} timeline
 * @param {Layer} layer
 * @param {number} time
 */
function shareAt({ from, to }, { shares }, time) {
	return shares[clamp(Math.floor((time - from) / (to - from) * shares.length),
		0, shares.length - 1)];
}

/** @param {number} share */
function shareText(share) {
	return `~${(100 * Math.max(share, 0)).toFixed(0)}%`;
}

class ProcessLane {
	/**
	 * @param {Timeline} timeline
	 * @param {ThreadSums} sums
	 * @param {number} cpu
	 */
	constructor(timeline, sums, cpu) {
		/** @type {Map<string, {name: string, pid: number, keys: number[]}>} */
		const processes = new Map();

		sums.keys.forEach((key, i) => {
			if (key?.cpu === cpu && !key.idle)
				obtain(processes, `${key.processId} ${key.process}`,
					() => ({ name: key.process, pid: key.pid, keys: [] })).keys.push(i);
		});
		this.timeline = timeline;
		this.sums = sums;
		this.processes = [...processes.values()];
		/** @type {(Layer & {name: string, pid: number})[]} */
		this.layers = [];
		this.canvas = element("canvas", {});
		this.keys = element("span", { className: "keys" });
		this.node = laneStrip("processes", this.canvas, `cpu${cpu} processes`, this.keys);
	}

	/** The processes that ran in view, the busiest first, but after a selected one. */
	busiest() {
		const { from, to, page: { cut } } = this.timeline;

		return this.processes.map(process => ({
			...process,
			time: process.keys.reduce((time, key) =>
				time + (sumBetween(this.sums, key, from, to)?.values[0] ?? 0), 0),
		})).filter(({ time }) => time > 0).sort((a, b) =>
			Number(b.pid === cut.pid) - Number(a.pid === cut.pid) || b.time - a.time);
	}

	draw() {
		const { timeline } = this;
		const { page } = timeline;
		const all = this.busiest();
		const rest = all.splice(MAX_LANE_PROCESSES).flatMap(({ keys }) => keys);

		this.layers = [...all, { name: "[others]", pid: 0, keys: rest }].map(process => ({
			...process,
			colour: process.pid && page.cut.has(process.pid) ?
				`hsl(${process.pid * 137.5 % 360} 60% 68%)` : OTHER_PROCESSES,
			shares: sharesOf(timeline, this.sums, process.keys),
		}));
		drawLayers(timeline, this.canvas, this.layers);
		this.keys.replaceChildren(...this.layers.slice(0, Math.min(all.length, MAX_LANE_KEYS))
			.map(({ colour, name, pid }) => legendKey(colour,
				pid ? link(name, () => {
					page.selectProcess(pid);
					timeline.node.focus({ preventScroll: true });
				}) : name)));
	}

	/** @param {number} time */
	runningAt(time) {
		return this.layers.map(layer => ({ ...layer, share: shareAt(this.timeline, layer, time) }))
			.filter(({ share }) => share >= 0.005);
	}

	/**
	 * @param {number} from
	 * @param {number} to
	 */
	describe(from, to) {
		const running = this.runningAt((from + to) / 2).sort((a, b) => b.share - a.share);

		return running.length ? running.slice(0, 5).map(({ name, pid, share }) =>
			`${sentences(name, pid && `(${pid})`)}: ${shareText(share)}`) :
			[this.sums.keys.includes(null) ? "idle, or a process that this page leaves out" : "idle"];
	}

	/**
	 * @param {number} from
	 * @param {number} to
	 * @param {number} y
	 */
	pick(from, to, y) {
		const running = this.runningAt((from + to) / 2);
		let height = (this.canvas.getBoundingClientRect().bottom - y) / SHARE_HEIGHT;
		const process = running.find(({ share }) => (height -= share) <= 0) ?? running.pop();

		if (process?.pid)
			this.timeline.page.selectProcess(process.pid);
	}
}

/** Where the function that the address names was on a stack. */
class FunctionLane {
	/**
	 * @param {Timeline} timeline
	 * @param {StackSums} sums
	 */
	constructor(timeline, sums) {
		this.timeline = timeline;
		this.sums = sums;
		/** @type {Layer[]} */
		this.layers = [];
		this.canvas = element("canvas", {});
		this.name = element("span", {});
		this.node = laneStrip("chosen", this.canvas, "Where it ran", this.name,
			legendKey(TIMELINE_CHOSEN, "itself"), legendKey(TIMELINE_CALLEES, "its callees"));
	}

	/** The keys of its own code, and those of its callees. */
	findKeys() {
		const { page, data: { names } } = this.timeline;
		const chosen = names.map(([name, module]) => page.isChosen(name, module));
		const owners = stackOwners(this.sums);
		/** @type {[number[], number[]]} */
		const found = [[], []];
		/** @type {boolean[]} */
		const within = [];

		this.sums.keys.forEach(([caller, name], key) => {
			within[key] = chosen[name] || within[caller];
			if (within[key] && isSelected(page.cut, owners[key][2], owners[key][3]))
				found[chosen[name] ? 0 : 1].push(key);
		});
		return found;
	}

	draw() {
		const { timeline } = this;

		this.name.textContent = timeline.page.address.get("function");
		this.node.hidden = !this.name.textContent;
		if (this.node.hidden)
			return;
		this.layers = this.findKeys().map((keys, i) => ({
			colour: i ? TIMELINE_CALLEES : TIMELINE_CHOSEN,
			shares: sharesOf(timeline, this.sums, keys),
		}));
		drawLayers(timeline, this.canvas, this.layers);
	}

	/**
	 * @param {number} from
	 * @param {number} to
	 */
	describe(from, to) {
		return this.layers.map((layer, i) => `${i ? "its callees" : this.name.textContent}: ` +
			`${shareText(shareAt(this.timeline, layer, (from + to) / 2))} of one CPU`);
	}
}
