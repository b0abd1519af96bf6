/* Worker processes and discovery, with simulated faults. */
#include "tests/unit/opencl/fixture.h"

#include "core/os/machine.h"
#include "core/os/memory.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define SIMULATED_DRIVER(fault) TWIN_BINARY_DIR "/tests/bin/libsimulated_driver_" fault ".so"

static twin_backend *simulated_open(void)
{
    twin_backend *worker;
    TWIN_ASSERT_OK(twin_worker_open(&worker, &fixture_worker, "simulated", strlen("simulated")));
    cr_assert_str_eq(worker->profile.name, "simulated");
    return worker;
}

static twin_status behave(twin_backend *worker, const char *how, twin_launch_output *output)
{
    twin_call call = fixture_call(how, 1, NULL, 0);
    return worker->ops->launch(worker, NULL, &call, NULL, output);
}

Test(worker, an_error_crosses_with_its_message_and_loses_nothing)
{
    twin_backend *worker = simulated_open();
    TWIN_ASSERT_FAILS(behave(worker, "other", NULL), TWIN_ERR_DEVICE, "is called other");
    cr_assert_not(twin_worker_is_lost(worker));
    worker->ops->close(worker);
}

Test(worker, only_what_a_launch_prints_is_collected)
{
    twin_backend *worker = simulated_open();
    twin_launch_output output = {0};
    TWIN_ASSERT_OK(behave(worker, "print", &output));
    cr_assert_eq(output.printed.length, strlen("returned;") + 200000);
    cr_assert_arr_eq(output.printed.data, "returned; ", 10);
    cr_assert(twin_path_has_suffix(output.printed.data, " printed"));
    twin_text_release(&output.printed);
    worker->ops->close(worker);
}

Test(worker, a_crash_names_its_signal_stage_and_last_words_on_every_later_call)
{
    twin_backend *worker = simulated_open();
    int value = 1;
    twin_backend_buffer *buffer = fixture_buffer(worker, &value, sizeof value);
    TWIN_ASSERT_FAILS(behave(worker, "abort", NULL), TWIN_ERR_CRASH,
                      "SIGABRT (Aborted) while running the kernel");
    TWIN_ASSERT_FAILS(worker->ops->buffer_read(worker, buffer, 0, sizeof value, &value),
                      TWIN_ERR_CRASH, "simulated assertion failed");
    cr_assert(twin_worker_is_lost(worker));
    worker->ops->buffer_destroy(worker, buffer);
    worker->ops->close(worker);

    worker = simulated_open();
    TWIN_ASSERT_FAILS(behave(worker, "exit", NULL), TWIN_ERR_CRASH, "exited with status 7");
    worker->ops->close(worker);
}

Test(worker, a_program_that_is_no_worker_is_an_error)
{
    twin_backend *worker;
    twin_worker_options options = {.command = (const char *[]){"/nonexistent/cltwin", NULL}};
    TWIN_ASSERT_FAILS(twin_worker_open(&worker, &options, "", 0), TWIN_ERR_IO,
                      "cannot run /nonexistent");
    options.command = (const char *[]){"true", NULL};
    TWIN_ASSERT_FAILS(twin_worker_open(&worker, &options, "", 0), TWIN_ERR_CRASH, "while starting");
    cr_assert_null(worker);
}

Test(worker, a_question_travels_with_a_launch)
{
    twin_backend *worker = simulated_open();
    twin_backend_buffer *buffer = fixture_buffer(worker, &(int){31}, sizeof(int));
    twin_arg arg = fixture_part(0, 0, sizeof(int));
    twin_call call = fixture_call("k", 1, &arg, 1);
    twin_text answer = {0};
    TWIN_ASSERT_OK(twin_worker_inspect(worker, NULL, &call, &buffer, "why?", 4, &answer));
    cr_assert_str_eq(answer.data, "k(31) why?");
    twin_text_release(&answer);
    worker->ops->buffer_destroy(worker, buffer);
    worker->ops->close(worker);
}

/* Has the worker start a helper, and gives the ids of both. */
static twin_status family_start(twin_backend *worker, pid_t ids[2])
{
    twin_backend_buffer *buffer;
    twin_arg arg = fixture_part(0, 0, 2 * sizeof *ids);
    twin_call call = fixture_call("fork", 1, &arg, 1);
    twin_status status = worker->ops->buffer_create(worker, &buffer, arg.size);
    if (status == TWIN_OK) {
        status = worker->ops->launch(worker, NULL, &call, &buffer, NULL);
        worker->ops->buffer_read(worker, buffer, 0, arg.size, ids);
        worker->ops->buffer_destroy(worker, buffer);
    }
    return status;
}

/* A process that has ended has no program file, even before it is waited for. */
static void assert_ends(pid_t id)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/exe", id);
    for (double deadline = twin_clock_deadline(30); twin_file_exists(path); usleep(1000)) {
        cr_assert_lt(twin_clock_now(), deadline, "process %d lives on", id);
    }
}

