// SPDX-License-Identifier: GPL-2.0
/*
 * pprof's profile.proto, in gzip. The fields of a message may come in any order, so
 * each string, function and location is written when it is first used.
 */
#include "report/format/encode.h"
#include "report/format/formats.h"
#include "report/format/numbering.h"
#include "report/format/protobuf.h"
#include "report/format/text.h"
#include "report/format/weight.h"
#include "report/reader/sites.h"
#include "report/util/limits.h"

enum field {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE = 2,
	PROFILE_MAPPING = 3,
	PROFILE_LOCATION = 4,
	PROFILE_FUNCTION = 5,
	PROFILE_STRING = 6,
	PROFILE_TIME_NANOS = 9,
	PROFILE_DURATION_NANOS = 10,
	PROFILE_PERIOD_TYPE = 11,
	PROFILE_PERIOD = 12,
	PROFILE_COMMENT = 13,
	PROFILE_DEFAULT_SAMPLE_TYPE = 14,

	TYPE_NAME = 1,
	TYPE_UNIT = 2,

	SAMPLE_LOCATIONS = 1,
	SAMPLE_VALUES = 2,
	SAMPLE_LABEL = 3,

	LABEL_KEY = 1,
	LABEL_TEXT = 2,
	LABEL_NUMBER = 3,

	ENTRY_ID = 1, /* of a mapping, a location or a function */

	MAPPING_LIMIT = 3,
	MAPPING_FILE = 5,
	MAPPING_BUILD_ID = 6,
	MAPPING_HAS_FUNCTIONS = 7,
	MAPPING_HAS_FILES = 8,
	MAPPING_HAS_LINES = 9,
	MAPPING_HAS_INLINED = 10,

	LOCATION_MAPPING = 2,
	LOCATION_ADDRESS = 3,
	LOCATION_LINE = 4,

	LINE_FUNCTION = 1,
	LINE_NUMBER = 2,

	FUNCTION_NAME = 2,
	FUNCTION_FILE = 4,
};

/* Each sample repeats its callers, so a recursion's size is its depth squared. */
#define MAX_CALLERS 1000
#define LEFT_OUT "[...]"
#define NR_LABELS 4

/* A path of sites from a thread's root, which has no site and no caller. */
struct stack {
	const struct stack *caller;
	const struct site *site;
	const struct thread *thread;
	uint64_t *values; /* by measure; NULL if no sample ended here */
	const struct stack *next; /* of those with values */
};

/* It has a text or a number. @key and @text are indexes of strings. */
struct label {
	uint64_t key, text, number;
};

struct pprof {
	struct report *report;
	struct sites *sites;
	struct obstack pool;
	struct map stacks; /* by caller and site, or by thread */
	struct map callers; /* of samples, by thread and a hash of their sites */
	const struct stack *first, **last; /* those with values */

	struct weight weights[MAX_WEIGHTS];
	unsigned int nr_weights;
	struct map texts;
	struct numbering strings, modules, locations;
	struct map functions; /* an ID, by the numbers of its name and its file */
	const struct thread *labelled; /* the thread that @labels are of */
	struct label labels[NR_LABELS];

	FILE *out;
	char *end; /* of the message */
	/* The longest text, location or sample fits in this. */
	char message[TEXT_SIZE + 256];
};

static void send_bytes(struct pprof *self, const char *at)
{
	fwrite(at, 1, self->end - at, self->out);
}

static void send_message(struct pprof *self, char *at, enum field field)
{
	send_bytes(self, pb_wrap(at, field, self->end));
}

static void send_number(struct pprof *self, enum field field, uint64_t value)
{
	send_bytes(self, pb_uint(self->end, field, value));
}

/*
 * The functions that return a number write its entry if that is new. So call them
 * before a message is begun.
 */
static uint64_t string_index(struct pprof *self, const char *text)
{
	size_t known = self->strings.nr, index;
	char shown[TEXT_SIZE];

	index = numbering_of(&self->strings,
			     map_intern(&self->texts, &self->pool, text));
	if (index == known)
		send_bytes(self, pb_string(self->end, PROFILE_STRING,
					   text_show(shown, text)));
	return index;
}

/*
 * Addresses are those of the ELF file, which pprof knows by a mapping that covers
 * them all. The flags keep it from looking for names of its own.
 */
