// SPDX-License-Identifier: GPL-2.0
#include "report/view/findings.h"

void findings_keep(struct report *report, struct rule_findings *rule,
		   const struct finding *finding, const char *label)
{
	struct finding *place;
	size_t at = 0;

	while (at < rule->nr &&
	       !(label && rule->worst[at]->seen.phase == label))
		at++;
	if (at == MAX_FINDINGS)
		at--;
	if (at == rule->nr)
		rule->worst[rule->nr++] = pool_zalloc(&report->pool,
						      sizeof(*place));
	place = rule->worst[at];
	if (finding->weight <= place->weight)
		return;
	*place = *finding;
	for (; at && rule->worst[at - 1]->weight < place->weight; at--)
		rule->worst[at] = rule->worst[at - 1];
	rule->worst[at] = place;
}

bool findings_any(const struct findings *findings)
{
	for (enum finding_id id = 0; id < NR_FINDING_IDS; id++)
		if (findings->rule[id].nr)
			return true;
	return false;
}

size_t findings_print_opening(const struct findings *findings, FILE *out)
{
	struct finding_words words;
	size_t shown = 0, found = 0;

	for (enum finding_id id = 0; id < NR_FINDING_IDS; id++) {
		const struct rule_findings *rule = &findings->rule[id];

		for (size_t i = 0; i < MIN(rule->nr, MAX_OPENING); i++) {
			finding_describe(id, &rule->worst[i]->seen, &words);
			finding_print(out, words.text, !shown++);
		}
		found += rule->found;
	}
	if (found == shown)
		return shown;
	snprintf(words.text, sizeof(words.text),
		 "And %zu more of these kinds; see --view findings.",
		 found - shown);
	finding_print(out, words.text, false);
	return shown + 1;
}

static int run_findings(struct view_input *input, struct table *table)
{
	static const struct column columns[] = { { "id", true, 0 },
						 { "phase", true, 0 },
						 { "text", true, 0 },
						 { "evidence", true, 0 } };
	struct report *report = input->report;
	const struct findings *findings;
	struct finding_words words;

	/* As a table of its own, it needs no callers. */
	if (!input->findings)
		report->brief = report->shows_samples;
	findings = findings_get(input);
	if (!findings)
		return -ECANCELED;
	table->columns = columns;
	table->nr_columns = ARRAY_SIZE(columns);
	table_begin(table);
	for (enum finding_id id = 0; id < NR_FINDING_IDS; id++) {
		const struct rule_findings *rule = &findings->rule[id];

		for (size_t i = 0; i < rule->nr; i++) {
			const struct observation *seen = &rule->worst[i]->seen;
			const struct cell cells[] = {
				cell_text(finding_name(id)),
				cell_text(seen->phase ?: "[all]"),
				cell_text(words.text),
				cell_text(words.evidence),
			};

			finding_describe(id, seen, &words);
			table_row(table, cells);
		}
		if (rule->found > rule->nr)
			report_warn(report, false,
				    "there are %zu findings of %s, and only the worst %zu are listed; cut the recording with --from and --to for others",
				    rule->found, finding_name(id), rule->nr);
	}
	return table_end(table);
}

const struct view view_findings = {
	.name = "findings",
	.help = "what the run shows, in sentences, with the evidence",
	.applies = view_always,
	.run = run_findings,
	.takes = VIEW_PROFILE,
};
