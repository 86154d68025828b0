// SPDX-License-Identifier: GPL-2.0
#include <assert.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/message.h"
#include "report/commands.h"
#include "import.h"

#define MAX_WORDS 40

static char arguments[512];

uint8_t take_byte(struct bytes *input)
{
	if (!input->size)
		return 0;
	input->size--;
	return *input->data++;
}

struct bytes take_file(struct bytes *input)
{
	const uint8_t *mark = memmem(input->data, input->size, FILE_MARK,
				     strlen(FILE_MARK));
	struct bytes file = { input->data, mark ? (size_t)(mark - input->data) :
						  input->size };
	size_t taken = file.size + (mark ? strlen(FILE_MARK) : 0);

	input->data += taken;
	input->size -= taken;
	return file;
}

void put_file(const char *name, struct bytes content)
{
	int fd = open(name, O_WRONLY | O_CREAT, 0600);

	assert(write(fd, content.data, content.size) == (ssize_t)content.size);
	assert(!ftruncate(fd, content.size));
	close(fd);
}

void put_text(const char *name, const char *text)
{
	put_file(name, (struct bytes){ (const uint8_t *)text, strlen(text) });
}

void give(const char *words)
{
	size_t used = strlen(arguments);

	snprintf(arguments + used, sizeof(arguments) - used, " %s", words);
}

void give_some(const char *const choices[8], uint8_t bits)
{
	for (int i = 0; i < 8; i++) {
		if (bits & BIT(i) && choices[i])
			give(choices[i]);
	}
}

bool give_symbols(struct bytes content)
{
	/* A list can name files. With --sysroot, only this leads out. */
	if (!content.size || memmem(content.data, content.size, "../", 3) ||
	    memmem(content.data, content.size, "..\\", 3))
		return false;
	put_file("symbols", content);
	give("--sysroot . --symbols symbols");
	return true;
}

static int run(int (*command)(int argc, char **argv))
{
	char *argv[MAX_WORDS] = { "fuzz" };
	int argc = 1, status;

	for (char *at = strtok(arguments, " "); at; at = strtok(NULL, " "))
		argv[argc++] = at;
	optind = 0;
	status = command(argc, argv);
	assert(status != EXIT_USAGE);
	arguments[0] = '\0';
	return status;
}

/* Through standard output, since each -o FILE would add an exit handler. */
static int import_into(const char *name)
{
	int fd = open(name, O_WRONLY | O_CREAT | O_TRUNC, 0600);
	int saved = dup(STDOUT_FILENO), status;

	assert(dup2(fd, STDOUT_FILENO) >= 0);
	give("-o -");
	status = run(cmd_import);
	dup2(saved, STDOUT_FILENO);
	close(saved);
	close(fd);
	return status;
}

void run_import(void)
{
	if (import_into("out.rec"))
		return;
	give("out.rec --view functions --format csv -o /dev/null");
	assert(!run(cmd_report));
}
