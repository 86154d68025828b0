// SPDX-License-Identifier: MIT
/* The cores that the event table knows, and which of its events each has. */
#include <peemu/event-cores.h>

/* A known core is taken to lack what is not listed, so list all of its events. */
#define A17_CODES                                                         \
	"00-05 08-0b 10-19 1b-1d 40-41 50-51 56-58 62-6a 6c 6e-76 78-7a " \
	"7c-7e 81 8a c0-eb"
#define A53_CODES "00-1a 1d 60-61 7a 86-87"
#define A34_CODES A53_CODES " c0-c2 c4-c5 c7-e8"
#define A57_CODES                                                      \
	"00-05 08-0b 10-1d 40-43 46-48 4c-4d 50-53 56-58 60-6a 6c-6e " \
	"70-7a 7c-7e 81-84 86-88 8a-91"
/* What the A76 and the big cores after it have in common. */
#define BIG_CODES                                                         \
	"00-05 08-0b 10-1d 20-26 29-2b 2d 2f 31 34-37 40-48 4c-53 56-58 " \
	"5c-61 66-6a 6c-71 73-7a 7c-7e 81-84 86-88 8a-91 a0"
#define A76_CODES BIG_CODES " 72"
#define A78_CODES BIG_CODES " 39-3f 4004-4006 4009 400b"
#define A710_CODES                                                     \
	A78_CODES " 400c 4010-4013 4018-401b 4020-4022 4024-4026 "     \
		  "8005-8006 8014 8018 801c 8074-8077 8079 80bc-80bd " \
		  "80c0-80c1 80e3 80e7 80eb 80ef"
/* The Neoverse cores add the events of statistical profiling. */
#define SPE_CODES " 4000-4003"

