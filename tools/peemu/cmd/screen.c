// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "common/util/terminal.h"
#include "peemu/cmd/screen.h"

#define ESC '\033'
#define OWN_SCREEN "\033[?1049h\033[?25l"
#define USERS_SCREEN "\033[?25h\033[?1049l"
#define WIPE "\033[H\033[2J"
#define WIPE_LINE_END "\033[K"
#define MOVE "\033[%u;%uH"
/* An unchanged stretch this long is cheaper to jump over than to send. */
#define MOVE_LEN 8

void screen_reset(struct screen *screen)
{
	terminal_size(STDOUT_FILENO, &screen->rows, &screen->columns);
	screen->rows = MIN(screen->rows, SCREEN_MAX_ROWS);
	screen->columns = MIN(screen->columns, SCREEN_MAX_COLUMNS);
	/* Some terminals wrap, and scroll, on a write to the last column. */
	screen->columns--;
	memset(screen->shown, ' ', sizeof(screen->shown));
	fputs(WIPE, stdout);
}

void screen_enter(struct screen *screen)
{
	struct termios keys;

	if (!screen->entered)
		screen->has_keys = !tcgetattr(STDIN_FILENO, &screen->saved);
	if (screen->has_keys) {
		keys = screen->saved;
		keys.c_lflag &= ~(ICANON | ECHO);
		keys.c_cc[VMIN] = 1;
		keys.c_cc[VTIME] = 0;
		tcsetattr(STDIN_FILENO, TCSADRAIN, &keys);
	}
	if (!screen->entered)
		fputs(OWN_SCREEN, stdout);
	screen->entered = true;
	screen_reset(screen);
}

void screen_leave(struct screen *screen)
{
	if (!screen->entered)
		return;
	/* Where there is no second screen, the prompt comes below the frame. */
	printf(MOVE WIPE_LINE_END USERS_SCREEN, screen->rows, 1);
	fflush(stdout);
	if (screen->has_keys)
		tcsetattr(STDIN_FILENO, TCSADRAIN, &screen->saved);
	screen->entered = false;
}

void screen_begin(struct screen *screen)
{
	memset(screen->next, ' ', screen->rows * sizeof(screen->next[0]));
}

void screen_put(struct screen *screen, unsigned int row, unsigned int column,
		char c)
{
	if (row < screen->rows && column < screen->columns)
		screen->next[row][column] = c >= ' ' && c <= '~' ? c : '?';
}

void screen_text(struct screen *screen, unsigned int row, unsigned int column,
		 const char *text)
{
	while (*text)
		screen_put(screen, row, column++, *text++);
}

void screen_print(struct screen *screen, unsigned int row, unsigned int column,
		  const char *format, ...)
{
	char text[SCREEN_MAX_COLUMNS];
	va_list ap;

	va_start(ap, format);
	vsnprintf(text, sizeof(text), format, ap);
	va_end(ap);
	screen_text(screen, row, column, text);
}

static void show_row(struct screen *screen, unsigned int row)
{
	const char *next = screen->next[row];
	char *shown = screen->shown[row];
	unsigned int from, to, at;

	if (!memcmp(next, shown, screen->columns))
		return;
	for (from = 0; from < screen->columns; from = to) {
		to = from + 1;
		if (next[from] == shown[from])
			continue;
		for (at = to; at < screen->columns && at < to + MOVE_LEN; at++)
			if (next[at] != shown[at])
				to = at + 1;
		printf(MOVE "%.*s", row + 1, from + 1, (int)(to - from),
		       next + from);
	}
	memcpy(shown, next, screen->columns);
}

int screen_show(struct screen *screen)
{
	unsigned int row;

	for (row = 0; row < screen->rows; row++)
		show_row(screen, row);
	printf(MOVE, screen->rows, screen->columns + 1);
	return fflush(stdout) ? -1 : 0;
}

int screen_key(struct screen *screen, unsigned char byte)
{
	if (byte == ESC) {
		screen->in_sequence = true;
		return KEY_NONE;
	}
	if (!screen->in_sequence)
		return byte;
	if (byte == '[' || byte == 'O' || (byte >= '0' && byte <= '?'))
		return KEY_NONE;
	screen->in_sequence = false;
	return byte >= 'A' && byte <= 'D' ? KEY_UP + byte - 'A' : byte;
}
