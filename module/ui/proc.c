// SPDX-License-Identifier: GPL-2.0
/* /proc/peemuperf, "mark", and what all the files have in common. */

#include <linux/capability.h>
#include <linux/math64.h>
#include <linux/poll.h>
#include <linux/ratelimit.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/user_namespace.h>

#include "core/marks.h"
#include "ui/period.h"
#include "ui/proc.h"

#define FOLDER "driver/" KBUILD_MODNAME
#define FIRST_PERIOD_WAIT (2 * HZ)

/* An open file that shows the module's sampler. */
struct open_file {
	void (*show)(struct seq_file *m, struct peemu_sampler *sampler);
	/* The period last shown, and the start of the sampler that had it. */
	u64 start_ns, period;
};

static struct proc_dir_entry *legacy_file, *folder;
static bool removing;

void peemu_show_seconds(struct seq_file *m, u64 ns)
{
	u32 rest, digit;

	/* seq_printf() would take most of the time of reading the history. */
	seq_put_decimal_ull(m, "", div_u64_rem(ns, NSEC_PER_SEC, &rest));
	seq_putc(m, '.');
	for (digit = 10; digit < NSEC_PER_SEC; digit *= 10)
		if (rest < digit)
			seq_putc(m, '0');
	seq_put_decimal_ull(m, "", rest);
}

static void show_period(struct seq_file *m, struct peemu_sampler *sampler)
{
	static const char names[PEEMU_EXTRA_FIGURES][16] = {
		"PMU.overflow", "PMU.CCNT", "EMIF.readcount", "EMIF.writecount"
	};
	unsigned int i, entries = sampler->config.values.nr_entries;
	struct open_file *open_file = m->private;
	char text[PEEMU_FIGURE_LEN];
	struct peemu_period period;

	peemu_period_last(sampler, &period);
	open_file->start_ns = sampler->start_ns;
	open_file->period = period.number;
	for (i = 0; i < entries + PEEMU_EXTRA_FIGURES; i++) {
		peemu_period_figure(&sampler->config, &period, i, text);
		if (i < entries)
			seq_printf(m, "PMU.counter[%u]= %s\n", i, text);
		else
			seq_printf(m, "%s= %s\n", names[i - entries], text);
	}
}

/* Fine-grained counts are a side channel. */
static bool may_see(const struct file *file,
		    const struct peemu_sampler *sampler)
{
	return sampler->config.period_ns >= PEEMU_FINE_NS ||
	       file_ns_capable(file, &init_user_ns, CAP_PERFMON) ||
	       file_ns_capable(file, &init_user_ns, CAP_SYS_ADMIN);
}

static bool has_news(int wakeups)
{
	return atomic_read(&peemu_monitor_wakeups) != wakeups;
}

static int wait_for_first_period(void)
{
	long left = FIRST_PERIOD_WAIT;
	bool reached;
	int wakeups;

	while (left > 0) {
		wakeups = atomic_read(&peemu_monitor_wakeups);
		peemu_lock();
		reached = peemu_sampler_reached(peemu_monitor(), 1);
		peemu_unlock();
		if (reached || READ_ONCE(removing))
			return 0;
		left = wait_event_interruptible_timeout(*peemu_monitor_wait,
							has_news(wakeups),
							left);
	}
	return left;
}

static int show(struct seq_file *m, void *unused)
{
	struct open_file *open_file = m->private;
	int err = 0;

	if (open_file->show == show_period && !(m->file->f_flags & O_NONBLOCK))
		err = wait_for_first_period();
	if (err)
		return err;

	peemu_lock();
	if (may_see(m->file, peemu_monitor()))
		open_file->show(m, peemu_monitor());
	else
		err = -EACCES;
	peemu_unlock();
	return err;
}

static int file_open(struct inode *inode, struct file *file)
{
	struct open_file *open_file = kzalloc(sizeof(*open_file),
					      GFP_KERNEL_ACCOUNT);
	int err;

	if (!open_file)
		return -ENOMEM;
	open_file->show = pde_data(inode);
	err = single_open(file, show, open_file);
	if (err)
		kfree(open_file);
	return err;
}

static int file_release(struct inode *inode, struct file *file)
{
	kfree(((struct seq_file *)file->private_data)->private);
	return single_release(inode, file);
}

/*
 * After a seek into the middle, seq_file would make the text again. It would
 * then be of another sample, and the history would be slow. Shells that get
 * ESPIPE stop reading ahead and seeking back for each line.
 */
static loff_t rewind_only(struct file *file, loff_t offset, int whence)
{
	if (offset || whence != SEEK_SET)
		return -ESPIPE;
	return seq_lseek(file, 0, SEEK_SET);
}

static __poll_t file_poll(struct file *file, poll_table *wait)
{
	struct open_file *open_file =
		((struct seq_file *)file->private_data)->private;
	struct peemu_sampler *sampler;
	__poll_t events = 0;

	if (open_file->show != show_period)
		return EPOLLIN | EPOLLRDNORM;

	poll_wait(file, peemu_monitor_wait, wait);
	peemu_lock();
	sampler = peemu_monitor();
	if (open_file->start_ns != sampler->start_ns)
		open_file->period = 0;
	if (!may_see(file, sampler))
		events = EPOLLERR;
	else if (peemu_sampler_reached(sampler, open_file->period + 1))
		events = EPOLLIN | EPOLLRDNORM | EPOLLPRI;
	peemu_unlock();
	return events;
}

static ssize_t mark_write(struct file *file, const char __user *from,
			  size_t count, loff_t *position)
{
	char text[PEEMU_TEXT_LEN], *label;

	if (count >= sizeof(text))
		goto refuse;
	if (copy_from_user(text, from, count))
		return -EFAULT;
	text[count] = '\0';
	label = strim(text);
	if (strlen(label) >= PEEMU_LABEL_LEN)
		goto refuse;

	/* Some programs write the newline by itself. */
	if (*label)
		peemu_marks_add(label);
	return count;

refuse:
	pr_err_ratelimited("refused a mark: give at most %d bytes\n",
			   PEEMU_LABEL_LEN - 1);
	return -EMSGSIZE;
}

static const struct proc_ops file_ops = {
	.proc_open = file_open,
	.proc_read = seq_read,
	.proc_lseek = rewind_only,
	.proc_poll = file_poll,
	.proc_release = file_release,
};

static const struct proc_ops history_ops = {
	.proc_open = peemu_history_open,
	.proc_read = seq_read,
	.proc_lseek = rewind_only,
	.proc_release = peemu_history_release,
};

static const struct proc_ops mark_ops = {
	.proc_write = mark_write,
	.proc_lseek = noop_llseek,
};

int __init peemu_proc_init(void)
{
	folder = proc_mkdir(FOLDER, NULL);
	if (folder &&
	    proc_create_data("status", 0444, folder, &file_ops,
			     peemu_status_show) &&
	    proc_create_data("metrics", 0444, folder, &file_ops,
			     peemu_metrics_show) &&
	    proc_create_data("history", 0400, folder, &history_ops, NULL) &&
	    proc_create_data("mark", 0200, folder, &mark_ops, NULL))
		legacy_file = proc_create_data(KBUILD_MODNAME, 0444, NULL,
					       &file_ops, show_period);
	if (legacy_file)
		return 0;
	proc_remove(folder);
	return -ENOMEM;
}

void peemu_proc_exit(void)
{
	/* Removal waits for each read, so end those that wait for a period. */
	WRITE_ONCE(removing, true);
	peemu_lock();
	peemu_wake(&peemu_monitor()->wakeup);
	peemu_unlock();
	proc_remove(legacy_file);
	proc_remove(folder);
}
