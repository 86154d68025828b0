// SPDX-License-Identifier: GPL-2.0
/* What all importers share: the first error, and memory that lasts the run. */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/output/outfile.h"
#include "common/util/message.h"
#include "report/import/import.h"
#include "report/util/progress.h"

struct mapping {
	struct mapping *next;
	void *start;
	size_t size;
};

void import_init(struct import *im)
{
	*im = (struct import){ .options.source = -1 };
	pool_init(&im->pool);
}

int import_fail(struct import *im, const char *format, ...)
{
	va_list args;

	if (im->failed)
		return -1;
	va_start(args, format);
	vsnprintf(im->error, sizeof(im->error), format, args);
	va_end(args);
	im->failed = true;
	return -1;
}

void import_mark(struct import *im, const char *key, const char *format, ...)
{
	char text[IMPORT_ERROR_LEN];
	va_list args;

	if (im->failed)
		return;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	progress_clear();
	msg_warn("%s", text);
	rec_meta(im->writer, key, text);
}

void import_total(struct import *im, const char *name, uint64_t value)
{
	rec_write_text(im->writer, REC_TOTAL, &value, sizeof(value), name);
}

void *import_keep(struct import *im, size_t size)
{
	return pool_zalloc(&im->pool, size);
}

char *import_text(struct import *im, const char *text)
{
	return pool_text(&im->pool, text, strlen(text));
}

char *import_name(struct import *im, const char *name)
{
	return pool_text(&im->pool, name, IMPORT_MAX_TEXT - 1);
}

char *import_path(struct import *im, const char *beside, const char *name)
{
	const char *slash = strrchr(beside, '/');
	int folder = slash && *name != '/' ? slash - beside + 1 : 0;

	return pool_printf(&im->pool, "%.*s%s", folder, beside, name);
}

static void *map_file(int fd, struct stat *st)
{
	if (fstat(fd, st))
		return MAP_FAILED;
	if (!S_ISREG(st->st_mode) || !st->st_size) {
		errno = S_ISDIR(st->st_mode) ? EISDIR : ENODATA;
		return MAP_FAILED;
	}
	/* libelf may write to an image while it converts the byte order. */
	return mmap(NULL, st->st_size, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd,
		    0);
}

void *import_keep_file(struct import *im, const char *path, uint64_t *size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK), error;
	struct mapping *mapping;
	struct stat st;
	void *start;

	if (fd < 0)
		return NULL;
	start = map_file(fd, &st);
	error = errno;
	close(fd);
	errno = error;
	if (start == MAP_FAILED)
		return NULL;
	outfile_protect(path);
	*size = st.st_size;
	mapping = import_keep(im, sizeof(*mapping));
	*mapping = (struct mapping){ im->mappings, start, *size };
	im->mappings = mapping;
	return start;
}

void import_free(struct import *im)
{
	for (struct mapping *at = im->mappings; at; at = at->next)
		munmap(at->start, at->size);
	pool_free(&im->pool);
}
