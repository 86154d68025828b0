// SPDX-License-Identifier: GPL-2.0
/* /dev/peemuperf: each open file has a sampler, a history, or a thread's events. */

#include <linux/capability.h>
#include <linux/fs.h>
#include <linux/kallsyms.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>
#include <linux/uaccess.h>

#include "params.h"
#include "pmu/bound.h"
#include "pmu/pmu.h"
#include "stream/memory.h"
#include "task/tracker.h"
#include "ui/reader.h"
#include "ui/ui.h"

#define DEFAULT_BUFFER (256 << 10)
#define MAX_TOOLS 16

#define IOC_INFO_1                                                \
	_IOC(_IOC_READ, PEEMU_IOC_MAGIC, _IOC_NR(PEEMU_IOC_INFO), \
	     PEEMU_INFO_SIZE_1)

#define KNOWN_FLAGS                                        \
	(PEEMU_CONFIG_SPARE_CYCLES | PEEMU_CONFIG_JITTER | \
	 PEEMU_CONFIG_LEAVE_ROOM | PEEMU_CONFIG_ANY_THREADS)

/* An open file. It gets a @reader together with a @sampler or a @snapshot. */
struct client {
	/* Guards the pointers, and the reader. Taken before peemu_lock(). */
	struct mutex mutex;
	struct peemu_reader *reader;
	struct peemu_sampler *sampler;
	struct peemu_snapshot *snapshot;
	struct peemu_targets *targets; /* or NULL */
	bool has_events; /* PEEMU_IOC_EVENTS has set the next two */
	struct peemu_rotation rotation;
	struct peemu_ddr *ddr; /* or NULL */
	struct peemu_tracker *tracker; /* with a sampler of threads */
	struct peemu_bound *bound; /* in place of all the above */
	struct wait_queue_head wait;
};

/* An ioctl's argument, and what is too large for the stack. */
struct request {
	union {
		struct peemu_config start;
		struct peemu_info info;
		struct peemu_cpu_info cpu;
		struct peemu_target target;
		struct peemu_symbol symbol;
		struct peemu_events events;
		struct peemu_perf_fds fds;
	};
	struct peemu_sampler_config config;
	unsigned long number; /* the argument, where it is no pointer */
	struct peemu_tracker *tracker; /* until the client takes it */
	struct peemu_error error;
};

static void client_notify(struct peemu_sampler *sampler)
{
	struct client *client = sampler->context;

	wake_up_interruptible_all(&client->wait);
	peemu_core_check(sampler);
}

static int parse_config(struct peemu_config *wanted, bool rotate,
			struct peemu_sampler_config *config,
			struct peemu_error *error)
{
	const char *events;

	if (wanted->flags & ~KNOWN_FLAGS ||
	    (wanted->flags & PEEMU_CONFIG_STACKS &&
	     !(wanted->flags & PEEMU_CONFIG_PROFILE)) ||
	    wanted->reserved || wanted->spare >= PEEMU_MAX_VALUES ||
	    !memchr(wanted->events, 0, PEEMU_TEXT_LEN) ||
	    !memchr(wanted->cpus, 0, PEEMU_TEXT_LEN))
		return peemu_refuse(error, -EINVAL,
				    "malformed struct peemu_config");

	/* What the tool leaves open is as in the module's own sampler. */
	*config = peemu_monitor()->config;
	memset(&config->trigger, 0, sizeof(config->trigger));
	config->keep = PEEMU_KEEP_UNREAD;
	config->flags = wanted->flags;
	config->spare = wanted->spare;
	if (peemu_config_period(config, wanted->period_ns ?: config->period_ns,
				error) ||
	    peemu_config_buffer(config, wanted->buffer ?: DEFAULT_BUFFER,
				error) ||
	    (wanted->cpus[0] &&
	     peemu_parse_cpumask(wanted->cpus, &config->cpus, error)))
		return -EINVAL;

	events = strim(wanted->events);
	if (!*events)
		return 0;
	return peemu_values_parse(&config->values, events, &config->cpus,
				  config->spare, rotate, error);
}

