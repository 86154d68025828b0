// SPDX-License-Identifier: MIT
/* Tells the recorder of each executable and library when it is first called. */
#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/thread.h"

/* Further objects are traced too, but are described again and again. */
#define MAX_OBJECTS 1024

/**
 * struct known - an object that has been called
 * @start: its first address. Setting this claims the entry.
 * @end: set last and cleared first
 * @identity: tells it from another at the same addresses
 * @posted: this process's part of the recording has it
 * @letter: what was posted, with the path. The child of a fork posts that again
 *	rather than ask the loader, whose lock a lost thread may hold for ever.
 */
struct known {
	uintptr_t start;
	uintptr_t end;
	uint32_t identity;
	bool posted;
	struct rec_object *letter;
};

struct search {
	uintptr_t address;
	struct rec_object *object;
	const char *name;
};

static struct known known[MAX_OBJECTS];
static unsigned int nr_known;
static unsigned int unloads;
/* Not every core can load or store this whole. */
static volatile uint64_t unloaded_ns;

static void find_build_id(struct rec_object *object, const char *at,
			  size_t size, size_t align)
{
	const char *end = at + size, *name, *id;
	const Elf32_Nhdr *note; /* the same on 64 bits */

	while (at + sizeof(*note) <= end) {
		note = (const void *)at;
		name = at + sizeof(*note);
		id = at +
		     ((sizeof(*note) + note->n_namesz + align - 1) & -align);
		if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == 4 &&
		    note->n_descsz <= sizeof(object->build_id) &&
		    id + note->n_descsz <= end && !memcmp(name, "GNU", 4)) {
			object->build_id_size = note->n_descsz;
			memcpy(object->build_id, id, note->n_descsz);
		}
		at = id + ((note->n_descsz + align - 1) & -align);
	}
}

static int examine(struct dl_phdr_info *info, size_t size, void *data)
{
	uintptr_t at, start = UINTPTR_MAX, end = 0;
	struct search *search = data;
	__auto_type header = info->dlpi_phdr;
	unsigned int i;

	(void)size;
	for (i = 0; i < info->dlpi_phnum; i++, header++) {
		at = info->dlpi_addr + header->p_vaddr;
		if (header->p_type != PT_LOAD)
			continue;
		if (at < start)
			start = at;
		if (at + header->p_memsz > end)
			end = at + header->p_memsz;
	}
	if (search->address < start || search->address >= end)
		return 0;

	search->name = info->dlpi_name ?: "";
	*search->object = (struct rec_object){ .start = start,
					       .end = end,
					       .bias = info->dlpi_addr };
	for (i = 0; i < info->dlpi_phnum; i++) {
		header = &info->dlpi_phdr[i];
		if (header->p_type == PT_NOTE)
			find_build_id(search->object,
				      (char *)info->dlpi_addr + header->p_vaddr,
				      header->p_memsz,
				      header->p_align == 8 ? 8 : 4);
	}
	return 1;
}

static uint32_t identity(const struct search *search)
{
	uint32_t hash = PEEMU_HASH_START;
	size_t i;

	for (i = 0; i < sizeof(*search->object); i++)
		hash = peemu_hash_byte(hash, ((uint8_t *)search->object)[i]);
	return peemu_hash_text(hash, search->name);
}

/* If @line of the maps file covers @address, move its path to the front. */
static bool take_path(char *to, const char *line, uintptr_t address)
{
	const char *path = strchr(line, '/');
	char *end;

	if (!path || address < strtoul(line, &end, 16) ||
	    address >= strtoul(end + 1, NULL, 16))
		return false;
	memmove(to, path, strlen(path) + 1);
	return true;
}

/* A relative name was relative to wherever the program was then. */
static bool find_mapped_path(char *text, size_t size, uintptr_t address)
{
	int fd = syscall(SYS_openat, AT_FDCWD, "/proc/self/maps",
			 O_RDONLY | O_CLOEXEC);
	char *line, *newline;
	bool found = false;
	size_t kept = 0;
	long len;

	if (fd < 0)
		return false;
	while (!found &&
	       (len = syscall(SYS_read, fd, text + kept, size - kept)) > 0) {
		kept += len;
		for (line = text; (newline = memchr(line, '\n', kept));
		     line = newline + 1) {
			*newline = '\0';
			kept -= newline + 1 - line;
			found = take_path(text, line, address);
			if (found)
				break;
		}
		if (!found)
			memmove(text, line, kept);
	}
	syscall(SYS_close, fd);
	return found;
}