static uint64_t mapping_id(struct pprof *self, const struct function *function)
{
	size_t known = self->modules.nr;
	uint64_t id = numbering_of(&self->modules, function->module) + 1;
	uint64_t file, build_id;
	char *at = self->end;

	if (id <= known)
		return id;
	file = string_index(self, function->path ?: function->module);
	build_id = string_index(self, function->build_id ?: "");
	for (int flag = MAPPING_HAS_FUNCTIONS; flag <= MAPPING_HAS_INLINED;
	     flag++)
		at = pb_uint(at, flag, true);
	at = pb_uint(at, MAPPING_BUILD_ID, build_id);
	at = pb_uint(at, MAPPING_FILE, file);
	at = pb_uint(at, MAPPING_LIMIT, UINT64_MAX);
	send_message(self, pb_uint(at, ENTRY_ID, id), PROFILE_MAPPING);
	return id;
}

/* pprof takes the first mapping that is no library for the program. */
static void send_files(struct pprof *self, const struct profile *profile)
{
	for (const struct node *n = profile->root->child; n; n = node_next(n))
		if (n->function->path && *n->function->path != '[')
			mapping_id(self, n->function);
}

static uint64_t function_id(struct pprof *self, const struct function *function,
			    const struct source_line *line)
{
	uint64_t name = string_index(self, line && line->inlined ?
						   line->inlined :
						   function->name);
	uint64_t file = line ? string_index(self, line->path) : 0;
	uintptr_t id = (uintptr_t)map_get(&self->functions, name, file);
	char *at;

	if (id)
		return id;
	id = self->functions.count + 1;
	map_put(&self->functions, name, file, (void *)id);
	at = pb_uint(self->end, FUNCTION_FILE, file);
	at = pb_uint(at, FUNCTION_NAME, name);
	send_message(self, pb_uint(at, ENTRY_ID, id), PROFILE_FUNCTION);
	return id;
}

static uint64_t location_id(struct pprof *self, const struct site *site)
{
	size_t known = self->locations.nr, nr = 0;
	uint64_t id = numbering_of(&self->locations, site) + 1;
	const struct source_line *line = site->line;
	uint64_t mapping, lines[MAX_INLINED][2];
	char *at = self->end;

	if (id <= known)
		return id;
	mapping = mapping_id(self, site->function);
	do {
		lines[nr][0] = function_id(self, site->function, line);
		lines[nr++][1] = line ? line->line : 0;
		line = line ? line->caller : NULL;
	} while (line);
	while (nr--) {
		char *end = at;

		at = pb_uint(at, LINE_NUMBER, lines[nr][1]);
		at = pb_uint(at, LINE_FUNCTION, lines[nr][0]);
		at = pb_wrap(at, LOCATION_LINE, end);
	}
	at = pb_uint(at, LOCATION_ADDRESS, site->code.address);
	at = pb_uint(at, LOCATION_MAPPING, mapping);
	send_message(self, pb_uint(at, ENTRY_ID, id), PROFILE_LOCATION);
	return id;
}

static void find_labels(struct pprof *self, const struct thread *thread)
{
	struct label *label = self->labels;

	if (thread == self->labelled)
		return;
	self->labelled = thread;
	label->key = string_index(self, "process");
	label++->text = string_index(self, thread->process ?: "");
	label->key = string_index(self, "thread");
	label++->text = string_index(self, thread->name);
	label->key = string_index(self, "pid");
	label++->number = thread->pid;
	label->key = string_index(self, "tid");
	label->number = thread->tid;
}

static const struct site *site_of(struct pprof *self,
				  const struct function *function)
{
	return sites_find(self->sites,
			  &(struct code_frame){ .function = function }, 0);
}

static size_t find_locations(struct pprof *self, const struct stack *stack,
			     uint64_t ids[MAX_CALLERS + 2])
{
	size_t nr = 0;

	for (; stack->site && nr <= MAX_CALLERS; stack = stack->caller)
		ids[nr++] = location_id(self, stack->site);
	if (!stack->site)
		return nr;
	ids[nr] = location_id(self,
			      site_of(self,
				      symbols_label(self->report->symbols,
						    FUNCTION_LABEL, LEFT_OUT)));
	report_warn(self->report, true,
		    "callers past the nearest %u of a stack are written as " LEFT_OUT
		    "; --view tree has them all",
		    MAX_CALLERS);
	return nr + 1;
}