/* Opening the DDR's counters cannot be done under peemu_lock(). */
static int set_events(struct client *client, struct request *request)
{
	struct peemu_events *events = &request->events;
	struct peemu_ddr *ddr = NULL;
	unsigned int i;

	if (client->reader || client->has_events)
		return -EBUSY;
	if (!memchr(events->ddr, 0, PEEMU_TEXT_LEN))
		return -EINVAL;
	for (i = 0; i < PEEMU_MAX_VALUES; i++)
		if (events->rotation.group[i] > i)
			return -EINVAL;
	if (events->ddr[0])
		ddr = peemu_params_open_ddr(events->ddr, &request->error);
	memcpy(events->error, request->error.text, PEEMU_TEXT_LEN);
	if (IS_ERR(ddr))
		return PTR_ERR(ddr);
	client->has_events = true;
	client->rotation = events->rotation;
	client->ddr = ddr;
	return 0;
}

static int add_events(const struct client *client,
		      struct peemu_sampler_config *config,
		      struct peemu_error *error)
{
	struct peemu_rotation *rotation = &config->rotation;
	unsigned int i;

	rotation->row_periods = client->rotation.row_periods;
	for (i = 1; i < config->values.count; i++) {
		rotation->group[i] = client->rotation.group[i];
		rotation->turns = max_t(u32, rotation->turns,
					rotation->group[i]);
	}
	/* The module's counters serve, if they count the same. */
	if (!client->ddr ||
	    peemu_config_same_ddr(&config->ddr, peemu_ddr_info(client->ddr)))
		return 0;
	if (peemu_core_tool_uses_ddr())
		return peemu_refuse(error, -EBUSY,
				    "another tool is counting the DDR; stop it, or give no DDR events");
	config->own_ddr = client->ddr;
	config->ddr = *peemu_ddr_info(client->ddr);
	rotation->turns =
		max(rotation->turns,
		    peemu_ddr_groups(client->ddr, rotation->ddr_group));
	return 0;
}

static bool attach_tracker(struct peemu_tracker *tracker,
			   struct peemu_sampler *sampler)
{
	struct peemu_stream *samples;
	unsigned int cpu;

	peemu_for_each_cpu_stream(samples, sampler) {
		cpu = samples->source->info.cpu;
		if (!peemu_tracker_attach(tracker, samples,
					  peemu_sampler_find(sampler,
							     PEEMU_RECORD_THREAD,
							     cpu),
					  peemu_sampler_find(sampler,
							     PEEMU_RECORD_SWITCH,
							     cpu)))
			return false;
	}
	return true;
}

/* This is the part of the start that cannot be done under peemu_lock(). */
static int prepare_tracker(struct client *client, struct request *request)
{
	u32 *flags = &request->start.flags;

	if (client->targets)
		*flags |= PEEMU_CONFIG_THREADS;
	if (!(*flags & PEEMU_CONFIG_ANY_THREADS) || client->reader)
		return 0;
	request->tracker = peemu_tracker_create(client->targets, *flags);
	if (!request->tracker)
		return -ENOMEM;
	if (request->tracker->sampled)
		*flags |= PEEMU_CONFIG_SAMPLED;
	return 0;
}

static int start(struct client *client, struct request *request)
{
	/* A tool must not take the memory that a copy of the history needs. */
	u64 reserved = peemu_config_bytes(&peemu_monitor_history()->config);
	struct peemu_sampler_config *config = &request->config;
	struct peemu_error *error = &request->error;
	struct peemu_sampler *sampler;
	int err;

	if (client->reader)
		return peemu_refuse(error, -EBUSY,
				    "this file has been started");
	if (peemu_core_nr_tools() >= MAX_TOOLS)
		return peemu_refuse(error, -EBUSY,
				    "%d tools are sampling already; stop one",
				    MAX_TOOLS);
	err = parse_config(&request->start, client->has_events, config, error) ?:
		      add_events(client, config, error);
	if (err)
		return err;
	if (config->flags & PEEMU_CONFIG_LEAVE_ROOM)
		reserved += 3 * peemu_config_bytes(config);
	if (peemu_memory_check(peemu_config_bytes(config), 0, reserved, error))
		return -ENOMEM;
	sampler = peemu_sampler_create(config, client_notify, client, error);
	if (!sampler)
		return -ENOMEM;
	if (!request->tracker || attach_tracker(request->tracker, sampler))
		client->reader =
			peemu_reader_of_sampler(sampler,
						request->start.batch_ns);
	if (!client->reader) {
		peemu_sampler_destroy(sampler);
		return peemu_refuse(error, -ENOMEM, "out of memory");
	}
	client->sampler = sampler;
	peemu_core_add(sampler, NULL);
	/* read_own_counts() takes no lock: it must see a tracker that is ready. */
	smp_store_release(&client->tracker, request->tracker);
	request->tracker = NULL;
	return 0;
}

