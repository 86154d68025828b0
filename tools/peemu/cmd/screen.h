/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A full-screen display for any VT100 descendant, with no terminfo. It is
 * plain ASCII, and only what changed is sent, so a serial line keeps up.
 */
#ifndef PEEMU_SCREEN_H
#define PEEMU_SCREEN_H

#include <stdbool.h>
#include <termios.h>

#include "common/util/util.h"

#define SCREEN_MAX_ROWS 128
#define SCREEN_MAX_COLUMNS 320

/* The keys that are not characters, in the order of their codes. */
enum {
	KEY_NONE = -1,
	KEY_UP = 0x100,
	KEY_DOWN,
	KEY_RIGHT,
	KEY_LEFT
};

struct screen {
	unsigned int rows, columns;
	bool entered;
	bool has_keys; /* standard input is a terminal, and @saved is its mode */
	struct termios saved;
	bool in_sequence; /* of a key that starts with ESC */
	char next[SCREEN_MAX_ROWS][SCREEN_MAX_COLUMNS];
	char shown[SCREEN_MAX_ROWS][SCREEN_MAX_COLUMNS];
};

void screen_enter(struct screen *screen);
/* Puts the terminal back as it was found. */
void screen_leave(struct screen *screen);
/* Reads the terminal's size again, and clears it. */
void screen_reset(struct screen *screen);

/* A frame: screen_begin(), then any of the next three, then screen_show(). */
void screen_begin(struct screen *screen);
/* These three ignore text that falls outside the screen. */
void screen_put(struct screen *screen, unsigned int row, unsigned int column,
		char c);
void screen_text(struct screen *screen, unsigned int row, unsigned int column,
		 const char *text);
__printf(4, 5) void screen_print(struct screen *screen, unsigned int row,
				 unsigned int column, const char *format, ...);
/* Returns -1 if the terminal is gone. */
int screen_show(struct screen *screen);

/* Takes a byte of input, and gives the key that it completes. */
int screen_key(struct screen *screen, unsigned char byte);

#endif /* PEEMU_SCREEN_H */
