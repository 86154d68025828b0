// SPDX-License-Identifier: GPL-2.0
/* The memory that is shared with the command: one session for each user. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/util/memory.h"
#include "peemu/record/tracer-state.h"

/* From Linux 3.17, but glibc names them only from 2.27. */
#ifndef MFD_CLOEXEC
#define MFD_CLOEXEC 1
#define MFD_ALLOW_SEALING 2
#endif
#ifndef F_SEAL_SEAL
#define F_ADD_SEALS 1033
#define F_SEAL_SEAL 1
#define F_SEAL_SHRINK 2
#define F_SEAL_GROW 4
#endif

/* A slow program's calls reach the recording at least this often. */
#define ROUND_MS 1000
#define LISTENER_STACK (128U << 10)

/* The buffers may take one part in this of the memory that is available. */
#define MEMORY_SHARE 3
/* What libpeemu and the kernel keep for a thread, besides its area. */
#define THREAD_STATE (32U << 10)

/* Each further user gets half of the last one's, so the sum is bounded too. */
static uint64_t memory_budget(const struct tracer *tracer)
{
	uint64_t budget = memory_available() / MEMORY_SHARE;
	struct rlimit limit;

	budget >>= tracer->nr_sessions ? tracer->nr_sessions + 1 : 0;

	/* The file is sparse, but "ulimit -f" goes by its length. */
	if (getrlimit(RLIMIT_FSIZE, &limit) ||
	    limit.rlim_cur >= PEEMU_FIRST_AREA + budget)
		return budget;
	return limit.rlim_cur > PEEMU_FIRST_AREA ?
		       limit.rlim_cur - PEEMU_FIRST_AREA :
		       0;
}

/* Half of the memory goes on large areas, and the rest on many small ones. */
static struct peemu_layout plan_layout(const struct tracer *tracer)
{
	uint64_t budget = memory_budget(tracer),
		 small = PEEMU_SMALL_AREA + THREAD_STATE;
	struct peemu_layout layout = { .ring_size = tracer->ring_size };
	uint64_t large = PEEMU_MESSAGE_RING_SIZE + layout.ring_size +
			 THREAD_STATE;
	uint64_t nr = budget / 2 / large ?: budget >= large;

	layout.nr_large = nr < PEEMU_MAX_SLOTS ? nr : PEEMU_MAX_SLOTS;
	nr = layout.nr_large + (budget - layout.nr_large * large) / small;
	layout.max_slots = nr < PEEMU_MAX_SLOTS ? nr : PEEMU_MAX_SLOTS;
	return layout;
}

static void fill_shared(const struct tracer_session *session)
{
	const struct tracer *tracer = session->tracer;
	const struct tracer_options *options = &tracer->options;
	struct peemu_session *shared = session->shared;

	shared->version = PEEMU_SESSION_VERSION;
	if (options->functions)
		shared->flags |= PEEMU_SESSION_FUNCTIONS;
	if (options->functions || tracer->plan.nr)
		shared->flags |= PEEMU_SESSION_EVENTS;
	if (options->paused)
		shared->flags |= PEEMU_SESSION_PAUSED;
	if (options->no_wait)
		shared->flags |= PEEMU_SESSION_NO_WAIT;
	shared->depth = options->depth;
	shared->layout = session->layout;
	shared->pid_namespace = peemu_pid_namespace();
	shared->plan = tracer->plan;
}

static int map_shared(struct tracer_session *session)
{
	const struct peemu_layout *layout = &session->layout;
	void *memory;

	if (!layout->max_slots ||
	    (!layout->nr_large && session->tracer->options.buffer &&
	     !session->index))
		return -ENOMEM;
	session->fd = syscall(SYS_memfd_create, "peemu",
			      MFD_CLOEXEC | MFD_ALLOW_SEALING);
	if (session->fd < 0)
		return -errno;

	/* Sealed, it can neither shrink under our mappings nor outgrow its budget. */
	if (ftruncate(session->fd,
		      peemu_area(layout, layout->max_slots).offset) ||
	    fcntl(session->fd, F_ADD_SEALS,
		  F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL))
		return -errno;
	memory = mmap(NULL, sizeof(*session->shared), PROT_READ | PROT_WRITE,
		      MAP_SHARED, session->fd, 0);
	if (memory == MAP_FAILED)
		return -errno;
	session->shared = memory;
	return 0;
}

