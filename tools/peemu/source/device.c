// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include <peemu/event-list.h>
#include <peemu/reasons.h>

#include "common/util/choices.h"
#include "common/util/message.h"
#include "common/util/number.h"
#include "peemu/source/ceiling.h"
#include "peemu/source/cores.h"
#include "peemu/source/device.h"

#define EVLIST "evlist="
#define FREE_MEMORY "end another peemu command, or free some memory"

static const struct source_ops module_source;

static int failed(const char *what)
{
	if (errno == ENOTTY)
		msg_error(
			"peemu and the loaded module are of different versions; build both from one source tree");
	else
		msg_error("cannot %s: %s", what, strerror(errno));
	return -1;
}

static void explain_open(int err)
{
	if (err == EACCES || err == EPERM)
		msg_error("%s is for root alone; run this as root, or read /proc/peemuperf",
			  PEEMU_DEVICE);
	else if (err != ENOENT && err != ENODEV && err != ENXIO)
		msg_error("cannot open %s: %s", PEEMU_DEVICE, strerror(err));
	else if (access(MODULE_STATUS, F_OK))
		msg_error(MODULE_MISSING);
	else
		msg_error("the module is loaded, but %s is missing or stale; run 'mdev -s', or 'mknod -m 600 %s c 10 N' with peemuperf's N in /proc/misc",
			  PEEMU_DEVICE, PEEMU_DEVICE);
}

static int open_node(void)
{
	return open(PEEMU_DEVICE, O_RDWR | O_NONBLOCK | O_CLOEXEC);
}

bool device_usable(void)
{
	int fd = open_node();

	return fd >= 0 && !close(fd);
}

bool device_takes_events(struct peemu_events *events)
{
	int fd = open_node();
	bool takes = fd >= 0 && !ioctl(fd, PEEMU_IOC_EVENTS, events);

	if (fd >= 0)
		close(fd);
	return takes;
}

static int prepare(struct device *device, const struct source_ops *ops)
{
	*device = (struct device){ .ops = ops, .fd = -1 };
	device->records = malloc(DEVICE_READ_SIZE);
	return device->records ? 0 : failed("open the device");
}

static int open_module(struct device *device)
{
	device->fd = open_node();
	if (device->fd >= 0)
		return 0;
	explain_open(errno);
	return -1;
}

static int open_device(struct device *device)
{
	return prepare(device, &module_source) ?: open_module(device);
}

void device_close(struct device *device)
{
	if (device->ops && device->ops->close)
		device->ops->close(device);
	if (device->fd >= 0)
		close(device->fd);
	free(device->records);
	free(device->cpus);
	*device = (struct device){ .fd = -1 };
}

static int close_on_error(struct device *device, int err)
{
	if (err)
		device_close(device);
	return err;
}

static int module_describe(struct device *device)
{
	unsigned int cpu;

	if (ioctl(device->fd, PEEMU_IOC_INFO, &device->info))
		return failed("query the module");
	/* The number of possible CPUs never changes. */
	if (!device->cpus)
		device->cpus = calloc(device->info.nr_cpus,
				      sizeof(*device->cpus));
	if (!device->cpus)
		return failed("query the module");
	for (cpu = 0; cpu < device->info.nr_cpus; cpu++) {
		device->cpus[cpu].cpu = cpu;
		if (ioctl(device->fd, PEEMU_IOC_CPU_INFO, &device->cpus[cpu]))
			return failed("query the module");
	}
	return 0;
}

/* The module has no spelling corrector, so we look when it refuses a list. */
bool device_report_misspelt(const char *prefix, const char *events)
{
	struct peemu_event list[PEEMU_MAX_VALUES - 1];
	const struct peemu_pmu_id any_core = {};
	struct peemu_event_error err;
	const char *meant;
	int len;

	if (peemu_event_list_parse(&any_core, events, list, ARRAY_SIZE(list),
				   &err) >= 0 ||
	    err.kind != PEEMU_EVENT_UNKNOWN_NAME ||
	    peemu_word_is(err.word, err.len, "none") ||
	    peemu_word_is(err.word, err.len, "off"))
		return false;
	len = MIN(err.len, PEEMU_NAME_LEN);
	if (memchr(err.word, '/', err.len)) {
		msg_error("%sthe module counts no other PMU; give that event to -e of peemu stat, top or record",
			  prefix);
		return true;
	}
	meant = peemu_event_nearest_n(err.word, len);
	msg_error("%sno event is named %.*s%s", prefix, len, err.word,
		  meant ? did_you_mean(meant) :
			  "; 'peemu list' shows them all");
	return true;
}

