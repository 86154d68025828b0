// SPDX-License-Identifier: GPL-2.0
/*
 * A sample stands for the time since the CPU's previous one, at the rates that its
 * thread had meanwhile. That is its claim. The first pass sums each thread's claims
 * and its true counts, and the second scales the claims to those counts.
 *
 * A thread that runs in short slices is missed by many samples in a row. If its next
 * sample were charged for all of them, the edges of the slices would weigh too much,
 * since that is where a drifting timer finds the thread again.
 *
 * If values take turns, a sample has a claim only on those of its own turn, and the
 * counts to share are the scaled ones.
 *
 * The DDR's counts are no thread's. Each period's go to the CPUs that were busy.
 */
#include <string.h>

#include "report/reader/shares.h"
#include "report/reader/threads.h"
#include "report/util/limits.h"

/* One measure of one account. */
struct balance {
	uint64_t total; /* to be shared among the samples */
	uint64_t missed; /* counted while samples were lost */
	double claims;
	/* For the second pass: what a claim is worth, and how far that pass has come. */
	double worth;
	double claims_met;
	uint64_t given;
};

/* One thread in one phase. */
struct account {
	const struct thread *thread; /* NULL if it is not shown */
	size_t phase;
	size_t row; /* in the table of threads */
	bool target;
	char comm[16], process[16]; /* as that table last saw them */
	uint32_t absent;
	struct turns *turns; /* NULL unless values rotate */
	struct balance balance[]; /* time, then each value */
};

/* The DDR's counts in one phase. */
struct traffic {
	bool seen;
	uint32_t absent;
	uint64_t waiting[PEEMU_MAX_DDR_VALUES]; /* for a period with samples */
	uint64_t missed[PEEMU_MAX_DDR_VALUES];
	/* The time, and the part of it in which each value was counted. */
	double ns, counted_ns[PEEMU_MAX_DDR_VALUES];
};

struct accounts {
	struct report *report;
	size_t nr_marks; /* that divide the cut */
	unsigned int nr_balances;
	bool targets_only;
	uint32_t user_values, kernel_values; /* those with :u and with :k */
	struct thread_table threads;
	struct map index; /* by ID and phase, and by start time */
	struct account **all;
	size_t nr;
	struct traffic *traffic; /* of each phase */
	struct thread interrupt, unknown;
	share_fn *fn;
	void *context;
};

static bool is_wanted(const struct accounts *a,
		      const struct peemu_thread_counts *record)
{
	return !a->targets_only || record->flags & PEEMU_THREAD_TARGET;
}

static uint64_t key_of(const struct peemu_thread_counts *record, size_t phase)
{
	return (uint64_t)phase << 32 |
	       (record->flags & PEEMU_THREAD_UNKNOWN ? UINT32_MAX : record->id);
}

static struct account *find_account(const struct accounts *a,
				    const struct peemu_thread_counts *record,
				    size_t phase)
{
	return map_get(&a->index, key_of(record, phase), record->start_ns);
}

static void note_names(struct accounts *a, struct account *account,
		       const struct peemu_thread_counts *record)
{
	const struct thread_row *row = thread_table_add(&a->threads, record);

	if (!row)
		out_of_memory();
	account->row = row - a->threads.row;
	memcpy(account->comm, record->comm, sizeof(account->comm));
	memcpy(account->process, record->process, sizeof(account->process));
}

static struct account *get_account(struct accounts *a,
				   const struct peemu_thread_counts *record,
				   size_t phase)
{
	struct account *account = find_account(a, record, phase);

	if (!account) {
		account = pool_zalloc(&a->report->pool,
				      sizeof(*account) +
					      a->nr_balances *
						      sizeof(struct balance));
		account->phase = phase;
		if (a->report->rotation.rotating) {
			account->turns = pool_zalloc(&a->report->pool,
						     sizeof(*account->turns));
			account->turns->rotation = &a->report->rotation;
		}
		map_put(&a->index, key_of(record, phase), record->start_ns,
			account);
		array_add(a->all, a->nr, account);
		note_names(a, account, record);
	} else if (memcmp(account->comm, record->comm, sizeof(record->comm)) ||
		   memcmp(account->process, record->process,
			  sizeof(record->process))) {
		note_names(a, account, record);
	}
	return account;
}

