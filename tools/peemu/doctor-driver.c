// SPDX-License-Identifier: GPL-2.0
/* Why a CPU has no PMU driver: the kernel, the device tree or the hardware. */
#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include <peemu/reasons.h>

#include "peemu/doctor.h"

#define DRIVERS "/sys/bus/platform/drivers/"
#define OPEN_FOLDERS 8

static struct pmu_node node;

/* Its first string goes into @text. Returns whether the node has it. */
static bool property(const char *folder, const char *name, char text[64])
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", folder, name);
	peemu_read_text(path, text, 64);
	return !access(path, F_OK);
}

/* Power management units are "-pmu" too, but have registers in memory. */
static bool is_cpu_pmu(const char *folder, char compatible[64])
{
	char unused[64];

	property(folder, "compatible", compatible);
	return strstr(compatible, "-pmu") && !strstr(compatible, "arm,dsu") &&
	       (strstr(compatible, "arm,cortex-") ||
		!property(folder, "reg", unused));
}

/* Stops at the first enabled node. */
static int visit_node(const char *path, const struct stat *unused, int type,
		      struct FTW *place)
{
	char compatible[64], text[64];

	(void)unused;
	(void)place;
	if (type != FTW_D || !is_cpu_pmu(path, compatible))
		return 0;
	node.found = true;
	snprintf(node.path, sizeof(node.path), "%s",
		 path + strlen(DEVICE_TREE));
	strcpy(node.compatible, compatible);
	node.has_interrupt = property(path, "interrupts", text) ||
			     property(path, "interrupts-extended", text);
	node.secure_access = property(path, "secure-reg-access", text);
	node.disabled = property(path, "status", text) &&
			strncmp(text, "ok", 2);
	return !node.disabled;
}

const struct pmu_node *pmu_node(void)
{
	if (!node.has_tree)
		node.has_tree = nftw(DEVICE_TREE, visit_node, OPEN_FOLDERS,
				     FTW_PHYS) >= 0;
	return &node;
}

static bool has_v3_driver(void)
{
	return !access(DRIVERS "armv8-pmu", F_OK);
}

static enum peemu_driver why_no_driver(const struct core *core)
{
	struct peemu_pmu others[PEEMU_MAX_PMUS];

	if (!has_v3_driver() && access(DRIVERS "armv7-pmu", F_OK) &&
	    access(DRIVERS "armv6-pmu", F_OK))
		return PEEMU_DRIVER_NO_OPTION;
	if (core->module)
		return core->module->driver;
	if (peemu_pmu_scan(others))
		return PEEMU_DRIVER_OTHER_CPUS;
	if (!pmu_node()->found || node.disabled)
		return PEEMU_DRIVER_NO_NODE;
	if (core->pmu.id.version >= PEEMU_PMU_V3 && !has_v3_driver())
		return PEEMU_DRIVER_NO_MATCH;
	return PEEMU_DRIVER_NOT_BOUND;
}

/* Each known core's binding is its name, as in "arm,cortex-a8-pmu". */
static void binding(char to[32], const struct peemu_pmu_id *id)
{
	const char *name = peemu_core_name(id);
	char *c;

	sprintf(to, "arm,%s-pmu", name ?: "CORE");
	for (c = to; name && *c; c++)
		*c = *c == ' ' ? '-' : *c | (*c >= 'A' ? 0x20 : 0);
}

static void remedy_no_node(const struct core *core)
{
	char compatible[32];

	binding(compatible, &core->pmu.id);
	if (!pmu_node()->has_tree)
		say_remedy(
			"this system has no device tree; its ACPI tables must give each CPU's performance interrupt");
	else if (node.disabled)
		say_remedy("%s is there but disabled; set its status to \"okay\"",
			   node.path);
	else
		say_remedy("add a node with compatible = \"%s\" and the PMU's interrupt to the device tree",
			   compatible);
}

static void remedy_driver(const struct core *core, enum peemu_driver why)
{
	switch (why) {
	case PEEMU_DRIVER_NO_OPTION:
		say_remedy(
			"build the kernel with CONFIG_PERF_EVENTS, CONFIG_ARM_PMU and CONFIG_HW_PERF_EVENTS");
		break;
	case PEEMU_DRIVER_NO_NODE:
		remedy_no_node(core);
		break;
	case PEEMU_DRIVER_NO_MATCH:
		say_remedy("no driver knows \"%s\"; check its spelling, and for an ARMv8 core under a 32-bit kernel set CONFIG_ARM_PMUV3",
			   pmu_node()->compatible);
		break;
	case PEEMU_DRIVER_NOT_BOUND:
		say_remedy("check the compatible (\"%s\") and interrupts of %s; 'dmesg | grep -i pmu' and /sys/kernel/debug/devices_deferred tell more",
			   pmu_node()->compatible, pmu_node()->path);
		break;
	default:
		say_remedy("give %s an interrupt for each CPU, and interrupt-affinity, if the SoC has them",
			   pmu_node()->path);
	}
}

static void remedy_module(const struct core *core, enum peemu_driver why)
{
	if (core->pmu.id.version == PEEMU_PMU_ARM11 ||
	    why == PEEMU_DRIVER_NOT_BOUND)
		return;
	if (core->module)
		say_remedy(
			"or let the module count without a driver: 'peemu set evdirect=1'");
	else
		say_remedy(
			"or, as root, load peemuperf.ko and run this again: it counts without a driver, or shows that the hardware has no PMU");
}

bool check_driver(const struct core *core)
{
	enum peemu_driver why;

	if (*core->pmu.name ||
	    (core->module && core->module->backend == PEEMU_BACKEND_PERF)) {
		if (pmu_node()->found && !node.has_interrupt)
			say_note("%s has no interrupt: the module polls, but perf may miss a wrap",
				 node.path);
		return true;
	}

	if (core->module && core->pmu.id.version == PEEMU_PMU_NONE) {
		say_fail("no PMU");
		say_cause("the CPU's ID registers show no PMU hardware");
		say_remedy(
			"in a virtual machine, have the host offer one; on silicon, only the DDR can be counted");
		return false;
	}

	why = why_no_driver(core);
	if (core->module && core->module->backend == PEEMU_BACKEND_DIRECT) {
		say_note("%s, so the module counts directly; perf and libpeemu have no counters here",
			 peemu_driver_reason(why));
		return true;
	}
	say_fail("no PMU driver");
	say_cause("%s", peemu_driver_reason(why));
	remedy_driver(core, why);
	remedy_module(core, why);
	return false;
}
