// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/util/util.h"
#include "peemu/record/names/files.h"

#define OWN_VDSO "[vdso]"
#define OTHER_VDSO (sizeof(long) == 8 ? "[vdso32]" : "[vdso64]")
#define MAX_VDSO (64U << 10)

static const char *path_of(const struct area *area)
{
	bool wide = area->start > UINT32_MAX;

	if (!strcmp(area->path, OWN_VDSO))
		return wide == (sizeof(long) == 8) ? OWN_VDSO : OTHER_VDSO;
	if (area->inode || !strcmp(area->path, REC_SIGPAGE))
		return area->path;
	return REC_ANONYMOUS;
}

static size_t size_of(const char *path)
{
	return sizeof(struct mapped_file) + strlen(path) + 1;
}

static struct mapped_file *add_file(struct files *files,
				    const struct area *area)
{
	struct mapped_file **bucket =
		&files->bucket[area->inode % FILE_BUCKETS];
	const char *path = path_of(area);
	struct mapped_file *file = calloc(1, size_of(path));

	if (!file)
		return NULL;
	file->inode = area->inode;
	file->device = area->device;
	file->anonymous = !strcmp(path, REC_ANONYMOUS) ||
			  !strncmp(path, "/memfd:", strlen("/memfd:")) ||
			  !strcmp(path, "/dev/zero (deleted)");
	memcpy(file->path, path, strlen(path) + 1);
	file->next = *bucket;
	*bucket = file;
	files->bytes += size_of(path);
	return file;
}

struct mapped_file *files_get(struct files *files, const struct area *area)
{
	struct mapped_file *file = files->bucket[area->inode % FILE_BUCKETS];
	const char *path = path_of(area);

	/* These lie at fixed addresses, and the host knows the kuser helpers. */
	if (!strcmp(area->path, "[vectors]") ||
	    !strcmp(area->path, "[vsyscall]"))
		return NULL;
	for (; file; file = file->next)
		if (file->inode == area->inode &&
		    file->device == area->device && !strcmp(file->path, path))
			return file;
	return add_file(files, area);
}

void file_hold(struct mapped_file *file)
{
	file->users++;
}

void file_release(struct mapped_file *file)
{
	file->users--;
}

int file_reopen(int path_fd)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", path_fd);
	/* O_NONBLOCK, or the owner could stall us with a lease. */
	return open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

/* Returns an O_PATH descriptor if @path leads to a regular file, or else -1. */
static int find_regular(const char *path, struct stat *st)
{
	int fd = open(path, O_PATH | O_CLOEXEC);

	if (fd < 0 || (!fstat(fd, st) && S_ISREG(st->st_mode)))
		return fd;
	close(fd);
	return -1;
}

static bool is_same_device(const struct files *files, uint32_t mapped,
			   uint32_t found)
{
	for (size_t i = 0; i < DEVICE_ALIASES; i++)
		if (files->alias[i].mapped == mapped &&
		    files->alias[i].found == found)
			return true;
	return mapped == found;
}

/*
 * Overlayfs changes the high bits of the inode. Another file system may have the
 * same path and inode, so the device must match unless @path is the process's @own.
 */
static int find_at(struct files *files, const struct mapped_file *file,
		   const char *path, bool own, struct stat *st)
{
	int fd = find_regular(path, st);

	if (fd < 0)
		return -1;
	if ((uint32_t)st->st_ino == (uint32_t)file->inode) {
		if (is_same_device(files, file->device, st->st_dev))
			return fd;
		if (own) {
			files->alias[files->next_alias++ % DEVICE_ALIASES] =
				(struct device_alias){ file->device,
						       st->st_dev };
			return fd;
		}
	}
	close(fd);
	return -1;
}

/*
 * Returns an O_PATH descriptor, or -1. The file's path may be one in a container,
 * and may lead to another file by now.
 */
static int find(struct files *files, const struct mapped_file *file,
		const struct file_owner *owner, struct stat *st)
{
	const uint32_t roots[] = { owner->pid, owner->parent_pid };
	char path[PATH_MAX];
	int fd;

	snprintf(path, PATH_MAX, "/proc/%u/map_files/%" PRIx64 "-%" PRIx64,
		 owner->pid, owner->start, owner->end);
	fd = find_at(files, file, path, true, st);
	for (size_t i = 0; fd < 0 && i < ARRAY_SIZE(roots); i++)
		if (snprintf(path, PATH_MAX, "/proc/%u/root%s", roots[i],
			     file->path) < PATH_MAX)
			fd = find_at(files, file, path, !i, st);
	return fd < 0 ? find_at(files, file, file->path, false, st) : fd;
}

