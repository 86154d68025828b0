// SPDX-License-Identifier: GPL-2.0
/*
 * The module's parameters. They are kept as text. A change makes a plan of all
 * their values, parses it, and does all that can fail before it touches the
 * running sampler.
 */

#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "core/monitor.h"
#include "ddr/ddr.h"
#include "params.h"
#include "task/culprit.h"

#define MAX_DDR_BYTES 4096

enum param {
	EVDEBUG,
	EVDIRECT,
	EVDELAY,
	EVBUFFER,
	EVKEEP,
	EVCPUS,
	EMIFLIST,
	EMIFUNITS,
	EMIFBYTES,
	EMIFCNT,
	EVLIST,
	EVTRIGGER,
	NR_PARAMS
};

static const struct {
	char name[10];
	char initial[8];
} params[NR_PARAMS] = {
	[EVDEBUG] = { "evdebug", "0" },
	[EVDIRECT] = { "evdirect", "1" },
	[EVDELAY] = { "evdelay", "500" },
	[EVBUFFER] = { "evbuffer", "256K" },
	[EVKEEP] = { "evkeep", "last" },
	[EVCPUS] = { "evcpus", "all" },
	[EMIFLIST] = { "emiflist" },
	[EMIFUNITS] = { "emifunits", "auto" },
	[EMIFBYTES] = { "emifbytes", "auto" },
	[EMIFCNT] = { "emifcnt", "0" },
	[EVLIST] = { "evlist", "default" },
	[EVTRIGGER] = { "evtrigger", "none" },
};

/* A change under way: the new texts, and what all the parameters then mean. */
struct plan {
	char *text[NR_PARAMS]; /* NULL for a parameter that stays as it is */
	bool rearm;
	bool debug, direct, count_ddr;
	struct peemu_ddr_config ddr;
	struct peemu_sampler_config config;
	struct peemu_error error;
};

/* The kernel's parameter lock guards these. */
static struct given {
	char *text; /* NULL while it has its initial value */
	bool allocated;
} given[NR_PARAMS];
static bool live;
static struct peemu_ddr *ddr;
static unsigned int ddr_units, ddr_bytes;

static char refusal[PEEMU_REFUSAL_LEN];

static const char *text_of(enum param param)
{
	if (param == EMIFLIST && !given[param].text)
		return peemu_ddr_default_list();
	return given[param].text ?: params[param].initial;
}

static int parse_bool(const char *text, bool *on, struct peemu_error *error)
{
	const char *fault = peemu_parse_switch(text, on);

	return fault ? peemu_refuse(error, -EINVAL, "%s", fault) : 0;
}

static int parse_auto(const char *text,
		      const char *(*parser)(const char *text, u64 *number),
		      unsigned int max, unsigned int *value,
		      struct peemu_error *error)
{
	u64 number = 0;

	if (strcasecmp(text, "auto") &&
	    (parser(text, &number) || !number || number > max))
		return peemu_refuse(error, -EINVAL, "give auto, or 1 to %u",
				    max);
	*value = number;
	return 0;
}

static int parse_keep(const char *text, enum peemu_keep *keep,
		      struct peemu_error *error)
{
	*keep = strcasecmp(text, "first") ? PEEMU_KEEP_LAST : PEEMU_KEEP_FIRST;
	if (*keep == PEEMU_KEEP_LAST && strcasecmp(text, "last"))
		return peemu_refuse(error, -EINVAL, "give last or first");
	return 0;
}

/* A parameter may depend on those before it. From EVLIST on, it needs peemu_lock(). */
static int parse(struct plan *plan, enum param param)
{
	struct peemu_error *error = &plan->error;
	struct peemu_sampler_config *config = &plan->config;
	const char *text = plan->text[param] ?: text_of(param);
	u64 number;

	switch (param) {
	case EVDEBUG:
		return parse_bool(text, &plan->debug, error);
	case EVDIRECT:
		return parse_bool(text, &plan->direct, error);
	case EVDELAY:
		if (peemu_parse_time(text, NSEC_PER_MSEC, &number))
			number = 0;
		return peemu_config_period(config, number, error);
	case EVBUFFER:
		if (peemu_parse_size(text, &number))
			number = 0;
		return peemu_config_buffer(config, number, error);
	case EVKEEP:
		return parse_keep(text, &config->keep, error);
	case EVCPUS:
		return peemu_parse_cpumask(text, &config->cpus, error);
	case EMIFLIST:
		return peemu_ddr_parse(text, PEEMU_EMIFLIST_EVENTS, &plan->ddr,
				       error);
	case EMIFUNITS:
		return parse_auto(text, peemu_parse_count, PEEMU_DDR_MAX_UNITS,
				  &plan->ddr.units, error);
	case EMIFBYTES:
		return parse_auto(text, peemu_parse_size, MAX_DDR_BYTES,
				  &plan->ddr.bytes, error);
	case EMIFCNT:
		return parse_bool(text, &plan->count_ddr, error);
	case EVLIST:
		return peemu_values_parse(&config->values, text, &config->cpus,
					  0, false, error);
	default:
		return peemu_config_trigger(config, text, error);
	}
}

