/* SPDX-License-Identifier: GPL-2.0 */
/* Plays the terminal for the tests of peemu top. Each has its own set-up. */
#ifndef TOP_TERMINAL_H
#define TOP_TERMINAL_H

#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <utmp.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

#include <kselftest_harness.h>

#define ROWS 50
#define COLUMNS 132
#define PATIENCE_MS 10000

FIXTURE(top)
{
	int master, slave;
	pid_t pid;
	struct termios before;
	unsigned int rows, columns, row, column;
	char screen[ROWS][COLUMNS + 1];
	char sequence[32];
	bool own_screen, cursor_hidden;
	bool garbled; /* by an unknown sequence, or a write off the screen */
	size_t bytes;
};

static void wipe(FIXTURE_DATA(top) * self)
{
	unsigned int row;

	for (row = 0; row < ROWS; row++)
		memset(self->screen[row], ' ', COLUMNS);
}

static void obey(FIXTURE_DATA(top) * self, const char *code)
{
	char end;

	if (sscanf(code, "[%u;%u%c", &self->row, &self->column, &end) == 3) {
		self->row--;
		self->column--;
	} else if (!strncmp(code, "[?1049", 6)) {
		self->own_screen = code[6] == 'h';
	} else if (!strncmp(code, "[?25", 4)) {
		self->cursor_hidden = code[4] == 'l';
	} else if (!strcmp(code, "[2J")) {
		wipe(self);
	} else if (strcmp(code, "[H") && strcmp(code, "[K")) {
		self->garbled = true;
	}
}

static void receive(FIXTURE_DATA(top) * self, char c)
{
	size_t len = strlen(self->sequence);

	self->bytes++;
	if (len || c == '\033') {
		self->sequence[len] = c;
		if (c < 'A' || c == '[')
			return;
		obey(self, self->sequence + 1);
		memset(self->sequence, 0, sizeof(self->sequence));
	} else if (self->own_screen) {
		if (c < ' ' || c > '~' || self->row >= self->rows ||
		    self->column >= self->columns)
			self->garbled = true;
		else
			self->screen[self->row][self->column++] = c;
	}
}

static bool pump(FIXTURE_DATA(top) * self, int timeout_ms)
{
	struct pollfd fd = { .fd = self->master, .events = POLLIN };
	char bytes[8192];
	ssize_t len, i;

	if (poll(&fd, 1, timeout_ms) <= 0)
		return false;
	len = read(self->master, bytes, sizeof(bytes));
	for (i = 0; i < len; i++)
		receive(self, bytes[i]);
	return len > 0;
}

static int find_row(FIXTURE_DATA(top) * self, const char *text)
{
	unsigned int row;

	for (row = 0; row < ROWS; row++)
		if (strstr(self->screen[row], text))
			return row;
	return -1;
}

/* Waits for @text, on @row or for -1 on any. */
static bool shows(FIXTURE_DATA(top) * self, const char *text, int row)
{
	int tries;

	for (tries = 0; tries < 100; tries++) {
		int found = find_row(self, text);

		if (found >= 0 && (row < 0 || found == row))
			return true;
		if (!pump(self, PATIENCE_MS))
			break;
	}
	for (row = 0; row < self->rows; row++)
		fprintf(stderr, "# %s\n", self->screen[row]);
	return false;
}

static inline void resize(FIXTURE_DATA(top) * self, unsigned int rows,
			  unsigned int columns)
{
	while (pump(self, 20))
		;
	self->rows = rows;
	self->columns = columns;
	ioctl(self->master, TIOCSWINSZ, &(struct winsize){ rows, columns });
}

static bool is_restored(FIXTURE_DATA(top) * self)
{
	struct termios now;

	while (pump(self, 20))
		;
	return !tcgetattr(self->slave, &now) &&
	       now.c_lflag == self->before.c_lflag && !self->own_screen &&
	       !self->cursor_hidden && !self->garbled;
}

static bool ends_restored(FIXTURE_DATA(top) * self)
{
	int status;

	return waitpid(self->pid, &status, 0) == self->pid && !status &&
	       is_restored(self);
}

static void type(FIXTURE_DATA(top) * self, const char *keys)
{
	self->garbled |= write(self->master, keys, strlen(keys)) < 0;
}

/*
 * The terminal has no size, as on a serial console, and there is no $TERM.
 * @option may be NULL.
 */
static void start_top(struct __test_metadata *_metadata,
		      FIXTURE_DATA(top) * self, const char *option)
{
	ASSERT_EQ(0, openpty(&self->master, &self->slave, NULL, NULL, NULL));
	ASSERT_EQ(0, tcgetattr(self->slave, &self->before));
	self->rows = 24;
	self->columns = 80;
	wipe(self);
	self->pid = fork();
	if (!self->pid) {
		close(self->master);
		login_tty(self->slave);
		execle("/usr/bin/peemu", "peemu", "top", "-I", "200ms", option,
		       NULL, (char *[]){ NULL });
		_exit(127);
	}
	ASSERT_TRUE(shows(self, "q quit", 23));
}

FIXTURE_TEARDOWN(top)
{
	close(self->master);
	waitpid(self->pid, NULL, 0);
}

static inline pid_t start_work(void)
{
	pid_t pid = fork();

	if (!pid) {
		execl("./work", "work", "threads", "100000", "100001", NULL);
		_exit(127);
	}
	return pid;
}

#endif /* TOP_TERMINAL_H */
