// SPDX-License-Identifier: GPL-2.0
/*
 * Gets from a shell on the board to the agent. Each script is one compound
 * command, and nothing follows it until it has answered. So the shell cannot
 * read ahead into bytes that are meant for another program.
 */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "common/util/message.h"
#include "common/util/number.h"
#include "report/remote/remote.h"
#include "report/symbols/elf-file.h"

#define SAYS_MACHINE "peemu-machine "
#define SAYS_SEND "peemu-send"
#define SAYS_AGENT "peemu-agent "
#define GET_STATIC \
	"run 'make static' in peemuperf's source, and then 'make install' or 'make deb' again"
#define LINE_SIZE 128
/* Of what login scripts print. */
#define MAX_OTHER_LINES 10000

/* The format of a script that starts the board's own peemu, if that is our version. */
#define PROBE                                                            \
	"{ echo\n"                                                       \
	"for peemu in peemu /usr/local/bin/peemu; do\n"                  \
	"  [ \"$($peemu agent 2>/dev/null </dev/null)\" != '" LINK_HELLO \
	"' ] ||\n"                                                       \
	"    exec $peemu agent %d\n"                                     \
	"done\n"                                                         \
	"echo \"" SAYS_MACHINE "$(uname -m)\"; }\n"

/*
 * This one starts the copy with the checksum $sum, and first asks for its $size
 * bytes if there is none, or if a power cut has left it short. The folder must be
 * the user's own, and not be mounted with noexec. dd may get less than it asks
 * for, and "head -c" is not in every BusyBox.
 */
static const char install[] =
	"for top in \"$TMPDIR\" /tmp /var/tmp /dev/shm \"$HOME\"; do\n"
	"  [ -n \"$top\" ] || continue\n"
	"  dir=$top/peemu-agent-$(id -u)\n"
	"  mkdir -m 700 \"$dir\" 2>/dev/null\n"
	"  [ ! -h \"$dir\" ] && [ -d \"$dir\" ] && [ -O \"$dir\" ] || continue\n"
	"  peemu=$dir/sum-$sum/peemu new=$dir/new.$$\n"
	"  [ -f \"$peemu\" ] && [ $(wc -c <\"$peemu\") = $size ] &&\n"
	"    exec \"$peemu\" agent $timeout\n"
	"  if ! { true >\"$new\" && chmod 700 \"$new\" && \"$new\"; } 2>/dev/null; then\n"
	"    rm -rf \"$dir\"\n"
	"    continue\n"
	"  fi\n"
	"  for old in \"$dir\"/sum-*; do\n"
	"    [ \"$old\" = \"$dir/sum-$sum\" ] || rm -rf \"$old\"\n"
	"  done\n"
	"  echo " SAYS_SEND "\n"
	"  have=0 had=-1\n"
	"  while [ $have -lt $size ] && [ $have -gt $had ]; do\n"
	"    dd bs=4096 count=$(((size - have + 4095) / 4096)) >>\"$new\" 2>/dev/null || break\n"
	"    had=$have have=$(wc -c <\"$new\")\n"
	"  done\n"
	"  [ $have = $size ] && mkdir -p \"$dir/sum-$sum\" && mv \"$new\" \"$peemu\" &&\n"
	"    exec \"$peemu\" agent $timeout\n"
	"  rm -f \"$new\"\n"
	"  echo \"cannot write $size bytes in $dir; is it full?\" >&2\n"
	"  exit 1\n"
	"done\n"
	"echo 'cannot write and run a file in /tmp, /var/tmp, /dev/shm or the home folder' >&2\n"
	"exit 1\n";

static bool starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

/* Reads up to the next line that is one of ours. */
static int read_answer(struct transport *transport, char line[LINE_SIZE],
		       bool patient)
{
	for (int i = 0; i < MAX_OTHER_LINES; i++) {
		int error = transport_read_line(transport, line, LINE_SIZE,
						patient);

		if (error)
			return error;
		if (starts_with(line, SAYS_MACHINE) ||
		    starts_with(line, SAYS_SEND) ||
		    starts_with(line, SAYS_AGENT))
			return strchr(line, '\r') ? -EPROTO : 0;
	}
	return -EPROTO;
}

