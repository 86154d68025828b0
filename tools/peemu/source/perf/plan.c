// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>
#include <unistd.h>

#include <peemu/event-list.h>

#include "common/util/message.h"
#include "peemu/source/cores.h"
#include "peemu/source/perf/code.h"

/* The same as the module's. */
#define DEFAULT_PERIOD_NS (500 * NSEC_PER_MSEC)
/* Each sample takes a wake-up and some system calls. */
#define LEAST_PERIOD_NS NSEC_PER_MSEC
#define PROOF_TURNS 2000
/* A counter that counts this much on the proof's loop gives nonsense. */
#define PROOF_MOST (1U << 30)

/* Returns 0 if we may count there, or else -errno. */
static int probe(pid_t pid, int cpu, bool kernel)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
		.exclude_kernel = !kernel,
	};
	int fd = peemu_perf_open(&attr, pid, cpu, -1);

	return fd < 0 ? fd : close(fd);
}

static bool is_denial(int err)
{
	return err == -EACCES || err == -EPERM;
}

static int deny(const char *what, int needed, const char *other)
{
	char level[16];

	peemu_read_text(PEEMU_PARANOID, level, sizeof(level));
	if (atoi(level) <= needed)
		msg_error(
			"the kernel forbids perf_event_open(), as it often does in a container; as root, run 'insmod peemuperf.ko'");
	else
		msg_error("%s needs root while kernel.perf_event_paranoid is %s; %sas root, run 'sysctl kernel.perf_event_paranoid=%d'",
			  what, level, other, needed);
	return -1;
}

int perf_refused(int err)
{
	if (is_denial(err))
		msg_error(
			"only root can count another user's process, or a set-user-ID one");
	else if (err == -ESRCH)
		msg_error("the targets have exited");
	else if (err == -EMFILE)
		msg_error(
			"each event takes a file descriptor for each thread and CPU; raise 'ulimit -n', or run 'insmod peemuperf.ko'");
	else if (err == -ENOMEM)
		msg_error(
			"there is no memory for perf's buffers; raise 'ulimit -l', or free some memory");
	else
		msg_error("perf_event_open: %s, and " MODULE_MISSING,
			  strerror(-err));
	return -1;
}

static bool can_split_modes(const struct peemu_pmu_id *id)
{
	return id->version >= PEEMU_PMU_V2;
}

bool perf_source_usable(void)
{
	struct peemu_perf_pmu pmus[PEEMU_MAX_PMUS];

	if (!IS_ARM || probe(0, -1, false))
		return false;
	if (!probe(0, -1, true))
		return true;
	for (unsigned int i = peemu_pmu_scan(pmus); i--;)
		if (!can_split_modes(&pmus[i].id))
			return false;
	return true;
}

static bool has_cgroup(const struct targets *targets)
{
	for (unsigned int i = 0; i < targets->nr; i++)
		if (targets->target[i].type == PEEMU_TARGET_CGROUP)
			return true;
	return false;
}

static int choose_scope(struct perf_plan *plan,
			const struct device_request *request)
{
	bool cgroup = has_cgroup(&plan->targets);
	bool tasks_will_do = plan->targets.nr && !cgroup &&
			     !request->whole_board && !plan->switches;
	/* The kernel checks our privilege before it looks at the CPU. */
	bool board = !is_denial(probe(-1, 0, true));
	int err = probe(0, -1, false);

	if (err && !is_denial(err))
		return perf_refused(err);
	if (cgroup && (plan->targets.nr > 1 || plan->switches)) {
		msg_error(
			"-G with other targets or --switches needs the module");
		return -1;
	}
	if (tasks_will_do && (!board || request->totals_only)) {
		plan->scope = SCOPE_TASKS;
		plan->user_only = probe(0, -1, true);
		return err ? deny("counting", 1, "") : 0;
	}
	plan->scope = cgroup ? SCOPE_CGROUP : SCOPE_BOARD;
	if (board)
		return 0;
	if (cgroup)
		return deny("counting a cgroup", 0, "");
	return deny("counting the whole board", 0,
		    err ? "" : "count only a command or -p PID, or ");
}

