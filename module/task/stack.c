// SPDX-License-Identifier: GPL-2.0
/*
 * Each part of the new stack is put together in a scratch area, and compared with
 * what the reader has. A block that differs becomes a record. If the ring is full,
 * the sample gets no stack, but both sides still agree on what was sent.
 *
 * The work is bounded, whatever the user's memory holds: see the sizes in struct
 * peemu_stack.
 */

#include <linux/bitmap.h>
#include <linux/hash.h>
#include <linux/jiffies.h>
#include <linux/kallsyms.h>
#include <linux/sched.h>
#include <linux/sizes.h>
#include <linux/spinlock.h>
#include <linux/stacktrace.h>
#include <linux/string.h>

#include "stream/memory.h"
#include "task/block.h"
#include "task/stack.h"
#include "task/user.h"

/* A damaged recording has whole stacks again after this many. */
#define CLEAR_INTERVAL 1024

/* The kernel's unwinder starts in our own interrupt, which is less deep than this. */
#define OWN_FRAMES 32

/* So many stacks in a row may end in generated code; see unwind_kernel(). */
#define GENERATED_BURST 4

/* Programs are told apart by a hash of the size of their code. */
#define PROGRAM_BITS 10
#define NR_PROGRAMS BIT(PROGRAM_BITS)

/* No page is smaller, so one translation covers this much. */
#define CHUNK SZ_4K

/**
 * struct peemu_stack_writer - the stacks of one CPU, or the trigger's
 * @observer: hears of the samples
 * @blocks: the stream of the records
 * @sample: the one whose stack is being saved
 * @always_copy: the programs for which frame records are not enough
 * @full: the ring has refused a block of this stack
 * @filling: this stack has found the ring half full, so the reader must be woken
 * @block_flags: for the next record
 * @until_clear: stacks until @sent is cleared
 * @unwind_from: in jiffies; until then the kernel's stack is not unwound
 * @head: scratch
 * @zeros: what lies before @scratch, and fills the first block of an array
 * @scratch: for one array, or for one chunk of the user's memory
 * @trace: scratch, for the kernel's unwinder
 * @sent: what the reader has
 */
struct peemu_stack_writer {
	struct peemu_observer observer;
	struct peemu_stream *blocks;
	const struct peemu_sample *sample;
	unsigned long always_copy[BITS_TO_LONGS(NR_PROGRAMS)];
	bool full, filling;
	u32 block_flags;
	u32 until_clear;
	u64 unwind_from;
	struct peemu_stack_head head __aligned(PEEMU_BLOCK_SIZE);
	u8 zeros[PEEMU_BLOCK_SIZE];
	union {
		u64 kernel[PEEMU_STACK_KERNEL_FRAMES];
		struct peemu_frame frame[PEEMU_STACK_USER_FRAMES];
		u8 chunk[CHUNK];
	} scratch;
	unsigned long trace[OWN_FRAMES + PEEMU_STACK_KERNEL_FRAMES];
	struct peemu_stack sent;
};

static noinline void send_block(struct peemu_stack_writer *writer,
				struct peemu_block *sent,
				const struct peemu_block *block)
{
	struct peemu_stream *blocks = writer->blocks;
	struct peemu_stack_block *record;

	raw_spin_lock(&blocks->lock);
	record = peemu_buffer_open(&blocks->buffer, false);
	if (record) {
		record->header = (struct peemu_header){
			.type = PEEMU_RECORD_STACK,
			.size = sizeof(*record),
			.time_ns = writer->sample->header.time_ns,
		};
		record->period = writer->sample->period;
		record->cpu = writer->sample->cpu;
		record->index = sent - (struct peemu_block *)&writer->sent;
		record->flags = writer->block_flags;
		*(struct peemu_block *)record->data = *block;
		*sent = *block;
		writer->block_flags = 0;
		peemu_buffer_publish(&blocks->buffer);
	} else {
		writer->full = true;
	}
	writer->filling = peemu_buffer_half_full(&blocks->buffer);
	raw_spin_unlock(&blocks->lock);
}