int tracer_add_session(struct tracer *tracer, uid_t user)
{
	struct tracer_session *session = calloc(1, sizeof(*session));
	int err;

	if (!session)
		return -ENOMEM;
	session->tracer = tracer;
	session->index = tracer->nr_sessions;
	session->user = user;
	session->fd = -1;
	session->layout = plan_layout(tracer);
	err = map_shared(session);
	if (!session->shared) {
		tracer_close_fd(&session->fd);
		free(session);
		return err;
	}
	fill_shared(session);
	tracer->session[tracer->nr_sessions++] = session;
	return 0;
}

/*
 * The command may close every descriptor, so it wakes us by a futex. poll()
 * cannot wait for one, so this thread passes each wake-up and timeout on to
 * @wake_fd.
 */
static void *wait_for_doorbell(void *context)
{
	struct tracer_session *session = context;
	struct peemu_session *shared = session->shared;
	uint32_t heard = 0;

	while (load_acquire(&session->listening)) {
		peemu_futex_wait(&shared->doorbell, heard, ROUND_MS);
		heard = load_acquire(&shared->doorbell);
		if (heard || load_once(&shared->nr_slots))
			eventfd_write(session->tracer->wake_fd, 1);
	}
	return NULL;
}

int tracer_listen(struct tracer_session *session)
{
	pthread_attr_t attr;
	sigset_t all, old;
	int err;

	if (session->listening)
		return 0;
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &old);
	pthread_attr_init(&attr);
	pthread_attr_setstacksize(&attr, LISTENER_STACK);
	session->listening = true;
	err = pthread_create(&session->listener, &attr, wait_for_doorbell,
			     session);
	if (err)
		session->listening = false;
	pthread_attr_destroy(&attr);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	return -err;
}

/* Finds or makes the session of the user who made @socket. NULL on failure. */
static struct tracer_session *session_of(struct tracer *tracer, int socket)
{
	socklen_t size = sizeof(struct ucred);
	struct ucred asker;
	unsigned int i = 0;

	if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &asker, &size))
		return NULL;
	while (i < tracer->nr_sessions && tracer->session[i]->user != asker.uid)
		i++;
	if (i == TRACER_MAX_USERS ||
	    (i == tracer->nr_sessions && tracer_add_session(tracer, asker.uid)))
		return NULL;
	return tracer_listen(tracer->session[i]) ? NULL : tracer->session[i];
}

/* A program that gets no session says so, in a message with no socket. */
void tracer_hand_out_sessions(struct tracer *tracer)
{
	const struct tracer_session *session;
	int reply;

	while (peemu_receive_fd(tracer->socket[0], &reply)) {
		if (reply < 0) {
			tracer->unconnected++;
			continue;
		}
		session = session_of(tracer, reply);
		if (session)
			peemu_send_fd(reply, session->fd);
		close(reply);
	}
}

void tracer_end_session(struct tracer_session *session)
{
	struct peemu_session *shared = session->shared;

	store_once(&shared->closed, 1);
	fetch_add(&shared->rounds, 1);
	peemu_futex_wake(&shared->rounds);
	if (session->listening) {
		store_release(&session->listening, false);
		fetch_add(&shared->doorbell, 1);
		peemu_futex_wake(&shared->doorbell);
		pthread_join(session->listener, NULL);
	}
	munmap(shared, sizeof(*shared));
	close(session->fd);
	free(session);
}
