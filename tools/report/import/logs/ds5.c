// SPDX-License-Identifier: GPL-2.0
/*
 * Arm DS-5's trace report: a row for each instruction, under a header that
 * names the columns. With no header they are address, opcode and detail.
 */
#include <string.h>

#include "report/import/logs/logs.h"
#include "report/util/mnemonic.h"

#define MAX_CELLS 32

enum field {
	TYPE,
	ADDRESS,
	OPCODE,
	CYCLES,
	DETAIL,
	FUNCTION,
	FAILED,
	FIELDS
};

struct ds5 {
	struct input *in;
	struct itrace trace;
	struct flow *flow; /* from the first instruction on */
	char separator; /* 0 until the columns are known */
	int column[FIELDS]; /* -1 if there is none */
	int least_cells; /* of a whole instruction row */
	const char *name; /* from the last Function row */
	uint64_t cycles; /* of all rows */
	uint64_t plain, plain_timed; /* rows that do not branch */
	bool late_cycles;
};

/* Ends the quoted cell at @text, and returns what follows its last quote. */
static char *unquote(char *text)
{
	char *to = text++;

	while (*text && (*text != '"' || text[1] == '"')) {
		text += *text == '"';
		*to++ = *text++;
	}
	*to = '\0';
	return *text ? text + 1 : text;
}

static int split(char *line, char separator, char **cells)
{
	int count = 0;

	while (count < MAX_CELLS) {
		while (*line == ' ')
			line++;
		cells[count++] = line;
		if (*line == '"')
			line = unquote(line);
		line = strchrnul(line, separator);
		if (!*line)
			break;
		*line++ = '\0';
	}
	return count;
}

/* "S:0xC002115C", "EL1N:0x...", or a bare address; or "?" for the number. */
static const char *address_text(const char *cell)
{
	const char *colon = strchr(cell, ':');

	return colon ? colon + 1 : cell;
}

static bool is_whole(const char *end)
{
	return end && !*skip_blanks(end);
}

static bool find_header(struct ds5 *ds5, char *line)
{
	static const char *const names[FIELDS] = {
		"record type",
		"address",
		"opcode",
		"cycles",
		"detail",
		"function",
		"condition failure",
	};
	char *cells[MAX_CELLS], separator = '\t';
	int count;

	if (!strchr(line, separator))
		separator = line[strcspn(line, ",;|")] ?: separator;
	count = split(line, separator, cells);
	for (int field = 0; field < FIELDS; field++) {
		ds5->column[field] = -1;
		for (int i = count - 1; i >= 0; i--) {
			const char *name = peemu_trim_spaces(cells[i]);

			if (field == OPCODE ? !!strcasestr(name, names[field]) :
					      !strcasecmp(name, names[field]))
				ds5->column[field] = i;
		}
		if (field <= DETAIL && ds5->column[field] >= ds5->least_cells)
			ds5->least_cells = ds5->column[field] + 1;
	}
	if (ds5->column[ADDRESS] >= 0 &&
	    (ds5->column[CYCLES] >= 0 || ds5->column[OPCODE] >= 0))
		ds5->separator = separator;
	else
		ds5->least_cells = 0;
	return ds5->separator;
}

/* Returns whether @line is the first row of a report that has no header. */
static bool find_columns(struct ds5 *ds5, char *line)
{
	static const int bare[FIELDS] = { -1, 0, 1, -1, 2, -1, -1 };
	const char *start = skip_blanks(line);
	const char *end = start + strcspn(start, ":\t,; ");
	uint64_t address;

	end = *end == ':' && !strncasecmp(end, ":0x", 3) ?
		      scan_hex(end + 1, &address) :
		      NULL;
	end = end ? end + strspn(end, " \"") : "";
	if (!*end || !strchr("\t,;|", *end)) {
		find_header(ds5, line);
		return false;
	}
	memcpy(ds5->column, bare, sizeof(bare));
	ds5->least_cells = 3;
	ds5->separator = *end;
	return true;
}

bool is_ds5(char *head)
{
	struct ds5 ds5 = {};
	char *line;

	while (!ds5.separator && (line = strsep(&head, "\r\n")))
		find_columns(&ds5, line + strspn(line, UTF8_BOM));
	return ds5.separator;
}

/* "memcpy + 0x1c" is in memcpy; "<Unknown>" is no name. */
static const char *function_name(char *cell)
{
	char *offset = strstr(cell, " + 0x") ?: strstr(cell, "+0x");

	if (offset)
		*offset = '\0';
	cell = peemu_trim_spaces(cell);
	return *cell && strcasecmp(cell, "<unknown>") ? cell : NULL;
}