static int copy_history(struct client *client)
{
	struct peemu_snapshot *snapshot;

	if (client->reader)
		return -EBUSY;
	snapshot = peemu_snapshot_create(peemu_monitor_history());
	client->reader = snapshot ? peemu_reader_of_snapshot(snapshot) : NULL;
	if (!client->reader) {
		peemu_snapshot_destroy(snapshot);
		return -ENOMEM;
	}
	client->snapshot = snapshot;
	return 0;
}

static int bind_events(struct client *client, const struct peemu_perf_fds *fds)
{
	struct peemu_bound *bound;

	if (client->reader || client->bound)
		return -EBUSY;
	bound = peemu_bound_create(fds);
	if (IS_ERR(bound))
		return PTR_ERR(bound);
	/* device_ioctl() takes no lock: it must see the fields before the pointer. */
	smp_store_release(&client->bound, bound);
	return 0;
}

/* How many of the module's values have lost their counter to a tool, on any CPU. */
static unsigned int count_borrowed(void)
{
	struct peemu_sampler *monitor = peemu_monitor();
	struct peemu_stream *stream;
	unsigned int value, count = 0;
	bool borrowed;

	for (value = 0; value < monitor->config.values.count; value++) {
		borrowed = false;
		peemu_for_each_cpu_stream(stream, monitor)
			borrowed |= stream->source->info.state[value] ==
				    PEEMU_STATE_BORROWED;
		count += borrowed;
	}
	if (monitor->ddr &&
	    monitor->ddr->source->info.state[0] == PEEMU_STATE_BORROWED)
		count += monitor->config.ddr_events;
	return count;
}

static void describe(const struct client *client, struct peemu_info *info)
{
	if (client->snapshot)
		*info = client->snapshot->info;
	else
		peemu_sampler_describe(client->sampler ?: peemu_monitor(),
				       info);
	info->start_real_ns =
		ktime_to_ns(ktime_mono_to_real(ns_to_ktime(info->start_ns)));
	info->resolution_ns = peemu_clock_resolution_ns;
	info->nr_cpus = nr_cpu_ids;
	info->borrowed = count_borrowed();
}

/* The source of the client's records of @cpu, or NULL if it is not sampled. */
static const struct peemu_source_info *find_cpu(const struct client *client,
						unsigned int cpu)
{
	const struct peemu_snapshot_stream *copy;
	const struct peemu_stream *stream;

	if (!client->snapshot) {
		stream = peemu_sampler_stream(client->sampler ?:
								peemu_monitor(),
					      cpu);
		return stream ? &stream->source->info : NULL;
	}
	for (copy = client->snapshot->stream;
	     copy->info.type == PEEMU_RECORD_CPU; copy++)
		if (copy->info.cpu == cpu)
			return &copy->info;
	return NULL;
}

static int describe_cpu(const struct client *client,
			struct peemu_cpu_info *info)
{
	const struct peemu_source_info *source;
	const struct peemu_pmu *pmu;
	unsigned int cpu = info->cpu;

	if (cpu >= nr_cpu_ids)
		return -EINVAL;
	memset(info, 0, sizeof(*info));
	info->cpu = cpu;
	if (!cpu_possible(cpu))
		return 0;

	source = find_cpu(client, cpu);
	if (source) {
		info->flags = PEEMU_CPU_SAMPLED;
		memcpy(info->code, source->code, sizeof(info->code));
		memcpy(info->state, source->state, source->nr_values);
	}
	pmu = peemu_pmu(cpu);
	info->flags |= (peemu_core_cpu_is_online(cpu) ? PEEMU_CPU_ONLINE : 0) |
		       (pmu->id.has_ceid ? PEEMU_CPU_HAS_CEID : 0);
	info->ceid = pmu->id.ceid;
	info->ceid_ext = pmu->id.ceid_ext;
	info->midr = pmu->id.midr;
	info->version = pmu->id.version;
	info->counters = pmu->id.counters;
	info->khz = pmu->top_khz ?: pmu->khz;
	if (pmu->top_khz)
		info->flags |= PEEMU_CPU_CPUFREQ;
	info->backend = pmu->backend;
	info->driver = pmu->driver;
	strscpy(info->core, peemu_cpu_model_name(&pmu->id) ?: "unknown",
		sizeof(info->core));
	memcpy(info->pmu, pmu->name, sizeof(info->pmu));
	return 0;
}

