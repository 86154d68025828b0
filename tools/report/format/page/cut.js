// SPDX-License-Identifier: GPL-2.0
// The selection: a range of time and perhaps a process, as --from, --to and --process
// make one. It drives the whole page.
"use strict";

const CUT_KEYS = ["from", "to", "process"];
/** A single sample is shown with so many neighbours on each side. */
const CUT_NEIGHBOURS = 5;
/** An ID has several names if it is used again. */
const MAX_PROCESS_NAMES = 3;
const CODE_VIEWS = ["functions", "modules", "callers", "tree", "lines", "instructions"];

/** @param {string} word */
function shellWord(word) {
	return /^[\w.,:@%+=/][\w.,:@%+=/-]*$/.test(word) ? word :
		`'${word.replace(/^-/, "./-").replace(/'/g, "'\\''")}'`;
}

/**
 * A time as the address and the command take it.
 * @param {number} time
 * @param {string} unit
 */
function timeArgument(time, unit) {
	return unit === "ns" ? (time / 1e9).toFixed(9).replace(/\.?0+$/, "") : String(time);
}

/**
 * @param {string} text
 * @param {string} unit
 */
function parseTime(text, unit) {
	const [, digits, suffix = "s"] = /^(.*?\d\.?)\s*(s|ms|us|\u00b5s|ns)?$/i
		.exec(text.trim().replace(/\u00b5/, "u")) ?? [];
	const power = ["ns", "us", "ms", "s"].indexOf(suffix.toLowerCase());

	return Math.round(Number(digits) * (unit === "ns" ? 1000 ** power : 1));
}

/**
 * The time from each mark to the next. Marks that were joined have a phase between them.
 * @param {PageData} data
 * @returns {Phase[]}
 */
function phasesOf({ marks, start, end, firstPhase }) {
	const all = marks.lanes.find(({ name }) => name === "marks")?.rows[0] ?? [];
	const phases = all.map((span, i) => ({
		start: Math.max(span[0], start),
		end: all[i + 1]?.[0] ?? end,
		name: spanLabel(marks, span),
	}));

	if (all.length || firstPhase !== "[start]")
		phases.unshift({ start, end: all[0]?.[0] ?? end, name: firstPhase });
	return phases.filter(phase => phase.end > phase.start);
}

class Cut {
	/**
	 * A range that makes no sense, as from a link that was cut short, selects all.
	 * @param {Page} page
	 */
	constructor({ data, address, phases }) {
		/**
		 * @param {string} key
		 * @param {number} otherwise
		 */
		const edge = (key, otherwise) => {
			const time = parseTime(address.get(key), data.unit);

			return Number.isNaN(time) ? otherwise : clamp(time, data.start, data.end);
		};
		const [from, to] = [edge("from", data.start), edge("to", data.end)];
		const process = address.get("process");

		this.data = data;
		this.from = from < to ? from : data.start;
		this.to = from < to ? to : data.end;
		this.pid = /^\d+$/.test(process) ? Number(process) : null;
		this.ranged = this.from > data.start || this.to < data.end;
		/** The views' own tables and graphs apply. */
		this.whole = !data.selectable || (!this.ranged && this.pid === null);
		this.phase = phases.find(({ start, end }) => start === this.from && end === this.to);
		/** @type {Map<string, unknown>} */
		this.results = new Map();
	}

	/**
	 * Works something out once, for all the parts of the page that need it.
	 * @template T
	 * @param {string} name
	 * @param {() => T} work
	 */
	once(name, work) {
		return /** @type {T} */ (obtain(this.results, name, work));
	}

	/**
	 * @param {number} start
	 * @param {number} end
	 */
	overlaps(start, end) {
		return start < this.to && end > this.from;
	}

	/** @param {number} pid */
	has(pid) {
		return this.pid === null || pid === this.pid;
	}

	rangeText() {
		const { unit } = this.data;
		const step = (this.to - this.from) / 1000;

		return `${instant(this.from, step, unit)} to ${instant(this.to, step, unit)}` +
			(unit === "ns" ? "" : ` ${unit}`);
	}

	/** Each process that had the ID, by the last name that it took before the range ends. */
	processText() {
		const names = new Map(this.data.threadSums?.keys
			.flatMap(key => key?.pid === this.pid && key.since < this.to ? key : [])
			.sort((a, b) => a.since - b.since).map(key => [key.processId, key.process]));

		return sentences("process", [...names.values()].slice(-MAX_PROCESS_NAMES).join(", then "),
			`(${this.pid})`);
	}

	/**
	 * Says what a part of the page shows.
	 * @param {boolean} [byProcess] whether that part can show one process
	 */
	text(byProcess = true) {
		if (this.whole)
			return this.data.cut ? "the whole report" : "the whole recording";
		return [
			this.ranged ? this.rangeText() : "all of the time",
			this.ranged && this.phase && `phase ${this.phase.name}`,
			this.pid !== null && (byProcess ? this.processText() : "every process"),
		].filter(Boolean).join(", ");
	}

