// SPDX-License-Identifier: GPL-2.0
/* Finds columns by the names that users type, and applies --columns. */
#include <fnmatch.h>
#include <string.h>
#include <strings.h>

#include "common/table/conventions.h"
#include "common/table/select.h"
#include "common/util/choices.h"
#include "common/util/message.h"

#define SEPARATORS ",; \t\r\n"
#define WORD_LEN 128

struct selection {
	struct table table; /* of the chosen columns alone */
	unsigned int *index;
	struct cell *cells;
	const char *flags; /* the column left out that would mark estimates */
	bool unmarked; /* an estimate was written without it */
	struct column columns[];
};

int table_find_column(const struct table *table, const char *name)
{
	size_t len = strlen(name);

	for (unsigned int i = 0; i < table->nr_columns; i++)
		if (!strcasecmp(table->columns[i].name, name))
			return i;
	for (unsigned int i = 0; i < table->nr_columns; i++) {
		const char *have = table->columns[i].name;

		if (len == heading_length(have) &&
		    !strncasecmp(have, name, len))
			return i;
	}
	for (unsigned int i = 0; i < table->nr_columns; i++) {
		const char *have = table->columns[i].name;
		const char *bar = strchr(have, '_');

		if (bar && (!strcasecmp(bar + 1, name) ||
			    (len == (size_t)(bar - have) &&
			     !strncasecmp(have, name, len))))
			return i;
	}
	return -1;
}

int table_refuse_column(const struct table *table, const char *option,
			const char *name)
{
	struct choices choices;

	choices_init(&choices, name);
	for (unsigned int i = 0; i < table->nr_columns; i++)
		if (*table->columns[i].name)
			choices_add(&choices, table->columns[i].name);
	msg_usage("%s '%s' is no column of this table, which has: %s%s", option,
		  name, choices.list, did_you_mean(choices.guess.best));
	return TABLE_USAGE;
}

/* Copies the next name to @word, and steps past it. False at the end. */
static bool next_word(const char **list, char word[WORD_LEN])
{
	size_t len;

	*list += strspn(*list, SEPARATORS "+");
	len = strcspn(*list, SEPARATORS);
	snprintf(word, WORD_LEN, "%.*s", (int)len, *list);
	*list += len;
	return len;
}

bool selects_columns(const struct table *table)
{
	const char *list = table->wanted;
	char word[WORD_LEN];

	if (!list || strchr(list, '+'))
		return false;
	return !next_word(&list, word) || strcasecmp(word, "all");
}

static void add_once(unsigned int *index, int *nr, unsigned int column)
{
	for (int i = 0; i < *nr; i++)
		if (index[i] == column)
			return;
	index[(*nr)++] = column;
}

/* Returns false if @word names no column. */
static bool add_matches(const struct table *table, const char *word,
			unsigned int *index, int *nr)
{
	int column = table_find_column(table, word);
	bool found = false;

	if (column >= 0) {
		add_once(index, nr, column);
		return true;
	}
	for (unsigned int i = 0; i < table->nr_columns; i++) {
		if (strcasecmp(word, "all") &&
		    fnmatch(word, table->columns[i].name, FNM_CASEFOLD))
			continue;
		add_once(index, nr, i);
		found = true;
	}
	return found;
}

unsigned int *wanted_columns(const struct table *table, int *nr)
{
	unsigned int *index = calloc(table->nr_columns, sizeof(*index));
	const char *list = table->wanted;
	char word[WORD_LEN];

	*nr = index ? 0 : -ENOMEM;
	while (*nr >= 0 && next_word(&list, word))
		if (!add_matches(table, word, index, nr))
			*nr = table_refuse_column(table, "--columns", word);
	if (!*nr)
		*nr = table_refuse_column(table, "--columns", "");
	if (*nr > 0)
		return index;
	free(index);
	return NULL;
}

int table_check_columns(const struct table *table)
{
	int nr = 0;

	if (table->wanted)
		free(wanted_columns(table, &nr));
	return nr < 0 ? nr : 0;
}

/* CSV and JSON have no "~". They mark an estimate in a column of its own. */
static const char *lost_flags(const struct table *all, const struct table *some)
{
	const char *name = column_index(all, "flags") >= 0 ? "flags" : "note";

	if (all->ops == &table_text || column_index(all, name) < 0 ||
	    column_index(some, name) >= 0)
		return NULL;
	return name;
}

static int selection_begin(struct table *table)
{
	struct selection *s =
		calloc(1, sizeof(*s) + table->nr_columns * sizeof(*s->columns));
	int nr;

	if (!s)
		return -ENOMEM;
	table->state = s;
	s->index = wanted_columns(table, &nr);
	if (!s->index)
		return nr;
	s->cells = calloc(nr, sizeof(*s->cells));
	if (!s->cells)
		return -ENOMEM;
	for (int i = 0; i < nr; i++)
		s->columns[i] = table->columns[s->index[i]];
	s->table = *table;
	s->table.columns = s->columns;
	s->table.nr_columns = nr;
	s->table.wanted = NULL;
	s->table.as_given = true;
	s->flags = lost_flags(table, &s->table);
	return table_begin(&s->table);
}

static int selection_row(struct table *table, const struct cell *cells)
{
	struct selection *s = table->state;

	for (unsigned int i = 0; i < s->table.nr_columns; i++) {
		s->cells[i] = cells[s->index[i]];
		s->unmarked |= s->cells[i].estimate &&
			       s->cells[i].type != CELL_ABSENT;
	}
	return table_row(&s->table, s->cells);
}

static int selection_end(struct table *table)
{
	struct selection *s = table->state;
	int err;

	if (!s)
		return 0;
	err = table_end(&s->table);
	if (s->flags && s->unmarked)
		msg_warn("some of these values are estimates; add %s to --columns to see which",
			 s->flags);
	free(s->cells);
	free(s->index);
	free(s);
	return err;
}

const struct table_ops table_selection = {
	.begin = selection_begin,
	.row = selection_row,
	.end = selection_end,
};
