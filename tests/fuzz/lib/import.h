/* SPDX-License-Identifier: GPL-2.0 */
/* Runs peemu import on files that are made of the fuzzer's input. */
#ifndef FUZZ_IMPORT_H
#define FUZZ_IMPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Stands between the files of an input that has several. */
#define FILE_MARK "\n<file>\n"

struct bytes {
	const uint8_t *data;
	size_t size;
};

/* These take from the head of @input, and give 0 or nothing at its end. */
uint8_t take_byte(struct bytes *input);
struct bytes take_file(struct bytes *input);

void put_file(const char *name, struct bytes content);
void put_text(const char *name, const char *text);

/* Adds @words, split at spaces, to the next import's arguments. */
void give(const char *words);
/* Gives each of the 8 @choices whose bit is set in @bits. */
void give_some(const char *const choices[8], uint8_t bits);
/* Gives @content as the file "symbols", unless it is empty or leads outside. */
bool give_symbols(struct bytes content);

/* Aborts if the import succeeds and the reports find fault with its result. */
void run_import(void);

/* All of the above, for a byte of options, a trace and perhaps its symbols. */
void import_one_file(const char *const options[8], struct bytes input);

#endif /* FUZZ_IMPORT_H */
