// SPDX-License-Identifier: GPL-2.0
/*
 * Samplers that count the same event share its counter. Where counters run
 * short, the order of priority is: the counters that a tool keeps spare for the
 * program that it runs, then the tools' samplers, and last the module's.
 */

#include "core/counters.h"
#include "stream/cpu-source.h"

/* One CPU's counters, and all who want them. */
struct allocation {
	struct list_head *samplers;
	struct peemu_pmu *pmu;
	struct peemu_stream *own; /* the module's stream, if it has one here */
	unsigned int limit; /* event counters that all samplers may hold */
	bool spare_cycles;
	bool has_tools;
};

struct connection {
	unsigned int value;
	struct peemu_counter *counter;
};

static bool rotates(const struct peemu_stream *stream, unsigned int value)
{
	return to_cpu_source(stream->source)->rotating & BIT(value);
}

/* The counter that the reference @value holds. One that rotates holds none. */
static struct peemu_counter *counter_of(const struct peemu_stream *stream,
					unsigned int value)
{
	return rotates(stream, value) ?
		       NULL :
		       to_cpu_source(stream->source)->ref[value].counter;
}

static unsigned int nr_values(const struct peemu_stream *stream)
{
	return stream ? stream->source->info.nr_values : 0;
}

static void connect_on_cpu(struct peemu_stream *stream, void *data)
{
	const struct connection *connection = data;

	peemu_cpu_source_connect(stream->source, connection->value,
				 connection->counter);
	/* The period under way was counted only in part. A holder flags its own values. */
	if (stream->timer.running && connection->value < PEEMU_MAX_VALUES)
		peemu_source_flag(stream->source, 0, BIT(connection->value), 0);
}

/* Gives @value the reference to @counter, or NULL, and drops the one it had. */
static void connect(struct peemu_stream *stream, unsigned int value,
		    struct peemu_counter *counter)
{
	struct peemu_counter *old = counter_of(stream, value);
	struct connection connection = { value, counter };

	if (counter == old)
		return;
	peemu_stream_call(stream, connect_on_cpu, &connection);
	if (old)
		peemu_pmu_put(to_cpu_source(stream->source)->pmu, old);
}

static void assign(struct peemu_stream *stream, unsigned int value,
		   struct peemu_counter *counter, enum peemu_state state)
{
	peemu_source_set_state(stream->source, BIT(value), state);
	connect(stream, value, counter);
}

void peemu_counters_release(struct peemu_stream *stream)
{
	unsigned int i;

	for (i = 0; stream && i < PEEMU_MAX_REFS; i++)
		if (counter_of(stream, i))
			connect(stream, i, NULL);
}

/* The value of @stream that uses @counter, or -1. */
static int find_value(const struct peemu_stream *stream,
		      const struct peemu_counter *counter)
{
	unsigned int i;

	for (i = 0; stream && i < PEEMU_MAX_REFS; i++)
		if (counter_of(stream, i) == counter)
			return i;
	return -1;
}

/* Takes @counter from all samplers. Their values are then in @state. */
static void evict(const struct allocation *allocation,
		  struct peemu_counter *counter, enum peemu_state state)
{
	struct peemu_sampler *sampler;
	struct peemu_stream *stream;
	int value;

	list_for_each_entry(sampler, allocation->samplers, node) {
		stream = peemu_sampler_stream(sampler, allocation->pmu->cpu);
		value = find_value(stream, counter);
		if (value >= 0)
			assign(stream, value, NULL, state);
	}
}

/*
 * An older pinned event that is enabled later takes the place of ours, and perf
 * never schedules ours again. So give it up, and ask for a new one.
 */
static void drop_displaced(const struct allocation *allocation,
			   struct peemu_stream *stream)
{
	u32 stopped = stream ? READ_ONCE(stream->source->stopped) : 0;
	unsigned int i;

