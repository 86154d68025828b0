// SPDX-License-Identifier: GPL-2.0
// The report's tables: what each shows of a selection, and where its cells lead.
"use strict";

const FUNCTION_ROWS = 8;

/**
 * The true range of the slow instance that starts at a time.
 * @param {PageData} data
 * @param {number} start
 * @returns {[number, number] | undefined}
 */
function slowestAt({ slowest = [] }, start) {
	const found = slowest.find(([time]) => time === start);

	return found && [found[0], found[1]];
}

/**
 * @param {Row} row of the slowest instances or of the gaps
 * @param {string} unit
 */
function rowStart(row, unit) {
	return Math.round(unit === "ns" ? cellNumber(row.start_s) * 1e9 :
		cellNumber(row[`start_${unit}`]));
}

/**
 * @param {PageData} data
 * @param {Row} row of the slowest instances
 * @returns {[number, number]}
 */
function instanceRange(data, row) {
	const start = rowStart(row, data.unit);

	return slowestAt(data, start) ?? [start, start + cellNumber(row[`total_${data.unit}`])];
}

/**
 * @param {PageData} data
 * @returns {Listing}
 */
function gapListing({ gaps }) {
	const rows = gaps.lanes.flatMap(lane => lane.rows[0].map(span => ({
		name: lane.name.replace(/ gaps$/, ""),
		cause: spanLabel(gaps, span),
		start_s: numberCell(span[0] / 1e9, false, 9),
		duration_s: numberCell((span[1] - span[0]) / 1e9, span[3] > 1, 9),
	})));

	return lazyListing(rows, row => row, { name: "", cause: "", start_s: 0, duration_s: 0 },
		["name", "cause"]);
}

/**
 * Says why the profile's figures differ from those elsewhere on the page.
 * @param {Cut} cut
 */
function profileNote({ data, pid, whole }) {
	const hooks = cellNumber(data.facts.rows
		.find(([name]) => name === `hooks_${data.unit}`)?.[1]);

	if (data.sampled)
		return sentences(data.ofCommand && pid === null &&
			"Only the command's samples are here, while the tiles and plots are the " +
			"whole board's. Select another process to see its code.",
		!whole && "Each sample has its weight from the whole recording. The command " +
			"shares out the selection's own counts, so it may differ by about a sample. " +
			"What no sample caught is spread evenly over the time.");
	return sentences(data.twoProfiles && "These are the traced calls. For the samples, and " +
		"for a process that was not traced, make a report with --profile samples.",
	hooks && `The hooks' cost, ${quantity(hooks, data.unit)} in the whole ` +
		"recording, is taken off here but not in the timeline.",
	data.stackSums?.columns.includes("off_ns") &&
		"Time switched out is in the timeline's slices, but not in a function's time.");
}

/** The tables, by their views' names, and what they share. */
class Tables {
	/** @param {Page} page */
	constructor(page) {
		const { tables, facts } = page.data;

		this.page = page;
		/** @type {Map<string, Listing>} */
		this.whole = new Map();
		this.summaries = splitSummary({ columns: [], rows: [], leftOut: 0 });
		for (const table of tables) {
			const listing = listingOf(table);

			if (table.title !== "summary") {
				this.whole.set(table.title, listing);
				continue;
			}
			this.summaries = splitSummary(listing);
			this.whole.set("summary", this.summaries.summary);
			if (this.summaries.phases)
				this.whole.set("phases", this.summaries.phases);
		}
		this.whole.get("findings")?.rows.forEach((row, index) => row.index = index);
		if (page.data.unit === "ns")
			this.whole.set("gaps", gapListing(page.data));
		this.whole.set("recording", listingOf(facts));
	}

	/**
	 * The time that a row is about.
	 * @param {string} view
	 * @param {Row} row
	 * @returns {[number, number] | null}
	 */
	range(view, row) {
		const time = Math.round(cellNumber(row.time_s) * 1e9);

		if (view === "slowest")
			return instanceRange(this.page.data, row);
		if (view === "samples")
			return [time - Math.round(cellNumber(row.interval_s) * 1e9), time];
		return view === "phases" || view === "gaps" ? phaseRange(row) : null;
	}

	/**
	 * @param {string} view
	 * @param {Row} row
	 * @param {Cut} cut
	 */
	applies(view, row, cut) {
		const { findings, slowest = [] } = cut.data;
		const range = this.range(view, row);

		if (view === "findings")
			return findingApplies(cut, findings[cellNumber(row.index)]);
		return range !== null && cut.overlaps(...range) && (view !== "slowest" ||
			cut.pid === null || slowest.some(([start, , pid]) =>
				start === range[0] && pid === cut.pid));
	}

	/**
	 * @param {string} view
	 * @param {Cut} cut
	 * @returns {Listing & {scope: string}}
	 */
	listing(view, cut) {
		const whole = this.whole.get(view) ?? { columns: [], rows: [], leftOut: 0 };
		const selected = view === "summary" ? summaryOf(cut, this.summaries) :
			!cut.whole && selectedView(cut, view);

		if (cut.whole)
			return { ...whole, scope: cut.text() };
		if (selected)
			return { ...selected, scope: cut.text(view !== "summary" || !hasSamples(cut.data)) };
		if (["findings", "phases", "slowest", "gaps", "samples"].includes(view))
			return {
				...whole,
				rows: whole.rows.filter(row => this.applies(view, row, cut)),
				scope: `rows that reach into ${cut.text(/findings|slowest/.test(view))}`,
				note: view === "slowest" ? "These are the slowest of the whole recording." : "",
			};
		return { ...whole, scope: "the whole recording, not the selection" };
	}

