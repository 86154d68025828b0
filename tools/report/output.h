/* SPDX-License-Identifier: GPL-2.0 */
/* An output file that appears whole or not at all. One is open at a time. */
#ifndef REPORT_OUTPUT_H
#define REPORT_OUTPUT_H

#include <stdio.h>

/**
 * struct output - where data goes
 * @file: write here
 * @path: the file's name, for messages
 * @temporary: the name of @file, or NULL for standard output, a pipe or a
 *	device. A library that wants a name may write to it instead.
 * @target: what @temporary will replace
 */
struct output {
	FILE *file;
	const char *path;
	char *temporary;
	char *target;
};

/* Refuses, with EXIT_USAGE and a message, a @path that is the file @input. */
int output_check(const char *path, const char *input);
/* NULL or "-" is standard output. Returns 0, or 1 after a message. */
int output_open(struct output *output, const char *path);
/*
 * Puts the file in place if @error, a negative errno, is 0, and else removes
 * it. -ECANCELED says that the caller has printed why. Returns 0, or 1 after
 * a message.
 */
int output_close(struct output *output, int error);

#endif /* REPORT_OUTPUT_H */
