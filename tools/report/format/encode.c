// SPDX-License-Identifier: GPL-2.0
#include <stdint.h>
#include <stdio_ext.h>
#include <zlib.h>

#include "report/format/encode.h"
#include "report/util/alloc.h"

struct gzip {
	FILE *out;
	z_stream stream;
};

struct base64 {
	FILE *out;
	uint32_t bits; /* of the bytes that wait for a group of three */
	unsigned int nr_waiting;
};

static FILE *open_stream(void *state, cookie_write_function_t *write,
			 cookie_close_function_t *close)
{
	cookie_io_functions_t ops = { .write = write, .close = close };
	FILE *stream = fopencookie(state, "w", ops);

	if (!stream)
		out_of_memory();
	/* Otherwise glibc locks such a stream for each byte. */
	__fsetlocking(stream, FSETLOCKING_BYCALLER);
	return stream;
}

static void gzip_drain(struct gzip *self, int flush)
{
	unsigned char packed[16384];

	do {
		self->stream.next_out = packed;
		self->stream.avail_out = sizeof(packed);
		deflate(&self->stream, flush);
		fwrite(packed, 1, sizeof(packed) - self->stream.avail_out,
		       self->out);
	} while (!self->stream.avail_out);
}

static ssize_t gzip_write(void *state, const char *bytes, size_t size)
{
	struct gzip *self = state;

	self->stream.next_in = (unsigned char *)bytes;
	self->stream.avail_in = size;
	gzip_drain(self, Z_NO_FLUSH);
	return ferror(self->out) ? 0 : size;
}

static int gzip_close(void *state)
{
	struct gzip *self = state;

	gzip_drain(self, Z_FINISH);
	deflateEnd(&self->stream);
	free(self);
	return 0;
}

FILE *encode_gzip(FILE *out, int level)
{
	struct gzip *self = zalloc(1, sizeof(*self));

	/* Adding 16 to the window's bits asks for gzip's header. */
	if (deflateInit2(&self->stream, level, Z_DEFLATED, MAX_WBITS + 16,
			 MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
		out_of_memory();
	self->out = out;
	return open_stream(self, gzip_write, gzip_close);
}

static void base64_group(struct base64 *self)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	uint32_t bits = self->bits << 8 * (3 - self->nr_waiting);

	for (unsigned int i = 0; i < 4; i++)
		putc(i > self->nr_waiting ? '=' :
					    digits[bits >> (18 - 6 * i) & 63],
		     self->out);
	self->bits = 0;
	self->nr_waiting = 0;
}

static ssize_t base64_write(void *state, const char *bytes, size_t size)
{
	struct base64 *self = state;

	for (size_t i = 0; i < size; i++) {
		self->bits = self->bits << 8 | (unsigned char)bytes[i];
		if (++self->nr_waiting == 3)
			base64_group(self);
	}
	return ferror(self->out) ? 0 : size;
}

static int base64_close(void *state)
{
	struct base64 *self = state;

	if (self->nr_waiting)
		base64_group(self);
	free(self);
	return 0;
}

FILE *encode_base64(FILE *out)
{
	struct base64 *self = zalloc(1, sizeof(*self));

	self->out = out;
	return open_stream(self, base64_write, base64_close);
}
