/* Threads that work beside the main one. */
#ifndef BASE_THREADS_H
#define BASE_THREADS_H

#include <pthread.h>
#include <stdbool.h>

/* How many this process may run on. */
unsigned threads_cores(void);
/* Starts a thread that takes no signal. False if none can be had. */
bool threads_start(pthread_t *thread, void *(*work)(void *), void *context);

#endif
