// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/message.h"
#include "common/number.h"
#include "common/options.h"
#include "common/parse.h"
#include "lib/clock.h"
#include "lib/group.h"
#include "peemu/device.h"
#include "peemu/lend.h"
#include "peemu/trace-state.h"

#define DEFAULT_BUFFER (512U << 10)
#define MAX_BUFFER (64U << 20)
#define MAX_DEPTH 1000000

/* A slow program's calls reach the recording at least this often. */
#define ROUND_MS 1000
#define LISTENER_STACK (128U << 10)

/* Less than this is lost in the program's own scheduling. */
#define NOTABLE_WAIT_NS (100 * NSEC_PER_MSEC)

static int depth_option(struct trace_options *options, const char *arg)
{
	uint64_t depth = 0;
	const char *why = parse_count(arg, &depth);

	if (!why && (!depth || depth > MAX_DEPTH))
		why = "give 1 to 1000000; 1 is main() alone";
	options->depth = depth;
	return option_refuse("--depth", arg, why);
}

static int buffer_option(struct trace_options *options, const char *arg)
{
	uint64_t size = 0;
	const char *why = parse_size(arg, &size);

	if (!why && (size < PEEMU_AREA_ALIGN || size > MAX_BUFFER))
		why = "give 64K to 64M";
	options->buffer = (size + PEEMU_AREA_ALIGN - 1) & -PEEMU_AREA_ALIGN;
	return option_refuse("--call-buffer", arg, why);
}

int trace_option(struct trace_options *options, int option, const char *arg)
{
	if (option == TRACE_OPT_BUFFER)
		return buffer_option(options, arg);
	if (option == TRACE_OPT_NO_WAIT) {
		options->no_wait = true;
		return 0;
	}

	/* The others make no sense without it. */
	options->functions = true;
	if (option == TRACE_OPT_PAUSED)
		options->paused = true;
	return option == TRACE_OPT_DEPTH ? depth_option(options, arg) : 0;
}

void trace_warn(struct trace *trace, const char *format, ...)
{
	char text[2 * PEEMU_ERROR_LEN];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	msg_warn("%s", text);
	rec_meta(trace->writer, REC_META_WARNING, text);
}

/* Faults that each thread would meet are better found before the run. */
static int plan_calls(struct trace *trace)
{
	struct peemu_group trial;
	unsigned int i;

	if (peemu_plan_make(&trace->plan, trace->options.events)) {
		if (errno != ENODEV) {
			msg_error("-e: %s", peemu_error());
			return -1;
		}
		msg_warn("-e: %s", peemu_error());
		return 0;
	}
	for (i = 0; i < trace->plan.nr; i++)
		if (trace->plan.absent >> i & 1)
			msg_warn("%s reads n/a: this core does not implement the event",
				 trace->plan.name[i]);

	if (!peemu_group_open(&trial, &trace->plan, false)) {
		peemu_group_close(&trial);
		return 0;
	}

	/* The module will lend some, or the command may pin itself elsewhere. */
	if (errno == ENODEV || (errno == EBUSY && device_usable()))
		return 0;
	msg_error("-e: %s", peemu_error());
	return -1;
}

static int set_up(struct trace *trace)
{
	const struct trace_options *options = &trace->options;
	int err;

	/* Without --functions the list is the sampler's, which checks it. */
	if (options->events && !options->functions)
		peemu_plan_make(&trace->plan, options->events);
	else if (options->events && plan_calls(trace))
		return -1;

	err = trace_create_session(trace);
	if (err && !options->functions) {
		msg_warn("regions are not recorded: no shared memory (%s)",
			 strerror(-err));
		return 0;
	}
	if (err) {
		msg_error("cannot share memory with the command: %s; %s",
			  strerror(-err),
			  err == -EFBIG ? "raise 'ulimit -f'" :
					  "the kernel needs CONFIG_TMPFS");
		return -1;
	}
	return 0;
}

struct trace *trace_open(const struct trace_options *options)
{
	struct trace *trace = calloc(1, sizeof(*trace));

