/* SPDX-License-Identifier: GPL-2.0 */
/* The options that stat, top and record share. */
#ifndef PEEMU_OPTIONS_H
#define PEEMU_OPTIONS_H

#include <stdint.h>
#include <uapi/peemuperf.h>

#include "common/util/options.h"
#include "peemu/sensors/sensors.h"
#include "peemu/source/targets.h"

enum {
	OPT_DURATION = 0x100,
	OPT_BUFFER,
	OPT_SENSORS,
	OPT_OWN, /* the first that a command may use */
};

#define EVENT_SEPARATORS ",; \t\r\n"

#define SAMPLER_LETTERS "I:e:C:ah"
#define TARGET_LETTERS "p:t:G:"

/* clang-format off */
#define SAMPLER_OPTIONS							\
	{ "interval", required_argument, NULL, 'I' },			\
	{ "event", required_argument, NULL, 'e' },			\
	{ "events", required_argument, NULL, 'e' },			\
	{ "cpu", required_argument, NULL, 'C' },			\
	{ "all-cpus", no_argument, NULL, 'a' },				\
	{ "duration", required_argument, NULL, OPT_DURATION },		\
	{ "buffer", required_argument, NULL, OPT_BUFFER },		\
	{ "sensors", required_argument, NULL, OPT_SENSORS },		\
	{ "help", no_argument, NULL, 'h' }

#define SAMPLER_USAGE							       \
	"  -e, --event LIST       events by name, set or code (the module's evlist);\n" \
	"                         up to 15, in turns if need be; also ddr, or ddr_*\n" \
	"                         and PMU/EVENT/ of any other PMU in 'peemu list'\n" \
	"  -C, --cpu LIST         CPUs, such as 0,2-3 (the module's evcpus)\n" \
	"  -a, --all-cpus         every CPU\n"				       \
	"      --duration TIME    stop after this long; a bare number is seconds\n" \
	"      --buffer SIZE      the kernel's buffer per CPU (enough for a 5 s stall)\n" \
	"      --sensors LIST     temp=NAME, power=NAME, every=TIME, load, or off\n"

#define TARGET_OPTIONS							\
	{ "pid", required_argument, NULL, 'p' },			\
	{ "tid", required_argument, NULL, 't' },			\
	{ "cgroup", required_argument, NULL, 'G' }

#define TARGET_USAGE							       \
	"  -p, --pid LIST         count these processes and their new children\n" \
	"  -t, --tid LIST         count these threads and their new children\n" \
	"  -G, --cgroup LIST      count these cgroups and those below them\n"
/* clang-format on */

/* All zero means the module's period, events and CPUs, with no time limit. */
struct sampler_options {
	struct peemu_config config;
	char ddr[PEEMU_TEXT_LEN]; /* the words of -e that are the DDR's */
	char pmus[PMU_WORDS_LEN]; /* and those of other PMUs */
	uint64_t duration_ns;
	struct sensor_options sensors;
	/* If there are none and config.flags asks for threads: the command. */
	struct targets targets;
	bool whole_board; /* -a or -C: counts of the targets alone will not do */
	bool totals_only; /* only the sum of the targets' threads is shown */
	bool need_instructions; /* add them if the default events lack them */
};

/* These return 0, or print a message and return an exit status. */
int sampler_option(struct sampler_options *options, int option,
		   const char *arg);
/* Sets *@command to what follows the options, or to NULL. */
int command_operand(char ***command, int argc, char **argv);

#endif /* PEEMU_OPTIONS_H */
