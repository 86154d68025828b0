// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "common/output/folder.h"
#include "common/util/message.h"

int folder_check(const char *folder)
{
	DIR *dir = opendir(folder);
	const struct dirent *entry;
	int status = 0;

	if (!dir && errno == ENOENT)
		return 0;
	if (!dir)
		return msg_error("cannot use %s as the folder of -r: %s",
				 folder, strerror(errno));
	while (!status && (entry = readdir(dir))) {
		const char *ending = strrchr(entry->d_name, '.');

		if (ending && !strcasecmp(ending, ".rec"))
			status =
				msg_error("%s holds %s already, which peemu diff would take for one of these runs; remove it, or name another folder",
					  folder, entry->d_name);
	}
	closedir(dir);
	return status;
}

int folder_make(const char *folder)
{
	if (!mkdir(folder, 0777) || errno == EEXIST)
		return 0;
	return msg_error("cannot make the folder %s: %s", folder,
			 strerror(errno));
}

int folder_run_path(char path[PATH_MAX], const char *folder, uint64_t number,
		    uint64_t count)
{
	int digits = snprintf(NULL, 0, "%" PRIu64, count);
	const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";

	if (snprintf(path, PATH_MAX, "%s%srun-%0*" PRIu64 ".rec", folder, slash,
		     digits, number) < PATH_MAX)
		return 0;
	return msg_error("cannot write in %s: %s", folder,
			 strerror(ENAMETOOLONG));
}
