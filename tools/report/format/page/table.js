// SPDX-License-Identifier: GPL-2.0
// A table that sorts, filters and saves. The address keeps its order and its filter.
"use strict";

const FIRST_ROWS = 20;
const MAX_INDENT = 32;
const COLLATOR = new Intl.Collator("en", { numeric: true });

/**
 * @param {TableData} table
 * @returns {Listing}
 */
function listingOf({ columns, rows, leftOut }) {
	return {
		columns,
		rows: rows.map(cells => {
			/** @type {Row} */
			const row = {};

			columns.forEach(({ name }, i) => row[name] = cells[i]);
			return row;
		}),
		leftOut,
	};
}

/**
 * The collator compares decimal numbers by value, so addresses are made decimal.
 * @param {Cell} cell
 */
function sortText(cell) {
	return cellText(cell).replace(/0x[\da-f]+/gi, hex => `0x${BigInt(hex)}`);
}

/**
 * Absent values go last, in either direction.
 * @param {Row[]} rows
 * @param {Column} column
 * @param {boolean} falling
 */
function sortedRows(rows, { name, numeric }, falling) {
	return rows.map(row => ({
		row,
		absent: cellText(row[name]) === "",
		value: numeric ? cellNumber(row[name]) : 0,
		text: sortText(row[name]),
	})).sort((a, b) => Number(a.absent) - Number(b.absent) ||
		(a.value - b.value || COLLATOR.compare(a.text, b.text)) * (falling ? -1 : 1))
		.map(({ row }) => row);
}

class Table {
	/**
	 * @param {string} id
	 * @param {Address} address
	 * @param {CellLinks} [links]
	 * @param {number} [firstRows]
	 */
	constructor(id, address, links = () => null, firstRows = FIRST_ROWS) {
		this.id = id;
		this.address = address;
		this.links = links;
		this.limit = firstRows;
		/** @type {Listing} */
		this.listing = { columns: [], rows: [], leftOut: 0 };
		/** @type {Column[]} */
		this.columns = [];
		/** @type {WeakMap<Row, string>} */
		this.texts = new WeakMap();
		this.head = element("tr", {});
		this.body = element("tbody", {});
		this.count = element("span", {});
		this.meanings = element("dl", {});
		this.explanation = element("details", { className: "note" },
			element("summary", {}, "What the columns mean"), this.meanings);
		this.more = button("Show more", () => {
			this.limit *= 5;
			this.drawRows();
		});
		this.search = searchBox("Filter rows", address, `filter.${id}`);
		this.save = button("Save CSV", () => saveCsv(
			id + (this.listing.leftOut ? `-first-${this.listing.rows.length}` : ""),
			this.listing.columns.filter(({ shownOnly }) => !shownOnly), this.sorted()));
		this.node = element("div", {},
			element("div", { className: "scroll", tabIndex: 0 },
				element("table", {}, element("thead", {}, this.head), this.body)),
			element("p", { className: "note" }, this.count, this.more),
			this.explanation);
		address.watch([`sort.${id}`, `filter.${id}`], () => this.drawRows());
	}

	/** @param {Listing} listing */
	show(listing) {
		const columns = columnOrder(listing.columns).map(i => listing.columns[i]);

		this.listing = listing;
		this.search.hidden = listing.rows.length <= FIRST_ROWS / 2 && !this.search.value;
		if (JSON.stringify(columns) !== JSON.stringify(this.columns)) {
			this.columns = columns;
			this.drawHead();
		}
		this.drawRows();
	}

	drawHead() {
		const explained = this.columns.filter(meaningOf);

		this.head.replaceChildren(...this.columns.map(column => {
			const node = element("th", {
				className: column.numeric ? "number" : "text",
				scope: "col",
				title: sentences(`${column.name}:`, meaningOf(column) || "click to sort"),
			}, link(headingOf(column.name), () => this.sortBy(column)));

			node.dataset.name = column.name;
			return node;
		}));
		this.meanings.replaceChildren(...explained.flatMap(column => [
			element("dt", {}, headingOf(column.name)),
			element("dd", {}, meaningOf(column))]));
		this.explanation.hidden = !explained.length;
	}

	/**
	 * The first click sorts numbers falling and text rising. The third restores the
	 * view's own order, which a tree needs.
	 * @param {Column} column
	 */
	sortBy({ name, numeric }) {
		const key = `sort.${this.id}`;
		const orders = numeric ? [`-${name}`, name, ""] : [name, `-${name}`, ""];

		this.address.replace({
			[key]: orders[(orders.indexOf(this.address.get(key)) + 1) % orders.length],
		});
	}

	order() {
		const text = this.address.get(`sort.${this.id}`);
		const column = this.columns.find(({ name }) => [name, `-${name}`].includes(text));

		return { column, falling: column?.name !== text };
	}

	sorted() {
		const { column, falling } = this.order();

		return column ? sortedRows(this.listing.rows, column, falling) : this.listing.rows;
	}

	/**
	 * A filter finds a number as it is shown, and also with all its digits.
	 * @param {Row} row
	 */
	textOf(row) {
		if (!this.texts.has(row))
			this.texts.set(row, this.columns.map(column =>
				`${shownCell(row, column)}\n${cellText(row[column.name])}`)
				.join("\n").toLowerCase());
		return this.texts.get(row) ?? "";
	}

	/**
	 * @param {Row} row
	 * @param {Column} column
	 */
	cell(row, column) {
		const { name, numeric } = column;
		const cell = row[name];
		const text = shownCell(row, column);
		const node = element("td", { className: numeric ? "number" : "text" },
			...this.links(row, name, text) ?? [text]);

		if (cell && (name === "self_pct" || name === "total_pct")) {
			node.classList.add("share");
			node.style.setProperty("--share", `${cellNumber(cell)}%`);
		}
		if (name === "function" && this.id === "tree" && !this.order().column)
			node.style.setProperty("--depth",
				String(Math.min(cellNumber(row.depth), MAX_INDENT)));
		if (cell === null)
			node.classList.add("absent");
		if (numeric || text.length > 30)
			node.title = cell === null ? "not measured" :
				sentences(cellText(cell), Array.isArray(cell) && "(an estimate)");
		return node;
	}

	drawRows() {
		const { leftOut } = this.listing;
		const { column: sortedBy, falling } = this.order();
		const filter = this.address.get(`filter.${this.id}`).trim().toLowerCase()
			.replace(/(\d) ?us$/, "$1 \u00b5s");
		const rows = this.sorted().filter(row => !filter || this.textOf(row).includes(filter));
		const shown = rows.slice(0, this.limit);

		this.columns.forEach((column, i) => this.head.children[i].setAttribute("aria-sort",
			column !== sortedBy ? "none" : falling ? "descending" : "ascending"));
		this.body.replaceChildren(...shown.map(row => element("tr", {},
			...this.columns.map(column => this.cell(row, column)))));
		this.count.textContent = sentences(
			(shown.length < rows.length || filter) &&
				`${grouped(shown.length)} of ${grouped(rows.length)} ` +
				`${filter ? "matching " : ""}${noun(rows.length, "rows")}.`,
			!rows.length && !filter && "No rows.",
			leftOut && `This page leaves out ${grouped(leftOut)} more ${noun(leftOut, "rows")}; ` +
				"--format csv has them all.");
		this.more.hidden = shown.length === rows.length;
	}
}