/* @values are in the order of the weights, which is the reverse of the file's. */
static void send_sample(struct pprof *self, const struct stack *stack,
			const uint64_t *values)
{
	uint64_t ids[MAX_CALLERS + 2];
	size_t nr = find_locations(self, stack, ids);
	char *at = self->end, *end;

	find_labels(self, stack->thread);
	for (size_t i = 0; i < NR_LABELS; i++) {
		end = at;
		at = self->labels[i].text ?
			     pb_uint(at, LABEL_TEXT, self->labels[i].text) :
			     pb_uint(at, LABEL_NUMBER, self->labels[i].number);
		at = pb_uint(at, LABEL_KEY, self->labels[i].key);
		at = pb_wrap(at, SAMPLE_LABEL, end);
	}
	end = at;
	for (unsigned int i = 0; i < self->nr_weights; i++)
		at = pb_varint(at, values[i]);
	at = pb_wrap(at, SAMPLE_VALUES, end);
	end = at;
	while (nr--)
		at = pb_varint(at, ids[nr]);
	send_message(self, pb_wrap(at, SAMPLE_LOCATIONS, end), PROFILE_SAMPLE);
}

/* With no @caller and no @site, it is the thread's root. */
static struct stack *find_stack(struct pprof *self, const struct stack *caller,
				const struct site *site,
				const struct thread *thread)
{
	uintptr_t key = caller ? (uintptr_t)site : (uintptr_t)thread;
	struct stack *stack = map_get(&self->stacks, (uintptr_t)caller, key);

	if (!stack) {
		stack = pool_zalloc(&self->pool, sizeof(*stack));
		*stack = (struct stack){ caller, site, .thread = thread };
		map_put(&self->stacks, (uintptr_t)caller, key, stack);
	}
	return stack;
}

static const struct site *site_at(struct pprof *self,
				  const struct code_sample *sample,
				  unsigned int frame)
{
	return sites_find(self->sites, &sample->frames[frame], sample->time);
}

/* A walk from the root would miss the CPU's cache at each level, so a hash comes first. */
static const struct stack *find_callers(struct pprof *self,
					const struct code_sample *sample)
{
	uintptr_t thread = (uintptr_t)sample->thread;
	struct stack *stack;
	uint64_t hash = 0;

	for (unsigned int i = 1; i < sample->nr_frames; i++)
		hash = hash_pointer(hash, site_at(self, sample, i));
	stack = map_get(&self->callers, thread, hash);
	if (stack)
		return stack;
	stack = find_stack(self, NULL, NULL, sample->thread);
	for (unsigned int i = sample->nr_frames; --i;)
		stack = find_stack(self, stack, site_at(self, sample, i),
				   sample->thread);
	map_put(&self->callers, thread, hash, stack);
	return stack;
}

static int add_sample(void *context, const struct code_sample *sample)
{
	struct pprof *self = context;
	unsigned int nr = self->report->sampled.nr_measures;
	struct stack *stack = find_stack(self, find_callers(self, sample),
					 site_at(self, sample, 0),
					 sample->thread);

	if (!stack->values) {
		stack->values = pool_zalloc(&self->pool, nr * sizeof(uint64_t));
		*self->last = stack;
		self->last = &stack->next;
	}
	for (unsigned int i = 0; i < nr; i++)
		if (!(sample->absent & BIT(i)))
			stack->values[i] += sample->weight[i];
	if (self->stacks.count <= MAX_PATHS)
		return 0;
	return refuse_stacks(self->report);
}

static void send_sampled(struct pprof *self)
{
	uint64_t values[MAX_WEIGHTS];

	for (const struct stack *s = self->first; s && !ferror(self->out);
	     s = s->next) {
		for (unsigned int i = 0; i < self->nr_weights; i++)
			values[i] = s->values[self->weights[i].measure];
		send_sample(self, s, values);
	}
}

/* The tree's first level has the threads. */
static void send_calls(struct pprof *self, const struct profile *profile)
{
	const struct node *node;
	unsigned int depth = 0;
	struct stack *path;

	for (node = profile->root; node; node = node_next(node))
		depth = MAX(depth, node->depth);
	path = zalloc(depth + 1, sizeof(*path));
	for (node = profile->root->child; node && !ferror(self->out);
	     node = node_next(node)) {
		uint64_t values[MAX_WEIGHTS], any = 0;

		if (node->depth == 1)
			continue;
		path[node->depth] =
			(struct stack){ &path[node->depth - 1],
					site_of(self, node->function),
					.thread = node->thread };
		for (unsigned int i = 0; i < self->nr_weights; i++) {
			values[i] = weight_of(&self->weights[i], node);
			any |= values[i];
		}
		if (any)
			send_sample(self, &path[node->depth], values);
	}
	free(path);
}

