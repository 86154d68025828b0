// SPDX-License-Identifier: GPL-2.0
/* The versions are from OpenCSD's release notes and history, up to 1.8.0. */
#include "report/import/coresight/errata.h"

#define FIRST_UNKNOWN_VERSION OPENCSD_VERSION(1, 9, 0)
#define NEWEST_ETE_REVISION 3
#define NEWEST_ETM4_MINOR 6
#define ITE_REVISION 3
#define ITE_HEADER 0x09
#define TRCIDR0_COMMOPT BIT(29)
#define TRCCONFIGR_RS BIT(12)
/* A Cortex-M gives this in place of a tail-chained exception's return address. */
#define TAIL_CHAIN_ADDRESS 0xfffffffe

enum feature {
	ITE,
	MISPREDICT,
	BACKWARD_EXCEPTION,
	TAIL_CHAIN,
	PAUTH_LR,
	CMPBR,
	SPECULATION,
	LOOPS,
	TEXIT,
};

static const struct {
	const char *name;
	uint32_t version;
} features[] = {
	[ITE] = { "instrumentation packets (FEAT_ITE)",
		  OPENCSD_VERSION(1, 4, 0) },
	[MISPREDICT] = { "speculation with a mispredicted address",
			 OPENCSD_VERSION(1, 4, 1) },
	[BACKWARD_EXCEPTION] = { "an exception that returns to an earlier address, as after a Q element",
				 OPENCSD_VERSION(1, 4, 2) },
	[TAIL_CHAIN] = { "tail-chained exceptions", OPENCSD_VERSION(1, 4, 2) },
	[PAUTH_LR] = { "a return of FEAT_PAuth_LR", OPENCSD_VERSION(1, 5, 1) },
	[CMPBR] = { "a branch of FEAT_CMPBR", OPENCSD_VERSION(1, 6, 0) },
	[SPECULATION] = { "speculation across a cycle count or a sync point",
			  OPENCSD_VERSION(1, 6, 1) },
	[LOOPS] = { "an Armv8.1-M low-overhead loop",
		    OPENCSD_VERSION(1, 8, 0) },
	[TEXIT] = { "a TEXIT of FEAT_S1POE2", OPENCSD_VERSION(1, 8, 0) },
};

/* Branches that an older decoder takes for plain instructions, and runs past. */
static const struct branch {
	uint32_t mask, value;
	bool thumb;
	enum feature feature;
} branches[] = {
	{ 0xffc0f001, 0xf000c001, true, LOOPS }, /* LE, LETP, WLSTP */
	{ 0xfff0f001, 0xf040c001, true, LOOPS }, /* WLS */
	{ 0xffc0001f, 0x5500001f, false, PAUTH_LR }, /* RETAASPPC, RETABSPPC */
	{ 0xfffffbe0, 0xd65f0be0, false, PAUTH_LR }, /* the same by register */
	{ 0x7f00c000, 0x74000000, false, CMPBR }, /* CB<cc> by register */
	{ 0xff008000, 0x74008000, false, CMPBR }, /* CBB<cc>, CBH<cc> */
	{ 0x7f004000, 0x75000000, false, CMPBR }, /* CB<cc> by immediate */
	{ 0xfffffbff, 0xd6ff03e0, false, TEXIT },
};

static const struct branch *find_branch(bool thumb, uint32_t opcode)
{
	/* RETAA and RETAB are older, and lie among the returns by register. */
	if ((opcode & 0xfffffbff) == 0xd65f0bff)
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(branches); i++) {
		if (branches[i].thumb == thumb &&
		    (opcode & branches[i].mask) == branches[i].value)
			return &branches[i];
	}
	return NULL;
}

bool is_compare_and_branch(uint32_t opcode)
{
	const struct branch *branch = find_branch(false, opcode);

	return branch && branch->feature == CMPBR;
}

static bool lacks(const struct errata *errata, enum feature feature)
{
	return errata->ocsd->version < features[feature].version;
}

static void need(const struct errata *errata, enum feature feature,
		 const char *place)
{
	struct import *im = errata->import;

	if (im->failed || !lacks(errata, feature))
		return;
	opencsd_too_old(im, errata->ocsd,
			pool_printf(&im->pool, "the trace of %s (%#x) has %s%s",
				    errata->source->core, errata->source->id,
				    features[feature].name, place),
			features[feature].version);
}

static bool is_ete(const struct trace_source *source)
{
	return source->protocol == OCSD_PROTOCOL_ETE;
}

static unsigned int minor_version(const struct trace_source *source)
{
	return source->config.etmv4.reg_idr1 >> 4 & 0xf;
}

void errata_check_protocol(const struct errata *errata)
{
	const struct trace_source *source = errata->source;
	unsigned int minor = minor_version(source);

	if (counts_many_ranges(source) &&
	    errata->ocsd->version < FIRST_UNKNOWN_VERSION &&
	    minor > (is_ete(source) ? NEWEST_ETE_REVISION : NEWEST_ETM4_MINOR))
		import_mark(errata->import, REC_META_UNRELIABLE,
			    "%s has %s.%u, which OpenCSD 1.8 does not know, so the totals may be wrong; try a later OpenCSD",
			    source->core, is_ete(source) ? "ETE 1" : "ETMv4",
			    minor);
}

