/* The interpreter gives the bits that plain gives. */
#include "tests/tools/support/harness.h"
#include "tests/tools/support/scratch.h"

enum {
    ITEMS = 150,
    GROUP = 64,
    VALUES = 12
};

typedef struct outcome {
    uint64_t values[ITEMS * VALUES];
    uint32_t counters[3];
} outcome;

static void run_everything(const char *engine, twin_test_target target, outcome *out)
{
    struct {
        float gain;
        int8_t shift;
    } setting = {1.3f, 2};
    uint8_t texels[4 * 3 * 2];
    for (size_t i = 0; i < sizeof texels; i++) {
        texels[i] = (uint8_t)(i * i);
    }
    twin_image_layout layout = {.kind = TWIN_IMAGE_2D,
                                .channel_order = 0x10B5, /* CL_RGBA */
                                .channel_type = 0x10D2,  /* CL_UNORM_INT8 */
                                .width = 3,
                                .height = 2};
    twin_test_program *program;
    setenv("CLTWIN_ENGINE", engine, 1);
    TWIN_ASSERT_OK(twin_test_build_file(
        &program, target, TWIN_SOURCE_DIR "/tests/unit/emu/interpret/equal.cl", "-cl-std=CL3.0"));
    TWIN_ASSERT_OK(TWIN_TEST_RUN(
        program, "everything", twin_test_range(ITEMS, GROUP), TWIN_TEST_ARRAY(out->values),
        TWIN_TEST_ARRAY(out->counters), twin_test_local(GROUP * sizeof(float)),
        twin_test_value(&setting, sizeof setting), twin_test_image(texels, sizeof texels, layout),
        twin_test_sampler(TWIN_SAMPLER_CLAMP_TO_EDGE | TWIN_SAMPLER_LINEAR)));
    cr_assert_str_eq(twin_test_printed(program), "item 70 16.800 46,ff\n");
    twin_test_destroy(program);
}

static void compare(twin_test_target target)
{
    static outcome compiled, interpreted;
    run_everything("compiled", target, &compiled);
    run_everything("interpreted", target, &interpreted);
    for (size_t i = 0; i < TWIN_COUNT(compiled.values); i++) {
        cr_assert_eq(interpreted.values[i], compiled.values[i], "value %zu of work-item %zu",
                     i % VALUES, i / VALUES);
    }
    /* The sums of the even and of the odd numbers below 150, and 50 less 12 times 0. */
    cr_assert_arr_eq(interpreted.counters, ((uint32_t[]){5550, 5625, 50}), sizeof(uint32_t[3]));
    cr_assert_eq(interpreted.values[27 * VALUES + 6] >> 16, 111, "27 takes 111 steps to reach 1");
}

Test(interpreter, equals_plain)
{
    compare((twin_test_target){.emitter = TWIN_EMITTER_PLAIN});
}

Test(interpreter, equals_plain_with_32_address_bits_and_no_fused_multiply_add)
{
    setenv("CLTWIN_ISA", "baseline", 1);
    compare(
        (twin_test_target){.emitter = TWIN_EMITTER_PLAIN, .address_bits = 32, .sub_group_size = 8});
}