static void describe_cpu(struct perf_plan *plan, unsigned int cpu,
			 const struct peemu_perf_pmu *pmu)
{
	struct peemu_cpu_info *info = &plan->cpus[cpu];

	plan->pmu_type[cpu] = pmu->type;
	info->flags |= PEEMU_CPU_SAMPLED |
		       (pmu->id.has_ceid ? PEEMU_CPU_HAS_CEID : 0);
	info->ceid = pmu->id.ceid;
	info->ceid_ext = pmu->id.ceid_ext;
	info->midr = pmu->id.midr;
	info->version = pmu->id.version;
	info->counters = pmu->id.counters;
	info->backend = pmu->name[0] ? PEEMU_BACKEND_PERF : PEEMU_BACKEND_NONE;
	info->driver = pmu->name[0] ? PEEMU_DRIVER_PRESENT :
				      PEEMU_DRIVER_NOT_BOUND;
	snprintf(info->core, sizeof(info->core), "%s",
		 peemu_cpu_model_name(&pmu->id) ?: "unknown");
	memcpy(info->pmu, pmu->name, sizeof(info->pmu));
}

/* Returns the PMU of each CPU, or NULL. */
static struct peemu_perf_pmu *choose_cpus(struct perf_plan *plan,
					  const char *list)
{
	struct cpu_list wanted, present, online;
	const char *error = peemu_parse_cpus(list[0] ? list : "all", &wanted);
	struct peemu_perf_pmu *pmus;
	unsigned int cpu, nr = 0;
	bool any = false;

	if (error) {
		msg_error("-C '%s': %s", list, error);
		return NULL;
	}
	if (!cores_read_lists(&present, &online))
		return NULL;
	for (cpu = 0; cpu < MAX_CPUS; cpu++) {
		if (cpu_list_has(&present, cpu))
			nr = cpu + 1;
		any |= cpu_list_has(&online, cpu) && cpu_list_has(&wanted, cpu);
	}
	if (!any || !nr) {
		msg_error("-C '%s': none of these CPUs is online", list);
		return NULL;
	}
	plan->cpus = calloc(nr, sizeof(*plan->cpus));
	plan->pmu_type = calloc(nr, sizeof(*plan->pmu_type));
	pmus = calloc(nr, sizeof(*pmus));
	if (!plan->cpus || !plan->pmu_type || !pmus) {
		msg_error("out of memory");
		free(pmus);
		return NULL;
	}
	plan->info.nr_cpus = nr;
	for (cpu = 0; cpu < nr; cpu++) {
		plan->cpus[cpu].cpu = cpu;
		plan->cpus[cpu].flags =
			CPU_WITHOUT_MODULE |
			(plan->scope == SCOPE_BOARD ? 0 : CPU_TARGETS_ONLY);
		if (!cpu_list_has(&present, cpu) || !cpu_list_has(&wanted, cpu))
			continue;
		peemu_pmu_of_cpu(cpu, &pmus[cpu]);
		describe_cpu(plan, cpu, &pmus[cpu]);
	}
	return pmus;
}

/* A list must fit the PMU that has the fewest counters. */
static struct peemu_pmu_id smallest_pmu(const struct perf_plan *plan,
					const struct peemu_perf_pmu *pmus)
{
	struct peemu_pmu_id id = {};

	for (unsigned int cpu = 0; cpu < plan->info.nr_cpus; cpu++)
		if (pmus[cpu].name[0] &&
		    (!id.counters || pmus[cpu].id.counters < id.counters))
			id = pmus[cpu].id;
	return id;
}

/* A code has a name only where it means the same on all CPUs. */
static const char *name_of_code(const struct perf_plan *plan,
				const struct peemu_perf_pmu *pmus,
				unsigned int code)
{
	struct peemu_pmu_id smallest = smallest_pmu(plan, pmus);
	const char *name = peemu_event_name(&smallest, code);

	for (unsigned int cpu = 0; name && cpu < plan->info.nr_cpus; cpu++)
		if (pmus[cpu].name[0] &&
		    strcmp(name, peemu_event_name(&pmus[cpu].id, code) ?: ""))
			return NULL;
	return name;
}

static int add_value(struct perf_plan *plan, const struct peemu_perf_pmu *pmus,
		     struct peemu_event event)
{
	unsigned int value = plan->info.nr_values;

