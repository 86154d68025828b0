// SPDX-License-Identifier: GPL-2.0
/*
 * Only the module knows what a controller counts, so we ask it about each event.
 * That touches no counter. Its own refusals are about emiflist, and not about -e.
 */
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <peemu/event-list.h>

#include "common/util/choices.h"
#include "common/util/message.h"
#include "common/util/util.h"
#include "peemu/source/ddr-events.h"

#define PREFIX DDR_SET "_"
#define MAX_EVENTS (PEEMU_MAX_DDR_VALUES - 1)

const struct ddr_event ddr_events[] = {
	{ "ddr_reads", "Reads of all bus masters" },
	{ "ddr_writes", "Writes of all bus masters" },
	{ "ddr_busy_cycles", "Cycles in which the data bus is in use" },
	{ "ddr_accesses", "Reads and writes together" },
	{ "ddr_read_accesses", "Read accesses, where ddr_reads counts bytes" },
	{ "ddr_write_accesses", "Write accesses, likewise" },
	{ "ddr_activates", "Rows opened" },
	{ "ddr_cmd_fifo_full", "Cycles with a full command queue" },
	{ "ddr_wdata_fifo_full", "Cycles with a full write data queue" },
	{ "ddr_rdata_fifo_full", "Cycles with a full read data queue" },
	{ "ddr_rcmd_fifo_full", "Cycles with a full return command queue" },
	{ "ddr_priority_raises", "Commands whose priority was raised" },
	{ "ddr_pending_cycles", "Cycles in which a command waits" },
	{ "ddr_reads@cpu", "Reads of the CPU; @N is another master's ID" },
	{ "ddr_writes@cpu", "Writes of the CPU" },
	{},
};

const struct ddr_event ddr_masters[] = {
#define PEEMU_DDR_MASTER(name, id, mask, description) { name, description },
#include <peemu/ddr-masters.h>
#undef PEEMU_DDR_MASTER
	{ "isp", "isp1 and isp2, in a column each" },
	{ "display", "lcdif and hdmi, in a column each" },
	{},
};

/* No filter passes just the two IDs of these. */
static const struct {
	const char *name, *part[2];
} pairs[] = {
	{ "isp", { "isp1", "isp2" } },
	{ "display", { "lcdif", "hdmi" } },
};

static const char *const set_members[] = {
	"ddr_reads",	      "ddr_writes",
	"ddr_busy_cycles",    "ddr_reads@cpu",
	"ddr_writes@cpu",     "ddr_read_accesses",
	"ddr_write_accesses", NULL
};

static const char *const masters_set_members[] = {
	"ddr_accesses@gpu",  "ddr_accesses@vpu",
	"ddr_accesses@npu",  "ddr_accesses@isp1",
	"ddr_accesses@isp2", "ddr_accesses@lcdif",
	"ddr_accesses@hdmi", NULL
};

struct ddr_list {
	unsigned int nr;
	char name[MAX_EVENTS][PEEMU_NAME_LEN];
};

bool is_ddr_word(const char *word, size_t len)
{
	return peemu_word_is(word, len, DDR_SET) ||
	       (len >= strlen(PREFIX) &&
		peemu_word_is(word, strlen(PREFIX), PREFIX));
}

bool ddr_can_count(const char *event)
{
	struct peemu_events events = {};

	snprintf(events.ddr, sizeof(events.ddr), "%s", event);
	return device_takes_events(&events);
}

const char *ddr_traffic_events(void)
{
	if (ddr_can_count("ddr_reads"))
		return "ddr_reads,ddr_writes";
	return ddr_can_count("ddr_accesses") ? "ddr_accesses" : NULL;
}

const char *ddr_stand_ins(const struct cores *cores)
{
	/*
	 * A controller that refuses has a remedy, which the user should hear. The flag
	 * misses one whose driver was loaded after the module.
	 */
	if (cores->device.info.ddr.flags & PEEMU_DDR_PRESENT ||
	    ddr_traffic_events())
		return NULL;
	return cores_memory_events(cores);
}