void errata_check_opcode(struct errata *errata, enum trace_isa isa,
			 uint64_t address, uint32_t opcode)
{
	const struct branch *branch = NULL;

	/* In an older core's trace, such bits are data in a wrong image. */
	if (is_thumb(isa) ? counts_many_ranges(errata->source) :
			    isa == TRACE_ISA_A64 && is_ete(errata->source))
		branch = find_branch(is_thumb(isa), opcode);
	if (branch && !errata->missed && lacks(errata, branch->feature)) {
		errata->missed = branch;
		errata->missed_at = address;
	}
}

void errata_finish(const struct errata *errata)
{
	char place[32];

	if (!errata->missed)
		return;
	snprintf(place, sizeof(place), " at %#" PRIx64, errata->missed_at);
	need(errata, errata->missed->feature, place);
}

static bool is_address(ocsd_etmv4_i_pkt_type type)
{
	return type >= ETM4_PKT_I_ADDR_CTXT_L_32IS0 &&
	       type <= ETM4_PKT_I_ADDR_L_64IS1 && type != ETE_PKT_I_TS_MARKER;
}

static void check_speculation(struct errata *errata,
			      const ocsd_etmv4_i_pkt *packet)
{
	const ocsd_etmv4_cfg *config = &errata->source->config.etmv4;
	ocsd_etmv4_i_pkt_type type = packet->type;

	errata->atoms = is_address(type) ? 0 : errata->atoms + packet->atom.num;
	switch (type) {
	case ETM4_PKT_I_TRACE_INFO:
		/*
		 * The decoder ignores uncommitted elements at the first sync
		 * point. At later ones it clears the return stack too early.
		 */
		if (errata->synced ? config->reg_configr & TRCCONFIGR_RS :
				     packet->curr_spec_depth)
			need(errata, SPECULATION, "");
		errata->synced = true;
		break;
	case ETM4_PKT_I_CCNT_F1:
	case ETM4_PKT_I_CCNT_F2:
	case ETM4_PKT_I_CCNT_F3:
		/* The decoder misses the commits in these packets. */
		if (!(config->reg_idr0 & TRCIDR0_COMMOPT))
			need(errata, SPECULATION, "");
		break;
	case ETM4_PKT_I_CANCEL_F1:
		errata->atoms -= packet->cancel_elements;
		break;
	case ETM4_PKT_I_CANCEL_F1_MISPRED:
	case ETM4_PKT_I_CANCEL_F2:
	case ETM4_PKT_I_CANCEL_F3:
		errata->atoms -= packet->cancel_elements;
		/* fall through */
	case ETM4_PKT_I_MISPREDICT:
		/* The decoder may drop an element along with the address. */
		if (errata->atoms <= 0)
			need(errata, MISPREDICT, "");
		break;
	default:
		if (type == ETM4_PKT_I_OVERFLOW || type == ETM4_PKT_I_NOTSYNC ||
		    (type >= ETM4_PKT_I_BAD_SEQUENCE &&
		     type <= ETM4_PKT_I_RESERVED_CFG))
			errata->synced = false;
	}
}

void errata_check_packet(struct errata *errata, const ocsd_etmv4_i_pkt *packet,
			 uint8_t header)
{
	const struct trace_source *source = errata->source;

	if (header == ITE_HEADER && packet->type != ETM4_PKT_I_NOTSYNC &&
	    is_ete(source) && minor_version(source) >= ITE_REVISION)
		need(errata, ITE, "");
	/* TRCIDR8 is the greatest depth of speculation. */
	if (source->config.etmv4.reg_idr8 && lacks(errata, SPECULATION))
		check_speculation(errata, packet);
}

/*
 * An exception's packet also stands for the code up to its return address. If
 * that address does not lie ahead, an older decoder runs to the image's end.
 */
void errata_check_element(struct errata *errata,
			  const ocsd_generic_trace_elem *element,
			  ocsd_trc_index_t packet)
{
	ocsd_gen_trc_elem_t type = element->elem_type;

	if (type == OCSD_GEN_TRC_ELEM_INSTR_RANGE) {
		errata->range_packet = packet;
		errata->range_start = element->st_addr;
	}
	if (type == OCSD_GEN_TRC_ELEM_EXCEPTION && errata->ran_off_image &&
	    packet == errata->range_packet) {
		if (errata->source->cortex_m &&
		    element->en_addr == TAIL_CHAIN_ADDRESS)
			need(errata, TAIL_CHAIN, "");
		else if (element->en_addr < errata->range_start)
			need(errata, BACKWARD_EXCEPTION, "");
	}
	/* Only now is it clear that the last range did not run through data. */
	if (type != OCSD_GEN_TRC_ELEM_ADDR_NACC)
		errata_finish(errata);
	errata->ran_off_image = type == OCSD_GEN_TRC_ELEM_ADDR_NACC &&
				packet == errata->range_packet;
}
