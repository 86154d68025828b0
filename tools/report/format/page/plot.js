// SPDX-License-Identifier: GPL-2.0
// One counter or metric over time: a line for each track, in a band that runs
// from its lowest sample to its highest.
"use strict";

/** Pixels per drawn value: wide enough for one sample's peak to be seen. */
const PLOT_COLUMN = 2;
const PLOT_HEIGHT = 96;
/** The height of the bar that marks a line's gap, in pixels. */
const PLOT_GAP_BAR = 4;
const PLOT_DASHES = [null, [8, 3], [2, 2], [8, 3, 2, 3]];

/**
 * Fills each column from its lowest value to its highest. dygraphs' own bands
 * take time with the square of the number of columns.
 * @param {PlotterEvent} event
 */
function bandPlotter({ drawingContext: pen, plotArea, points, color, seriesCount }) {
	pen.fillStyle = color;
	pen.globalAlpha = Math.max(0.1, 0.35 / seriesCount);
	for (let i = 1; i < points.length; i++) {
		const { canvasx, y_bottom: top, y_top: bottom } = points[i - 1];
		// Round to whole pixels, or seams would show between the columns.
		const left = Math.round(canvasx);

		if (bottom > top)
			pen.fillRect(left, plotArea.y + plotArea.h * top,
				Math.round(points[i].canvasx) - left, plotArea.h * (bottom - top));
	}
	pen.globalAlpha = 1;
}

class Plot {
	/**
	 * @param {Timeline} timeline
	 * @param {[Track, Series][]} lines
	 */
	constructor(timeline, lines) {
		const [[, { name, unit }]] = lines;

		this.timeline = timeline;
		this.lines = lines;
		this.unit = unit;
		this.colours = lines.map(([track]) => timeline.colourOf(track.name));
		this.values = lines.map(() => element("span", {}));
		this.area = element("div", { className: "plot" });
		this.node = element("div", { className: "strip" },
			element("div", { className: "legend" }, element("h3", {}, name),
				...lines.map(([track], i) =>
					legendKey(this.colours[i], track.name, this.values[i]))),
			this.area);
		/** @type {Dygraph | null} */
		this.graph = null;
	}

	/**
	 * @param {number} value
	 * @param {boolean} estimate
	 */
	text(value, estimate) {
		return (estimate ? "~" : "") + quantity(value, this.unit);
	}

	/** Puts each line's mean and peak in the legend. */
	drawLegend() {
		const { from, to, page } = this.timeline;

		this.lines.forEach(([track, series], i) => {
			const found = readSeries(track, series, from, to);
			const mean = found ? this.text(found.mean, series.estimate || found.split) : "n/a";
			const peak = found && this.text(found.high, series.estimate || found.splitHigh);

			this.values[i].replaceChildren(mean);
			if (found && peak?.replace("~", "") !== mean.replace("~", ""))
				this.values[i].append(", ", page.rangeLink(`peak ${peak}`, () =>
					page.around(track.start[found.highAt], track.end[found.highAt])));
		});
	}

	/**
	 * A track's gap may be in some of its series only.
	 * @param {Track} track
	 * @param {Series} series
	 * @param {number} from
	 * @param {number} to
	 */
	gapsOf(track, series, from, to) {
		return this.timeline.gapsOf(track.name, from, to).filter(span =>
			this.timeline.isCoarse(span) ||
			readSeries(track, series, span[0], span[1])?.partial !== false);
	}

	/**
	 * @param {number} from
	 * @param {number} to
	 */
	describe(from, to) {
		return this.lines.map(([track, series]) => {
			const found = readSeries(track, series, from, to, true);
			const [mean, high] = !found ? ["n/a", "n/a"] : [found.mean, found.high]
				.map(value => this.text(value, series.estimate));

			return sentences(track.kind !== "ddr" && track.name, `${series.name}:`,
				mean === high ? mean : `${mean}, peak ${high}`,
				...this.gapsOf(track, series, from, to).slice(0, 2)
					.map(span => `(${this.timeline.gapLabel(span)})`));
		});
	}

