// SPDX-License-Identifier: GPL-2.0
/* The bus masters, whose accesses all the modelled controllers count. */
#include <linux/kernel.h>
#include <linux/ktime.h>
#include <linux/math64.h>

#include "sim.h"

#define NR_MASTERS 16
#define MASTER_CPU 0x00
#define MASTER_DMA 0x18

/* Keeps its remainder, so the total does not depend on when it is read. */
struct flow {
	u64 total;
	u32 per_second;
	u32 rest;
};

struct master {
	u8 id;
	struct flow reads;
	struct flow writes;
};

static struct master masters[NR_MASTERS] = {
	{ MASTER_CPU, { .per_second = 3000000 }, { .per_second = 1000000 } },
	{ MASTER_DMA, { .per_second = 1000000 }, { .per_second = 1000000 } },
};

static unsigned int nr_masters = 2;
static struct flow clock = { .per_second = 200000000 };
static u64 last_ns;
/* The reads, and as many writes, that peemuperf's own trials have made. */
static u64 trial_accesses;

static u8 cpu_master = MASTER_CPU;
module_param(cpu_master, byte, 0600);
MODULE_PARM_DESC(cpu_master, "MASTER: the CPU's, whose traffic a trial makes");

static unsigned int unused;
module_param(unused, uint, 0600);
MODULE_PARM_DESC(unused, "MASK: controllers that carry no traffic");

static unsigned int unclocked;
module_param(unclocked, uint, 0600);
MODULE_PARM_DESC(unclocked, "MASK: controllers that count nothing at all");

void sim_traffic_from_cpu(unsigned int accesses)
{
	trial_accesses += accesses;
}

static void flow_for(struct flow *flow, u64 seconds, u32 ns)
{
	u64 part = (u64)flow->per_second * ns + flow->rest;

	flow->rest = do_div(part, NSEC_PER_SEC);
	flow->total += seconds * flow->per_second + part;
}

void sim_traffic_advance(void)
{
	u64 now = ktime_get_mono_fast_ns(), seconds = now - last_ns;
	unsigned int i;
	u32 ns;

	if (now <= last_ns)
		return;
	if (last_ns) {
		ns = do_div(seconds, NSEC_PER_SEC);
		flow_for(&clock, seconds, ns);
		for (i = 0; i < nr_masters; i++) {
			flow_for(&masters[i].reads, seconds, ns);
			flow_for(&masters[i].writes, seconds, ns);
		}
	}
	last_ns = now;
}

/* Each unit has its own share, so that no sum comes out right by accident. */
struct sim_counts sim_traffic_matching(unsigned int unit, u16 id, u16 mask)
{
	struct sim_counts counts = { .cycles = clock.total };
	unsigned int i;

	if (unclocked & BIT(unit))
		return (struct sim_counts){};
	if (unused & BIT(unit))
		return counts;
	if (!((id ^ cpu_master) & ~mask)) {
		counts.reads = trial_accesses;
		counts.writes = trial_accesses;
	}
	for (i = 0; i < nr_masters; i++) {
		if ((id ^ masters[i].id) & ~mask)
			continue;
		counts.reads += masters[i].reads.total * (unit + 1);
		counts.writes += masters[i].writes.total * (unit + 1);
	}
	return counts;
}

struct sim_counts sim_traffic_of(unsigned int unit, int master)
{
	return sim_traffic_matching(unit, master,
				    master == SIM_ALL_MASTERS ? U16_MAX : 0);
}

static struct master *find_master(u8 id)
{
	unsigned int i;

	for (i = 0; i < nr_masters; i++)
		if (masters[i].id == id)
			return &masters[i];
	if (nr_masters == NR_MASTERS)
		return NULL;
	masters[nr_masters].id = id;
	return &masters[nr_masters++];
}

static int change_master(const char *text, bool burst)
{
	struct master *master;
	unsigned long flags;
	u32 reads, writes;
	int id;

	if (sscanf(text, "%i %u %u", &id, &reads, &writes) != 3 || id < 0 ||
	    id > U8_MAX)
		return -EINVAL;

	raw_spin_lock_irqsave(&sim_lock, flags);
	sim_traffic_advance();
	master = find_master(id);
	if (master && burst) {
		master->reads.total += reads;
		master->writes.total += writes;
	} else if (master) {
		master->reads.per_second = reads;
		master->writes.per_second = writes;
	}
	sim_windows_update();
	raw_spin_unlock_irqrestore(&sim_lock, flags);
	return master ? 0 : -ENOSPC;
}

static int set_rate(const char *text, const struct kernel_param *kp)
{
	return change_master(text, false);
}

static const struct kernel_param_ops rate_ops = { .set = set_rate };
module_param_cb(rate, &rate_ops, NULL, 0200);
MODULE_PARM_DESC(rate, "MASTER READS WRITES: accesses a second");

static int set_burst(const char *text, const struct kernel_param *kp)
{
	return change_master(text, true);
}

static const struct kernel_param_ops burst_ops = { .set = set_burst };
module_param_cb(burst, &burst_ops, NULL, 0200);
MODULE_PARM_DESC(burst, "MASTER READS WRITES: accesses made at once");

static int get_totals(char *buffer, const struct kernel_param *kp)
{
	struct sim_counts counts;
	unsigned long flags;

	raw_spin_lock_irqsave(&sim_lock, flags);
	sim_traffic_advance();
	counts = sim_traffic_of(0, SIM_ALL_MASTERS);
	counts.reads -= trial_accesses;
	counts.writes -= trial_accesses;
	raw_spin_unlock_irqrestore(&sim_lock, flags);
	return sprintf(buffer, "%llu %llu %llu\n", counts.reads, counts.writes,
		       counts.cycles);
}

static const struct kernel_param_ops totals_ops = { .get = get_totals };
module_param_cb(totals, &totals_ops, NULL, 0444);
MODULE_PARM_DESC(totals,
		 "READS WRITES CYCLES of the first controller, less trials");
