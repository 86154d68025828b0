// SPDX-License-Identifier: GPL-2.0
/* Feeds a snapshot's buffers to OpenCSD. */
#include <string.h>

#include "elements.h"
#include "opencsd.h"

#define TRACE_IDS 128
#define FRAME_SIZE 16
#define DSTREAM_BLOCK 512
#define DSTREAM_FOOTER 8
/* Damage that stops the decoder costs the rest of a piece of this size. */
#define PIECE_SIZE 4096

/* One pass over a buffer, for the sources in it that share their images. */
struct pass {
	const struct opencsd *ocsd;
	struct trace *trace;
	const struct source *first;
	struct input *in; /* while one is open */
	dcd_tree_handle_t tree;
	ocsd_trc_index_t fed; /* bytes: OpenCSD allows no jump in its offsets */
	struct decoder *decoders[TRACE_IDS];

	uint64_t damaged;
	const char *damage; /* where the first is */
};

/* @index has only 32 bits, but is near the input's head. */
static void note_damage(struct pass *pass, ocsd_trc_index_t index)
{
	const struct input *in = pass->in;

	if (in && !pass->damaged++)
		pass->damage =
			pool_printf(&in->import->pool, "%s: offset %" PRIu64,
				    in->path,
				    in->offset + (int32_t)(index - pass->fed));
}

static bool is_damage(const ocsd_generic_trace_elem *element)
{
	/* The PTM's decoder gives no reason. */
	return element->elem_type == OCSD_GEN_TRC_ELEM_NO_SYNC &&
	       (element->unsync_eot_info == UNSYNC_BAD_PACKET ||
		element->unsync_eot_info == UNSYNC_UNKNOWN);
}

static ocsd_datapath_resp_t take_element(const void *context,
					 const ocsd_trc_index_t index,
					 const uint8_t id,
					 const ocsd_generic_trace_elem *element)
{
	struct pass *pass = (struct pass *)context;
	uint8_t own = pass->first->format == BUFFER_SINGLE ? pass->first->id :
							     id % TRACE_IDS;

	if (is_damage(element))
		note_damage(pass, index);
	if (pass->decoders[own])
		decoder_take(pass->decoders[own], element);
	return OCSD_RESP_CONT;
}

static uint32_t read_memory(const void *context, const ocsd_vaddr_t address,
			    const ocsd_mem_space_acc_t space,
			    const uint32_t wanted, uint8_t *to)
{
	const struct pass *pass = context;
	uint64_t size;
	const uint8_t *bytes = image_find(pass->first->images, address, space,
					  &size);

	if (!bytes)
		return 0;
	if (size > wanted)
		size = wanted;
	memcpy(to, bytes, size);
	/* The decoder asks four bytes even of a last Thumb instruction. */
	if (size == 2 && wanted >= 4) {
		memset(to + size, 0, 2);
		size += 2;
	}
	return size;
}

/* Decodes the @size bytes at the input's head, and takes them. */
static void feed(struct pass *pass, struct input *in, const char *bytes,
		 uint32_t size)
{
	const uint8_t *data = (const uint8_t *)bytes;
	uint32_t done = 0;

	while (done < size) {
		ocsd_datapath_resp_t response;
		uint32_t used = 0;

		response = pass->ocsd->dt_process_data(pass->tree, OCSD_OP_DATA,
						       pass->fed, size - done,
						       data + done, &used);
		if (used > size - done)
			used = size - done;
		input_skip(in, used);
		pass->fed += used;
		done += used;
		if (OCSD_DATA_RESP_IS_FATAL(response) || !used) {
			note_damage(pass, pass->fed);
			pass->ocsd->dt_process_data(pass->tree, OCSD_OP_RESET,
						    0, 0, NULL, NULL);
			break;
		}
	}
	input_skip(in, size - done);
}

static void decode_file(void *context)
{
	struct pass *pass = context;
	struct input *in = pass->in;
	enum buffer_format format = pass->first->format;
	size_t unit = format == BUFFER_DSTREAM ? DSTREAM_BLOCK :
		      format == BUFFER_FRAMES  ? FRAME_SIZE :
						 1;
	const char *bytes;
	size_t size;

	while ((size = input_peek(in, &bytes))) {
		if (size < unit) {
			import_fail(in->import,
				    "%s: offset %" PRIu64
				    ": the file ends %zu bytes into a frame of %zu; copy it again, or cut it there",
				    in->path, in->offset, size, unit);
		} else if (format == BUFFER_DSTREAM) {
			feed(pass, in, bytes, DSTREAM_BLOCK - DSTREAM_FOOTER);
			input_skip(in, DSTREAM_FOOTER);
		} else {
			feed(pass, in, bytes,
			     size < PIECE_SIZE ? size - size % unit :
						 PIECE_SIZE);
		}
	}
}

static void decode_buffer(struct pass *pass)
{
	struct import *im = pass->trace->import;
	char *name, *rest = import_text(im, pass->first->files);

	while (!im->failed && (name = strsep(&rest, ","))) {
		char *path = import_path(im, pass->first->index, trim(name));
		struct input in;

		pass->in = &in;
		if (!input_open(&in, im, path, NULL) &&
		    !opencsd_survives(decode_file, pass)) {
			import_fail(im,
				    "%s: offset %" PRIu64
				    ": the decoder crashed within the next %d bytes, which are likely damaged; cut the file there, or try a newer OpenCSD",
				    path, in.offset, PIECE_SIZE);
			pass->tree = NULL;
		}
		pass->in = NULL;
		input_close(&in);
	}
	if (!im->failed)
		pass->ocsd->dt_process_data(pass->tree, OCSD_OP_EOT, 0, 0, NULL,
					    NULL);
}