Test(worker, a_hang_ends_the_whole_process_group)
{
    twin_backend *worker = simulated_open();
    pid_t ids[2] = {0};
    TWIN_ASSERT_OK(family_start(worker, ids));
    twin_worker_set_time_limit(worker, 0.05);
    TWIN_ASSERT_FAILS(behave(worker, "hang", NULL), TWIN_ERR_TIMEOUT,
                      "still running the kernel after 0.05 s");
    assert_ends(ids[0]);
    assert_ends(ids[1]);
    worker->ops->close(worker);
}

Test(worker, a_hung_worker_does_not_outlive_a_killed_parent)
{
    twin_shared shared;
    TWIN_ASSERT_OK(twin_shared_create(&shared, 2 * sizeof(pid_t)));
    pid_t *ids = shared.bytes, parent = fork();
    if (parent == 0) {
        twin_backend *worker;
        if (twin_worker_open(&worker, &fixture_worker, "", 0) == TWIN_OK &&
            family_start(worker, ids) == TWIN_OK) {
            ualarm(100000, 0);
            behave(worker, "hang", NULL);
        }
        _exit(1);
    }
    int ending;
    cr_assert_eq(waitpid(parent, &ending, 0), parent);
    cr_assert(WIFSIGNALED(ending) && ids[0] > 0 && ids[1] > 0);
    assert_ends(ids[0]);
    assert_ends(ids[1]);
    twin_shared_release(&shared);
}

static twin_device_list discover(const char *vendors, double seconds)
{
    twin_device_list list;
    setenv("OCL_ICD_VENDORS", vendors, 1);
    TWIN_ASSERT_OK(twin_worker_list_devices(
        &list, &(twin_worker_options){fixture_worker.command, .seconds = seconds}));
    return list;
}

Test(discovery, broken_drivers_are_reported_and_the_others_work)
{
    twin_scratch scratch = twin_scratch_create();
    const char *crashing = twin_scratch_write(&scratch, "a.icd", SIMULATED_DRIVER("crash") "\n");
    twin_scratch_write(&scratch, "b.icd", "libuninstalled.so\n");
    twin_scratch_write(&scratch, "c.icd", "\n");
    const char *pocl = twin_scratch_write(&scratch, "d.icd", "\xEF\xBB\xBFlibpocl.so.2\r\n");
    twin_scratch_write(&scratch, "e.icd", "libpocl.so.2");
    twin_device_list list = discover(scratch.path, 120);

    cr_assert_eq(list.failure_count, 3);
    cr_assert_str_eq(list.failures[0].driver, crashing);
    cr_assert_eq(list.failures[0].status, TWIN_ERR_CRASH);
    cr_assert(strstr(list.failures[0].message, "while listing devices") &&
              strstr(list.failures[0].message, "giving up"));
    cr_assert_not_null(strstr(list.failures[1].message, "libuninstalled.so"));
    cr_assert_not_null(strstr(list.failures[2].message, "names no library"));
    cr_assert_eq(list.count, 1);
    cr_assert_str_eq(list.devices[0].driver, pocl);

    twin_backend *device;
    TWIN_ASSERT_OK(twin_worker_open_device(&device, &fixture_worker, &list.devices[0]));
    cr_assert_str_eq(device->profile.name, list.devices[0].profile.name);
    device->ops->close(device);
    twin_device_list_release(&list);
    twin_scratch_destroy(&scratch);
}

Test(discovery, a_driver_that_hangs_is_reported)
{
    twin_device_list list = discover(SIMULATED_DRIVER("hang"), 0.2);
    cr_assert(list.count == 0 && list.failure_count == 1);
    cr_assert_eq(list.failures[0].status, TWIN_ERR_TIMEOUT);
    twin_device_list_release(&list);
}

Test(discovery, follows_the_variables_of_the_loaders)
{
    twin_scratch scratch = twin_scratch_create();
    setenv("OPENCL_VENDOR_PATH", scratch.path, 1);
    twin_device_list list = discover("", 120);
    cr_assert(list.count == 0 && list.failure_count == 0);

    twin_scratch_write(&scratch, "mine.icd", "libpocl.so.2\n");
    setenv("OCL_ICD_FILENAMES", ":libfirst.so:libsecond.so", 1);
    list = discover("mine.icd", 120);
    cr_assert(list.count == 1 && list.failure_count == 2);
    cr_assert_str_eq(list.failures[1].driver, "libsecond.so");
    twin_device_list_release(&list);
    twin_scratch_destroy(&scratch);
}

Test(discovery, a_process_with_no_driver_has_no_devices)
{
    setenv("OCL_ICD_VENDORS", "libuninstalled.so", 1);
    twin_device_list list;
    twin_backend *device;
    TWIN_ASSERT_OK(twin_device_list_create(&list));
    cr_assert_eq(list.count, 0);
    TWIN_ASSERT_FAILS(twin_device_open(&device, 0), TWIN_ERR_NO_DEVICE, "no OpenCL device");
}
