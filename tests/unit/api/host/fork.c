/* A forked child can make a new context and launch, whatever its parent was doing. */
#include "tests/unit/api/host/host.h"

#include <criterion/criterion.h>
#include <pthread.h>
#include <stdatomic.h>

TestSuite(fork, .init = host_set_up);

static void expect_in_parent_and_children(bool (*work)(void))
{
    cr_assert(work());
    cr_assert(host_in_child(work));
    cr_assert(host_in_child(work));
    cr_assert(work());
}

Test(fork, compiled_twins_run_in_a_child)
{
    expect_in_parent_and_children(host_launch_compiled);
}

Test(fork, interpreted_twins_run_in_a_child)
{
    expect_in_parent_and_children(host_launch_interpreted);
}

Test(fork, embedded_twins_run_in_a_child)
{
    expect_in_parent_and_children(host_launch_embedded);
}

Test(fork, a_child_checks_kernels)
{
    expect_in_parent_and_children(host_launch_checked);
}

Test(fork, a_child_gets_a_worker_of_its_own)
{
    expect_in_parent_and_children(host_launch_isolated);
}

Test(fork, the_driver_works_in_a_child)
{
    expect_in_parent_and_children(host_launch_on_driver);
}

static bool launch_and_fork(void)
{
    return host_launch_on_driver() && host_launch_compiled() && host_in_child(host_launch_compiled);
}

Test(fork, the_hosts_own_openmp_does_not_hang_a_child_or_a_grandchild)
{
    cr_assert(host_use_openmp());
    cr_assert(host_in_child(launch_and_fork));
    cr_assert(host_launch_compiled());
    cr_assert(host_in_child(launch_and_fork));
}

Test(fork, a_launch_does_not_keep_a_child_from_using_openmp)
{
    cr_assert(host_launch_compiled());
    cr_assert(host_in_child(host_use_openmp));
}

static bool use_both(void)
{
    return host_launch_on_driver() && host_launch_checked();
}

static void *keep_busy(void *stop)
{
    bool right = true;
    while (right && !atomic_load((atomic_bool *)stop)) {
        right = use_both();
    }
    return right ? stop : NULL;
}

/* The sanitizers' own allocators are not safe across such a fork. */
Test(fork, other_threads_may_be_anywhere_at_the_fork, .disabled = TWIN_SANITIZED)
{
    atomic_bool stop = false;
    pthread_t thread;
    cr_assert(use_both());
    cr_assert_eq(pthread_create(&thread, NULL, keep_busy, &stop), 0);
    for (int i = 0; i < 20; i++) {
        cr_assert(host_in_child(use_both), "child %d", i);
    }
    stop = true;
    void *right;
    pthread_join(thread, &right);
    cr_assert_not_null(right);
}
