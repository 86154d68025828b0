// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "common/recording/recording.h"
#include "report/symbols/clones.h"
#include "report/symbols/functions.h"
#include "report/symbols/spaces.h"

struct symbols {
	struct symbols_config config;
	struct obstack pool;
	struct binaries binaries;
	struct binary *last_binary; /* the one that a REC_SYMBOLS is for */
	struct spaces spaces;
	struct map texts;
	struct map regions; /* by space and ID: the name */
	struct functions functions;
};

static const char *intern(struct symbols *s, const char *text)
{
	return map_intern_name(&s->texts, &s->pool, text);
}

struct symbols *symbols_new(void)
{
	struct symbols *s = zalloc(1, sizeof(*s));

	pool_init(&s->pool);
	binaries_init(&s->binaries, &s->config, &s->pool);
	functions_init(&s->functions, &s->binaries, &s->texts);
	return s;
}

void symbols_free(struct symbols *s)
{
	spaces_free(&s->spaces);
	binaries_free(&s->binaries);
	map_free(&s->texts);
	map_free(&s->regions);
	functions_free(&s->functions);
	pool_free(&s->pool);
	free(s);
}

struct space *symbols_space(struct symbols *s, uint32_t id)
{
	return spaces_get(&s->spaces, id);
}

const struct space *symbols_process(struct symbols *s, uint32_t pid,
				    uint64_t time)
{
	return spaces_process(&s->spaces, pid, time);
}

const struct space *symbols_kernel(struct symbols *s)
{
	return s->spaces.kernel;
}

bool symbols_finish(struct symbols *s, const struct symbols_config *config)
{
	s->config = *config;
	return spaces_finish(&s->spaces);
}

static int add_space(struct symbols *s, const struct rec_space *rec)
{
	spaces_add(&s->spaces, rec, intern(s, (const char *)(rec + 1)));
	return 0;
}

static int add_process(struct symbols *s, const struct rec_process *rec)
{
	struct space *space = symbols_space(s, rec->space);

	if (!space)
		return -EBADMSG;
	spaces_add_process(&s->spaces, space, rec->time_ns);
	return 0;
}

static int add_named_code(struct symbols *s, const struct rec_named_code *rec,
			  size_t size)
{
	struct space *space = symbols_space(s, rec->space);
	const char *module = (const char *)(rec + 1);
	size_t module_size = strlen(module) + 1;

	if (!space || module_size >= size - sizeof(*rec))
		return -EBADMSG;
	objects_add(&space->named,
		    (struct object){
			    .time = rec->time_ns,
			    .start = rec->start,
			    .end = rec->start + rec->size,
			    .binary = binaries_latest(&s->binaries, module),
			    .name = intern(s, module + module_size),
		    });
	return 0;
}

static int add_object(struct symbols *s, const struct rec_object *rec)
{
	struct space *space = symbols_space(s, rec->space);
	struct object object = { .start = rec->start,
				 .end = rec->end,
				 .bias = rec->bias,
				 .by_offset = rec->flags & REC_OBJECT_OFFSET,
				 .time = rec->time_ns };

	if (!space || rec->build_id_size > sizeof(rec->build_id))
		return -EBADMSG;
	s->last_binary = binaries_get(&s->binaries, rec);
	object.binary = s->last_binary;
	objects_add(&space->objects, object);
	return 0;
}

static int add_symbols(struct symbols *s, const char *at, size_t left)
{
	while (left) {
		const struct rec_symbol *rec = (const void *)at;
		struct symbol symbol = {};

		if (!s->last_binary || left < sizeof(*rec) ||
		    rec->name_size > left - sizeof(*rec) || rec->name_size % 8)
			return -EBADMSG;
		symbol.address = rec->address;
		symbol.size = rec->size;
		symbol.name = pool_text(&s->pool, at + sizeof(*rec),
					rec->name_size);
		binary_add_symbol(s->last_binary, &symbol);
		at += sizeof(*rec) + rec->name_size;
		left -= sizeof(*rec) + rec->name_size;
	}
	return 0;
}

