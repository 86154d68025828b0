// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "common/util/message.h"
#include "report/reader/code-samples.h"
#include "report/reader/sampled.h"
#include "report/reader/shares.h"
#include "report/util/limits.h"
#include "report/util/progress.h"

#define MOST_NOT_SAMPLED 0.05

struct tree_builder {
	struct report *report;
	struct profile *profile;
	struct map leaves; /* by root, and by a hash of the path from there */
	uint64_t not_sampled; /* of the measure that ranks */
};

struct sample_request {
	code_sample_fn *fn;
	void *context;
	struct sample_request *next;
};

static int choose_profile(struct report *report)
{
	const struct report_options *options = report->options;

	if (options->profile == PROFILE_SAMPLES && !report->has_locations) {
		msg_error("%s has no samples of code, which peemu record takes while the module is loaded",
			  report->path);
		return -ECANCELED;
	}
	report->shows_samples = options->profile ?
					options->profile == PROFILE_SAMPLES :
					report->has_locations &&
						!report->profile.has_calls;
	if (!options->whole_board || report->shows_samples)
		return 0;
	msg_error("-a needs a profile of samples, and %s %s", report->path,
		  report->has_locations ?
			  "shows its calls; add --profile samples" :
			  "has no samples of code");
	return -ECANCELED;
}

int sampled_start(struct report *report)
{
	struct profile *profile = &report->sampled;
	unsigned int nr = 0;

	profile->sampled = true;
	profile->measure[nr++] = clock_unit(REC_CLOCK_NS);
	for (unsigned int i = 0; i < nr_counts(&report->info); i++)
		profile->measure[nr++] = count_name(&report->info, i);
	profile->estimates = BIT(nr) - 1;
	profile->of_ddr = profile->estimates &
			  ~(BIT(first_ddr_measure(report)) - 1);
	profile->measure[nr++] = MEASURE_SAMPLES;
	profile->nr_measures = nr;
	profile->of_calls = BIT(nr) - 1;
	profile_rank_by(profile, report->options->weight);
	return choose_profile(report);
}

static struct node *find_leaf(struct tree_builder *b, struct node *root,
			      const struct code_sample *sample)
{
	const struct thread *thread = b->report->options->threads ?
					      sample->thread :
					      NULL;
	uint64_t hash = hash_pointer(sample->path, thread);
	struct node *node = map_get(&b->leaves, (uintptr_t)root, hash);

	if (node)
		return node;
	node = thread ? profile_thread(b->report, b->profile, root, thread) :
			root;
	for (unsigned int i = sample->nr_frames; i--;)
		node = profile_child(b->profile, node,
				     sample->frames[i].function, thread);
	map_put(&b->leaves, (uintptr_t)root, hash, node);
	return node;
}

void node_add_sample(struct node *node, bool total,
		     const struct code_sample *sample,
		     const struct profile *profile)
{
	double *squares = node_squares(profile, node, total);
	uint64_t *sum = total ? node->total : node->self;

	*(total ? &node->total_absent : &node->self_absent) |= sample->absent;
	for (unsigned int i = 0; i < profile->nr_measures; i++) {
		sum[i] += sample->weight[i];
		squares[i] += sample->square[i];
	}
}

static void add_to_tree(struct tree_builder *b, struct node *root,
			const struct code_sample *sample)
{
	node_add_sample(find_leaf(b, root, sample), false, sample, b->profile);
}

int refuse_stacks(const struct report *report)
{
	return report_refuse(report, MAX_PATHS, "different call stacks",
			     "cut it with --from and --to");
}

static int add_sample(void *context, const struct code_sample *sample)
{
	struct tree_builder *b = context;
	struct profile *profile = b->profile;

	add_to_tree(b, profile->root, sample);
	if (profile->nr_phases)
		add_to_tree(b, profile->phases[sample->phase], sample);
	if (!sample->weight[profile->nr_measures - 1])
		b->not_sampled += sample->weight[profile->rank];
	if (profile->nr_nodes <= MAX_PATHS)
		return 0;
	return refuse_stacks(b->report);
}

static void warn_of_sampling(const struct tree_builder *b)
{
	const struct profile *profile = b->profile;
	double all = profile->root->total[profile->rank];

	if (!b->report->jittered)
		report_warn(b->report, true, EVEN_SAMPLES);
	if (b->not_sampled > MOST_NOT_SAMPLED * all)
		report_warn(b->report, true,
			    "%.1f%% is " NOT_SAMPLED
			    ": it ran while samples were lost, or in threads too short for one; record with a shorter -I, or a larger --buffer",
			    100 * b->not_sampled / all);
}

void report_request_samples(struct report *report, code_sample_fn *fn,
			    void *context)
{
	struct sample_request *request = pool_zalloc(&report->pool,
						     sizeof(*request));

	*request = (struct sample_request){ fn, context, report->requests };
	report->requests = request;
}

static int give_to_each(void *context, const struct code_sample *sample)
{
	const struct sample_request *request = context;
	int ret = 0;

	for (; request && !ret; request = request->next)
		ret = request->fn(request->context, sample);
	return ret;
}

static int serve_requests(struct report *report)
{
	struct sample_request *all = report->requests;

	report->requests = NULL;
	return all ? report_code_samples(report, give_to_each, all) : 0;
}

static int build(struct report *report)
{
	struct tree_builder b = { report, .profile = &report->sampled };
	int ret;

	profile_start(b.profile,
		      report->options->phases ? report->nr_marks + 1 : 0);
	report_request_samples(report, add_sample, &b);
	ret = serve_requests(report);
	map_free(&b.leaves);
	if (ret)
		return ret;
	profile_finish_sampled(report, b.profile);
	warn_of_sampling(&b);
	return 0;
}

const struct profile *report_sampled(struct report *report)
{
	int err = report->sampled.root ? serve_requests(report) : build(report);

	return err ? NULL : &report->sampled;
}

const struct profile *report_functions(struct report *report)
{
	const struct profile *profile;
	bool muted;

	if (!report->shows_samples)
		return &report->profile;
	if (report->sampled.root)
		return &report->sampled;
	muted = progress_mute(false);
	profile = report_sampled(report);
	progress_mute(muted);
	return profile;
}