/* Sends what has changed in @size bytes, which are whole blocks. */
static noinline void send_changes(struct peemu_stack_writer *writer, void *sent,
				  const void *now, size_t size)
{
	const void *end = now + size;

	for (; now != end; now += PEEMU_BLOCK_SIZE, sent += PEEMU_BLOCK_SIZE)
		if (!peemu_same_block(sent, now))
			send_block(writer, sent, now);
}

/*
 * The same for an array of @used bytes in the scratch area, which is to end at
 * @sent_end. Its first block is filled up with the zeros that lie before that area.
 */
static void send_array(struct peemu_stack_writer *writer, void *sent_end,
		       size_t used)
{
	size_t size = round_up(used, PEEMU_BLOCK_SIZE);

	send_changes(writer, sent_end - size,
		     writer->zeros + PEEMU_BLOCK_SIZE + used - size, size);
}

/* Whether a 32-bit kernel's @address is in neither the kernel itself nor a module. */
static bool is_generated(struct peemu_stack_writer *writer,
			 unsigned long address)
{
	char *name = (char *)writer->scratch.chunk;

	/* A system call's stack can end with the user's program counter. */
	if (address < TASK_SIZE ||
	    (address >= PAGE_OFFSET && !is_vmalloc_addr((void *)address)))
		return false;
	sprint_symbol_no_offset(name, address);
	return !strchr(name, '[') || strstr(name, "[bpf]") ||
	       strstr(name, "[__builtin");
}

/* Fills writer->trace, and returns its length. */
static unsigned int unwind_kernel(struct peemu_stack_writer *writer)
{
	u64 now = get_jiffies_64();
	unsigned int count = 0;

#ifdef CONFIG_STACKTRACE
	if (time_after_eq64(now, writer->unwind_from))
		count = stack_trace_save(writer->trace,
					 ARRAY_SIZE(writer->trace), 0);
#endif
	/*
	 * The 32-bit unwinder prints a line each time it meets generated code, such as
	 * BPF's, and stops there. So that no console is flooded, we allow that once a
	 * second. A rare bad frame looks the same, so a short burst causes no pause.
	 */
	if (IS_ENABLED(CONFIG_ARM_UNWIND) && count &&
	    is_generated(writer, writer->trace[count - 1]))
		writer->unwind_from = max(writer->unwind_from,
					  now - GENERATED_BURST * HZ) +
				      HZ;
	return count;
}

/* No exported unwinder starts from given registers, so we skip to their PC. */
static noinline void save_kernel(struct peemu_stack_writer *writer,
				 struct pt_regs *regs)
{
	unsigned int total = unwind_kernel(writer);
	struct peemu_stack_head *head = &writer->head;
	unsigned int first = 0, count, i;

	head->kernel_lr = peemu_kernel_lr(regs);
	while (first < total &&
	       writer->trace[first] != instruction_pointer(regs))
		first++;
	if (first == total) {
		head->flags |= PEEMU_STACK_KERNEL_CUT;
		return;
	}
	/* Some kernels give the interrupted PC twice. */
	while (first < total &&
	       writer->trace[first] == instruction_pointer(regs))
		first++;
	count = min_t(unsigned int, total - first, PEEMU_STACK_KERNEL_FRAMES);
	if (count < total - first || total == ARRAY_SIZE(writer->trace))
		head->flags |= PEEMU_STACK_KERNEL_CUT;
	for (i = 0; i < count; i++)
		writer->scratch.kernel[i] = writer->trace[first + i];
	head->nr_kernel = count;
	send_array(writer, writer->sent.kernel + PEEMU_STACK_KERNEL_FRAMES,
		   count * sizeof(u64));
}

/* The highest address from @address on at which a frame record can be read, or 0. */
static unsigned long readable_until(unsigned long address)
{
	unsigned long end = round_up(address + sizeof(struct peemu_frame),
				     CHUNK);

	if (address >= TASK_SIZE - sizeof(struct peemu_frame) ||
	    !peemu_user_page_is_ram(address))
		return 0;
	/* The record may lie across two pages. */
	if (end - address > CHUNK && !peemu_user_page_is_ram(end - 1))
		return 0;
	return end - sizeof(struct peemu_frame);
}

