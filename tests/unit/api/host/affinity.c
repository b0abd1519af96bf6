/* OpenMP's variables for binding threads leave a host's own threads alone. */
#include "tests/unit/api/host/host.h"

#include <criterion/criterion.h>
#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

static cpu_set_t at_start;

static void set_up(void)
{
    host_set_up();
    setenv("OMP_PROC_BIND", "true", 1);
    sched_getaffinity(0, sizeof at_start, &at_start);
}

TestSuite(affinity, .init = set_up);

static bool is_as_at_start(void)
{
    cpu_set_t now;
    return sched_getaffinity(0, sizeof now, &now) == 0 && CPU_EQUAL(&now, &at_start);
}

Test(affinity, loading_cltwin_loads_no_openmp)
{
    cr_assert_not_null(dlopen(TWIN_BINARY_DIR "/libcltwin-icd.so", RTLD_NOW));
    cr_assert_not_null(dlopen(TWIN_BINARY_DIR "/libcltwin-layer.so", RTLD_NOW));
    cr_assert_null(dlopen(TWIN_OPENMP_LIBRARY, RTLD_NOW | RTLD_NOLOAD));
    cr_assert(is_as_at_start());
}

static bool launch_unbound(void)
{
    return host_launch_compiled() && is_as_at_start() && host_launch_on_driver() &&
           is_as_at_start();
}

static void *launch_in_thread(void *right)
{
    *(bool *)right = launch_unbound();
    return NULL;
}

Test(affinity, a_launch_binds_no_caller)
{
    cr_assert(launch_unbound());
    cr_assert_not_null(dlopen(TWIN_OPENMP_LIBRARY, RTLD_NOW | RTLD_NOLOAD));
    cr_assert(host_in_child(launch_unbound));
    bool right = false;
    pthread_t thread;
    cr_assert_eq(pthread_create(&thread, NULL, launch_in_thread, &right), 0);
    pthread_join(thread, NULL);
    cr_assert(right);
}

Test(affinity, a_host_that_uses_openmp_stays_bound)
{
    cr_assert(host_use_openmp());
    sched_getaffinity(0, sizeof at_start, &at_start);
    cr_assert(launch_unbound());
    cr_assert(host_launch_isolated());
    cr_assert(is_as_at_start());
}
