// SPDX-License-Identifier: GPL-2.0
/*
 * Tries the DDR counters on known traffic. A driver may accept an event and count
 * nothing, as Rockchip's does on memory whose burst length it does not know.
 */
#include <linux/delay.h>
#include <linux/gfp.h>
#include <linux/ktime.h>
#include <linux/mm.h>
#include <linux/smp.h>
#include <linux/vmalloc.h>

#include "ddr/driver.h"

/* Each access makes at least one count. This leaves a wide margin. */
#define TRIAL_LEAST (PEEMU_DDR_TRIAL_BYTES / PEEMU_DDR_STRIDE / 8)

/* Working counters pass the first round, which does not wait. */
#define TRIAL_ROUNDS 4
#define TRIAL_WAIT_US 5000

noinline void peemu_ddr_make_traffic(void *memory, size_t size)
{
	u32 *word;

	for (word = memory; (void *)word < memory + size;
	     word += PEEMU_DDR_STRIDE / sizeof(*word))
		WRITE_ONCE(*word, READ_ONCE(*word));
	/* The writes must arrive before the counters are read. */
	mb();
}

static void read_here(void *ddr)
{
	peemu_ddr_read(ddr, ktime_get_ns());
}

/*
 * Traffic is summed, since the pages may all lie behind one controller. The
 * others can be judged only by their clock, where they count it.
 */
static bool saw_traffic(const struct peemu_ddr *ddr,
			const struct peemu_ddr_reading *before)
{
	unsigned int known = peemu_ddr_known_values(ddr), i, unit;
	u64 count, sum;

	for (i = 0; i < ddr->info.nr_values; i++) {
		sum = 0;
		for (unit = 0; unit < ddr->info.units; unit++) {
			count = ddr->reading.total[unit][i] -
				before->total[unit][i];
			if (i == ddr->config.nr_events && !count)
				return false;
			sum += count;
		}
		if (known & BIT(i) && sum < TRIAL_LEAST)
			return false;
	}
	return true;
}

/* Each round starts afresh, in case another user of the counters spoilt one. */
static int run_rounds(struct peemu_ddr *ddr, unsigned int cpu, void *memory)
{
	const struct peemu_ddr_reading before = ddr->reading;
	int round, reader, err = -ENODATA;

	for (round = 0; round < TRIAL_ROUNDS && err == -ENODATA; round++) {
		reader = ddr->driver->start(ddr, cpu);
		if (reader < 0) {
			err = reader;
			break;
		}
		peemu_ddr_make_traffic(memory, PEEMU_DDR_TRIAL_BYTES);
		if (round)
			usleep_range(round * TRIAL_WAIT_US,
				     round * TRIAL_WAIT_US + 100);
		err = smp_call_function_single(reader, read_here, ddr, 1);
		ddr->driver->stop(ddr);
		if (!err && !saw_traffic(ddr, &before))
			err = -ENODATA;
	}
	ddr->reading = before;
	return err;
}

/* The contents do not matter, so it is harmless that the kernel caches the pages too. */
int peemu_ddr_memory_get(struct peemu_ddr_memory *memory, size_t size)
{
	struct page *page;

	while (memory->nr_pages < DIV_ROUND_UP(size, PAGE_SIZE)) {
		page = alloc_page(GFP_KERNEL | __GFP_NORETRY | __GFP_NOWARN);
		if (!page)
			return -ENOMEM;
		memory->pages[memory->nr_pages++] = page;
	}
	memory->address = vmap(memory->pages, memory->nr_pages, VM_MAP,
			       pgprot_noncached(PAGE_KERNEL));
	return memory->address ? 0 : -ENOMEM;
}

void peemu_ddr_memory_put(struct peemu_ddr_memory *memory)
{
	if (memory->address)
		vunmap(memory->address);
	while (memory->nr_pages)
		__free_page(memory->pages[--memory->nr_pages]);
}

int peemu_ddr_prove(struct peemu_ddr *ddr, unsigned int cpu)
{
	struct peemu_ddr_memory memory = {};
	int err = peemu_ddr_memory_get(&memory, PEEMU_DDR_TRIAL_BYTES);

	if (!err)
		err = run_rounds(ddr, cpu, memory.address);
	peemu_ddr_memory_put(&memory);
	return err;
}
