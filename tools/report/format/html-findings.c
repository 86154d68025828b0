// SPDX-License-Identifier: GPL-2.0
/* The findings, each with the time and the process that it is about. */
#include <inttypes.h>

#include "report/format/html.h"
#include "report/format/text.h"
#include "report/format/trace.h"
#include "report/view/findings.h"

static void write_finding(const struct report *report, enum finding_id id,
			  const struct observation *seen, bool opening,
			  FILE *out)
{
	uint64_t start = seen->start, end = start + seen->ns;
	const char *about = seen->phase ? "phase" : "run";
	struct finding_words words;

	if (id == FINDING_LATE_TIMER) {
		about = "sample";
		end = seen->late.time;
		start = end - seen->late.worst_ns;
	} else if (seen->peak.periods) {
		about = "sample";
		end = seen->peak.time;
		start = end - seen->peak.length;
	} else if (id == FINDING_SLOW_REGION) {
		about = "instance";
	}
	finding_describe(id, seen, &words);
	fprintf(out,
		"\n{\"id\":\"%s\",\"about\":\"%s\",\"start\":%" PRIu64
		",\"end\":%" PRIu64 ",\"pid\":%u,\"opening\":%d,\"text\":",
		finding_name(id), about, since_zero(report, start),
		since_zero(report, end),
		finding_names_busiest(id, seen) ? seen->busiest.pid : 0,
		opening);
	text_json(out, words.text);
	putc('}', out);
}

void html_write_findings(const struct report *report,
			 const struct findings *findings, FILE *out)
{
	size_t written = 0, found = 0;

	fputs("\"findings\":[", out);
	for (enum finding_id id = 0; id < NR_FINDING_IDS; id++) {
		const struct rule_findings *rule = &findings->rule[id];

		for (size_t i = 0; i < rule->nr; i++) {
			fputs(comma(written++), out);
			write_finding(report, id, &rule->worst[i]->seen,
				      i < MAX_OPENING, out);
		}
		found += rule->found;
	}
	fprintf(out, "],\"nrFindings\":%zu,\n", found);
}
