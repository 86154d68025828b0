// SPDX-License-Identifier: GPL-2.0
/*
 * The module's parameters. Two bytes choose the board. Then each line is
 * NAME=VALUE: those before the first other line go to insmod, the rest to /sys.
 */
#include "module/params.h"
#include "tests/harness/shim/board.h"

#define UNKNOWN_CORE 13

/* Cores that the table knows, then one that it does not, then no PMU. */
static void choose_core(unsigned int choice, struct peemu_pmu_id *id)
{
	static const unsigned int parts[UNKNOWN_CORE] = {
		PEEMU_ARM1176, PEEMU_A5,  PEEMU_A7,  PEEMU_A8,	PEEMU_A9,
		PEEMU_A15,     PEEMU_A17, PEEMU_A53, PEEMU_A55, PEEMU_A510,
		PEEMU_A72,     PEEMU_A75, PEEMU_N2,
	};

	if (choice < UNKNOWN_CORE) {
		peemu_core_id(peemu_core_find(0x410f0000 | parts[choice] << 4),
			      id);
		return;
	}
	*id = (struct peemu_pmu_id){ .midr = 0x510f8000 };
	if (choice == UNKNOWN_CORE) {
		id->version = PEEMU_PMU_V3P1;
		id->counters = PEEMU_MAX_VALUES - 1;
		id->has_ceid = 1;
		id->ceid = 0x5555555555555f5f;
	}
}

static void choose_board(const u8 *choice)
{
	static const char *const machines[] = { "ti,dm814", "ti,j721e",
						"ti,j784s4", "unknown" };

	choose_core(choice[0] & 15, &shim_board.id[0]);
	choose_core(choice[0] & 15, &shim_board.id[1]);
	choose_core(choice[0] >> 4, &shim_board.id[2]);
	shim_board.machine = machines[choice[1] % ARRAY_SIZE(machines)];
}

static const struct kernel_param *find_param(const char *name)
{
	unsigned int i;

	for (i = 0; i < SHIM_NR_PARAMS; i++)
		if (!strcmp(shim_params[i]->name, name))
			return shim_params[i];
	return NULL;
}

static void check_config(const struct peemu_sampler_config *config)
{
	const struct peemu_values *values = &config->values;
	unsigned int i, j;

	assert(config->period_ns >= PEEMU_MIN_PERIOD_NS &&
	       config->period_ns <= PEEMU_MAX_PERIOD_NS);
	assert(values->count <= PEEMU_MAX_VALUES);
	for (i = 0; i < values->count; i++)
		for (j = 0; j < i; j++)
			assert(strcmp(values->name[i], values->name[j]));
	for (i = 0; i < values->nr_entries; i++)
		assert(values->entry[i] < values->count);
}

/* A refusal says why and changes nothing. What reads back can be written. */
static void write_param(const struct kernel_param *param, const char *text)
{
	const struct peemu_sampler *sampler = peemu_monitor();
	char before[PAGE_SIZE], after[PAGE_SIZE];
	int err;

	param->ops->get(before, param);
	err = shim_set(param, text);
	param->ops->get(after, param);
	if (err)
		assert(*peemu_params_refusal() && !strcmp(before, after) &&
		       peemu_monitor() == sampler);
	assert(!shim_set(param, after));
}

static void sample_a_little(void)
{
	check_config(&peemu_monitor()->config);
	shim_run(min(3 * peemu_monitor()->config.period_ns,
		     2ULL * NSEC_PER_SEC));
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	const struct kernel_param *param;
	char *text, *rest, *value;
	bool loaded = false;

	if (size < 2)
		return 0;
	shim_reset();
	choose_board(data);
	/* Clearing larger rings would take most of the time. */
	shim_set(&shim_evbuffer, "4K");
	text = strndup((const char *)data + 2, size - 2);
	for (rest = text; (value = strsep(&rest, "\n"));) {
		param = find_param(strsep(&value, "="));
		if (param && value && loaded)
			write_param(param, value);
		else if (param && value)
			shim_set(param, value);
		else if (!loaded)
			loaded = !shim_load();
		if (loaded)
			sample_a_little();
	}
	if (loaded)
		shim_unload();
	free(text);
	return 0;
}
