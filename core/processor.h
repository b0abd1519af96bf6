/* Keeps threads that work together off one processor.
 *
 * The scheduler may wake a thread on its waker's processor, and leave it there. OpenMP's threads
 * spin while they wait, so two that share one lose a time slice, milliseconds, at every barrier. */
#ifndef TWIN_CORE_PROCESSOR_H
#define TWIN_CORE_PROCESSOR_H

#include <pthread.h>

typedef struct twin_seat {
    pthread_t thread;
    int processor;
} twin_seat;

/* The calling thread, and where it runs now. */
twin_seat twin_seat_take(void);

/* Moves the calling thread if it is on the processor of another thread's `seat`, a twin_seat, and
 * may run elsewhere. Its affinity ends up as it was. */
void twin_seat_avoid(const void *seat);

#endif
