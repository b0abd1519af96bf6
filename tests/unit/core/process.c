/* Running programs. Children with a channel are tested as workers, in tests/unit/opencl. */
#include "core/os/process.h"
#include "core/os/library.h"
#include "core/os/machine.h"
#include "tests/tools/support/harness.h"
#include "tests/tools/support/scratch.h"

Test(process, arguments_stay_text)
{
    twin_text output = {0};
    int code;
    TWIN_ASSERT_OK(twin_process_run((const char *[]){"printf", "%s|", "a b", "$HOME;*", NULL}, 0,
                                    &output, &code));
    cr_assert_eq(code, 0);
    cr_assert_str_eq(output.data, "a b|$HOME;*|");
    twin_text_release(&output);
}

Test(process, both_streams_and_the_status_come_back)
{
    const char *argv[] = {"sh", "-c", "head -c 300000 /dev/zero; echo end >&2; exit 3", NULL};
    twin_text output = {0};
    int code;
    TWIN_ASSERT_OK(twin_process_run(argv, 0, &output, &code));
    cr_assert_eq(code, 3);
    cr_assert_str_eq(output.data + 300000, "end\n");
    twin_text_release(&output);
}

Test(process, failures_name_their_cause)
{
    int code;
    TWIN_ASSERT_FAILS(twin_process_run((const char *[]){"no such program", NULL}, 0, NULL, &code),
                      TWIN_ERR_IO, "cannot run no such program");
    TWIN_ASSERT_FAILS(
        twin_process_run((const char *[]){"sh", "-c", "kill $$", NULL}, 0, NULL, &code),
        TWIN_ERR_CRASH, "SIGTERM");
    TWIN_ASSERT_FAILS(twin_process_run((const char *[]){"sleep", "100", NULL}, 0.05, NULL, &code),
                      TWIN_ERR_TIMEOUT, "sleep ran for more than 0.05 s");
}

Test(process, a_child_of_a_thread_that_openmp_bound_has_all_the_cores)
{
    const char *argv[] = {"sh", "-c", "grep Cpus_allowed: /proc/self/status; echo $OMP_PROC_BIND",
                          NULL};
    twin_text free_output = {0}, bound_output = {0};
    twin_library *openmp;
    int code;
    const uint32_t cores = twin_machine_cores();
    TWIN_ASSERT_OK(twin_process_run(argv, 0, &free_output, &code));
    setenv("OMP_PROC_BIND", "true", 1);
    TWIN_ASSERT_OK(twin_library_open(&openmp, TWIN_OPENMP_LIBRARY));
    TWIN_ASSERT_OK(twin_process_run(argv, 0, &bound_output, &code));
    cr_assert_str_eq(bound_output.data, free_output.data);
    cr_assert_eq(twin_machine_cores(), cores);
    twin_text_release(&free_output);
    twin_text_release(&bound_output);
}