static int parse_range(struct plan *plan, enum param first, enum param last,
		       enum param *culprit)
{
	int err = 0;

	for (; first <= last && !err; first++) {
		*culprit = first;
		err = parse(plan, first);
	}
	return err;
}

static unsigned int count_changes(const struct plan *plan, enum param first,
				  enum param last)
{
	unsigned int count = 0;

	for (; first <= last; first++)
		count += !!plan->text[first];
	return count;
}

/* Describes the DDR in the plan. Returns the counters to count it with. */
static struct peemu_ddr *plan_ddr(struct plan *plan)
{
	struct peemu_ddr_info *info = &plan->config.ddr;
	struct peemu_ddr *counters = NULL;

	memset(info, 0, sizeof(*info));
	plan->config.ddr_events = plan->count_ddr ? plan->ddr.nr_events : 0;
	if (!plan->count_ddr) {
		info->flags = peemu_ddr_present() ? PEEMU_DDR_PRESENT : 0;
		return NULL;
	}
	if (live && !count_changes(plan, EMIFLIST, EMIFCNT)) {
		*info = peemu_monitor()->config.ddr;
		return ddr;
	}

	counters = peemu_ddr_open(&plan->ddr, &plan->error);
	if (IS_ERR(counters))
		return counters;
	*info = *peemu_ddr_info(counters);
	/* The counters that run already go on without a gap. */
	if (ddr && peemu_config_same_ddr(info, peemu_ddr_info(ddr))) {
		peemu_ddr_close(counters);
		return ddr;
	}
	return counters;
}

/* Needs peemu_lock(). If it fails, nothing has changed. */
static int commit(struct plan *plan, struct peemu_ddr *counters)
{
	struct peemu_sampler *old = peemu_monitor(), *sampler = NULL;
	const struct peemu_sampler_config *config = &plan->config;
	int err;

	if (old && !peemu_config_same_trigger(config, &old->config))
		plan->rearm = true;

	if (old && peemu_config_same_samples(config, &old->config) &&
	    config->buffer >= old->config.buffer &&
	    !peemu_core_backend_changes(plan->direct)) {
		err = peemu_sampler_update(old, config, &plan->error);
		if (err)
			return err;
	} else {
		sampler = peemu_monitor_create(config, &plan->error);
		if (!sampler)
			return -ENOMEM;
	}

	peemu_core_allow_direct(plan->direct);
	peemu_core_use_ddr(counters, &config->cpus);
	if (sampler)
		peemu_monitor_replace(sampler);
	if (plan->rearm)
		peemu_monitor_rearm();
	peemu_monitor_set_logging(plan->debug);
	refusal[0] = '\0';
	return 0;
}

static int check_and_commit(struct plan *plan, enum param *culprit)
{
	struct peemu_ddr *counters;
	int err;

	err = parse_range(plan, 0, EMIFCNT, culprit);
	if (err)
		return err;
	counters = plan_ddr(plan);
	if (IS_ERR(counters))
		return PTR_ERR(counters);

	peemu_lock();
	err = parse_range(plan, EVLIST, EVTRIGGER, culprit);
	if (!err) {
		*culprit = EVBUFFER;
		err = commit(plan, counters);
	}
	peemu_unlock();

	if (!err) {
		peemu_culprit_watch(
			peemu_trigger_late_limit(&peemu_monitor()->trigger));
		swap(ddr, counters);
		ddr_units = plan->ddr.units;
		ddr_bytes = plan->ddr.bytes;
	}
	/* Close whichever of the two is not in use. */
	if (counters != ddr)
		peemu_ddr_close(counters);
	return err;
}

