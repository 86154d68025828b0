// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "common/util/message.h"
#include "common/util/number.h"
#include "common/util/signals.h"
#include "report/remote/remote.h"
#include "report/symbols/binary-cache.h"
#include "report/symbols/elf-file.h"
#include "report/util/order.h"
#include "report/util/progress.h"

/* For one trip. It also takes at most half of the disk's free room. */
#define MAX_BYTES (UINT64_C(4) << 30)
#define MAX_WARNINGS 5
#define REMEDY "give peemu report a --sysroot"

struct fetch {
	struct remote *remote;
	struct obstack pool;
	const char *folder;
	uint64_t room; /* that is left of the limit */
	uint64_t bytes;
	unsigned int files, failures;
	bool stopped;

	/* The file on its way. */
	int fd;
	bool answered;
	enum link_answer answer;
	uint64_t size, left;
};

static bool take_frame(void *context, const struct link_frame *frame,
		       const char *payload __maybe_unused)
{
	struct fetch *f = context;

	if (frame->type == LINK_DATA && frame->detail == LINK_BINARY) {
		if (frame->size > f->left)
			return false;
		f->left -= frame->size;
		return true;
	}
	if (frame->type == LINK_DATA)
		return frame->detail != LINK_RECORDING;
	if (frame->type != LINK_FILE || f->answered ||
	    frame->detail >= LINK_ANSWERS)
		return false;
	f->answered = true;
	f->answer = frame->detail;
	f->size = frame->value;
	if (f->answer != LINK_FILE_FOLLOWS)
		return true;
	if (f->size > f->room)
		return false;
	f->room -= f->size;
	f->left = f->size;
	link_attach(&f->remote->link, LINK_BINARY,
		    fcntl(f->fd, F_DUPFD_CLOEXEC, 0));
	return true;
}

static void stop(struct fetch *f, const char *why)
{
	progress_clear();
	if (!f->stopped)
		msg_warn("not all binaries were fetched: %s; " REMEDY, why);
	f->stopped = true;
}

static void stop_at_folder(struct fetch *f, const char *error)
{
	stop(f,
	     pool_printf(&f->pool, "cannot write in %s: %s", f->folder, error));
}

static void ask(struct fetch *f, const struct wish *wish, const char *path,
		uint64_t cached)
{
	struct {
		struct link_fetch fetch;
		char path[PATH_MAX];
	} request = { .fetch = {
			      .cached = cached,
			      .limit = f->room,
			      .mapped = path == wish->path,
			      .build_id_size = wish->object.build_id_size } };

	memcpy(request.fetch.build_id, wish->object.build_id,
	       sizeof(request.fetch.build_id));
	strcpy(request.path, path);
	f->answered = false;
	f->left = 0;
	link_send(&f->remote->link,
		  (struct link_frame){ .type = LINK_FETCH,
				       .size = sizeof(request.fetch) +
					       strlen(path) + 1 },
		  &request);
}

/* Returns whether all of the file is in f->fd. */
static bool receive(struct fetch *f, const char *path)
{
	struct link *link = &f->remote->link;
	const struct link_stream *stream = &link->stream[LINK_BINARY];
	struct caught_signal caught;

	while (!f->stopped && (!f->answered || stream->fd >= 0)) {
		link_wait(link, f->remote->signal_fd, 0);
		if (stream->fd >= 0)
			progress_show(path, stream->total, f->size);
		while (signals_next(&caught))
			if (caught.number != SIGCHLD)
				stop(f, "a signal came");
		if (stream->error)
			stop_at_folder(f, strerror(stream->error));
		if (link->error)
			stop(f, transport_error(&f->remote->transport,
						link->error));
	}
	progress_clear();
	return !f->stopped && f->answer == LINK_FILE_FOLLOWS &&
	       stream->total == f->size;
}

static bool is_build(struct fetch *f, const struct wish *wish, const char *file,
		     struct identity *identity)
{
	return elf_identify(&f->pool, file, identity) &&
	       !strcmp(identity->build_id, wish->build_id);
}

/* A file with no build ID is kept under its checksum, so one copy serves many runs. */
static const char *name_by_content(struct fetch *f, const char *file)
{
	uint32_t crc;

	if (!file_crc(file, &crc))
		return NULL;
	return pool_printf(&f->pool, "%s/crc-%08" PRIx32 "-%" PRIu64, f->folder,
			   crc, f->size);
}

static bool keep(struct fetch *f, const struct wish *wish, const char *file,
		 const char *name)
{
	name = name ?: name_by_content(f, file);
	if (!name || fsync(f->fd) || rename(file, name))
		return false;
	for (size_t i = 0; i < wish->nr_recordings; i++)
		if (symlink(basename(name),
			    binary_cache_by_path(&f->pool, wish->recordings[i],
						 wish->path)) &&
		    errno != EEXIST)
			return false;
	f->files++;
	f->bytes += f->size;
	return true;
}

