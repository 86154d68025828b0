// SPDX-License-Identifier: GPL-2.0
/* Why a CPU has no PMU driver: the kernel, the device tree or the hardware. */
#include <string.h>
#include <unistd.h>

#include <peemu/reasons.h>

#include "peemu/doctor/doctor.h"

#define DRIVERS "/sys/bus/platform/drivers/"

static bool has_v3_driver(void)
{
	return !access(DRIVERS "armv8-pmu", F_OK);
}

static enum peemu_driver no_driver_reason(const struct core *core)
{
	struct peemu_perf_pmu others[PEEMU_MAX_PMUS];

	if (!has_v3_driver() && access(DRIVERS "armv7-pmu", F_OK) &&
	    access(DRIVERS "armv6-pmu", F_OK))
		return PEEMU_DRIVER_NO_OPTION;
	if (core->module)
		return core->module->driver;
	if (peemu_pmu_scan(others))
		return PEEMU_DRIVER_OTHER_CPUS;
	if (!pmu_node(core)->found || pmu_node(core)->disabled)
		return PEEMU_DRIVER_NO_NODE;
	if (core->pmu.id.version >= PEEMU_PMU_V3 && !has_v3_driver())
		return PEEMU_DRIVER_NO_MATCH;
	return PEEMU_DRIVER_NOT_BOUND;
}

static void remedy_no_node(const struct pmu_node *node)
{
	if (!node->has_tree)
		print_remedy(
			"this system has no device tree; its ACPI tables must give each CPU's performance interrupt");
	else if (node->disabled)
		print_remedy("%s is there but disabled; set its status to \"okay\"",
			     node->path);
	else
		print_remedy("add a node with compatible = \"%s\" and the PMU's interrupt to the device tree",
			     node->binding);
}

/* Whether the node is that of the board's other kind of core. */
static bool is_another_cores(const struct core *core,
			     const struct pmu_node *node)
{
	struct peemu_perf_pmu driven[PEEMU_MAX_PMUS];

	return strcmp(node->compatible, node->binding) &&
	       peemu_pmu_scan(driven) &&
	       peemu_core_find(driven[0].id.midr) !=
		       peemu_core_find(core->pmu.id.midr);
}

static void remedy_driver(const struct core *core, enum peemu_driver reason)
{
	const struct pmu_node *node = pmu_node(core);

	if (reason == PEEMU_DRIVER_NO_OPTION)
		print_remedy(
			"build the kernel with CONFIG_PERF_EVENTS, CONFIG_ARM_PMU and CONFIG_HW_PERF_EVENTS");
	else if (reason == PEEMU_DRIVER_NO_NODE || !node->found ||
		 node->disabled || is_another_cores(core, node))
		remedy_no_node(node);
	else if (reason == PEEMU_DRIVER_NO_MATCH)
		print_remedy("no driver knows \"%s\"; check its spelling, and for an ARMv8 core under a 32-bit kernel set CONFIG_ARM_PMUV3",
			     node->compatible);
	else if (reason == PEEMU_DRIVER_NOT_BOUND)
		print_remedy("check the compatible (\"%s\") and interrupts of %s; 'dmesg | grep -i pmu' and /sys/kernel/debug/devices_deferred tell more",
			     node->compatible, node->path);
	else
		print_remedy("give %s an interrupt for each CPU, and interrupt-affinity, if the SoC has them",
			     node->path);
}

static void remedy_module(const struct core *core, enum peemu_driver reason)
{
	if (core->pmu.id.version == PEEMU_PMU_ARM11 ||
	    reason == PEEMU_DRIVER_NOT_BOUND)
		return;
	if (core->module)
		print_remedy(
			"or let the module count without a driver: 'peemu set evdirect=1'");
	else
		print_remedy(
			"or, as root, load peemuperf.ko and run this again: it counts without a driver, or shows that the hardware has no PMU");
}

bool check_driver(const struct core *core)
{
	const struct pmu_node *node = pmu_node(core);
	enum peemu_driver reason;

	if (*core->pmu.name ||
	    (core->module && core->module->backend == PEEMU_BACKEND_PERF)) {
		if (node->found && !node->has_interrupt)
			print_note("%s has no interrupt: the module polls, but perf may miss a wrap",
				   node->path);
		return true;
	}

	if (core->module && core->pmu.id.version == PEEMU_PMU_NONE) {
		print_fail("no PMU");
		print_cause("the CPU's ID registers show no PMU hardware");
		print_remedy(
			"in a virtual machine, have the host offer one; on silicon, only the DDR can be counted");
		return false;
	}

	reason = no_driver_reason(core);
	if (core->module && core->module->backend == PEEMU_BACKEND_DIRECT) {
		print_note("%s, so the module counts directly; perf and libpeemu have no counters here",
			   peemu_driver_reason(reason));
		return true;
	}
	print_fail("no PMU driver");
	print_cause("%s", peemu_driver_reason(reason));
	remedy_driver(core, reason);
	remedy_module(core, reason);
	return false;
}