static int ask(struct transport *transport, const char *script,
	       char line[LINE_SIZE], bool patient)
{
	return transport_write(transport, script, strlen(script)) ?:
		       read_answer(transport, line, patient);
}

/* The name that "make static" gives to the program for this "uname -m". */
static const char *static_name(const char *machine)
{
	static const char *const names[][2] = {
		{ "aarch64", "arm64" },
		{ "armv8l", "armhf" },
		{ "armv7l", "armhf" },
		{ "armv6l", "armv6" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(machine, names[i][0]))
			return names[i][1];
	return NULL;
}

/* It is installed near this program, or lies in the same build tree. */
static const char *find_static(struct obstack *pool, const char *name)
{
	const char *folder = getenv("PEEMU_STATIC"), *path;
	char self[PATH_MAX] = "";

	if (folder && *folder)
		return pool_printf(pool, "%s/%s/peemu", folder, name);
	if (readlink("/proc/self/exe", self, sizeof(self) - 1) > 0)
		self[strlen(folder_of(pool, self)) - 1] = '\0';
	folder = folder_of(pool, self);
	path = pool_printf(pool, "%sstatic/%s/peemu", folder, name);
	if (!access(path, F_OK))
		return path;
	return pool_printf(pool, "%slib/peemu-static/%s/peemu", folder, name);
}

static int send_program(struct obstack *pool, struct transport *transport,
			const void *program, size_t size)
{
	const char *script =
		pool_printf(pool, "{ sum=%08lx size=%zu timeout=%d\n%s}\n",
			    crc32_z(0, program, size), size,
			    transport->timeout_s, install);
	char line[LINE_SIZE], bytes[NUMBER_LEN];
	int error = ask(transport, script, line, false);

	if (!error && !strcmp(line, SAYS_SEND)) {
		msg_note("sending peemu to %s (%s)", transport->board,
			 human_bytes(bytes, size));
		/* A slow link still holds much of the file when we have written it. */
		error = transport_write(transport, program, size) ?:
				read_answer(transport, line, true);
	}
	if (!error && strcmp(line, LINK_HELLO))
		error = -EPROTO;
	if (error == -EPIPE)
		return msg_error("cannot start peemu on %s; mend what it says above, or install peemu %s there",
				 transport->board, PEEMU_VERSION);
	return error ? msg_error("%s", transport_error(transport, -error)) : 0;
}

static int send_static(struct obstack *pool, struct transport *transport,
		       const char *machine)
{
	const char *name = static_name(machine), *path;
	void *program = MAP_FAILED;
	struct stat st;
	int fd, status;

	if (!name)
		return msg_error("%s has no peemu " PEEMU_VERSION
				 ", and there is no static one for its machine, '%s'; install it there",
				 transport->board, machine);
	path = find_static(pool, name);
	fd = open_regular(path);
	if (fd >= 0) {
		if (!fstat(fd, &st))
			program = mmap(NULL, st.st_size, PROT_READ, MAP_PRIVATE,
				       fd, 0);
		close(fd);
	}
	if (program == MAP_FAILED)
		return msg_error("%s needs this version of peemu, but there is no %s to send; %s, or install peemu on the board",
				 transport->board, path, GET_STATIC);
	if (memmem(program, st.st_size, LINK_HELLO, sizeof(LINK_HELLO)))
		status = send_program(pool, transport, program, st.st_size);
	else
		status =
			msg_error("%s is not of this version of peemu; " GET_STATIC,
				  path);
	munmap(program, st.st_size);
	return status;
}

static int start(struct obstack *pool, struct transport *transport)
{
	const char *script = pool_printf(pool, PROBE, transport->timeout_s);
	char line[LINE_SIZE];
	int error = ask(transport, script, line, true);

	if (error == -EPIPE)
		return msg_error("cannot reach %s; check that '%s %s sh' gives a shell there",
				 transport->board, transport->program,
				 transport->board);
	if (!error && !strcmp(line, LINK_HELLO))
		return 0;
	if (!error && starts_with(line, SAYS_MACHINE))
		return send_static(pool, transport,
				   line + strlen(SAYS_MACHINE));
	return msg_error("%s", transport_error(transport, -error ?: EPROTO));
}

int start_agent(struct transport *transport)
{
	struct obstack pool;
	int status;

	pool_init(&pool);
	status = start(&pool, transport);
	pool_free(&pool);
	return status;
}
