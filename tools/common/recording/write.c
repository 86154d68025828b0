// SPDX-License-Identifier: GPL-2.0
/* Writes a recording's parts to a file or a pipe. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "common/recording/writer.h"

/* From this size on, a system call costs less than a copy. */
#define DIRECT_SIZE (16U << 10)

/* Write the buffer, then @body. */
static int write_out(struct rec_writer *w, const void *body, size_t size)
{
	struct iovec iov[] = { { w->buffer, w->used }, { (void *)body, size } };

	w->written += w->used + size;
	w->used = 0;
	while (!w->error && (iov[0].iov_len || iov[1].iov_len)) {
		ssize_t done = writev(w->fd, iov, 2);

		if (done < 0 && errno != EINTR)
			w->error = -errno;
		for (int i = 0; i < 2 && done > 0; i++) {
			size_t step = iov[i].iov_len;

			if (step > (size_t)done)
				step = done;
			iov[i].iov_base = (char *)iov[i].iov_base + step;
			iov[i].iov_len -= step;
			done -= step;
		}
	}
	return w->error;
}

/* Pads @part and sets its magic and sum, over the @here bytes that follow it. */
static void finish_part(const struct rec_writer *w, struct rec_part *part,
			uint64_t offset, size_t here)
{
	memset((char *)(part + 1) + here, 0, REC_ALIGN(here) - here);
	part->magic = REC_PART_MAGIC;
	part->sum = rec_sum(rec_sum_start(w->id, offset, part), part + 1,
			    REC_ALIGN(here));
}

static void finish_samples(struct rec_writer *w)
{
	struct rec_part *part;

	if (!w->samples)
		return;
	part = (void *)((char *)w->buffer + (w->samples - w->written));
	part->type = REC_SAMPLES;
	part->size = (char *)rec_tail(w) - (char *)(part + 1);
	finish_part(w, part, w->samples, part->size);
	w->used = REC_ALIGN(w->used);
	w->samples = 0;
}

static void append(void *to, size_t offset, const void *data, size_t size)
{
	if (size)
		memcpy((char *)to + offset, data, size);
}

int rec_write(struct rec_writer *w, unsigned int type, const void *head,
	      size_t head_size, const void *body, size_t body_size)
{
	size_t size = head_size + body_size, here = size, room;
	struct rec_part *part, *large = NULL;

	if (!w->error && size > REC_MAX_PART)
		w->error = -EMSGSIZE;
	if (w->error)
		return w->error;
	finish_samples(w);
	if (body_size >= DIRECT_SIZE && head_size < DIRECT_SIZE &&
	    !(((uintptr_t)body | head_size | body_size) % 8))
		here = head_size;
	room = sizeof(*part) + REC_ALIGN(here);
	if (room > REC_BUFFER_SIZE - w->used)
		write_out(w, NULL, 0);
	part = rec_tail(w);
	if (room > REC_BUFFER_SIZE) {
		large = malloc(room);
		if (!large)
			return w->error = -ENOMEM;
		part = large;
	}
	part->type = type;
	part->size = size;
	append(part + 1, 0, head, head_size);
	append(part + 1, head_size, body, here - head_size);
	finish_part(w, part, rec_size(w), here);
	if (large) {
		write_out(w, large, room);
		free(large);
		return w->error;
	}
	w->used += room;
	if (here == size)
		return w->error;
	part->sum = rec_sum(part->sum, body, body_size);
	return write_out(w, body, body_size);
}

static void write_pending(struct rec_writer *w, unsigned int type,
			  struct rec_pending *pending)
{
	if (pending->used)
		rec_write(w, type, NULL, 0, pending->data, pending->used);
	pending->used = 0;
}

int rec_write_pending(struct rec_writer *w)
{
	write_pending(w, REC_THREADS, &w->counts);
	write_pending(w, REC_CPU_SWITCHES, &w->switches);
	write_pending(w, REC_STACKS, &w->stacks);
	return w->error;
}

int rec_write_text(struct rec_writer *w, unsigned int type, const void *head,
		   size_t head_size, const char *text)
{
	return rec_write(w, type, head, head_size, text, strlen(text) + 1);
}

int rec_meta(struct rec_writer *w, const char *key, const char *value)
{
	return rec_write_text(w, REC_META, key, strlen(key) + 1, value);
}

int rec_meta_system(struct rec_writer *w)
{
	int fd = open("/sys/firmware/devicetree/base/model",
		      O_RDONLY | O_CLOEXEC);
	struct utsname system;
	char model[128] = "";

	if (fd >= 0) {
		if (read(fd, model, sizeof(model) - 1) > 0)
			rec_meta(w, REC_META_BOARD, model);
		close(fd);
	}
	if (uname(&system))
		return -errno;
	rec_meta(w, REC_META_KERNEL, system.release);
	return rec_meta(w, REC_META_MACHINE, system.machine);
}

int rec_flush(struct rec_writer *w)
{
	rec_write_pending(w);
	finish_samples(w);
	return write_out(w, NULL, 0);
}

int rec_sync(struct rec_writer *w)
{
	/* A pipe, a socket or a terminal has nothing to sync. */
	if (!rec_flush(w) && fdatasync(w->fd) && errno != EINVAL)
		w->error = -errno;
	return w->error;
}

uint64_t rec_size(const struct rec_writer *w)
{
	return w->written + w->used;
}

struct rec_writer *rec_create_fd(int fd)
{
	struct rec_file file = { .version = REC_VERSION };
	struct rec_writer *w = calloc(1, sizeof(*w));
	struct timespec now;

	if (!w)
		return NULL;
	/* getrandom() may block in early boot, and this need not be secret. */
	clock_gettime(CLOCK_REALTIME, &now);
	file.id = now.tv_sec * 1000000000ULL + now.tv_nsec + getpid();
	memcpy(file.magic, REC_MAGIC, sizeof(file.magic));
	memcpy(w->buffer, &file, sizeof(file));
	w->used = sizeof(file);
	w->id = file.id;
	w->fd = fd;
	return w;
}

void rec_abandon(struct rec_writer *w)
{
	if (!w)
		return;
	close(w->fd);
	free(w->last);
	free(w->kept);
	free(w->threads);
	free(w);
}

int rec_close(struct rec_writer *w)
{
	int ret;

	rec_write_pending(w);
	rec_write(w, REC_END, NULL, 0, NULL, 0);
	ret = rec_sync(w);
	rec_abandon(w);
	return ret;
}
