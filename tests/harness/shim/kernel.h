/* SPDX-License-Identifier: GPL-2.0 */
/*
 * As much of the kernel as the module's logic needs to run in one thread on the
 * host, under sanitizers. shim.mk includes this ahead of every file, and gives
 * the kernel's own headers as empty files.
 */
#ifndef SHIM_KERNEL_H
#define SHIM_KERNEL_H

#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <linux/types.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/types.h>

#define u8 __u8
#define u16 __u16
#define u32 __u32
#define u64 __u64
#define s32 __s32
#define s64 __s64
#define phys_addr_t __u64
/* The two are one type in the kernel, and differ in a 64-bit libc. */
#define uint64_t __u64
#include <peemu/portable.h>

#define U8_MAX UINT8_MAX
#define U16_MAX UINT16_MAX
#define U32_MAX UINT32_MAX
#define U64_MAX (~0ULL)

#define __init
#define __iomem
#define __user
#define __acquires(lock)
#define __releases(lock)
#define __printf(a, b) __attribute__((format(printf, a, b)))
#define noinline __attribute__((__noinline__))
#define likely(x) (x)
#define unlikely(x) (x)
#define READ_ONCE(x) (x)
#define WRITE_ONCE(x, value) ((x) = (value))
#define IS_ENABLED(CONFIG_ANY) 0
#define __is_defined(name) 0
#define KBUILD_MODNAME "peemuperf"

/* Arithmetic */
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define BIT(n) (1UL << (n))
#define BIT_ULL(n) (1ULL << (n))
#define GENMASK(high, low) (BIT((high) + 1) - BIT(low))
#define FIELD_GET(mask, word) (((word) & (mask)) >> __builtin_ctzl(mask))
#define FIELD_PREP(mask, value) ((unsigned long)(value) << __builtin_ctzl(mask))
#define DIV_ROUND_UP(a, b) (((a) + (b)-1) / (b))
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define min_t(type, a, b) min((type)(a), (type)(b))
#define max_t(type, a, b) max((type)(a), (type)(b))
#define clamp_t(type, x, low, high) min_t(type, max((type)(x), low), high)
#define abs(x) llabs(x)
#define div_u64(a, b) ((u64)(a) / (u32)(b))
#define div_u64_rem(a, b, rest) (*(rest) = (u64)(a) % (b), div_u64(a, b))
#define div64_u64(a, b) ((u64)(a) / (u64)(b))
#define mul_u32_u32(a, b) ((u64)(u32)(a) * (u32)(b))
#define roundup_pow_of_two(x) BIT(fls64((x)-1))
#define container_of(at, type, member) \
	((type *)((char *)(at)-offsetof(type, member)))
#define struct_size(at, array, n) offsetof(typeof(*(at)), array[n])
#define swap(a, b)                    \
	do {                          \
		typeof(a) held = (a); \
		(a) = (b);            \
		(b) = held;           \
	} while (0)

static inline int fls64(u64 x)
{
	return x ? 64 - __builtin_clzll(x) : 0;
}

#define ERR_PTR(err) ((void *)(long)(err))
#define PTR_ERR(at) ((long)(at))
#define IS_ERR(at) ((unsigned long)(at) > -4096UL)

/* Text. The kernel's characters are Latin-1, which has a no-break space. */
#undef isspace
#define isspace(c) ((isspace)((u8)(c)) || (u8)(c) == 0xa0)
int scnprintf(char *to, size_t size, const char *fmt, ...) __printf(3, 4);
ssize_t strscpy(char *to, const char *from, size_t size);
#define strscpy_pad(to, from, size) strscpy(memset(to, 0, size), from, size)
char *skip_spaces(const char *text);
char *strim(char *text);
void *memchr_inv(const void *at, int byte, size_t size);
int kstrtoull(const char *text, unsigned int base, u64 *value);
int kstrtou16(const char *text, unsigned int base, u16 *value);

/* Fails unless the line is printable. */
void shim_log(const char *fmt, ...) __printf(1, 2);
#define pr_err shim_log
#define pr_warn shim_log
#define pr_notice shim_log
#define pr_info shim_log

/* Memory: 8 MiB are free, which keeps the rings small. */
#define PAGE_SHIFT 12
#define PAGE_SIZE 4096
#define si_mem_available() 2048L
#define totalram_pages() 4096L
#define global_zone_page_state(item) 0
#define peemu_cma_pages() 0
#define kmemleak_not_leak(at)
#define kmalloc kzalloc
#define kcalloc(count, size, flags) calloc(count, size)
#define kzalloc(size, flags) calloc(1, size)
#define __vmalloc kzalloc
#define kstrdup(text, flags) strdup(text)
#define slab_is_available() true
#define kfree free
#define vfree free
#define copy_to_user(to, from, size) (memcpy(to, from, size), 0)

struct list_head {
	struct list_head *next, *prev;
};

