// SPDX-License-Identifier: MIT
/* Points a library's calls of libc's empty hooks at ours, by patching its GOT. */
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/trace/maps.h"
#include "lib/trace/libc-calls.h"

#if UINTPTR_MAX > UINT32_MAX
#define SYMBOL_OF ELF64_R_SYM
#else
#define SYMBOL_OF ELF32_R_SYM
#endif

/* No other relocation puts a function's plain address in a word. */
#if defined(__aarch64__)
#define IS_ADDRESS(info)                             \
	(ELF64_R_TYPE(info) == R_AARCH64_GLOB_DAT || \
	 ELF64_R_TYPE(info) == R_AARCH64_JUMP_SLOT)
#elif defined(__arm__)
#define IS_ADDRESS(info)                         \
	(ELF32_R_TYPE(info) == R_ARM_GLOB_DAT || \
	 ELF32_R_TYPE(info) == R_ARM_JUMP_SLOT)
#elif defined(__x86_64__)
#define IS_ADDRESS(info)                            \
	(ELF64_R_TYPE(info) == R_X86_64_GLOB_DAT || \
	 ELF64_R_TYPE(info) == R_X86_64_JUMP_SLOT)
#else
#define IS_ADDRESS(info) false
#endif

#define elf_dynamic ElfW(Dyn)
#define elf_symbol ElfW(Sym)
#define elf_relocation ElfW(Rel)

struct library {
	uintptr_t bias; /* an address, less the same place's address in the file */
	uintptr_t tag[DT_NUM]; /* the entries of its dynamic section */
	bool look_only; /* nothing is to be changed */
	bool rebound; /* it called other hooks, and now calls ours */
	bool failed; /* it still calls other hooks */
};

/* Whether the loader adds the bias to these entries depends on its version. */
static const void *table(const struct library *library, unsigned int tag)
{
	uintptr_t at = library->tag[tag];

	return (const void *)(at < library->bias ? at + library->bias : at);
}

/* With RELRO, the loader has made the GOT read-only. */
static bool overwrite(peemu_hook_fn **place, peemu_hook_fn *hook)
{
	void *page = (void *)((uintptr_t)place & -(uintptr_t)getpagesize());
	struct peemu_mapping mapping;
	char text[PEEMU_MAPS_ROOM];

	if (!peemu_find_mapping((uintptr_t)place, &mapping, text, sizeof(text)))
		return false;
	if (!mapping.writable &&
	    mprotect(page, getpagesize(), PROT_READ | PROT_WRITE))
		return false;
	store_once(place, hook);
	return mapping.writable || !mprotect(page, getpagesize(), PROT_READ);
}

/* Until a lazy binding's first call, it points into the library itself. */
static bool is_bound(peemu_hook_fn *const *place)
{
	struct peemu_mapping own, target;
	char text[PEEMU_MAPS_ROOM];

	return peemu_find_mapping((uintptr_t)place, &own, text, sizeof(text)) &&
	       peemu_find_mapping((uintptr_t)*place, &target, text,
				  sizeof(text)) &&
	       own.file_start != target.file_start;
}

static peemu_hook_fn *hook_for(const struct library *library, size_t index)
{
	const elf_symbol *symbols = table(library, DT_SYMTAB);
	const char *name = table(library, DT_STRTAB);

	/* A library with hooks of its own keeps them. */
	if (symbols[index].st_shndx != SHN_UNDEF)
		return NULL;
	name += symbols[index].st_name;
	if (!strcmp(name, "__cyg_profile_func_enter"))
		return __cyg_profile_func_enter;
	if (!strcmp(name, "__cyg_profile_func_exit"))
		return __cyg_profile_func_exit;
	return NULL;
}

static void rebind_table(struct library *library, unsigned int start_tag,
			 unsigned int size_tag, bool addends)
{
	size_t step = addends ? sizeof(ElfW(Rela)) : sizeof(ElfW(Rel));
	const char *at = table(library, start_tag);
	const char *end = at + library->tag[size_tag];
	peemu_hook_fn **place, *hook;

	for (; at < end; at += step) {
		const elf_relocation *rel = (const void *)at;

		if (!IS_ADDRESS(rel->r_info))
			continue;
		hook = hook_for(library, SYMBOL_OF(rel->r_info));
		place = (peemu_hook_fn **)(library->bias + rel->r_offset);
		if (!hook || *place == hook)
			continue;
		if (library->look_only)
			library->failed |= is_bound(place);
		else if (overwrite(place, hook))
			library->rebound = true;
		else
			library->failed = true;
	}
}

struct link_walk {
	peemu_notify_fn *notify;
	const struct link_map *first;
	bool look_only;
};

static void rebind_object(const struct link_walk *walk,
			  const struct link_map *map)
{
	struct library library = { .bias = map->l_addr,
				   .look_only = walk->look_only };
	const elf_dynamic *entry = map->l_ld;

	for (; entry && entry->d_tag != DT_NULL; entry++)
		if ((size_t)entry->d_tag < DT_NUM)
			library.tag[entry->d_tag] = entry->d_un.d_val;
	rebind_table(&library, DT_REL, DT_RELSZ, false);
	rebind_table(&library, DT_RELA, DT_RELASZ, true);
	rebind_table(&library, DT_JMPREL, DT_PLTRELSZ,
		     library.tag[DT_PLTREL] == DT_RELA);

	/* The compiler's start-up code has one constructor of its own. */
	if (library.failed)
		walk->notify(PEEMU_LIBC_MISSED, PEEMU_MISSED_LIBRARY);
	else if (library.rebound &&
		 library.tag[DT_INIT_ARRAYSZ] > sizeof(uintptr_t))
		walk->notify(PEEMU_LIBC_MISSED, PEEMU_MISSED_CONSTRUCTORS);
}

/* The loader holds its lock around this, so the list cannot change. */
static int rebind_list(struct dl_phdr_info *info __maybe_unused,
		       size_t size __maybe_unused, void *data)
{
	const struct link_walk *walk = data;
	const struct link_map *map;

	for (map = walk->first; map; map = map->l_next)
		rebind_object(walk, map);
	return 1;
}

static void walk_list(struct link_walk walk)
{
	struct peemu_saved_state saved;

	peemu_block_signals(&saved);
	dl_iterate_phdr(rebind_list, &walk);
	peemu_restore_signals(&saved);
}

/*
 * A handle is a link map, and the libraries that it loaded follow it in the
 * list.
 */
void peemu_rebind(peemu_notify_fn *notify, void *handle)
{
	walk_list((struct link_walk){ .notify = notify, .first = handle });
}

void peemu_find_unbound(peemu_notify_fn *notify, const void *first)
{
	walk_list((struct link_walk){
		.notify = notify, .first = first, .look_only = true });
}
