// SPDX-License-Identifier: GPL-2.0
/*
 * The module's parameters. They are kept as text, and parsed all together:
 * whatever can fail is done before anything that runs is touched.
 */

#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/module.h>
#include <linux/string.h>

#include "log.h"
#include "monitor.h"
#include "params.h"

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
	[EMIFLIST] = { "emiflist", "2,3" },
	[EMIFUNITS] = { "emifunits", "auto" },
	[EMIFBYTES] = { "emifbytes", "auto" },
	[EMIFCNT] = { "emifcnt", "0" },
	[EVLIST] = { "evlist", "default" },
	[EVTRIGGER] = { "evtrigger", "none" },
};

struct plan {
	bool debug, direct, count_ddr;
	struct peemu_ddr_config ddr;
	struct peemu_setup setup;
};

/*
 * The kernel's parameter lock guards these. They are static because a
 * built-in module gets its parameters before there is an allocator.
 */
static struct given {
	bool set;
	char text[PEEMU_TEXT_LEN];
} given[NR_PARAMS];
static bool live;
static struct plan plan;
static struct peemu_why why;
static struct peemu_ddr *ddr;

static char refusal[PEEMU_TEXT_LEN * 2];

static const char *text_of(enum param param)
{
	return given[param].set ? given[param].text : params[param].initial;
}

static int parse_switch(const char *text, bool *on)
{
	static const char words[][4] = { "0",  "1",   "n",   "y",
					 "no", "yes", "off", "on" };
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(words); i++) {
		*on = i & 1;
		if (!strcasecmp(text, words[i]))
			return 0;
	}
	return peemu_refuse(&why, -EINVAL, "give 0 or 1");
}

static int parse_auto(const char *text, unsigned int max, unsigned int *value)
{
	u64 number = 0;

	if (strcasecmp(text, "auto") &&
	    (peemu_parse_number(text, &number) || !number || number > max))
		return peemu_refuse(&why, -EINVAL, "give auto, or 1 to %u",
				    max);
	*value = number;
	return 0;
}

static int parse_keep(const char *text, enum peemu_keep *keep)
{
	*keep = strcasecmp(text, "first") ? PEEMU_KEEP_LAST : PEEMU_KEEP_FIRST;
	if (*keep == PEEMU_KEEP_LAST && strcasecmp(text, "last"))
		return peemu_refuse(&why, -EINVAL, "give last or first");
	return 0;
}

/* Each may rely on those before it. From EVLIST on they need peemu_lock(). */
static int parse(enum param param)
{
	struct peemu_setup *setup = &plan.setup;
	const char *text = text_of(param);
	u64 number;

	switch (param) {
	case EVDEBUG:
		return parse_switch(text, &plan.debug);
	case EVDIRECT:
		return parse_switch(text, &plan.direct);
	case EVDELAY:
		if (peemu_parse_time(text, &number))
			number = 0;
		return peemu_setup_period(setup, number, &why);
	case EVBUFFER:
		if (peemu_parse_size(text, &number))
			number = 0;
		return peemu_setup_buffer(setup, number, &why);
	case EVKEEP:
		return parse_keep(text, &setup->keep);
	case EVCPUS:
		return peemu_parse_cpus(text, &setup->cpus, &why);
	case EMIFLIST:
		return peemu_ddr_parse(text, &plan.ddr, &why);
	case EMIFUNITS:
		return parse_auto(text, PEEMU_DDR_MAX_UNITS, &plan.ddr.units);
	case EMIFBYTES:
		return parse_auto(text, MAX_DDR_BYTES, &plan.ddr.bytes);
	case EMIFCNT:
		return parse_switch(text, &plan.count_ddr);
	case EVLIST:
		return peemu_values_parse(&setup->values, text, &setup->cpus, 0,
					  &why);
	default:
		return peemu_setup_trigger(setup, text, &why);
	}
}

static int parse_range(enum param first, enum param last, enum param *blame)
{
	int err = 0;

	for (; first <= last && !err; first++) {
		*blame = first;
		err = parse(first);
	}
	return err;
}

static int restart(struct peemu_ddr *source, enum param changed,
		   enum param *blame)
{
	struct peemu_sampler *sampler;
	int err;

	err = parse_range(EVLIST, EVTRIGGER, blame);
	if (err)
		return err;
	*blame = EVBUFFER;
	if ((changed == NR_PARAMS || changed == EVBUFFER ||
	     changed == EVCPUS) &&
	    peemu_setup_affordable(&plan.setup, &why))
		return -ENOMEM;
	sampler = peemu_sampler_create(&plan.setup, &why);
	if (!sampler)
		return -ENOMEM;

