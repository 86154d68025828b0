/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of ddr-sim.ko share. */
#ifndef DDR_SIM_H
#define DDR_SIM_H

#include <linux/moduleparam.h>
#include <linux/spinlock.h>
#include <linux/types.h>

#define SIM_ALL_MASTERS (-1)

/* Clocks for which one access keeps the memory bus busy. */
#define SIM_BUSY_PER_ACCESS 4

/* Totals since the model was loaded. */
struct sim_counts {
	u64 reads;
	u64 writes;
	u64 cycles;
};

/* Guards the traffic and the registers, in any context. */
extern raw_spinlock_t sim_lock;

/* These five need sim_lock. */
void sim_traffic_from_cpu(unsigned int accesses);
void sim_traffic_advance(void);
struct sim_counts sim_traffic_of(unsigned int unit, int master);
/* Of the masters that match @id in the bits that are clear in @mask. */
struct sim_counts sim_traffic_matching(unsigned int unit, u16 id, u16 mask);
void sim_windows_update(void);

/* Brings the traffic and the registers up to the present. */
void sim_sync(void);

int sim_windows_init(void);
void sim_windows_exit(void);
/* What a loss of power does to the control registers. */
void sim_windows_reset(void);

int sim_pmus_init(void);
void sim_pmus_exit(void);

void sim_tree_exit(void);

#endif /* DDR_SIM_H */
