// SPDX-License-Identifier: GPL-2.0
/* Runs a command on a terminal of size 0 by 0, as a serial console is. */
#include <pty.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	struct termios raw = {};
	int master, status;
	char bytes[4096];
	ssize_t got;
	pid_t pid;

	if (argc < 2)
		return 125;
	cfmakeraw(&raw);
	pid = forkpty(&master, NULL, &raw, NULL);
	if (!pid) {
		execvp(argv[1], argv + 1);
		_exit(127);
	}
	while (pid > 0 && (got = read(master, bytes, sizeof(bytes))) > 0)
		fwrite(bytes, 1, got, stdout);
	if (pid < 0 || waitpid(pid, &status, 0) < 0 || !WIFEXITED(status))
		return 125;
	return WEXITSTATUS(status);
}