/*
 * Fetches @path into the cache as @name, or by its content if that is NULL.
 * Returns why the cache lacks it now, or NULL.
 */
static const char *fetch_file(struct fetch *f, const struct wish *wish,
			      const char *path, const char *name)
{
	char *file = pool_printf(&f->pool, "%s/.new-XXXXXX", f->folder);
	struct identity identity;
	uint64_t cached = 0;
	struct stat st;
	bool good;

	/* The board may have an unstripped copy by now, which is larger. */
	if (name && is_build(f, wish, name, &identity) && !stat(name, &st)) {
		if (identity.has_dwarf)
			return NULL;
		cached = st.st_size;
	}
	f->fd = mkostemp(file, O_CLOEXEC);
	if (f->fd < 0) {
		stop_at_folder(f, strerror(errno));
		return NULL;
	}
	ask(f, wish, path, cached);
	good = receive(f, path) && is_build(f, wish, file, &identity);
	if (good && !keep(f, wish, file, name))
		stop_at_folder(f, strerror(errno));
	unlink(file);
	close(f->fd);
	if (good || cached || f->stopped)
		return NULL;
	if (f->answer == LINK_FILE_TOO_LARGE)
		return "it is too large for the cache";
	if (f->answer == LINK_FILE_FOLLOWS)
		return "the board sent another file";
	return "it has changed, is gone, or cannot be read";
}

static void fetch_wish(struct fetch *f, const struct wish *wish)
{
	const char *id = wish->build_id;
	const char *name = *id ? binary_cache_by_id(&f->pool, id, "") : NULL;
	const char *error = fetch_file(f, wish, wish->path, name);
	struct identity identity;

	if (error && f->failures++ < MAX_WARNINGS)
		msg_warn("cannot fetch %s: %s; " REMEDY, wish->path, error);
	if (error || f->stopped || !name ||
	    !is_build(f, wish, name, &identity) || identity.has_dwarf)
		return;
	fetch_file(f, wish,
		   pool_printf(&f->pool,
			       "/usr/lib/debug/.build-id/%.2s/%s.debug", id,
			       id + 2),
		   binary_cache_by_id(&f->pool, id, ".debug"));
}

/* A board's programs may be secret, and what is in the cache names a report's code. */
static void open_cache(struct fetch *f)
{
	char *path = pool_printf(&f->pool, "%s/", f->folder), *slash = path;
	struct statvfs disk;
	struct stat st;

	while ((slash = strchr(slash + 1, '/'))) {
		*slash = '\0';
		mkdir(path, 0700);
		*slash = '/';
	}
	if (stat(f->folder, &st) || statvfs(f->folder, &disk))
		stop_at_folder(f,
			       "it cannot be made (XDG_CACHE_HOME names another place)");
	else if (st.st_uid != geteuid())
		stop_at_folder(f,
			       "it is another user's (XDG_CACHE_HOME names another place)");
	else if (st.st_mode & 077 && chmod(f->folder, 0700))
		stop_at_folder(f, strerror(errno));
	else
		f->room = MIN(MAX_BYTES,
			      (uint64_t)disk.f_bavail * disk.f_frsize / 2);
}

void remote_fetch(struct remote *remote)
{
	const struct wish_list *wanted = &remote->wanted;
	struct fetch f = { .remote = remote };
	char size[NUMBER_LEN];

	if (!wanted->nr)
		return;
	pool_init(&f.pool);
	f.folder = binary_cache_folder(&f.pool);
	if (remote->link.error)
		stop(&f, "the link is down");
	else if (!f.folder)
		stop(&f, "neither XDG_CACHE_HOME nor HOME names a folder");
	else
		open_cache(&f);
	link_set_handler(&remote->link, take_frame, &f);
	for (size_t i = 0; !f.stopped && i < MIN(wanted->nr, MAX_WISHES); i++)
		fetch_wish(&f, wanted->all[i]);
	link_set_handler(&remote->link, NULL, NULL);
	if (f.failures > MAX_WARNINGS)
		msg_warn("cannot fetch %u more", f.failures - MAX_WARNINGS);
	if (wanted->overflowed)
		stop(&f, pool_printf(&f.pool, "there are more than %d",
				     MAX_WISHES));
	if (f.files)
		msg_note("fetched %u %s (%s) into %s", f.files,
			 plural(f.files, "binary", "binaries"),
			 human_bytes(size, f.bytes), f.folder);
	pool_free(&f.pool);
}
