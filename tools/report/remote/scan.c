// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "report/remote/scan.h"
#include "report/symbols/binary.h"
#include "report/symbols/elf-file.h"
#include "report/util/order.h"

void wish_list_init(struct wish_list *list)
{
	*list = (struct wish_list){};
	pool_init(&list->pool);
}

void wish_list_free(struct wish_list *list)
{
	for (size_t i = 0; i < list->nr; i++)
		free(list->all[i]->recordings);
	free(list->all);
	map_free(&list->texts);
	map_free(&list->by_key);
	pool_free(&list->pool);
}

static struct wish *get_wish(struct wish_list *list,
			     const struct rec_object *object, const char *path,
			     const char *build_id)
{
	/* A path starts with a slash, so it never equals a build ID. */
	const char *key = map_intern(&list->texts, &list->pool,
				     *build_id ? build_id : path);
	struct wish *wish = map_get(&list->by_key, (uintptr_t)key, 0);

	if (wish)
		return wish;
	wish = pool_zalloc(&list->pool, sizeof(*wish));
	wish->path = map_intern(&list->texts, &list->pool, path);
	wish->build_id = *build_id ? key : "";
	wish->object = *object;
	map_put(&list->by_key, (uintptr_t)key, 0, wish);
	array_add(list->all, list->nr, wish);
	list->overflowed = list->nr > MAX_WISHES;
	return wish;
}

static void take_object(struct scan *scan)
{
	const struct rec_object *object = &scan->payload.object;
	char *path = scan->payload.path;
	struct obstack scratch;
	struct wish *wish;
	size_t length;

	if (scan->list->overflowed || scan->part.size <= sizeof(*object) ||
	    path[scan->part.size - sizeof(*object) - 1] || *path != '/' ||
	    object->build_id_size > sizeof(object->build_id) ||
	    object->flags & REC_OBJECT_EMBEDDED)
		return;
	length = undeleted_length(path);
	/* Nothing could show that a new file at this path is the same build. */
	if (path[length] && !object->build_id_size)
		return;
	path[length] = '\0';
	pool_init(&scratch);
	wish = get_wish(scan->list, object, path,
			build_id_text(&scratch, object->build_id,
				      object->build_id_size));
	pool_free(&scratch);
	if (!object->build_id_size &&
	    (!wish->nr_recordings ||
	     wish->recordings[wish->nr_recordings - 1] != scan->file.id))
		array_add(wish->recordings, wish->nr_recordings, scan->file.id);
}

/* Each of the three returns how many bytes it took, or 0 if they are wrong. */

static size_t take_file_header(struct scan *scan, const char *data, size_t size)
{
	size = MIN(size, sizeof(scan->file) - scan->offset);
	memcpy((char *)&scan->file + scan->offset, data, size);
	scan->offset += size;
	if (scan->offset < sizeof(scan->file))
		return size;
	scan->offset = 0;
	scan->started = !memcmp(scan->file.magic, REC_MAGIC,
				sizeof(scan->file.magic));
	return scan->started ? size : 0;
}

static size_t take_part_header(struct scan *scan, const char *data, size_t size)
{
	const struct rec_part *part = &scan->part;

	size = MIN(size, sizeof(*part) - scan->offset);
	memcpy((char *)&scan->part + scan->offset, data, size);
	scan->offset += size;
	scan->closed = false;
	if (scan->offset < sizeof(*part))
		return size;
	if (part->magic != REC_PART_MAGIC || part->size > REC_MAX_PART)
		return 0;
	if (!part->size) {
		scan->offset = 0;
		scan->closed = part->type == REC_END;
	}
	return size;
}

static size_t take_payload(struct scan *scan, const char *data, size_t size)
{
	size_t at = scan->offset - sizeof(scan->part);
	size_t padded = REC_ALIGN(scan->part.size);
	bool wanted = scan->part.type == REC_OBJECT &&
		      padded <= sizeof(scan->payload);

	size = MIN(size, padded - at);
	if (wanted)
		memcpy((char *)&scan->payload + at, data, size);
	scan->offset += size;
	if (at + size < padded)
		return size;
	scan->offset = 0;
	if (wanted)
		take_object(scan);
	return size;
}

bool scan_bytes(struct scan *scan, const char *data, size_t size)
{
	for (size_t took; size; data += took, size -= took) {
		if (!scan->started)
			took = take_file_header(scan, data, size);
		else if (scan->offset < sizeof(scan->part))
			took = take_part_header(scan, data, size);
		else
			took = take_payload(scan, data, size);
		if (!took)
			return false;
	}
	return true;
}