	peemu_board_allow_direct(plan.direct);
	peemu_board_use_ddr(source, &plan.setup.cpus);
	peemu_monitor_replace(sampler);
	if (changed == EVTRIGGER)
		peemu_monitor_rearm();
	return 0;
}

/* Puts a change into effect: of one parameter or, for NR_PARAMS, of all. */
static int apply(enum param changed, enum param *blame)
{
	bool of_ddr = changed >= EMIFLIST && changed <= EMIFCNT;
	struct peemu_ddr *source = ddr;
	int err;

	err = parse_range(0, EMIFCNT, blame);
	if (err)
		return err;

	if (changed == NR_PARAMS || of_ddr)
		source = plan.count_ddr ? peemu_ddr_open(&plan.ddr, &why) :
					  NULL;
	if (IS_ERR(source))
		return PTR_ERR(source);
	memset(&plan.setup.ddr, 0, sizeof(plan.setup.ddr));
	plan.setup.ddr_events = source ? plan.ddr.nr_events : 0;
	if (source)
		plan.setup.ddr = *peemu_ddr_info(source);
	else if (peemu_ddr_present())
		plan.setup.ddr.flags = PEEMU_DDR_PRESENT;

	peemu_lock();
	/* A restart empties the history: not for what is not sampled. */
	if (changed != EVDEBUG && (!of_ddr || source || ddr))
		err = restart(source, changed, blame);
	if (!err) {
		peemu_log_follow(plan.debug ? peemu_monitor() : NULL);
		refusal[0] = '\0';
		swap(ddr, source);
	}
	peemu_unlock();

	/* Whichever of the two is not in use. */
	if (source != ddr)
		peemu_ddr_close(source);
	return err;
}

static int refuse(enum param param, const char *text, int err)
{
	if (live)
		peemu_lock();
	snprintf(refusal, sizeof(refusal), "%s=%.128s: %s", params[param].name,
		 text, why.text);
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

static int set_param(const char *text, const struct kernel_param *kp)
{
	struct given *slot = kp->arg, before = *slot;
	enum param param = slot - given, blame;
	bool same;
	int err;

	if (strscpy(slot->text, skip_spaces(text), sizeof(slot->text)) < 0) {
		*slot = before;
		return refuse(param, text,
			      peemu_refuse(&why, -EINVAL,
					   "too long: give at most %d characters",
					   PEEMU_TEXT_LEN - 1));
	}
	strim(slot->text);
	same = !strcmp(slot->text,
		       before.set ? before.text : params[param].initial);
	slot->set = true;

	/* At load, init checks them all. Any write of evtrigger re-arms it. */
	if (!live || (same && param != EVTRIGGER))
		return 0;
	err = apply(param, &blame);
	if (err) {
		refuse(param, slot->text, err);
		*slot = before;
	}
	return err;
}

/* The default evlist shows as the codes that it came to on this board. */
static int get_param(char *buffer, const struct kernel_param *kp)
{
	enum param param = (struct given *)kp->arg - given;
	const struct peemu_values *values;
	int i, length = 0;

	if (live && param == EVLIST && !given[param].set) {
		values = &peemu_monitor()->setup.values;
		for (i = 1; i < values->count; i++)
			length += scnprintf(buffer + length, PAGE_SIZE - length,
					    "%u%c", values->code[i],
					    i + 1 < values->count ? ',' : '\n');
	}
	return length ?: scnprintf(buffer, PAGE_SIZE, "%s\n", text_of(param));
}

static const struct kernel_param_ops param_ops = {
	.set = set_param,
	.get = get_param,
};

module_param_cb(evdelay, &param_ops, &given[EVDELAY], 0644);
MODULE_PARM_DESC(evdelay, "period in ms, or with us, ms or s (500)");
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
	enum param blame;
	int err;

	/* The files in /sys can be written already. */
	kernel_param_lock(THIS_MODULE);
	err = apply(NR_PARAMS, &blame);
	if (err)
		refuse(blame, text_of(blame), err);
	live = !err;
	kernel_param_unlock(THIS_MODULE);
	return err;
}

void peemu_params_exit(void)
{
	kernel_param_lock(THIS_MODULE);
	live = false;
	peemu_lock();
	peemu_board_use_ddr(NULL, cpu_possible_mask);
	peemu_monitor_replace(NULL);
	peemu_unlock();
	peemu_ddr_close(ddr);
	ddr = NULL;
	kernel_param_unlock(THIS_MODULE);
}