#define LIST_HEAD(name) struct list_head name = { &(name), &(name) }
#define list_empty(head) ((head)->next == (head))
#define list_for_each_entry(at, head, member)                  \
	for (struct list_head *link = (head)->next;            \
	     link != (head) &&                                 \
	     (at = container_of(link, typeof(*(at)), member)); \
	     link = link->next)
void INIT_LIST_HEAD(struct list_head *head);
void list_add_tail(struct list_head *node, struct list_head *head);
void list_del_init(struct list_head *node);

/* CPUs */
#define SHIM_CPUS 3

struct cpumask {
	u32 bits;
};

extern unsigned int shim_cpu;
extern struct cpumask shim_online;
#define cpu_possible_mask (&(struct cpumask){ BIT(SHIM_CPUS) - 1 })
#define cpumask_copy(to, from) (*(to) = *(from))
#define nr_cpu_ids SHIM_CPUS
#define cpu_possible(cpu) true
#define cpumask_clear(mask) ((mask)->bits = 0)
#define cpumask_set_cpu(cpu, mask) ((mask)->bits |= BIT(cpu))
#define cpumask_clear_cpu(cpu, mask) ((mask)->bits &= ~BIT(cpu))
#define cpumask_equal(a, b) ((a)->bits == (b)->bits)
#define cpumask_test_cpu(cpu, mask) ((mask)->bits & BIT(cpu))
#define cpumask_weight(mask) __builtin_popcount((mask)->bits)
#define cpumask_pr_args(mask) SHIM_CPUS, NULL
#define for_each_cpu(cpu, mask)                     \
	for ((cpu) = 0; (cpu) < SHIM_CPUS; (cpu)++) \
		if (cpumask_test_cpu(cpu, mask))
#define for_each_online_cpu(cpu) for_each_cpu(cpu, &shim_online)

#define DEFINE_PER_CPU(type, name) type name[SHIM_CPUS]
#define __this_cpu_read(name) ((name)[shim_cpu])
#define __this_cpu_add(name, n) ((name)[shim_cpu] += (n))
#define smp_processor_id() shim_cpu
#define cpu_relax()
void smp_call_function_single(int cpu, void (*call)(void *), void *data,
			      int wait);

enum cpuhp_state {
	CPUHP_AP_ONLINE_DYN
};

int cpuhp_setup_state(enum cpuhp_state state, const char *name,
		      int (*came)(unsigned int), int (*leaves)(unsigned int));
void cpuhp_remove_state(enum cpuhp_state state);

struct notifier_block {
	int (*notifier_call)(struct notifier_block *block, unsigned long action,
			     void *data);
};

enum {
	NOTIFY_OK,
	PM_SUSPEND_PREPARE,
	PM_HIBERNATION_PREPARE,
	PM_RESTORE_PREPARE
};

#define register_pm_notifier(block) ((void)(block), 0)
#define unregister_pm_notifier(block)

struct task_struct {
	u32 pid, tgid;
	char comm[16];
};

extern struct task_struct shim_task;
#define current (&shim_task)
#define is_idle_task(task) false

/* The timer finds no registers, so a location has no program counter. */
struct pt_regs;
#define get_irq_regs() NULL
#define instruction_pointer(regs) 0
#define user_mode(regs) false
#define thumb_mode(regs) false
#define in_serving_softirq() false

/* Locks only check that they are taken and released in turn. */
#define raw_spinlock_t bool
#define raw_spin_lock_init(lock) (*(lock) = false)
#define raw_spin_lock(lock) assert(!*(lock) && (*(lock) = true))
#define raw_spin_unlock(lock) assert(*(lock) && !(*(lock) = false))
#define raw_spin_lock_irq raw_spin_lock
#define raw_spin_unlock_irq raw_spin_unlock
#define DEFINE_RAW_SPINLOCK(name) bool name
#define DEFINE_MUTEX(name) bool name
#define mutex_lock raw_spin_lock
#define mutex_unlock raw_spin_unlock
#define lockdep_set_class(lock, key) ((void)(key))
#define lockdep_assert_held(lock) assert(*(lock))
#define cpus_read_lock()
#define cpus_read_unlock()

struct lock_class_key {
	int unused;
};

#define atomic_t int
#define atomic_read(at) (*(at))
#define atomic_read_acquire atomic_read
#define atomic_set(at, value) (*(at) = (value))
#define atomic_set_release atomic_set
#define atomic_inc(at) (++*(at))
#define atomic_long_t long
#define atomic_long_read atomic_read
#define atomic_long_add_return(n, at) (*(at) += (n))
#define atomic_long_sub(n, at) (*(at) -= (n))
#define atomic_cmpxchg __sync_val_compare_and_swap

/* Nothing ever waits. */
struct wait_queue_head {
	bool lock;
};

