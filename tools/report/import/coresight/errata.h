/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Older versions of OpenCSD decode some features wrongly, with no error. These
 * checks find the features that a trace uses. If the loaded version is too old
 * for one, they fail the import and name the version that is needed.
 */
#ifndef IMPORT_ERRATA_H
#define IMPORT_ERRATA_H

#include "report/import/coresight/opencsd.h"
#include "report/import/coresight/snapshot.h"

/* The checks of one source. Set the first three members, and zero the rest. */
struct errata {
	struct import *import;
	const struct opencsd *ocsd;
	const struct trace_source *source;

	bool synced; /* a Trace Info packet came since the last overflow */
	int64_t atoms; /* since the last address, less those cancelled */

	/* The last range of instructions. */
	ocsd_trc_index_t range_packet;
	uint64_t range_start;
	bool ran_off_image;

	/* The first branch that the decoder ran past. */
	const struct branch *missed;
	uint64_t missed_at;
};

/* Warns of a protocol that is newer than these checks. */
void errata_check_protocol(const struct errata *errata);
/* For each packet of ETMv4 or ETE. @header is its first byte. */
void errata_check_packet(struct errata *errata, const ocsd_etmv4_i_pkt *packet,
			 uint8_t header);
/* For each element of ETMv4 or ETE. @packet is the index of its packet. */
void errata_check_element(struct errata *errata,
			  const ocsd_generic_trace_elem *element,
			  ocsd_trc_index_t packet);
/* Once for each instruction that the decoder says has run. */
void errata_check_opcode(struct errata *errata, enum trace_isa isa,
			 uint64_t address, uint32_t opcode);
/* After the last element. */
void errata_finish(const struct errata *errata);

/* CB<cc>, CBB<cc> or CBH<cc> of FEAT_CMPBR. */
bool is_compare_and_branch(uint32_t opcode);

#endif /* IMPORT_ERRATA_H */
