/* SPDX-License-Identifier: GPL-2.0 */
/* Attaches to tracepoints that the kernel does not export. */
#ifndef PEEMU_PROBES_H
#define PEEMU_PROBES_H

/* A list of these ends with one of zeros. */
struct peemu_probe {
	const char *tracepoint;
	void *function;
};

/*
 * Adds all @probes or none. Returns -ENOENT if the kernel lacks a tracepoint. These
 * take the hotplug lock, so they must not be called under peemu_lock().
 */
int peemu_probes_add(const struct peemu_probe *probes, void *data);
/* When this returns, no probe is running. */
void peemu_probes_remove(const struct peemu_probe *probes, void *data);

#endif /* PEEMU_PROBES_H */
