// SPDX-License-Identifier: GPL-2.0
/*
 * "board-lines FILE" takes a line at a time as bash's read does: a block and a
 * seek back to the line's end, or single bytes if the file cannot seek.
 */
#include <err.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	int fd = argc > 1 ? open(argv[1], O_RDONLY) : STDIN_FILENO;
	char block[4096], *end;
	size_t size = lseek(fd, 0, SEEK_CUR) < 0 ? 1 : sizeof(block);
	ssize_t got;

	while ((got = read(fd, block, size)) > 0) {
		end = memchr(block, '\n', got);
		if (end && size > 1 &&
		    lseek(fd, end + 1 - block - got, SEEK_CUR) < 0)
			err(1, "lseek");
	}
	return got < 0;
}
