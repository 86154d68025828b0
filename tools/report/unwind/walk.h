/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Follows every path through the code from one address, and keeps track of the
 * registers and of what is saved on the stack. Each instruction is visited once.
 *
 * Nothing tells whether a call returns. If it does not, the bytes after it may be
 * data or another function. So the paths that pass the fewest calls come first.
 */
#ifndef REPORT_WALK_H
#define REPORT_WALK_H

#include "report/unwind/decode.h"
#include "report/util/map.h"

#define MAX_SLOTS 12

/* A word of the stack that a path has written. */
struct slot {
	struct value address, value;
};

/* The state before one instruction. Values are relative to the walk's start. */
struct path {
	uint64_t address;
	enum isa isa;
	unsigned int calls; /* how many it has passed */
	uint8_t it; /* Thumb's ITSTATE */
	uint8_t holds; /* a condition that is true here */
	bool sp_is_conditional; /* it has moved SP because of @holds */
	struct value pushed_lr; /* what it pushed from LR before any call */
	struct value reg[NR_REGISTERS + 1];
	unsigned int nr_slots;
	struct slot slot[MAX_SLOTS];
};

enum walk_event {
	WALK_END,
	WALK_INSTRUCTION, /* @path is before @instruction */
	WALK_JUMP, /* @path has ended: @instruction has loaded its PC */
};

struct walk {
	struct path path;
	const struct instruction *instruction;
	/* The rest is for walk.c. */
	const struct image *image;
	enum walk_event event;
	unsigned int steps;
	struct map seen;
	struct path *now,
		*later; /* waiting paths; the later ones passed a call */
	size_t nr_now, nr_later;
};

/* Returns false if the stack pointer at @site depends on flags that we lack. */
bool walk_start(struct walk *walk, const struct site *site);
enum walk_event walk_next(struct walk *walk);
/* Whether the instruction is at @site, or is the call that returns there. */
bool walk_is_at(const struct walk *walk, const struct site *site);
/* The walk goes on with the other paths. */
void walk_drop_path(struct walk *walk);
void walk_free(struct walk *walk);

/* Whether @instruction saves LR as a prologue does, by pushing it. */
bool pushes_lr(const struct instruction *instruction);

#endif /* REPORT_WALK_H */
