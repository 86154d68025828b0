// SPDX-License-Identifier: GPL-2.0
/*
 * Runs OpenCSD over a buffer. Some damaged packets crash it, so it runs in a
 * child process, which sends the decoded elements through a pipe.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "report/import/coresight/coresight.h"
#include "report/util/order.h"
#include "report/util/progress.h"

#define FRAME_SIZE 16
#define DSTREAM_BLOCK 512
#define DSTREAM_FOOTER 8
/* If damage stops the decoder, the rest of a chunk of this size is lost. */
#define CHUNK_SIZE 4096
/* OCSD_MEM_SPACE_ANY of older headers leaves out the Realm and Root spaces. */
#define ALL_SPACES 0xff

/* With stdio's own 4 KiB, the two processes would switch too often. */
static char pipe_buffer[65536];

struct pipe_message {
	ocsd_generic_trace_elem element;
	ocsd_trc_index_t packet;
	uint8_t id;
};

/* In shared memory, so that the parent can read it after a crash too. */
struct decode_result {
	const char *path; /* the current file; allocated before the fork */
	uint64_t offset; /* of the current chunk */
	uint64_t damaged;
	char damage[IMPORT_ERROR_LEN]; /* where the first is */

	bool finished;
	bool failed;
	char error[IMPORT_ERROR_LEN];
};

struct decode_child {
	const struct decode_pass *pass;
	struct decode_result *result;
	FILE *pipe;
	struct input *in; /* while one is open */
	dcd_tree_handle_t tree;
	ocsd_trc_index_t fed; /* OpenCSD's offset, which must not jump */
};

/* @index has only 32 bits, so it is taken relative to the input's offset. */
static void note_damage(struct decode_child *child, ocsd_trc_index_t index)
{
	struct decode_result *result = child->result;
	const struct input *in = child->in;

	if (in && !result->damaged++)
		snprintf(result->damage, sizeof(result->damage),
			 "%s: offset %" PRIu64, in->path,
			 in->offset + (int32_t)(index - child->fed));
}

/* Ends the child. After a failure, call it before the decoder can crash. */
static _Noreturn void finish(struct decode_child *child)
{
	const struct import *im = child->pass->import;
	struct decode_result *result = child->result;

	progress_clear();
	result->failed = im->failed;
	memcpy(result->error, im->error, sizeof(result->error));
	result->finished = !fflush(child->pipe);
	_exit(EXIT_SUCCESS);
}

static bool is_damage(const ocsd_generic_trace_elem *element)
{
	/* The PTM decoder always gives UNSYNC_UNKNOWN. */
	return element->elem_type == OCSD_GEN_TRC_ELEM_NO_SYNC &&
	       (element->unsync_eot_info == UNSYNC_BAD_PACKET ||
		element->unsync_eot_info == UNSYNC_UNKNOWN);
}

static ocsd_datapath_resp_t send_element(const void *context,
					 const ocsd_trc_index_t index,
					 const uint8_t id,
					 const ocsd_generic_trace_elem *element)
{
	struct decode_child *child = (struct decode_child *)context;
	const struct decode_pass *pass = child->pass;
	struct pipe_message message = { *element, index, id % TRACE_IDS };

	if (pass->first->format == BUFFER_SINGLE)
		message.id = pass->first->id;
	if (is_damage(element))
		note_damage(child, index);
	if (!pass->decoders[message.id])
		return OCSD_RESP_CONT;
	if (!fwrite_unlocked(&message, sizeof(message), 1, child->pipe))
		_exit(EXIT_FAILURE);
	return OCSD_RESP_CONT;
}

/* The context of one source's packets. */
struct packet_monitor {
	struct decode_child *child;
	struct errata *errata;
};

static void watch_packet(const void *context, const ocsd_datapath_op_t op,
			 const ocsd_trc_index_t index __maybe_unused,
			 const void *packet, const uint32_t size,
			 const uint8_t *bytes)
{
	const struct packet_monitor *monitor = context;

	if (op == OCSD_OP_DATA && size)
		errata_check_packet(monitor->errata, packet, bytes[0]);
	if (monitor->errata->import->failed)
		finish(monitor->child);
}

