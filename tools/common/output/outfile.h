/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The file that -o names, for every command. One is open at a time. outfile.c
 * creates and replaces it. It asks place.c where the path leads, and content.c
 * what the old file there holds.
 *
 * The file has a temporary name until outfile_close() or outfile_publish().
 * Standard output, pipes and devices are written directly. The rules are in
 * Documentation/reference/output-files.rst.
 *
 * Functions return 0, or print a message and return an exit status.
 */
#ifndef COMMON_OUTFILE_H
#define COMMON_OUTFILE_H

#include <stdbool.h>
#include <stdio.h>

#include "common/output/place.h"

/* Only its owner may read it. */
#define OUTFILE_PRIVATE 1
/* The file is private, and any file that it replaces is kept. */
#define OUTFILE_RECORDING 2

struct outfile {
	FILE *file; /* write here, or to a dup() of its descriptor */
	const char *path; /* for messages */
	unsigned int flags;
	struct file_place
		place; /* its folder is -1 if the file is written directly */
	char temporary[32]; /* the file's name until it is published, then "" */
	char kept[NAME_MAX + 1]; /* the replaced file's name, unless NAME.old */
};

/*
 * The output must not destroy this file; "-" is standard input. Call it before
 * or after outfile_open(): the open or the close then gives EXIT_USAGE.
 */
void outfile_protect(const char *path);
/*
 * The same for a recording that the output is made from, before the open. The
 * output is private unless everyone may read @path.
 */
void outfile_source(const char *path);

/* Whether @path means standard output, as NULL and "-" do. */
bool outfile_is_stdout(const char *path);
int outfile_open(struct outfile *out, const char *path, unsigned int flags);
/* For a pipe that is open already. @name is for messages. */
int outfile_open_pipe(struct outfile *out, int fd, const char *name);
/* Puts the file in place now. It then stays, however the program ends. */
int outfile_publish(struct outfile *out);

static inline bool outfile_is_published(const struct outfile *out)
{
	return !*out->temporary;
}

/*
 * If @error, a negative errno, is 0, puts the file in place. Else an
 * unpublished one is removed. -ECANCELED says that the caller has printed why.
 */
int outfile_close(struct outfile *out, int error);

#endif /* COMMON_OUTFILE_H */
