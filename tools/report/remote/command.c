// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>
#include <peemu/parse.h>

#include "common/output/command.h"
#include "common/output/folder.h"
#include "common/util/message.h"
#include "common/util/options.h"
#include "common/util/signals.h"
#include "report/remote/command.h"
#include "report/remote/remote.h"
#include "report/util/order.h"

enum {
	ARG_BOARD = 1,
	ARG_OUTPUT,
	ARG_RUNS,
	ARG_COMMAND_AT,
	ARG_RECORD
};

struct trip {
	const char *board, *output;
	uint64_t runs; /* 0 without -r */
	char **arguments, **command;
	struct outfile out; /* the next run's */
	char path[PATH_MAX]; /* its name, with -r */
	bool new_folder;
	struct remote remote;
};

static int parse_arguments(struct trip *trip, int argc, char **argv)
{
	uint64_t at;

	if (argc <= ARG_RECORD ||
	    peemu_parse_count(argv[ARG_RUNS], &trip->runs) ||
	    peemu_parse_count(argv[ARG_COMMAND_AT], &at) ||
	    at > (uint64_t)argc - ARG_RECORD)
		return msg_usage("run this as 'peemu record --remote BOARD'");
	trip->board = argv[ARG_BOARD];
	trip->output = argv[ARG_OUTPUT];
	trip->arguments = argv + ARG_RECORD;
	trip->command = trip->arguments[at] ? trip->arguments + at : NULL;
	/* ssh would take such a name for an option, and one of those runs a program. */
	if (!*trip->board || *trip->board == '-')
		return option_refuse("--remote", trip->board,
				     "give the board as [USER@]HOST; ssh's options go in PEEMU_RSH");
	return 0;
}

static int open_output(struct trip *trip, uint64_t number)
{
	if (!trip->runs)
		return outfile_open(&trip->out, trip->output,
				    OUTFILE_RECORDING);
	if (number == 1) {
		trip->new_folder = access(trip->output, F_OK);
		if (folder_check(trip->output) || folder_make(trip->output))
			return EXIT_FAILURE;
	}
	return folder_run_path(trip->path, trip->output, number, trip->runs) ?:
		       outfile_open(&trip->out, trip->path, OUTFILE_RECORDING);
}

/* No shell ever sees them, so they need no quoting. */
static void send_arguments(struct link *link, char **arguments)
{
	for (; *arguments; arguments++) {
		size_t size = strlen(*arguments) + 1;

		for (size_t at = 0; at < size; at += LINK_MAX_PAYLOAD)
			link_send(link,
				  (struct link_frame){
					  .type = LINK_ARGUMENTS,
					  .size = MIN(size - at,
						      LINK_MAX_PAYLOAD) },
				  *arguments + at);
	}
}

static void attach_copy(struct link *link, unsigned int id, int fd)
{
	link_attach(link, id, fcntl(fd, F_DUPFD_CLOEXEC, 0));
}

static void open_link(struct trip *trip)
{
	const struct transport *transport = &trip->remote.transport;
	struct link *link = &trip->remote.link;

	link_open(link, transport->in, transport->out, false,
		  transport->timeout_s * NSEC_PER_SEC);
	/* In the background, a read of the terminal then fails and does not stop us. */
	signal(SIGTTIN, SIG_IGN);
	if (trip->command)
		attach_copy(link, LINK_STDIN, STDIN_FILENO);
	attach_copy(link, LINK_STDOUT,
		    trip->out.file == stdout ? STDERR_FILENO : STDOUT_FILENO);
	attach_copy(link, LINK_STDERR, STDERR_FILENO);
	send_arguments(link, trip->arguments);
}

/* It stops at a run that fails or is interrupted, and keeps that run too. */
static int make_runs(struct trip *trip)
{
	for (uint64_t n = 1;; n++) {
		bool interrupted;
		int status = remote_run(&trip->remote, &trip->out, n,
					&interrupted);

		if (n >= trip->runs)
			return status;
		if (status || interrupted) {
			if (!access(trip->path, F_OK))
				msg_note("stopped after run %" PRIu64
					 " of %" PRIu64,
					 n, trip->runs);
			return status;
		}
		status = open_output(trip, n + 1);
		if (status)
			return status;
	}
}

/* The command may know nothing of this, if its output fitted in the pipes. */
static int check_stdout(const struct link *link, int status)
{
	int error = link->stream[LINK_STDOUT].error;

	if (!error || error == EPIPE)
		return status;
	msg_error("cannot write the command's output: %s", strerror(error));
	return status ?: EXIT_FAILURE;
}

static int use_agent(struct trip *trip)
{
	struct remote *remote = &trip->remote;
	int status;

	remote->signal_fd = signals_open();
	if (remote->signal_fd < 0)
		return msg_error("cannot catch signals: %s", strerror(errno));
	wish_list_init(&remote->wanted);
	open_link(trip);
	status = check_stdout(&remote->link, make_runs(trip));
	/* Only now, since the transfer would disturb a run. */
	remote_fetch(remote);
	link_close(&remote->link);
	wish_list_free(&remote->wanted);
	return status;
}

int cmd_record_remote(int argc, char **argv)
{
	struct trip trip = {};
	struct transport *transport = &trip.remote.transport;
	int status = parse_arguments(&trip, argc, argv);

	if (status)
		return status;
	/* What -o refuses is known before the user is asked for a password. */
	protect_command_files(trip.command);
	status = open_output(&trip, 1) ?: transport_open(transport, trip.board);
	if (!status) {
		status = start_agent(transport) ?: use_agent(&trip);
		transport_close(transport, !trip.remote.link.error);
	}
	if (trip.out.file)
		outfile_close(&trip.out, -ECANCELED);
	/* This fails, as it should, once the folder holds a run. */
	if (trip.new_folder)
		rmdir(trip.output);
	return status;
}
