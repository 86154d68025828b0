// SPDX-License-Identifier: GPL-2.0
// The timeline's strips that are not plots: the ruler, the phases, the gaps, and
// a thread's regions or calls.
"use strict";

const LANE_ROW = 18;
/** Slices are pale in every theme, so their labels are dark. */
const LANE_INK = "#1b2430";

/**
 * Sizes and clears a canvas. It takes the timeline's width and not its own,
 * because a scroll bar may come or go while the strips are drawn.
 * @param {HTMLCanvasElement} canvas
 * @param {Timeline} timeline
 * @param {number} height
 */
function blankCanvas(canvas, timeline, height) {
	const pen = /** @type {CanvasRenderingContext2D} */
		(canvas.getContext("2d"));

	canvas.style.height = `${height}px`;
	canvas.width = (TIMELINE_GUTTER + timeline.width) * devicePixelRatio;
	canvas.height = height * devicePixelRatio;
	pen.scale(devicePixelRatio, devicePixelRatio);
	pen.font = "11px system-ui, sans-serif";
	pen.textBaseline = "middle";
	return pen;
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {string} text
 * @param {number} x
 * @param {number} y the top of its row
 * @param {number} width
 * @param {string} [colour]
 */
function fittedText(pen, text, x, y, width, colour = LANE_INK) {
	if (width < 30)
		return;
	// A part of a number would be read as all of it, so a cut drops its digits.
	const cut = (/** @type {number} */ length) => length < text.length ?
		`${text.slice(0, length).replace(/[\d.,]+$/, "")}\u2026` : text;
	const fits = bisect(Math.min(text.length, 300) + 1, length =>
		pen.measureText(cut(length)).width > width - 6) - 1;

	pen.fillStyle = colour;
	pen.fillText(cut(Math.max(fits, 0)), x + 4, y + LANE_ROW / 2);
}

/**
 * @param {Span[]} row
 * @param {number} from
 * @param {number} to
 */
function spansBetween(row, from, to) {
	return row.slice(bisect(row.length, i => row[i][1] >= from),
		bisect(row.length, i => row[i][0] > to));
}

/**
 * @param {SpanSet} set
 * @param {Span} span
 */
function spanLabel(set, [, , name, count, mixed]) {
	if (mixed)
		return `${set.names[name]} and ${grouped(count - 1)} more`;
	return set.names[name] + (count > 1 ? ` \u00d7 ${grouped(count)}` : "");
}

/**
 * @param {string} colour
 * @param {...(Node | string)} label
 */
function legendKey(colour, ...label) {
	const swatch = element("i", {});

	swatch.style.background = colour;
	return element("span", { className: "key" }, swatch, ...label);
}

/**
 * @param {string} className
 * @param {HTMLCanvasElement} canvas
 * @param {string} title
 * @param {...(Node | string)} legend
 */
function laneStrip(className, canvas, title, ...legend) {
	return element("div", { className: `strip ${className}` },
		element("div", { className: "legend", hidden: !title },
			element("h3", {}, title), ...legend), canvas);
}

/**
 * The row of a lane that lies at a height in the window.
 * @param {HTMLCanvasElement} canvas
 * @param {number} y
 */
function rowAt(canvas, y) {
	return Math.floor((y - canvas.getBoundingClientRect().top) / LANE_ROW);
}

class Ruler {
	/** @param {Timeline} timeline */
	constructor(timeline) {
		this.timeline = timeline;
		this.node = element("canvas", { className: "ruler" });
	}

	describe() {
		return [];
	}

	draw() {
		const { timeline } = this;
		const { unit } = timeline.data;
		const pen = blankCanvas(this.node, timeline, 24);
		const { step, times } = timeline.ticks();
		let taken = 0;

		pen.fillStyle = timeline.theme.dim;
		if (unit !== "ns")
			pen.fillText(unit, 0, 11);
		for (const time of times) {
			const text = instant(time, step, unit);
			const half = pen.measureText(text).width / 2;
			const x = timeline.x(time);

			pen.fillRect(Math.round(x), 19, 1, 5);
			if (x - half > taken && x + half < timeline.x(Infinity)) {
				pen.fillText(text, x - half, 11);
				taken = x + half + 8;
			}
		}
	}
}

/** A label starts at the left edge of what is in view, so it stays when zoomed in. */
class PhaseLane {
	/** @param {Timeline} timeline */
	constructor(timeline) {
		this.timeline = timeline;
		this.canvas = element("canvas", {});
		this.node = laneStrip("marks", this.canvas, "");
	}

	/**
	 * @param {number} from
	 * @param {number} to
	 */
	between(from, to) {
		const { phases } = this.timeline.page;

		return phases.slice(bisect(phases.length, i => phases[i].end > from),
			bisect(phases.length, i => phases[i].start > to));
	}

	/**
	 * @param {number} from
	 * @param {number} to
	 */
	describe(from, to) {
		return this.between(from, to).slice(-3).map(({ name, start, end }) =>
			`${name}: ${quantity(end - start, this.timeline.data.unit)}`);
	}

	/**
	 * A click on a mark selects the phase that it begins.
	 * @param {number} from
	 * @param {number} to
	 */
	pick(from, to) {
		const [phase] = this.between(from, to).slice(-1);

		if (phase)
			this.timeline.page.select(phase.start, phase.end);
	}

	draw() {
		const { timeline } = this;
		const pen = blankCanvas(this.canvas, timeline, LANE_ROW);
		const phases = this.between(timeline.from, timeline.to - 1);

		for (const { name, start, end } of phases) {
			const left = timeline.x(start);

			pen.fillStyle = timeline.theme.mark;
			if (start >= timeline.from)
				pen.fillRect(left - 1, 1, 2, LANE_ROW - 1);
			fittedText(pen, name, left, 0, timeline.x(end) - left, timeline.theme.ink);
		}
		this.canvas.setAttribute("role", "img");
		this.canvas.setAttribute("aria-label",
			`Phases: ${phases.slice(0, 10).map(({ name }) => name).join(", ")}`);
	}
}

class SpanLane {
	/**
	 * @param {Timeline} timeline
	 * @param {"Regions" | "Calls"} kind
	 * @param {SpanSet} set
	 * @param {Lane} lane
	 */
	constructor(timeline, kind, set, lane) {
		this.timeline = timeline;
		this.kind = kind;
		this.set = set;
		this.rows = lane.rows;
		this.canvas = element("canvas", {});
		this.node = laneStrip(kind.toLowerCase(), this.canvas, kind, lane.name);
	}

	/**
	 * @param {number} from
	 * @param {number} to
	 * @param {number} y
	 */
	spansAt(from, to, y) {
		return spansBetween(this.rows[rowAt(this.canvas, y)] ?? [], from, to);
	}

	/**
	 * @param {number} from
	 * @param {number} to
	 * @param {number} y
	 */
	describe(from, to, y) {
		const { unit } = this.timeline.data;
		const texts = this.spansAt(from, to, y).slice(0, 5).map(span =>
			`${spanLabel(this.set, span)}${span[3] > 1 ? " within" : ":"} ` +
			quantity(span[1] - span[0], unit));

		return texts.length && unit === "ns" ?
			[...texts, "Elapsed time. The tables take the hooks' cost off."] : texts;
	}

	/**
	 * @param {number} from
	 * @param {number} to
	 * @param {number} y
	 */
	pick(from, to, y) {
		const middle = (from + to) / 2;
		const [span] = [...this.spansAt(middle, middle, y), ...this.spansAt(from, to, y)];

		if (span && span[1] > span[0])
			this.timeline.page.select(span[0], span[1]);
	}

	/** @param {number} index */
	colour(index) {
		const { colours, page } = this.timeline;
		const name = this.set.names[index];

		if (this.kind === "Regions")
			return `hsl(${170 + index * 47 % 120} 55% 76%)`;
		return name === page.address.get("function") ? TIMELINE_CHOSEN :
			colours.get(name) ?? "#d3d9e2";
	}

	/**
	 * The spans in view. Neighbours of one name that are too thin to see are joined.
	 * @param {Span[]} row
	 */
	visible(row) {
		const { from, to, width } = this.timeline;
		const pixel = (to - from) / width;
		/** @type {Span[]} */
		const runs = [];
		let fine = false;

		for (const span of spansBetween(row, from, to)) {
			const last = runs[runs.length - 1];
			const follows = fine && last[2] === span[2] &&
				span[0] - last[1] < pixel;

			fine = span[1] - span[0] < 2 * pixel;
			if (fine && follows)
				runs[runs.length - 1] = [last[0], span[1], span[2],
					last[3] + span[3], last[4] || span[4]];
			else
				runs.push(span);
		}
		return runs;
	}

	draw() {
		const { timeline } = this;
		const pen = blankCanvas(this.canvas, timeline, this.rows.length * LANE_ROW);

		timeline.underlay(pen, this.rows.length * LANE_ROW);
		this.rows.forEach((row, depth) => {
			for (const span of this.visible(row)) {
				const left = timeline.x(span[0]);
				const width = timeline.x(span[1]) - left;

				pen.fillStyle = this.colour(span[2]);
				pen.fillRect(left, depth * LANE_ROW, Math.max(width - 0.5, 1), LANE_ROW - 1);
				fittedText(pen, spanLabel(this.set, span), left, depth * LANE_ROW, width);
			}
		});
	}
}

/** One track's gaps, in the colour of its line. */
class GapLane {
	/**
	 * @param {Timeline} timeline
	 * @param {string} track
	 */
	constructor(timeline, track) {
		this.timeline = timeline;
		this.track = track;
		this.canvas = element("canvas", {});
		this.label = element("span", {});
		this.node = laneStrip("gaps", this.canvas, "Gaps",
			legendKey(timeline.colourOf(track), track), this.label);
	}

	/**
	 * @param {number} from
	 * @param {number} to
	 */
	describe(from, to) {
		return this.timeline.gapsOf(this.track, from, to).slice(0, 3)
			.map(span => `${this.track}: ${this.timeline.gapLabel(span)}`);
	}

	/**
	 * @param {number} from
	 * @param {number} to
	 */
	pick(from, to) {
		const { page } = this.timeline;
		const [span] = this.timeline.gapsOf(this.track, from, to);

		if (span)
			page.select(...page.around(span[0], span[1]));
	}

	draw() {
		const { timeline } = this;
		const gaps = timeline.gapsOf(this.track, timeline.from, timeline.to);
		const pen = blankCanvas(this.canvas, timeline, LANE_ROW / 2);
		// The longest gap's label is text above the lane, where it is never cut short.
		const [longest] = [...gaps].sort((a, b) => b[1] - b[0] - (a[1] - a[0]));

		this.node.hidden = !longest;
		this.label.textContent = sentences(longest && timeline.gapLabel(longest),
			gaps.length > 1 && `(the longest of ${grouped(gaps.length)})`);
		pen.fillStyle = timeline.colourOf(this.track);
		for (const span of gaps) {
			const left = timeline.x(span[0]);

			pen.globalAlpha = timeline.isCoarse(span) ? 0.35 : 1;
			pen.fillRect(left, 0, Math.max(timeline.x(span[1]) - left, 2), LANE_ROW / 2);
		}
	}
}
