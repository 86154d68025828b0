// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "peemu/record/names/elf.h"

/* glibc names it from 2.26. */
#ifndef DF_1_PIE
#define DF_1_PIE 0x08000000
#endif

#define MAX_SEGMENTS 32

/* Of a larger program's code, only so many windows are read, evenly spread. */
#define NR_WINDOWS 64
#define WINDOW_WORDS 2048
/* The compiler may put other instructions between those of a prologue. */
#define PROLOGUE_WORDS 24
/*
 * Assembly makes a few functions with no frame record in any C library. A source
 * file that was built that way makes a run of them, or a large share.
 */
#define FRAMELESS_RUN 4
#define FRAMELESS_SHARE 8

#define A64_SP 31
#define A64_LR 30
#define A64_FP 29
/* stp x16, x30, [sp, #-16]! It starts each PLT, and is no function's prologue. */
#define A64_PLT_HEADER 0xa9bf7bf0
/* Set in each 64-bit instruction whose base or source register is sp. */
#define A64_FROM_SP (1U << 31 | A64_SP << 5)

struct segments {
	unsigned int type, machine, nr;
	Elf64_Phdr all[MAX_SEGMENTS];
};

static void read_segments(int fd, off_t base, struct segments *segments)
{
	Elf32_Phdr narrow[MAX_SEGMENTS];
	union {
		Elf32_Ehdr narrow;
		Elf64_Ehdr wide;
	} header;
	ssize_t size;

	*segments = (struct segments){};
	if (pread(fd, &header, sizeof(header), base) != sizeof(header) ||
	    memcmp(&header, ELFMAG, SELFMAG))
		return;
	segments->type = header.wide.e_type;
	segments->machine = header.wide.e_machine;
	if (header.wide.e_ident[EI_CLASS] == ELFCLASS64) {
		size = pread(fd, segments->all, sizeof(segments->all),
			     base + header.wide.e_phoff);
		segments->nr = MIN(header.wide.e_phnum,
				   MAX(size, 0) / sizeof(Elf64_Phdr));
		return;
	}
	size = pread(fd, narrow, sizeof(narrow), base + header.narrow.e_phoff);
	segments->nr = MIN(header.narrow.e_phnum,
			   MAX(size, 0) / sizeof(*narrow));
	for (unsigned int i = 0; i < segments->nr; i++)
		segments->all[i] =
			(Elf64_Phdr){ .p_type = narrow[i].p_type,
				      .p_offset = narrow[i].p_offset,
				      .p_filesz = narrow[i].p_filesz };
}

static void read_notes(int fd, uint64_t offset, uint64_t size,
		       struct build_id *id)
{
	uint32_t notes[256];
	ssize_t bytes = pread(fd, notes, MIN(size, sizeof(notes)), offset);
	uint64_t words = MAX(bytes, 0) / 4, at = 0;

	/* A note has two sizes and a type, then a name and a value, both padded. */
	while (at + 3 < words) {
		const Elf32_Nhdr *note = (const void *)&notes[at];
		const char *name = (const char *)(note + 1);

		at += 3 + (note->n_namesz + 3ULL) / 4 +
		      (note->n_descsz + 3ULL) / 4;
		if (at <= words && note->n_type == NT_GNU_BUILD_ID &&
		    note->n_namesz == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(name, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)) &&
		    note->n_descsz <= sizeof(id->bytes)) {
			id->size = note->n_descsz;
			memcpy(id->bytes, name + sizeof(ELF_NOTE_GNU),
			       id->size);
		}
	}
}

void elf_build_id(int fd, off_t base, struct build_id *id)
{
	struct segments segments;

	read_segments(fd, base, &segments);
	for (unsigned int i = 0; i < segments.nr && !id->size; i++)
		if (segments.all[i].p_type == PT_NOTE)
			read_notes(fd, base + segments.all[i].p_offset,
				   segments.all[i].p_filesz, id);
}

void elf_notes_build_id(const char *path, struct build_id *id)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return;
	read_notes(fd, 0, UINT64_MAX, id);
	close(fd);
}

/* sub sp, sp, #N; or an stp or str to [sp, #-N]! */
static bool grows_stack(uint32_t code)
{
	return (code & 0xff8003ff) == 0xd10003ff ||
	       (code & 0xffe003e0) == 0xa9a003e0 ||
	       (code & 0xfff00fe0) == 0xf8100fe0;
}