static uint32_t read_memory(const void *context, const ocsd_vaddr_t address,
			    const ocsd_mem_space_acc_t space,
			    const uint32_t wanted, uint8_t *to)
{
	const struct decode_child *child = context;
	uint64_t size;
	const uint8_t *bytes = image_find(child->pass->first->images, address,
					  space, &size);

	if (!bytes)
		return 0;
	size = MIN(size, wanted);
	memcpy(to, bytes, size);
	/* The decoder needs four bytes, even for a last 16-bit instruction. */
	if (size == 2 && wanted >= 4) {
		memset(to + size, 0, 2);
		size += 2;
	}
	return size;
}

/* Decodes the next @size bytes of the input, and skips past them. */
static void feed(struct decode_child *child, struct input *in,
		 const char *bytes, uint32_t size)
{
	const struct opencsd *ocsd = child->pass->ocsd;
	const uint8_t *data = (const uint8_t *)bytes;
	uint32_t done = 0;

	child->result->offset = in->offset;
	while (done < size) {
		ocsd_datapath_resp_t response;
		uint32_t used = 0;

		response = ocsd->dt_process_data(child->tree, OCSD_OP_DATA,
						 child->fed, size - done,
						 data + done, &used);
		used = MIN(used, size - done);
		input_skip(in, used);
		child->fed += used;
		done += used;
		if (OCSD_DATA_RESP_IS_FATAL(response) || !used) {
			note_damage(child, child->fed);
			ocsd->dt_process_data(child->tree, OCSD_OP_RESET, 0, 0,
					      NULL, NULL);
			break;
		}
	}
	input_skip(in, size - done);
}

static void decode_file(struct decode_child *child, struct input *in)
{
	enum buffer_format format = child->pass->first->format;
	size_t unit = format == BUFFER_DSTREAM ? DSTREAM_BLOCK :
		      format == BUFFER_FRAMES  ? FRAME_SIZE :
						 1;
	const char *bytes;
	size_t size;

	while ((size = input_peek(in, &bytes))) {
		if (size < unit) {
			import_fail(in->import,
				    "%s: offset %" PRIu64
				    ": the file ends %zu %s into a frame of %zu; copy it again, or cut it there",
				    in->path, in->offset, size,
				    plural(size, "byte", "bytes"), unit);
		} else if (format == BUFFER_DSTREAM) {
			feed(child, in, bytes, DSTREAM_BLOCK - DSTREAM_FOOTER);
			input_skip(in, DSTREAM_FOOTER);
		} else {
			feed(child, in, bytes,
			     size < CHUNK_SIZE ? size - size % unit :
						 CHUNK_SIZE);
		}
	}
}

static void decode_buffer(struct decode_child *child)
{
	const struct decode_pass *pass = child->pass;
	struct import *im = pass->import;

	for (size_t i = 0; i < pass->first->nr_paths && !im->failed; i++) {
		const char *path = pass->first->paths[i];
		struct input in;

		child->result->path = path;
		child->in = &in;
		if (!input_open(&in, im, path, NULL))
			decode_file(child, &in);
		child->in = NULL;
		input_close(&in);
	}
	if (!im->failed)
		pass->ocsd->dt_process_data(child->tree, OCSD_OP_EOT, 0, 0,
					    NULL, NULL);
}

static int create_decoder(struct decode_child *child, struct decoder *decoder)
{
	const struct opencsd *ocsd = child->pass->ocsd;
	const struct trace_source *source = decoder->source;
	struct import *im = child->pass->import;
	struct packet_monitor *monitor = import_keep(im, sizeof(*monitor));
	unsigned char id;

	if (ocsd->dt_create_decoder(child->tree, source->decoder,
				    OCSD_CREATE_FLG_FULL_DECODER,
				    &source->config, &id))
		return import_fail(im,
				   "%s: OpenCSD cannot decode a source with these registers; --source picks another",
				   source->path);
	*monitor = (struct packet_monitor){ child, &decoder->errata };
	if (counts_many_ranges(source) &&
	    ocsd->dt_attach_packet_callback(child->tree, id,
					    OCSD_C_API_CB_PKT_MON, watch_packet,
					    monitor))
		return import_fail(im, "OpenCSD cannot start");
	return 0;
}