/* Returns the number of its name. */
static uint64_t send_type(struct pprof *self, enum field field,
			  const char *measure)
{
	bool clock = !strcmp(measure, clock_unit(REC_CLOCK_NS));
	uint64_t name = string_index(self, clock ? "time" : measure);
	uint64_t unit = string_index(self,
				     clock || !strcmp(measure, MEASURE_OFF) ?
					     "nanoseconds" :
					     "count");

	send_message(self,
		     pb_uint(pb_uint(self->end, TYPE_UNIT, unit), TYPE_NAME,
			     name),
		     field);
	return name;
}

static bool is_unknown(const struct weight *weight)
{
	const struct node *root = weight->profile->root;

	if (weight->measure == WEIGHT_CALLS ||
	    !(root->total_absent & BIT(weight->measure)))
		return false;
	for (const struct node *node = root; node; node = node_next(node))
		if (weight_of(weight, node))
			return false;
	return true;
}

/*
 * The default comes last, since speedscope shows that one alone. An event that
 * was never counted is left out, or it would read as zeros.
 */
static void send_types(struct pprof *self, const struct weight *chosen)
{
	struct weight all[MAX_WEIGHTS];
	unsigned int nr = weights_list(chosen->profile, all);
	uint64_t name = 0;

	self->weights[self->nr_weights++] = *chosen;
	while (nr--) {
		if (all[nr].measure == chosen->measure || is_unknown(&all[nr]))
			continue;
		self->weights[self->nr_weights++] = all[nr];
		weight_check(self->report, &all[nr]);
	}
	for (nr = self->nr_weights; nr--;)
		name = send_type(self, PROFILE_SAMPLE_TYPE,
				 self->weights[nr].name);
	send_number(self, PROFILE_DEFAULT_SAMPLE_TYPE, name);
}

static void send_comment(struct pprof *self, const char *text)
{
	send_number(self, PROFILE_COMMENT, string_index(self, text));
}

static void send_facts(struct pprof *self, const struct profile *profile)
{
	const struct report *report = self->report;
	const struct peemu_info *info = &report->info;

	if (info->start_real_ns)
		send_number(self, PROFILE_TIME_NANOS,
			    info->start_real_ns + report->start -
				    info->start_ns);
	if (report->clock == REC_CLOCK_NS)
		send_number(self, PROFILE_DURATION_NANOS,
			    report->end - report->start);
	send_type(self, PROFILE_PERIOD_TYPE, profile->measure[0]);
	send_number(self, PROFILE_PERIOD,
		    profile->sampled ? info->period_ns : 1);
	for (size_t i = 0; i < report->nr_warnings; i++)
		send_comment(self, report->warnings[i].text);
	if (profile->sampled)
		send_comment(self,
			     "all values but the number of samples are estimates");
	for (unsigned int i = 0; !profile->sampled && i < self->nr_weights; i++)
		if (self->weights[i].estimate)
			send_comment(self,
				     pool_printf(&self->pool,
						 "the values of %s are estimates",
						 self->weights[i].name));
}

static int send_profile(struct pprof *self)
{
	struct report *report = self->report;
	struct weight chosen;
	int err;

	if (report->shows_samples) {
		report_request_samples(report, add_sample, self);
		if (!report_sampled(report))
			return -ECANCELED;
	}
	err = weight_choose(report, &chosen);
	if (err)
		return err;
	warn_of_no_callers(report);
	string_index(self, "");
	send_types(self, &chosen);
	send_files(self, chosen.profile);
	if (report->shows_samples)
		send_sampled(self);
	else
		send_calls(self, chosen.profile);
	send_facts(self, chosen.profile);
	return 0;
}

static int pprof_write(struct report *report, struct outfile *output)
{
	struct pprof *self = zalloc(1, sizeof(*self));
	int err;

	self->report = report;
	self->out = encode_gzip(output->file, 1);
	self->end = self->message + sizeof(self->message);
	self->last = &self->first;
	self->sites = report_sites(report);
	pool_init(&self->pool);
	err = send_profile(self);
	fclose(self->out);
	numbering_free(&self->strings);
	numbering_free(&self->modules);
	numbering_free(&self->locations);
	map_free(&self->stacks);
	map_free(&self->callers);
	map_free(&self->texts);
	map_free(&self->functions);
	pool_free(&self->pool);
	free(self);
	return err;
}

const struct format format_pprof = {
	.name = "pprof",
	.endings = { ".pprof", ".pb.gz", ".pprof.gz" },
	.help = "stacks and their measures, for pprof and speedscope",
	.write = pprof_write,
	.takes = VIEW_THREADS | VIEW_CODE,
	.binary = true,
	.by_thread = true,
};
