// SPDX-License-Identifier: GPL-2.0
/*
 * A memory dump is raw bytes, or Code Composer's text: a header, then values.
 *
 *	1651 FORMAT ADDRESS PAGE COUNT [STYLE]
 *	0x00000002
 */
#include <endian.h>
#include <string.h>

#include "report/import/logs/elemlog.h"

#define CCS_MAGIC "1651"
#define NARROW_RECORD 16
#define WORD_DECIMALS 10
#define SEPARATORS " \t,;\""

enum ccs_format {
	CCS_HEX = 1,
	CCS_INTEGER,
	CCS_LONG,
	CCS_STYLED = 9
};

static uint32_t word_at(const uint8_t *bytes, bool big_endian)
{
	uint32_t word;

	memcpy(&word, bytes, sizeof(word));
	return big_endian ? be32toh(word) : le32toh(word);
}

static uint64_t pointer_at(const uint8_t *bytes, bool big_endian)
{
	uint64_t pointer;

	memcpy(&pointer, bytes, sizeof(pointer));
	return big_endian ? be64toh(pointer) : le64toh(pointer);
}

/* A raw log starts with a 32-bit kind of at most 3, which text never does. */
bool is_elemlog_raw(const char *head, size_t size)
{
	const uint8_t *bytes = (const uint8_t *)head;

	return size >= sizeof(uint32_t) &&
	       (word_at(bytes, false) <= ELEMLOG_SWITCH ||
		word_at(bytes, true) <= ELEMLOG_SWITCH);
}

/* Looks for Code Composer's header, or a value that is a kind of record. */
bool is_elemlog_text(char *head)
{
	uint64_t value;
	char *line;

	while ((line = strsep(&head, "\r\n"))) {
		line += strspn(line, UTF8_BOM SEPARATORS);
		line = scan_hex(line, &value);
		if (!line || !strchr(SEPARATORS, *line))
			continue;
		line += strspn(line, SEPARATORS);
		if (value == 0x1651 || (value <= ELEMLOG_SWITCH &&
					(!*line || scan_hex(line, &value))))
			return true;
	}
	return false;
}

void elemlog_open(struct elemlog_dump *dump, struct input *in)
{
	const char *head;
	size_t size = input_peek(in, &head);

	*dump = (struct elemlog_dump){ .in = in };
	dump->text = !is_elemlog_raw(head, size) && !memchr(head, '\0', size);
}

static int read_header(struct elemlog_dump *dump, char *text)
{
	uint64_t fields[4];

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		text = scan_hex(text + strspn(text, SEPARATORS), &fields[i]);
		if (!text)
			return elemlog_fail(dump,
					    "the header is not '1651 FORMAT ADDRESS PAGE COUNT'");
	}
	dump->header_count = fields[3];
	dump->decimal = fields[0] == CCS_INTEGER || fields[0] == CCS_LONG;
	if (!dump->decimal && fields[0] != CCS_HEX && fields[0] != CCS_STYLED)
		return elemlog_fail(dump,
				    "format %" PRIx64
				    " holds no whole numbers; save the memory as 32-bit hex",
				    fields[0]);
	return 0;
}

/* The value at @text, and what follows it; NULL if it is none. */
static char *scan_value(const struct elemlog_dump *dump, char *text,
			uint64_t *value)
{
	bool negative = dump->decimal && *text == '-';
	char *end = dump->decimal ? scan_decimal(text + negative, value) :
				    scan_hex(text, value);

	if (!end || (*end && !strchr(SEPARATORS, *end)))
		return NULL;
	if (negative && *value <= BIT(31))
		*value = (uint32_t)(0 - *value);
	return end;
}

/* A hex value's digits give its size. If it is not padded, it has 32 bits. */
static unsigned int size_of_value(const char *text, const char *end)
{
	size_t digits = count_digits(text, end);

	return digits == 2 || digits == 4 || digits == 16 ? digits / 2 : 4;
}

/* Skips titles and the header. Returns whether @text starts the data. */
static bool find_data(struct elemlog_dump *dump, char *text)
{
	uint64_t value;
	char *end = scan_value(dump, text, &value);

	if (end && !dump->header_count && end - text == strlen(CCS_MAGIC) &&
	    !strncmp(text, CCS_MAGIC, strlen(CCS_MAGIC))) {
		read_header(dump, end);
		return false;
	}
	if (!end || (value > ELEMLOG_SWITCH && *skip_blanks(end)))
		return false;
	dump->value_size = dump->decimal ? 4 : size_of_value(text, end);
	return true;
}