	if (plan->user_only && event.mode == PEEMU_MODE_KERNEL)
		return deny("counting the kernel", 1, "leave out :k, or ");
	if (plan->user_only)
		event.mode = PEEMU_MODE_USER;
	for (unsigned int cpu = 0; cpu < plan->info.nr_cpus; cpu++) {
		const struct peemu_perf_pmu *pmu = &pmus[cpu];
		unsigned int max = peemu_event_max(&pmu->id) & pmu->max_code;
		unsigned int code = event.code;
		struct peemu_cpu_info *info = &plan->cpus[cpu];

		if (!pmu->name[0]) {
			info->state[value] = PEEMU_STATE_NO_DRIVER;
			continue;
		}
		if (event.mode && !can_split_modes(&pmu->id)) {
			if (plan->user_only)
				return deny("this core cannot count user mode alone, and counting the kernel too",
					    1, "");
			msg_error(
				"this core cannot count user mode and the kernel apart; leave out :u and :k");
			return -1;
		}
		if (!event.name && code > max) {
			msg_error("event %#x is too wide: CPU %u takes codes up to %#x",
				  code, cpu, max);
			return -1;
		}
		if (event.name)
			code = peemu_event_code(&pmu->id, strcmp(event.name,
								 PEEMU_CYCLES) ?
								  event.name :
								  "cpu_cycles");
		if (!value)
			code = pmu->cycles;
		else if (code > max || peemu_pmu_lacks(pmu, code))
			info->state[value] = PEEMU_STATE_NO_EVENT;
		info->code[value] = code;
	}
	peemu_name_value(plan->info.name, value,
			 event.name ?: name_of_code(plan, pmus, event.code),
			 &event);
	plan->mode[plan->info.nr_values++] = event.mode;
	return 0;
}

static int refuse_list(const struct peemu_event_error *err, const char *text)
{
	if (device_report_misspelt("", text))
		return -1;
	if (err->kind == PEEMU_EVENT_TOO_MANY)
		msg_error("too many events: give at most %d besides cycles",
			  PEEMU_MAX_VALUES - 1);
	else if (err->kind == PEEMU_EVENT_EMPTY && err->len)
		msg_error("this core has no event of the set %.*s; 'peemu list' shows what each core has",
			  (int)err->len, err->word);
	else
		msg_error(
			"give event names, sets or codes (decimal or 0x), or none");
	return -1;
}

static bool is_first_value(const struct perf_plan *plan,
			   const struct peemu_event *event)
{
	return peemu_event_is_cycles(event) ||
	       (plan->user_only && event->mode == PEEMU_MODE_USER &&
		event->name && !strcmp(event->name, PEEMU_CYCLES));
}

static int choose_values(struct perf_plan *plan,
			 const struct peemu_perf_pmu *pmus,
			 const struct peemu_config *config)
{
	const char *usual = config->spare ? "default" : "instructions,default";
	const char *text = config->events[0] ? config->events : usual;
	struct peemu_pmu_id id = smallest_pmu(plan, pmus);
	struct peemu_event list[PEEMU_MAX_VALUES - 1];
	const struct peemu_event cycles = { .name = PEEMU_CYCLES };
	struct peemu_event_error err;
	int nr = 0;

	id.counters -= MIN(config->spare, id.counters);
	if (strcasecmp(text, "none") && strcasecmp(text, "off"))
		nr = peemu_event_list_parse_turns(&id, text, list,
						  ARRAY_SIZE(list), &err);
	if (nr < 0)
		return refuse_list(&err, text);
	if (add_value(plan, pmus, cycles))
		return -1;
	for (int i = 0; i < nr; i++)
		if (!is_first_value(plan, &list[i]) &&
		    add_value(plan, pmus, list[i]))
			return -1;
	return 0;
}

struct perf_event_attr perf_plan_attr(const struct perf_plan *plan,
				      unsigned int cpu, unsigned int value)
{
	return (struct perf_event_attr){
		.type = plan->pmu_type[cpu],
		.config = plan->cpus[cpu].code[value],
		.disabled = !!(plan->rotor.resting & BIT(value)),
		.exclude_user = plan->mode[value] == PEEMU_MODE_KERNEL,
		.exclude_kernel = plan->mode[value] == PEEMU_MODE_USER,
		.exclude_hv = plan->mode[value] != PEEMU_MODE_BOTH,
	};
}