static void add_counts(const struct accounts *a, struct account *account,
		       const struct peemu_thread_counts *record, bool missed)
{
	account->target |= record->flags & PEEMU_THREAD_TARGET;
	if (account->turns)
		turns_add_record(account->turns, record);
	account->absent |=
		(account->turns ? account->turns->absent : record->absent) << 1;
	for (unsigned int i = 0; i < a->nr_balances; i++) {
		struct balance *balance = &account->balance[i];

		*(missed ? &balance->missed : &balance->total) +=
			i ? record->value[i - 1] : record->run_ns;
	}
}

static int sum_record(void *context, const struct peemu_thread_counts *record,
		      const struct interval *interval)
{
	struct accounts *a = context;
	size_t phase, last;

	if (!is_wanted(a, record) ||
	    !find_phases(a->report, a->nr_marks, record->begin_ns,
			 record->header.time_ns, &phase, &last))
		return 0;
	for (; phase <= last; phase++) {
		union rec_thread room;
		const struct peemu_thread_counts *part =
			record_in_phase(a->report, a->nr_marks, phase, record,
					&room);

		if (part)
			add_counts(a, get_account(a, record, phase), part,
				   !interval || interval_has_gap(interval));
	}
	return a->nr <= MAX_THREAD_ROWS ? 0 : refuse_threads(a->report);
}

/* Whether the interval ends in a sample of code, inside the cut. */
static bool is_usable(const struct accounts *a, const struct interval *interval)
{
	uint64_t time = interval->sample->header.time_ns;

	return interval->location && interval->location->pc &&
	       time > a->report->from && time <= a->report->to &&
	       !interval_has_gap(interval);
}

static size_t phase_of(const struct accounts *a,
		       const struct interval *interval)
{
	return phase_at(a->report, a->nr_marks,
			interval->sample->header.time_ns - 1);
}

static struct account *account_of(const struct accounts *a,
				  const struct interval *interval)
{
	if (!interval->own || !is_wanted(a, interval->own))
		return NULL;
	return find_account(a, interval->own, phase_of(a, interval));
}

static void find_claims(const struct accounts *a,
			const struct interval *interval, double *claim)
{
	const struct peemu_thread_counts *own = interval->own;
	double length = interval->sample->header.time_ns - interval->start;
	uint32_t other_mode = interval->location->flags & PEEMU_LOCATION_USER ?
				      a->kernel_values :
				      a->user_values;
	/* A coarse clock can give a short slice no length. */
	double scale = length / (own->run_ns			       ?:
					 a->report->info.resolution_ns ?:
									 1);

	claim[0] = length;
	for (unsigned int i = 1; i < a->nr_balances; i++)
		claim[i] = other_mode & BIT(i - 1) ? 0 :
						     scale * own->value[i - 1];
}

/* The DDR's values that have no count in this interval, because they rotate. */
static uint32_t resting_in(const struct accounts *a, const struct interval *ddr)
{
	uint32_t absent = ddr->sample->header.lost ? ~0U : ddr->sample->absent;

	return absent & a->report->ddr_rotation.rotating;
}

static void add_traffic_time(struct accounts *a, struct traffic *traffic,
			     const struct interval *ddr, uint64_t ns)
{
	const struct rotation *rotation = &a->report->ddr_rotation;
	const struct peemu_sample *sample = ddr->sample;

	traffic->seen = true;
	traffic->absent |= sample->header.lost ?
				   sample->absent & ~rotation->rotating :
				   rotation_faults(rotation, sample->absent);
	traffic->ns += ns;
	for (unsigned int i = 0; i < a->report->info.ddr.nr_values; i++)
		traffic->counted_ns[i] += resting_in(a, ddr) & BIT(i) ? 0 : ns;
}

static uint64_t scaled_rise(const struct accounts *a,
			    const struct traffic *traffic,
			    const struct interval *ddr, unsigned int i)
{
	if (resting_in(a, ddr) & BIT(i))
		return 0;
	if (!traffic->counted_ns[i] || traffic->counted_ns[i] == traffic->ns)
		return ddr->rise[i];
	return ddr->rise[i] * traffic->ns / traffic->counted_ns[i] + 0.5;
}

