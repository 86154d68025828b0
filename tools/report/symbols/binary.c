// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "report/util/order.h"
#include "report/symbols/binary.h"
#include "report/symbols/clones.h"
#include "report/symbols/search.h"

void binaries_init(struct binaries *b, const struct symbols_config *config,
		   struct obstack *pool)
{
	*b = (struct binaries){ .config = config, .pool = pool };
}

void binaries_free(struct binaries *b)
{
	for (struct binary *binary = b->all; binary; binary = binary->next) {
		free(binary->symbols);
		code_free(&binary->code);
	}
	for (size_t i = 0; i < b->nr_images; i++)
		close(b->images[i]);
	map_free(&b->texts);
	map_free(&b->paths);
	map_free(&b->names);
	free(b->files);
}

static const char *intern(struct binaries *b, const char *text)
{
	return map_intern_name(&b->texts, b->pool, text);
}

/* Two binaries never share a name, so that views keep them apart. */
static void name_binary(struct binaries *b, struct binary *binary)
{
	const char *name = intern(b, basename(binary->path));
	struct binary *first = map_get(&b->names, (uintptr_t)name, 0);

	binary->name = name;
	if (!first) {
		map_put(&b->names, (uintptr_t)name, 0, binary);
		return;
	}
	binary->name = binary->path;
	if (first->path != binary->path)
		first->name = first->path;
	if (map_get(&b->names, (uintptr_t)binary->path, 1) ||
	    first->path == binary->path)
		binary->name = pool_printf(b->pool, "%s@%.8s", binary->path,
					   binary->build_id);
	map_put(&b->names, (uintptr_t)binary->path, 1, binary);
}

size_t undeleted_length(const char *path)
{
	static const char mark[] = " (deleted)";
	size_t length = strlen(path);

	if (length > strlen(mark) &&
	    !strcmp(path + length - strlen(mark), mark))
		return length - strlen(mark);
	return length;
}

/*
 * With a build ID we can check the file that has replaced a deleted one, so the
 * mark is removed. Without one the mark stays, and the new file is not found.
 */
static const char *object_path(struct binaries *b, const struct rec_object *rec)
{
	const char *path = (const char *)(rec + 1);
	size_t length = undeleted_length(path);

	if (rec->build_id_size && path[length])
		path = pool_text(b->pool, path, length);
	return intern(b, path);
}

static struct binary *get_binary(struct binaries *b, const char *path,
				 const char *id)
{
	struct binary *binary = map_get(&b->paths, (uintptr_t)path,
					(uintptr_t)id);

	if (binary)
		return binary;
	binary = pool_zalloc(b->pool, sizeof(*binary));
	binary->path = path;
	binary->build_id = id;
	binary->lowest_offset = UINT64_MAX;
	binary->next = b->all;
	b->all = binary;
	map_put(&b->paths, (uintptr_t)path, (uintptr_t)id, binary);
	name_binary(b, binary);
	return binary;
}

struct binary *binaries_get(struct binaries *b, const struct rec_object *rec)
{
	const char *path = object_path(b, rec);
	struct binary *binary =
		get_binary(b, path,
			   intern(b, build_id_text(b->pool, rec->build_id,
						   rec->build_id_size)));

	binary->embedded = rec->flags & REC_OBJECT_EMBEDDED;
	binary->lowest_offset = MIN(binary->lowest_offset,
				    rec->start - rec->bias);
	map_put(&b->paths, (uintptr_t)path, 0, binary);
	return binary;
}

struct binary *binaries_latest(struct binaries *b, const char *path)
{
	path = intern(b, path);
	return map_get(&b->paths, (uintptr_t)path, 0) ?:
		       get_binary(b, path, intern(b, ""));
}

/* As a file, the image takes the same path through libelf as any other. */
void binary_add_image(struct binaries *b, struct binary *binary,
		      const void *data, size_t size)
{
	int fd;

	if (binary->image || b->nr_images == ARRAY_SIZE(b->images))
		return;
	fd = memfd_create("image", MFD_CLOEXEC);
	if (fd < 0)
		return;
	b->images[b->nr_images++] = fd;
	if (write(fd, data, size) == (ssize_t)size)
		binary->image = pool_printf(b->pool, "/proc/self/fd/%d", fd);
}

void binary_add_symbol(struct binary *binary, const struct symbol *symbol)
{
	array_add(binary->symbols, binary->nr_symbols, *symbol);
}

struct loading {
	struct obstack *pool;
	struct binary *binary;
	struct map slots; /* see elf_ifunc_slots() */
};

