/* Contexts: options, devices and threads. */
#include "tests/unit/api/runtime/fixture.h"

#include <dlfcn.h>
#include <pthread.h>

TestSuite(context, .fini = fixture_release);

static const char count_up[] =
    "kernel void up(global int *x, int step) { x[get_global_id(0)] += step; }";

Test(context, bad_options_are_refused)
{
    const twin_context_options good = TWIN_CONTEXT_OPTIONS_INIT(TWIN_MODE_HOST);
    twin_context_options options = {0};
    twin_context *context;
    TWIN_ASSERT_FAILS(twin_context_create(&context, NULL), TWIN_ERR_ARGUMENT, "options is NULL");
    TWIN_ASSERT_FAILS(twin_context_create(&context, &options), TWIN_ERR_ARGUMENT, "_INIT macro");
    options = good;
    options.address_bits = 16;
    TWIN_ASSERT_FAILS(twin_context_create(&context, &options), TWIN_ERR_ARGUMENT, "not 32 or 64");
    options = good;
    options.profile = "no such profile";
    cr_assert_neq(twin_context_create(&context, &options), TWIN_OK);
    cr_assert_not_null(strstr(twin_last_error(), "no such profile"));
    cr_assert_null(context);
}

Test(context, options_of_older_and_newer_versions_work)
{
    struct {
        twin_context_options known;
        uint64_t later;
    } options = {TWIN_CONTEXT_OPTIONS_INIT(TWIN_MODE_HOST), 0};
    options.known.size = sizeof options;
    fixture_context_with(&options.known);

    twin_context *context;
    options.later = 1;
    TWIN_ASSERT_FAILS(twin_context_create(&context, &options.known), TWIN_ERR_UNSUPPORTED,
                      "sets a field");
    options.known.address_bits = 16;
    options.known.size = offsetof(twin_context_options, address_bits);
    fixture_context_with(&options.known);
}

Test(context, a_device_is_chosen_by_name)
{
    twin_context_options options = TWIN_CONTEXT_OPTIONS_INIT(TWIN_MODE_BOTH);
    const char *name = twin_context_device_name(fixture_context_with(&options));
    cr_assert_not_null(name);
    options.device = name + 2;
    cr_assert_str_eq(twin_context_device_name(fixture_context_with(&options)), name);

    twin_context *context;
    options.device = "abacus";
    TWIN_ASSERT_FAILS(twin_context_create(&context, &options), TWIN_ERR_NO_DEVICE, name);
}

Test(context, with_no_driver_only_the_device_mode_fails)
{
    fixture_hide_devices();
    twin_context *context;
    twin_context_options options = TWIN_CONTEXT_OPTIONS_INIT(TWIN_MODE_DEVICE);
    TWIN_ASSERT_FAILS(twin_context_create(&context, &options), TWIN_ERR_NO_DEVICE,
                      "no OpenCL device");

    context = fixture_context(TWIN_MODE_BOTH);
    cr_assert_null(twin_context_device_name(context));
    twin_kernel *kernel = fixture_kernel(context, count_up, "up");
    twin_buffer *x = fixture_buffer(context, (int[]){1, 2}, 8);
    TWIN_ASSERT_OK(FIXTURE_SET(kernel, twin_arg_buffer(x), twin_arg_int(10)));
    TWIN_ASSERT_FAILS(fixture_launch(kernel, TWIN_MODE_DEVICE, 2), TWIN_ERR_NO_DEVICE, "has none");
    TWIN_ASSERT_OK(fixture_launch(kernel, TWIN_MODE_DEFAULT, 2));
    const twin_run *run = twin_kernel_last_run(kernel);
    cr_assert(run->verdict == TWIN_VERDICT_MATCH && run->kept == TWIN_MODE_HOST);
    cr_assert_not_null(strstr(run->device, "twin"));
    FIXTURE_EXPECT(x, int, 11, 12);
}