/* Returns true if the chain of frame records ends as it should, with a null pointer. */
static noinline bool save_frames(struct peemu_stack_writer *writer)
{
	struct peemu_frame *first = writer->scratch.frame, *frame = first;
	unsigned long address = writer->head.fp, below = writer->head.sp - 1,
		      last = 0;

	/* Callers are higher up, so a chain cannot loop. */
	while (address > below && frame != first + PEEMU_STACK_USER_FRAMES) {
		if (unlikely(address > last)) {
			last = readable_until(address);
			if (!last)
				break;
		}
		below = address;
		if (!peemu_user_read_frame(frame, &address))
			break;
		frame++;
	}
	writer->head.nr_frames = frame - first;
	send_array(writer, writer->sent.frame + PEEMU_STACK_USER_FRAMES,
		   (void *)frame - (void *)first);
	return frame != first && !address;
}

/*
 * The first thread's stack ends at start_stack. Above another thread's stack, the C
 * library keeps its descriptor, with its ID, and then its thread-local data.
 */
static unsigned long stack_top(unsigned long sp)
{
	unsigned long start = current->mm->start_stack - sp;
	unsigned long id = (unsigned long)current->clear_child_tid - sp;
	unsigned long data = peemu_user_thread_pointer() - sp;

	/* An end that is below @sp has wrapped around to a large distance. */
	return sp + min(min3(start, id, data), TASK_SIZE - sp);
}

static bool read_chunk(struct peemu_stack_writer *writer, unsigned long at,
		       size_t size)
{
	/* copy_from_user_nofault() takes a lock here on some kernels. */
	return peemu_user_page_is_ram(at) &&
	       !raw_copy_from_user(writer->scratch.chunk, (void __user *)at,
				   size);
}

static void save_memory(struct peemu_stack_writer *writer, unsigned long top)
{
	unsigned long sp = writer->head.sp,
		      at = round_down(sp, PEEMU_BLOCK_SIZE);
	unsigned long length = round_up(top, PEEMU_BLOCK_SIZE) - at;
	size_t size;

	top = at + min_t(unsigned long, length, PEEMU_STACK_MEMORY);
	for (; at < top && !writer->full; at += size) {
		size = min(top - at, CHUNK - at % CHUNK);
		/*
		 * A large array may have pages that were never used, so go on after a
		 * missing page. That is only safe if we know where the stack ends.
		 */
		if (read_chunk(writer, at, size))
			writer->head.size = at + size - sp;
		else if (length <= PEEMU_STACK_MEMORY)
			memset(writer->scratch.chunk, 0, size);
		else
			break;
		send_changes(writer,
			     writer->sent.memory + at % PEEMU_STACK_MEMORY,
			     writer->scratch.chunk, size);
	}
}

static void save_user(struct peemu_stack_writer *writer, struct pt_regs *regs)
{
	struct peemu_stack_head *head = &writer->head;
	const struct mm_struct *mm = current->mm;
	bool whole = false;

	head->flags |= PEEMU_STACK_USER;
	if (peemu_is_32bit(regs))
		head->flags |= PEEMU_STACK_32BIT;
	if (peemu_is_thumb(regs))
		head->flags |= PEEMU_STACK_THUMB;
	peemu_user_registers(head, regs);
	if (head->sp >= TASK_SIZE)
		return;

	pagefault_disable();
	if (!peemu_is_32bit(regs))
		whole = save_frames(writer);
	/* The innermost functions may have made no frame record, so copy their frames. */
	if (!whole ||
	    test_bit(hash_32(mm->end_code - mm->start_code, PROGRAM_BITS),
		     writer->always_copy))
		save_memory(writer, stack_top(head->sp));
	else if (head->fp > head->sp)
		save_memory(writer, head->fp);
	pagefault_enable();
}