static int set_targets(struct device *device, const struct targets *targets)
{
	for (unsigned int i = 0; i < targets->nr; i++) {
		const struct peemu_target *target = &targets->target[i];

		if (!ioctl(device->fd, PEEMU_IOC_TARGET, target))
			continue;
		if (errno == ENOTTY)
			return failed("name the targets");
		if (target->type == PEEMU_TARGET_CGROUP)
			msg_error("-G: the module cannot follow this cgroup: %s; it needs one of version 2",
				  strerror(errno));
		else
			msg_error("cannot count task %d: %s", target->id,
				  strerror(errno));
		return -1;
	}
	return 0;
}

static int set_events(struct device *device, struct peemu_events *events)
{
	if (!events || !ioctl(device->fd, PEEMU_IOC_EVENTS, events))
		return 0;
	if (!events->error[0])
		return failed("choose the events");
	msg_error("%s", events->error);
	return -1;
}

static int try_start(struct device *device, struct peemu_config *config,
		     uint32_t least_buffer)
{
	for (;; config->buffer /= 2) {
		/* A buffer that can still shrink must not crowd out later tools. */
		config->flags &= ~PEEMU_CONFIG_LEAVE_ROOM;
		if (config->buffer / 2 >= least_buffer)
			config->flags |= PEEMU_CONFIG_LEAVE_ROOM;
		config->error[0] = '\0';
		if (!ioctl(device->fd, PEEMU_IOC_START, config))
			return device_describe(device);
		if (errno != ENOMEM || config->buffer / 2 < least_buffer)
			break;
	}
	if (!config->error[0])
		return failed("start the sampler");
	if (errno == EINVAL && device_report_misspelt("", config->events))
		return -1;
	if (errno != ENOMEM)
		msg_error("%s", config->error);
	else if (config->buffer > PEEMU_MIN_BUFFER)
		msg_error("%s; give a smaller --buffer, or " FREE_MEMORY,
			  config->error);
	else
		msg_error("%s; " FREE_MEMORY, config->error);
	return -1;
}

static int copy_history(struct device *device)
{
	if (!ioctl(device->fd, PEEMU_IOC_HISTORY))
		return device_describe(device);
	if (errno != ENOMEM)
		return failed("copy the history");
	msg_error("there is no memory for a copy of the history; " FREE_MEMORY);
	return -1;
}

int device_open(struct device *device)
{
	return close_on_error(device,
			      open_device(device) ?: device_describe(device));
}

static int module_start(struct device *device,
			const struct device_request *request)
{
	return open_module(device)			      ?:
		       set_targets(device, &request->targets) ?:
		       set_events(device, request->events)    ?:
		       try_start(device, request->config,
				 request->least_buffer);
}

int device_start_with(struct device *device, struct peemu_config *config,
		      struct peemu_events *events)
{
	const struct device_request request = { .config = config,
						.events = events,
						.least_buffer = UINT32_MAX };

	return close_on_error(device, prepare(device, &module_source) ?:
					      module_start(device, &request));
}

int device_start(struct device *device, struct peemu_config *config)
{
	return device_start_with(device, config, NULL);
}

/* Adds what the sources do not know. */
static void complete_info(struct device *device)
{
	device->info.ddr.flags |= cores_last_cache(device);
	if (device->wants_ceiling)
		device->ceiling = ceiling_apply(&device->info);
}

static int finish_opening(struct device *device, int err)
{
	device->wants_ceiling = true;
	if (!err)
		complete_info(device);
	return close_on_error(device, err);
}

/* A loaded module whose node is missing is a fault that the user should hear of. */
static bool needs_perf(void)
{
	return !device_usable() && (errno == EACCES || errno == EPERM ||
				    access(MODULE_STATUS, F_OK));
}

int device_sample(struct device *device, const struct device_request *request)
{
	const struct source_ops *ops = needs_perf() ? &perf_source :
						      &module_source;
	int err = prepare(device, ops) ?: ops->start(device, request);

	if (!err && request->started)
		request->started(request->context);
	return finish_opening(device, err);
}

int device_history(struct device *device)
{
	return finish_opening(device,
			      open_device(device) ?: copy_history(device));
}

static int module_stop(struct device *device)
{
	return ioctl(device->fd, PEEMU_IOC_STOP) ? failed("stop the sampler") :
						   0;
}

int device_copy_stacks(struct device *device, uint32_t code_size)
{
	if (device->perf ||
	    !ioctl(device->fd, PEEMU_IOC_COPY_STACKS, (unsigned long)code_size))
		return 0;
	return failed("have the stacks copied");
}

