/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PEEMU_THREAD_START_H
#define PEEMU_THREAD_START_H

#include <pthread.h>

/*
 * Starts a helper thread with a small stack. It blocks every signal, so that
 * they all go to the main thread. Returns 0 or -errno.
 */
int thread_start(pthread_t *thread, void *(*run)(void *arg), void *arg);

#endif /* PEEMU_THREAD_START_H */
