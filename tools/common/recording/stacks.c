// SPDX-License-Identifier: GPL-2.0
/* Packs the module's stack blocks into parts of their own. */
#include <errno.h>
#include <string.h>

#include "common/recording/writer.h"

int rec_put_stack_block(struct rec_writer *w,
			const struct peemu_stack_block *block)
{
	struct rec_stack_block *to;

	if (block->header.size != sizeof(*block) ||
	    block->cpu >= REC_MAX_CPUS ||
	    block->index >= sizeof(struct peemu_stack) / PEEMU_BLOCK_SIZE)
		return -EPROTO;
	if (rec_make_room(w, &w->stacks, sizeof(*to)))
		return w->error;
	to = rec_pending_tail(&w->stacks);
	to->period = block->period;
	to->cpu = block->cpu;
	to->index = block->index |
		    (block->flags & PEEMU_BLOCK_CLEAR ? REC_BLOCK_CLEAR : 0);
	memcpy(to->data, block->data, sizeof(to->data));
	w->stacks.used += sizeof(*to);
	return 0;
}