int device_rearm(struct device *device)
{
	return ioctl(device->fd, PEEMU_IOC_REARM) ?
		       failed("re-arm the trigger") :
		       0;
}

static int set(struct device *device, struct peemu_settings *settings)
{
	char prefix[PEEMU_REFUSAL_LEN];
	const char *text;

	if (!ioctl(device->fd, PEEMU_IOC_SET, settings))
		return 0;
	if (!settings->error[0])
		return failed("change the parameters");
	for (text = settings->text; *text; text += strlen(text) + 1) {
		const char *events = text + strlen(EVLIST);

		/* A list that is too long may have been cut inside a name. */
		if (strncmp(text, EVLIST, strlen(EVLIST)) ||
		    strlen(events) >= PEEMU_TEXT_LEN)
			continue;
		snprintf(prefix, sizeof(prefix), EVLIST "%.128s: ", events);
		if (device_report_misspelt(prefix, events))
			return -1;
	}
	msg_error("%s%s", settings->error,
		  errno == ENOMEM ? "; give a smaller evbuffer" : "");
	return -1;
}

int device_set(struct peemu_settings *settings)
{
	struct device device;
	int err = open_device(&device) ?: set(&device, settings);

	device_close(&device);
	return err;
}

static ssize_t module_read(struct device *device)
{
	ssize_t size = read(device->fd, device->records, DEVICE_READ_SIZE);

	device->ended = !size;
	if (size >= 0)
		return size;
	return errno == EAGAIN || errno == EINTR ? 0 : failed("read samples");
}

/* The text is "name+0x1c/0x80", and then perhaps " [module]". */
static bool parse_symbol(struct peemu_symbol *from, struct kernel_symbol *to)
{
	char *plus = strchr(from->text, '+');
	char *module = strchr(from->text, '[');
	uint32_t offset;

	if (!plus || sscanf(plus, "+%x/%x", &offset, &to->size) != 2)
		return false;
	*plus = '\0';
	if (module)
		*strchrnul(++module, ']') = '\0';
	to->start = from->address - offset;
	to->name = from->text;
	to->module = module;
	return true;
}

static void module_symbols(struct device *device,
			   const struct symbol_request *request)
{
	struct peemu_symbol answer = {};
	struct kernel_symbol symbol = {};

	for (size_t i = 0; i < request->nr; i++) {
		answer.address = request->addresses[i];
		if (answer.address - symbol.start >= symbol.size &&
		    !ioctl(device->fd, PEEMU_IOC_SYMBOL, &answer) &&
		    parse_symbol(&answer, &symbol))
			request->found(request->context, &symbol);
	}
}

static const struct source_ops module_source = {
	.start = module_start,
	.describe = module_describe,
	.read = module_read,
	.stop = module_stop,
	.symbols = module_symbols,
};

int device_describe(struct device *device)
{
	if (device->ops->describe(device))
		return -1;
	complete_info(device);
	return 0;
}

int device_stop(struct device *device)
{
	if (device->ops->stop(device))
		return -1;
	/* A source may describe itself again as it stops. */
	complete_info(device);
	return 0;
}

void device_symbols(struct device *device, const struct symbol_request *request)
{
	device->ops->symbols(device, request);
}

ssize_t device_read(struct device *device)
{
	return device->ops->read(device);
}

ssize_t device_read_wait(struct device *device)
{
	struct pollfd wait = { .fd = device->fd, .events = POLLIN };

	for (;;) {
		ssize_t size = device_read(device);

		if (size || device->ended)
			return size;
		if (poll(&wait, 1, -1) < 0 && errno != EINTR)
			return failed("wait for samples");
	}
}

struct rows *device_rows(const struct device *device, struct rows_config config)
{
	struct rows *rows;

	config.info = &device->info;
	config.cpus = device->cpus;
	rows = rows_new(&config);
	if (!rows)
		failed("keep totals");
	return rows;
}

int device_feed(struct rows *rows, const void *records, size_t size)
{
	int result = rows_add_all(rows, records, size);

	if (result >= 0)
		return result;
	errno = -result;
	return failed("use the module's samples");
}

int device_finish(struct device *device, struct totals *totals)
{
	struct rows *rows = device_rows(device, (struct rows_config){});
	int err = !rows || device_stop(device);

	while (!err && !device->ended) {
		ssize_t size = device_read_wait(device);

		err = size < 0 || device_feed(rows, device->records, size);
	}
	if (!err)
		rows_totals(rows, ROW_ALL_CPUS, totals);
	rows_free(rows);
	return -err;
}

unsigned int device_nr_running(const struct device *device)
{
	return nr_running_cpus(&device->info, device->cpus);
}