	/* We cannot tell which holder a rotating value was using, so renew them all. */
	if (stopped && stopped & to_cpu_source(stream->source)->rotating)
		stopped |= GENMASK(PEEMU_MAX_REFS - 1, PEEMU_MAX_VALUES);
	for (i = 0; i < PEEMU_MAX_REFS; i++)
		if (stopped & BIT(i) && counter_of(stream, i))
			evict(allocation, counter_of(stream, i),
			      PEEMU_STATE_BUSY);
}

/* Frees the last event counter that only the module uses, if there is one. */
static bool borrow(const struct allocation *allocation)
{
	struct peemu_stream *own = allocation->own;
	struct peemu_counter *counter;
	int i;

	if (!own)
		return false;
	for (i = nr_values(own) - 1; i > 0; i--) {
		counter = counter_of(own, i);
		if (counter && counter->users == 1) {
			assign(own, i, NULL, PEEMU_STATE_BORROWED);
			return true;
		}
	}
	return false;
}

static unsigned int events_in_use(const struct peemu_pmu *pmu)
{
	unsigned int slot, count = 0;

	for (slot = 1; slot < PEEMU_MAX_VALUES; slot++)
		count += !!pmu->counter[slot].users;
	return count;
}

/* Frees the counters that tools have asked to keep spare. */
static void free_spare_counters(const struct allocation *allocation)
{
	struct peemu_pmu *pmu = allocation->pmu;
	unsigned int slot = PEEMU_MAX_VALUES;

	if (allocation->spare_cycles)
		evict(allocation, &pmu->counter[0], PEEMU_STATE_BORROWED);
	while (events_in_use(pmu) > allocation->limit)
		if (!borrow(allocation))
			evict(allocation, &pmu->counter[--slot],
			      PEEMU_STATE_BORROWED);
}

/*
 * Gives @value a counter that already counts its event. If there is none, the
 * state is PEEMU_STATE_BUSY where a new counter would help, or else says why not.
 */
static void share_counter(struct peemu_pmu *pmu,
			  const struct peemu_values *values,
			  struct peemu_stream *stream, unsigned int value)
{
	int code = peemu_values_code(values, value, pmu);
	enum peemu_state state = PEEMU_STATE_BUSY;
	struct peemu_counter *counter;

	peemu_source_set_code(stream->source, value,
			      code < 0 ? values->code[value] : code);
	if (values->off)
		state = PEEMU_STATE_OFF;
	else if (pmu->state != PEEMU_STATE_COUNTING)
		state = pmu->state;
	else if (code < 0)
		state = PEEMU_STATE_NO_EVENT;
	assign(stream, value, NULL, state);
	if (state != PEEMU_STATE_BUSY || rotates(stream, value))
		return;

	for (counter = pmu->counter; counter < pmu->counter + PEEMU_MAX_VALUES;
	     counter++) {
		/* Each entry of one list takes a counter of its own. */
		if (counter->users && counter->code == code &&
		    find_value(stream, counter) < 0) {
			peemu_pmu_share(counter);
			assign(stream, value, counter, PEEMU_STATE_COUNTING);
			return;
		}
	}
}

/* Gets a counter that nobody uses. A tool may borrow one of the module's. */
static enum peemu_state get_counter(const struct allocation *allocation,
				    struct peemu_stream *stream, u32 code,
				    struct peemu_counter **counter)
{
	struct peemu_pmu *pmu = allocation->pmu;
	enum peemu_state state;

	if (code == PEEMU_CODE_CYCLES && allocation->spare_cycles)
		return PEEMU_STATE_BORROWED;
	if (code == PEEMU_CODE_CYCLES)
		return peemu_pmu_get(pmu, code, counter);

	do {
		state = allocation->has_tools ? PEEMU_STATE_BORROWED :
						PEEMU_STATE_BUSY;
		if (events_in_use(pmu) < allocation->limit)
			state = peemu_events_prove(pmu);
		if (state == PEEMU_STATE_COUNTING)
			state = peemu_pmu_get(pmu, code, counter);
	} while ((state == PEEMU_STATE_BUSY || state == PEEMU_STATE_BORROWED) &&
		 stream != allocation->own && borrow(allocation));
	return state;
}

