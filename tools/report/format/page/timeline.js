// SPDX-License-Identifier: GPL-2.0
// The strips that share the time axis, and the zoom that they share.
"use strict";

/** Pixels left of the time axis, for the plots' scales. */
const TIMELINE_GUTTER = 76;
const TIMELINE_MARK = "#7657d6";
const TIMELINE_GAP = "rgba(214, 69, 69, 0.18)";
const TIMELINE_COARSE = "rgba(226, 170, 30, 0.16)";

/**
 * Whether a gap lost only resolution, and no counts. trace-rows.c has the texts.
 * @param {string} cause
 */
function isCoarse(cause) {
	return cause.endsWith("values are means");
}

/**
 * The names of the series to plot by default, in order: the CPUs' first series,
 * the DDR's traffic, the CPUs' next two, then the sensors beside the load.
 * @param {Track[]} tracks
 */
function firstSeries(tracks) {
	/** @param {string} kind */
	const counted = kind => [...new Set(tracks
		.filter(track => track.kind === kind)
		.flatMap(track => track.series)
		.filter(series => series.mean.some(value => value))
		.map(series => series.name))];
	const cpu = counted("cpu").filter((name, _, all) =>
		name !== "cycles" || !all.includes("mhz"));
	const sensors = ["freq_mhz", "cooling_state", "temp_c", "power_w"]
		.filter(name => counted("sensor").includes(name));
	const ddr = counted("ddr");

	return new Set([...cpu.slice(0, 1),
		...ddr.includes("ddr_mb_s") ? ["ddr_mb_s"] : ddr.slice(0, 2),
		...cpu.filter(name => name.startsWith("cpu_mem_")),
		...cpu.slice(1, 3),
		...cpu.filter(name => sensors.length && name === "busy_pct"), ...sensors]);
}

class Timeline {
	/** @param {PageData} data */
	constructor(data) {
		this.data = data;
		this.start = data.start;
		this.end = data.end;
		this.from = this.start;
		this.to = this.end;
		this.width = 1;
		/** @type {Plot[]} */
		this.plots = [];
		// With more CPUs than colours, start with their sum.
		this.kind = data.tracks.filter(({ kind }) => kind === "cpu").length >
			PLOT_COLOURS.length ? "all" : "cpu";
		this.colours = new Map(data.names.map(([name, , fill]) => [name, fill]));
		this.shown = firstSeries(data.tracks);
		this.plotBox = element("div", {});
		this.ruler = new Ruler(this);
		this.lanes = /** @type {const} */ ([["Marks", data.marks],
			["Regions", data.regions], ["Calls", data.calls]])
			.flatMap(([kind, set]) => set.lanes.map(lane =>
				new SpanLane(this, kind, set, lane)));
		this.range = element("output", {});
		this.cursor = element("div", { className: "cursor", hidden: true });
		this.tip = element("div", { className: "tip", hidden: true });
		/** @param {string} kind */
		const strips = kind => this.lanes.filter(lane => lane.kind === kind)
			.map(lane => lane.node);
		this.node = element("div", { className: "timeline", tabIndex: 0 },
			element("div", { className: "axis" }, this.ruler.node,
				...strips("Marks")),
			...strips("Regions"), this.plotBox, ...strips("Calls"),
			this.cursor, this.tip);
		/** @type {{x: number, from: number, pan: boolean} | null} */
		this.drag = null;
	}

	show() {
		const kinds = ["cpu", "all"].filter(kind =>
			this.data.tracks.some(track => track.kind === kind));

		section("Timeline", this.range,
			switcher(kinds.map(kind => kind === "cpu" ? "Per CPU" : "All CPUs"),
				i => {
					this.kind = kinds[i];
					this.makePlots();
				}, kinds.indexOf(this.kind)),
			button("\u2212", () => this.scale(2), "Zoom out"),
			button("+", () => this.scale(0.5), "Zoom in"),
			button("Reset zoom", () => this.scale(Infinity)))
			.append(this.chooser(), this.node,
				element("p", { className: "note" }, this.note()));
		this.listen();
		this.makePlots();
		new ResizeObserver(() => {
			if (this.width !== this.node.clientWidth - TIMELINE_GUTTER)
				this.draw();
		}).observe(this.node);
	}