const char *device_reason(const struct device *device, int cpu, unsigned int i)
{
	const struct peemu_cpu_info *info = device->cpus;
	bool online = false;

	if (i >= device->info.nr_values)
		return peemu_ddr_reason(device->info.ddr.flags);
	for (; info < device->cpus + device->info.nr_cpus; info++) {
		if (!cpu_is_running(info) ||
		    (cpu != ROW_ALL_CPUS && info != device->cpus + cpu))
			continue;
		if (device->perf && info->state[i] == PEEMU_STATE_NO_DRIVER)
			return "the kernel has no driver for an ARM PMU";
		if (info->state[i] != PEEMU_STATE_COUNTING)
			return peemu_state_reason(info->state[i]);
		online = true;
	}
	return online ? NULL : peemu_state_reason(PEEMU_STATE_OFFLINE);
}

static bool any_cpu_counts(const struct device *device, unsigned int i)
{
	unsigned int cpu;

	for (cpu = 0; cpu < device->info.nr_cpus; cpu++)
		if (!device_reason(device, cpu, i))
			return true;
	return false;
}

/* One line for all the values that share a reason. */
static void explain_absent(const struct device *device)
{
	char names[PEEMU_MAX_VALUES * (PEEMU_NAME_LEN + 2)];
	unsigned int i, j, told = 0;

	for (i = 0; i < device->info.nr_values; i++) {
		const char *reason = device_reason(device, ROW_ALL_CPUS, i);
		char *p = names;

		if (!reason || told & BIT(i))
			continue;
		for (j = i; j < device->info.nr_values; j++) {
			if (device_reason(device, ROW_ALL_CPUS, j) != reason)
				continue;
			p = stpcpy(stpcpy(p, j > i ? ", " : ""),
				   device->info.name[j]);
			told |= BIT(j);
		}
		msg_note("n/a for %s%s: %s", names,
			 any_cpu_counts(device, i) ?
				 " on some CPUs, and so in the sum" :
				 "",
			 reason);
	}
}

/* Where the cores differ, a CPU's number alone does not say what it is. */
static void explain_clusters(const struct device *device)
{
	const struct peemu_cpu_info *first, *last, *cpus = device->cpus;
	const struct peemu_cpu_info *end = cpus + device->info.nr_cpus;

	for (first = cpus; first < end; first = last + 1) {
		for (last = first; last + 1 < end; last++)
			if (last[1].midr != first->midr ||
			    strcmp(last[1].pmu, first->pmu))
				break;
		if (!first->midr ||
		    (first == cpus && (last + 1 == end || !last[1].midr)))
			continue;
		if (last == first)
			msg_note("CPU %u: %s %s", first->cpu, first->core,
				 first->pmu);
		else
			msg_note("CPUs %u-%u: %s %s", first->cpu, last->cpu,
				 first->core, first->pmu);
	}
}

static void explain_source(const struct device *device)
{
	const char *more = "DDR counts and cheaper, faster samples";

	if (!device->perf)
		return;
	if (device->cpus->flags & CPU_TARGETS_ONLY)
		more = "the board's, the DDR's and exact thread counts";
	if (strchr(device->info.name[0], ':'))
		more = "the kernel's, the board's, the DDR's and exact thread counts";
	for (unsigned int cpu = 0; cpu < device->info.nr_cpus; cpu++)
		if (cpu_is_running(&device->cpus[cpu]) &&
		    device->cpus[cpu].midr && !device->cpus[cpu].pmu[0])
			more = "the PMU's counts, since it needs no driver, and the DDR's";
	msg_note("counting through perf; the module%s would add %s",
		 geteuid() ? " (as root)" : "", more);
}

void device_explain(const struct device *device)
{
	const struct peemu_info *info = &device->info;
	const struct peemu_ddr_info *ddr = &info->ddr;
	char tick[NUMBER_LEN];

	explain_source(device);
	explain_clusters(device);
	explain_absent(device);
	if (info->borrowed)
		msg_note("%u of the module's counters %s borrowed, and n/a in /proc/peemuperf meanwhile",
			 info->borrowed, plural(info->borrowed, "is", "are"));
	if (ddr->flags & PEEMU_DDR_BORROWED)
		msg_note("n/a for the DDR: %s", peemu_ddr_reason(ddr->flags));
	if (ddr->flags & PEEMU_DDR_PRESENT && !ddr->nr_values)
		msg_note(
			"DDR counting is off; -e ddr counts it now, and 'peemu set emifcnt=1' always");
	if (is_coarse(info, info->period_ns))
		msg_note("the clock ticks every %s, so rates over this period are estimates",
			 human_time(tick, info->resolution_ns));
}