	/**
	 * Each line has its own row of bars, so that no gap seems to be another CPU's.
	 * @param {CanvasRenderingContext2D} pen
	 */
	underlay(pen) {
		const { timeline } = this;
		let y = 0;

		timeline.underlay(pen, PLOT_HEIGHT);
		this.lines.forEach(([track, series], i) => {
			const gaps = this.gapsOf(track, series, timeline.from, timeline.to);

			pen.fillStyle = this.colours[i];
			for (const span of gaps) {
				const left = timeline.x(span[0]);

				pen.globalAlpha = timeline.isCoarse(span) ? 0.35 : 1;
				pen.fillRect(left, y, Math.max(timeline.x(span[1]) - left, 1), PLOT_GAP_BAR);
			}
			y += gaps.length && PLOT_GAP_BAR + 1;
		});
		pen.globalAlpha = 1;
	}

	options() {
		const { theme } = this.timeline;
		// dygraphs writes labels as HTML, so it must not get a recording's text.
		const labels = this.lines.map((_, i) => `line${i}`);

		return {
			labels: ["time", ...labels],
			colors: this.colours,
			series: Object.fromEntries(labels.map((label, i) => [label,
				{ strokePattern: theme.contrast ? PLOT_DASHES[i % PLOT_DASHES.length] : null }])),
			customBars: true,
			stepPlot: true,
			plotter: [bandPlotter, Dygraph.Plotters.linePlotter],
			// With no GPU, a wider line takes several times as long to paint.
			strokeWidth: theme.contrast ? 2 : 1,
			includeZero: true,
			legend: "never",
			highlightCircleSize: 0,
			interactionModel: {},
			rightGap: 0,
			gridLineColor: theme.line,
			axisLineColor: theme.dim,
			axisLabelFontSize: 11,
			axes: {
				x: { drawAxis: false, drawGrid: false },
				y: {
					axisLabelWidth: TIMELINE_GUTTER - 6,
					pixelsPerLabel: 22,
					axisLabelFormatter: (/** @type {number} */ value) =>
						quantity(value, this.unit),
				},
			},
			underlayCallback: (/** @type {CanvasRenderingContext2D} */ pen) =>
				this.underlay(pen),
			width: TIMELINE_GUTTER + this.timeline.width,
			height: PLOT_HEIGHT,
		};
	}

	draw() {
		const { from, to, width } = this.timeline;
		const columns = Math.ceil(width / PLOT_COLUMN);
		const step = (to - from) / columns;
		const file = Array.from({ length: columns + 1 }, (_, column) => {
			// The last step needs a point to end at.
			const time = from + Math.min(column, columns - 1) * step;

			return [from + column * step, ...this.lines.map(([track, series]) => {
				const found = readSeries(track, series, time, time + step, true);

				return found && [found.low, found.mean, found.high];
			})];
		});
		const dateWindow = [from, to];

		if (this.graph)
			this.graph.updateOptions({ file, dateWindow });
		else
			this.graph = new Dygraph(this.area, file, { ...this.options(), dateWindow });
		this.drawLegend();
	}

	/**
	 * A row for each point in view, for CSV.
	 * @returns {Row[]}
	 */
	rows() {
		const { from, to, data } = this.timeline;
		const time = (/** @type {number} */ value) => timeArgument(value, data.unit);

		return this.lines.flatMap(([{ name, start, end, splitFirst, splitLast }, series]) =>
			series.mean.flatMap((mean, i) => {
				const estimate = series.estimate || (i === 0 && splitFirst) ||
					(i === end.length - 1 && splitLast);
				const cell = (/** @type {number | null} */ value) =>
					value !== null && estimate ? /** @type {Cell} */ ([value]) : value;

				return start[i] < to && end[i] > from ? {
					start: time(start[i]),
					end: time(end[i]),
					track: name,
					series: series.name,
					unit: series.unit,
					mean: cell(mean),
					min: cell(series.min?.[i] ?? mean),
					max: cell(series.max?.[i] ?? mean),
				} : [];
			}));
	}
}