	if (!trace) {
		msg_error("out of memory");
		return NULL;
	}
	trace->options = *options;
	trace->ring_size = options->buffer ?: DEFAULT_BUFFER;
	trace->memory_fd = -1;
	trace->poll_fd = -1;
	trace->bell_fd = -1;
	trace->spare_fd = -1;
	if (!set_up(trace))
		return trace;
	trace_close(trace);
	return NULL;
}

unsigned int trace_spare(const struct trace *trace)
{
	bool cycles;

	return trace->options.functions ?
		       peemu_plan_needs(&trace->plan, &cycles) :
		       0;
}

bool trace_spare_cycles(const struct trace *trace)
{
	bool cycles;

	peemu_plan_needs(&trace->plan, &cycles);
	return trace->options.functions && cycles;
}

/*
 * The command may close every descriptor, so it calls us by a futex, which
 * poll() cannot wait for. This thread turns that, and time, into @bell_fd.
 */
static void *listen_for_bell(void *context)
{
	struct trace *trace = context;
	struct peemu_session *session = trace->session;
	uint32_t heard = 0;

	while (load_acquire(&trace->listening)) {
		peemu_futex_wait(&session->doorbell, heard, ROUND_MS);
		heard = load_acquire(&session->doorbell);
		if (heard || load_once(&session->nr_slots))
			eventfd_write(trace->bell_fd, 1);
	}
	return NULL;
}

/* Returns 0 or an errno. */
static int start_listener(struct trace *trace)
{
	struct epoll_event event = { .events = EPOLLIN | EPOLLET };
	pthread_attr_t attr;
	sigset_t all, old;
	int err;

	trace->poll_fd = epoll_create1(EPOLL_CLOEXEC);
	trace->bell_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (trace->poll_fd < 0 || trace->bell_fd < 0 ||
	    epoll_ctl(trace->poll_fd, EPOLL_CTL_ADD, trace->bell_fd, &event))
		return errno;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &old);
	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, LISTENER_STACK);
	trace->listening = true;
	err = pthread_create(&trace->listener, &attr, listen_for_bell, trace);
	if (err)
		trace->listening = false;
	pthread_attr_destroy(&attr);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	return err;
}

/* With no module, nothing else says whose counts these are. */
static void note_core(struct rec_writer *writer)
{
	struct peemu_pmu pmu;

	peemu_pmu_of_cpu(0, &pmu);
	if (peemu_core_name(&pmu.id) && !device_usable())
		rec_meta(writer, REC_META_CORE, peemu_core_name(&pmu.id));
}

int trace_attach(struct trace *trace, pid_t child, struct rec_writer *writer)
{
	int err;

	trace->writer = writer;
	if (!trace->session)
		return 0;
	err = start_listener(trace);
	if (err) {
		msg_error("cannot listen to the command: %s", strerror(err));
		return -1;
	}
	if (trace->options.functions)
		trace_watch(trace, child);

	note_core(writer);

	/* An anchor ahead of every event. */
	if (peemu_has_timer()) {
		peemu_clock_pair(&trace->clock.ticks, &trace->clock.time_ns);
		rec_write(writer, REC_CLOCK, &trace->clock,
			  sizeof(trace->clock), NULL, 0);
	}
	return 0;
}

int trace_fd(const struct trace *trace)
{
	return trace->poll_fd;
}

static void answer_request(struct trace *trace)
{
	int fd = lend_counters(load_once(&trace->session->want_counters),
			       load_once(&trace->session->want_cycles));

	if (fd < 0)
		return;
	if (trace->spare_fd >= 0)
		close(trace->spare_fd);
	else
		trace_warn(trace,
			   "the command has borrowed counters from the module; what those counted reads n/a meanwhile");
	trace->spare_fd = fd;
}

static int run_round(struct trace *trace, bool last)
{
	struct peemu_session *session = trace->session;
	uint32_t asked = load_acquire(&session->asked);
	int err = trace_round(trace, last);

	if (asked != session->answered) {
		answer_request(trace);
		store_release(&session->answered, asked);
	}
	fetch_add(&session->rounds, 1);
	if (load_once(&session->waiters))
		peemu_futex_wake(&session->rounds);

	/* The writer's failures are sticky, and the caller reports those. */
	if (err == -ENOMEM)
		msg_error(
			"no memory for another thread's buffer; give a smaller --call-buffer");
	return err ? -1 : 0;
}