#define init_waitqueue_head(queue)
#define wake_up_all(queue)
#define __wake_up(queue, mode, count, key)
/* No barrier is needed in one thread. */
#define waitqueue_active(queue) false
#define spin_lock_irq raw_spin_lock
#define spin_unlock_irq raw_spin_unlock
#define schedule_timeout_uninterruptible(ticks) abort()
#define synchronize_rcu() abort()

/* Time, which stands still but for shim_run() and shim_stall(). */
#define NSEC_PER_USEC 1000L
#define MSEC_PER_SEC 1000L
#define NSEC_PER_MSEC 1000000L
#define NSEC_PER_SEC 1000000000L
#define HZ 250
#define TICK_NSEC (NSEC_PER_SEC / HZ)

extern u64 shim_now;
#define ktime_get_ns() shim_now
#define ns_to_ktime(ns) (ns)
#define jiffies (shim_now / TICK_NSEC)
#define msecs_to_jiffies(ms) ((ms)*HZ / 1000)
#define time_before(a, b) ((a) < (b))

/* Runs the timers and the work that fall due in the next @ns. */
void shim_run(u64 ns);
/* As with interrupts off on every CPU. */
void shim_stall(u64 ns);

/* If set, stands for what happens while the module lets others run. */
extern void (*shim_preempt)(void);
#define cond_resched() (shim_preempt ? shim_preempt() : (void)0)

struct work_struct {
	void (*function)(struct work_struct *work);
	struct list_head node; /* of zeros until it is first queued */
	unsigned int cpu;
	u64 due;
};

#define work_func_t typeof(void (*)(struct work_struct *))

struct delayed_work {
	struct work_struct work;
};

enum hrtimer_restart {
	HRTIMER_RESTART
};

struct hrtimer {
	struct work_struct work;
	enum hrtimer_restart (*function)(struct hrtimer *timer);
};

void shim_queue(struct work_struct *work, unsigned int cpu, u64 due);
void cancel_work_sync(struct work_struct *work);
void flush_work(struct work_struct *work);

struct irq_work {
	int unused;
};

#define PEEMU_QUEUE_WORK_SLEEPS 0
#define PEEMU_SYSFS_ENDS_PARAMS 0
#define PEEMU_CYCLES_ONCE 0
#define init_irq_work(work, call) abort()
#define irq_work_queue(work) abort()
#define irq_work_sync(work) abort()
void shim_timer_setup(struct hrtimer *timer,
		      enum hrtimer_restart (*function)(struct hrtimer *));

#define alloc_workqueue(name, flags, max) malloc(1)
#define destroy_workqueue free
#define INIT_WORK(at, call) ((at)->function = (call))
#define INIT_DEFERRABLE_WORK(at, call) INIT_WORK(&(at)->work, call)
#define DECLARE_DELAYED_WORK(name, call) struct delayed_work name = { { call } }
#define queue_work(queue, at) shim_queue(at, 0, shim_now)
#define queue_delayed_work(queue, at, ticks) \
	queue_delayed_work_on(0, queue, at, ticks)
#define queue_delayed_work_on(cpu, queue, at, ticks) \
	shim_queue(&(at)->work, cpu,                 \
		   (shim_now / TICK_NSEC + (ticks) + 1) * TICK_NSEC)
#define cancel_delayed_work_sync(at) cancel_work_sync(&(at)->work)

#define hrtimer_resolution 1
#define hrtimer_setup(timer, call, clock, mode) shim_timer_setup(timer, call)
void shim_timer_start(struct hrtimer *timer, u64 ns);
#define hrtimer_start(timer, ns, mode) shim_timer_start(timer, ns)
#define hrtimer_set_expires(timer, ns) ((timer)->work.due = (ns))
#define hrtimer_cancel(timer) cancel_work_sync(&(timer)->work)

/* Parameters */
struct kernel_param {
	const char *name;
	const struct kernel_param_ops *ops;
	void *arg;
};

struct kernel_param_ops {
	int (*set)(const char *text, const struct kernel_param *param);
	int (*get)(char *page, const struct kernel_param *param);
	void (*free)(void *arg);
};

#define module_param_cb(name, ops, arg, mode) \
	const struct kernel_param shim_##name = { #name, ops, arg }
#define MODULE_PARM_DESC(name, text) extern int shim_described
#define kernel_param_lock(module)
#define kernel_param_unlock(module)

/* Devices, which are board.c's. The tree has no node but its root. */
struct resource {
	phys_addr_t start;
};

#define for_each_compatible_node(node, type, compatible) \
	for ((node) = NULL; (node); (node) = NULL)
#define of_device_is_available(node) false
#define of_address_to_resource(node, index, resource) ((resource)->start = 0)
bool of_machine_is_compatible(const char *compatible);
void *ioremap(phys_addr_t address, size_t size);
#define iounmap(at)
u32 readl_relaxed(const void *at);
#define writel_relaxed(value, at) (*(u32 *)(at) = (value))

#endif /* SHIM_KERNEL_H */