	note() {
		const { tracks, gaps, regions, calls, axis } = this.data;
		const joined = Math.max(1, ...tracks.map(track => track.samplesPerPoint));
		const leftOut = gaps.leftOut + regions.leftOut + calls.leftOut;

		return [
			"Drag to zoom, shift-drag to pan, double-click to reset.",
			axis && `Note: ${axis}.`,
			tracks.length && "A line is a mean; its band runs " +
				"from the lowest sample to the highest.",
			joined > 1 && `A point stands for up to ${grouped(joined)} ` +
				"samples: cut with --from and --to for more detail.",
			!gaps.names.every(isCoarse) && "Red marks a gap in the counts.",
			gaps.names.some(isCoarse) &&
				"Amber marks a mean over samples that were missed or lost, " +
				"or over a sample that the cut splits.",
			leftOut && `${grouped(leftOut)} slices of further lanes or ` +
				"deeper levels are not drawn; --format perfetto has them all.",
		].filter(Boolean).join(" ");
	}

	/** A box to tick for each series. */
	chooser() {
		const names = new Set(this.data.tracks.flatMap(track =>
			track.series.map(series => series.name)));

		return element("div", { className: "chooser" }, ...[...names].map(name =>
			element("label", {}, element("input", {
				type: "checkbox",
				checked: this.shown.has(name),
				onchange: () => {
					if (!this.shown.delete(name))
						this.shown.add(name);
					this.makePlots();
				},
			}), name)));
	}

	makePlots() {
		const lines = this.data.tracks
			.filter(track => [this.kind, "ddr", "sensor"].includes(track.kind))
			.flatMap(track => track.series.map(series =>
				/** @type {[Track, Series]} */ ([track, series])));

		this.plots.forEach(plot => plot.graph?.destroy());
		this.plots = [...this.shown].map(name =>
			new Plot(this, lines.filter(([, series]) => series.name === name)));
		this.plotBox.replaceChildren(...this.plots.map(plot => plot.node));
		this.draw();
	}

	/**
	 * The x position of a time, clamped to the axis.
	 * @param {number} time
	 */
	x(time) {
		const share = (time - this.from) / (this.to - this.from);

		return TIMELINE_GUTTER + this.width * Math.max(0, Math.min(1, share));
	}

	/** @param {MouseEvent} event */
	pointerX(event) {
		return Math.max(TIMELINE_GUTTER, Math.min(this.node.clientWidth,
			event.clientX - this.node.getBoundingClientRect().left));
	}

	/** @param {number} x */
	time(x) {
		return this.from +
			(x - TIMELINE_GUTTER) / this.width * (this.to - this.from);
	}

	ticks() {
		const least = (this.to - this.from) * 110 / this.width;
		const power = 10 ** Math.floor(Math.log10(least));
		const step = Math.max(1,
			power * ([1, 2, 5].find(n => n * power >= least) ?? 10));
		const times = [];

		for (let n = Math.ceil(this.from / step); n * step <= this.to; n++)
			times.push(n * step);
		return { step, times };
	}

	/**
	 * Draws what runs through every strip: the grid, the gaps and the marks.
	 * @param {CanvasRenderingContext2D} pen
	 * @param {number} height
	 */
	underlay(pen, height) {
		/**
		 * @param {SpanSet} set
		 * @param {string} colour
		 * @param {(name: string) => boolean} wanted
		 */
		const shade = (set, colour, wanted) => {
			let covered = 0;

			pen.fillStyle = colour;
			// Overlaps are painted once, or they would hide the lines.
			for (const [start, end] of set.lanes.flatMap(({ rows }) =>
				spansBetween(rows[0], this.from, this.to))
				.filter(span => wanted(set.names[span[2]]))
				.sort((a, b) => a[0] - b[0])) {
				const left = Math.max(covered, Math.floor(this.x(start)));

				covered = Math.max(covered, Math.floor(this.x(end)) + 1);
				pen.fillRect(left, 0, covered - left, height);
			}
		};

		pen.fillStyle = "#eef0f4";
		for (const time of this.ticks().times)
			pen.fillRect(Math.round(this.x(time)), 0, 1, height);
		shade(this.data.gaps, TIMELINE_COARSE, isCoarse);
		shade(this.data.gaps, TIMELINE_GAP, name => !isCoarse(name));
		shade(this.data.marks, `${TIMELINE_MARK}66`, () => true);
	}