/* DS-5 pads a mnemonic to a column's width. */
static char *keep_detail(struct import *im, char *detail)
{
	char *operands = detail + strcspn(detail, " ");

	return peemu_trim_spaces(pool_printf(&im->pool, "%.*s %s",
					     (int)(operands - detail), detail,
					     skip_blanks(operands)));
}

/* Branches are found by their text, as DS-5 does not name the instruction set. */
static const enum transfer transfers[] = {
	[BRANCH_NONE] = FLOW_ON,	   [BRANCH_JUMP] = FLOW_JUMP,
	[BRANCH_INDIRECT] = FLOW_INDIRECT, [BRANCH_CALL] = FLOW_CALL,
	[BRANCH_RETURN] = FLOW_RETURN,
};

static void fill_block(struct ds5 *ds5, struct code_block *block, char **row,
		       size_t opcode_digits)
{
	struct import *im = ds5->trace.import;
	const char *name = function_name(row[FUNCTION]) ?: ds5->name;
	uint64_t limit;

	block->count = 1;
	block->opcode = block->tag;
	/* A spreadsheet drops leading zeros; 32-bit Thumb has none. */
	block->opcode_size = opcode_digits > 4 ? 4 : opcode_digits ? 2 : 0;
	block->end = block->address + block->opcode_size;
	block->transfer = FLOW_UNKNOWN;
	if (*row[DETAIL]) {
		block->text = keep_detail(im, row[DETAIL]);
		if (block->opcode_size)
			block->transfer =
				transfers[mnemonic_branch(block->text)];
	}
	block->symbol = layout_find(im->layout, block->address, &limit);
	if (!block->symbol && name)
		block->symbol = itrace_symbol(&ds5->trace, block->address,
					      name);
}

static void open_flow(struct ds5 *ds5, char **row)
{
	bool blind = !*row[DETAIL] || !*row[OPCODE];

	ds5->trace.format.has_cycles = *row[CYCLES];
	ds5->flow = flow_open(&ds5->trace, "trace", 0,
			      blind && !ds5->trace.import->layout->nr_symbols ?
				      REC_STREAM_NO_CALLS :
				      0);
}

static int read_cycles(struct ds5 *ds5, const char *cell, uint64_t *cycles)
{
	*cycles = 0;
	if (*cell && !is_whole(scan_decimal(cell, cycles)))
		return input_fail(ds5->in, "'%.40s' is not a count of cycles",
				  cell);
	if (*cycles > MAX_TEXT_CYCLES - ds5->cycles)
		return input_fail(ds5->in,
				  "the cycles add up to over 2^48; is this column a time stamp?");
	ds5->cycles += *cycles;
	return 0;
}

static int run_instruction(struct ds5 *ds5, char **row, uint64_t address,
			   uint64_t cycles)
{
	const char *digits = row[OPCODE], *end;
	enum transfer transfer;
	struct code_block *block;
	uint64_t opcode = 0;

	digits += *digits == '0' && (digits[1] | 0x20) == 'x' ? 2 : 0;
	end = *digits ? scan_hex(digits, &opcode) : digits;
	if (!is_whole(end) || opcode > UINT32_MAX)
		return input_fail(ds5->in, "'%.40s' is not an opcode",
				  row[OPCODE]);
	block = itrace_block(&ds5->trace, address, opcode);
	if (!block)
		return -1;
	if (!block->count)
		fill_block(ds5, block, row, end - digits);
	transfer = block->transfer;
	if (transfer == FLOW_ON || transfer == FLOW_UNKNOWN) {
		ds5->plain++;
		ds5->plain_timed += cycles > 0;
	}
	ds5->trace.decoding.ranges += transfer != FLOW_ON;
	if ((*row[FAILED] | 0x20) == 'f' && starts_with(row[FAILED], "fail"))
		transfer = FLOW_ON;
	flow_run(ds5->flow, block, cycles, TIMING_EXACT, transfer);
	return 0;
}

