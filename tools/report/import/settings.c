// SPDX-License-Identifier: GPL-2.0
#include <ini.h>
#include <string.h>

#include "settings.h"

#define MAX_SETTINGS 10000

/* A key may go on, as in "ETMCR(id:0x0)=1", whose colon would end it. */
static void cut_brackets(char *line)
{
	char *open = line + strcspn(line, "(=["), *close = strchr(open, ')');

	if (*open == '(' && close)
		memset(open, ' ', close + 1 - open);
}

/* inih knows no '#' after a value, and refuses a long comment. */
static void cut_comment(char *line)
{
	for (char *at = line; (at = strpbrk(at, ";#")); at++) {
		if (at == line || is_blank(at[-1])) {
			*at = '\0';
			return;
		}
	}
}

/* With indents kept, inih would join a line to the value before it. */
static char *read_line(char *to, int size, void *stream)
{
	struct ini *ini = stream;
	char *line = input_line(ini->in);

	if (!line)
		return NULL;
	line = trim(line);
	cut_comment(line);
	cut_brackets(line);
	if (snprintf(to, size, "%s", line) < size)
		return to;
	input_fail(ini->in, "the line is over %d bytes long", size - 1);
	return NULL;
}

static int add_setting(void *user, const char *section, const char *key,
		       const char *value)
{
	struct ini *ini = user;
	struct import *im = ini->import;
	struct setting *setting = import_keep(im, sizeof(*setting));
	size_t length = strlen(value);
	int quoted = length > 1 && *value == '"' && value[length - 1] == '"';

	if (++ini->nr_settings > MAX_SETTINGS)
		input_fail(ini->in, "over %d settings", MAX_SETTINGS);
	setting->key = import_text(im, key);
	setting->section = import_text(im, section);
	setting->value = pool_printf(&im->pool, "%.*s",
				     (int)length - 2 * quoted, value + quoted);
	setting->line = ini->in->line;
	*ini->tail = setting;
	ini->tail = &setting->next;
	return !im->failed;
}

struct ini *settings_read(struct input *in)
{
	struct ini *ini = import_keep(in->import, sizeof(*ini));
	int line;

	*ini = (struct ini){ .import = in->import,
			     .path = in->path,
			     .in = in,
			     .tail = &ini->settings };
	line = ini_parse_stream(read_line, ini, add_setting, ini);
	ini->in = NULL;
	if (line)
		import_fail(in->import,
			    "%s: line %d: expected '[section]' or 'key=value'",
			    in->path, line);
	return in->import->failed ? NULL : ini;
}

struct ini *settings_open(const struct ini *parent, const char *name)
{
	const char *path = import_path(parent->import, parent->path, name);
	struct ini *ini = NULL;
	struct input in;

	if (!input_open(&in, parent->import, path, NULL))
		ini = settings_read(&in);
	input_close(&in);
	return ini;
}

static const struct setting *find(const struct ini *ini, const char *section,
				  const char *key)
{
	for (struct setting *at = ini->settings; at; at = at->next) {
		if (!strcasecmp(at->key, key) &&
		    !strcasecmp(at->section, section))
			return at;
	}
	return NULL;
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
