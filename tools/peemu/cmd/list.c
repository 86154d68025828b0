// SPDX-License-Identifier: GPL-2.0
/* peemu list: the events, aliases and sets of each kind of core. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include <peemu/events.h>

#include "common/util/choices.h"
#include "common/util/escape.h"
#include "common/util/message.h"
#include "common/util/options.h"
#include "common/table/table.h"
#include "peemu/cmd/commands.h"
#include "peemu/sensors/sensors.h"
#include "peemu/source/cores.h"
#include "peemu/source/ddr-events.h"

/* A text table shows the first three columns as a heading. */
#define HEADING_COLUMNS 3
/* Room for a short title and a set's members. */
#define SET_TEXT_LEN ((PEEMU_SET_MAX + 1) * PEEMU_WORD_MAX)

enum {
	OPT_CORE = 0x100,
	OPT_FORMAT,
	OPT_COLUMNS,
	OPT_SENSORS,
};

struct event_listing {
	struct table table;
	struct column columns[8];
	const char *pattern;
	const struct peemu_core *core; /* --core */
	struct cpu_list wanted;
	bool sensors;
	unsigned int matches;

	/* What is being listed. */
	struct peemu_pmu_id id;
	bool assumed; /* its number of counters is a guess */
	bool uncore; /* it is the DDR controller or another PMU, and no core */
	char core_name[SENSOR_NAME_LEN];
	char cpus[256];
	const char *kind; /* of the open text table, or NULL */
	bool headed;
};

static const char usage[] =
	"Usage: peemu list [OPTION]... [TEXT]\n"
	"List this board's events, their portable names, and the named sets.\n"
	"With TEXT, only those whose name or description contains it.\n"
	"The events of other PMUs come last; 'peemu list /' shows just those.\n\n"
	"  -C, --cpu LIST         only these CPUs\n"
	"      --core NAME        a core by name, such as a8, on any machine\n"
	"      --sensors          the clock, temperature and power sensors instead\n"
	"      --format FORMAT    table, csv or json\n" COLUMNS_USAGE
	"\nExamples:\n"
	"  peemu list cache\n"
	"  peemu list --core a53 --format csv\n";

static const struct option long_options[] = {
	{ "cpu", required_argument, NULL, 'C' },
	{ "core", required_argument, NULL, OPT_CORE },
	{ "format", required_argument, NULL, OPT_FORMAT },
	{ "columns", required_argument, NULL, OPT_COLUMNS },
	{ "sensors", no_argument, NULL, OPT_SENSORS },
	{ "help", no_argument, NULL, 'h' },
	{},
};

/* A list of words, as in <peemu/events.h>: pointers would add 3 KB. */
static const char descriptions[] =
#define PEEMU_EVENT(code, owner, name, description) description "\0"
#include "common/events/event-table.h"
#undef PEEMU_EVENT
	;

enum {
	NR_EVENT_ROWS = 0
#define PEEMU_EVENT(...) +1
#include "common/events/event-table.h"
#undef PEEMU_EVENT
};

struct listed_event {
	int code;
	const char *description;
};

/* With --columns even text is one flat table, as CSV is. */
static bool is_text(const struct event_listing *list)
{
	return list->table.ops == &table_text && !list->table.wanted;
}

static bool contains(const char *text, const char *pattern)
{
	size_t i;

	for (; *text; text++) {
		for (i = 0; pattern[i] && peemu_word_fold(pattern[i]) ==
						  peemu_word_fold(text[i]);)
			i++;
		if (!pattern[i])
			return true;
	}
	return false;
}

static void end_section(struct event_listing *list)
{
	if (list->kind)
		table_end(&list->table);
	list->kind = NULL;
}

static void begin_section(struct event_listing *list, const char *kind)
{
	end_section(list);
	if (!list->headed) {
		if (list->matches)
			putchar('\n');
		if (*list->cpus)
			printf("CPU %s: ", list->cpus);
		if (list->uncore)
			printf("%s, for -e\n", list->core_name);
		else
			printf("%s, %u %s%s besides cycles\n", list->core_name,
			       list->id.counters,
			       plural(list->id.counters, "counter", "counters"),
			       list->assumed ? " (assumed)" : "");
	}
	putchar('\n');
	list->headed = true;
	list->kind = kind;
	list->columns[HEADING_COLUMNS].name = kind;
	list->table = (struct table){
		.ops = &table_text,
		.out = stdout,
		.as_given = true,
		.columns = list->columns + HEADING_COLUMNS,
		.nr_columns = ARRAY_SIZE(list->columns) - HEADING_COLUMNS,
	};
	/* Only sets have notes. */
	if (strcmp(kind, "set"))
		list->table.nr_columns--;
	table_begin(&list->table);
}