const char *ddr_set_stand_ins(const char *words)
{
	struct cores cores;
	const char *events;

	if (!peemu_word_is(words, PEEMU_WHOLE, DDR_SET) || cores_open(&cores))
		return NULL;
	events = ddr_stand_ins(&cores);
	if (events)
		msg_note("%s, so -e ddr counts %s, for an estimate of the CPU's part",
			 cores.device.fd < 0 ?
				 "DDR events need the module, as root" :
				 "the board has no known DDR counters",
			 events);
	device_close(&cores.device);
	return events;
}

/* The length of @name without its master. */
static size_t event_len(const char *name)
{
	return strcspn(name, "@");
}

static bool same_event(const char *a, const char *b)
{
	return event_len(a) == event_len(b) && !strncmp(a, b, event_len(a));
}

/* The master's ID, or PEEMU_NO_CODE for all masters, a name or a bad ID. */
static unsigned int master_of(const char *name)
{
	const char *master = strchr(name, '@');

	if (!master++)
		return PEEMU_NO_CODE;
	if (!strcmp(master, "cpu") || !strcmp(master, "mpu"))
		return 0;
	return peemu_list_number(master, strlen(master));
}

static bool same_master(const char *a, const char *b)
{
	if (master_of(a) == PEEMU_NO_CODE)
		return !strcmp(a + event_len(a), b + event_len(b));
	return master_of(a) == master_of(b);
}

static int add(struct ddr_list *list, const char *name)
{
	for (unsigned int i = 0; i < list->nr; i++)
		if (same_event(list->name[i], name) &&
		    same_master(list->name[i], name))
			return 0;
	if (list->nr == MAX_EVENTS)
		return msg_error("too many DDR events: give at most %d",
				 MAX_EVENTS);
	snprintf(list->name[list->nr++], PEEMU_NAME_LEN, "%s", name);
	return 0;
}

static int add_set(struct ddr_list *list, const char *set)
{
	bool plain = !strcmp(set, DDR_SET);
	const char *const *member = plain ? set_members : masters_set_members;

	if (plain && !ddr_can_count(*member) && ddr_can_count("ddr_accesses"))
		return add(list, "ddr_accesses");
	for (; *member; member++)
		if (ddr_can_count(*member) && add(list, *member))
			return -1;
	return 0;
}

static bool has_named_masters(void)
{
	return ddr_can_count(*masters_set_members);
}

static int refuse_master(const char *name)
{
	const char *master = name + event_len(name) + 1;
	struct choices choices;

	if (!has_named_masters())
		return msg_error("-e %s: the bus master is @cpu, or a number from @0 to @0xff from the SoC's manual",
				 name);
	choices_init(&choices, master);
	for (const struct ddr_event *known = ddr_masters; known->name;
	     known++) {
		if (!strcmp(known->name, master))
			return msg_error("-e %s: only reads, writes and accesses are counted by bus master",
					 name);
		choices_add(&choices, known->name);
	}
	return msg_error("-e %s: no bus master has that name%s", name,
			 choices.guess.best ?
				 did_you_mean(choices.guess.best) :
				 "; 'peemu list ddr' shows the names");
}

static int refuse(const char *name)
{
	const char *code = name + strlen(PREFIX);
	bool known = *code == 'r' &&
		     peemu_list_number(code, event_len(code)) != PEEMU_NO_CODE;
	struct choices choices;

	choices_init(&choices, name);
	for (const struct ddr_event *event = ddr_events; event->name; event++) {
		known |= same_event(event->name, name);
		choices_add(&choices, event->name);
	}
	if (!known)
		return msg_error("no DDR event is named %s%s", name,
				 choices.guess.best ?
					 did_you_mean(choices.guess.best) :
					 "; 'peemu list ddr' shows the names");
	if (name[event_len(name)] && master_of(name) > UINT8_MAX)
		return refuse_master(name);
	return msg_error("-e %s: this DDR controller cannot count that; 'peemu list ddr' shows what it has",
			 name);
}

