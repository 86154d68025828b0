// SPDX-License-Identifier: GPL-2.0
/* Parses emiflist, finds the board's DDR driver and names what it counts. */
#include <linux/ctype.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/ktime.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "ddr/driver.h"

#define SEPARATORS ",; \t\r\n"
#define PREFIX "ddr_"

/* The manuals allow a master filter on these events only. */
#define FILTERED_EVENTS (GENMASK(3, 0) | BIT(8))

static const char event_names[PEEMU_DDR_NR_NAMES][16] = {
	[PEEMU_DDR_ACCESSES] = "accesses",
	[0x1] = "activates",
	[PEEMU_DDR_READS] = "reads",
	[PEEMU_DDR_WRITES] = "writes",
	[0x4] = "cmd_fifo_full",
	[0x5] = "wdata_fifo_full",
	[0x6] = "rdata_fifo_full",
	[0x7] = "rcmd_fifo_full",
	[0x8] = "priority_raises",
	[0x9] = "pending_cycles",
	[PEEMU_DDR_BUSY] = "busy_cycles",
	[PEEMU_DDR_READ_ACCESSES] = "read_accesses",
	[PEEMU_DDR_WRITE_ACCESSES] = "write_accesses",
};

static const struct ddr_master {
	char name[7];
	u8 id, mask;
} masters[] = {
#define PEEMU_DDR_MASTER(name, id, mask, ...) { name, id, mask },
#include <peemu/ddr-masters.h>
#undef PEEMU_DDR_MASTER
};

/* A kernel driver for the K3 block goes before our own use of it. */
static const struct peemu_ddr_driver *const drivers[] = {
	&peemu_emif_driver,
#ifdef CONFIG_PERF_EVENTS
	&peemu_uncore_driver,
#endif
	&peemu_k3_driver,
};

static int parse_code(const char *text, struct peemu_ddr_event *event)
{
	u64 code;

	if (!strncmp(text, PREFIX, strlen(PREFIX)))
		text += strlen(PREFIX);
	if (!strcmp(text, "busy"))
		text = event_names[PEEMU_DDR_BUSY];

	for (event->code = 0; event->code < PEEMU_DDR_NR_NAMES; event->code++)
		if (!strcmp(text, event_names[event->code]))
			return 0;

	if (*text == 'r') {
		event->raw = true;
		return kstrtou16(text + 1, 16, &event->code);
	}
	if (peemu_parse_number(text, &code) || code >= PEEMU_DDR_NR_CODES)
		return -EINVAL;
	event->code = code;
	return 0;
}

static int parse_master(const char *text, struct peemu_ddr_event *event)
{
	const struct ddr_master *master;
	u64 id;

	/* The CPU is master 0, but for the SoCs on which emif.c refuses it. */
	event->by_cpu = !strcmp(text, "cpu") || !strcmp(text, "mpu");
	if (event->by_cpu)
		return 0;
	for (master = masters; master < masters + ARRAY_SIZE(masters);
	     master++) {
		if (strcmp(text, master->name))
			continue;
		event->name = master->name;
		event->master = master->id;
		event->mask = master->mask;
		return 0;
	}
	if (peemu_parse_number(text, &id) || id > U8_MAX)
		return -EINVAL;
	event->master = id;
	return 0;
}

static int parse_event(char *text, struct peemu_ddr_event *event,
		       struct peemu_error *error)
{
	const char *name = strsep(&text, "@");

	if (parse_code(name, event))
		return peemu_refuse(error, -EINVAL,
				    "event '%.32s' is unknown or reserved; emiflist takes 0 to 10, names such as reads, writes, accesses, activates and busy, or a controller's own code as rNN",
				    name);
	if (!text)
		return 0;

	if (parse_master(text, event))
		return peemu_refuse(error, -EINVAL,
				    "bus master '%.32s' is unknown; emiflist takes @cpu, or a number from @0 to @0xff from the SoC's manual; 'peemu list ddr' shows any names",
				    text);
	if (event->code >= PEEMU_DDR_NR_CODES ||
	    !(FILTERED_EVENTS & BIT(event->code)))
		return peemu_refuse(error, -EINVAL,
				    "event '%.32s' cannot be counted by bus master; in emiflist only 0, 1, 2, 3 and 8 can",
				    name);
	event->has_master = true;
	return 0;
}

/* Two values of one name could not be told apart in any output. */
static int check_distinct(const struct peemu_ddr_config *config,
			  struct peemu_error *error)
{
	const struct peemu_ddr_event *a, *b;

	for (b = config->event; b < config->event + config->nr_events; b++)
		for (a = config->event; a < b; a++)
			if (a->code == b->code && a->raw == b->raw &&
			    a->has_master == b->has_master &&
			    a->master == b->master && a->mask == b->mask)
				return peemu_refuse(error, -EINVAL,
						    "emiflist has one event twice; give two that differ, or one");
	return 0;
}