/* The period of a stopped sampler's last samples. */
static u64 last_period(const struct peemu_sampler *sampler)
{
	struct peemu_stream *stream;
	u64 period = 0;

	peemu_for_each_periodic(stream, sampler)
		period = max(period, stream->timer.done);
	return period;
}

static int serve(struct client *client, unsigned int command,
		 struct request *request)
{
	int err;

	switch (command) {
	case PEEMU_IOC_START:
		err = start(client, request);
		memcpy(request->start.error, request->error.text,
		       PEEMU_TEXT_LEN);
		return err;
	case PEEMU_IOC_STOP:
		if (!client->reader)
			return -EINVAL;
		if (client->sampler)
			peemu_core_remove(client->sampler);
		if (client->tracker)
			peemu_tracker_finish(client->tracker,
					     last_period(client->sampler));
		peemu_reader_stop(client->reader);
		return 0;
	case PEEMU_IOC_HISTORY:
		return copy_history(client);
	case PEEMU_IOC_BIND:
		return bind_events(client, &request->fds);
	case PEEMU_IOC_TARGET:
		if (client->reader)
			return -EBUSY;
		return peemu_targets_add(&client->targets, &request->target);
	case PEEMU_IOC_REARM:
		peemu_monitor_rearm();
		return 0;
	case PEEMU_IOC_INFO:
	case IOC_INFO_1:
		describe(client, &request->info);
		return 0;
	case PEEMU_IOC_CPU_INFO:
		return describe_cpu(client, &request->cpu);
	case PEEMU_IOC_SYMBOL:
		BUILD_BUG_ON(sizeof(request->symbol.text) < KSYM_SYMBOL_LEN);
		sprint_symbol(request->symbol.text, request->symbol.address);
		return 0;
	case PEEMU_IOC_COPY_STACKS:
		if (!client->sampler)
			return -EINVAL;
		peemu_sampler_copy_stacks(client->sampler, request->number);
		return 0;
	default:
		return -ENOTTY;
	}
}

static int set_parameters(struct peemu_settings __user *user)
{
	struct peemu_settings *settings;
	int err;

	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	settings = memdup_user(user, sizeof(*settings));
	if (IS_ERR(settings))
		return PTR_ERR(settings);
	err = peemu_params_set(settings);
	if (err &&
	    copy_to_user(user->error, settings->error, PEEMU_REFUSAL_LEN))
		err = -EFAULT;
	kfree(settings);
	return err;
}

/* A program calls this for each reading, so it takes no lock and allocates nothing. */
static int read_own_counts(struct client *client, void __user *user)
{
	/* Pairs with the release in start(). */
	struct peemu_tracker *tracker = smp_load_acquire(&client->tracker);
	struct peemu_own_counts counts;
	int err = tracker ? peemu_tracker_read_own(tracker, &counts) : -EINVAL;

	if (!err && copy_to_user(user, &counts, sizeof(counts)))
		return -EFAULT;
	return err;
}

static noinline int control(struct client *client, unsigned int command,
			    unsigned long argument)
{
	void __user *user = (void __user *)argument;
	size_t size = _IOC_SIZE(command);
	struct request *request;
	int err = -EFAULT;

	if (command == PEEMU_IOC_OWN_COUNTS)
		return read_own_counts(client, user);
	if (command == PEEMU_IOC_SET)
		return set_parameters(user);
	if (_IOC_TYPE(command) != PEEMU_IOC_MAGIC ||
	    size > offsetof(struct request, config))
		return -ENOTTY;
	request = kzalloc(sizeof(*request), GFP_KERNEL);
	if (!request)
		return -ENOMEM;
	request->number = argument;
	if (_IOC_DIR(command) & _IOC_WRITE &&
	    copy_from_user(request, user, size))
		goto out;

	mutex_lock(&client->mutex);
	err = command == PEEMU_IOC_START ? prepare_tracker(client, request) : 0;
	if (command == PEEMU_IOC_EVENTS) {
		err = set_events(client, request);
	} else if (!err) {
		peemu_lock();
		err = serve(client, command, request);
		peemu_unlock();
	}
	peemu_tracker_destroy(request->tracker);
	mutex_unlock(&client->mutex);
	wake_up_interruptible_all(&client->wait);

	if (err != -ENOTTY && _IOC_DIR(command) & _IOC_READ &&
	    copy_to_user(user, request, size))
		err = -EFAULT;
out:
	kfree(request);
	return err;
}