/* Gives a counter to each of the references on which values take turns. */
static void allocate_turns(const struct allocation *allocation,
			   const struct peemu_values *values,
			   struct peemu_stream *stream)
{
	struct peemu_cpu_source *cpu = to_cpu_source(stream->source);
	struct peemu_turn_taker *taker;
	struct peemu_counter *counter;
	enum peemu_state state;
	int code;

	for (taker = cpu->taker; taker < cpu->taker + cpu->nr_takers; taker++) {
		state = stream->source->info.state[taker->value];
		code = state == PEEMU_STATE_BUSY ?
			       peemu_values_code(values, taker->value,
						 allocation->pmu) :
			       -1;
		peemu_cpu_source_set_event(taker, code);
		if (code < 0)
			continue;
		counter = counter_of(stream, taker->holder);
		state = counter ? PEEMU_STATE_COUNTING :
				  get_counter(allocation, stream,
					      PEEMU_CODE_ROTATES, &counter);
		/* The trial comes with the first counter. */
		if (code && code == allocation->pmu->dead_code) {
			peemu_cpu_source_set_event(taker, -1);
			state = PEEMU_STATE_DEAD;
		}
		connect(stream, taker->holder, counter);
		peemu_source_set_state(stream->source, BIT(taker->value),
				       state);
	}
}

/* Returns true if a value of @sampler must wait for perf or a driver. */
static bool allocate_to(const struct allocation *allocation,
			struct peemu_sampler *sampler)
{
	struct peemu_stream *stream =
		peemu_sampler_stream(sampler, allocation->pmu->cpu);
	const struct peemu_values *values = &sampler->config.values;
	struct peemu_counter *counter;
	enum peemu_state state;
	bool waiting = false;
	unsigned int i;

	/* Share first, so as not to borrow a counter that could have been shared. */
	for (i = 0; i < nr_values(stream); i++)
		if (!counter_of(stream, i))
			share_counter(allocation->pmu, values, stream, i);

	for (i = 0; i < nr_values(stream); i++) {
		if (stream->source->info.state[i] != PEEMU_STATE_BUSY ||
		    rotates(stream, i))
			continue;
		counter = NULL;
		state = get_counter(allocation, stream,
				    peemu_values_code(values, i,
						      allocation->pmu),
				    &counter);
		assign(stream, i, counter, state);
	}
	if (stream)
		allocate_turns(allocation, values, stream);

	for (i = 0; i < nr_values(stream); i++) {
		state = stream->source->info.state[i];
		waiting |= state == PEEMU_STATE_BUSY ||
			   state == PEEMU_STATE_WAITING ||
			   state == PEEMU_STATE_FAILED;
	}
	return waiting;
}

bool peemu_counters_allocate(struct list_head *samplers, unsigned int cpu)
{
	struct allocation allocation = { .samplers = samplers,
					 .pmu = peemu_pmu(cpu) };
	struct peemu_sampler *sampler, *monitor = NULL;
	unsigned int spare = 0;
	bool waiting = false;

	list_for_each_entry(sampler, samplers, node) {
		drop_displaced(&allocation, peemu_sampler_stream(sampler, cpu));
		/* Only one program runs on a CPU at a time, so spares do not add up. */
		spare = max(spare, sampler->config.spare);
		allocation.spare_cycles |= sampler->config.flags &
					   PEEMU_CONFIG_SPARE_CYCLES;
		if (peemu_sampler_is_tool(sampler))
			allocation.has_tools = true;
		else
			monitor = sampler;
	}
	if (monitor)
		allocation.own = peemu_sampler_stream(monitor, cpu);
	allocation.limit = allocation.pmu->id.counters ?: PEEMU_MAX_VALUES - 1;
	allocation.limit -= min(allocation.limit, spare);
	free_spare_counters(&allocation);

	list_for_each_entry(sampler, samplers, node)
		if (peemu_sampler_is_tool(sampler))
			waiting |= allocate_to(&allocation, sampler);
	if (monitor)
		waiting |= allocate_to(&allocation, monitor);
	return waiting;
}