/* The first pass sums the times, by which the second one scales the counts. */
static void add_traffic(struct accounts *a, const struct interval *ddr,
			bool first_pass)
{
	uint64_t end = ddr->sample->header.time_ns, from, to;
	const struct report *report = a->report;
	size_t phase, last;

	if (!find_phases(report, a->nr_marks, ddr->start, end, &phase, &last))
		return;
	for (; phase <= last; phase++) {
		struct traffic *traffic = &a->traffic[phase];
		uint64_t *sum = interval_has_gap(ddr) ? traffic->missed :
							traffic->waiting;

		phase_edges(report, a->nr_marks, phase, &from, &to);
		if (first_pass) {
			add_traffic_time(a, traffic, ddr,
					 count_between(end - ddr->start,
						       ddr->start, end, from,
						       to));
			continue;
		}
		for (unsigned int i = 0; i < report->info.ddr.nr_values; i++)
			sum[i] += count_between(scaled_rise(a, traffic, ddr, i),
						ddr->start, end, from, to);
	}
}

static int sum_period(void *context, const struct interval *const *cpus,
		      unsigned int nr, const struct interval *ddr)
{
	double claim[1 + PEEMU_MAX_VALUES];
	struct accounts *a = context;

	if (ddr)
		add_traffic(a, ddr, true);
	for (; nr--; cpus++) {
		struct account *account = is_usable(a, *cpus) ?
						  account_of(a, *cpus) :
						  NULL;

		if (!account)
			continue;
		find_claims(a, *cpus, claim);
		for (unsigned int i = 0; i < a->nr_balances; i++)
			account->balance[i].claims += claim[i];
	}
	return 0;
}

static struct thread label_thread(const char *name, size_t index)
{
	return (struct thread){ name, name, .index = index };
}

static void name_threads(struct accounts *a)
{
	struct thread_table processes = {};
	struct report *report = a->report;
	size_t nr = a->threads.nr;
	struct thread *threads = pool_zalloc(&report->pool,
					     nr * sizeof(*threads));

	/* This gives each thread the last name of its process, for --process. */
	if (!thread_table_by_process(&a->threads, &processes))
		out_of_memory();
	for (size_t i = 0; i < nr; i++) {
		const struct thread_row *row = &a->threads.row[i];

		threads[i] = (struct thread){ report_text(report, row->thread),
					      report_text(report, row->process),
					      row->pid, row->tid, .index = i };
	}
	a->interrupt = label_thread(INTERRUPT_NAME, nr);
	a->unknown = label_thread("[unknown]", nr + 1);
	for (size_t i = 0; i < a->nr; i++) {
		const struct thread *thread = &threads[a->all[i]->row];

		if (options_want_process(report->options, thread->pid,
					 thread->process))
			a->all[i]->thread = thread;
	}
	thread_table_clear(&processes);
	thread_table_clear(&a->threads);
}

/*
 * One short thread that missed a turn would make the measure unknown for the whole
 * profile. So such a thread is given the mean rate of @all.
 */
static void scale_account(struct account *account, const struct counts *all,
			  double all_ns)
{
	struct counts counts = {};

	turns_replace(account->turns, &counts);
	account->absent |= (counts.no_turn & all->absent) << 1;
	for (unsigned int i = 0; i < PEEMU_MAX_VALUES; i++) {
		struct balance *balance;
		double raw;

		if (!((counts.scaled | counts.no_turn) & BIT(i)))
			continue;
		balance = &account->balance[1 + i];
		raw = balance->total + balance->missed;
		if (counts.no_turn & BIT(i))
			counts.count[i] = all->count[i] * account->turns->ns /
					  all_ns;
		balance->missed =
			raw ? counts.count[i] * (balance->missed / raw) : 0;
		balance->total = counts.count[i] - balance->missed;
	}
}

static void scale_accounts(struct accounts *a)
{
	struct turns all = { .rotation = &a->report->rotation };
	struct counts counts = {};

	for (size_t i = 0; i < a->nr; i++)
		if (a->all[i]->thread)
			turns_merge(&all, a->all[i]->turns, 1);
	turns_replace(&all, &counts);
	for (size_t i = 0; i < a->nr; i++)
		if (a->all[i]->thread)
			scale_account(a->all[i], &counts, all.ns);
}

