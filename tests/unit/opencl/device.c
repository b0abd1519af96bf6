/* The back end over a real device, on PoCL. */
#include "tests/unit/opencl/fixture.h"

#include <CL/cl.h>

static twin_backend *device;

static void device_open(void)
{
    device = fixture_pocl();
}

static void device_close(void)
{
    device->ops->close(device);
}

TestSuite(device, .init = device_open, .fini = device_close);

static twin_source_file text_file(const char *name, const char *text)
{
    return (twin_source_file){name, text, strlen(text)};
}

/* Runs `kernel void answer(global int *)`. */
static int answer_of(const twin_source *source)
{
    twin_backend_program *program;
    twin_text log = {0};
    twin_status status = device->ops->program_build(device, &program, source, &log);
    cr_assert_eq(status, TWIN_OK, "%s\n%s", twin_last_error(), twin_text_string(&log));
    twin_text_release(&log);
    int answer = 0;
    twin_backend_buffer *buffer = fixture_buffer(device, &answer, sizeof answer);
    twin_arg arg = fixture_part(0, 0, sizeof answer);
    twin_call call = fixture_call("answer", 1, &arg, 1);
    TWIN_ASSERT_OK(device->ops->launch(device, program, &call, &buffer, NULL));
    fixture_collect(device, buffer, &answer, sizeof answer);
    device->ops->program_destroy(device, program);
    return answer;
}

Test(device, reports_its_profile)
{
    const twin_profile *profile = &device->profile;
    cr_assert_str_eq(profile->platform, "Portable Computing Language");
    cr_assert_eq(profile->type, TWIN_DEVICE_CPU);
    cr_assert_eq(profile->address_bits, 64);
    cr_assert_eq(profile->opencl_version, 300);
    cr_assert_eq(profile->base_align_bytes, 128);
    cr_assert(twin_profile_has(profile, "cl_khr_fp64"));
    cr_assert(profile->images && profile->max_image2d[1] >= 2048);
    cr_assert_not(twin_device_is_twin(profile));
}

Test(device, passes_values_locals_null_pointers_and_parts_of_a_buffer)
{
    twin_backend_program *program = fixture_build(
        device, "kernel void k(global int *aligned, global int *odd, global int *odd_again,\n"
                "              global int *none, local int *scratch, int2 v)\n"
                "{\n"
                "    local int own[8];\n"
                "    int i = get_local_id(0);\n"
                "    own[i] = scratch[i] = get_global_id(0) * v.y;\n"
                "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                "    aligned[i] += scratch[1 - i] + (none == 0);\n"
                "    odd[i] += v.x + own[1 - i];\n"
                "    odd_again[i] *= 2;\n"
                "    if (i == 0) printf(\"v.x is %d\\n\", v.x);\n"
                "}\n");
    int data[64] = {[1] = 3, [2] = 4, [32] = 1000, [33] = 2000}, expected[64] = {0};
    twin_backend_buffer *buffer = fixture_buffer(device, data, sizeof data);
    twin_arg args[] = {fixture_part(0, 128, 8),
                       fixture_part(0, 4, 8),
                       fixture_part(0, 4, 8),
                       fixture_part(TWIN_NO_MEMORY, 0, 0),
                       {.kind = TWIN_PARAM_LOCAL, .size = 4096},
                       {.kind = TWIN_PARAM_VALUE, .value = (int[]){7, 10}, .size = 8}};
    twin_call call = fixture_call("k", 2, args, TWIN_COUNT(args));
    call.range.offset[0] = 5;
    twin_launch_output output = {0};
    TWIN_ASSERT_OK(device->ops->launch(device, program, &call, &buffer, &output));
    cr_assert_str_eq(twin_text_string(&output.printed), "v.x is 7\n");
    cr_assert_gt(output.seconds, 0);
    twin_text_release(&output.printed);

    twin_kernel_limits limits;
    TWIN_ASSERT_OK(device->ops->kernel_limits(device, program, "k", &limits));
    cr_assert_eq(limits.local_bytes, 32);

    args[2].offset = 8;
    TWIN_ASSERT_FAILS(device->ops->launch(device, program, &call, &buffer, NULL),
                      TWIN_ERR_UNSUPPORTED, "argument 1 of k: it overlaps");
    call.kernel = "absent";
    TWIN_ASSERT_FAILS(device->ops->launch(device, program, &call, &buffer, NULL), TWIN_ERR_DEVICE,
                      "clCreateKernel failed with CL_INVALID_KERNEL_NAME (-46)");

    fixture_collect(device, buffer, data, sizeof data);
    expected[1] = 2 * (3 + 7 + 60);
    expected[2] = 2 * (4 + 7 + 50);
    expected[32] = 1061;
    expected[33] = 2051;
    cr_assert_arr_eq(data, expected, sizeof data);
}

