/* Work-item functions, and which names each version and target has. */
#include "tests/unit/emu/builtins/memory/programs.h"

#include <string.h>

enum {
    ANSWERS = 35,
    ITEMS = 9 * 4 * 3
};

static const twin_range range = {3, {9, 4, 3}, {4, 3, 2}, {100, 0, 7}};

static void expected_answers(uint64_t item, uint64_t answers[ANSWERS])
{
    uint64_t linear = 0, group_items = 1;
    for (size_t dim = 0; dim < 3; dim++) {
        uint64_t global = range.global[dim], enqueued = range.local[dim];
        uint64_t id = item % global, group = id / enqueued, left = global - group * enqueued;
        uint64_t size = left < enqueued ? left : enqueued;
        uint64_t row[8] = {id + range.offset[dim],
                           global,
                           range.offset[dim],
                           id % enqueued,
                           size,
                           enqueued,
                           group,
                           (global + enqueued - 1) / enqueued};
        memcpy(answers + 8 * dim, row, sizeof row);
        linear += id % enqueued * group_items;
        group_items *= size;
        item /= global;
    }
    uint64_t past_the_third[11] = {0, 1, 0, 0, 1, 1, 0, 1, 3, linear, (linear + 1) % group_items};
    memcpy(answers + 24, past_the_third, sizeof past_the_third);
}

Test(work_items, know_their_place_in_an_offset_range_with_partial_groups)
{
    for (const twin_test_target *target = both_emitters; target < both_emitters + 2; target++) {
        uint64_t out[ITEMS][ANSWERS] = {0}, expected[ANSWERS];
        twin_test_program *program =
            program_build(*target, PROGRAM_PATH("work_items.cl"), "-cl-std=CL3.0");
        TWIN_ASSERT_OK(TWIN_TEST_RUN(program, "where", range, TWIN_TEST_ARRAY(out),
                                     TWIN_TEST_VALUE(uint32_t, 4)));
        for (unsigned item = 0; item < ITEMS; item++) {
            expected_answers(item, expected);
            for (unsigned i = 0; i < ANSWERS; i++) {
                cr_assert_eq(out[item][i], expected[i], "%s: answer %u of item %u", target->name, i,
                             item);
            }
        }
        twin_test_destroy(program);
    }
}

static twin_status translate(twin_module **out, const twin_profile *profile, const char *options,
                             const char *text)
{
    twin_source_file file = {"test.cl", text, strlen(text)};
    twin_source_unit unit = {.files = &file, .file_count = 1, .options = options};
    return twin_module_create(out, &(twin_source){&unit, 1}, profile, NULL);
}

Test(names, exist_only_where_the_version_and_the_target_have_them)
{
    static const struct {
        const char *options, *text;
    } uses[] = {
        {"", "kernel void k(global long *p) { char c[sizeof atom_add(p, 1L) == 8 ? 1 : -1]; }"},
        {"", "kernel void k(global uint *p) { *p = get_sub_group_id(); }"},
        {"", "kernel void k(global int *p) { *p = sub_group_shuffle_up(1, 1); }"},
        {"", "kernel void k(write_only image3d_t m) { write_imagef(m, (int4)0, (float4)0); }"},
        {"-cl-std=CL3.0", "kernel void k(global int *p) { *p = work_group_reduce_add(1); }"},
        {"-cl-std=CL3.0", "kernel void k(global atomic_int *p) { atomic_store(p, 1); }"},
        {"-cl-std=CL3.0", "kernel void k(global int *p) { *p = get_fence(p); }"},
    };
    twin_profile full, bare;
    twin_emu_profile(&full);
    bare = full;
    bare.extensions[0] = '\0';
    bare.sub_group_size = 0;
    strcpy(bare.features, "__opencl_c_int64 __opencl_c_images");
    for (size_t i = 0; i < TWIN_COUNT(uses); i++) {
        twin_module *module;
        TWIN_ASSERT_OK(translate(&module, &full, uses[i].options, uses[i].text));
        twin_module_destroy(module);
        cr_assert_eq(translate(&module, &bare, uses[i].options, uses[i].text), TWIN_ERR_SOURCE,
                     "%s", uses[i].text);
    }
}

Test(names, of_later_versions_are_free_for_a_program_of_1_2)
{
    twin_profile profile;
    twin_emu_profile(&profile);
    twin_module *module;
    TWIN_ASSERT_OK(translate(&module, &profile, "-cl-std=CL1.2",
                             "int atomic_load(int x) { return x; }\n"
                             "int get_local_linear_id(int x) { return x; }\n"
                             "kernel void k(global int *p) {\n"
                             "    *p = atomic_load(get_local_linear_id(1));\n"
                             "}"));
    twin_module_destroy(module);
}

Test(names, of_pipes_and_enqueue_refuse_only_the_kernels_that_reach_them)
{
    twin_profile profile;
    twin_emu_profile(&profile);
    twin_module *module;
    TWIN_ASSERT_OK(translate(&module, &profile, "-cl-std=CL2.0",
                             "kernel void a(read_only pipe int p, global int *x) {\n"
                             "    reserve_id_t id = reserve_read_pipe(p, 1);\n"
                             "    read_pipe(p, id, 0, x);\n"
                             "}\n"
                             "kernel void b(void) { queue_t queue = get_default_queue(); }\n"
                             "kernel void c(global int *x) { *x = 1; }"));
    cr_assert_not_null(strstr(twin_module_facts(module, 0)->unsupported, "pipes"));
    cr_assert_not_null(strstr(twin_module_facts(module, 1)->unsupported, "device-side enqueue"));
    cr_assert_null(twin_module_facts(module, 2)->unsupported);
    twin_module_destroy(module);
}

Test(names, that_compute_in_half_or_double_exist_on_a_target_with_neither)
{
    twin_profile profile;
    twin_emu_profile(&profile);
    profile.extensions[0] = '\0';
    strcpy(profile.features, "__opencl_c_images __opencl_c_int64 __opencl_c_subgroups");
    twin_module *module;
    TWIN_ASSERT_OK(translate(&module, &profile, "-cl-std=CL3.0",
                             "kernel void k(global half *p, write_only image2d_t image) {\n"
                             "    float4 x = vloada_half4(0, p);\n"
                             "    vstore_half_rtz(sub_group_reduce_add(x.x), 0, p);\n"
                             "    write_imagef(image, (int2)0, x);\n"
                             "}"));
    const twin_kernel_facts *facts = twin_module_facts(module, 0);
    cr_assert_null(facts->unsupported);
    cr_assert_not(facts->uses_double);
    twin_module_destroy(module);
}