const struct peemu_core peemu_cores[] = {
	{ PEEMU_ARM1176, PEEMU_PMU_ARM11, 2, "ARM1176", 0, "" },
	{ PEEMU_A5, PEEMU_PMU_V1, 2, "Cortex-A5", PEEMU_A7,
	  "00-15 86-87 c0-c9" },
	{ PEEMU_A7, PEEMU_PMU_V2, 4, "Cortex-A7", 0, "00-19 1d 60-61 86-87" },
	{ PEEMU_A8, PEEMU_PMU_V1, 4, "Cortex-A8", 0, "00-12" },
	{ PEEMU_A9, PEEMU_PMU_V1, 6, "Cortex-A9", 0, "00-07 09-0d 0f-12" },
	{ PEEMU_A12, PEEMU_PMU_V2, 6, "Cortex-A12", PEEMU_A17, A17_CODES },
	{ PEEMU_A15, PEEMU_PMU_V2, 6, "Cortex-A15", 0,
	  "00-05 08-0b 10-1d 40-43 46-48 4c-4d 50-53 56-58 60-6a 6c-6e 70-76 "
	  "78-7a 7c-7e" },
	{ PEEMU_A17, PEEMU_PMU_V2, 6, "Cortex-A17", 0, A17_CODES },
	{ PEEMU_A32, PEEMU_PMU_V3, 6, "Cortex-A32", PEEMU_A53,
	  A34_CODES " c6" },
	{ PEEMU_A34, PEEMU_PMU_V3, 6, "Cortex-A34", PEEMU_A53, A34_CODES },
	{ PEEMU_A35, PEEMU_PMU_V3, 6, "Cortex-A35", PEEMU_A53,
	  A34_CODES " 1b 73-75 77 c6" },
	{ PEEMU_A53, PEEMU_PMU_V3, 6, "Cortex-A53", 0, A53_CODES },
	{ PEEMU_A55, PEEMU_PMU_V3P1, 6, "Cortex-A55", 0,
	  "00-1d 20-26 29-2b 2d 2f 34-38 40-45 50-53 60-61 66-67 70-7a 86-87 "
	  "a0 a2" },
	{ PEEMU_A57, PEEMU_PMU_V3, 6, "Cortex-A57", 0, A57_CODES },
	{ PEEMU_A65, PEEMU_PMU_V3P1, 6, "Cortex-A65", 0,
	  "00-0e 10-1d 20-26 29-2b 2d 2f 34-38 40-45 50-53 60-61 66-6a 70-75 "
	  "77-7a 7c 86-87 a0 a2" },
	{ PEEMU_A72, PEEMU_PMU_V3, 6, "Cortex-A72", 0, A57_CODES },
	{ PEEMU_A73, PEEMU_PMU_V3, 6, "Cortex-A73", PEEMU_A17,
	  "00-05 08-0e 10-19 1b-1d 40-41 50-51 56-58 62-67 6a 6c 6e 70-75 77 "
	  "7a 7c-7e 8a c0-c4 d3 d8-da dc de-eb" },
	{ PEEMU_A75, PEEMU_PMU_V3P1, 6, "Cortex-A75", PEEMU_A17,
	  "00-05 08-0e 10-19 1b-1d 1f-21 23-26 29-2b 2d 2f-30 34-38 40-41 "
	  "46-48 50-51 56-58 60-61 66-67 6a 6c-75 77 7a 7c-7e 81 8a a0 a2 "
	  "c0-c4 d3 d8-da dc de-e7 e9" },
	{ PEEMU_A76, PEEMU_PMU_V3P1, 6, "Cortex-A76", 0, A76_CODES },
	{ PEEMU_A77, PEEMU_PMU_V3P1, 6, "Cortex-A77", 0, A76_CODES },
	{ PEEMU_A78, PEEMU_PMU_V3P1, 6, "Cortex-A78", 0, A78_CODES },
	{ PEEMU_A510, PEEMU_PMU_V3P1, 6, "Cortex-A510", PEEMU_A55,
	  "01-0e 10-1d 20-26 2b 2d 2f 34-45 50-53 60-61 66-67 70-7a 86-87 a0 "
	  "a2 c1-c5 c7 c9-cf d4-d6 e1-ec 4005-4006 4009 400b-4013 4018-401b "
	  "4020-4022 4024-4026 8002 8006 8014 8018 801c 80e3 80e7 80eb 80ef" },
	{ PEEMU_A710, PEEMU_PMU_V3P1, 6, "Cortex-A710", 0, A710_CODES },
	{ PEEMU_X1, PEEMU_PMU_V3P1, 6, "Cortex-X1", 0, A78_CODES },
	{ PEEMU_X2, PEEMU_PMU_V3P1, 6, "Cortex-X2", 0, A710_CODES },
	{ PEEMU_N1, PEEMU_PMU_V3P1, 6, "Neoverse N1", 0, A76_CODES SPE_CODES },
	{ PEEMU_N2, PEEMU_PMU_V3P1, 6, "Neoverse N2", 0, A710_CODES SPE_CODES },
	{ PEEMU_V1, PEEMU_PMU_V3P1, 6, "Neoverse V1", 0,
	  A78_CODES SPE_CODES " 8005-8006 8074-8077 80bc-80bd 80c0-80c1" },
	{ PEEMU_V2, PEEMU_PMU_V3P1, 6, "Neoverse V2", 0, A710_CODES SPE_CODES },
	{ 0, 0, 0, "", 0, NULL },
};

const struct peemu_core *peemu_core_find(unsigned int midr)
{
	const struct peemu_core *core;

	if (midr >> 24 != PEEMU_IMPLEMENTER_ARM)
		return NULL;
	for (core = peemu_cores; core->part; core++)
		if (core->part == (midr >> 4 & 0xfff))
			return core;
	return NULL;
}

/* Reads the number at *@text, and moves past it. */
static PEEMU_COLD unsigned int take_hex(const char **text)
{
	unsigned int value = 0;
	char c;

	for (; (c = **text) >= '0'; ++*text)
		value = value << 4 | (c >= 'a' ? c - 'a' + 10 : c - '0');
	return value;
}

static PEEMU_COLD int lists_code(const char *text, unsigned int code)
{
	unsigned int first, last;

	while (*text) {
		first = take_hex(&text);
		last = first;
		if (*text == '-') {
			text++;
			last = take_hex(&text);
		}
		if (code >= first && code <= last)
			return 1;
		if (*text)
			text++;
	}
	return 0;
}

int peemu_core_has(const struct peemu_core *core, unsigned int owner,
		   unsigned int code)
{
	if (owner == core->part)
		return 1;
	return (owner == PEEMU_ARCH || owner == PEEMU_RECOMMENDED ||
		owner == core->like) &&
	       lists_code(core->codes, code);
}

const char *peemu_cpu_model_name(const struct peemu_pmu_id *id)
{
	const struct peemu_core *core = peemu_core_find(id->midr);

	return core ? core->name : NULL;
}