Test(context, the_twin_takes_its_options_and_needs_no_opencl)
{
    twin_context_options options = TWIN_CONTEXT_OPTIONS_INIT(TWIN_MODE_HOST);
    options.address_bits = 32;
    options.sub_group_size = 4;
    options.emitter = TWIN_EMITTER_PLAIN;
    twin_context *context = fixture_context_with(&options);
    twin_kernel *kernel =
        fixture_kernel(context,
                       "kernel __attribute__((reqd_work_group_size(8, 1, 1)))\n"
                       "void k(global int *x)\n"
                       "{\n"
                       "    if (get_global_id(0) == 0) {\n"
                       "        x[0] = sizeof(size_t);\n"
                       "        x[1] = get_num_sub_groups();\n"
                       "        printf(\"%d items\\n\", (int)get_local_size(0));\n"
                       "    }\n"
                       "}\n",
                       "k");
    twin_buffer *x = fixture_buffer(context, NULL, 8);
    TWIN_ASSERT_OK(FIXTURE_SET(kernel, twin_arg_buffer(x)));
    TWIN_ASSERT_OK(fixture_launch(kernel, TWIN_MODE_DEFAULT, 16));
    FIXTURE_EXPECT(x, int, 4, 2);
    cr_assert_str_eq(twin_kernel_last_run(kernel)->printed, "8 items\n");
    cr_assert_null(dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_NOLOAD));
    TWIN_ASSERT_FAILS(fixture_launch(kernel, TWIN_MODE_HOST, 12), TWIN_ERR_ARGUMENT,
                      "8 does not divide");
    TWIN_ASSERT_FAILS(fixture_launch(kernel, TWIN_MODE_HOST, 1ULL << 32), TWIN_ERR_UNSUPPORTED,
                      "32-bit size_t");
}

typedef struct job {
    pthread_t thread;
    twin_mode mode;
    int step, total;
    char error[512];
} job;

static void *job_run(void *argument)
{
    job *self = argument;
    twin_context_options options = TWIN_CONTEXT_OPTIONS_INIT(self->mode);
    twin_context *context = NULL;
    twin_program *program = NULL;
    twin_kernel *kernel = NULL;
    twin_buffer *x = NULL;
    bool failed = twin_context_create(&context, &options) ||
                  twin_program_create(&program, context, count_up, NULL) ||
                  twin_kernel_create(&kernel, program, "up") ||
                  twin_buffer_create(&x, context, 64 * sizeof(int), NULL) ||
                  FIXTURE_SET(kernel, twin_arg_buffer(x), twin_arg_int(self->step));
    for (int i = 0; i < 20 && !failed; i++) {
        failed = fixture_launch(kernel, TWIN_MODE_DEFAULT, 64);
    }
    if (failed || twin_buffer_read(x, 63 * sizeof(int), sizeof(int), &self->total)) {
        snprintf(self->error, sizeof self->error, "%s", twin_last_error());
    }
    twin_context_destroy(context);
    twin_program_destroy(program);
    twin_kernel_destroy(kernel);
    twin_buffer_destroy(x);
    return NULL;
}

Test(context, separate_contexts_work_in_separate_threads)
{
    job jobs[6];
    for (int i = 0; i < 6; i++) {
        jobs[i] = (job){.mode = (twin_mode)(TWIN_MODE_HOST + i % 3), .step = i + 1};
        cr_assert_eq(pthread_create(&jobs[i].thread, NULL, job_run, &jobs[i]), 0);
    }
    for (int i = 0; i < 6; i++) {
        pthread_join(jobs[i].thread, NULL);
    }
    for (int i = 0; i < 6; i++) {
        cr_assert_eq(jobs[i].total, 20 * (i + 1), "%d: %s", jobs[i].total, jobs[i].error);
    }
}

Test(context, the_library_exports_nothing_of_its_own_workings)
{
    void *library = dlopen("libcltwin.so.0", RTLD_NOW | RTLD_NOLOAD);
    cr_assert_not_null(library);
    cr_assert(dlsym(library, "twin_finding_kind_name") && dlsym(library, "twin_version"));
    cr_assert(!dlsym(library, "twin_check") && !dlsym(library, "twin_buffer_bring"));
    dlclose(library);
}

Test(context, devices_are_listed_with_their_limits)
{
    twin_context_options options = TWIN_CONTEXT_OPTIONS_INIT(TWIN_MODE_DEFAULT);
    twin_devices *devices;
    TWIN_ASSERT_OK(twin_devices_list(&devices, &options));
    const twin_device_info *pocl = twin_devices_at(devices, 0);
    cr_assert(pocl && !pocl->is_gpu && strstr(pocl->platform, "Portable"));
    cr_assert(pocl->max_group_size >= 64 && pocl->max_buffer_bytes <= pocl->global_bytes);
    cr_assert_null(twin_devices_at(devices, 1));
    options.device = pocl->name;
    cr_assert_str_eq(twin_context_device_name(fixture_context_with(&options)), pocl->name);
    twin_devices_destroy(devices);

    fixture_hide_devices();
    TWIN_ASSERT_OK(twin_devices_list(&devices, &options));
    cr_assert_null(twin_devices_at(devices, 0));
    twin_devices_destroy(devices);
}
