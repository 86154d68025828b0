// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "report/symbols/clones.h"
#include "report/symbols/demangle.h"
#include "report/symbols/functions.h"
#include "report/symbols/spaces.h"
#include "report/util/order.h"

#define UNKNOWN "[unknown]"
#define NO_ADDRESS UINT64_MAX

/* The kernel gives every 32-bit process these, at fixed addresses. */
#define KUSER_END 0xffff1000
static const struct {
	uint32_t start;
	const char *name;
} kuser_helpers[] = {
	{ 0xffff0fe0, "__kuser_get_tls" },
	{ 0xffff0fc0, "__kuser_cmpxchg" },
	{ 0xffff0fa0, "__kuser_memory_barrier" },
	{ 0xffff0f60, "__kuser_cmpxchg64" },
};

void functions_init(struct functions *f, struct binaries *binaries,
		    struct map *texts)
{
	*f = (struct functions){ .binaries = binaries, .texts = texts };
}

void functions_free(struct functions *f)
{
	map_free(&f->by_address);
	map_free(&f->by_name);
}

static const char *intern(struct functions *f, const char *text)
{
	return map_intern_name(f->texts, f->binaries->pool, text);
}

static struct function *new_function(struct functions *f,
				     enum function_kind kind,
				     const char *module, const char *name)
{
	struct function *function = pool_zalloc(f->binaries->pool,
						sizeof(*function));

	function->index = f->count++;
	function->kind = kind;
	function->module = intern(f, module);
	function->name = intern(f, name);
	return function;
}

static const char *stem_of(struct functions *f, const char *name)
{
	return intern(f, pool_text(f->binaries->pool, name, name_stem(name)));
}

static struct function *new_named(struct functions *f,
				  const struct binary *binary, const char *name)
{
	struct function *function = new_function(f, FUNCTION_NAMED,
						 binary->name, demangle(name));

	function->path = binary->path;
	function->build_id = binary->build_id;
	return function;
}

static const struct function *of_symbol(struct functions *f,
					const struct binary *binary,
					const struct symbol *symbol)
{
	const struct symbol *origin = symbol->origin;
	struct function *function = map_get(&f->by_address, (uintptr_t)binary,
					    origin->address);

	if (!function) {
		function = new_named(f, binary, stem_of(f, origin->name));
		map_put(&f->by_address, (uintptr_t)binary, origin->address,
			function);
	}
	return function;
}

/* @name is interned. With @is_symbol, a clone joins its function by name alone. */
static const struct function *of_name(struct functions *f,
				      const struct binary *binary,
				      const char *name, bool is_symbol)
{
	struct function *function = map_get(&f->by_name, (uintptr_t)binary,
					    (uintptr_t)name);
	const char *stem;

	if (function)
		return function;
	stem = is_symbol ? stem_of(f, name) : name;
	function = map_get(&f->by_name, (uintptr_t)binary, (uintptr_t)stem) ?:
			   new_named(f, binary, stem);
	map_put(&f->by_name, (uintptr_t)binary, (uintptr_t)stem, function);
	map_put(&f->by_name, (uintptr_t)binary, (uintptr_t)name, function);
	return function;
}

static const char *why_unnamed(const struct functions *f,
			       const struct binary *binary)
{
	if (!binary)
		return f->binaries->config->imported ?
			       "import the trace with --elf or --symbols" :
			       "the recording names no binary at these addresses";
	if (!strcmp(binary->path, REC_KERNEL_MODULE))
		return "the kernel gave no name; it needs CONFIG_KALLSYMS, "
		       "and without the module the right to read addresses in /proc/kallsyms";
	if (!strcmp(binary->path, REC_ANONYMOUS) ||
	    !strncmp(binary->path, "/memfd:", strlen("/memfd:")))
		return "it is in no file; have the JIT compiler write /tmp/perf-PID.map";
	return binary->image ? "the vDSO has no symbol for it" : binary->advice;
}

