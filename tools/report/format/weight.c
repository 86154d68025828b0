// SPDX-License-Identifier: GPL-2.0
#include <strings.h>

#include "common/util/choices.h"
#include "common/util/message.h"
#include "report/format/weight.h"
#include "report/view/columns.h"

static struct weight of_measure(const struct profile *profile, unsigned int i)
{
	return (struct weight){ profile, profile->measure[i], i,
				profile->estimates & BIT(i) };
}

unsigned int weights_list(const struct profile *profile,
			  struct weight weights[MAX_WEIGHTS])
{
	unsigned int nr = 0, i;

	if (!profile->root || !profile->root->child)
		return 0;
	weights[nr++] = of_measure(profile, profile->rank);
	for (i = 0; i < profile->nr_measures; i++)
		if (i != profile->rank && profile->of_calls & BIT(i))
			weights[nr++] = of_measure(profile, i);
	if (!profile->sampled && !(profile->stream_flags & REC_STREAM_NO_CALLS))
		weights[nr++] = (struct weight){ profile, "calls", WEIGHT_CALLS,
						 false };
	return nr;
}

void weight_check(struct report *report, const struct weight *weight)
{
	if (weight->measure == WEIGHT_CALLS)
		return;
	warn_of_ddr(report, weight->profile, BIT(weight->measure));
	if (weight->profile->root->total_absent & BIT(weight->measure))
		report_warn(report, true,
			    "some functions have no count of %s (n/a in the tree view), and weigh nothing in its graphs",
			    weight->name);
}

void warn_of_no_callers(struct report *report)
{
	if (!has_callers(report))
		report_warn(report, true,
			    "each stack has one function, since the samples have no callers; record with -g");
}

static int refuse(const char *name, const struct weight *weights,
		  unsigned int nr)
{
	struct choices choices;

	choices_init(&choices, name);
	for (unsigned int i = 0; i < nr; i++)
		choices_add(&choices, weights[i].name);
	msg_usage("--weight %s: this recording's functions have %s%s", name,
		  choices.list, did_you_mean(choices.guess.best));
	return VIEW_USAGE;
}

int weight_choose(struct report *report, struct weight *weight)
{
	const char *name = report->options->weight;
	struct weight weights[MAX_WEIGHTS];
	const struct profile *profile = report_functions(report);
	unsigned int nr, i = 0;

	if (!profile)
		return -ECANCELED;
	nr = weights_list(profile, weights);
	if (!nr) {
		msg_error("%s has%s no %s", report->path,
			  report_is_cut(report) ? ", between --from and --to," :
						  "",
			  NEEDS_FUNCTIONS);
		return -ECANCELED;
	}
	if (name) {
		int measure = profile_measure(profile, name);

		while (i < nr && strcasecmp(weights[i].name, name) &&
		       (measure < 0 || weights[i].measure != measure))
			i++;
		if (i == nr)
			return refuse(name, weights, nr);
	}
	*weight = weights[i];
	weight_check(report, weight);
	return 0;
}
