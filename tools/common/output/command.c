// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/output/command.h"
#include "common/output/outfile.h"

/* What ends a file's name within an argument such as sh's or dd's. */
#define SEPARATORS " \t\n\"'`=,:;&|<>()@"

static int check_file(const char *path)
{
	struct stat st;

	if (access(path, X_OK) || stat(path, &st))
		return errno;
	return S_ISDIR(st.st_mode) ? EISDIR : 0;
}

int find_command(const char *name, char path[PATH_MAX])
{
	const char *dir = getenv("PATH") ?: "/usr/local/bin:/bin:/usr/bin";
	int err = ENOENT;

	if (strchr(name, '/')) {
		snprintf(path, PATH_MAX, "%s", name);
		return check_file(name);
	}
	do {
		int len = strcspn(dir, ":"), found;

		snprintf(path, PATH_MAX, "%.*s%s%s", len, dir, len ? "/" : "",
			 name);
		found = check_file(path);
		if (!found)
			return 0;
		if (found == EACCES && !access(path, F_OK))
			err = found;
		dir += len;
	} while (*dir++);
	return err;
}

static void protect_word(const char *word, size_t len)
{
	char name[NAME_MAX * 4], path[PATH_MAX];

	if (!len || len >= sizeof(name))
		return;
	memcpy(name, word, len);
	name[len] = '\0';
	outfile_protect(name);
	if (!find_command(name, path))
		outfile_protect(path);
	/* An option and its value, as in "-fscript". */
	if (name[0] == '-' && len > 2)
		outfile_protect(name + 2);
}

static void protect_argument(const char *arg)
{
	const char *value = strchr(arg, '=');

	/* Try the whole argument first, since a name may contain separators. */
	outfile_protect(arg);
	if (value)
		outfile_protect(value + 1);
	while (*arg) {
		size_t len = strcspn(arg, SEPARATORS);

		if (*arg == '"' || *arg == '\'')
			protect_word(arg + 1,
				     strchrnul(arg + 1, *arg) - (arg + 1));
		protect_word(arg, len);
		arg += len ?: 1;
	}
}

void protect_command_files(char **argv)
{
	if (!argv)
		return;
	outfile_protect("-");
	for (char **arg = argv; *arg; arg++)
		protect_argument(*arg);
}