Test(device, images_keep_their_pitches_and_padding)
{
    twin_backend_program *program = fixture_build(
        device,
        "kernel void k(read_only image2d_t in, sampler_t s, write_only image1d_array_t out)\n"
        "{\n"
        "    int2 at = (int2)(get_global_id(0) % 2, get_global_id(0) / 2);\n"
        "    write_imageui(out, at, read_imageui(in, s, at + (int2)(1, 0)) + 100);\n"
        "}\n");
    uint32_t in[] = {1, 2, 99, 3, 4}, out[] = {9, 9, 9, 9, 9, 9, 9};
    twin_backend_buffer *buffers[] = {fixture_buffer(device, in, sizeof in),
                                      fixture_buffer(device, out, sizeof out)};
    twin_arg args[] = {
        {.kind = TWIN_PARAM_IMAGE,
         .size = sizeof in,
         .access = TWIN_ACCESS_READ,
         .image = {TWIN_IMAGE_2D, CL_RGBA, CL_UNSIGNED_INT8, 2, 2, 1, 1, 12, 24}},
        {.kind = TWIN_PARAM_SAMPLER, .sampler = TWIN_SAMPLER_CLAMP_TO_EDGE | TWIN_SAMPLER_NEAREST},
        {.kind = TWIN_PARAM_IMAGE,
         .memory = 1,
         .offset = 4,
         .size = 24,
         .access = TWIN_ACCESS_WRITE,
         .image = {TWIN_IMAGE_1D_ARRAY, CL_RGBA, CL_UNSIGNED_INT8, 2, 1, 1, 2, 8, 16}}};
    twin_call call = fixture_call("k", 4, args, TWIN_COUNT(args));
    TWIN_ASSERT_OK(device->ops->launch(device, program, &call, buffers, NULL));
    fixture_collect(device, buffers[0], in, sizeof in);
    fixture_collect(device, buffers[1], out, sizeof out);
    const uint32_t expected[] = {9, 0x64646466, 0x64646466, 9, 9, 0x64646468, 0x64646468};
    cr_assert_arr_eq(out, expected, sizeof out);
}

Test(device, finds_an_include_beside_a_source_with_a_bom_in_a_folder_with_spaces)
{
    twin_scratch scratch = twin_scratch_create();
    twin_scratch_write(&scratch, "my values.h", "#define BASE 40\r\n");
    twin_source_file files[] = {
        text_file(twin_scratch_path(&scratch, "a.cl"), "\xEF\xBB\xBF#include \"my values.h\"\r\n"),
        {"empty.cl", "not part of it", 0},
        text_file("b.cl", "\xEF\xBB\xBFkernel void answer(global int *a) { *a = BASE + MORE; }")};
    twin_source_unit unit = {.files = files, .file_count = 3, .options = "-DMORE=2"};
    cr_assert_eq(answer_of(&(twin_source){&unit, 1}), 42);
    twin_scratch_destroy(&scratch);
}

Test(device, links_units_that_have_their_own_options_and_headers)
{
    twin_source_file header = text_file("twice.h", "int twice(int x);\n");
    twin_source_file caller = text_file(
        "caller.cl", "#include \"twice.h\"\nkernel void answer(global int *a) { *a = twice(N); }");
    twin_source_file callee = text_file("callee.cl", "int twice(int x) { return N * x; }");
    twin_source_unit units[] = {{&caller, 1, &header, 1, .options = "-DN=8"},
                                {&callee, 1, .options = "-DN=2"}};
    cr_assert_eq(answer_of(&(twin_source){units, 2}), 16);
}

