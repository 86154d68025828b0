// SPDX-License-Identifier: GPL-2.0
/* inih is not used: its lines end at 200 bytes, too few for 20 buffers. */
#include <string.h>

#include "report/import/coresight/settings.h"

#define MAX_SETTINGS 10000
#define FULL_WORD (sizeof("0x00000000") - 1)

/* Blanks the brackets in "ETMCR(id:0x0)=1", whose colon would end the key. */
static void cut_brackets(char *line)
{
	char *open = line + strcspn(line, "(="), *close = strchr(open, ')');

	if (*open == '(' && close)
		memset(open, ' ', close + 1 - open);
}

static void cut_comment(char *line)
{
	for (char *at = line; (at = strpbrk(at, ";#")); at++) {
		if (at == line || is_blank(at[-1])) {
			*at = '\0';
			return;
		}
	}
}

/*
 * Debuggers write no line end after the last line. So a number there may be
 * truncated only if it is shorter than the padded word on the line before.
 */
static void check_whole(struct input *in, const char *value,
			const struct setting *before)
{
	const char *end = value + strlen(value);

	if (before && starts_with(before->value, "0x") &&
	    strlen(before->value) >= FULL_WORD && *value == '0' &&
	    strlen(value) < FULL_WORD)
		input_doubt_end(in, value, end);
}

static struct setting *read_setting(struct input *in, const char *section,
				    char *line, const struct setting *before)
{
	struct import *im = in->import;
	struct setting *setting = import_keep(im, sizeof(*setting));
	char *key;

	cut_brackets(line);
	key = strsep(&line, "=:");
	if (!line) {
		input_fail(in, "expected '[section]' or 'key=value'");
		return setting;
	}
	setting->section = section;
	setting->key = import_text(im, peemu_trim_spaces(key));
	line = strip_quotes(peemu_trim_spaces(line), "\"");
	/* A dump's length is seldom padded, though its address is. */
	if (!starts_with(section, "dump") ||
	    !strcasecmp(setting->key, "address"))
		check_whole(in, line, before);
	setting->value = import_text(im, line);
	setting->line = in->line;
	return setting;
}

struct ini *settings_read(struct input *in)
{
	struct import *im = in->import;
	struct ini *ini = import_keep(im, sizeof(*ini));
	struct setting **tail = &ini->settings, *last = NULL;
	const char *section = "";
	unsigned int count = 0;
	char *line;

	*ini = (struct ini){ .import = im, .path = in->path };
	while ((line = input_line(in))) {
		cut_comment(line);
		line = skip_blanks(line);
		if (!*line)
			continue;
		if (*line == '[' && strchr(line, ']')) {
			*strchr(line, ']') = '\0';
			section = import_text(im, peemu_trim_spaces(line + 1));
		} else if (++count > MAX_SETTINGS) {
			input_fail(in,
				   "over %d settings; is this a snapshot's?",
				   MAX_SETTINGS);
		} else {
			last = read_setting(in, section, line, last);
			*tail = last;
			tail = &last->next;
		}
	}
	return im->failed ? NULL : ini;
}

struct ini *settings_open(const struct ini *parent, const char *name)
{
	const char *path = import_path(parent->import, parent->path, name);
	struct ini *ini = NULL;
	struct input in;

	if (!input_open_text(&in, parent->import, path, NULL))
		ini = settings_read(&in);
	input_close(&in);
	return ini;
}

static const struct setting *find(const struct ini *ini, const char *section,
				  const char *key)
{
	const struct setting *found = NULL;

	for (struct setting *at = ini->settings; at; at = at->next) {
		if (strcasecmp(at->key, key) ||
		    strcasecmp(at->section, section))
			continue;
		if (found && strcasecmp(found->value, at->value))
			import_fail(ini->import,
				    "%s: lines %" PRIu64 " and %" PRIu64
				    " differ on %s of [%s]; drop one, or rename its section",
				    ini->path, found->line, at->line, key,
				    section);
		found = found ?: at;
	}
	return found;
}

const char *settings_get(const struct ini *ini, const char *section,
			 const char *key)
{
	const struct setting *setting = find(ini, section, key);

	return setting ? setting->value : "";
}

const char *settings_need(const struct ini *ini, const char *section,
			  const char *key)
{
	const char *value = settings_get(ini, section, key);

	if (!*value)
		import_fail(ini->import, "%s: [%s] has no %s", ini->path,
			    section, key);
	return value;
}

uint64_t settings_number(const struct ini *ini, const char *section,
			 const char *key)
{
	const struct setting *setting = find(ini, section, key);
	uint64_t value = 0;
	const char *end;

	if (!setting)
		return 0;
	end = strncasecmp(setting->value, "0x", 2) ?
		      scan_decimal(setting->value, &value) :
		      scan_hex(setting->value, &value);
	if (!end || *end)
		import_fail(ini->import,
			    "%s: line %" PRIu64 ": %s is '%s', not a number",
			    ini->path, setting->line, key, setting->value);
	return value;
}

uint64_t settings_need_number(const struct ini *ini, const char *section,
			      const char *key)
{
	settings_need(ini, section, key);
	return settings_number(ini, section, key);
}