static int add_region(struct symbols *s, const struct rec_region *rec)
{
	struct space *space = symbols_space(s, rec->space);

	if (!space)
		return -EBADMSG;
	space->has_regions = true;
	map_put(&s->regions, (uintptr_t)space, rec->id,
		(void *)intern(s, (const char *)(rec + 1)));
	return 0;
}

int symbols_add(struct symbols *s, unsigned int type, const void *data,
		size_t size)
{
	if (type == REC_SPACE && size >= sizeof(struct rec_space))
		return add_space(s, data);
	if (type == REC_OBJECT && size >= sizeof(struct rec_object))
		return add_object(s, data);
	if (type == REC_REGION && size >= sizeof(struct rec_region))
		return add_region(s, data);
	if (type == REC_SYMBOLS)
		return add_symbols(s, data, size);
	if (type == REC_PROCESS && size >= sizeof(struct rec_process))
		return add_process(s, data);
	if (type == REC_NAMED_CODE && size >= sizeof(struct rec_named_code))
		return add_named_code(s, data, size);
	if (type != REC_IMAGE || !s->last_binary)
		return -EBADMSG;
	binary_add_image(&s->binaries, s->last_binary, data, size);
	return 0;
}

static bool is_sampled(struct symbols *s, uint32_t id)
{
	const struct space *space = symbols_space(s, id);

	return space && space->flags & REC_SPACE_SAMPLED;
}

bool symbols_are_for_samples(struct symbols *s, unsigned int type,
			     const void *data, size_t size)
{
	const struct rec_space *space = data;

	if (type == REC_SPACE)
		return size >= sizeof(*space) &&
		       space->flags & REC_SPACE_SAMPLED;
	/* The others start with their space. */
	return (type == REC_OBJECT || type == REC_PROCESS ||
		type == REC_NAMED_CODE) &&
	       size >= sizeof(uint32_t) &&
	       is_sampled(s, *(const uint32_t *)data);
}

const struct function *symbols_find(struct symbols *s,
				    const struct space *space, uint64_t address,
				    uint64_t time)
{
	if (space && space->flags & REC_SPACE_THUMB && address != UINT64_MAX)
		address &= ~1ULL;
	if (space ? space->flags & REC_SPACE_SAMPLED : !s->config.imported)
		return functions_sampled(&s->functions, space, address, time);
	return functions_traced(&s->functions, space, address, time);
}

bool symbols_locate(struct symbols *s, const struct space *space,
		    uint64_t address, uint64_t time, struct code_address *out)
{
	const struct object *object = space_find(space, address, time);

	if (!object || !code_locate(&s->binaries, object, &address))
		return false;
	*out = (struct code_address){ object->binary, address };
	return true;
}

Elf *binary_elf(struct symbols *s, struct binary *binary)
{
	return code_elf(&s->binaries, binary);
}

Dwarf *binary_dwarf(struct symbols *s, struct binary *binary)
{
	return code_dwarf(&s->binaries, binary);
}

const struct function *symbols_label(struct symbols *s, enum function_kind kind,
				     const char *name)
{
	return functions_label(&s->functions, kind, name);
}

const struct function *symbols_region(struct symbols *s,
				      const struct space *space, uint64_t id)
{
	const char *name = NULL;
	char number[32];

	for (; space && !name; space = space->parent)
		name = map_get(&s->regions, (uintptr_t)space, id);
	snprintf(number, sizeof(number), "region %" PRIu64, id);
	return symbols_label(s, FUNCTION_REGION, name ?: number);
}

bool name_is(const char *name, const char *typed)
{
	size_t length = name_stem(typed);

	if (!strcmp(name, typed))
		return true;
	return !strncmp(name, typed, length) &&
	       (!name[length] || name[length] == '(');
}

bool function_is(const struct function *function, const char *typed)
{
	size_t module = strlen(function->module);

	if (!strncmp(typed, function->module, module) && typed[module] == '/')
		typed += module + 1;
	return name_is(function->name, typed);
}
