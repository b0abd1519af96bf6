/* See fixture.h. */
#include "tests/unit/api/cli/fixture.h"

#include "core/os/process.h"

#include <unistd.h>

static twin_scratch scratch;
static twin_text output;
static json_t *report;

void cli_set_up(void)
{
    scratch = twin_scratch_create();
    cr_assert_eq(chdir(scratch.path), 0);
    cli_write("pocl.icd", "libpocl.so.2\n");
    setenv("OCL_ICD_VENDORS", twin_scratch_path(&scratch, "pocl.icd"), 1);
    setenv("POCL_CACHE_DIR", TWIN_BINARY_DIR "/tests/pocl-cache", 0);
    setenv("CLTWIN_CACHE_DIR", TWIN_BINARY_DIR "/tests/cache", 0);
}

void cli_tear_down(void)
{
    json_decref(report);
    twin_text_release(&output);
    twin_scratch_destroy(&scratch);
}

void cli_use_no_driver(void)
{
    const char *folder = twin_scratch_path(&scratch, "no drivers");
    cr_assert_eq(twin_folder_create(folder, 0777), TWIN_OK);
    setenv("OCL_ICD_VENDORS", folder, 1);
}

void cli_use_twin_driver(const char *fault)
{
    setenv("OCL_ICD_VENDORS", TWIN_BINARY_DIR "/cltwin.icd", 1);
    setenv("CLTWIN_SIMULATE", fault ? fault : "", 1);
}

void cli_alter_source(const char *from, const char *to)
{
    setenv("OPENCL_LAYERS", TWIN_ALTERING_LAYER, 1);
    setenv("ALTER_FROM", from, 1);
    setenv("ALTER_TO", to, 1);
}

void cli_write(const char *name, const char *text)
{
    char *copy = twin_arena_format(&scratch.arena, "%s", text);
    for (char *at = copy; twin_path_has_suffix(name, ".json") && (at = strchr(at, '\''));) {
        *at = '"';
    }
    cr_assert_eq(twin_folder_create(twin_path_folder(&scratch.arena, name), 0777), TWIN_OK);
    twin_scratch_write(&scratch, name, copy);
}

const char *cli_read(const char *name)
{
    const char *text = NULL;
    size_t length = 0;
    cr_assert_eq(twin_file_load(&scratch.arena, name, UINT32_MAX, &text, &length), TWIN_OK, "%s",
                 twin_last_error());
    return text;
}

int cli_spawn(const char *const *argv)
{
    twin_text_release(&output);
    remove("report.out");
    int status = -1;
    cr_assert_eq(twin_process_run(argv, 900, &output, &status), TWIN_OK, "%s\n%s",
                 twin_last_error(), cli_output());
    json_decref(report);
    report = json_load_file("report.out", 0, NULL);
    cr_assert(report || !twin_file_exists("report.out"), "the report is not valid JSON");
    return status;
}

void cli_build(const char *path)
{
    /* It never releases what it has made, and under the sanitizers it has to bring theirs along. */
    setenv("ASAN_OPTIONS", "detect_leaks=0", 1);
    ASSERT_EXITS(cli_spawn((const char *[]){TWIN_C_COMPILER, "-std=c99", "-pedantic", "-Wall",
                                            "-Wextra", "-Werror", TWIN_SANITIZE_FLAG, path, "-o",
                                            "repro", "-lOpenCL", NULL}),
                 0);
}

const char *cli_output(void)
{
    return twin_text_string(&output);
}

json_t *cli_result(size_t index)
{
    return json_array_get(json_object_get(report, "results"), index);
}

const char *cli_field(size_t index, const char *key)
{
    json_t *value = json_object_get(cli_result(index), key);
    if (!value) {
        value =
            json_object_get(json_array_get(json_object_get(cli_result(index), "findings"), 0), key);
    }
    return json_is_string(value) ? json_string_value(value) : "";
}
