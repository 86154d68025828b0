// SPDX-License-Identifier: GPL-2.0
/*
 * perf's spelling of an event: PMU/TERM,TERM=VALUE,.../. A term is one of the PMU's
 * events, or a field of its format. The kernel's
 * Documentation/ABI/testing/sysfs-bus-event_source-devices-* describe both.
 */
#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>
#include <peemu/events.h>

#include "common/util/message.h"
#include "peemu/sensors/pmu.h"

#define SPACES " \t\r\n"
#define MAX_TERMS 24
#define SEE_LIST "; 'peemu list %s' shows what it has"

/* These are terms of every PMU, and the fields that a format fills. */
static const char *const configs[PMU_CONFIGS] = { "config", "config1",
						  "config2" };

struct terms {
	unsigned int nr;
	struct term {
		const char *name, *value; /* NULL if there is no "=" */
	} term[MAX_TERMS];
};

struct parser {
	const char *word; /* for messages */
	const char *pmu; /* as it was typed */
	struct terms typed;
	struct pmu_events *events;
	struct pmu_event *event;
	bool exact; /* a PMU has the very name that was typed */
	int err;
};

struct lookup {
	const char *name;
	char found[SENSOR_NAME_LEN];
};

const char *pmu_words_add(char words[PMU_WORDS_LEN], const char **list)
{
	size_t used = strlen(words), slashes = 0;
	const char *at = *list;

	for (; *at && (slashes == 1 || !strchr(",;" SPACES, *at)); at++) {
		slashes += *at == '/';
		if (used + 2 >= PMU_WORDS_LEN)
			return "the PMUs' events are longer than 1000 characters";
		if (!strchr(SPACES "'\"", *at))
			words[used++] = *at;
	}
	words[used] = ' ';
	if (**list == '{')
		return "there are no groups; leave out the braces";
	if (slashes == 2 && words[used - 1] != '/')
		return "a PMU's event takes no :u or :k, and a comma comes before the next event";
	if (slashes != 2)
		return "write PMU/EVENT/ or PMU/TERM=VALUE,.../, with both slashes";
	*list = at;
	return NULL;
}

