// SPDX-License-Identifier: GPL-2.0
/* Imports a snapshot: picks its sources, and decodes each buffer for them. */
#include <string.h>

#include "report/import/coresight/coresight.h"

static void add_decoder(struct decode_pass *pass, struct itrace *trace,
			const struct trace_source *source, uint64_t tag)
{
	struct import *im = pass->import;
	struct decoder *decoder;

	if (pass->decoders[source->id]) {
		import_fail(im, "%s: trace ID %#x is also that of %s",
			    source->path, source->id,
			    pass->decoders[source->id]->source->name);
		return;
	}
	decoder = import_keep(im, sizeof(*decoder));
	decoder->trace = trace;
	decoder->source = source;
	decoder->tag = tag;
	decoder->errata = (struct errata){ .import = im,
					   .ocsd = pass->ocsd,
					   .source = source };
	errata_check_protocol(&decoder->errata);
	pass->decoders[source->id] = decoder;
}

static bool shares_pass(const struct trace_source *a,
			const struct trace_source *b)
{
	return a == b ||
	       (a->format != BUFFER_SINGLE && a->images == b->images &&
		!strcmp(a->files, b->files));
}

/* Decodes and unlists the first source, and all that can share its pass. */
static void run_pass(const struct opencsd *ocsd, struct itrace *trace,
		     struct trace_source **sources, uint64_t tag)
{
	struct decode_pass pass = { .import = trace->import,
				    .ocsd = ocsd,
				    .first = *sources };

	while (*sources) {
		if (shares_pass(pass.first, *sources)) {
			add_decoder(&pass, trace, *sources, tag);
			*sources = (*sources)->next;
		} else {
			sources = &(*sources)->next;
		}
	}
	if (!trace->import->failed)
		pass_decode(&pass);
	for (int id = 0; id < TRACE_IDS; id++) {
		if (pass.decoders[id])
			decoder_finish(pass.decoders[id]);
	}
}

static int pick_source(struct import *im, struct trace_source **sources)
{
	const char *ids = "";

	for (struct trace_source *at = *sources; at; at = at->next) {
		if (at->id == im->options.source) {
			at->next = NULL;
			*sources = at;
			return 0;
		}
		ids = pool_printf(&im->pool, "%s%s%#x", ids, *ids ? ", " : "",
				  at->id);
	}
	return import_fail(im,
			   "no source has trace ID %#x; the snapshot has %s",
			   im->options.source, ids);
}

/* If one source has no cycles, none are shown: their sum would be too low. */
static bool all_count_cycles(struct import *im,
			     const struct trace_source *sources)
{
	const struct trace_source *with = NULL, *without = NULL;

	for (; sources; sources = sources->next)
		*(sources->counts_cycles ? &with : &without) = sources;
	if (with && without)
		import_warn(im,
			    "cycles are left out, since source %#x has none; --source %#x gives that one's",
			    without->id, with->id);
	return !without;
}

static void check_decoded(const struct itrace *trace, const char *path)
{
	if (trace->flows.instructions)
		return;
	if (trace->flows.undecoded)
		import_fail(trace->import,
			    "%s: no image holds the traced code, such as that at %#" PRIx64
			    "; give it with --elf",
			    path, trace->flows.first_undecoded);
	else
		import_fail(trace->import,
			    "%s: the trace holds no instruction of %s; it may be empty, or end before a sync point",
			    path,
			    trace->import->options.source < 0 ? "any source" :
								"that source");
}

void import_coresight(struct input *in)
{
	struct import *im = in->import;
	const struct opencsd *ocsd = opencsd_load(im);
	struct trace_source *sources;
	struct itrace trace;

	if (!ocsd || snapshot_read(in, &sources) ||
	    (im->options.source >= 0 && pick_source(im, &sources)))
		return;
	itrace_init(&trace, im, TRACE_SOURCE_CORESIGHT);
	trace.format.has_gaps = true;
	trace.format.has_cycles = all_count_cycles(im, sources);
	for (uint64_t tag = 0; sources && !im->failed; tag++)
		run_pass(ocsd, &trace, &sources, tag);
	check_decoded(&trace, in->path);
	itrace_finish(&trace);
}
