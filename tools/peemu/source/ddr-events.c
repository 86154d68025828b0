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

static const char *const set_members[] = { "ddr_reads", "ddr_writes",
					   "ddr_busy_cycles", "ddr_reads@cpu",
					   "ddr_writes@cpu" };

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

/* The length of @name without its master. */
static size_t event_len(const char *name)
{
	return strcspn(name, "@");
}

static bool same_event(const char *a, const char *b)
{
	return event_len(a) == event_len(b) && !strncmp(a, b, event_len(a));
}

/* The master's ID, or PEEMU_NO_CODE for all masters or for a bad ID. */
static unsigned int master_of(const char *name)
{
	const char *master = strchr(name, '@');

	if (!master++)
		return PEEMU_NO_CODE;
	if (!strcmp(master, "cpu") || !strcmp(master, "mpu"))
		return 0;
	return peemu_list_number(master, strlen(master));
}

static int add(struct ddr_list *list, const char *name)
{
	for (unsigned int i = 0; i < list->nr; i++)
		if (same_event(list->name[i], name) &&
		    master_of(list->name[i]) == master_of(name))
			return 0;
	if (list->nr == MAX_EVENTS)
		return msg_error("too many DDR events: give at most %d",
				 MAX_EVENTS);
	snprintf(list->name[list->nr++], PEEMU_NAME_LEN, "%s", name);
	return 0;
}

static int add_set(struct ddr_list *list)
{
	for (size_t i = 0; i < ARRAY_SIZE(set_members); i++)
		if (ddr_can_count(set_members[i]) && add(list, set_members[i]))
			return -1;
	return 0;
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
		return msg_error("-e %s: the bus master is @cpu, or a number from @0 to @0xff from the SoC's manual",
				 name);
	return msg_error("-e %s: this DDR controller cannot count that; 'peemu list ddr' shows what it has",
			 name);
}

static int add_word(struct ddr_list *list, const char *word, size_t len)
{
	char name[PEEMU_NAME_LEN] = "";

	for (size_t i = 0; i < len && i < sizeof(name) - 1; i++)
		name[i] = peemu_word_fold(word[i]);
	if (!strcmp(name, DDR_SET))
		return add_set(list);
	/* It comes with any other event, where the controller has it. */
	if (!strcmp(name, DDR_CLOCK))
		return 0;
	if (same_event(name, "ddr_busy"))
		snprintf(name, sizeof(name), "ddr_busy_cycles%.*s",
			 (int)(len - strlen("ddr_busy")),
			 word + strlen("ddr_busy"));
	/* The module would take a bare number too, which no column is named by. */
	if (name[strlen(PREFIX)] < 'a' || !ddr_can_count(name))
		return refuse(name);
	return add(list, name);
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

void ddr_set_members(char text[PEEMU_TEXT_LEN])
{
	struct ddr_list list = {};

	add_set(&list);
	write_list(&list, text);
}

/* Every controller counts reads, so a refusal of those is about the controller. */
static int check_controller(void)
{
	struct peemu_events events = { .ddr = "ddr_reads" };
	struct device device;
	bool present;

	if (device_takes_events(&events))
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
		add(&list, "ddr_reads");
	write_list(&list, text);
	return 0;
}
