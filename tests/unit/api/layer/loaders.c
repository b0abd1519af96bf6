/* `cltwin run`, the layer and the twin's driver under each kind of ICD loader. */
#include "tests/unit/api/layer/running.h"

TestSuite(loaders, .init = run_set_up, .fini = cli_tear_down);

#define HOST "--", TWIN_LOADING_HOST
#define OLD_LOADER "old/libOpenCL.so.1"

/* Debian's ocl-icd with the name of its variable for layers spoilt, so that it acts as 2.2 does. */
static void write_old_loader(void)
{
    twin_text file = {0};
    cr_assert_eq(twin_file_read(&file, TWIN_SYSTEM_LOADER, UINT32_MAX), TWIN_OK);
    for (char *name; (name = memmem(file.data, file.length, "OPENCL_LAYERS", 14));) {
        name[0] = 'X';
    }
    cr_assert_eq(twin_folder_create("old", 0777), TWIN_OK);
    cr_assert_eq(twin_file_write(OLD_LOADER, file.data, file.length), TWIN_OK);
    twin_text_release(&file);
}

static void link_with_old_loader(void)
{
    const char *others = getenv("LD_LIBRARY_PATH");
    twin_text folders = {0};
    twin_text_format(&folders, "old:%s", others ? others : "");
    setenv("LD_LIBRARY_PATH", twin_text_string(&folders), 1);
    twin_text_release(&folders);
    write_old_loader();
}

Test(loaders, each_launch_is_seen_once_under_each_loader)
{
    const char *const loaders[] = {TWIN_SYSTEM_LOADER, TWIN_NEW_LOADER, TWIN_LAYERLESS_LOADER,
                                   OLD_LOADER};
    write_old_loader();
    for (size_t i = 0; i < TWIN_COUNT(loaders); i++) {
        ASSERT_EXITS(RUN(HOST, loaders[i], loaders[i]), 0);
        ASSERT_SAYS("result 11\nresult 11\n");
        ASSERT_COUNT("bump", "match", "launches", 2);
    }
}

Test(loaders, each_launch_is_seen_once_in_a_process_with_several_loaders)
{
    ASSERT_EXITS(RUN(HOST, TWIN_SYSTEM_LOADER, TWIN_NEW_LOADER, TWIN_SYSTEM_LOADER), 0);
    ASSERT_COUNT("bump", "match", "launches", 3);
    ASSERT_EXITS(RUN(HOST, TWIN_SYSTEM_LOADER, TWIN_LAYERLESS_LOADER, TWIN_SYSTEM_LOADER), 0);
    ASSERT_COUNT("bump", "match", "launches", 3);
    ASSERT_EXITS(RUN(HOST, TWIN_LAYERLESS_LOADER, TWIN_SYSTEM_LOADER, TWIN_LAYERLESS_LOADER), 0);
    ASSERT_COUNT("bump", "match", "launches", 3);
}

Test(loaders, a_linked_program_is_followed_without_layers)
{
    link_with_old_loader();
    ASSERT_EXITS(RUN(APP, "memory", "images", "clones", "threads", "callbacks", "linked"), 0);
    ASSERT_COUNT("bump", "match", "launches", 8 + 403 + 10);
    ASSERT_COUNT("shift", "match", "launches", 1);
    ASSERT_COUNT("linked", "match", "launches", 1);
}

Test(loaders, a_users_layer_is_part_of_the_device_under_a_new_loader)
{
    cli_alter_source("+= 10", "+= 20");
    ASSERT_EXITS(RUN(HOST, TWIN_NEW_LOADER), 1);
    ASSERT_COUNT("bump", "device-bug", "launches", 1);
}

Test(loaders, the_checker_finds_a_driver_that_only_the_programs_loader_knows)
{
    cli_use_no_driver();
    setenv("MOCK_OWN_DRIVERS", "libpocl.so.2", 1);
    cli_alter_source("+= 10", "+= 20");
    ASSERT_EXITS(RUN(HOST, TWIN_NEW_LOADER), 1);
    ASSERT_SAYS("run again: the same wrong result");
}

Test(loaders, a_shipped_layer_repairs_under_a_new_loader)
{
    cli_alter_source("+= 10", "+= 20");
    setenv("OCL_ICD_VENDORS", ".", 1);
    setenv("OPENCL_LAYERS", TWIN_ALTERING_LAYER ":" TWIN_LAYER, 1);
    setenv("CLTWIN_RUN_REPAIR", "1", 1);
    setenv("CLTWIN_TRUST_DIR", "trust", 1);
    ASSERT_EXITS(cli_spawn((const char *[]){TWIN_LOADING_HOST, TWIN_NEW_LOADER, NULL}), 0);
    cr_assert_str_eq(cli_output(), "result 11\n");
}

Test(loaders, the_twin_stands_in_for_a_failed_build_without_layers)
{
    link_with_old_loader();
    cli_use_twin_driver("failed-build");
    ASSERT_EXITS(RUN("--repair", APP, "thrice"), 0);
    ASSERT_COUNT("bump", "device-bug", "repaired", 1);
    ASSERT_COUNT("bump", "skipped", "repaired", 2);
}

Test(loaders, the_twin_stands_in_for_a_missing_device_without_layers)
{
    cli_use_no_driver();
    ASSERT_EXITS(RUN("--repair", HOST, TWIN_LAYERLESS_LOADER), 0);
    ASSERT_SAYS("result 11\n");
}

Test(loaders, the_folder_of_the_twins_driver_serves_every_loader)
{
    const char *const loaders[] = {TWIN_SYSTEM_LOADER, TWIN_NEW_LOADER, TWIN_LAYERLESS_LOADER};
    setenv("OCL_ICD_VENDORS", TWIN_BINARY_DIR "/vendors/", 1);
    for (size_t i = 0; i < TWIN_COUNT(loaders); i++) {
        ASSERT_EXITS(cli_spawn((const char *[]){TWIN_LOADING_HOST, loaders[i], NULL}), 0);
        cr_assert_str_eq(cli_output(), "result 11\n");
    }
}

Test(loaders, the_drivers_keep_their_order_and_the_layer_comes_last)
{
    const char *const names[] = {"v/a.icd", "v/b.icd", "v/c.icd", "v/d.icd", "v/e.icd"};
    for (size_t i = 0; i < TWIN_COUNT(names); i++) {
        cli_write(names[i], (const char[]){names[i][2], '\n', '\0'});
    }
    setenv("OCL_ICD_VENDORS", "v", 1);
    const char *list = "cd \"$OCL_ICD_VENDORS\" && cat $(ls -U | grep 'icd$')";
    char expected[32];
    ASSERT_EXITS(cli_spawn((const char *[]){"sh", "-c", list, NULL}), 0);
    snprintf(expected, sizeof expected, "%s/", cli_output());
    ASSERT_EXITS(RUN("--", "sh", "-c", list), 3);
    cr_assert_eq(strncmp(cli_output(), expected, strlen(expected)), 0, "%s", cli_output());
}

Test(loaders, the_summary_says_whether_the_layer_was_loaded)
{
    ASSERT_EXITS(RUN(APP), 3);
    ASSERT_SAYS("the program started OpenCL, and launched no kernel");
    ASSERT_EXITS(
        RUN("--", "env", "-u", "OPENCL_LAYERS", "OCL_ICD_VENDORS=./pocl.icd", TWIN_APP, "thrice"),
        3);
    ASSERT_SAYS("no OpenCL loader loaded cltwin's layer");
}
