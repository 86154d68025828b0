// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include "common/util/util.h"
#include "report/util/mnemonic.h"

/* The longest list of registers fits. */
#define MAX_OPERANDS 96

/* In lower case, and with no spaces, so that both spellings are the same. */
struct instruction {
	char name[16];
	char operands[MAX_OPERANDS];
};

const char *const class_names[NR_CLASSES] = {
	[CLASS_INTEGER] = "integer", [CLASS_LOAD] = "load",
	[CLASS_STORE] = "store",     [CLASS_BRANCH] = "branch",
	[CLASS_MUL_DIV] = "mul_div", [CLASS_FP_SIMD] = "fp_simd",
	[CLASS_ATOMIC] = "atomic",   [CLASS_BARRIER] = "barrier",
	[CLASS_SYSTEM] = "system",   [CLASS_NOP] = "nop",
	[CLASS_UNKNOWN] = "unknown",
};

/* The first match counts. See matches() for the patterns. */
static const struct {
	enum insn_class kind;
	const char *patterns;
} classes[] = {
	{ CLASS_INTEGER, "sbcs" }, /* not a conditional "sb" */
	{ CLASS_UNKNOWN, "dcd dci dcw undefined" },
	{ CLASS_ATOMIC,
	  "ldrex* strex* ldaex* stlex* ldx* ldax* stx* stlx* clrex cas* swp* "
	  "ldadd* ldclr* ldeor* ldset* ldsm* ldum* "
	  "stadd* stclr* steor* stset* stsm* stum*" },
	{ CLASS_LOAD, "ld* pop vld* vpop vlldm fldm* pld* pli prf*" },
	{ CLASS_STORE, "st* push vst* vpush vlstm fstm* srs*" },
	{ CLASS_BARRIER, "dmb dsb isb sb csdb ssbb pssbb esb psb tsb" },
	{ CLASS_SYSTEM,
	  "mrs msr mrc* mcr* mrrc* cdp* vmrs vmsr svc hvc smc cps* setend wf* "
	  "sev sevl sys* dc ic at tlbi brk bkpt hlt udf trap dbg dcps* drps" },
	{ CLASS_NOP, "nop hint yield bti" },
	{ CLASS_FP_SIMD, "v* f* aes* sha1* sha2*" },
	{ CLASS_MUL_DIV,
	  "mul* mla* mls madd msub mneg sdiv udiv smul* umul* sml* uml* smm* "
	  "smu* umaal smaddl umaddl smsubl umsubl smnegl umnegl" },
};

static void parse(struct instruction *insn, const char *text)
{
	size_t length = strcspn(text, " \t"), used = 0;

	memset(insn, 0, sizeof(*insn));
	/* A qualifier, such as the ".W" of "BL.W", is left out. */
	for (size_t i = 0;
	     i < length && i < sizeof(insn->name) - 1 && text[i] != '.'; i++)
		insn->name[i] = tolower((unsigned char)text[i]);
	for (text += length; *text && *text != ';' && used < MAX_OPERANDS - 1;
	     text++)
		if (!isblank((unsigned char)*text))
			insn->operands[used++] = tolower((unsigned char)*text);
}

static bool is_condition(const char *text)
{
	static const char conditions[] =
		"eq ne cs hs cc lo mi pl vs vc hi ls ge lt gt le al";

	return strlen(text) == 2 && strstr(conditions, text);
}

/*
 * Spaces separate the @patterns. "ld*" matches all that starts so. "bl" matches
 * itself, also with a condition: "bleq" is a "bl", and "ble" is a "b".
 */
static bool matches(const struct instruction *insn, const char *patterns)
{
	while (*patterns) {
		size_t length = strcspn(patterns, " *");
		const char *rest = insn->name + length;

		if (!strncmp(insn->name, patterns, length) &&
		    (patterns[length] == '*' || !*rest || is_condition(rest)))
			return true;
		patterns += length;
		patterns += strspn(patterns, " *");
	}
	return false;
}

static bool operands_start(const struct instruction *insn, const char *start)
{
	return !strncmp(insn->operands, start, strlen(start));
}

static enum branch_kind branch_of(const struct instruction *insn)
{
	if (matches(insn, "bl blx blxns blr*"))
		return BRANCH_CALL;
	if (matches(insn, "b bc cb* tbz tbnz"))
		return BRANCH_JUMP;
	if (matches(insn, "ret*"))
		return BRANCH_RETURN;
	if (matches(insn, "pop* ldm*") && strstr(insn->operands, "pc}"))
		return operands_start(insn, "{") || operands_start(insn, "sp") ?
			       BRANCH_RETURN :
			       BRANCH_INDIRECT;
	if (matches(insn, "bx bxj bxns"))
		return operands_start(insn, "lr") ? BRANCH_RETURN :
						    BRANCH_INDIRECT;
	if (matches(insn, "br bra* tbb tbh eret* rfe*"))
		return BRANCH_INDIRECT;
	if (!operands_start(insn, "pc,") || matches(insn, "st* cm* tst teq"))
		return BRANCH_NONE;
	if (operands_start(insn, "pc,[sp]") ||
	    (matches(insn, "mov") && operands_start(insn, "pc,lr")))
		return BRANCH_RETURN;
	return BRANCH_INDIRECT;
}

enum branch_kind mnemonic_branch(const char *text)
{
	struct instruction insn;

	parse(&insn, text);
	return branch_of(&insn);
}

/* A64 has one mnemonic, such as "add", for integers and for vectors. */
static bool has_vector_register(const struct instruction *insn)
{
	const char *at = insn->operands;

	for (int i = 0; at && i < 2; i++) {
		if (*at && strchr("vqdshbzp", *at) &&
		    isdigit((unsigned char)at[1]))
			return true;
		at = strchr(at, ',');
		if (at)
			at++;
	}
	return false;
}

static enum insn_class class_by_name(const struct instruction *insn)
{
	for (size_t i = 0; i < ARRAY_SIZE(classes); i++)
		if (matches(insn, classes[i].patterns))
			return classes[i].kind;
	return CLASS_INTEGER;
}

enum insn_class mnemonic_class(const char *text)
{
	struct instruction insn;
	enum insn_class kind;

	if (!text || !isalpha((unsigned char)*text))
		return CLASS_UNKNOWN;
	parse(&insn, text);
	kind = branch_of(&insn) ? CLASS_BRANCH : class_by_name(&insn);
	if ((kind == CLASS_INTEGER || kind == CLASS_MUL_DIV) &&
	    has_vector_register(&insn))
		return CLASS_FP_SIMD;
	return kind;
}