int trace_drain(struct trace *trace)
{
	struct epoll_event events[16];

	/* All are edge-triggered, so this is what makes them unreadable. */
	epoll_wait(trace->poll_fd, events, ARRAY_SIZE(events), 0);
	return run_round(trace, false);
}

/* An overrun from the mapping below meets the version first. */
static bool is_damaged(const struct trace *trace)
{
	const struct peemu_session *session = trace->session;

	return trace->damaged || session->version != PEEMU_SESSION_VERSION ||
	       session->ring_size != trace->ring_size ||
	       session->max_slots != trace->max_slots || session->closed;
}

static void report_trouble(struct trace *trace)
{
	const struct peemu_session *session = trace->session;
	char time[NUMBER_LEN];

	/* The other figures are from that memory too. */
	if (is_damaged(trace)) {
		trace_warn(trace,
			   "the command overwrote the tracer's memory, so calls may be missing or wrong; look for a stray pointer");
		return;
	}
	if (session->mismatched)
		trace_warn(trace,
			   "a program's libpeemu is of another version than this peemu, and was not recorded; rebuild it");
	if (session->refused)
		trace_warn(trace,
			   "%u threads were not recorded: the limit is %u at once, and each needs memory for --call-buffer",
			   session->refused, trace->max_slots);
	if (trace->lost)
		msg_warn("%" PRIu64
			 " entries, exits or region edges were lost; %s",
			 trace->lost,
			 trace->options.no_wait ?
				 "leave out --no-wait, or give a larger --call-buffer" :
				 "the recorder was stopped, or a signal handler made thousands of calls inside a hook");
	if (trace->lost_switches)
		msg_warn("%" PRIu64
			 " context switches were lost, so some time switched out counts as running",
			 trace->lost_switches);
	if (trace->waited_ns >= NOTABLE_WAIT_NS)
		msg_note("threads waited %s for the recorder, which is charged to no function; --no-wait drops calls instead",
			 human_time(time, trace->waited_ns));
}

static void report_calls(struct trace *trace)
{
	char size[NUMBER_LEN];

	if (trace->nr_traced)
		msg_note("traced the calls of %u thread%s: %s",
			 trace->nr_traced, trace->nr_traced == 1 ? "" : "s",
			 human_bytes(size, trace->bytes));
	else if (trace->options.paused && trace->nr_streams)
		trace_warn(trace,
			   "no call was traced: with --paused the program must call peemu_trace_on()");
	else
		trace_warn(trace,
			   "no call was traced: build the program with -finstrument-functions, and if it is static, link it with libpeemu.a");
}

int trace_finish(struct trace *trace)
{
	if (!trace->session)
		return 0;

	/* The first round learns when threads ended, and the second uses that. */
	if (run_round(trace, false) || run_round(trace, true))
		return -1;
	report_trouble(trace);
	store_once(&trace->session->closed, 1);
	if (trace->options.functions)
		report_calls(trace);
	return 0;
}

static void close_fd(int fd)
{
	if (fd >= 0)
		close(fd);
}

static void end_session(struct trace *trace)
{
	struct peemu_session *session = trace->session;

	store_once(&session->closed, 1);
	fetch_add(&session->rounds, 1);
	peemu_futex_wake(&session->rounds);
	if (trace->listening) {
		store_release(&trace->listening, false);
		fetch_add(&session->doorbell, 1);
		peemu_futex_wake(&session->doorbell);
		pthread_join(trace->listener, NULL);
	}
	trace_free_streams(trace);
	munmap(session, sizeof(*session));
}

void trace_close(struct trace *trace)
{
	unsigned int i;

	if (!trace)
		return;
	if (trace->session)
		end_session(trace);
	trace_unwatch(trace);
	close_fd(trace->memory_fd);
	close_fd(trace->poll_fd);
	close_fd(trace->bell_fd);
	close_fd(trace->spare_fd);
	for (i = 0; i < TRACE_MAX_WARNINGS; i++)
		free(trace->warning[i]);
	free(trace);
}