Test(device, a_failed_build_gives_the_call_and_the_log)
{
    twin_source_file file = text_file("bad.cl", "kernel void k(void) { undeclared_name = 1; }");
    twin_source_unit unit = {.files = &file, .file_count = 1, .options = ""};
    twin_backend_program *program;
    twin_text log = {0};
    TWIN_ASSERT_FAILS(device->ops->program_build(device, &program, &(twin_source){&unit, 1}, &log),
                      TWIN_ERR_BUILD, "clBuildProgram failed with CL_BUILD_PROGRAM_FAILURE (-11)");
    cr_assert_not_null(strstr(twin_text_string(&log), "undeclared_name"));
    twin_text_release(&log);
}

Test(device, copies_buffers_larger_than_the_window_to_the_worker)
{
    enum {
        COUNT = (9 << 20) / 4
    };
    static uint32_t sent[COUNT], received[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) {
        sent[i] = i;
    }
    twin_backend_buffer *buffer = fixture_buffer(device, sent, sizeof sent);
    TWIN_ASSERT_OK(device->ops->buffer_read(device, buffer, 4, sizeof sent - 4, received));
    cr_assert_arr_eq(received, sent + 1, sizeof sent - 4);
    device->ops->buffer_destroy(device, buffer);
}

Test(device, tells_which_macros_its_compiler_defines)
{
    const char *names[] = {"__NV_CL_C_VERSION", "__ENDIAN_LITTLE__", "SHIFT", "TYPE", "SHIFT",
                           "__has_builtin"};
    twin_profile profile = {.macros = "OLD=1"};
    TWIN_ASSERT_OK(twin_device_probe_macros(device, "-DSHIFT=(0x1u<<4) -DTYPE=float", names,
                                            TWIN_COUNT(names), &profile));
    cr_assert_str_eq(profile.macros, "OLD=1\n__ENDIAN_LITTLE__=1\nSHIFT=(0x1u<<4)\nTYPE=TYPE\n");
}

/* Runs a kernel of kernels/faults, which takes an output, `inputs` buffers and a number. */
static twin_status driver_bug_run(const char *name, const void *const *inputs, size_t count,
                                  int limit, double seconds)
{
    twin_arena arena = {0};
    const char *text;
    size_t length;
    TWIN_ASSERT_OK(twin_file_load(
        &arena, twin_arena_format(&arena, TWIN_SOURCE_DIR "/kernels/faults/%s.cl", name), 4096,
        &text, &length));
    twin_backend_program *program = fixture_build(device, text);
    twin_arena_release(&arena);
    twin_backend_buffer *buffers[3];
    twin_arg args[4];
    for (size_t i = 0; i <= count; i++) {
        buffers[i] = fixture_buffer(device, inputs[i ? i - 1 : 0], 64);
        args[i] = fixture_part(i, 0, 64);
    }
    args[count + 1] = (twin_arg){.kind = TWIN_PARAM_VALUE, .value = &limit, .size = sizeof limit};
    twin_call call = fixture_call(name, 16, args, count + 2);
    twin_worker_set_time_limit(device, seconds);
    twin_status status = device->ops->launch(device, program, &call, buffers, NULL);
    for (size_t i = 0; i <= count; i++) {
        device->ops->buffer_destroy(device, buffers[i]);
    }
    if (status == TWIN_OK) {
        cr_skip_test("this PoCL does not miscompile %s on this processor", name);
    }
    return status;
}

Test(device, a_real_miscompile_that_crashes_is_a_failed_call)
{
    int keys[16] = {3, 0, 2, 1, 1, 3}, prices[16] = {10, 20, 30, 40};
    for (int i = 6; i < 16; i++) {
        keys[i] = -1073741824;
    }
    TWIN_ASSERT_FAILS(driver_bug_run("padded_lookup", (const void *[]){keys, prices}, 2, 4, 120),
                      TWIN_ERR_CRASH, "SIGSEGV (Segmentation fault) while running the kernel");
}

Test(device, a_real_miscompile_that_hangs_is_a_failed_call)
{
    const unsigned seeds[16] = {6, 7, 3, 27, 1, 9};
    TWIN_ASSERT_FAILS(driver_bug_run("padded_collatz", (const void *[]){seeds}, 1, 1000, 2),
                      TWIN_ERR_TIMEOUT, "still running the kernel after 2 s");
}