static uint64_t version_of(const struct stat *st)
{
	return st->st_mtim.tv_sec * NSEC_PER_SEC + st->st_mtim.tv_nsec +
	       st->st_size;
}

/* Closes @path_fd, which may be -1. */
static int open_found(int path_fd)
{
	int fd;

	if (path_fd < 0)
		return -1;
	fd = file_reopen(path_fd);
	close(path_fd);
	return fd;
}

int file_open_regular(const char *path, struct stat *st)
{
	return open_found(find_regular(path, st));
}

static void check_frames(struct files *files, int fd)
{
	uint32_t size;

	if (!files->check_frames || !elf_omits_frame_pointers(fd))
		return;
	size = files->nr_frameless < MAX_FRAMELESS - 1 ?
		       elf_program_code_size(fd) :
		       0;
	for (unsigned int i = 0; i < files->nr_frameless; i++)
		if (files->frameless[i] == size)
			return;
	files->frameless[files->nr_frameless++] = size;
	files->check_frames = size;
}

void files_check_frames(struct files *files)
{
	files->check_frames = true;
}

void files_check_program(struct files *files, const char *path)
{
	struct stat st;
	int fd = files->check_frames ? file_open_regular(path, &st) : -1;

	if (fd < 0)
		return;
	check_frames(files, fd);
	close(fd);
}

/* All processes of one word size have the same vDSO. */
static void read_vdso(struct mapped_file *file, const struct file_owner *owner)
{
	bool own = !strcmp(file->path, OWN_VDSO);
	uint64_t start = own ? getauxval(AT_SYSINFO_EHDR) : owner->start;
	size_t size = owner->end - owner->start;
	void *image = size <= MAX_VDSO ? malloc(size) : NULL;
	char path[32] = "/proc/self/mem";
	int fd;

	if (!own)
		snprintf(path, sizeof(path), "/proc/%u/mem", owner->pid);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd >= 0 && image && pread(fd, image, size, start) == (ssize_t)size)
		elf_build_id(fd, start, &file->id);
	if (fd >= 0)
		close(fd);
	file->identified = file->id.size;
	if (!file->identified) {
		free(image);
		return;
	}
	file->image = image;
	file->image_size = size;
}

void file_identify(struct files *files, struct mapped_file *file,
		   const struct file_owner *owner)
{
	struct stat st;
	int fd;

	if (file->identified || file->anonymous)
		return;
	if (!strncmp(file->path, "[vdso", strlen("[vdso")))
		read_vdso(file, owner);
	fd = file->inode ? open_found(find(files, file, owner, &st)) : -1;
	if (fd < 0)
		return;
	elf_build_id(fd, 0, &file->id);
	check_frames(files, fd);
	close(fd);
	file->version = version_of(&st);
	file->identified = true;
}

static bool has_changed(struct files *files, const struct mapped_file *file,
			const struct file_owner *owner)
{
	struct stat st;
	int fd = find(files, file, owner, &st);

	if (fd < 0)
		return false;
	close(fd);
	return version_of(&st) != file->version;
}

/* A new build often gets the inode of the old one, and cp always keeps it. */
struct mapped_file *files_get_new(struct files *files, const struct area *area,
				  const struct file_owner *owner,
				  uint64_t time_ns)
{
	struct mapped_file *file = files_get(files, area);

	if (!file || file->checked_ns >= time_ns)
		return file;
	if (file->identified && file->inode && has_changed(files, file, owner))
		file = add_file(files, area);
	if (!file)
		return NULL;
	file_identify(files, file, owner);
	if (file->identified)
		file->checked_ns = monotonic_ns();
	return file;
}

void file_write(struct mapped_file *file, struct rec_writer *writer,
		struct rec_object *object)
{
	object->build_id_size = file->id.size;
	memcpy(object->build_id, file->id.bytes, file->id.size);
	rec_write_text(writer, REC_OBJECT, object, sizeof(*object), file->path);
	if (file->image)
		rec_write(writer, REC_IMAGE, NULL, 0, file->image,
			  file->image_size);
	free(file->image);
	file->image = NULL;
}

void files_free_unused(struct files *files)
{
	for (size_t i = 0; i < FILE_BUCKETS; i++) {
		struct mapped_file **link = &files->bucket[i], *file;

		while ((file = *link)) {
			if (file->users) {
				link = &file->next;
				continue;
			}
			*link = file->next;
			files->bytes -= size_of(file->path);
			free(file->image);
			free(file);
		}
	}
}