/* The start of the next value, or NULL. */
static char *next_word(struct elemlog_dump *dump)
{
	char *text = dump->rest;

	for (;;) {
		while (text && *text && strchr(SEPARATORS, *text))
			text++;
		if (text && *text && *text != '#' &&
		    (dump->value_size || find_data(dump, text)))
			return text;
		text = input_line(dump->in);
		if (!text)
			return NULL;
	}
}

/* A file that is cut inside its last value has a smaller value there. */
static int check_whole(struct elemlog_dump *dump, const char *text,
		       const char *end)
{
	if (count_digits(text, end) >=
	    (dump->decimal ? WORD_DECIMALS : 2 * dump->value_size))
		return 0;
	if (end == dump->in->open_end && !dump->unpadded)
		return elemlog_fail(dump,
				    "the file ends inside the value '%.40s'; save it again, or give "
				    "--records %" PRIu64 " for the rest",
				    text, dump->nr_records);
	input_doubt_end(dump->in, text, end);
	dump->unpadded = true;
	return 0;
}

static int fill_from_text(struct elemlog_dump *dump, unsigned int size)
{
	while (dump->held < size) {
		char *text = next_word(dump);
		uint64_t value;

		dump->rest = NULL;
		if (!text && dump->nr_values < dump->header_count)
			return elemlog_fail(dump,
					    "the file ends after %" PRIu64
					    " of the header's %" PRIu64
					    " %s; save it again",
					    dump->nr_values, dump->header_count,
					    plural(dump->header_count, "value",
						   "values"));
		if (!text)
			break;
		dump->rest = scan_value(dump, text, &value);
		if (!dump->rest ||
		    (dump->value_size < 8 && value >> (8 * dump->value_size)))
			return elemlog_fail(dump, "'%.40s' is not a %u-bit %s",
					    text, 8 * dump->value_size,
					    dump->decimal ? "decimal number" :
							    "hex number");
		if (check_whole(dump, text + (*text == '-'), dump->rest))
			return -1;
		value = htole64(value);
		memcpy(dump->bytes + dump->held, &value, sizeof(value));
		dump->held += dump->value_size;
		dump->nr_values++;
	}
	return 0;
}

/* Fills @bytes up to @size, or as far as the file goes. */
static void fill(struct elemlog_dump *dump, unsigned int size)
{
	const char *bytes;
	size_t got;

	if (dump->text) {
		fill_from_text(dump, size);
		return;
	}
	got = input_peek(dump->in, &bytes);
	if (got > size - dump->held)
		got = size - dump->held;
	memcpy(dump->bytes + dump->held, bytes, got);
	input_skip(dump->in, got);
	dump->held += got;
}

/* The first record's second word is 0 only as padding of 64-bit pointers. */
static void find_layout(struct elemlog_dump *dump)
{
	fill(dump, NARROW_RECORD);
	dump->big_endian = word_at(dump->bytes, false) > ELEMLOG_SWITCH &&
			   word_at(dump->bytes, true) <= ELEMLOG_SWITCH;
	dump->record_size = NARROW_RECORD;
	if (dump->held >= 8 && word_at(dump->bytes, false) &&
	    !word_at(dump->bytes + 4, false))
		dump->record_size = ELEMLOG_MAX_RECORD;
}

static void unpack(const struct elemlog_dump *dump,
		   struct elemlog_record *record)
{
	const uint8_t *bytes = dump->bytes;
	bool big = dump->big_endian;

	record->kind = word_at(bytes, big);
	if (dump->record_size == NARROW_RECORD) {
		record->function = word_at(bytes + 4, big);
		record->call_site = word_at(bytes + 8, big);
		record->stamp = word_at(bytes + 12, big);
	} else {
		record->function = pointer_at(bytes + 8, big);
		record->call_site = pointer_at(bytes + 16, big);
		record->stamp = word_at(bytes + 24, big);
	}
}

int elemlog_read(struct elemlog_dump *dump, struct elemlog_record *record)
{
	dump->held = 0;
	if (!dump->record_size)
		find_layout(dump);
	fill(dump, dump->record_size);
	if (dump->in->import->failed)
		return -1;
	if (!dump->held)
		return 0;
	if (dump->held < dump->record_size)
		return elemlog_fail(dump,
				    "the file ends %u %s into a record of %u; save it again, or give "
				    "--records %" PRIu64 " for the rest",
				    dump->held,
				    plural(dump->held, "byte", "bytes"),
				    dump->record_size, dump->nr_records);
	unpack(dump, record);
	dump->nr_records++;
	return 1;
}
