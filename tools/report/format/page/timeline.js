// SPDX-License-Identifier: GPL-2.0
// The strips that share the time axis. It shows the selected range.
"use strict";

/** Pixels left of the time axis, for the plots' scales. */
const TIMELINE_GUTTER = 76;
const TIMELINE_CHOSEN = "#d98cf0";
const TIMELINE_CALLEES = "#b4bdf2";
const TIMELINE_COLOURS = 8;
const MAX_FIRST_PLOTS = 6;
/** If they moved, these plots come first. The other metrics follow, and then the events. */
const FIRST_PLOTS = ["late_us", "ddr_util_pct", "ddr_mb_s", "ddr_read_mb_s", "ddr_write_mb_s",
	"cpu_mem_mb_s", "cpu_mem_read_mb_s", "busy_pct", "mhz", "ipc",
	"freq_mhz", "cooling_state", "temp_c", "power_w"];
const THEME_QUERIES = ["(prefers-color-scheme: dark)", "(forced-colors: active)",
	"(prefers-contrast: more)"].map(query => matchMedia(query));

/** A canvas does not follow the style sheet by itself. */
function readTheme() {
	const style = getComputedStyle(document.documentElement);
	const colour = (/** @type {string} */ name) => style.getPropertyValue(`--${name}`).trim();

	return {
		ink: colour("ink"),
		dim: colour("dim"),
		line: colour("line"),
		mark: colour("mark"),
		lines: Array.from({ length: TIMELINE_COLOURS }, (_, i) => colour(`plot${i}`)),
		contrast: THEME_QUERIES.slice(1).some(({ matches }) => matches),
	};
}

/**
 * The series to plot at first: those that moved, or else the first that counted.
 * @param {PageData} data
 */
function firstSeries(data) {
	const units = new Map(data.tracks.flatMap(track => track.series)
		.map(({ name, unit }) => [name, unit]));
	const rank = (/** @type {string} */ name) =>
		FIRST_PLOTS.indexOf(name) + 1 || (units.get(name) === "/s" ? 200 : 100);
	const all = [...units.keys()].sort((a, b) => rank(a) - rank(b))
		.filter((name, _, names) => !isRepeated(name, names))
		.map(name => ({ name, ...seriesLife(data, name) }));
	const moved = all.filter(({ name, moved }) => moved || name === "late_us");

	return (moved.length ? moved : all.filter(({ counted }) => counted).slice(0, 2))
		.slice(0, MAX_FIRST_PLOTS).map(({ name }) => name);
}

class Timeline {
	/** @param {Page} page */
	constructor(page) {
		const { data } = page;

		this.page = page;
		this.data = data;
		this.from = data.start;
		this.to = data.end;
		this.width = 1;
		this.theme = readTheme();
		this.colours = new Map(data.names.map(([name, , fill]) => [name, fill]));
		this.first = firstSeries(data);
		this.gaps = new Map(data.gaps.lanes.map(({ name, rows }) =>
			[name.replace(/ gaps$/, ""), rows[0]]));
		this.ruler = new Ruler(this);
		/** @type {Strip[]} */
		this.axis = [this.ruler, ...page.phases.length ? [new PhaseLane(this)] : []];
		/** @type {Plot[]} */
		this.plots = [];
		/** @type {Strip[]} */
		this.lanes = [];
		this.body = element("div", {});
		this.node = element("div", { className: "timeline", tabIndex: 0 },
			element("div", { className: "axis" }, ...this.axis.map(({ node }) => node)),
			this.body);
		this.node.setAttribute("role", "group");
		this.node.setAttribute("aria-label", "Timeline");
		this.gestures = new Gestures(this);
	}

	strips() {
		return [...this.axis, ...this.lanes];
	}

	/** With more CPUs than colours, the page opens on their sum. */
	cpuKind() {
		const { tracks } = this.data;
		const many = tracks.filter(({ kind }) => kind === "cpu").length > TIMELINE_COLOURS;
		const wanted = this.page.address.get("cpus") || (many ? "all" : "cpu");

		return tracks.some(({ kind }) => kind === "all" && wanted === "all") ? "all" : "cpu";
	}

	plotted() {
		const names = this.page.address.get("plots");

		return names ? names.split("\n") : this.first;
	}

	/** @param {string} name of a track */
	colourOf(name) {
		const { kind } = this.data.tracks.find(track => track.name === name) ?? {};
		const place = this.data.tracks.filter(track => track.kind === kind)
			.findIndex(track => track.name === name);

		return this.theme.lines[kind === "ddr" ? 2 : Math.max(place, 0) % TIMELINE_COLOURS];
	}

	/**
	 * @param {string} track
	 * @param {number} from
	 * @param {number} to
	 */
	gapsOf(track, from, to) {
		return spansBetween(this.gaps.get(track) ?? [], from, to)
			.filter(([start, end]) => start < to && end > from);
	}

	/**
	 * Whether a gap lost only resolution, and no counts. trace-rows.c has the texts.
	 * @param {Span} gap
	 */
	isCoarse(gap) {
		return this.data.gaps.names[gap[2]].endsWith("values are means");
	}

	/** @param {Span} gap */
	gapLabel(gap) {
		const { gaps, unit } = this.data;
		const length = gap[1] - gap[0];

		return `${spanLabel(gaps, gap)}, from ${instant(gap[0], length / 100, unit)} ` +
			`${gap[3] > 1 ? "within" : "for"} ${quantity(length, unit)}`;
	}

