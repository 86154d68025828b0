/* SPDX-License-Identifier: GPL-2.0 */
/* The files that processes have mapped as code. Each is kept once. */
#ifndef PEEMU_NAMES_FILES_H
#define PEEMU_NAMES_FILES_H

#include <sys/stat.h>

#include "common/recording/calls.h"
#include "common/recording/recording.h"
#include "peemu/record/names/elf.h"

#define MAX_FRAMELESS 64
#define FILE_BUCKETS 256
#define DEVICE_ALIASES 16

/* Code in memory, as perf or /proc/PID/maps describes it. */
struct area {
	uint64_t start, end, offset;
	uint64_t inode; /* 0 if it is no file */
	uint32_t device;
	const char *path;
};

struct mapped_file {
	struct mapped_file *next;
	uint64_t inode;
	uint32_t device;
	unsigned int users;
	bool identified; /* @id, @version and @image are known */
	bool anonymous; /* it may hold a JIT's code */
	uint64_t version; /* of its contents: from their time and size */
	uint64_t checked_ns; /* when @version was last compared */
	void *image; /* the vDSO's bytes, until they are written */
	uint32_t image_size;
	struct build_id id;
	char path[];
};

/* On overlayfs and Btrfs, stat() gives another device than the mapping has. */
struct device_alias {
	uint32_t mapped, found;
};

/* All zeros to start with. */
struct files {
	struct mapped_file *bucket[FILE_BUCKETS];
	size_t bytes;
	struct device_alias alias[DEVICE_ALIASES]; /* the latest ones */
	unsigned int next_alias;
	bool check_frames; /* look at the prologues of each file */
	/*
	 * The code sizes of the programs that have no frame records. The list ends
	 * with a 0, which stands for all, once a library has none or it is full.
	 */
	uint32_t frameless[MAX_FRAMELESS];
	unsigned int nr_frameless;
};

/* Where to look for a file. The process may have exited, and its parent not. */
struct file_owner {
	uint32_t pid, parent_pid;
	uint64_t start, end; /* of the mapping */
};

/* Returns NULL if none is needed, or memory is short. A file with no users may be freed. */
struct mapped_file *files_get(struct files *files, const struct area *area);
/* The same for a mapping that is new at @time_ns: the file may be a new build. */
struct mapped_file *files_get_new(struct files *files, const struct area *area,
				  const struct file_owner *owner,
				  uint64_t time_ns);
void file_hold(struct mapped_file *file);
void file_release(struct mapped_file *file);
/* Reads the file's build ID, unless that has been done. */
void file_identify(struct files *files, struct mapped_file *file,
		   const struct file_owner *owner);
void files_check_frames(struct files *files);
/* Looks at the prologues of a program that is about to start. */
void files_check_program(struct files *files, const char *path);
/* Writes @object with the file's path and build ID, and then any image. */
void file_write(struct mapped_file *file, struct rec_writer *writer,
		struct rec_object *object);
void files_free_unused(struct files *files);

/*
 * Opens the file of an O_PATH descriptor for reading. A user can put a device in
 * a path's place at any time, and to open a watchdog is enough to start it. So
 * check that descriptor with fstat() first.
 */
int file_reopen(int path_fd);
/* Opens @path in that way if it is a regular file, or returns -1. */
int file_open_regular(const char *path, struct stat *st);

#endif /* PEEMU_NAMES_FILES_H */
