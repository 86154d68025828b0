// SPDX-License-Identifier: GPL-2.0
// The data that html.c puts in the page. Times count from the recording's
// start, in PageData.unit.

/**
 * The views' numbers are text, so that 64 bits survive. An absent value is null, and
 * an estimate stands alone in an array.
 */
type Cell = string | number | null | [string | number];
type Flag = 0 | 1;

interface Column {
	name: string;
	numeric: boolean;
	/** It holds links and no values, so CSV leaves it out. */
	shownOnly?: boolean;
}

interface TableData {
	title: string;
	columns: Column[];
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
	/** Of an event, on a track that stands for the whole board: each point's count. */
	count?: number[];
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

/** Amounts by key and by time, from sums.c. */
interface SumsData<Key> {
	keys: Key[];
	/** The first is the clock. One with no name has no use. */
	columns: string[];
	/** The column by which rows are sorted, and that shares are of. */
	rank: number;
	/** A bit for each column that holds estimates in any range. */
	estimates: number;
	ratios: { name: string; top: number; bottom: number; scale: number; decimals: number;
		stall: Flag }[];
	/**
	 * Each key's entries in order of time, one after another. An entry is the time since
	 * the start of the one before, its length, its flags, and an amount for each column.
	 * The lowest flag says that it was joined, and the others which amounts are absent.
	 */
	entries: number[][];
}

/**
 * Its caller's key or -1, and an index into names. A process has -1 there, and then its
 * ID and whether the whole report shows it.
 */
type StackKey = [number, number, number?, Flag?];
type StackSums = SumsData<StackKey>;
/**
 * A key that is null stands for all those that were left out. A thread has a key for each
 * of its names, and "since" is when it first ran with that one.
 */
type ThreadSums = SumsData<{ cpu: number; pid: number; tid: number; idle: Flag; process: string;
	thread: string; threadId: number; processId: string; since: number } | null>;

interface Finding {
	id: string;
	about: "run" | "phase" | "sample" | "instance";
	start: number;
	end: number;
	/** Of the process that it names, or 0. */
	pid: number;
	/** It is among those that open a report. */
	opening: Flag;
	text: string;
}

interface PageData {
	title: string;
	/** The report's --process, --weight, --sysroot, -A and -a, and whether it is cut. */
	process: string;
	rankedBy: string;
	sysroots: string[];
	perCpu: Flag;
	wholeBoard: Flag;
	cut: Flag;
	/** The profile is of samples; there are samples and calls; it is only the command's. */
	sampled: Flag;
	twoProfiles: Flag;
	ofCommand: Flag;
	/** The start and end of the sample that fired. */
	trigger?: [number, number];
	facts: TableData;
	/** In the order of the rows of their table. */
	findings: Finding[];
	nrFindings: number;
	warnings: string[];
	/** With "ticks", times count thousandths of a timestamp's tick. */
	unit: "ns" | "cycles" | "instructions" | "ticks";
	/** How the sources of a trace were placed on the axis, or empty. */
	axis: string;
	start: number;
	end: number;
	/** The name of the phase before the first mark. */
	firstPhase: string;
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
	/** The axis is the recording's own clock, which a selection needs. */
	selectable: Flag;
	threadSums?: ThreadSums;
	stackSums?: StackSums;
	/** The same with no callers, if some stacks were left out. */
	functionSums?: StackSums;
	lineSums?: SumsData<{ name: number; pid: number; shown: Flag; file?: string; line?: number;
		inlined?: string } | null>;
	regionSums?: SumsData<{ pid: number; region: string } | null>;
	/** The start, the end and the process of the regions' slowest instances. */
	slowest?: [number, number, number][];
}

/** The data of diff/html.c. */
interface DiffData {
	oldRuns: number;
	newRuns: number;
	overview: string;
	verdicts: { word: string; text: string; fails: Flag; undecided: Flag }[];
	warnings: string[];
	/** Why there is no flame graph, or empty. */
	noGraph: string;
	weight: string;
	estimate: Flag;
	/** Its caller's index or -1, its function, its own old and new cost, and their noise. */
	stacks: [number, string, number, number, number][];
	table: TableData;
}

// The rest is what the scripts pass to each other.

type Row = Record<string, Cell>;

interface Listing {
	columns: Column[];
	rows: Row[];
	leftOut: number;
	/** Some figures are estimates because the page's data is too coarse. */
	coarse?: boolean;
	note?: string;
}

/** Gives what a cell holds in place of its text, or null. */
type CellLinks = (row: Row, column: string, text: string) => (Node | string)[] | null;

interface Phase {
	name: string;
	start: number;
	end: number;
}

/** A series between two times. */
interface Reading {
	low: number;
	mean: number;
	high: number;
	/** The index of the point that has it. */
	highAt: number;
	count: number;
	time: number;
	/** An end of the range lies inside a point; inside that with the highest value. */
	split: boolean;
	splitHigh: boolean;
	/** Another point is as high, in the digits that the page keeps. */
	tied: boolean;
	/** It was absent for some of the time. */
	partial: boolean;
}

interface TreeNode {
	name: number;
	caller: TreeNode | null;
	callees: Map<number, TreeNode>;
	depth: number;
	self: Amounts;
	total: Amounts;
}

interface Tally {
	/** The first of its nodes. */
	node: TreeNode;
	self: Amounts;
	total: Amounts;
	/** How many of its nodes are on the stack, during the walk. */
	open: number;
}

/** Amounts are the old and the new. */
interface DiffNode {
	name: number;
	callees: DiffNode[];
	self: number[];
	total: number[];
	noise: number;
}

/** What a GraphCard draws. The functions take a frame's index. */
interface Picture {
	frames: Frame[];
	inverted: boolean;
	pruned: boolean;
	/** The page's data is too coarse to give some frame's width exactly. */
	coarse?: boolean;
	fill(index: number): string;
	describe(index: number): string;
	/** For the frame that has the whole width. */
	links?(index: number): (Node | string)[];
	note: (Node | string)[];
}

/** A part of the timeline. The times are those near the pointer, whose height is y. */
interface Strip {
	node: HTMLElement;
	draw(): void;
	describe(from: number, to: number, y: number): string[];
	pick?(from: number, to: number, y: number): void;
}

interface Layer {
	colour: string;
	/** Of the time of each column. */
	shares: Float64Array;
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

/** TypeScript 4.8 does not know it. */
declare class DecompressionStream extends TransformStream {
	constructor(format: "gzip");
}

declare class Dygraph {
	static Plotters: { linePlotter: (event: PlotterEvent) => void };
	constructor(parent: HTMLElement, data: unknown[], options: object);
	updateOptions(options: object): void;
	destroy(): void;
}