static int add_event(struct ddr_list *list, const char *name)
{
	size_t len = event_len(name);
	char part[PEEMU_NAME_LEN];

	/* The module would take a bare number too, which no column is named by. */
	if (name[strlen(PREFIX)] < 'a')
		return refuse(name);
	if (ddr_can_count(name))
		return add(list, name);
	for (size_t i = 0; name[len] && i < ARRAY_SIZE(pairs); i++) {
		if (strcmp(name + len + 1, pairs[i].name))
			continue;
		for (size_t j = 0; j < ARRAY_SIZE(pairs->part); j++) {
			snprintf(part, sizeof(part), "%.*s@%s", (int)len, name,
				 pairs[i].part[j]);
			if (!ddr_can_count(part))
				return refuse(name);
			if (add(list, part))
				return -1;
		}
		return 0;
	}
	return refuse(name);
}

static int add_word(struct ddr_list *list, const char *word, size_t len)
{
	char name[PEEMU_NAME_LEN] = "";

	for (size_t i = 0; i < len && i < sizeof(name) - 1; i++)
		name[i] = peemu_word_fold(word[i]);
	if (!strcmp(name, DDR_MASTERS_SET) && !has_named_masters())
		return msg_error("-e %s: the bus masters have names on an i.MX8MP only",
				 name);
	if (!strcmp(name, DDR_SET) || !strcmp(name, DDR_MASTERS_SET))
		return add_set(list, name);
	/* It comes with any other event, where the controller has it. */
	if (!strcmp(name, DDR_CLOCK))
		return 0;
	if (same_event(name, "ddr_busy"))
		snprintf(name, sizeof(name), "ddr_busy_cycles%.*s",
			 (int)(len - strlen("ddr_busy")),
			 word + strlen("ddr_busy"));
	return add_event(list, name);
}

static char *append(char *text, char *end, const char *name)
{
	return stpcpy(stpcpy(end, end > text ? "," : ""), name);
}

/* An EMIF counts the events in pairs, so each goes beside its twin for one master. */
static void write_list(const struct ddr_list *list, char text[PEEMU_TEXT_LEN])
{
	uint32_t done = 0;
	char *end = text;

	*end = '\0';
	for (unsigned int i = 0; i < list->nr; i++) {
		for (unsigned int j = i + 1; j < list->nr; j++) {
			if (done & (BIT(i) | BIT(j)) ||
			    !same_event(list->name[i], list->name[j]) ||
			    !strchr(list->name[i], '@') ==
				    !strchr(list->name[j], '@'))
				continue;
			end = append(text, append(text, end, list->name[i]),
				     list->name[j]);
			done |= BIT(i) | BIT(j);
		}
	}
	for (unsigned int i = 0; i < list->nr; i++)
		if (!(done & BIT(i)))
			end = append(text, end, list->name[i]);
}

void ddr_set_members(const char *set, char text[PEEMU_TEXT_LEN])
{
	struct ddr_list list = {};

	add_set(&list, set);
	write_list(&list, text);
}

/* A controller counts reads or accesses, so a refusal of both is about the controller. */
static int check_controller(void)
{
	struct peemu_events events = { .ddr = "ddr_reads" };
	struct device device;
	bool present;

	if (device_takes_events(&events) || ddr_can_count("ddr_accesses"))
		return 0;
	if (access(MODULE_STATUS, F_OK))
		return msg_error(
			"-e: DDR events need the module, but " MODULE_MISSING);
	if (device_open(&device))
		return -1;
	present = device.info.ddr.flags & PEEMU_DDR_PRESENT;
	device_close(&device);
	return msg_error("-e: cannot count the DDR: %s",
			 present && events.error[0] ?
				 events.error :
				 "the board has no known controller; 'peemu doctor' says more");
}

int ddr_events_choose(const char *words, char text[PEEMU_TEXT_LEN])
{
	struct ddr_list list = {};
	size_t len;

	if (check_controller())
		return -1;
	for (; *words; words += len + !!words[len]) {
		len = strcspn(words, ",");
		if (add_word(&list, words, len))
			return -1;
	}
	if (!list.nr)
		add(&list,
		    ddr_can_count("ddr_reads") ? "ddr_reads" : "ddr_accesses");
	write_list(&list, text);
	return 0;
}