static bool take_function(void *context, const struct elf_function *function)
{
	const struct loading *s = context;
	struct symbol symbol = { .address = function->address,
				 .size = function->size ?: 1,
				 .unit = function->unit,
				 .rank = function->rank };

	/* Skip an assembler's labels: they would hide the function around them. */
	if (!function->typed)
		return false;
	symbol.name = pool_text(s->pool, function->name, SIZE_MAX);
	binary_add_symbol(s->binary, &symbol);
	symbol.address = (uintptr_t)map_get(&s->slots, function->address, 0);
	symbol.size = 1;
	if (function->ifunc && symbol.address)
		binary_add_symbol(s->binary, &symbol);
	return false;
}

#define warn(b, ...)                            \
	(b)->config->warn((b)->config->context, \
			  pool_printf((b)->pool, __VA_ARGS__))

static void load_file(struct binaries *b, struct binary *binary)
{
	struct obstack *pool = b->pool;
	struct file_search s = search_file(b, binary, NEED_SYMBOLS);
	struct loading loading = { .pool = pool, .binary = binary };
	const char *id = *binary->build_id ? binary->build_id : "none";

	if (!s.found && s.refused) {
		binary->advice =
			pool_printf(pool,
				    "%s is another build; give --sysroot a folder that holds build ID %s",
				    s.refused, id);
		warn(b, "%s is not named: %s", binary->path, binary->advice);
		return;
	}
	if (!s.found) {
		binary->advice =
			pool_printf(pool,
				    "not found; give --sysroot a folder that holds it (build ID %s)",
				    id);
		return;
	}
	elf_ifunc_slots(code_elf(b, binary), &loading.slots);
	elf_functions(s.found, take_function, &loading);
	map_free(&loading.slots);
	binary->advice =
		pool_printf(pool,
			    "%s lacks symbols; give --sysroot a folder with an unstripped copy",
			    s.found);
	if (!s.met && s.stale_debug_file)
		binary->advice =
			pool_printf(pool,
				    "%s lacks symbols, and %s is another build's; give --sysroot a folder with its own debug file",
				    s.found, s.stale_debug_file);
	binary->has_all_symbols = s.met;
	binary->unverified = !*binary->build_id;
	if (binary->unverified)
		warn(b,
		     "%s has no build ID, so nothing proves that %s is the same build; link it with -Wl,--build-id",
		     binary->path, s.found);
}

static int by_address(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	/* Of the symbols at one address, sort_symbols() keeps the last. */
	return by_u64(a, b)			 ?:
		       compare(a->rank, b->rank) ?:
						   strcmp(b->name, a->name);
}

/* Keeps one name for each address, and gives each clone its origin. */
static void sort_symbols(struct binary *binary, bool join)
{
	struct symbol *symbols = binary->symbols;
	struct clone *clones;
	size_t kept = 0;

	qsort(symbols, binary->nr_symbols, sizeof(*symbols), by_address);
	for (size_t i = 0; i < binary->nr_symbols; i++) {
		if (!kept || symbols[kept - 1].address != symbols[i].address)
			kept++;
		symbols[kept - 1] = symbols[i];
		symbols[kept - 1].origin = &symbols[kept - 1];
	}
	binary->nr_symbols = kept;
	if (!join)
		return;
	clones = zalloc(kept, sizeof(*clones));
	for (size_t i = 0; i < kept; i++)
		clones[i] = (struct clone){ .name = symbols[i].name,
					    .module = "",
					    .unit = symbols[i].unit,
					    .symbol = &symbols[i] };
	clones_join(clones, kept);
	for (size_t i = 0; i < kept; i++)
		((struct symbol *)clones[i].symbol)->origin = clones[i].origin;
	free(clones);
}

void binary_load(struct binaries *b, struct binary *binary)
{
	if (binary->loaded)
		return;
	binary->loaded = true;
	binary->advice =
		"the trace was imported with no symbol for it; see --elf of peemu import";
	if (!binary->embedded)
		load_file(b, binary);
	/* An importer has already joined the clones. */
	if (binary->nr_symbols)
		sort_symbols(binary, !b->config->imported);
}

const struct symbol *binary_symbol_before(struct binaries *b,
					  struct binary *binary,
					  uint64_t address)
{
	size_t low;

	binary_load(b, binary);
	low = count_up_to(binary->symbols, binary->nr_symbols,
			  sizeof(struct symbol), address);
	return low ? &binary->symbols[low - 1] : NULL;
}