/* The registers with which the current thread entered the kernel, or NULL. */
static struct pt_regs *user_registers(void)
{
	struct pt_regs *regs = task_pt_regs(current);

	/* In an exec, the memory may be the new program's before the registers are. */
	if (!current->mm || current->flags & (PF_KTHREAD | PF_IO_WORKER) ||
	    current->in_execve)
		return NULL;
	return user_mode(regs) && instruction_pointer(regs) ? regs : NULL;
}

static __always_inline void begin_stack(struct peemu_stack_writer *writer,
					const struct peemu_sample *sample)
{
	writer->sample = sample;
	writer->full = false;
	writer->filling = false;
	writer->head = (struct peemu_stack_head){};
	if (writer->until_clear--)
		return;
	writer->until_clear = CLEAR_INTERVAL - 1;
	writer->block_flags = PEEMU_BLOCK_CLEAR;
	memset(&writer->sent, 0, sizeof(writer->sent));
}

static __always_inline void save_parts(struct peemu_stack_writer *writer,
				       struct pt_regs *regs)
{
	if (!user_mode(regs)) {
		save_kernel(writer, regs);
		regs = user_registers();
		if (!regs)
			return;
		writer->head.pc = instruction_pointer(regs);
	}
	save_user(writer, regs);
}

static __always_inline void end_stack(struct peemu_stack_writer *writer)
{
	struct peemu_block *sent = (void *)&writer->sent.head,
			   *head = (void *)&writer->head;

	/* A clear must reach the reader, even if the head is all zeros. */
	if (writer->block_flags || !peemu_same_block(sent, head))
		send_block(writer, sent, head);
	if (!writer->full)
		peemu_sample_location(writer->sample)->flags |=
			PEEMU_LOCATION_STACK;
}

static void on_sample(struct peemu_observer *observer,
		      const struct peemu_sample *sample)
{
	struct peemu_stack_writer *writer =
		container_of(observer, struct peemu_stack_writer, observer);
	const struct peemu_location *location = peemu_sample_location(sample);

	/* An idle CPU's stack tells nothing, and saving it would cost power. */
	if (!location->pc ||
	    (!sample->pid && !(location->flags & PEEMU_LOCATION_SOFTIRQ)))
		return;
	begin_stack(writer, sample);
	save_parts(writer, get_irq_regs());
	end_stack(writer);
	if (writer->filling)
		peemu_wake(writer->blocks->source->wakeup);
}

unsigned long peemu_stack_save_whole(struct peemu_stack_writer *writer,
				     const struct peemu_sample *sample,
				     unsigned long culprit)
{
	const struct peemu_location *location = peemu_sample_location(sample);
	struct pt_regs *regs = get_irq_regs();

	if (!location->pc)
		return 0;
	writer->until_clear = 0;
	begin_stack(writer, sample);
	if (!(location->flags & PEEMU_LOCATION_HANDLER))
		save_parts(writer, regs);
	if (!culprit && !user_mode(regs))
		culprit = profile_pc(regs);
	writer->head.culprit = culprit;
	end_stack(writer);
	return writer->head.culprit;
}

void peemu_stack_always_copy(struct peemu_stack_writer *writer, u32 code_size)
{
	if (code_size)
		set_bit(hash_32(code_size, PROGRAM_BITS), writer->always_copy);
	else
		bitmap_fill(writer->always_copy, NR_PROGRAMS);
}

struct peemu_stack_writer *
peemu_stack_writer_create(struct peemu_stream *blocks,
			  struct peemu_stream *samples)
{
	struct peemu_stack_writer *writer = peemu_memory_alloc(sizeof(*writer));

	if (!writer)
		return NULL;
	writer->blocks = blocks;
	/* One stack can afford the copy, and no tool is there to ask for it. */
	if (!samples)
		peemu_stack_always_copy(writer, 0);
	writer->observer.sample = on_sample;
	if (samples)
		peemu_stream_observe(samples, &writer->observer, false);
	return writer;
}

void peemu_stack_writer_destroy(struct peemu_stack_writer *writer)
{
	peemu_memory_free(writer, sizeof(*writer));
}
