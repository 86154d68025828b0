// SPDX-License-Identifier: GPL-2.0
// The data that html.c puts in the page. Times count from the recording's
// start, in PageData.unit.

/** Numbers are text too, so that 64 bits survive. An absent value is null. */
type Cell = string | null | { estimate: string };
type Flag = 0 | 1;

interface TableData {
	title: string;
	columns: { name: string; numeric: boolean }[];
	rows: Cell[][];
	leftOut: number;
}

interface Series {
	name: string;
	unit: string;
	estimate: boolean;
	mean: (number | null)[];
	/** Left out where each point is one sample. */
	min?: (number | null)[];
	max?: (number | null)[];
	/** Each point's weight in a mean. Left out if that is the point's length. */
	weight?: (number | null)[];
}

/** One CPU, the sum of all, or the DDR. */
interface Track {
	name: string;
	kind: "cpu" | "all" | "ddr" | "sensor";
	samplesPerPoint: number;
	/** --from or --to falls inside its first sample, or inside its last. */
	splitFirst: Flag;
	splitLast: Flag;
	start: number[];
	end: number[];
	series: Series[];
}

/**
 * Start, end, index into names, how many were joined, and whether their names
 * differed. The name is then that of the longest.
 */
type Span = [number, number, number, number, Flag];

interface Lane {
	name: string;
	/** One list per nesting depth, in time order. */
	rows: Span[][];
}

interface SpanSet {
	names: string[];
	lanes: Lane[];
	leftOut: number;
}

/** Depth, start, width, and index into names. A parent precedes its children. */
type Frame = [number, number, number, number];

interface Graph {
	weight: string;
	estimate: Flag;
	inverted: Flag;
	/** Frames were too narrow or too deep to be listed. */
	pruned: Flag;
	frames: Frame[];
}

interface PageData {
	title: string;
	facts: TableData;
	findings: string[];
	warnings: string[];
	/** With "ticks", times count thousandths of a timestamp's tick. */
	unit: "ns" | "cycles" | "instructions" | "ticks";
	/** How the sources of a trace were placed on the axis, or empty. */
	axis: string;
	start: number;
	end: number;
	tracks: Track[];
	marks: SpanSet;
	gaps: SpanSet;
	regions: SpanSet;
	calls: SpanSet;
	/** The weight of the graphs that are shown first. */
	weight: string;
	graphs: Graph[];
	/** Function, module and colour. The first is the graphs' root. */
	names: [string, string, string][];
	tables: TableData[];
}

/** One line, as dygraphs gives it to be drawn. */
interface PlotterEvent {
	drawingContext: CanvasRenderingContext2D;
	plotArea: { y: number; h: number };
	/** The band's edges, as shares of the height. y_top is the lower value's. */
	points: { canvasx: number; y_top: number; y_bottom: number }[];
	color: string;
	seriesCount: number;
}

declare class Dygraph {
	static Plotters: { linePlotter: (event: PlotterEvent) => void };
	constructor(parent: HTMLElement, data: unknown[], options: object);
	updateOptions(options: object): void;
	resize(): void;
	destroy(): void;
}