static int read_instruction(struct ds5 *ds5, char **row, int count)
{
	const char *text = address_text(row[ADDRESS]);
	uint64_t address = TRACE_NOWHERE, cycles;

	if (count < ds5->least_cells)
		return input_fail(ds5->in,
				  "the row has %d %s, not %d; is the file cut short?",
				  count, plural(count, "column", "columns"),
				  ds5->least_cells);
	if (*text != '?' && !is_whole(scan_hex(text, &address)))
		return input_fail(ds5->in, "'%.40s' is not an address",
				  row[ADDRESS]);
	if (read_cycles(ds5, row[CYCLES], &cycles))
		return -1;
	if (!ds5->flow)
		open_flow(ds5, row);
	ds5->late_cycles |= cycles && !ds5->trace.format.has_cycles;
	if (*text != '?' && !strchr(row[OPCODE], '?'))
		return run_instruction(ds5, row, address, cycles);
	ds5->trace.decoding.undecoded_cycles += cycles;
	flow_wait(ds5->flow, cycles);
	flow_undecoded(ds5->flow, address);
	return 0;
}

/* Reads a row that is an event of the trace, such as an exception. */
static int read_event(struct ds5 *ds5, char **row)
{
	const char *detail = row[DETAIL];
	uint64_t cycles;

	if (read_cycles(ds5, row[CYCLES], &cycles))
		return -1;
	ds5->trace.decoding.untraced_cycles += cycles;
	if (!ds5->flow)
		return 0;
	flow_wait(ds5->flow, cycles);
	if (starts_with(detail, "return from exception"))
		flow_exception_return(ds5->flow);
	else if (starts_with(detail, "exception") ||
		 starts_with(row[TYPE], "exception"))
		flow_exception(ds5->flow, TRACE_NOWHERE);
	else if (starts_with(detail, "exit from debug"))
		flow_debug_exit(ds5->flow);
	else if (starts_with(detail, "tracing") ||
		 starts_with(detail, "debug stop"))
		flow_gap(ds5->flow);
	if (strcasestr(detail, "overflow")) {
		ds5->trace.decoding.overflows++;
		flow_reset(ds5->flow);
	}
	return 0;
}

static int read_function(struct ds5 *ds5, char **row)
{
	const char *name = function_name(row[DETAIL]);

	ds5->name = name ? itrace_name(&ds5->trace, name) : NULL;
	return 0;
}

/* Warns if the row's last cell may be truncated, and affects a count. */
static void check_last_cell(struct ds5 *ds5, char **row, char *cell, int count)
{
	if (count < ds5->least_cells || cell == row[ADDRESS] ||
	    cell == row[OPCODE] || cell == row[CYCLES] ||
	    cell == row[FUNCTION] || cell == row[FAILED])
		input_doubt_end(ds5->in, cell, cell + strlen(cell));
}

static int read_row(struct ds5 *ds5, char *line)
{
	char *cells[MAX_CELLS], *row[FIELDS], empty[] = "";
	int count = split(line, ds5->separator, cells);

	for (int i = 0; i < FIELDS; i++)
		row[i] = ds5->column[i] >= 0 && ds5->column[i] < count ?
				 cells[ds5->column[i]] :
				 empty;
	if (ds5->in->open_end && (count > 1 || *cells[0]))
		check_last_cell(ds5, row, cells[count - 1], count);
	if (starts_with(row[TYPE], "instruction"))
		return read_instruction(ds5, row, count);
	/* Reports that were joined repeat the header. */
	if (starts_with(row[ADDRESS], "address"))
		return 0;
	if (starts_with(row[TYPE], "function"))
		return read_function(ds5, row);
	if (!*row[ADDRESS] || (*row[TYPE] && !*row[OPCODE]))
		return read_event(ds5, row);
	if (*row[OPCODE] || *row[CYCLES])
		return read_instruction(ds5, row, count);
	if (count < ds5->least_cells && strcasestr(row[ADDRESS], ":0"))
		return read_instruction(ds5, row, count);
	return read_function(ds5, row);
}

void import_ds5(struct input *in)
{
	struct import *im = in->import;
	struct ds5 ds5 = { .in = in };
	char *line;

	itrace_init(&ds5.trace, im, "DS-5 trace report");
	ds5.trace.format.has_gaps = true;
	while ((line = input_line(in))) {
		if (ds5.separator || find_columns(&ds5, line))
			read_row(&ds5, line);
	}
	if (ds5.flow)
		flow_close(ds5.flow);
	if (!ds5.separator)
		import_fail(im,
			    "%s: no header names the columns Address and Cycles, and no row starts like 'S:0x80000554'",
			    in->path);
	if (!ds5.trace.flows.instructions)
		import_fail(im, "%s: the report has no decoded instruction",
			    in->path);
	if (ds5.late_cycles)
		import_warn(im,
			    "cycles are left out, since the first instruction has none");
	/* For PTM, DS-5 gives a whole run's cycles to the branch at its end. */
	ds5.trace.format.untimed = ds5.plain_timed < ds5.plain / 20;
	itrace_finish(&ds5.trace);
}