static int refuse(enum param param, const char *text, const char *reason,
		  int err)
{
	if (live)
		peemu_lock();
	snprintf(refusal, sizeof(refusal), "%s=%.128s: %s", params[param].name,
		 text, reason);
	peemu_make_printable(refusal);
	pr_err("refused %s\n", refusal);
	if (live)
		peemu_unlock();
	return err;
}

const char *peemu_params_refusal(void)
{
	return refusal;
}

static void free_param(void *arg)
{
	struct given *slot = arg;

	if (slot->allocated)
		kfree(slot->text);
	*slot = (struct given){};
}

static void store(enum param param, char *text, bool allocated)
{
	free_param(&given[param]);
	given[param] = (struct given){ text, allocated };
}

/* Replaces *@copy with a copy of @text that has no spaces around it. */
static int copy_text(enum param param, const char *text, char **copy)
{
	text = skip_spaces(text);
	if (strlen(text) >= PEEMU_TEXT_LEN)
		return refuse(param, text,
			      "too long: give at most 255 characters", -EINVAL);
	kfree(*copy);
	*copy = kstrdup(text, GFP_KERNEL);
	if (!*copy)
		return -ENOMEM;
	strim(*copy);
	return 0;
}

/* Carries out @plan unless there is an error already. Frees it in any case. */
static int finish_plan(struct plan *plan, int err)
{
	bool lone = count_changes(plan, 0, NR_PARAMS - 1) == 1, refused = false;
	enum param param, culprit;

	if (!err) {
		err = check_and_commit(plan, &culprit);
		refused = err;
	}
	/* The others were good until now, so a lone change is the cause. */
	for (param = 0; refused && lone && param < NR_PARAMS; param++)
		if (plan->text[param])
			culprit = param;
	if (refused)
		refuse(culprit, plan->text[culprit] ?: text_of(culprit),
		       plan->error.text, err);

	for (param = 0; param < NR_PARAMS; param++) {
		if (err)
			kfree(plan->text[param]);
		else if (plan->text[param])
			store(param, plan->text[param], true);
	}
	kfree(plan);
	return err;
}

/* Before init, a value is only stored: init checks them all together. */
static int set_early(enum param param, const char *text)
{
	char *copy = NULL;
	int err;

	/* A built-in module has no allocator yet, but the command line stays. */
	if (!__is_defined(MODULE) && !slab_is_available()) {
		store(param, strim((char *)text), false);
		return 0;
	}
	err = copy_text(param, text, &copy);
	if (!err)
		store(param, copy, true);
	return err;
}

static int set_param(const char *text, const struct kernel_param *kp)
{
	enum param param = (struct given *)kp->arg - given;
	struct plan *plan;

	if (!live)
		return set_early(param, text);
	plan = kzalloc(sizeof(*plan), GFP_KERNEL);
	if (!plan)
		return -ENOMEM;
	/* With BusyBox alone, this write is the way to re-arm the trigger. */
	plan->rearm = param == EVTRIGGER;
	return finish_plan(plan, copy_text(param, text, &plan->text[param]));
}

static int add_setting(struct plan *plan, char *setting)
{
	const char *name = strsep(&setting, "=");
	enum param param;

	for (param = 0; setting && param < NR_PARAMS; param++)
		if (!strcmp(name, params[param].name))
			return copy_text(param, setting, &plan->text[param]);
	return -ENOENT;
}

int peemu_params_set(struct peemu_settings *settings)
{
	char *setting = settings->text, *next;
	struct plan *plan;
	int err = 0;

	if (memchr_inv(setting + sizeof(settings->text) - 2, 0, 2))
		return -EINVAL;
	plan = kzalloc(sizeof(*plan), GFP_KERNEL);
	if (!plan)
		return -ENOMEM;

	kernel_param_lock(THIS_MODULE);
	/* Not every error is a refusal, so forget the last one. */
	peemu_lock();
	refusal[0] = '\0';
	peemu_unlock();
	for (; *setting && !err; setting = next) {
		next = setting + strlen(setting) + 1;
		err = add_setting(plan, setting);
	}
	err = finish_plan(plan, err);
	strscpy(settings->error, refusal, sizeof(settings->error));
	kernel_param_unlock(THIS_MODULE);
	return err;
}

