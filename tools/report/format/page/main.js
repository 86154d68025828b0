// SPDX-License-Identifier: GPL-2.0
// Puts the report's page together. cut.js has the selection, from which header.js,
// timeline.js, graphs.js and tables.js each draw their part.
"use strict";

(async () => {
	/** @type {PageData} */
	const data = await readData();

	data.tracks.sort((a, b) => COLLATOR.compare(a.name, b.name));
	const page = new Page(data);
	const tables = new Tables(page);
	const { trigger } = data;

	document.title = `${data.title} \u2013 peemuperf`;
	selectionBar(page);
	header(page, tables.summaries);
	// A capture opens on the stack of its trigger, with the lateness just below.
	if (tables.whole.has("trigger"))
		tables.addCard("trigger", ...trigger ?
			[page.rangeLink("Show it on the timeline", () => page.around(...trigger))] : []);
	tables.addFunctionCard();
	if (data.end > data.start)
		new Timeline(page).show();
	if (data.graphs.length) {
		addGraphCard(page, "Flame graph", "Each function stands on its caller.", 0);
		addGraphCard(page, "Callers graph", "Each function's own share, above its callers.", 1);
	}
	for (const [view, { rows }] of tables.whole) {
		if (rows.length && view !== "trigger")
			tables.addCard(view);
	}
	followBar();
})();