/* The name is @prefix and the address. */
static const struct function *unnamed(struct functions *f,
				      const struct binary *binary,
				      const char *prefix, uint64_t address)
{
	struct function *function = map_get(&f->by_address, (uintptr_t)binary,
					    address);

	if (function)
		return function;
	function = new_function(f, FUNCTION_UNNAMED,
				binary ? binary->name : UNKNOWN,
				address == NO_ADDRESS ?
					UNKNOWN :
					pool_printf(f->binaries->pool,
						    "%s%s0x%" PRIx64, prefix,
						    *prefix ? "+" : "",
						    address));
	function->path = binary ? binary->path : NULL;
	function->build_id = binary ? binary->build_id : NULL;
	function->why_unnamed = why_unnamed(f, binary);
	map_put(&f->by_address, (uintptr_t)binary, address, function);
	return function;
}

static bool holds(const struct symbol *symbol, uint64_t address)
{
	return symbol &&
	       (!symbol->size || address - symbol->address < symbol->size);
}

const struct function *functions_traced(struct functions *f,
					const struct space *space,
					uint64_t address, uint64_t time)
{
	const struct object *object = space_find(space, address, time);
	const struct symbol *symbol;
	struct binary *binary;

	if (!object)
		return unnamed(f, NULL, "", address);
	binary = object->binary;
	address -= object->bias;
	symbol = binary_symbol_before(f->binaries, binary, address);
	/* Hooks record a function's start, so a mismatch shows another build. */
	if (holds(symbol, address) &&
	    (!binary->unverified || symbol->address == address))
		return of_symbol(f, binary, symbol);
	return unnamed(f, binary, "", address);
}

static const struct function *in_file(struct functions *f,
				      struct binary *binary, uint64_t address)
{
	const struct symbol *symbol = binary_symbol_before(f->binaries, binary,
							   address);
	const struct bound *bound;
	uint64_t start;

	if (holds(symbol, address))
		return of_symbol(f, binary, symbol);
	bound = bounds_find(&binary->code.bounds, code_elf(f->binaries, binary),
			    address);
	if (bound && bound->is_plt)
		return of_name(f, binary, intern(f, "[plt]"), false);
	/* Assembly may state no size. Dynamic symbols leave out what follows them. */
	if (symbol && symbol->size == 1 &&
	    (bound ? bound->start == symbol->address : binary->has_all_symbols))
		return of_symbol(f, binary, symbol);
	if (!bound)
		return unnamed(f, binary, "", NO_ADDRESS);
	/* One entry of .ARM.exidx may cover several functions. */
	start = symbol ? MAX(bound->start, symbol->address + symbol->size) :
			 bound->start;
	return unnamed(f, binary, basename(binary->path), start);
}

static const struct function *
in_no_object(struct functions *f, const struct space *space, uint64_t address)
{
	if (space && space->flags & REC_SPACE_KERNEL)
		return unnamed(f,
			       binaries_latest(f->binaries, REC_KERNEL_MODULE),
			       "", NO_ADDRESS);
	for (size_t i = 0; address < KUSER_END && i < ARRAY_SIZE(kuser_helpers);
	     i++)
		if (address >= kuser_helpers[i].start)
			return of_name(f,
				       binaries_latest(f->binaries,
						       "[vectors]"),
				       intern(f, kuser_helpers[i].name), false);
	return unnamed(f, NULL, "", NO_ADDRESS);
}

const struct function *functions_sampled(struct functions *f,
					 const struct space *space,
					 uint64_t address, uint64_t time)
{
	const struct object *object = space_find(space, address, time);
	struct binary *binary;

	if (!object)
		return in_no_object(f, space, address);
	binary = object->binary;
	if (object->name)
		return of_name(f, binary, object->name,
			       space->flags & REC_SPACE_KERNEL);
	if (!strcmp(binary->path, REC_SIGPAGE))
		return of_name(f, binary, intern(f, "sigreturn"), false);
	if (code_locate(f->binaries, object, &address))
		return in_file(f, binary, address);
	binary_load(f->binaries, binary);
	return unnamed(f, binary, "", NO_ADDRESS);
}

const struct function *
functions_label(struct functions *f, enum function_kind kind, const char *name)
{
	static const char *const modules[] = {
		[FUNCTION_IDLE] = "[idle]",
		[FUNCTION_REGION] = "[region]",
		[FUNCTION_THREAD] = "[thread]",
	};
	uintptr_t key = (uintptr_t)intern(f, name);
	struct function *function = map_get(&f->by_name, kind, key);

	if (!function) {
		function = new_function(f, kind,
					kind == FUNCTION_LABEL ? name :
								 modules[kind],
					name);
		map_put(&f->by_name, kind, key, function);
	}
	return function;
}
