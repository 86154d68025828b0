/* SPDX-License-Identifier: GPL-2.0 */
/* The processes whose samples may still come, and the code that they have mapped. */
#ifndef PEEMU_NAMES_PROCESSES_H
#define PEEMU_NAMES_PROCESSES_H

#include "peemu/record/names/files.h"

#define PROCESS_BUCKETS 256
#define COMM_LEN 16
#define NEVER UINT64_MAX

struct mapping {
	struct mapping *older;
	struct mapped_file *file;
	uint64_t start, end, offset, time_ns;
};

/* A process from a fork or an exec to the next exec. It becomes a REC_SPACE. */
struct process {
	struct process *older; /* in its bucket */
	struct process *parent; /* after a fork: it has the earlier mappings */
	struct mapping *mappings; /* the newest first */
	unsigned int unwritten; /* so many of the first are not in the file */
	unsigned int nr_files, nr_anonymous; /* mappings, also inherited ones */
	unsigned int users; /* the table, and its children */
	uint32_t pid, parent_pid;
	uint32_t space; /* 0 until it is written */
	bool has_anonymous; /* code, so it may have a JIT */
	bool replaced; /* a newer one has its PID */
	uint64_t since_ns, ended_ns;
	uint64_t known_ns; /* we may have missed what it did after this */
	char comm[COMM_LEN];
};

/* All zeros to start with. */
struct processes {
	struct process *bucket[PROCESS_BUCKETS];
	struct files files;
	struct rec_writer *writer;
	uint32_t nr_spaces;
	size_t bytes;
};

/* Returns the one that had @pid at @time_ns, or NULL. */
struct process *processes_find(const struct processes *table, uint32_t pid,
			       uint64_t time_ns);
/* Makes one that is not yet in the table. Returns NULL if memory is short. */
struct process *process_new(struct processes *table, uint32_t pid,
			    const char *comm);
void process_release(struct processes *table, struct process *process);
/* From @since_ns on, it takes the place of any other with its PID. */
void process_insert(struct processes *table, struct process *process,
		    uint64_t since_ns, uint64_t known_ns);
void process_inherit(struct process *child, struct process *parent);
void process_rename(struct process *process, const char *comm);
void process_end(struct process *process, uint64_t time_ns);
void process_set_known(struct process *process, uint64_t known_ns);

/* @file may be NULL. A mapping that the process already has is left out. */
void process_map(struct processes *table, struct process *process,
		 const struct area *area, struct mapped_file *file,
		 uint64_t time_ns);
/* The same for an area that overlaps no other, as in /proc/PID/maps. It needs no search. */
void process_map_apart(struct processes *table, struct process *process,
		       const struct area *area);
/* The newest mapping that overlaps the range, or NULL. */
const struct mapping *process_mapping(const struct process *process,
				      uint64_t start, uint64_t end);
/* Whether @process has all of @other's mappings. */
bool process_covers(const struct process *process, const struct process *other);
void process_identify_files(struct processes *table, struct process *process);
/* Writes what the file lacks of it. */
void process_write(struct processes *table, struct process *process);

/* Any process may have done something at @time_ns that we have not heard of. */
void processes_doubt(struct processes *table, uint64_t time_ns);
/* Frees those that no sample after @time_ns can need. */
void processes_prune(struct processes *table, uint64_t time_ns);
bool processes_are_half_full(const struct processes *table);
/* If the table is full, writes some processes that a sample may need, and frees them. */
void processes_make_room(struct processes *table);
void processes_start(struct processes *table, struct rec_writer *writer);
void processes_free(struct processes *table);

#endif /* PEEMU_NAMES_PROCESSES_H */