	draw() {
		const { unit } = this.data;
		const step = (this.to - this.from) / 1000;

		this.width = Math.max(1, this.node.clientWidth - TIMELINE_GUTTER);
		this.range.textContent = `${instant(this.from, step, unit)} to ` +
			instant(this.to, step, unit) + (unit === "ns" ? "" : ` ${unit}`);
		for (const strip of [this.ruler, ...this.lanes, ...this.plots])
			strip.draw();
	}

	/**
	 * @param {number} from
	 * @param {number} length
	 */
	zoom(from, length) {
		const { start, end } = this;
		// Beyond this, doubles can no longer tell the columns apart.
		const least = Math.max(end * 1e-11, 10);

		length = Math.min(end - start, Math.max(least, length));
		this.from = Math.max(start, Math.min(end - length, from));
		this.to = this.from + length;
		this.draw();
	}

	/**
	 * @param {number} factor
	 * @param {number} [fixed] the time that stays where it is
	 */
	scale(factor, fixed = (this.from + this.to) / 2) {
		this.zoom(fixed - (fixed - this.from) * factor,
			(this.to - this.from) * factor);
	}

	/** @param {PointerEvent} event */
	hover(event) {
		const x = this.pointerX(event);
		const anchor = this.drag && !this.drag.pan ? this.drag.x : x;
		const from = this.time(x - PLOT_COLUMN);
		const to = this.time(x + PLOT_COLUMN);
		const { gaps, unit } = this.data;
		const right = event.clientX > innerWidth / 2;

		this.plots.forEach(plot => plot.read(from, to, true));
		this.tip.textContent = [
			instant(this.time(x), to - from, unit),
			...this.lanes.flatMap(lane => lane.describe(from, to, event.clientY)),
			...gaps.lanes.flatMap(({ name, rows }) =>
				spansBetween(rows[0], from, to).slice(0, 2).map(span =>
					`${name}: ${spanLabel(gaps, span)}`)),
		].join("\n");
		Object.assign(this.tip.style, {
			left: `${event.clientX + (right ? -12 : 12)}px`,
			top: `${event.clientY + 16}px`,
			transform: right ? "translateX(-100%)" : "",
		});
		this.cursor.style.left = `${Math.min(x, anchor)}px`;
		this.cursor.style.width = `${Math.abs(x - anchor)}px`;
		this.cursor.hidden = this.tip.hidden = false;
	}

	/** @param {PointerEvent} event */
	move(event) {
		const length = this.to - this.from;

		if (this.drag?.pan)
			this.zoom(this.drag.from - length *
				(this.pointerX(event) - this.drag.x) / this.width, length);
		this.hover(event);
	}

	/** @param {PointerEvent} event */
	release(event) {
		const x = this.pointerX(event);
		const { drag } = this;

		this.drag = null;
		if (!drag || drag.pan || Math.abs(x - drag.x) < 4)
			return;
		const from = this.time(Math.min(x, drag.x));

		this.zoom(from, this.time(Math.max(x, drag.x)) - from);
		this.cursor.hidden = this.tip.hidden = true;
	}

	/** @param {KeyboardEvent} event */
	key(event) {
		const length = this.to - this.from;
		const action = {
			"+": () => this.scale(0.5),
			"-": () => this.scale(2),
			"0": () => this.scale(Infinity),
			ArrowLeft: () => this.zoom(this.from - length / 4, length),
			ArrowRight: () => this.zoom(this.from + length / 4, length),
		}[event.key];

		if (action && !event.ctrlKey && !event.metaKey && !event.altKey) {
			event.preventDefault();
			action();
		}
	}

	listen() {
		const { node } = this;

		node.onpointerdown = event => {
			if (event.button)
				return;
			node.setPointerCapture(event.pointerId);
			this.drag = {
				x: this.pointerX(event),
				from: this.from,
				pan: event.shiftKey,
			};
		};
		node.onpointermove = event => this.move(event);
		node.onpointerup = event => this.release(event);
		node.onpointerleave = () => {
			this.drag = null;
			this.cursor.hidden = this.tip.hidden = true;
			this.plots.forEach(plot => plot.read(this.from, this.to));
		};
		node.ondblclick = () => this.scale(Infinity);
		node.onkeydown = event => this.key(event);
		node.addEventListener("wheel", event => {
			if (!event.ctrlKey)
				return;
			event.preventDefault();
			this.scale(1.005 ** event.deltaY, this.time(this.pointerX(event)));
		}, { passive: false });
	}
}
