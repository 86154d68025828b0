// SPDX-License-Identifier: GPL-2.0
/* Finds branches by their text, as DS-5 does not name the instruction set. */
#include <string.h>

#include "report/import/logs/logs.h"

/* "BL", "BLEQ" and "BL.W" all are "BL"; "BLE" is a "B". */
static bool is_mnemonic(const char *text, const char *name)
{
	static const char conditions[] =
		"eq ne cs hs cc lo mi pl vs vc hi ls ge lt gt le al";
	size_t length = strlen(name);
	char suffix[3] = {};

	if (strncasecmp(text, name, length))
		return false;
	if (strcspn(text + length, " .") != 2)
		return !strcspn(text + length, " .");
	memcpy(suffix, text + length, 2);
	return strcasestr(conditions, suffix);
}

static bool starts_with_register(const char *operands, const char *name)
{
	return starts_with(operands, name) && strchr(", ", operands[2]);
}

enum transfer mnemonic_transfer(const char *text)
{
	const char *operands = skip_blanks(text + strcspn(text, " "));
	bool to_pc = starts_with_register(operands, "pc");
	bool list = starts_with(text, "pop") || starts_with(text, "ldm");

	if (is_mnemonic(text, "bl") || is_mnemonic(text, "blx") ||
	    starts_with(text, "blr"))
		return FLOW_CALL;
	if (is_mnemonic(text, "b") || starts_with(text, "cb") ||
	    starts_with(text, "tbz") || starts_with(text, "tbnz"))
		return FLOW_JUMP;
	if (starts_with(text, "ret"))
		return FLOW_RETURN;
	if (list && strcasestr(operands, "pc}"))
		return *operands == '{' || starts_with(operands, "sp") ?
			       FLOW_RETURN :
			       FLOW_INDIRECT;
	if (is_mnemonic(text, "bx"))
		return starts_with_register(operands, "lr") ? FLOW_RETURN :
							      FLOW_INDIRECT;
	if (to_pc &&
	    (starts_with(operands, "pc,[sp]") ||
	     (is_mnemonic(text, "mov") && starts_with(operands, "pc,lr"))))
		return FLOW_RETURN;
	if (to_pc || starts_with(text, "br ") || starts_with(text, "bra") ||
	    is_mnemonic(text, "tbb") || is_mnemonic(text, "tbh") ||
	    starts_with(text, "eret") || starts_with(text, "rfe"))
		return FLOW_INDIRECT;
	return FLOW_ON;
}