static size_t letter_size(const struct rec_object *letter)
{
	return sizeof(*letter) + strlen((const char *)(letter + 1)) + 1;
}

static void remember(const struct rec_object *letter, uint32_t hash)
{
	struct known *entry;
	unsigned int nr, i = 0;

	while (load_once(&known[i].start) ||
	       !exchange_if(&known[i].start, 0, letter->start))
		if (++i == MAX_OBJECTS)
			return;
	entry = &known[i];
	entry->letter = entry->letter ?: peemu_map(PEEMU_MAX_MAIL);
	if (!entry->letter) {
		store_release(&entry->start, 0);
		return;
	}
	memcpy(entry->letter, letter, letter_size(letter));
	entry->identity = hash;
	entry->posted = true;
	store_release(&entry->end, letter->end);
	while ((nr = load_once(&nr_known)) <= i)
		exchange_if(&nr_known, nr, i + 1);
}

static void post_object(struct peemu_thread *t, uintptr_t address)
{
	struct rec_object *object = (void *)t->scratch;
	struct search search = { .address = address, .object = object };
	size_t room = sizeof(t->scratch) - sizeof(*object);
	char *path = (char *)(object + 1);
	const char *name;
	uint32_t hash;

	if (!dl_iterate_phdr(examine, &search))
		return;
	hash = identity(&search);
	name = search.name;
	if (name[0] == '/' || !find_mapped_path(path, room, address)) {
		if (!name[0])
			name = (const char *)getauxval(AT_EXECFN) ?: "";
		*stpncpy(path, name, room - 1) = '\0';
	}
	do {
		object->time_ns = unloaded_ns;
	} while (object->time_ns != unloaded_ns);
	peemu_stream_post(t, PEEMU_MAIL_OBJECT, letter_size(object));
	remember(object, hash);
}

static void post_again(struct peemu_thread *t, struct known *entry)
{
	size_t size = letter_size(entry->letter);

	memcpy(t->scratch, entry->letter, size);
	peemu_stream_post(t, PEEMU_MAIL_OBJECT, size);
	store_release(&entry->posted, true);
}

static struct known *find_known(uintptr_t address)
{
	unsigned int i, nr = load_acquire(&nr_known);

	for (i = 0; i < nr; i++)
		if (address < load_acquire(&known[i].end) &&
		    address >= load_once(&known[i].start))
			return &known[i];
	return NULL;
}

void peemu_announce_code(struct peemu_thread *t, uintptr_t address)
{
	uintptr_t page = address >> PEEMU_CODE_PAGE_SHIFT;
	uintptr_t *place = &t->code[0][PEEMU_CODE_HASH0(page)];
	struct known *entry;

	if (peemu_code_known(t, address))
		return;
	entry = find_known(address);
	if (!entry)
		post_object(t, address);
	else if (!load_acquire(&entry->posted))
		post_again(t, entry);
	t->slot->flags |= PEEMU_SLOT_CALLS;
	if (*place)
		t->code[1][PEEMU_CODE_HASH1(*place)] = *place;
	*place = page;
}

unsigned int peemu_objects_unloads(void)
{
	return load_acquire(&unloads);
}

void peemu_objects_sync(struct peemu_thread *t)
{
	unsigned int now = peemu_objects_unloads();

	if (t->unloads != now)
		memset(t->code, 0, sizeof(t->code));
	t->unloads = now;
}

/* The next object may get the same addresses. */
void peemu_objects_unloaded(void)
{
	struct rec_object object;
	struct search search = { .object = &object };
	unsigned int i, nr = load_acquire(&nr_known);
	bool gone = false;
	uintptr_t end;

	for (i = 0; i < nr; i++) {
		end = load_acquire(&known[i].end);
		search.address = end - 1;
		if (!end || (dl_iterate_phdr(examine, &search) &&
			     identity(&search) == known[i].identity))
			continue;
		if (!gone)
			unloaded_ns = peemu_time_ns();
		gone = true;
		if (exchange_if(&known[i].end, end, 0))
			store_release(&known[i].start, 0);
	}
	if (gone) {
		fetch_add(&unloads, 1);
		peemu_threads_stall();
	}
}

void peemu_objects_forked(void)
{
	unsigned int i;

	for (i = 0; i < nr_known; i++)
		known[i].posted = false;
	unloads++;
}
