/* Keeps threads that work together off one processor. */
#include "core/processor.h"

#include <sched.h>

twin_seat twin_seat_take(void)
{
    return (twin_seat){pthread_self(), sched_getcpu()};
}

void twin_seat_avoid(const void *seat)
{
    const twin_seat *taken = seat;
    cpu_set_t allowed;
    if (taken->processor < 0 || sched_getcpu() != taken->processor ||
        pthread_equal(taken->thread, pthread_self()) ||
        sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
        return;
    }
    cpu_set_t others = allowed;
    CPU_CLR((size_t)taken->processor, &others);
    if (sched_setaffinity(0, sizeof others, &others) == 0) {
        sched_setaffinity(0, sizeof allowed, &allowed);
    }
}