/* An stp or str of x30, to an address from sp. */
static bool saves_lr(uint32_t code)
{
	bool pair = (code & 0xff400000) == 0xa9000000;
	bool single = (code & 0xfec00000) == 0xf8000000;

	if ((code >> 5 & 31) != A64_SP)
		return false;
	return ((pair || single) && (code & 31) == A64_LR) ||
	       (pair && (code >> 10 & 31) == A64_LR);
}

/* add or sub x29, sp, #N. With 0, that is mov x29, sp. */
static bool sets_fp(uint32_t code)
{
	return (code & 0xbf8003ff) == (0x91000000 | A64_SP << 5 | A64_FP);
}

/* b, bl, br, blr or ret */
static bool leaves(uint32_t code)
{
	return (code & 0x7c000000) == 0x14000000 ||
	       (code & 0xfe000000) == 0xd6000000;
}

struct prologues {
	unsigned int total, frameless, run, longest_run;
};

/* Counts the prologue at @code if it saves x30. Returns its length. */
static size_t take_prologue(const uint32_t *code, size_t words,
			    struct prologues *seen)
{
	bool saved = false, has_fp = false;
	size_t i;

	for (i = 0; i < PROLOGUE_WORDS; i++) {
		if (i == words)
			return i;
		saved |= saves_lr(code[i]);
		has_fp = sets_fp(code[i]);
		if (has_fp || leaves(code[i]))
			break;
	}
	if (saved) {
		seen->total++;
		seen->frameless += !has_fp;
		seen->run = has_fp ? 0 : seen->run + 1;
		seen->longest_run = MAX(seen->longest_run, seen->run);
	}
	return i;
}

static void scan_segment(int fd, const Elf64_Phdr *segment,
			 struct prologues *seen)
{
	uint32_t code[WINDOW_WORDS];
	uint64_t size = MIN(segment->p_filesz, UINT32_MAX);
	uint64_t step = MAX(size / NR_WINDOWS & ~3ULL, sizeof(code));

	for (uint64_t at = 0; at < size; at += step) {
		ssize_t bytes = pread(fd, code, MIN(size - at, sizeof(code)),
				      segment->p_offset + at);
		size_t words = MAX(bytes, 0) / sizeof(*code);

		for (size_t i = 0; i < words; i++) {
			/* This runs on the board, and most words fail the cheap test. */
			if (~code[i] & A64_FROM_SP)
				continue;
			if (grows_stack(code[i]) && code[i] != A64_PLT_HEADER)
				i += take_prologue(code + i, words - i, seen);
		}
	}
}

bool elf_omits_frame_pointers(int fd)
{
	struct prologues seen = {};
	struct segments segments;

	read_segments(fd, 0, &segments);
	if (segments.machine != EM_AARCH64)
		return false;
	for (unsigned int i = 0; i < segments.nr; i++)
		if (segments.all[i].p_type == PT_LOAD &&
		    segments.all[i].p_flags & PF_X)
			scan_segment(fd, &segments.all[i], &seen);
	return seen.longest_run >= FRAMELESS_RUN ||
	       seen.frameless * FRAMELESS_SHARE > seen.total;
}

static bool is_pie(int fd, const Elf64_Phdr *dynamic)
{
	Elf64_Dyn entry[64];
	ssize_t bytes = pread(fd, entry, MIN(dynamic->p_filesz, sizeof(entry)),
			      dynamic->p_offset);

	for (size_t i = 0; i < MAX(bytes, 0) / sizeof(*entry); i++)
		if (entry[i].d_tag == DT_FLAGS_1)
			return entry[i].d_un.d_val & DF_1_PIE;
	return false;
}

uint32_t elf_program_code_size(int fd)
{
	uint64_t start = UINT64_MAX, end = 0;
	struct segments segments;
	bool program;

	read_segments(fd, 0, &segments);
	program = segments.type == ET_EXEC;
	for (unsigned int i = 0; i < segments.nr; i++) {
		const Elf64_Phdr *segment = &segments.all[i];

		if (segment->p_type == PT_DYNAMIC)
			program |= is_pie(fd, segment);
		if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
			continue;
		start = MIN(start, segment->p_vaddr);
		end = MAX(end, segment->p_vaddr + segment->p_filesz);
	}
	return program && start < end ? end - start : 0;
}
