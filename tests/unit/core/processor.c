/* Moving a thread off another's processor. */
#include "core/processor.h"

#include <criterion/criterion.h>
#include <sched.h>

static void *avoid_own_processor(void *argument)
{
    twin_seat *seat = argument;
    cpu_set_t before, after;
    sched_getaffinity(0, sizeof before, &before);
    seat->processor = sched_getcpu();
    twin_seat_avoid(seat);
    sched_getaffinity(0, sizeof after, &after);
    return CPU_EQUAL(&before, &after) ? seat : NULL;
}

static void expect_affinity_kept(void)
{
    twin_seat seat = twin_seat_take();
    pthread_t thread;
    void *kept;
    cr_assert_eq(pthread_create(&thread, NULL, avoid_own_processor, &seat), 0);
    cr_assert_eq(pthread_join(thread, &kept), 0);
    cr_assert_not_null(kept);
}

Test(processor, avoiding_one_leaves_the_affinity_as_it_was)
{
    expect_affinity_kept();
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    cr_assert_eq(sched_setaffinity(0, sizeof one, &one), 0);
    expect_affinity_kept();
}