	makeStrips() {
		const { data } = this;
		const kinds = [this.cpuKind(), "ddr", "sensor"];
		const lines = data.tracks.filter(track => kinds.includes(track.kind))
			.flatMap(track => track.series.map(series =>
				/** @type {[Track, Series]} */ ([track, series])));
		const { threadSums, stackSums } = data;
		const cpus = [...new Set(threadSums?.keys.flatMap(key => key?.cpu ?? []))];
		const spanLanes = (/** @type {"Regions" | "Calls"} */ kind, /** @type {SpanSet} */ set) =>
			set.lanes.map(lane => new SpanLane(this, kind, set, lane));

		this.theme = readTheme();
		this.width = Math.max(1, this.node.clientWidth - TIMELINE_GUTTER);
		this.plots.forEach(plot => plot.graph?.destroy());
		this.plots = this.plotted().map(name => lines.filter(([, series]) => series.name === name))
			.filter(({ length }) => length).map(own => new Plot(this, own));
		this.lanes = [
			...stackSums ? [new FunctionLane(this, stackSums)] : [],
			...spanLanes("Regions", data.regions),
			...this.plots,
			// The sum's gaps repeat those of the CPUs.
			...[...this.gaps.keys()].filter(track => track !== "all" || kinds[0] === "all")
				.sort(COLLATOR.compare).map(track => new GapLane(this, track)),
			...threadSums ? cpus.sort((a, b) => a - b)
				.map(cpu => new ProcessLane(this, threadSums, cpu)) : [],
			...spanLanes("Calls", data.calls),
		];
		this.body.replaceChildren(...this.lanes.map(({ node }) => node));
	}

	show() {
		const { page } = this;
		const redraw = () => {
			this.makeStrips();
			this.draw();
		};

		section("Timeline", ...timelineTools(this)).append(seriesChooser(this), this.node,
			element("p", { className: "note" }, timelineNote(this.data)));
		this.gestures.listen();
		let made = "";

		page.watch(["plots", "cpus", "function", "module"], cut => {
			const wanted = page.address.state(["plots", "cpus"]);

			if (made !== wanted)
				this.makeStrips();
			made = wanted;
			this.from = cut.from;
			this.to = cut.to;
			this.draw();
		});
		THEME_QUERIES.forEach(query => query.onchange = redraw);
		new ResizeObserver(() => {
			// Strips that change the size in here would make the browser report a loop.
			if (this.width !== Math.max(1, this.node.clientWidth - TIMELINE_GUTTER))
				requestAnimationFrame(redraw);
		}).observe(this.node);
	}

	/**
	 * The x position of a time, clamped to the axis.
	 * @param {number} time
	 */
	x(time) {
		return TIMELINE_GUTTER +
			this.width * clamp((time - this.from) / (this.to - this.from), 0, 1);
	}

	/** @param {number} x */
	time(x) {
		return this.from + (x - TIMELINE_GUTTER) / this.width * (this.to - this.from);
	}

	ticks() {
		const least = (this.to - this.from) * 110 / Math.max(this.width, 440);
		const power = 10 ** Math.floor(Math.log10(least));
		const step = Math.max(1, power * ([1, 2, 5].find(n => n * power >= least) ?? 10));
		const times = [];

		for (let n = Math.ceil(this.from / step); n * step <= this.to; n++)
			times.push(n * step);
		return { step, times };
	}

	/**
	 * Draws what runs through every strip: the grid, the marks and the trigger.
	 * @param {CanvasRenderingContext2D} pen
	 * @param {number} height
	 */
	underlay(pen, height) {
		const { from, to, data: { marks, trigger } } = this;
		/**
		 * @param {number[]} times
		 * @param {string} colour
		 */
		const rule = (times, colour) => {
			pen.fillStyle = colour;
			for (const x of new Set(times.map(time => Math.floor(this.x(time)))))
				pen.fillRect(x, 0, 1, height);
		};

		pen.globalAlpha = 0.45;
		rule(this.ticks().times, this.theme.line);
		rule(marks.lanes.flatMap(({ rows }) => spansBetween(rows[0], from, to))
			.map(([start]) => start), this.theme.mark);
		pen.globalAlpha = 1;
		if (trigger && from <= trigger[1] && trigger[1] <= to)
			rule([trigger[1]], "#e04040");
	}

	draw() {
		this.gestures.hide();
		for (const strip of this.strips())
			strip.draw();
	}

	/**
	 * Shows a range on the timeline alone, while a gesture lasts.
	 * @param {number} from
	 * @param {number} length
	 */
	preview(from, length) {
		this.move(from, length);
		this.draw();
	}

	/**
	 * @param {number} from
	 * @param {number} length
	 */
	move(from, length) {
		const { start, end } = this.data;

		// Below this, doubles can no longer tell the columns apart.
		length = Math.min(end - start, Math.max(end * 1e-11, 10, length));
		this.from = clamp(from, start, end - length);
		this.to = this.from + length;
	}

	/**
	 * @param {number} factor
	 * @param {number} fixed the time that stays where it is
	 */
	previewScale(factor, fixed) {
		this.preview(fixed - (fixed - this.from) * factor, (this.to - this.from) * factor);
	}

	commit() {
		this.page.select(this.from, this.to);
	}

	/** @param {number} factor */
	scale(factor) {
		const length = (this.to - this.from) * factor;

		this.move((this.from + this.to - length) / 2, length);
		this.commit();
	}

	/** @param {number} direction */
	pan(direction) {
		const length = this.to - this.from;

		this.move(this.from + direction * length / 4, length);
		this.commit();
	}
}