static long device_ioctl(struct file *file, unsigned int command,
			 unsigned long argument)
{
	struct client *client = file->private_data;
	/* Pairs with the release in bind_events(). */
	struct peemu_bound *bound = smp_load_acquire(&client->bound);

	if (!bound)
		return control(client, command, argument);
	/* A program may give up its privileges, and still hold this file. */
	if (command != PEEMU_IOC_READ_BOUND)
		return -EBUSY;
	return peemu_bound_read(bound, (void __user *)argument);
}

/* Gives a batch if one is ready. With @partial, it gives whatever there is. */
static ssize_t try_read(struct client *client, char __user *to, size_t room,
			bool partial)
{
	struct peemu_reader *reader;
	ssize_t done;

	mutex_lock(&client->mutex);
	reader = client->reader;
	done = reader ? 0 : -ENODATA;
	while (!done && !peemu_reader_at_end(reader)) {
		if (peemu_reader_ready(reader) || partial)
			done = peemu_reader_read(reader, to, room);
		else
			done = -EAGAIN;
		partial = false;
	}
	mutex_unlock(&client->mutex);
	return done;
}

static ssize_t device_read(struct file *file, char __user *to, size_t room,
			   loff_t *position)
{
	DEFINE_WAIT_FUNC(wait, woken_wake_function);
	struct client *client = file->private_data;
	bool nonblock = file->f_flags & O_NONBLOCK;
	ssize_t done;

	if (room < (READ_ONCE(client->tracker) ? PEEMU_MIN_THREAD_READ :
						 PEEMU_MIN_READ))
		return -EINVAL;

	add_wait_queue(&client->wait, &wait);
	while ((done = try_read(client, to, room, nonblock)) == -EAGAIN &&
	       !nonblock) {
		if (signal_pending(current)) {
			done = -ERESTARTSYS;
			break;
		}
		wait_woken(&wait, TASK_INTERRUPTIBLE, MAX_SCHEDULE_TIMEOUT);
	}
	remove_wait_queue(&client->wait, &wait);
	return done;
}

static __poll_t device_poll(struct file *file, poll_table *wait)
{
	struct client *client = file->private_data;
	__poll_t events = 0;

	poll_wait(file, &client->wait, wait);
	mutex_lock(&client->mutex);
	if (!client->reader)
		events = EPOLLERR;
	else if (peemu_reader_ready(client->reader))
		events = EPOLLIN | EPOLLRDNORM;
	mutex_unlock(&client->mutex);
	return events;
}

static int device_open(struct inode *inode, struct file *file)
{
	struct client *client;

	if (!perfmon_capable())
		return -EACCES;
	client = kzalloc(sizeof(*client), GFP_KERNEL);
	if (!client)
		return -ENOMEM;
	mutex_init(&client->mutex);
	init_waitqueue_head(&client->wait);
	file->private_data = client;
	return stream_open(inode, file);
}

static int device_release(struct inode *inode, struct file *file)
{
	struct client *client = file->private_data;

	if (client->sampler) {
		peemu_lock();
		peemu_core_remove(client->sampler);
		peemu_unlock();
		peemu_tracker_destroy(client->tracker);
		peemu_sampler_destroy(client->sampler);
	}
	peemu_bound_destroy(client->bound);
	peemu_ddr_close(client->ddr);
	peemu_targets_destroy(client->targets);
	peemu_snapshot_destroy(client->snapshot);
	kfree(client->reader);
	kfree(client);
	return 0;
}

static const struct file_operations device_fops = {
	.owner = THIS_MODULE,
	.open = device_open,
	.release = device_release,
	.read = device_read,
	.poll = device_poll,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = KBUILD_MODNAME,
	.fops = &device_fops,
	.mode = 0600,
};

int __init peemu_device_init(void)
{
	BUILD_BUG_ON(offsetof(struct peemu_info, ddr.name[3]) !=
		     PEEMU_INFO_SIZE_1);
	return misc_register(&device);
}

void peemu_device_exit(void)
{
	misc_deregister(&device);
}
