// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <stdio.h>

#include "common/util/message.h"
#include "common/util/number.h"
#include "common/util/options.h"
#include "peemu/cmd/commands.h"
#include "peemu/record/save.h"

/* A sampler may start, or take a sample, this much behind its time. */
#define LATE_NS (100 * NSEC_PER_MSEC)

struct capture_run {
	struct save save;
	bool rearm;
};

static const char usage[] =
	"Usage: peemu capture -o FILE [--rearm]\n"
	"Save the module's history as a recording.\n\n"
	"  -o, --output FILE  the recording, or - for a pipe; an old one becomes FILE.old\n"
	"      --rearm        once it is saved, let evtrigger wait for the next event\n"
	"\nExamples:\n"
	"  peemu capture -o stall.rec --rearm\n";

static const struct option long_options[] = {
	{ "output", required_argument, NULL, 'o' },
	{ "rearm", no_argument, NULL, 'r' },
	{ "re-arm", no_argument, NULL, 'r' },
	{ "help", no_argument, NULL, 'h' },
	{},
};

static int take_option(void *context, int option, const char *arg)
{
	struct capture_run *run = context;

	if (option == 'o')
		run->save.path = arg;
	else
		run->rearm = true;
	return 0;
}

static const struct options options = { usage, ":o:h", long_options,
					take_option };

static int copy_history(struct save *save, struct device *device)
{
	if (save_device(save, device))
		return -1;
	save->names = names_open(&(struct names_config){ .history = true });
	names_start(save->names, save->writer, device);
	while (!device->ended) {
		ssize_t size = device_read_wait(device);

		if (size < 0 || save_records(save, device->records, size))
			return -1;
	}
	names_finish(save->names);
	return 0;
}

static bool is_sampling(const struct device *device)
{
	return device->info.ddr.nr_values || device_nr_running(device);
}

/* Samples that are missing at either end show that the history was full. */
static void note_if_full(const struct device *device,
			 const struct totals *totals, uint64_t now_ns)
{
	const struct peemu_info *info = &device->info;
	uint64_t slack = 2 * info->period_ns + LATE_NS;
	char held[NUMBER_LEN], rest[NUMBER_LEN];

	if (!totals->samples || info->trigger_ns || !is_sampling(device))
		return;
	human_time(held, totals->last_ns - totals->first_ns);
	if (totals->last_ns + slack < now_ns)
		msg_warn("the history was full after %s, and lacks the %s since; a larger evbuffer or evdelay holds more",
			 held, human_time(rest, now_ns - totals->last_ns));
	/* While evtrigger is armed, overwriting old samples is intended. */
	else if (!info->trigger[0] &&
		 totals->first_ns >
			 info->start_ns + info->period_ns / 2 + LATE_NS)
		msg_note("the history is full: it has the last %s, and lacks the %s before; a larger evbuffer or evdelay holds more",
			 held,
			 human_time(rest, totals->first_ns - info->start_ns));
}

static int note_trigger(struct device *device, bool rearm)
{
	const struct peemu_info *info = &device->info;
	char ago[NUMBER_LEN];

	if (!info->trigger[0]) {
		if (rearm)
			msg_note(
				"no evtrigger is set, so there is nothing to re-arm");
		return 0;
	}
	/* To re-arm now could throw away an event that came after the copy. */
	if (!info->trigger_ns) {
		msg_note("evtrigger %s has not fired, and stays armed",
			 info->trigger);
		return 0;
	}
	if (rearm && device_rearm(device))
		return -1;
	msg_note("evtrigger %s fired %s ago; %s", info->trigger,
		 human_time(ago, monotonic_ns() - info->trigger_ns),
		 rearm ? "it is armed again" :
			 "the history is held until a capture with --rearm");
	return 0;
}

static int capture(struct capture_run *run, struct device *device)
{
	uint64_t now_ns = monotonic_ns();
	struct save *save = &run->save;
	int err;

	if (device_history(device))
		return EXIT_FAILURE;
	err = save_create(save);
	if (err)
		return err;
	signal(SIGPIPE, SIG_IGN);
	err = copy_history(save, device);
	if (!err)
		save_totals(save, device);
	if (save_finish(save, !err))
		return EXIT_FAILURE;
	note_if_full(device, &save->totals, now_ns);
	return note_trigger(device, run->rearm) ? EXIT_FAILURE : 0;
}

int cmd_capture(int argc, char **argv)
{
	struct capture_run run = { .save.history = true };
	struct device device;
	int status;

	if (options_parse(&options, &run, argc, argv) ||
	    options_no_operand(argc, argv, "name the recording with -o") ||
	    save_check_path(run.save.path))
		return EXIT_USAGE;
	status = capture(&run, &device);
	device_close(&device);
	return status;
}