static int create_tree(struct decode_child *child)
{
	static const uint32_t flags[] = {
		[BUFFER_FRAMES] = OCSD_DFRMTR_FRAME_MEM_ALIGN |
				  OCSD_DFRMTR_RESET_ON_4X_FSYNC,
		[BUFFER_DSTREAM] = OCSD_DFRMTR_HAS_FSYNCS,
		[BUFFER_SINGLE] = 0,
	};
	const struct decode_pass *pass = child->pass;
	const struct opencsd *ocsd = pass->ocsd;
	enum buffer_format format = pass->first->format;

	child->tree =
		ocsd->create_dcd_tree(format == BUFFER_SINGLE ?
					      OCSD_TRC_SRC_SINGLE :
					      OCSD_TRC_SRC_FRAME_FORMATTED,
				      flags[format]);
	if (!child->tree)
		return import_fail(pass->import, "OpenCSD cannot start");
	for (int id = 0; id < TRACE_IDS; id++) {
		if (pass->decoders[id] &&
		    create_decoder(child, pass->decoders[id]))
			return -1;
	}
	if (ocsd->dt_add_callback_mem_acc(child->tree, 0, UINT64_MAX,
					  ALL_SPACES, read_memory, child) ||
	    ocsd->dt_set_gen_elem_outfn(child->tree, send_element, child))
		return import_fail(pass->import, "OpenCSD cannot start");
	return 0;
}

static _Noreturn void run_child(const struct decode_pass *pass,
				struct decode_result *result, int fd)
{
	struct decode_child child = { .pass = pass,
				      .result = result,
				      .pipe = fdopen(fd, "w") };

	if (!child.pipe)
		_exit(EXIT_FAILURE);
	setbuffer(child.pipe, pipe_buffer, sizeof(pipe_buffer));
	/* The parent reports a crash, so it needs no core file. */
	setrlimit(RLIMIT_CORE, &(struct rlimit){});
	if (!create_tree(&child))
		decode_buffer(&child);
	finish(&child);
}

static void receive(const struct decode_pass *pass, int fd)
{
	FILE *pipe = fdopen(fd, "r");
	struct pipe_message message;

	if (!pipe)
		out_of_memory();
	setbuffer(pipe, pipe_buffer, sizeof(pipe_buffer));
	while (!pass->import->failed &&
	       fread_unlocked(&message, sizeof(message), 1, pipe)) {
		struct decoder *decoder =
			pass->decoders[message.id % TRACE_IDS];

		if (!decoder)
			continue;
		if (counts_many_ranges(decoder->source))
			errata_check_element(&decoder->errata, &message.element,
					     message.packet);
		decoder_take(decoder, &message.element);
	}
	fclose(pipe);
}

static void tell_result(struct import *im, const struct decode_result *result)
{
	if (im->failed)
		return;
	if (result->failed)
		import_fail(im, "%s", result->error);
	else if (!result->finished)
		import_fail(im,
			    "%s: offset %" PRIu64
			    ": the decoder crashed within the next %d bytes, which are likely damaged; cut the file there, or try a newer OpenCSD",
			    result->path, result->offset, CHUNK_SIZE);
	else if (result->damaged)
		import_mark(im, REC_META_INCOMPLETE,
			    "%s: a damaged packet (%" PRIu64
			    " in all); each costs the trace up to its next sync point",
			    result->damage, result->damaged);
}

/* Returns 0, or a negative errno if the child cannot start. */
static int decode_in_child(const struct decode_pass *pass,
			   struct decode_result *result)
{
	int ends[2], err;
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC))
		return -errno;
	pid = fork();
	err = -errno;
	if (!pid) {
		close(ends[0]);
		run_child(pass, result, ends[1]);
	}
	close(ends[1]);
	if (pid < 0) {
		close(ends[0]);
		return err;
	}
	receive(pass, ends[0]);
	if (pass->import->failed)
		kill(pid, SIGKILL);
	TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
	tell_result(pass->import, result);
	return 0;
}

void pass_decode(const struct decode_pass *pass)
{
	struct decode_result *result = mmap(NULL, sizeof(*result),
					    PROT_READ | PROT_WRITE,
					    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int err;

	if (result == MAP_FAILED)
		out_of_memory();
	result->path = pass->first->paths[0];
	err = decode_in_child(pass, result);
	if (err)
		import_fail(pass->import,
			    "cannot start the decoder's process: %s",
			    strerror(-err));
	munmap(result, sizeof(*result));
}