int peemu_ddr_parse(const char *text, unsigned int max,
		    struct peemu_ddr_config *config, struct peemu_error *error)
{
	struct peemu_ddr_config new = {
		.units = config->units,
		.bytes = config->bytes,
		.may_rotate = max > PEEMU_EMIFLIST_EVENTS,
	};
	char copy[PEEMU_TEXT_LEN], *rest = copy, *word;
	unsigned int i;
	int err;

	for (i = 0; text[i] && i < sizeof(copy) - 1; i++)
		copy[i] = tolower(text[i]);
	copy[i] = '\0';

	while ((word = strsep(&rest, SEPARATORS))) {
		if (!*word)
			continue;
		if (new.nr_events == max)
			break;
		err = parse_event(word, &new.event[new.nr_events++], error);
		if (err)
			return err;
	}
	if (word && new.may_rotate)
		return peemu_refuse(error, -EINVAL,
				    "too many DDR events: give at most %u",
				    max);
	if (word || text[i] || !new.nr_events)
		return peemu_refuse(error, -EINVAL,
				    "there are 2 counters, so emiflist takes 1 or 2 events, such as reads,writes");

	err = check_distinct(&new, error);
	if (!err)
		*config = new;
	return err;
}

int peemu_ddr_identify(struct peemu_ddr *ddr, const char *name,
		       unsigned int found, unsigned int max,
		       struct peemu_error *error)
{
	unsigned int units = ddr->config.units ?: found;

	snprintf(ddr->info.controller, sizeof(ddr->info.controller), "%s",
		 name);
	if (found && units != found)
		return peemu_refuse(error, -EINVAL,
				    "emifunits=%u does not fit this board, which has %u %s in use; set it to that or to auto",
				    units, found, name);
	if (units > max)
		return peemu_refuse(error, -EINVAL,
				    "emifunits=%u is too many; the SoC has %u %s at most",
				    units, max, name);
	if (!units)
		return peemu_refuse(error, -EINVAL,
				    "nothing tells how many %s controllers are in use, and reading one that is off can crash the board; set emifunits to their number, 1 to %u",
				    name, max);
	ddr->info.units = units;
	return 0;
}

/* Returns the controller's code for @event, and gives a raw one its name. */
static u16 translate(struct peemu_ddr_event *event,
		     const struct peemu_ddr_codes *codes)
{
	static const u8 named[] = { PEEMU_DDR_READS, PEEMU_DDR_WRITES,
				    PEEMU_DDR_BUSY };
	const u16 own[] = { codes->reads, codes->writes, codes->busy };
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(named); i++) {
		if (event->code == (event->raw ? own[i] : named[i])) {
			event->code = named[i];
			event->raw = false;
			return own[i];
		}
	}
	return event->raw ? event->code : PEEMU_DDR_NO_CODE;
}

int peemu_ddr_translate(struct peemu_ddr *ddr,
			const struct peemu_ddr_codes *codes, unsigned int i,
			struct peemu_error *error)
{
	struct peemu_ddr_event *event = &ddr->config.event[i];
	u16 code = translate(event, codes);

	if (code > codes->max || event->has_master)
		return peemu_refuse(error, -EINVAL,
				    "%s lacks entry %u of emiflist; it takes reads (2), writes (3) and its own codes r00 to r%02x%s",
				    ddr->info.controller, i + 1, codes->max,
				    event->has_master ? ", with no bus master" :
							"");
	return code;
}

static void name_values(struct peemu_ddr *ddr)
{
	unsigned int i;

	for (i = 0; i < ddr->info.nr_values; i++) {
		const struct peemu_ddr_event *event = ddr->config.event + i;
		char *name = ddr->info.name[i];

		if (i == ddr->config.nr_events)
			snprintf(name, PEEMU_NAME_LEN, PREFIX "cycles");
		else if (event->raw)
			snprintf(name, PEEMU_NAME_LEN, PREFIX "r%02x",
				 event->code);
		else if (event->name)
			snprintf(name, PEEMU_NAME_LEN, PREFIX "%.16s@%.7s",
				 event_names[event->code], event->name);
		else if (event->has_master)
			snprintf(name, PEEMU_NAME_LEN, PREFIX "%.16s@0x%02x",
				 event_names[event->code], event->master);
		else
			snprintf(name, PEEMU_NAME_LEN, PREFIX "%.16s",
				 event_names[event->code]);
	}
}

static const struct peemu_ddr_driver *find_driver(void)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(drivers); i++) {
		int present = drivers[i]->present();

		if (present)
			return present < 0 ? ERR_PTR(present) : drivers[i];
	}
	return ERR_PTR(-ENODEV);
}

bool peemu_ddr_present(void)
{
	return !IS_ERR(find_driver());
}

const char *peemu_ddr_default_list(void)
{
#ifdef CONFIG_PERF_EVENTS
	if (peemu_uncore_lacks_reads())
		return "0";
#endif
	return "2,3";
}

