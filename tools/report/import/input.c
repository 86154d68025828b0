// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "report/progress.h"
#include "import.h"

#define BUFFER_SIZE (2 * (size_t)INPUT_WINDOW)

int input_open(struct input *in, struct import *im, const char *path,
	       FILE *file)
{
	struct stat st;

	*in = (struct input){ .import = im, .path = path };
	in->file = file ? file : fopen(path, "re");
	if (!in->file)
		return import_fail(im, "cannot open %s: %s", path,
				   strerror(errno));
	if (!fstat(fileno(in->file), &st) && S_ISREG(st.st_mode)) {
		in->size = st.st_size;
		import_protect(im, path, &st);
	}
	in->buffer = resize(NULL, BUFFER_SIZE + 1, 1);
	return im->failed ? -1 : 0;
}

void input_close(struct input *in)
{
	if (in->file)
		fclose(in->file);
	free(in->buffer);
}

static void refill(struct input *in)
{
	size_t left = in->end - in->start;

	memmove(in->buffer, in->buffer + in->start, left);
	in->start = 0;
	in->end = left +
		  fread(in->buffer + left, 1, BUFFER_SIZE - left, in->file);
	in->buffer[in->end] = '\0';
	in->at_end = in->end < BUFFER_SIZE;
	if (ferror(in->file))
		import_fail(in->import, "cannot read %s: %s", in->path,
			    strerror(errno));
	progress_show(basename(in->path), in->offset, in->size);
}

size_t input_peek(struct input *in, const char **bytes)
{
	size_t left;

	if (in->end - in->start < INPUT_WINDOW && !in->at_end)
		refill(in);
	*bytes = in->buffer + in->start;
	left = in->import->failed ? 0 : in->end - in->start;
	return left < INPUT_WINDOW ? left : INPUT_WINDOW;
}

void input_skip(struct input *in, size_t size)
{
	in->start += size;
	in->offset += size;
}

/* LF, CR, CR LF, and a serial console's CR CR LF and LF CR. */
static size_t line_end_size(const char *end)
{
	if (*end == '\n')
		return 1 + (end[1] == '\r' && end[2] != '\n');
	if (*end != '\r')
		return 0;
	if (end[1] == '\r' && end[2] == '\n')
		return 3;
	return 1 + (end[1] == '\n');
}

char *input_line(struct input *in)
{
	const char *bytes;
	size_t size = input_peek(in, &bytes), length;
	char *line = in->buffer + in->start;

	if (!size)
		return NULL;
	in->line++;
	/* A NUL before the buffer's own is noise on a serial line. */
	for (length = strcspn(line, "\r\n"); !line[length] && length < size;
	     length += strcspn(line + length, "\r\n"))
		line[length] = ' ';
	if (length >= INPUT_WINDOW) {
		input_fail(in, "the line is over %d bytes long; is this text?",
			   INPUT_WINDOW);
		return NULL;
	}
	input_skip(in, length + line_end_size(line + length));
	line[length] = '\0';
	if (in->line == 1 && !strncmp(line, UTF8_BOM, strlen(UTF8_BOM)))
		line += strlen(UTF8_BOM);
	return line;
}

int input_fail(struct input *in, const char *format, ...)
{
	char text[IMPORT_ERROR_LEN];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	return import_fail(in->import, "%s: line %" PRIu64 ": %s", in->path,
			   in->line, text);
}

char *trim(char *text)
{
	char *end;

	text = skip_blanks(text);
	end = text + strlen(text);
	while (end > text && is_blank(end[-1]))
		end--;
	*end = '\0';
	return text;
}

/* Each digit's value plus one: hex digits are too random to branch on. */
static const uint8_t hex_digits[256] = {
	['0'] = 1,  ['1'] = 2,	['2'] = 3,  ['3'] = 4,	['4'] = 5,  ['5'] = 6,
	['6'] = 7,  ['7'] = 8,	['8'] = 9,  ['9'] = 10, ['a'] = 11, ['b'] = 12,
	['c'] = 13, ['d'] = 14, ['e'] = 15, ['f'] = 16, ['A'] = 11, ['B'] = 12,
	['C'] = 13, ['D'] = 14, ['E'] = 15, ['F'] = 16,
};

char *scan_hex(const char *text, uint64_t *value)
{
	const char *at;
	uint64_t sum = 0;

	if (text[0] == '0' && (text[1] == 'x' || text[1] == 'X'))
		text += 2;
	for (at = text; hex_digits[(uint8_t)*at]; at++) {
		if (sum >> 60)
			return NULL;
		sum = sum << 4 | (hex_digits[(uint8_t)*at] - 1);
	}
	*value = sum;
	return at == text ? NULL : (char *)at;
}

char *scan_decimal(const char *text, uint64_t *value)
{
	const char *at;
	uint64_t sum = 0;

	for (at = text; *at >= '0' && *at <= '9'; at++) {
		if (__builtin_mul_overflow(sum, 10, &sum) ||
		    __builtin_add_overflow(sum, *at - '0', &sum))
			return NULL;
	}
	*value = sum;
	return at == text ? NULL : (char *)at;
}
