// SPDX-License-Identifier: GPL-2.0
/* peemu doctor: its options, and the loop over the CPUs. */
#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "common/util/message.h"
#include "common/util/options.h"
#include "common/util/version.h"
#include "peemu/doctor/doctor.h"

static const char usage[] =
	"Usage: peemu doctor [-C LIST]\n"
	"Run known work on each CPU and through memory, and check that the counters\n"
	"move as they must. A failure comes with its cause and remedy, and status 1.\n"
	"It works before the module is loaded. Paste its output into bug reports.\n\n"
	"  -C, --cpu LIST  only these CPUs, such as 0,2-3\n"
	"\nExamples:\n"
	"  peemu doctor\n"
	"  peemu doctor -C 0,4\n";

static const struct option long_options[] = {
	{ "cpu", required_argument, NULL, 'C' },
	{ "help", no_argument, NULL, 'h' },
	{},
};

static int take_cpus(void *wanted, int option __maybe_unused, const char *arg)
{
	return cores_want(wanted, arg);
}

static const struct options options = { usage, ":C:h", long_options,
					take_cpus };

static void describe_module(const struct cores *cores)
{
	static const char *const names[] = { "evdelay", "evlist", "evcpus",
					     "evdirect", "emifcnt" };
	char line[ARRAY_SIZE(names) * 96] = "", path[96], value[80];
	char *end = line;
	size_t i;

	if (access(MODULE_PARAMETERS, F_OK)) {
		print_heading("module:  not loaded; testing through perf");
		return;
	}
	for (i = 0; i < ARRAY_SIZE(names); i++) {
		snprintf(path, sizeof(path), MODULE_PARAMETERS "/%s", names[i]);
		peemu_read_text(path, value, sizeof(value));
		end += sprintf(end, " %s=%s", names[i], value);
	}
	print_heading("module:  loaded,%s", line);
	if (cores->device.fd < 0)
		print_heading("         testing through perf: %s is missing, or needs root",
			      PEEMU_DEVICE);
}

static void describe_system(const struct cores *cores)
{
	char model[128], compatible[128];
	struct utsname system = {};

	print_heading("peemu:   %s, %zu-bit", PEEMU_VERSION, 8 * sizeof(long));
	peemu_read_text(DEVICE_TREE "/model", model, sizeof(model));
	if (peemu_read_text(DEVICE_TREE "/compatible", compatible,
			    sizeof(compatible)))
		print_heading("board:   %s (%s)", model, compatible);
	uname(&system);
	print_heading("kernel:  %s %s %s", system.release, system.machine,
		      system.version);
	describe_module(cores);
}

static void describe_core(const struct core *core)
{
	const struct peemu_pmu_id *id = &core->pmu.id;
	const char *name = peemu_cpu_model_name(id);
	char counters[32] = "";

	if (id->counters)
		sprintf(counters, ", %u %s%s", id->counters,
			plural(id->counters, "counter", "counters"),
			counters_assumed(core) ? " (assumed)" : "");
	putchar('\n');
	print_heading("CPU %u: %s r%up%u (MIDR 0x%08x)%s%s%s", core->cpu,
		      name ?: "unknown core", id->midr >> 20 & 0xf,
		      id->midr & 0xf, id->midr, counters,
		      *core->pmu.name ? ", " : "", core->pmu.name);
}

static void note_held_counters(const struct cores *cores,
			       const struct core *core)
{
	const struct peemu_cpu_info *info = core->module;
	unsigned int i, held = 0;

	if (!info || !(info->flags & PEEMU_CPU_SAMPLED) ||
	    info->backend != PEEMU_BACKEND_PERF)
		return;
	for (i = 1; i < cores->device.info.nr_values; i++)
		held += info->state[i] == PEEMU_STATE_COUNTING;
	if (held && held == info->counters)
		print_note(
			"the module holds every event counter; run perf as 'peemu lend -- perf ...'");
}

/* Returns whether the process now runs on @cpu, with @core describing it. */
static bool visit(const struct cores *cores, unsigned int cpu,
		  struct core *core)
{
	bool online = cpu_list_has(&cores->online, cpu);

	if (!online || pin_to_cpu(0, cpu)) {
		printf("\nCPU %u\n", cpu);
		print_skip(
			online ?
				"this process may not run there; is it in a cpuset?" :
				"it is offline");
		return false;
	}
	cores_describe(cores, cpu, core);
	describe_core(core);
	note_held_counters(cores, core);
	return true;
}

static int examine(const struct cores *cores, const struct cpu_list *wanted)
{
	const struct peemu_ddr_info *ddr = &cores->device.info.ddr;
	struct core core = {};
	unsigned int cpu;

	describe_system(cores);
	for (cpu = 0; cpu < MAX_CPUS; cpu++)
		if (cpu_list_has(wanted, cpu) &&
		    cpu_list_has(&cores->present, cpu) &&
		    visit(cores, cpu, &core) && check_driver(&core) &&
		    check_counters(&core))
			return EXIT_FAILURE;

	if (core.module && (ddr->flags & PEEMU_DDR_PRESENT || ddr->nr_values)) {
		putchar('\n');
		print_heading("DDR: %s", *ddr->controller ? ddr->controller :
							    "not counted");
		if (check_ddr(&core, ddr))
			return EXIT_FAILURE;
	}

	return print_verdict();
}

int cmd_doctor(int argc, char **argv)
{
	struct cpu_list wanted;
	struct cores cores;
	int status;

	peemu_parse_cpus("all", &wanted);
	if (options_parse(&options, &wanted, argc, argv) ||
	    options_no_operand(argc, argv, NULL))
		return EXIT_USAGE;
	if (!IS_ARM)
		return msg_error(
			"this peemu is not built for ARM; run the board's own on the board");

	if (cores_open(&cores))
		return EXIT_FAILURE;
	status = cores_have(&cores, &wanted) ? examine(&cores, &wanted) :
					       EXIT_USAGE;
	work_free();
	device_close(&cores.device);
	return status;
}
