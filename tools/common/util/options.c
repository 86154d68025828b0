// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>
#include <peemu/parse.h>

#include "common/util/choices.h"
#include "common/util/message.h"
#include "common/util/options.h"

const struct option only_help[] = {
	{ "help", no_argument, NULL, 'h' },
	{},
};

/* getopt_long() gives '?' for any bad long option, so find out what is wrong. */
static void refuse_long(const char *word, const struct option *option)
{
	int len = strcspn(word, "=");
	const struct option *match = NULL, *other = NULL;
	struct peemu_guess guess;
	char meant[64];

	peemu_guess_init(&guess, word + 2, len - 2);
	for (; option->name; option++) {
		peemu_guess_try(&guess, option->name);
		if (strncmp(option->name, word + 2, len - 2))
			continue;
		other = match;
		match = option;
	}
	snprintf(meant, sizeof(meant), "--%s", guess.best ?: "");
	if (!match)
		msg_usage("unknown option '%s'%s", word,
			  did_you_mean(guess.best ? meant : NULL));
	else if (other && !optopt)
		msg_usage("%.*s may be --%s or --%s", len, word, other->name,
			  match->name);
	else
		msg_usage("%.*s takes no value", len, word);
}

/* Calls getopt_long(). If the result is '?', a message has been printed. */
static int next_option(int argc, char **argv, const char *letters,
		       const struct option *options)
{
	int before = optind ?: 1;
	int c = getopt_long(argc, argv, letters, options, NULL);
	char letter[3] = { '-', optopt };
	const char *name = letter;

	if (c != '?' && c != ':')
		return c;
	/* When a value is missing, musl moves optind past argc. */
	if (optind > before && optind <= argc &&
	    !strncmp(argv[optind - 1], "--", 2))
		name = argv[optind - 1];
	if (c == ':')
		msg_usage("%s needs a value", name);
	else if (name != letter)
		refuse_long(name, options);
	else
		msg_usage("unknown option '%s'", name);
	return '?';
}

int options_parse(const struct options *options, void *context, int argc,
		  char **argv)
{
	for (;;) {
		int option = next_option(argc, argv, options->letters,
					 options->longs);

		if (option == -1)
			return 0;
		if (option == 'h') {
			fputs(options->usage, stdout);
			exit(finish_stdout(EXIT_SUCCESS));
		}
		if (option == '?' || options->take(context, option, optarg))
			return EXIT_USAGE;
	}
}

int options_no_operand(int argc, char **argv, const char *hint)
{
	if (optind >= argc)
		return 0;
	return msg_usage("unexpected '%s'%s%s", argv[optind], hint ? "; " : "",
			 hint ?: "");
}

int option_refuse(const char *name, const char *arg, const char *error)
{
	return error ? msg_usage("%s '%s': %s", name, arg, error) : 0;
}

int option_count(const char *name, const char *arg, uint64_t *count)
{
	const char *error = peemu_parse_count(arg, count);

	if (!error && !*count)
		error = "it must be at least 1";
	return option_refuse(name, arg, error);
}
