/* A driver in a worker: finding that program, its time limits, and its end. */
#include "tests/unit/api/runtime/fallback/fixture.h"
#include "tests/unit/api/runtime/fallback/layer/failing.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

TestSuite(isolation, .init = policy_set_up, .fini = policy_tear_down);

static twin_context *isolated(const char *fault, double hang_seconds)
{
    twin_context_options options = policy_options(fault);
    options.flags = TWIN_ISOLATE;
    options.policy = TWIN_POLICY_FALLBACK;
    options.hang_seconds = hang_seconds;
    return fixture_context_with(&options);
}

static void use_as_worker(const char *script)
{
    const char *path = twin_scratch_write(&policy_scratch, "worker", script);
    cr_assert_eq(chmod(path, S_IRWXU), 0);
    setenv("CLTWIN_WORKER", path, 1);
}

Test(isolation, a_crash_costs_the_device_one_kernel)
{
    twin_context *context = isolated("crash:3", 0);
    twin_buffer *x, *y;
    twin_kernel *add = policy_kernel(context, "add", &x);
    twin_kernel *triple = policy_kernel(context, "triple", &y);
    ASSERT_LAUNCHES(add, "ddd");
    ASSERT_LAUNCHES(triple, "tt");
    ASSERT_LAUNCHES(add, "dd");
    policy_expect(x, 0x100000001 + 10);
    policy_expect(y, 9 * 0x100000001);
    ASSERT_HEARD("crash triple: the process was killed by SIGSEGV");
    fixture_release();
    cr_assert_eq(waitpid(-1, NULL, WNOHANG), -1);
}

Test(isolation, an_application_that_waits_for_all_its_children_does_not_wait_for_a_worker)
{
    twin_buffer *x;
    twin_kernel *kernel = policy_kernel(isolated(NULL, 0), "add", &x);
    ASSERT_LAUNCHES(kernel, "d");
    cr_assert_eq(waitpid(-1, NULL, WNOHANG), -1);
}

Test(isolation, a_simulated_crash_or_hang_in_discovery_leaves_the_twin)
{
    static const char *const scripts[][2] = {{"#!/bin/sh\nkill -SEGV $$\n", "crash -: the driver"},
                                             {"#!/bin/sh\nexec sleep 60\n", "hang -: the driver"}};
    for (size_t i = 0; i < TWIN_COUNT(scripts); i++) {
        use_as_worker(scripts[i][0]);
        twin_buffer *x;
        twin_kernel *kernel = policy_kernel(isolated(NULL, i ? 0.2 : 0), "triple", &x);
        ASSERT_LAUNCHES(kernel, "t");
        ASSERT_HEARD(scripts[i][1]);
    }
    unsetenv("CLTWIN_WORKER");
    cr_assert_null(twin_context_device_name(isolated(NULL, 0.2)));
    ASSERT_HEARD("is left out: less than an hour ago: hang: the process was still listing");
}

Test(isolation, without_its_worker_the_driver_is_not_loaded)
{
    failing_control *control = failing_attach();
    setenv("CLTWIN_WORKER", twin_scratch_path(&policy_scratch, "absent"), 1);
    twin_buffer *x;
    twin_kernel *kernel = policy_kernel(isolated(NULL, 0), "triple", &x);
    ASSERT_LAUNCHES(kernel, "t");
    ASSERT_HEARD("no-device triple: there is no worker program");
    cr_assert_eq(control->calls, 0);
}

static twin_status dawdle(const twin_host_call *call, void *user)
{
    (void)call, (void)user;
    usleep(100000);
    return TWIN_OK;
}

/* The twin takes 0.1 s, so the device is given 100 s beyond the least limit. */
Test(isolation, a_slow_device_has_not_hung)
{
    failing_attach();
    setenv("FAILING_DELAY", "6", 1);
    twin_buffer *x;
    twin_kernel *kernel = policy_kernel(isolated(NULL, 5), "triple", &x);
    TWIN_ASSERT_OK(twin_kernel_set_twin(kernel, dawdle, NULL));
    ASSERT_LAUNCHES(kernel, "d");
    policy_expect(x, 0x300000003);
}

Test(isolation, a_hung_worker_ends_with_an_application_that_is_killed, .timeout = 120)
{
    int ready[2];
    cr_assert(pipe2(ready, O_CLOEXEC) == 0 && prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
    pid_t application = fork();
    if (application == 0) {
        twin_buffer *x;
        twin_kernel *kernel = policy_kernel(isolated("hang", 0), "triple", &x);
        close(ready[1]);
        _exit(fixture_launch(kernel, TWIN_MODE_DEFAULT, ITEMS) != TWIN_OK);
    }
    close(ready[1]);
    cr_assert_eq(read(ready[0], &(char){0}, 1), 0);
    usleep(300000);
    kill(application, SIGKILL);
    int ending = 0, ended = 0;
    while (wait(&ending) > 0) {
        ended++;
    }
    cr_assert_eq(ended, 2);
}