static int add_decoder(struct pass *pass, const struct source *source,
		       uint64_t tag)
{
	struct import *im = pass->trace->import;
	struct decoder *decoder;
	unsigned char id;

	if (pass->decoders[source->id])
		return import_fail(im, "%s: trace ID %#x is also that of %s",
				   source->path, source->id,
				   pass->decoders[source->id]->source->name);
	if (pass->ocsd->dt_create_decoder(pass->tree, source->decoder,
					  OCSD_CREATE_FLG_FULL_DECODER,
					  &source->config, &id))
		return import_fail(im,
				   "%s: OpenCSD cannot decode a source with these registers; --source picks another",
				   source->path);
	decoder = import_keep(im, sizeof(*decoder));
	decoder->trace = pass->trace;
	decoder->source = source;
	decoder->tag = tag;
	pass->decoders[source->id] = decoder;
	return 0;
}

static bool shares_pass(const struct source *a, const struct source *b)
{
	return a == b ||
	       (a->format != BUFFER_SINGLE && a->images == b->images &&
		!strcmp(a->files, b->files));
}

static int open_pass(struct pass *pass, struct source **sources, uint64_t tag)
{
	static const uint32_t flags[] = {
		[BUFFER_FRAMES] = OCSD_DFRMTR_FRAME_MEM_ALIGN |
				  OCSD_DFRMTR_RESET_ON_4X_FSYNC,
		[BUFFER_DSTREAM] = OCSD_DFRMTR_HAS_FSYNCS,
		[BUFFER_SINGLE] = 0,
	};
	struct import *im = pass->trace->import;
	enum buffer_format format = pass->first->format;

	pass->tree =
		pass->ocsd->create_dcd_tree(format == BUFFER_SINGLE ?
						    OCSD_TRC_SRC_SINGLE :
						    OCSD_TRC_SRC_FRAME_FORMATTED,
					    flags[format]);
	if (!pass->tree)
		return import_fail(im, "OpenCSD cannot start");
	while (*sources) {
		if (!shares_pass(pass->first, *sources)) {
			sources = &(*sources)->next;
			continue;
		}
		if (add_decoder(pass, *sources, tag))
			return -1;
		*sources = (*sources)->next;
	}
	if (pass->ocsd->dt_add_callback_mem_acc(pass->tree, 0, UINT64_MAX,
						OCSD_MEM_SPACE_ANY, read_memory,
						pass) ||
	    pass->ocsd->dt_set_gen_elem_outfn(pass->tree, take_element, pass))
		return import_fail(im, "OpenCSD cannot start");
	return 0;
}

/* Decodes the first of @sources and its like, and takes them off the list. */
static void run_pass(const struct opencsd *ocsd, struct trace *trace,
		     struct source **sources, uint64_t tag)
{
	struct pass pass = { .ocsd = ocsd, .trace = trace, .first = *sources };

	if (!open_pass(&pass, sources, tag))
		decode_buffer(&pass);
	if (pass.tree)
		ocsd->destroy_dcd_tree(pass.tree);
	for (int id = 0; id < TRACE_IDS; id++) {
		if (pass.decoders[id])
			decoder_finish(pass.decoders[id]);
	}
	if (pass.damage)
		import_warn(trace->import,
			    "%s: a damaged packet (%" PRIu64
			    " in all); each costs the trace up to its next sync point",
			    pass.damage, pass.damaged);
}

static int pick_source(struct import *im, struct source **sources)
{
	const char *ids = "";

	for (struct source *at = *sources; at; at = at->next) {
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

/* A sum that lacked some core's cycles would mislead. */
static bool all_count_cycles(struct import *im, const struct source *sources)
{
	const struct source *with = NULL, *without = NULL;

	for (; sources; sources = sources->next)
		*(sources->counts_cycles ? &with : &without) = sources;
	if (with && without)
		import_warn(im,
			    "cycles are left out, since source %#x has none; --source %#x gives that one's",
			    without->id, with->id);
	return !without;
}

static void check_decoded(const struct trace *trace, const char *path)
{
	if (trace->instructions)
		return;
	if (trace->undecoded)
		import_fail(trace->import,
			    "%s: no image holds the traced code, such as that at %#" PRIx64
			    "; give it with --elf",
			    path, trace->first_undecoded);
	else
		import_fail(trace->import,
			    "%s: the trace holds no instruction of %s; it may be empty, or end before a sync point",
			    path,
			    trace->import->options.source < 0 ? "any source" :
								"that source");
}

int import_coresight(struct input *in)
{
	struct import *im = in->import;
	const struct opencsd *ocsd = opencsd_load(im);
	struct source *sources;
	struct trace trace;

	if (!ocsd || snapshot_read(in, &sources) ||
	    (im->options.source >= 0 && pick_source(im, &sources)))
		return -1;
	rec_meta(im->writer, REC_META_SOURCE, "CoreSight snapshot");
	trace_init(&trace, im);
	trace.has_gaps = true;
	trace.has_cycles = all_count_cycles(im, sources);
	for (uint64_t tag = 0; sources && !im->failed; tag++)
		run_pass(ocsd, &trace, &sources, tag);
	check_decoded(&trace, in->path);
	return trace_finish(&trace);
}