static struct peemu_ddr *refuse_open(struct peemu_error *error, int err)
{
	if (err == -ENODEV)
		peemu_refuse(error, err,
			     "no known DDR controller: the device tree shows no TI EMIF or K3 SoC, and the kernel has no mmdc, imx8_ddr, imx9_ddr (i.MX93), meson_ddr_bw or rockchip_ddr PMU; load that driver, or use emifcnt=0");
	else
		peemu_refuse(error, err, "the set-up gave error %d", err);
	return ERR_PTR(err);
}

static void set_turn(struct peemu_ddr *ddr, unsigned int group)
{
	unsigned int i;

	ddr->turn = group;
	ddr->resting = 0;
	for (i = 0; i < ddr->config.nr_events; i++)
		if (ddr->group[i] && ddr->group[i] != group)
			ddr->resting |= BIT(i);
}

static struct peemu_ddr *open_driver(const struct peemu_ddr_driver *driver,
				     const struct peemu_ddr_config *config,
				     struct peemu_error *error)
{
	struct peemu_ddr *ddr;
	unsigned int i;
	int err;

	ddr = kzalloc(driver->size, GFP_KERNEL);
	if (!ddr)
		return refuse_open(error, -ENOMEM);
	ddr->driver = driver;
	ddr->config = *config;
	ddr->info.flags = PEEMU_DDR_PRESENT;
	ddr->info.nr_values = config->nr_events;

	error->text[0] = '\0';
	err = driver->open(ddr, error) ?: check_distinct(&ddr->config, error);
	if (err) {
		peemu_ddr_close(ddr);
		return error->text[0] ? ERR_PTR(err) : refuse_open(error, err);
	}
	if (config->bytes || !ddr->info.bytes) {
		ddr->info.bytes = config->bytes;
		ddr->info.flags &= ~PEEMU_DDR_ESTIMATE;
	}
	if (ddr->info.flags & PEEMU_DDR_INEXACT)
		ddr->info.flags |= PEEMU_DDR_ESTIMATE;
	for (i = 0; i < config->nr_events; i++)
		ddr->nr_groups = max(ddr->nr_groups, ddr->group[i]);
	set_turn(ddr, !!ddr->nr_groups);
	name_values(ddr);
	return ddr;
}

struct peemu_ddr *peemu_ddr_open(const struct peemu_ddr_config *config,
				 struct peemu_error *error)
{
	const struct peemu_ddr_driver *driver = find_driver();
	struct peemu_ddr_config traffic = *config;
	struct peemu_ddr *ddr, *reference;

	if (IS_ERR(driver))
		return refuse_open(error, PTR_ERR(driver));
	ddr = open_driver(driver, config, error);
	if (IS_ERR(ddr) || peemu_ddr_known_values(ddr))
		return ddr;

	/* A zero may be right for these events, so others stand the trial. */
	traffic.event[0] = (struct peemu_ddr_event){ .code = PEEMU_DDR_READS };
	traffic.nr_events = 1;
	reference = open_driver(driver, &traffic, error);
	if (IS_ERR(reference)) {
		peemu_ddr_close(ddr);
		return reference;
	}
	ddr->reference = reference;
	return ddr;
}

void peemu_ddr_close(struct peemu_ddr *ddr)
{
	if (!ddr)
		return;
	peemu_ddr_close(ddr->reference);
	ddr->driver->close(ddr);
	kfree(ddr);
}

const struct peemu_ddr_info *peemu_ddr_info(const struct peemu_ddr *ddr)
{
	return &ddr->info;
}

int peemu_ddr_start(struct peemu_ddr *ddr, unsigned int cpu)
{
	int err;

	set_turn(ddr, !!ddr->nr_groups);
	/* Every time, since sleep can switch a controller's monitor off. */
	err = peemu_ddr_prove(ddr->reference ?: ddr, cpu);
	if (err)
		return err;
	ddr->last_ns = ktime_get_ns();
	return ddr->driver->start(ddr, cpu);
}

void peemu_ddr_stop(struct peemu_ddr *ddr)
{
	ddr->driver->stop(ddr);
}

const struct peemu_ddr_reading *peemu_ddr_read(struct peemu_ddr *ddr, u64 now)
{
	u64 elapsed = now > ddr->last_ns ? now - ddr->last_ns : 0;
	unsigned int i;

	if (unlikely(!ddr->driver->read(ddr, elapsed)))
		return NULL;
	ddr->last_ns += elapsed;
	if (unlikely(elapsed >= ddr->wrap_ns))
		for (i = 0; i < ddr->info.nr_values; i++)
			ddr->reading.overflows[i]++;
	return &ddr->reading;
}

unsigned int peemu_ddr_groups(const struct peemu_ddr *ddr, u8 *group)
{
	if (group)
		memcpy(group, ddr->group, sizeof(ddr->group));
	return ddr->nr_groups;
}

u16 peemu_ddr_rotate(struct peemu_ddr *ddr, unsigned int group)
{
	if (group != ddr->turn) {
		set_turn(ddr, group);
		ddr->driver->rotate(ddr);
	}
	return ddr->resting;
}