/* @code is -1 for what has none, and @note may be NULL. */
static void add_row(struct event_listing *list, const char *kind,
		    const char *name, int code, bool available,
		    const char *description, const char *note)
{
	char hex[16] = "";
	const struct cell cells[] = {
		cell_text(*list->cpus ? list->cpus : NULL),
		cell_text(list->core_name),
		cell_text(kind),
		cell_text(name),
		cell_text(code >= 0 || is_text(list) ? hex : NULL),
		cell_text(available ? "yes" : "no"),
		cell_text(description),
		cell_text(!note && is_text(list) ? "" : note),
	};

	if (code >= 0)
		snprintf(hex, sizeof(hex), "0x%02x", code);
	if (list->pattern && !contains(name, list->pattern) &&
	    !contains(description, list->pattern) &&
	    !contains(hex, list->pattern))
		return;
	if (is_text(list) && (!list->kind || strcmp(list->kind, kind)))
		begin_section(list, kind);
	else if (!list->matches)
		table_begin(&list->table);
	table_row(&list->table,
		  is_text(list) ? cells + HEADING_COLUMNS : cells);
	list->matches++;
}

static int by_code(const void *a, const void *b)
{
	return ((const struct listed_event *)a)->code -
	       ((const struct listed_event *)b)->code;
}

static void list_events(struct event_listing *list)
{
	const struct peemu_event_row *row = peemu_event_rows;
	struct listed_event events[NR_EVENT_ROWS], *event, *end = events;
	const struct peemu_pmu_id *id = &list->id;
	const char *text;

	for (text = descriptions; *text; text = peemu_word_next(text), row++)
		if (peemu_event_row_applies(id, row))
			*end++ = (struct listed_event){ row->code, text };
	qsort(events, end - events, sizeof(*events), by_code);

	add_row(list, "event", PEEMU_CYCLES, -1, true,
		"Cycles, on a counter of their own", NULL);
	for (event = events; event < end; event++)
		add_row(list, "event", peemu_event_name(id, event->code),
			event->code, !peemu_event_missing(id, event->code),
			event->description, NULL);
}

static void list_aliases(struct event_listing *list)
{
	const struct peemu_pmu_id *id = &list->id;
	const char *alias, *event;
	int code;

	for (alias = peemu_event_aliases; *alias;
	     alias = peemu_word_next(event)) {
		event = peemu_word_next(alias);
		code = peemu_event_code(id, event);
		if (code >= 0 &&
		    peemu_event_resolve(id, alias, PEEMU_WHOLE) == event)
			add_row(list, "alias", alias, code,
				!peemu_event_missing(id, code), event, NULL);
	}
}

/* Appends @name to a list, which begins with @title. */
static void append(char *text, const char *title, const char *name)
{
	strcat(strcat(text, *text ? "," : title), name);
}

static void list_set(struct event_listing *list, const char *set)
{
	char taken[SET_TEXT_LEN] = "", denied[SET_TEXT_LEN] = "";
	char cut[SET_TEXT_LEN] = "", note[2 * SET_TEXT_LEN + 2];
	struct peemu_pmu_id id = list->id;
	const char *members[PEEMU_SET_MAX];
	bool available = false;
	int i, count;

	id.counters = PEEMU_SET_MAX;
	count = peemu_event_set(&id, set, members, PEEMU_SET_MAX);
	for (i = 0; i < count; i++) {
		if (i >= (int)list->id.counters && strcmp(set, "topdown")) {
			append(cut, "no counter left for ", members[i]);
			continue;
		}
		if (i >= (int)list->id.counters)
			strcpy(cut, "they take turns; evlist takes the first");
		append(taken, "", members[i]);
		if (peemu_event_missing(&id, peemu_event_code(&id, members[i])))
			append(denied, "this chip lacks ", members[i]);
		/* Except in ipc, instructions are only a divisor. */
		else if (strcmp(members[i], "instructions") ||
			 !strcmp(set, "ipc"))
			available = true;
	}
	sprintf(note, "%s%s%s", denied, *denied && *cut ? "; " : "", cut);
	if (*taken)
		add_row(list, "set", set, -1, available, taken,
			*note ? note : NULL);
	else if (!strcmp(set, "topdown"))
		add_row(list, "set", set, -1, false,
			"this core has no event that counts stalled cycles",
			"cache, tlb and branch count their usual causes");
}