static void find_no_turns(struct traffic *traffic, unsigned int nr_values)
{
	for (unsigned int i = 0; traffic->ns && i < nr_values; i++)
		if (!traffic->counted_ns[i])
			traffic->absent |= BIT(i);
}

static uint32_t values_of_mode(const struct peemu_info *info, const char *mode)
{
	uint32_t values = 0;

	for (unsigned int i = 0; i < info->nr_values; i++)
		if (strstr(info->name[i], mode))
			values |= BIT(i);
	return values;
}

static int sum_accounts(struct report *report, bool targets_only,
			struct accounts **result)
{
	static const struct merge_ops ops = { sum_record, sum_period, false };
	struct accounts *a = zalloc(1, sizeof(*a));
	int ret;

	a->report = report;
	a->nr_marks = report->options->phases ? report->nr_marks : 0;
	a->nr_balances = first_ddr_measure(report);
	a->targets_only = targets_only;
	a->user_values = values_of_mode(&report->info, ":u");
	a->kernel_values = values_of_mode(&report->info, ":k");
	a->traffic = zalloc(a->nr_marks + 1, sizeof(*a->traffic));
	ret = report_merge(report, &ops, a);
	if (ret) {
		accounts_free(a);
		return ret;
	}
	name_threads(a);
	if (report->rotation.rotating)
		scale_accounts(a);
	for (size_t i = 0; i <= a->nr_marks; i++)
		find_no_turns(&a->traffic[i], report->info.ddr.nr_values);
	*result = a;
	return 0;
}

void accounts_free(struct accounts *a)
{
	if (!a)
		return;
	thread_table_clear(&a->threads);
	map_free(&a->index);
	free(a->all);
	free(a->traffic);
	free(a);
}

/* The running sum is rounded, and not each share, so the shares add up exactly. */
static uint64_t meet_claim(struct balance *balance, double claim)
{
	uint64_t before = balance->given;
	double due;

	balance->claims_met += claim;
	due = balance->claims_met * balance->worth + 0.5;
	balance->given = due < balance->total ? (uint64_t)due : balance->total;
	return balance->given - before;
}

static uint32_t absent_measures(const struct accounts *a, uint32_t of_account,
				size_t phase)
{
	const struct traffic *traffic = &a->traffic[phase];
	uint32_t ddr = BIT(a->report->info.ddr.nr_values) - 1;

	if (traffic->seen)
		ddr &= traffic->absent;
	return (of_account & (BIT(a->nr_balances) - 1)) | ddr << a->nr_balances;
}

/* It takes an equal part of the traffic with @takers - 1 later samples, or none. */
static int give_sample(struct accounts *a, const struct interval *interval,
		       unsigned int takers)
{
	struct account *account = account_of(a, interval);
	bool shown = account && account->thread;
	double claim[1 + PEEMU_MAX_VALUES];
	struct traffic *traffic;
	struct share share;
	uint64_t *weight = share.weight + a->nr_balances;

	share.phase = phase_of(a, interval);
	traffic = &a->traffic[share.phase];
	for (unsigned int i = 0; i < a->report->info.ddr.nr_values; i++) {
		*weight = takers ? traffic->waiting[i] / takers : 0;
		traffic->waiting[i] -= *weight;
		traffic->missed[i] += shown ? 0 : *weight;
		weight++;
	}
	if (!shown)
		return 0;
	*weight = 1;
	find_claims(a, interval, claim);
	for (unsigned int i = 0; i < a->nr_balances; i++)
		share.weight[i] = meet_claim(&account->balance[i], claim[i]);
	share.interval = interval;
	share.thread = in_interrupt(interval->location) ? &a->interrupt :
							  account->thread;
	share.pid = account->thread->pid;
	share.shown = !shows_target(a->report) ||
		      interval->own->flags & PEEMU_THREAD_TARGET;
	share.absent = absent_measures(a, account->absent, share.phase);
	return a->fn(a->context, &share);
}

static void miss_traffic(struct traffic *traffic)
{
	for (unsigned int i = 0; i < PEEMU_MAX_DDR_VALUES; i++) {
		traffic->missed[i] += traffic->waiting[i];
		traffic->waiting[i] = 0;
	}
}