	/**
	 * A listing with one row for each function or line. The view's own is not one if the
	 * report has --threads or --phases, or leaves that view out.
	 * @param {string} view
	 * @param {Cut} cut
	 */
	unsplit(view, cut) {
		const own = this.listing(view, cut);
		const fits = own.columns.some(({ name }) => name === "function") &&
			!own.columns.some(({ name }) => name === "thread" || name === "phase");

		return (!fits && selectedView(cut, view)) || own;
	}

	/**
	 * The links to a region's slowest instances.
	 * @param {Row} row
	 */
	slowestLinks({ region }) {
		const { page } = this;
		const length = { name: `total_${page.data.unit}`, numeric: true };

		return (this.whole.get("slowest")?.rows ?? [])
			.filter(row => row.region === region &&
				(page.cut.whole || this.applies("slowest", row, page.cut)))
			.flatMap(row => [page.rangeLink(sentences(
				cellText(row.instance) && `#${cellText(row.instance)}:`, shownCell(row, length)),
			() => instanceRange(page.data, row)), " "]);
	}

	/**
	 * @param {string} view
	 * @returns {CellLinks}
	 */
	links(view) {
		const { page } = this;
		const { data } = page;

		return (row, column, text) => {
			const pid = cellNumber(row.pid);
			const range = this.range(view, row);

			if (!data.selectable || data.end <= data.start)
				return null;
			if (column === "slowest")
				return this.slowestLinks(row);
			if (cellText(row[column]) === "")
				return null;
			if (column === "peak" || column === "peak_time_s")
				return [peakLink(page, row, text)];
			if (range && ["phase", "region", "cause", "time_s"].includes(column))
				return [page.rangeLink(text, () => range)];
			if (view === "findings" && column === "text")
				return [page.rangeLink(text, () =>
					findingRange(page, data.findings[cellNumber(row.index)]))];
			if (column === "function" || (column === "caller" && text !== "[none]"))
				return [page.functionLink(text, text,
					cellText(column === "caller" ? row.caller_module : row.module))];
			if (column === "process" && pid)
				return [link(text, () => {
					page.selectProcess(pid);
					goTo(part("header"));
				})];
			return null;
		};
	}

	/**
	 * @param {string} view
	 * @param {Listing} listing
	 * @param {Cut} cut
	 */
	note(view, { note, coarse }, cut) {
		const { data } = cut;
		const own = ["phases", "gaps", "recording", "trigger"].includes(view);

		return [sentences(note,
			CODE_VIEWS.includes(view) && profileNote(cut),
			/regions|slowest/.test(view) && data.unit === "ns" &&
				"The hooks' cost is taken off here but not in the timeline.",
			/processes|threads/.test(view) && data.stackSums && !data.sampled &&
				"These counts include the kernel and the hooks, so they exceed the functions'.",
			view === "summary" && data.ofCommand &&
				"These are the whole board's, but for the rows that start with command_."),
		...cut.whole || own ? [] : cut.remedy(view, Boolean(coarse))];
	}

	/**
	 * @param {string} view
	 * @param {...(Node | string)} tools
	 */
	addCard(view, ...tools) {
		const table = new Table(idOf(view), this.page.address, this.links(view));
		const scope = element("output", { className: "scope" });
		const note = element("p", { className: "note" });
		const slowest = view === "regions" && this.whole.has("slowest") ?
			[{ name: "slowest", numeric: false, shownOnly: true }] : [];
		const card = section(view[0].toUpperCase() + view.slice(1), scope, ...tools,
			table.search, table.save);

		card.append(table.node, note);
		this.page.watchCard(card, [], cut => {
			const listing = this.listing(view, cut);
			const { columns } = listing;

			scope.textContent = ["recording", "trigger"].includes(view) ? "" : listing.scope;
			note.replaceChildren(...this.note(view, listing, cut));
			table.show({ ...listing,
				columns: [...columns.slice(0, 3), ...slowest, ...columns.slice(3)] });
		});
	}

	/** The chosen function's share and source lines. The timeline shows where it ran. */
	addFunctionCard() {
		const { page } = this;
		const { address } = page;
		const table = new Table("function-lines", address, () => null, FUNCTION_ROWS);
		const title = element("h2", {});
		const share = element("p", { className: "detail" });
		const card = element("section", { id: "function", tabIndex: -1 },
			element("div", { className: "head" }, title, table.save,
				button("Close", () => address.go({ function: "", module: "" }))),
			share, table.node);

		part("main").append(card);
		page.watch(["function", "module"], cut => {
			card.hidden = !address.get("function");
			if (card.hidden)
				return;
			const chosen = (/** @type {Row} */ row) =>
				page.isChosen(cellText(row.function), cellText(row.module));
			const own = this.unsplit("functions", cut).rows.find(chosen);
			const lines = this.unsplit("lines", cut);
			const rows = lines.rows.filter(row => chosen(row) && row.file !== null);

			title.textContent = address.get("function");
			share.textContent = sentences(
				own ? `In ${cut.text()} it takes ${shownNumber(own.self_pct, "%")} itself, ` +
					`and ${shownNumber(own.total_pct, "%")} with its callees.` :
					`The table of functions has no row for it in ${cut.text()}.`,
				!page.data.sampled ? "Traced calls have no source lines, but samples do." :
					own && !rows.length && "No source line is known for it here. Compile it " +
					"with -g, and give --sysroot a folder with its debug file.");
			table.node.hidden = table.save.hidden = !rows.length;
			table.show({ ...lines, rows, columns: lines.columns.filter(({ name }) =>
				name !== "function" && name !== "module") });
		});
	}
}