static void list_core(struct event_listing *list)
{
	const char *name = peemu_cpu_model_name(&list->id), *set;

	if (name)
		strcpy(list->core_name, name);
	else
		sprintf(list->core_name, "unknown core 0x%08x", list->id.midr);
	list->headed = false;
	list_events(list);
	list_aliases(list);
	for (set = peemu_event_sets; *set; set = peemu_event_set_next(set))
		list_set(list, set);
	end_section(list);
}

/* Moves the CPUs with the same PMU as @first from @wanted to @cpus. */
static void gather_cpus(struct event_listing *list, const struct cores *cores,
			const struct core *first)
{
	unsigned int cpu, start = 0;
	bool in_run = false;
	struct core core;

	*list->cpus = '\0';
	for (cpu = first->cpu; cpu <= MAX_CPUS; cpu++) {
		size_t len = strlen(list->cpus);
		bool alike = cpu_list_has(&list->wanted, cpu) &&
			     cpu_list_has(&cores->online, cpu);

		if (alike) {
			cores_describe(cores, cpu, &core);
			alike = !memcmp(&core.pmu.id, &first->pmu.id,
					sizeof(core.pmu.id));
		}
		if (alike)
			list->wanted.bits[cpu / 32] &= ~BIT(cpu % 32);
		if (alike && !in_run)
			start = cpu;
		else if (!alike && in_run)
			snprintf(list->cpus + len, sizeof(list->cpus) - len,
				 cpu - 1 > start ? "%s%u-%u" : "%s%u",
				 len ? "," : "", start, cpu - 1);
		in_run = alike;
	}
}

static void list_ddr_masters(struct event_listing *list, const char *members)
{
	char name[PEEMU_NAME_LEN];

	add_row(list, "set", DDR_MASTERS_SET, -1, true, members, NULL);
	for (const struct ddr_event *master = ddr_masters; master->name;
	     master++) {
		snprintf(name, sizeof(name), "ddr_accesses@%s", master->name);
		add_row(list, "master", name, -1, true, master->description,
			NULL);
	}
}

/* The first of @events counts the refills, which every estimate needs. */
static void list_stand_ins(struct event_listing *list, const char *events)
{
	char refills[PEEMU_NAME_LEN];
	bool missing;

	snprintf(refills, sizeof(refills), "%.*s", (int)strcspn(events, ","),
		 events);
	missing = peemu_event_missing(&list->id,
				      peemu_event_code(&list->id, refills));
	add_row(list, "set", DDR_SET, -1, !missing, events,
		missing ? "no DDR counters, and this chip lacks these events" :
			  "no DDR counters: an estimate of the CPU's part");
}

static void list_ddr(struct event_listing *list, const struct cores *cores)
{
	const struct peemu_ddr_info *ddr = &cores->device.info.ddr;
	const char *stand_ins = ddr_stand_ins(cores);
	char members[PEEMU_TEXT_LEN];

	ddr_set_members(DDR_SET, members);
	if (!*members && !stand_ins)
		return;
	*list->cpus = '\0';
	snprintf(list->core_name, sizeof(list->core_name), "%s",
		 stand_ins	  ? "Memory traffic" :
		 *ddr->controller ? ddr->controller :
				    "DDR controller");
	list->uncore = true;
	list->headed = false;
	for (const struct ddr_event *event = ddr_events; event->name; event++)
		if (ddr_can_count(event->name))
			add_row(list, "event", event->name, -1, true,
				event->description, NULL);
	if (stand_ins)
		list_stand_ins(list, stand_ins);
	else
		add_row(list, "set", DDR_SET, -1, true, members, NULL);
	ddr_set_members(DDR_MASTERS_SET, members);
	if (*members)
		list_ddr_masters(list, members);
	end_section(list);
}

static void list_pmu_item(void *context, const char *pmu, const char *kind,
			  const char *name, const char *description)
{
	struct event_listing *list = context;

	if (*list->cpus || strcmp(list->core_name, pmu)) {
		end_section(list);
		*list->cpus = '\0';
		escape_terminal_copy(list->core_name, sizeof(list->core_name),
				     pmu);
		list->uncore = true;
		list->headed = false;
	}
	add_row(list, kind, name, -1, true, description, NULL);
}