static int share_period(void *context, const struct interval *const *cpus,
			unsigned int nr, const struct interval *ddr)
{
	unsigned int usable = 0, busy = 0, takers;
	struct accounts *a = context;
	int ret = 0;

	if (ddr)
		add_traffic(a, ddr, false);
	for (unsigned int i = 0; i < nr; i++) {
		if (is_usable(a, cpus[i])) {
			usable++;
			busy += interval_is_busy(cpus[i]);
		} else if (cpus[i]->sample->header.lost) {
			miss_traffic(&a->traffic[phase_of(a, cpus[i])]);
		}
	}
	/* If every CPU was idle, the traffic goes to [idle]. */
	takers = busy ?: usable;
	for (unsigned int i = 0; !ret && i < nr; i++)
		if (is_usable(a, cpus[i]))
			ret = give_sample(a, cpus[i],
					  !busy || interval_is_busy(cpus[i]) ?
						  takers-- :
						  0);
	return ret;
}

static int give_unless_empty(struct accounts *a, const struct share *share)
{
	for (unsigned int i = 0; i < samples_measure(a->report); i++)
		if (share->weight[i] && !(share->absent & BIT(i)))
			return a->fn(a->context, share);
	return 0;
}

static int give_rest_of_account(struct accounts *a,
				const struct account *account)
{
	struct share share = {
		.thread = account->thread,
		.pid = account->thread ? account->thread->pid : 0,
		.shown = !shows_target(a->report) || account->target,
		.phase = account->phase,
		.absent = absent_measures(a, account->absent, account->phase),
	};

	for (unsigned int i = 0; i < a->nr_balances; i++) {
		const struct balance *balance = &account->balance[i];

		share.weight[i] = balance->missed + balance->total -
				  balance->given;
	}
	return account->thread ? give_unless_empty(a, &share) : 0;
}

static int give_rest_of_traffic(struct accounts *a, size_t phase)
{
	struct share share = { .thread = &a->unknown,
			       .shown = !shows_target(a->report),
			       .phase = phase,
			       .absent = absent_measures(a, 0, phase) };

	miss_traffic(&a->traffic[phase]);
	for (unsigned int i = 0; i < a->report->info.ddr.nr_values; i++)
		share.weight[a->nr_balances + i] = a->traffic[phase].missed[i];
	return give_unless_empty(a, &share);
}

static void rewind_accounts(struct accounts *a)
{
	for (size_t i = 0; i < a->nr; i++) {
		for (unsigned int m = 0; m < a->nr_balances; m++) {
			struct balance *balance = &a->all[i]->balance[m];

			balance->worth = balance->claims ?
						 balance->total /
							 balance->claims :
						 0;
			balance->claims_met = 0;
			balance->given = 0;
		}
	}
	for (size_t i = 0; i <= a->nr_marks; i++) {
		memset(a->traffic[i].waiting, 0, sizeof(a->traffic[i].waiting));
		memset(a->traffic[i].missed, 0, sizeof(a->traffic[i].missed));
	}
}

static int give_shares(struct accounts *a, share_fn *fn, void *context)
{
	struct report *report = a->report;
	const struct merge_ops ops = { .period = share_period,
				       .stacks = report_unwinds(report) };
	int ret;

	a->fn = fn;
	a->context = context;
	rewind_accounts(a);
	ret = report_merge(report, &ops, a);
	for (size_t i = 0; !ret && i < a->nr; i++)
		ret = give_rest_of_account(a, a->all[i]);
	/* Traffic that no sample caught is the board's, and not any one process's. */
	if (a->targets_only || report->options->process)
		return ret;
	for (size_t i = 0; !ret && i <= a->nr_marks; i++)
		ret = give_rest_of_traffic(a, i);
	return ret;
}

int report_shares(struct report *report, bool every, share_fn *fn,
		  void *context)
{
	bool other = every && shows_target(report);
	struct accounts *own = NULL, **a = other ? &own : &report->accounts;
	int ret = *a ? 0 :
		       sum_accounts(report, !every && shows_target(report), a);

	ret = ret ?: give_shares(*a, fn, context);
	accounts_free(own);
	return ret;
}
