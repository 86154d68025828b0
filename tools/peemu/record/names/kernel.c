// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "peemu/record/names/elf.h"
#include "peemu/record/names/kernel.h"
#include "peemu/record/names/names.h"

/* Reading /proc/kallsyms may take one part in so many of the time. */
#define KALLSYMS_SHARE 100

void kernel_start(struct kernel_names *kernel, struct rec_writer *writer,
		  struct device *device)
{
	kernel->writer = writer;
	kernel->device = device;
	kernel->next_lookup_ns = device->perf ?
					 monotonic_ns() + 2 * NSEC_PER_SEC :
					 0;
	modules_read(&kernel->modules);
}

/* With the build ID, the host can find a vmlinux or a .ko for source lines. */
static void write_binary(struct kernel_names *kernel, const char *name,
			 const char *notes)
{
	struct rec_object object = { .space = NAMES_FIRST_SPACE };
	struct build_id id = {};

	elf_notes_build_id(notes, &id);
	object.build_id_size = id.size;
	memcpy(object.build_id, id.bytes, id.size);
	rec_write_text(kernel->writer, REC_OBJECT, &object, sizeof(object),
		       name);
}

static void write_space(struct kernel_names *kernel)
{
	const struct rec_space space = {
		.id = NAMES_FIRST_SPACE,
		.flags = REC_SPACE_SAMPLED | REC_SPACE_KERNEL,
	};

	kernel->has_space = true;
	rec_write_text(kernel->writer, REC_SPACE, &space, sizeof(space),
		       REC_KERNEL_MODULE);
	write_binary(kernel, REC_KERNEL_MODULE, "/sys/kernel/notes");
}

/* Returns how many of the written functions start at or below @address. */
static size_t count_up_to(const struct kernel_names *kernel, uint64_t address)
{
	size_t low = 0, high = kernel->nr_written;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (kernel->written[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static const struct kernel_range *find(const struct kernel_names *kernel,
				       uint64_t address)
{
	size_t i = count_up_to(kernel, address);

	if (!i || address - kernel->written[i - 1].start >=
			  kernel->written[i - 1].size)
		return NULL;
	return &kernel->written[i - 1];
}

static void remember(struct kernel_names *kernel, struct kernel_range range)
{
	size_t i;

	/* To forget costs only a second copy of some names. */
	if (kernel->nr_written == KERNEL_FUNCTIONS)
		kernel->nr_written = 0;
	i = count_up_to(kernel, range.start);
	memmove(&kernel->written[i + 1], &kernel->written[i],
		(kernel->nr_written++ - i) * sizeof(range));
	kernel->written[i] = range;
}

/* Forgets the functions of all modules if any has gone. Once a batch will do. */
static void check_modules(struct kernel_names *kernel)
{
	size_t kept = 0;

	if (kernel->modules_checked)
		return;
	kernel->modules_checked = true;
	if (!modules_read(&kernel->modules))
		return;
	for (size_t i = 0; i < kernel->nr_written; i++)
		if (!kernel->written[i].in_module)
			kernel->written[kept++] = kernel->written[i];
	kernel->nr_written = kept;
}

static void write_function(struct kernel_names *kernel,
			   const struct kernel_symbol *symbol, uint64_t time_ns)
{
	struct {
		struct rec_named_code code;
		char module[64];
	} head = { { NAMES_FIRST_SPACE, symbol->size, symbol->start, time_ns },
		   REC_KERNEL_MODULE };
	char notes[128];

	if (symbol->module)
		snprintf(head.module, sizeof(head.module), "[%s]",
			 symbol->module);
	if (symbol->module &&
	    modules_first_use(&kernel->modules, symbol->module)) {
		snprintf(notes, sizeof(notes),
			 "/sys/module/%s/notes/.note.gnu.build-id",
			 symbol->module);
		write_binary(kernel, head.module, notes);
	}
	rec_write_text(kernel->writer, REC_NAMED_CODE, &head,
		       sizeof(head.code) + strlen(head.module) + 1,
		       symbol->name);
}

static void take_symbol(void *context, const struct kernel_symbol *symbol)
{
	struct kernel_names *kernel = context;
	uint64_t time_ns = symbol->module ? kernel->wanted_ns : 0;
	uint64_t replaced_ns = 0;

	if (symbol->module) {
		check_modules(kernel);
		replaced_ns = modules_replaced_ns(&kernel->modules,
						  symbol->module);
	}
	/* These samples may be of a module that had this one's place before. */
	if (replaced_ns > time_ns) {
		write_function(kernel,
			       &(struct kernel_symbol){ symbol->start,
							symbol->size,
							"[unknown]", NULL },
			       time_ns);
		time_ns = replaced_ns;
	}
	write_function(kernel, symbol, time_ns);
	remember(kernel, (struct kernel_range){ symbol->start, symbol->size,
						symbol->module });
}

static int by_address(const void *left, const void *right)
{
	const uint64_t *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

static void look_up(struct kernel_names *kernel)
{
	uint64_t begin_ns = monotonic_ns();

	if (!kernel->has_space)
		write_space(kernel);
	qsort(kernel->wanted, kernel->nr_wanted, sizeof(uint64_t), by_address);
	device_symbols(kernel->device,
		       &(struct symbol_request){ kernel->wanted,
						 kernel->nr_wanted, take_symbol,
						 kernel });
	while (kernel->nr_wanted)
		kernel_recent(kernel, kernel->wanted[--kernel->nr_wanted])
			->size = 0;
	if (kernel->device->perf)
		kernel->next_lookup_ns =
			begin_ns + KALLSYMS_SHARE * (monotonic_ns() - begin_ns);
}

void kernel_add_slowly(struct kernel_names *kernel, uint64_t address)
{
	const struct kernel_range *range = find(kernel, address);

	if (range && range->in_module) {
		check_modules(kernel);
		range = find(kernel, address);
	}
	if (range) {
		*kernel_recent(kernel, address) = *range;
		return;
	}
	if (kernel->nr_wanted == KERNEL_WANTED)
		look_up(kernel);
	if (!kernel->nr_wanted)
		kernel->wanted_ns = kernel->horizon_ns;
	kernel->wanted[kernel->nr_wanted++] = address;
	*kernel_recent(kernel, address) = (struct kernel_range){ address, 1,
								 false };
}

void kernel_write(struct kernel_names *kernel, uint64_t horizon_ns, bool finish)
{
	if (kernel->nr_wanted &&
	    (finish || monotonic_ns() >= kernel->next_lookup_ns))
		look_up(kernel);
	kernel->horizon_ns = horizon_ns;
	/* So that the next sample in a module has the list checked again. */
	for (size_t i = 0; kernel->modules_checked && i < KERNEL_RECENT; i++)
		if (kernel->recent[i].in_module)
			kernel->recent[i].size = 0;
	kernel->modules_checked = false;
}

void kernel_free(struct kernel_names *kernel)
{
	modules_free(&kernel->modules);
}