static int list_board(struct event_listing *list)
{
	struct cores cores;
	struct core core;
	bool found = false;
	unsigned int cpu;

	if (cores_open(&cores))
		return EXIT_FAILURE;
	if (!cores_have(&cores, &list->wanted)) {
		device_close(&cores.device);
		return EXIT_USAGE;
	}
	for (cpu = 0; cpu < MAX_CPUS; cpu++) {
		if (!cpu_list_has(&list->wanted, cpu) ||
		    !cpu_list_has(&cores.online, cpu))
			continue;
		cores_describe(&cores, cpu, &core);
		if (core.pmu.id.version == PEEMU_PMU_NONE)
			continue;
		gather_cpus(list, &cores, &core);
		list->id = core.pmu.id;
		list->assumed = counters_assumed(&core);
		list_core(list);
		found = true;
	}
	list_ddr(list, &cores);
	device_close(&cores.device);
	if (!found)
		return msg_error(
			"found no online CPU with an ARM PMU; on a board 'peemu doctor' says why, and '--core NAME' lists a core anywhere");
	pmus_list(list_pmu_item, list);
	end_section(list);
	return 0;
}

static void keep_alphanumerics(char *to, size_t size, const char *text)
{
	for (; *text && size > 1; text++) {
		if (isalnum((unsigned char)*text)) {
			*to++ = peemu_word_fold(*text);
			size--;
		}
	}
	*to = '\0';
}

/* Accepts "Cortex-A8", "cortex_a8" or "a8". */
static int choose_core(struct event_listing *list, const char *text)
{
	char typed[PEEMU_WORD_MAX], name[PEEMU_WORD_MAX];
	const struct peemu_core *core;
	struct choices choices;

	choices_init(&choices, text);
	keep_alphanumerics(typed, sizeof(typed), text);
	for (core = peemu_cores; core->part; core++) {
		const char *last = strpbrk(core->name, "- ");

		keep_alphanumerics(name, sizeof(name), core->name);
		if (!strcmp(typed, name) ||
		    (last && !strcasecmp(typed, last + 1))) {
			list->core = core;
			return 0;
		}
		choices_add(&choices, core->name);
	}
	return msg_usage("--core '%s': the known cores are %s%s", text,
			 choices.list, did_you_mean(choices.guess.best));
}

static int take_option(void *context, int option, const char *arg)
{
	struct event_listing *list = context;

	if (option == OPT_CORE)
		return choose_core(list, arg);
	if (option == OPT_FORMAT)
		return table_format_option(arg, &list->table.ops);
	if (option == OPT_SENSORS) {
		list->sensors = true;
		return 0;
	}
	if (option == OPT_COLUMNS) {
		list->table.wanted = arg;
		return table_check_columns(&list->table) ? EXIT_USAGE : 0;
	}
	return cores_want(&list->wanted, arg);
}

static const struct options options = { usage, ":C:h", long_options,
					take_option };

static int print_listing(struct event_listing *list)
{
	const char *meant;
	int status = 0;

	if (list->core) {
		peemu_core_id(list->core, &list->id);
		list_core(list);
	} else {
		status = list_board(list);
	}
	if (list->matches && !is_text(list))
		table_end(&list->table);
	if (list->matches && list->table.ops == &table_json)
		putchar('\n');
	if (status || list->matches)
		return status;
	meant = peemu_event_nearest(list->pattern);
	if (!meant)
		return msg_error("nothing here matches '%s'", list->pattern);
	return msg_error("nothing here matches '%s'; the nearest name on any core is %s",
			 list->pattern, meant);
}

int cmd_list(int argc, char **argv)
{
	struct event_listing list = {
		.columns = { { "cpus", true, 0 },
			     { "core", true, 0 },
			     { "kind", true, 0 },
			     { "name", true, 0 },
			     { "code", false, 0 },
			     { "available", true, 0 },
			     { "description", true, 0 },
			     { "note", true, 0 } },
		.table = { .ops = &table_text,
			   .out = stdout,
			   .columns = list.columns,
			   .nr_columns = ARRAY_SIZE(list.columns) },
	};

	peemu_parse_cpus("all", &list.wanted);
	if (options_parse(&options, &list, argc, argv))
		return EXIT_USAGE;
	if (list.sensors && (optind < argc || list.core || list.table.wanted))
		return msg_usage(
			"--sensors takes no TEXT, --core or --columns");
	if (list.sensors)
		return sensors_list(list.table.ops);
	if (argc - optind > 1)
		return msg_usage(
			"one TEXT at most; put quotes around one with spaces");
	if (optind < argc)
		list.pattern = peemu_trim_spaces(argv[optind]);
	return print_listing(&list);
}
