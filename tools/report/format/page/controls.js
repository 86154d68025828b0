// SPDX-License-Identifier: GPL-2.0
// The controls above the timeline. They do what its gestures do, for any way of input.
"use strict";

const CPU_KINDS = { "Per CPU": "cpu", "All CPUs": "all" };
const MAX_PHASE_CHOICES = 1000;

/**
 * @param {Page} page
 * @param {"from" | "to"} edge
 */
function timeBox(page, edge) {
	const { unit } = page.data;
	const input = element("input", { type: "text", size: 11, name: edge });

	input.onchange = () => {
		const range = { from: page.cut.from, to: page.cut.to, [edge]: parseTime(input.value, unit) };
		const from = Math.max(range.from, page.data.start);
		const to = Math.min(range.to, page.data.end);

		input.setCustomValidity(Number.isNaN(range[edge]) ?
			`Give a time, such as ${unit === "ns" ? "1.5 or 20ms" : "1500"}.` :
			from < to ? "" : "The range must end after it starts, inside the recording.");
		if (input.reportValidity())
			page.select(from, to);
	};
	page.watch([], cut => {
		input.value = timeArgument(cut[edge], unit);
		input.setCustomValidity("");
	});
	return element("label", {}, `${edge} `, input, unit === "ns" ? " s" : "");
}

/** @param {Page} page */
function phaseChooser(page) {
	const phases = page.phases.slice(0, MAX_PHASE_CHOICES);
	const select = element("select", { hidden: !phases.length }, new Option("Choose a phase"),
		...phases.map(({ name }) => new Option(name)));

	select.setAttribute("aria-label", "Phase");
	select.onchange = () => {
		const { start, end } = phases[select.selectedIndex - 1] ?? page.data;

		page.select(start, end);
	};
	page.watch([], cut => select.selectedIndex = cut.phase ? phases.indexOf(cut.phase) + 1 : 0);
	return select;
}

/** @param {Timeline} timeline */
function savePlots(timeline) {
	const suffix = timeline.data.unit === "ns" ? "s" : timeline.data.unit;
	const columns = [`start_${suffix}`, `end_${suffix}`, "track", "series", "unit", "mean", "min",
		"max"].map(name => ({ name, numeric: !["track", "series", "unit"].includes(name) }));

	saveCsv("timeline", columns, timeline.plots.flatMap(plot => plot.rows())
		.map(row => ({ ...row, [columns[0].name]: row.start, [columns[1].name]: row.end })));
}

/** @param {Timeline} timeline */
function timelineTools(timeline) {
	const { page, data } = timeline;
	const kinds = Object.entries(CPU_KINDS).filter(([, wanted]) =>
		data.tracks.some(({ kind }) => kind === wanted));
	const cpus = new Switcher(kinds.map(([label]) => label), label =>
		page.address.go({ cpus: Object.fromEntries(kinds)[label] }));

	page.address.watch(["cpus"], () =>
		cpus.press(kinds.find(([, kind]) => kind === timeline.cpuKind())?.[0] ?? ""));
	return [
		timeBox(page, "from"), timeBox(page, "to"), phaseChooser(page),
		element("span", { className: "switch" },
			button("\u2190", () => timeline.pan(-1), "Earlier"),
			button("\u2212", () => timeline.scale(2), "Zoom out"),
			button("+", () => timeline.scale(0.5), "Zoom in"),
			button("\u2192", () => timeline.pan(1), "Later")),
		cpus.node,
		...data.tracks.length ? [button("Save CSV", () => savePlots(timeline))] : [],
	];
}

/**
 * A box to tick for each series.
 * @param {Timeline} timeline
 */
function seriesChooser(timeline) {
	const { address } = timeline.page;
	const names = new Set(timeline.data.tracks.flatMap(track =>
		track.series.map(series => series.name)));
	const boxes = [...names].map(name => element("input", {
		type: "checkbox",
		name,
		onchange: () => {
			const plotted = new Set(timeline.plotted());

			if (!plotted.delete(name))
				plotted.add(name);
			// No name holds a newline. One alone stands for no plot.
			address.go({ plots: [...plotted].filter(Boolean).join("\n") || "\n" });
		},
	}));

	address.watch(["plots"], () =>
		boxes.forEach(box => box.checked = timeline.plotted().includes(box.name)));
	return element("details", { className: "note", hidden: !names.size },
		element("summary", {}, "Choose plots"), element("div", { className: "chooser" },
			...boxes.map(box => element("label", {}, box, box.name))));
}

/** @param {PageData} data */
function timelineNote({ tracks, gaps, regions, calls, axis, trigger, threadSums }) {
	const joined = Math.max(1, ...tracks.map(track => track.samplesPerPoint));
	const leftOut = gaps.leftOut + regions.leftOut + calls.leftOut;

	return sentences(
		"Drag to select a range, or click a phase, a slice or a process.",
		"Shift-drag pans, and a double-click selects all. Keys: + and - zoom, the arrows pan,",
		"0 selects all, and Shift with an arrow reads values.",
		axis && `Note: ${axis}.`,
		tracks.length && "A line is a mean; its band runs from the lowest sample to the highest.",
		threadSums && tracks.length && "Plots are the whole board's, whichever process is selected.",
		joined > 1 && `A point stands for up to ${grouped(joined)} samples: cut with --from ` +
			"and --to for more detail.",
		trigger && "The red line is the trigger.",
		gaps.names.length && "A bar in a line's colour marks a gap in that line. A pale bar " +
			"marks a mean over samples that were missed or lost, or that the cut splits.",
		leftOut && `The timeline leaves out ${grouped(leftOut)} ${noun(leftOut, "slices")} of ` +
			"further lanes or deeper levels; --format perfetto has them all.");
}
