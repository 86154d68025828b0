// SPDX-License-Identifier: GPL-2.0
/*
 * All that a board sends to the host of peemu record --remote. The first piece of
 * the input is its shell's answers. Each further piece is one read from the link.
 */
#include <assert.h>
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report/remote/remote.h"
#include "report/symbols/elf-file.h"
#include "report/util/order.h"

#define PIECE_MARK "\n<file>\n"
#define CACHE "cache/peemu/binaries"

static const uint8_t *input, *input_end;
static int board; /* its end of the link, or -1 once it has said all */

static void write_piece(int fd)
{
	const uint8_t *mark = memmem(input, input_end - input, PIECE_MARK,
				     strlen(PIECE_MARK));
	/* A pipe takes this much without blocking. */
	ssize_t size = MIN((mark ?: input_end) - input, 64 << 10);

	assert(write(fd, input, size) == size);
	input = mark ? mark + strlen(PIECE_MARK) : input_end;
}

typeof(link_wait) __real_link_wait, __wrap_link_wait;

/* The board speaks whenever the host has nothing else to do, so no wait blocks. */
void __wrap_link_wait(struct link *link, int wake_fd, uint64_t wake_ns)
{
	struct pollfd unread = { link->in, POLLIN, 0 };

	while (link_is_flushed(link) && !poll(&unread, 1, 0)) {
		if (input < input_end) {
			write_piece(board);
		} else {
			close(board);
			board = -1;
		}
	}
	__real_link_wait(link, wake_fd, wake_ns);
}

int LLVMFuzzerInitialize(int *argc __maybe_unused, char ***argv __maybe_unused)
{
	char path[PATH_MAX];
	int fd;

	mkdir("cache", 0700);
	mkdir("arm64", 0700);
	assert(realpath("cache", path));
	setenv("XDG_CACHE_HOME", path, 1);
	setenv("PEEMU_STATIC", ".", 1);
	fd = open("arm64/peemu", O_WRONLY | O_CREAT, 0600);
	assert(write(fd, LINK_HELLO, sizeof(LINK_HELLO)) > 0);
	return close(fd);
}

/* A file that is named by a build ID must have that ID. */
static void check_cached(const char *name, const char *path)
{
	struct identity identity;
	struct obstack pool;

	pool_init(&pool);
	assert(elf_identify(&pool, path, &identity));
	if (strncmp(name, "crc-", 4)) {
		size_t length = strcspn(name, ".");

		assert(length && length == strlen(identity.build_id));
		assert(!memcmp(name, identity.build_id, length));
	}
	pool_free(&pool);
}

static void check_and_empty_cache(void)
{
	DIR *folder = opendir(CACHE);
	const struct dirent *entry;
	char path[PATH_MAX];

	if (!folder)
		return;
	while ((entry = readdir(folder))) {
		if (entry->d_type == DT_DIR)
			continue;
		snprintf(path, sizeof(path), CACHE "/%s", entry->d_name);
		if (entry->d_type != DT_LNK)
			check_cached(entry->d_name, path);
		unlink(path);
	}
	closedir(folder);
}

/* Only a recording may take the place of the user's file. */
static void check_and_remove_recording(int status)
{
	int fd = open("run.rec", O_RDONLY);
	struct rec_file header;

	assert(fd >= 0 || status);
	if (fd < 0)
		return;
	assert(read(fd, &header, sizeof(header)) == sizeof(header));
	assert(!memcmp(header.magic, REC_MAGIC, sizeof(header.magic)));
	close(fd);
	unlink("run.rec");
}

static void use_agent(struct remote *remote)
{
	struct link *link = &remote->link;
	struct outfile out;
	bool interrupted;
	int ends[2];

	assert(!pipe(ends));
	board = ends[1];
	link_open(link, ends[0], remote->transport.out, false,
		  LINK_TIMEOUT_S * NSEC_PER_SEC);
	link_attach(link, LINK_STDOUT, dup(remote->transport.out));
	wish_list_init(&remote->wanted);
	assert(!outfile_open(&out, "run.rec", OUTFILE_RECORDING));
	check_and_remove_recording(remote_run(remote, &out, 1, &interrupted));
	remote_fetch(remote);
	check_and_empty_cache();
	wish_list_free(&remote->wanted);
	link_close(link);
	close(ends[0]);
	if (board >= 0)
		close(board);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct remote remote = {
		.transport = { .board = "board",
			       .program = "ssh",
			       .timeout_s = LINK_TIMEOUT_S,
			       .in = memfd_create("shell", 0),
			       .out = open("/dev/null", O_WRONLY) },
		.signal_fd = -1,
	};

	input = data;
	input_end = data + size;
	write_piece(remote.transport.in);
	lseek(remote.transport.in, 0, SEEK_SET);
	if (!start_agent(&remote.transport))
		use_agent(&remote);
	close(remote.transport.in);
	close(remote.transport.out);
	return 0;
}