struct peemu_ddr *peemu_params_open_ddr(const char *events,
					struct peemu_error *error)
{
	struct peemu_ddr_config config;
	int err;

	kernel_param_lock(THIS_MODULE);
	config.units = ddr_units;
	config.bytes = ddr_bytes;
	kernel_param_unlock(THIS_MODULE);
	err = peemu_ddr_parse(events, PEEMU_DDR_MAX_EVENTS, &config, error);
	return err ? ERR_PTR(err) : peemu_ddr_open(&config, error);
}

/* The default evlist shows as the codes that it came to on this board. */
static int get_param(char *buffer, const struct kernel_param *kp)
{
	enum param param = (struct given *)kp->arg - given;
	const struct peemu_values *values;
	int i, length = 0;

	if (live && param == EVLIST && !given[param].text) {
		values = &peemu_monitor()->config.values;
		for (i = 1; i < values->count; i++)
			length += scnprintf(buffer + length, PAGE_SIZE - length,
					    "%s%u", length ? "," : "",
					    values->code[i]);
	}
	if (!length)
		length = scnprintf(buffer, PAGE_SIZE - 1, "%s", text_of(param));
	if (!PEEMU_SYSFS_ENDS_PARAMS)
		length += scnprintf(buffer + length, PAGE_SIZE - length, "\n");
	return length;
}

static const struct kernel_param_ops param_ops = {
	.set = set_param,
	.get = get_param,
	.free = free_param,
};

module_param_cb(evdelay, &param_ops, &given[EVDELAY], 0644);
MODULE_PARM_DESC(evdelay, "period in ms, or with a unit such as us or s (500)");
module_param_cb(evlist, &param_ops, &given[EVLIST], 0644);
MODULE_PARM_DESC(evlist, "PMU events: codes, names, sets, none or off");
module_param_cb(evdebug, &param_ops, &given[EVDEBUG], 0644);
MODULE_PARM_DESC(evdebug, "1 logs each period (0)");
module_param_cb(emifcnt, &param_ops, &given[EMIFCNT], 0644);
MODULE_PARM_DESC(emifcnt, "1 counts DDR traffic (0)");
module_param_cb(emiflist, &param_ops, &given[EMIFLIST], 0644);
MODULE_PARM_DESC(emiflist, "DDR events (2,3: reads and writes)");
module_param_cb(emifunits, &param_ops, &given[EMIFUNITS], 0644);
MODULE_PARM_DESC(emifunits, "DDR controllers in use (auto)");
module_param_cb(emifbytes, &param_ops, &given[EMIFBYTES], 0644);
MODULE_PARM_DESC(emifbytes, "bytes per DDR read or write (auto)");
module_param_cb(evcpus, &param_ops, &given[EVCPUS], 0644);
MODULE_PARM_DESC(evcpus, "CPUs to sample (all)");
module_param_cb(evdirect, &param_ops, &given[EVDIRECT], 0644);
MODULE_PARM_DESC(evdirect, "0 forbids programming the PMU directly (1)");
module_param_cb(evbuffer, &param_ops, &given[EVBUFFER], 0644);
MODULE_PARM_DESC(evbuffer, "history per CPU (256K)");
module_param_cb(evkeep, &param_ops, &given[EVKEEP], 0644);
MODULE_PARM_DESC(evkeep, "history keeps the first or last samples (last)");
module_param_cb(evtrigger, &param_ops, &given[EVTRIGGER], 0644);
MODULE_PARM_DESC(evtrigger,
		 "freeze history on late:TIME or EVENT:COUNT (none)");

int __init peemu_params_init(void)
{
	struct plan *plan = kzalloc(sizeof(*plan), GFP_KERNEL);
	int err;

	if (!plan)
		return -ENOMEM;
	/* The files in /sys can be written already. */
	kernel_param_lock(THIS_MODULE);
	err = finish_plan(plan, 0);
	live = !err;
	kernel_param_unlock(THIS_MODULE);
	return err;
}

void peemu_params_exit(void)
{
	kernel_param_lock(THIS_MODULE);
	live = false;
	peemu_lock();
	peemu_core_use_ddr(NULL, cpu_possible_mask);
	peemu_monitor_replace(NULL);
	peemu_unlock();
	peemu_culprit_watch(U64_MAX);
	peemu_ddr_close(ddr);
	ddr = NULL;
	kernel_param_unlock(THIS_MODULE);
}