	/**
	 * The command that gives a view of this selection from the recording.
	 * @param {string} view
	 * @param {string} weight
	 */
	command(view, weight) {
		const { data } = this;
		const graph = /flame|icicle/.test(view);
		const ofCode = graph || CODE_VIEWS.includes(view);
		const process = String(this.pid ?? data.process);
		// The summary takes --process only as a part of a page.
		const asPage = view === "summary" && process && !hasSamples(data);

		return sentences("peemu report", shellWord(data.title),
			...data.sysroots.map(folder => `--sysroot ${shellWord(folder)}`),
			(this.ranged || data.cut) && `--from ${timeArgument(this.from, data.unit)} ` +
				`--to ${timeArgument(this.to, data.unit)}`,
			process && (asPage || !/summary|findings|samples|mix/.test(view)) &&
				`--process ${shellWord(process)}`,
			/summary|samples/.test(view) && data.perCpu && "-A",
			ofCode && data.wholeBoard && "-a",
			ofCode && data.twoProfiles && `--profile ${data.sampled ? "samples" : "calls"}`,
			graph ? `--format ${view}` : `--view ${view}`,
			ofCode && weight && (graph || weight.toLowerCase() !== "calls") &&
				`--weight ${shellWord(weight)}`,
			asPage && "-o summary.html");
	}

	/**
	 * A sentence that says how to get a view exactly.
	 * @param {string} view
	 * @param {boolean} coarse the page's data was too coarse for some figure
	 */
	remedy(view, coarse, weight = this.data.rankedBy) {
		return [coarse ? " The page's data is too coarse here, so ~ marks estimates. " +
			"For the recording's own figures: " : " From the recording: ",
		element("code", {}, this.command(view, weight))];
	}
}

/** What all parts of the page share. */
class Page {
	/** @param {PageData} data */
	constructor(data) {
		this.data = data;
		this.address = new Address();
		this.redraws = new RedrawQueue();
		this.phases = phasesOf(data);
		this.cut = new Cut(this);
		// This watcher is the first, so the others see the new selection.
		this.address.watch(CUT_KEYS, () => this.cut = new Cut(this));
	}

	/**
	 * @param {string[]} keys of the address, beside those of the selection
	 * @param {(cut: Cut) => void} draw
	 */
	watch(keys, draw) {
		this.address.watch([...CUT_KEYS, ...keys], () => draw(this.cut));
	}

	/**
	 * As watch(), for a card that can wait while it is out of view.
	 * @param {HTMLElement} card
	 * @param {string[]} keys
	 * @param {(cut: Cut) => void} draw
	 */
	watchCard(card, keys, draw) {
		this.watch(keys, cut => this.redraws.add(card, () => draw(cut)));
	}

	/**
	 * @param {number} from
	 * @param {number} to
	 */
	select(from, to) {
		const { start, end, unit } = this.data;
		const all = from <= start && to >= end;
		const text = (/** @type {number} */ time) =>
			all ? "" : timeArgument(Math.round(clamp(time, start, end)), unit);

		this.address.go({ from: text(from), to: text(to) });
	}

	/** @param {number} pid */
	selectProcess(pid) {
		this.address.go({ process: pid === this.cut.pid ? "" : String(pid) });
	}

	/**
	 * A range with the samples around it, since one sample alone is a flat line.
	 * @param {number} from
	 * @param {number} to
	 * @returns {[number, number]}
	 */
	around(from, to) {
		const track = totalTracks(this.data)[0];

		if (!track)
			return [from, to];
		const { start, end } = track;
		const first = bisect(end.length, i => end[i] > Math.min(from, to - 1));
		const last = bisect(end.length, i => end[i] >= to);

		return [start[clamp(first - CUT_NEIGHBOURS, 0, end.length - 1)],
			end[Math.min(last + CUT_NEIGHBOURS, end.length - 1)]];
	}

	/**
	 * A link that selects a range, and goes to the timeline.
	 * @param {string} label
	 * @param {() => [number, number]} range
	 */
	rangeLink(label, range) {
		return link(label, () => {
			this.select(...range());
			goTo(document.querySelector("#timeline") ?? part("header"));
		});
	}

	/**
	 * A link that shows where a function ran, and its source lines.
	 * @param {string} label
	 * @param {string} name
	 * @param {string} module
	 */
	functionLink(label, name, module) {
		return link(label, () => {
			this.address.go({ function: name, module });
			goTo(part("#function"));
		});
	}

	/**
	 * Whether the address names this function.
	 * @param {string} name
	 * @param {string} module
	 */
	isChosen(name, module) {
		return name === this.address.get("function") &&
			["", module].includes(this.address.get("module"));
	}
}
