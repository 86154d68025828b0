// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>

#include "common/util/choices.h"
#include "common/util/message.h"

void choices_init(struct choices *choices, const char *word)
{
	peemu_guess_init(&choices->guess, word, PEEMU_WHOLE);
	choices->list[0] = '\0';
}

void choices_add(struct choices *choices, const char *name)
{
	size_t used = strlen(choices->list);

	peemu_guess_try(&choices->guess, name);
	snprintf(choices->list + used, sizeof(choices->list) - used, "%s%s",
		 used ? ", " : "", name);
}

int choices_refuse(const struct choices *choices, const char *option)
{
	return msg_usage("%s '%s' is none of %s%s", option, choices->guess.word,
			 choices->list, did_you_mean(choices->guess.best));
}

const char *did_you_mean(const char *name)
{
	static char text[128];

	if (!name)
		return "";
	snprintf(text, sizeof(text), "; did you mean %s?", name);
	return text;
}

const char *did_you_mean_one_of(const char *word, const char *const *names)
{
	struct peemu_guess guess;

	peemu_guess_init(&guess, word, PEEMU_WHOLE);
	for (; *names; names++)
		peemu_guess_try(&guess, *names);
	return did_you_mean(guess.best);
}
