// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report/util/alloc.h"
#include "report/util/order.h"
#include "report/util/progress.h"
#include "report/reader/parts.h"

/* This is small enough to stay in the CPU's cache until it is used. */
#define READ_SIZE (128U << 10)
/* In a pass that may skip the next part, read little beyond its header. */
#define PEEK_SIZE (4U << 10)
/*
 * In a damaged area, any word may look like the header of a long part. To bound
 * the time, the bytes with a wrong checksum are limited: WASTE_AT_FIRST, and
 * WASTE_PER_BYTE more for each byte of the file so far.
 */
#define WASTE_AT_FIRST (16 * REC_MAX_PART)
#define WASTE_PER_BYTE 16

/*
 * Points @data to @size bytes of the file, reading @ahead more if it has to
 * read at all. Returns 0, -ENODATA if the file is too short, or -errno.
 */
static int fetch(struct parts *p, uint64_t offset, size_t size, size_t ahead,
		 char **data)
{
	if (offset < p->start || offset + size > p->start + p->filled) {
		size_t want = size + ahead;

		if (offset + size > p->size)
			return -ENODATA;
		if (want >= p->capacity) {
			p->capacity = want + 1;
			p->buffer = resize(p->buffer, p->capacity, 1);
		}
		p->start = offset;
		for (p->filled = 0; p->filled < size;) {
			ssize_t got = pread(p->fd, p->buffer + p->filled,
					    want - p->filled,
					    offset + p->filled);

			if (got <= 0)
				return got ? -EIO : -ENODATA;
			p->filled += got;
		}
		progress_show("reading", offset, p->size);
	}
	*data = p->buffer + (offset - p->start);
	return 0;
}

static int copy_all(int from, FILE *to)
{
	char block[1 << 16];
	uint64_t total = 0;
	ssize_t got;

	while ((got = read(from, block, sizeof(block))) > 0) {
		if (fwrite(block, got, 1, to) != 1)
			return -errno;
		/* Stop at once if this is not a recording. */
		if (!total && *block != REC_MAGIC[0])
			break;
		total += got;
		progress_show("reading", total, 0);
	}
	return got < 0 || fflush(to) ? -errno : 0;
}

/* The default is not /tmp, since that is often in memory. */
const char *parts_spool_folder(void)
{
	return getenv("TMPDIR") ?: "/var/tmp";
}

/* Copies a pipe to a file, since a report makes several passes. */
static int spool(struct parts *p)
{
	char *path;
	FILE *copy;
	int fd, ret;

	if (asprintf(&path, "%s/peemu-XXXXXX", parts_spool_folder()) < 0)
		return -ENOMEM;
	fd = mkostemp(path, O_CLOEXEC);
	copy = fd < 0 || unlink(path) ? NULL : fdopen(dup(fd), "w");
	ret = copy ? copy_all(p->fd, copy) : -errno;
	if (copy)
		fclose(copy);
	free(path);
	close(p->fd);
	p->fd = fd;
	p->spool_failed = ret;
	return ret;
}

static int read_header(struct parts *p)
{
	ssize_t got = pread(p->fd, &p->header, sizeof(p->header), 0);
	const size_t magic = sizeof(p->header.magic);

	if (got < 0)
		return -errno;
	if (memcmp(p->header.magic, REC_MAGIC, MIN((size_t)got, magic)))
		return memmem(p->header.magic, magic, "PEEM", 4) ?
			       PARTS_MANGLED :
			       PARTS_FOREIGN;
	if (got != sizeof(p->header))
		return PARTS_EMPTY;
	return p->header.version && p->header.version <= REC_VERSION ?
		       0 :
		       PARTS_NEWER;
}

int parts_open(struct parts *p, int fd)
{
	struct stat st;
	int ret;

	*p = (struct parts){ .fd = fd };
	if (fstat(fd, &st))
		return -errno;
	if (S_ISDIR(st.st_mode))
		return -EISDIR;
	if (!S_ISREG(st.st_mode)) {
		ret = spool(p);
		if (ret || fstat(p->fd, &st))
			return ret ?: -errno;
	}
	p->size = st.st_size;
	p->end = sizeof(p->header);
	return read_header(p);
}

void parts_close(struct parts *p)
{
	close(p->fd);
	free(p->buffer);
	free(p->damage);
}

static int fetch_header(struct parts *p, uint64_t offset, size_t ahead,
			struct rec_part *header)
{
	char *data;
	int ret = fetch(p, offset, sizeof(*header), ahead, &data);

	if (ret)
		return ret;
	memcpy(header, data, sizeof(*header));
	if (header->magic != REC_PART_MAGIC || header->size > REC_MAX_PART)
		return -ENODATA;
	return 0;
}

static size_t part_length(const struct rec_part *header)
{
	return sizeof(*header) + REC_ALIGN(header->size);
}

/* A large part is read alone, so that nothing is read twice. */
static int fetch_payload(struct parts *p, uint64_t offset,
			 const struct rec_part *header, char **data)
{
	size_t size = REC_ALIGN(header->size);

	return fetch(p, offset + sizeof(*header), size,
		     size < READ_SIZE / 8 ? READ_SIZE : sizeof(*header), data);
}

static int deliver(uint64_t offset, const struct rec_part *header, char *data,
		   part_fn *fn, void *context)
{
	const struct part part = { header->type, header->size, data, offset };
	char next = data[part.size];
	int ret;

	data[part.size] = '\0';
	ret = fn(context, &part);
	data[part.size] = next;
	return ret;
}

/* Returns -ENODATA if no whole part starts at @offset. */
static int check_part(struct parts *p, uint64_t offset, struct rec_part *header,
		      char **data)
{
	int ret = fetch_header(p, offset, READ_SIZE, header);
	uint64_t sum;

	if (ret)
		return ret;
	if (p->wasted + header->size > WASTE_AT_FIRST + WASTE_PER_BYTE * offset)
		return -ENODATA;
	ret = fetch_payload(p, offset, header, data);
	if (ret)
		return ret;
	sum = rec_sum_start(p->header.id, offset, header);
	if (rec_sum(sum, *data, REC_ALIGN(header->size)) == header->sum)
		return 0;
	p->wasted += header->size;
	return -ENODATA;
}

int parts_check(struct parts *p, part_fn *fn, void *context)
{
	uint64_t offset = p->end;
	int ret = 0;

	while (!ret && offset < p->size) {
		struct rec_part header;
		char *data;

		ret = check_part(p, offset, &header, &data);
		if (ret == -ENODATA) {
			offset += 8;
			ret = 0;
			continue;
		}
		if (ret)
			break;
		if (offset != p->end) {
			array_add(p->damage, p->nr_damage,
				  (struct damage){ p->end, offset });
		}
		ret = deliver(offset, &header, data, fn, context);
		offset += part_length(&header);
		p->end = offset;
	}
	progress_clear();
	return ret;
}

int parts_each(struct parts *p, unsigned int first, unsigned int last,
	       part_fn *fn, void *context)
{
	uint64_t offset = sizeof(p->header);
	size_t damage = 0;
	int ret = 0;

	while (!ret && offset < p->end) {
		struct rec_part header;
		char *data;

		if (damage < p->nr_damage && offset == p->damage[damage].start)
			offset = p->damage[damage++].end;
		ret = fetch_header(p, offset, PEEK_SIZE, &header);
		if (ret)
			break;
		if (header.type >= first && header.type <= last)
			ret = fetch_payload(p, offset, &header, &data) ?:
				      deliver(offset, &header, data, fn,
					      context);
		offset += part_length(&header);
	}
	progress_clear();
	return ret;
}