#define refuse(p, format, ...) \
	(msg_error("-e %s: " format, (p)->word, ##__VA_ARGS__), -1)

/* Returns how many bytes of @name start @text, in any letter case, or else 0. */
static size_t spelt(const char *text, const char *name)
{
	size_t len = 0;

	for (; name[len]; len++)
		if (peemu_word_fold(text[len]) != peemu_word_fold(name[len]))
			return 0;
	return len;
}

static bool is_same(const char *a, const char *b)
{
	return *b && !a[spelt(a, b)] && *a;
}

static void look_at(void *context, const char *name)
{
	struct lookup *lookup = context;

	if (is_same(name, lookup->name) && strlen(name) < SENSOR_NAME_LEN &&
	    strcmp(lookup->found, lookup->name))
		strcpy(lookup->found, name);
}

/* Finds @name in a folder of @pmu. @lookup->found then has sysfs's spelling. */
static bool look_up(struct lookup *lookup, const char *pmu, const char *folder,
		    const char *name)
{
	*lookup = (struct lookup){ .name = name };
	pmu_scan(lookup, pmu, folder, look_at);
	return *lookup->found;
}

static int split_terms(const struct parser *p, struct terms *terms, char *text)
{
	for (terms->nr = 0; text;) {
		char *value = strsep(&text, ",;"), *name = strsep(&value, "=");

		if (!*name && !value)
			continue;
		if (terms->nr == MAX_TERMS)
			return refuse(p, "give at most %d terms", MAX_TERMS);
		terms->term[terms->nr++] = (struct term){ name, value };
	}
	return 0;
}

static const char *typed_value(const struct parser *p, const char *name)
{
	for (unsigned int i = 0; i < p->typed.nr; i++)
		if (is_same(p->typed.term[i].name, name))
			return p->typed.term[i].value ?: "1";
	return NULL;
}

static int find_config(const char *name)
{
	for (int i = 0; i < PMU_CONFIGS; i++)
		if (is_same(name, configs[i]))
			return i;
	return -1;
}

/* Parses "config1:1,6-10,44". Returns the config's number, or -1. */
static int parse_format(char *text, uint64_t *mask)
{
	int config = find_config(strsep(&text, ":"));
	struct cpu_list bits;

	/* A list of bits is written as a list of CPUs is. */
	if (!text || peemu_parse_cpus(text, &bits))
		return -1;
	*mask = (uint64_t)bits.bits[1] << 32 | bits.bits[0];
	return *mask ? config : -1;
}

/* The bits of @value go to the bits of the term's mask, from the lowest up. */
static int set_term(struct parser *p, const char *name, const char *value)
{
	struct pmu_event *event = p->event;
	uint64_t mask = UINT64_MAX, number, most = 0;
	int config = find_config(name);
	char text[PMU_TEXT_LEN];
	struct lookup format;

	if (look_up(&format, event->pmu, "format", name)) {
		pmu_read(text, "%s/format/%s", event->pmu, format.found);
		config = parse_format(text, &mask);
		if (config < 0)
			return refuse(p,
				      "%s is no field of config, config1 or config2",
				      name);
	}
	if (config < 0)
		return refuse(p, "%s has no event or term '%s'" SEE_LIST,
			      event->pmu, name, event->pmu);
	if (peemu_parse_count(value ?: "1", &number))
		return refuse(p,
			      "%s needs a number, such as 3 or 0x1f, and not '%s'",
			      name, value);
	event->config[config] &= ~mask;
	for (; mask; mask &= mask - 1) {
		if (number & 1)
			event->config[config] |= mask & -mask;
		number >>= 1;
		most = most << 1 | 1;
	}
	return number ? refuse(p, "%s is at most %#" PRIx64, name, most) : 0;
}

/* Reads what sysfs says of the event @name, besides its terms. */
static int describe(struct parser *p, const char *name)
{
	struct pmu_event *event = p->event;
	struct sensor *sensor = &event->sensor;
	char text[PMU_TEXT_LEN];

	if (pmu_read(text, "%s/events/%s.scale", event->pmu, name))
		sensor->pmu.scale = strtod(text, NULL);
	if (!pmu_scale_is_valid(sensor->pmu.scale))
		return refuse(p,
			      "its scale in sysfs, '%s', is no number above 0; give its terms in place of its name",
			      text);
	pmu_read(text, "%s/events/%s.unit", event->pmu, name);
	memcpy(sensor->pmu.unit, text, strnlen(text, PMU_UNIT_LEN - 1));
	pmu_read(text, "%s/events/%s.snapshot", event->pmu, name);
	if (*text == '1')
		sensor->kind = SENSOR_PMU_SNAPSHOT;
	pmu_read(text, "%s/events/%s.per-pkg", event->pmu, name);
	event->per_package = *text == '1';
	return 0;
}

static int set_event(struct parser *p, const char *name)
{
	char text[PMU_TEXT_LEN];
	struct terms terms;

	if (!pmu_read(text, "%s/events/%s", p->event->pmu, name) ||
	    strlen(text) == PMU_TEXT_LEN - 1)
		return refuse(p, "cannot read the terms of %s in sysfs", name);
	if (split_terms(p, &terms, text))
		return -1;
	for (unsigned int i = 0; i < terms.nr; i++) {
		const struct term *term = &terms.term[i];

		if (typed_value(p, term->name))
			continue;
		if (term->value && !strcmp(term->value, "?"))
			return refuse(p,
				      "%s needs a value for %s, as in %s/%s,%s=1/; the SoC's manual has the values",
				      name, term->name, p->event->pmu, name,
				      term->name);
		if (set_term(p, term->name, term->value))
			return -1;
	}
	return describe(p, name);
}

/* As with perf, "event=NAME" is the same as "NAME". */
static bool is_event(const struct parser *p, const struct term *term,
		     struct lookup *event)
{
	const char *name = term->name;

	if (term->value && is_same(name, "event"))
		name = term->value;
	else if (term->value)
		return false;
	return !strchr(name, '.') &&
	       look_up(event, p->event->pmu, "events", name);
}

/* perf's "rNNN" is config in hex. */
static bool is_raw(const struct term *term)
{
	return !term->value && tolower((unsigned char)*term->name) == 'r' &&
	       term->name[1] &&
	       !term->name[1 + strspn(term->name + 1, "0123456789abcdefABCDEF")];
}

static int set_typed_term(struct parser *p, const struct term *term)
{
	char hex[PMU_TEXT_LEN];
	struct lookup format;

	if (!is_raw(term) ||
	    look_up(&format, p->event->pmu, "format", term->name))
		return set_term(p, term->name, term->value);
	snprintf(hex, sizeof(hex), "0x%s", term->name + 1);
	return set_term(p, "config", hex);
}

/* The event comes first, so that the user's terms replace its own. */
static int take_event(struct parser *p, char *found)
{
	struct terms *typed = &p->typed;
	struct lookup event;
	unsigned int kept = 0;

	for (unsigned int i = 0; i < typed->nr; i++) {
		if (!is_event(p, &typed->term[i], &event))
			typed->term[kept++] = typed->term[i];
		else if (*found)
			return refuse(p,
				      "that is two events; give each its own %s/.../",
				      p->event->pmu);
		else
			strcpy(found, event.found);
	}
	typed->nr = kept;
	return *found ? set_event(p, found) : 0;
}

/* The name has one spelling, so that peemu diff can match two recordings. */
static int set_terms(struct parser *p)
{
	char event[SENSOR_NAME_LEN] = "", name[2 * PMU_WORDS_LEN], *start, *end;
	const char *given = typed_value(p, "name");

	if (take_event(p, event))
		return -1;
	start = stpcpy(stpcpy(name, p->event->pmu), "/");
	end = stpcpy(start, event);
	for (unsigned int i = 0; i < p->typed.nr; i++) {
		const struct term *term = &p->typed.term[i];
		char *from = end;

		if (is_same(term->name, "name") && term->value)
			continue;
		if (set_typed_term(p, term))
			return -1;
		end += sprintf(end, "%s%s%s%s", end > start ? "," : "",
			       term->name, term->value ? "=" : "",
			       term->value ?: "");
		for (; from < end; from++)
			*from = tolower((unsigned char)*from);
	}
	if (end == start)
		return refuse(p, "name an event" SEE_LIST, p->event->pmu);
	strcpy(end, "/");
	given = given ?: name;
	if (!*given || strlen(given) >= SENSOR_NAME_LEN)
		return refuse(p,
			      "its column needs a name of 1 to %d characters; give one with name=NAME",
			      SENSOR_NAME_LEN - 1);
	strcpy(p->event->sensor.name, given);
	return 0;
}

static int keep_event(struct parser *p, const struct pmu_event *event)
{
	struct pmu_events *events = p->events;

	for (unsigned int i = 0; i < events->nr; i++) {
		const struct pmu_event *old = &events->event[i];

		if (strcmp(old->sensor.name, event->sensor.name))
			continue;
		if (old->type == event->type &&
		    !memcmp(old->config, event->config, sizeof(old->config)))
			return 0;
		return refuse(p,
			      "two events would be named %s; give each its own name=",
			      old->sensor.name);
	}
	if (events->nr == MAX_PMU_EVENTS)
		return refuse(p, "give at most %d events of other PMUs",
			      MAX_PMU_EVENTS);
	events->event[events->nr++] = *event;
	return 0;
}

/*
 * NXP's drivers clear a counter just after they have read it. Amlogic's counters
 * stop at the end of each window, until an interrupt starts the next.
 */
static bool loses_counts(const char *pmu)
{
	return spelt(pmu, "imx8_ddr") || spelt(pmu, "imx9_ddr") ||
	       spelt(pmu, "meson_ddr");
}

/* It takes a copy of the parser, since the same terms may serve the next PMU. */
static int add_event(struct parser p, const char *pmu)
{
	struct pmu_event event = { .sensor = { .kind = SENSOR_PMU_COUNT,
					       .pmu.scale = 1 } };
	char text[PMU_TEXT_LEN];

	if (pmu_is_core(pmu))
		return refuse(&p,
			      "%s is a CPU's own PMU; give the event's name alone, or its code as in r11",
			      pmu);
	if (strlen(pmu) >= sizeof(event.pmu) || !pmu_read(text, "%s/type", pmu))
		return refuse(&p, "cannot read the type of %s in sysfs", pmu);
	event.type = strtoul(text, NULL, 10);
	strcpy(event.pmu, pmu);
	if (loses_counts(pmu))
		event.sensor.pmu.flags = PMU_INEXACT;
	p.event = &event;
	return set_terms(&p) ?: keep_event(&p, &event);
}

/* As with perf, "arm_dsu" and "arm_dsu*" mean arm_dsu_0 and arm_dsu_1. */
static bool is_meant(const struct parser *p, const char *pmu)
{
	const char *rest = pmu + spelt(pmu, p->pmu);

	if (p->exact)
		return is_same(pmu, p->pmu);
	if (!fnmatch(p->pmu, pmu, FNM_CASEFOLD))
		return true;
	/* "mmdc1" does not mean mmdc10. */
	if (rest == pmu || (isdigit((unsigned char)rest[-1]) && *rest != '_'))
		return false;
	rest += *rest == '_';
	return *rest && !rest[strspn(rest, "0123456789")];
}

static void try_pmu(void *context, const char *pmu)
{
	struct parser *p = context;

	if (p->err >= 0 && is_meant(p, pmu))
		p->err = add_event(*p, pmu);
}

static int parse_word(struct pmu_events *events, const char *word)
{
	struct parser p = { .word = word, .events = events, .err = 1 };
	char copy[PMU_WORDS_LEN], *rest = strcpy(copy, word);
	struct lookup pmu;

	p.pmu = strsep(&rest, "/");
	if (split_terms(&p, &p.typed, strsep(&rest, "/")))
		return -1;
	p.exact = look_up(&pmu, "", "", p.pmu);
	pmu_scan(&p, "", "", try_pmu);
	if (p.err <= 0)
		return p.err;
	return refuse(&p,
		      "the kernel has no PMU '%s'; load its driver. 'peemu list /' shows the PMUs' events",
		      p.pmu);
}

int pmu_events_parse(struct pmu_events *events, const char *words)
{
	char copy[PMU_WORDS_LEN], *rest = strcpy(copy, words), *word;

	events->nr = 0;
	while ((word = strsep(&rest, " ")))
		if (*word && parse_word(events, word))
			return -1;
	return 0;
}