struct proof {
	struct perf_event_attr attr;
	bool dead;
};

/* An event that gets no counter proves nothing. The sampler will report it. */
static void prove_event(void *arg)
{
	struct proof *proof = arg;
	uint64_t before, after;
	int fd;

	proof->attr.pinned = 1;
	fd = peemu_perf_open(&proof->attr, 0, -1, -1);
	if (fd < 0)
		return;
	if (read(fd, &before, sizeof(before)) > 0) {
		for (unsigned int i = 0; i < PROOF_TURNS; i++)
			__asm__ __volatile__("");
		if (read(fd, &after, sizeof(after)) > 0)
			proof->dead = after - before < PROOF_TURNS / 4 ||
				      after - before > PROOF_MOST;
	}
	close(fd);
}

/* A CPU that is offline or outside our cpuset is judged by another of its PMU. */
static bool is_dead(const struct perf_plan *plan, unsigned int cpu, int code)
{
	struct proof proof = { .attr = perf_plan_attr(plan, cpu, 0) };

	proof.attr.config = code;
	if (perf_run_on(cpu, prove_event, &proof))
		return proof.dead;
	for (unsigned int other = 0; other < plan->info.nr_cpus; other++)
		if (plan->pmu_type[other] == plan->pmu_type[cpu] &&
		    perf_run_on(other, prove_event, &proof))
			break;
	return proof.dead;
}

/* Firmware can keep the counters from counting, and perf then reads zeros. */
static void prove_cpu(struct perf_plan *plan, unsigned int cpu,
		      const struct peemu_perf_pmu *pmu)
{
	int code = peemu_event_code(&pmu->id, "instructions");
	uint8_t *state = plan->cpus[cpu].state;

	if (is_dead(plan, cpu, pmu->cycles))
		state[0] = PEEMU_STATE_DEAD;
	if (code < 0 || peemu_pmu_lacks(pmu, code) || !is_dead(plan, cpu, code))
		return;
	for (unsigned int i = 1; i < plan->info.nr_values; i++)
		if (state[i] == PEEMU_STATE_COUNTING)
			state[i] = PEEMU_STATE_DEAD;
}

int perf_plan_make(struct perf_plan *plan, const struct device_request *request)
{
	const struct peemu_config *config = request->config;
	struct peemu_perf_pmu *pmus;
	int err;

	*plan = (struct perf_plan){
		.targets = request->targets,
		.threads = config->flags & PEEMU_CONFIG_ANY_THREADS,
		.switches = config->flags & PEEMU_CONFIG_SWITCHES,
		.profile = config->flags & PEEMU_CONFIG_PROFILE,
		.stacks = config->flags & PEEMU_CONFIG_STACKS,
		.jitter = config->flags & PEEMU_CONFIG_JITTER,
		.info.period_ns = config->period_ns ?: DEFAULT_PERIOD_NS,
		.info.resolution_ns = peemu_clock_step_ns(),
	};
	if (plan->info.period_ns < LEAST_PERIOD_NS) {
		msg_error(
			"a period under 1 ms needs the module; as root, run 'insmod peemuperf.ko'");
		return -1;
	}
	if (plan->stacks && !IS_ARM) {
		msg_error(
			"stacks can be saved only on an ARM board; leave out -g");
		return -1;
	}
	if (choose_scope(plan, request))
		return -1;
	plan->arm64 = plan->profile && perf_kernel_is_arm64();
	pmus = choose_cpus(plan, config->cpus);
	err = pmus ? choose_values(plan, pmus, config) : -1;
	if (request->events)
		plan->info.rotation = request->events->rotation;
	perf_rotor_init(&plan->rotor, &plan->info);
	for (unsigned int cpu = 0; !err && cpu < plan->info.nr_cpus; cpu++) {
		if (!pmus[cpu].name[0])
			continue;
		prove_cpu(plan, cpu, &pmus[cpu]);
		if (config->flags & PEEMU_CONFIG_SPARE_CYCLES)
			plan->cpus[cpu].state[0] = PEEMU_STATE_BORROWED;
	}
	free(pmus);
	return err;
}

void perf_plan_free(struct perf_plan *plan)
{
	free(plan->cpus);
	free(plan->pmu_type);
}
