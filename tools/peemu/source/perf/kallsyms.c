// SPDX-License-Identifier: GPL-2.0
/*
 * /proc/kallsyms is too large to keep, and the modules' lines are in no order. So
 * one pass keeps only the lowest and the highest symbol of each gap between two
 * of the wanted addresses.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "peemu/source/perf/perf.h"

/* A longer one is the last of its section, and reaches into other memory. */
#define MAX_FUNCTION (256U << 10)

/* The symbols above one wanted address, up to and with the next one. */
struct gap {
	uint64_t lowest, highest; /* 0 if there is none */
	char *line; /* the rest of the highest one's: " t name\t[module]\n" */
};

static struct gap *
gap_of(struct gap *gaps, const struct symbol_request *request, uint64_t address)
{
	size_t low = 0, high = request->nr;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (request->addresses[middle] < address)
			low = middle + 1;
		else
			high = middle;
	}
	return &gaps[low];
}

static void read_lines(FILE *file, struct gap *gaps,
		       const struct symbol_request *request)
{
	char line[1024], *rest;

	while (fgets(line, sizeof(line), file)) {
		uint64_t address = strtoull(line, &rest, 16);
		struct gap *gap = gap_of(gaps, request, address);

		/* "$x" and ".L3" are an assembler's marks within a function. */
		if (strlen(rest) < strlen(" t f\n") || strchr("$.", rest[3]))
			continue;
		/* The kernel hides all addresses from us, so do not read on. */
		if (!address && rest[1] == 'T')
			return;
		if (!gap->lowest || address < gap->lowest)
			gap->lowest = address;
		if (address > gap->highest) {
			gap->highest = address;
			free(gap->line);
			gap->line = strdup(rest);
		}
	}
}

static void give(const struct symbol_request *request, const struct gap *gap,
		 uint64_t end)
{
	struct kernel_symbol symbol = { .start = gap->highest,
					.size = end - gap->highest };
	char *rest;

	if (!gap->line || !strchr("tTwW", gap->line[1]) ||
	    end - gap->highest > MAX_FUNCTION)
		return;
	symbol.name = strtok_r(gap->line + 3, "\t\n", &rest);
	symbol.module = strtok_r(NULL, "[]\n", &rest);
	if (symbol.name)
		request->found(request->context, &symbol);
}

void perf_kallsyms(struct device *device __maybe_unused,
		   const struct symbol_request *request)
{
	struct gap *gaps = calloc(request->nr + 1, sizeof(*gaps)), *last = NULL;
	FILE *file = fopen("/proc/kallsyms", "re");

	if (file && gaps)
		read_lines(file, gaps, request);
	for (size_t i = 0; gaps && i <= request->nr; i++) {
		if (!gaps[i].highest)
			continue;
		if (last)
			give(request, last, gaps[i].lowest);
		last = &gaps[i];
	}
	for (size_t i = 0; gaps && i <= request->nr; i++)
		free(gaps[i].line);
	free(gaps);
	if (file)
		fclose(file);
}
