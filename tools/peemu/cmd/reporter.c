// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "common/util/message.h"
#include "peemu/cmd/commands.h"

#define REPORTER "peemu-report"

/* Prefer the peemu-report beside this program, which is of the same version. */
int run_reporter(char **argv, const char *remedy)
{
	char path[PATH_MAX + sizeof(REPORTER)] = "";
	char *slash;

	argv[0] = REPORTER;
	if (readlink("/proc/self/exe", path, PATH_MAX - 1) > 0) {
		slash = strrchr(path, '/');
		if (slash) {
			stpcpy(slash + 1, REPORTER);
			execv(path, argv);
		}
	}
	execvp(REPORTER, argv);
	if (errno != ENOENT)
		return msg_error("cannot run %s: %s", REPORTER,
				 strerror(errno));
	return msg_error("this needs %s, which is not installed here; %s a machine that has it ('make tools' builds it)",
			 REPORTER, remedy);
}
