/* When a kernel is interpreted, and what is said of it. */
#include "tests/tools/support/harness.h"
#include "tests/tools/support/scratch.h"

#include <sys/stat.h>

static twin_scratch scratch;
static twin_backend *twin;
static twin_backend_program *program;
static twin_launch_output output;

static void set_up(void)
{
    scratch = twin_scratch_create();
    setenv("CLTWIN_CACHE_DIR", twin_scratch_path(&scratch, "cache"), 1);
    unsetenv("CLTWIN_ENGINE");
}

static void tear_down(void)
{
    if (twin) {
        twin->ops->program_destroy(twin, program);
        twin->ops->close(twin);
    }
    twin_scratch_destroy(&scratch);
}

TestSuite(engine, .init = set_up, .fini = tear_down);

static twin_status launch(void)
{
    static const char text[] = "kernel void fill(global int *a) { a[get_global_id(0)] = 7; }";
    twin_source_unit unit = {&(twin_source_file){"fill.cl", text, strlen(text)}, 1, .options = ""};
    twin_emu_options options = twin_test_options((twin_test_target){0});
    TWIN_ASSERT_OK(twin_emu_open(&twin, &options));
    twin_status status = twin->ops->program_build(twin, &program, &(twin_source){&unit, 1}, NULL);
    if (status != TWIN_OK) {
        return status;
    }
    int values[2] = {0};
    twin_backend_buffer *buffer;
    TWIN_ASSERT_OK(twin_emu_buffer_wrap(&buffer, values, sizeof values));
    twin_arg arg = {.kind = TWIN_PARAM_BUFFER, .size = sizeof values};
    status = twin->ops->launch(twin, program, &(twin_call){"fill", twin_test_range(2, 0), &arg, 1},
                               &buffer, &output);
    twin->ops->buffer_destroy(twin, buffer);
    cr_assert(status != TWIN_OK || (values[0] == 7 && values[1] == 7));
    return status;
}

static void expect_interpreted(const char *words)
{
    TWIN_ASSERT_OK(launch());
    cr_assert_eq(output.engine, TWIN_ENGINE_INTERPRETED);
    cr_assert(strstr(output.engine_note, words), "%s", output.engine_note);
}

static void use_compiler(const char *script)
{
    const char *path = twin_scratch_write(&scratch, "cc", script);
    cr_assert_eq(chmod(path, 0700), 0);
    setenv("CLTWIN_CC", path, 1);
}

Test(engine, a_working_compiler_is_used)
{
    TWIN_ASSERT_OK(launch());
    cr_assert_eq(output.engine, TWIN_ENGINE_COMPILED);
    cr_assert_null(output.engine_note);
}

Test(engine, with_no_compiler_the_kernel_is_interpreted)
{
    setenv("CLTWIN_CC", "cltwin-no-such-cc", 1);
    expect_interpreted("`cltwin-no-such-cc` was not found");
}

Test(engine, with_a_compiler_that_cannot_link_the_kernel_is_interpreted)
{
    use_compiler("#!/bin/sh\necho 'ld: cannot find crti.o'\nexit 1\n");
    expect_interpreted("cannot find crti.o");
}

Test(engine, with_no_folder_to_write_in_the_kernel_is_interpreted)
{
    setenv("CLTWIN_CACHE_DIR", "/proc/cache", 1);
    setenv("TMPDIR", "/proc", 1);
    expect_interpreted("cannot make a folder");
}

Test(engine, if_the_compiler_is_killed_the_kernel_is_interpreted)
{
    use_compiler("#!/bin/sh\ncase \"$*\" in *-march*) kill -KILL $$;; esac\nexec cc \"$@\"\n");
    expect_interpreted("SIGKILL");
    cr_assert(strstr(twin_emu_program_warning(program), "twins are interpreted"));
}

Test(engine, if_the_compiler_fails_on_one_twin_that_one_is_interpreted)
{
    use_compiler("#!/bin/sh\ncase \"$*\" in *-march*) echo 'cc1: out of memory'; exit 1;; esac\n"
                 "exec cc \"$@\"\n");
    expect_interpreted("cc1: out of memory");
}

Test(engine, a_cache_that_cannot_be_used_is_told_of)
{
    setenv("CLTWIN_CACHE_DIR", "/proc/cache", 1);
    TWIN_ASSERT_OK(launch());
    cr_assert_eq(output.engine, TWIN_ENGINE_COMPILED);
    cr_assert(strstr(output.engine_note, "/proc/cache"));
    cr_assert(strstr(twin_emu_program_warning(program), "without the cache"));
}

Test(engine, the_environment_can_forbid_the_interpreter)
{
    setenv("CLTWIN_CC", "cltwin-no-such-cc", 1);
    setenv("CLTWIN_ENGINE", "compiled", 1);
    TWIN_ASSERT_FAILS(launch(), TWIN_ERR_BUILD, "was not found");
}

Test(engine, an_unknown_engine_is_refused)
{
    setenv("CLTWIN_ENGINE", "steam", 1);
    TWIN_ASSERT_FAILS(launch(), TWIN_ERR_ARGUMENT, "embedded|compiled|interpreted");
}
