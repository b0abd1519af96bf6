/* Case files and saved launches of earlier releases. */
#include "diffcheck/case/trial.h"
#include "tests/formats/samples.h"

#include <math.h>

#define ASSERT_HOLDS(name, type, ...)                                                              \
    expect_bytes(name, (const type[]){__VA_ARGS__}, sizeof((const type[]){__VA_ARGS__}))

typedef struct item {
    int32_t tag; /* a char, and its padding */
    int32_t id;
    float at[2];
} item;

static twin_case *loaded;
static twin_module *module;
static twin_binding binding;

static void close_case(void)
{
    twin_binding_release(&binding);
    twin_module_destroy(module);
    twin_case_destroy(loaded);
    cli_tear_down();
}

TestSuite(cases, .init = samples_set_up, .fini = close_case);

static void open_case(const char *path)
{
    twin_profile target;
    twin_emu_profile(&target);
    TWIN_ASSERT_OK(twin_case_load(&loaded, path, NULL));
    TWIN_ASSERT_OK(twin_module_create(&module, &loaded->source, &target, NULL));
    TWIN_ASSERT_OK(
        twin_case_bind(&binding, loaded, twin_module_signature(module, 0), loaded->seed));
}

static const twin_arg *arg(const char *name)
{
    size_t i = 0;
    while (strcmp(twin_module_signature(module, 0)->params[i].name, name) != 0) {
        cr_assert_lt(++i, binding.launch.call.arg_count, "there is no %s", name);
    }
    return &binding.launch.call.args[i];
}

static const twin_memory *memory(const char *name)
{
    return &binding.launch.memories[arg(name)->memory];
}

static void expect_bytes(const char *name, const void *wanted, size_t size)
{
    const twin_arg *found = arg(name);
    const void *bytes = found->kind == TWIN_PARAM_VALUE
                            ? found->value
                            : (char *)memory(name)->bytes + found->offset;
    cr_assert_eq(found->size, size, "%s has another size", name);
    cr_assert_arr_eq(bytes, wanted, size, "%s has other bytes", name);
}

/* A bit for each byte, of at most 64. */
static uint64_t unset_bits(const char *name)
{
    uint64_t bits = 0;
    for (uint64_t i = 0; i < memory(name)->size; i++) {
        bits |= (uint64_t)twin_byte_is_unset(memory(name)->unset, i) << i;
    }
    return bits;
}

Test(cases, every_key_comes_through)
{
    open_case("case/every.json");
    const twin_range *range = &loaded->range;
    cr_assert_str_eq(loaded->kernel, "every");
    cr_assert(loaded->source.unit_count == 2 && loaded->source.units[0].file_count == 2);
    cr_assert(strstr(loaded->source.units[1].options, "-DSTEP=3"));
    cr_assert_eq(range->dims, 3);
    cr_assert_arr_eq(range->global, ((uint64_t[]){4, 6, 2}), sizeof range->global);
    cr_assert_arr_eq(range->local, ((uint64_t[]){2, 3, 1}), sizeof range->local);
    cr_assert_arr_eq(range->offset, ((uint64_t[]){7, 8, 9}), sizeof range->offset);
    cr_assert_eq(loaded->seed, 71);
    cr_assert(loaded->tolerance.relative == 0.5 && loaded->tolerance.absolute == 0.25 &&
              loaded->tolerance.ulps == 4);
    cr_assert(loaded->assumed.lockstep == 8 && loaded->assumed.sub_group_size == 16 &&
              loaded->assumed.address_bits == 64);
    cr_assert(strstr(loaded->suppressions, "data-race variable=fill"));

    const twin_arg_check *fill = &binding.args[arg("fill") - binding.launch.call.args];
    cr_assert(fill->tolerance->absolute == 2 && fill->expected_tolerance->ulps == 2);
    cr_assert(fill->expected_first == 1 && fill->expected_size == sizeof(int32_t));
    cr_assert_eq(*(const int32_t *)fill->expected, -9);
}

Test(cases, every_kind_of_value_gives_its_bytes)
{
    open_case("case/every.json");
    ASSERT_HOLDS("scalar", int32_t, -3);
    ASSERT_HOLDS("top", uint64_t, UINT64_MAX);
    ASSERT_HOLDS("special", float, -INFINITY);
    ASSERT_HOLDS("vector", float, 1, 2, 3, 0);
    ASSERT_HOLDS("spread", int16_t, 127, 127, 127, 127);
    ASSERT_HOLDS("fields", item, {0, 5, {1, 2}});
    ASSERT_HOLDS("bytes", item, {1, 2, {3, 4}});
    ASSERT_HOLDS("file", item, {2, 3, {4, 5}});
    cr_assert_eq(arg("how")->sampler,
                 TWIN_SAMPLER_NORMALIZED | TWIN_SAMPLER_MIRRORED_REPEAT | TWIN_SAMPLER_LINEAR);
}

/* The random values were computed in Python, from the definition in docs/cases.md. */
Test(cases, every_kind_of_buffer_gives_its_bytes)
{
    open_case("case/every.json");
    ASSERT_HOLDS("fill", int32_t, 9, 9, 9);
    ASSERT_HOLDS("random", int16_t, 718, -906, -700, -368);
    ASSERT_HOLDS("range", float, 1, 1.5F, 2);
    ASSERT_HOLDS("structs", item, {7, 10, {0x1.4cc9bcp-1F, 0x1.bc1962p-6F}},
                 {7, 11, {0x1.ff9b56p-1F, 0x1.a0be8cp-2F}});
    ASSERT_HOLDS("zeros", int32_t, 0, 0);
    ASSERT_HOLDS("values", int32_t, 1, 2, 3, 4);
    ASSERT_HOLDS("elements", int32_t, 5, 6, 7, 8);
    ASSERT_HOLDS("npy", float, 1, 2, 3, -4);
    ASSERT_HOLDS("raw", uint8_t, 0, '\r', '\n', 255);
    ASSERT_HOLDS("hex", uint8_t, 1, 0, 255, 255);
    ASSERT_HOLDS("same", int32_t, 2, 3);
    cr_assert_eq(memory("same"), memory("values"));
    ASSERT_HOLDS("part", int32_t, 3);
    cr_assert_eq(memory("part")->size, 12);
    ASSERT_HOLDS("typed", float, 0.5F, 4);
    cr_assert_eq(arg("absent")->memory, TWIN_NO_MEMORY);
    cr_assert_eq(arg("room")->size, 20);
    cr_assert_eq(unset_bits("zeros"), 0);
    cr_assert_eq(unset_bits("unset"), 0xff);
    cr_assert_eq(unset_bits("spans"), 0x46);
    cr_assert_eq(unset_bits("bitmap"), 0xa5);
}

Test(cases, images_keep_their_formats_and_pitches)
{
    open_case("case/every.json");
    const twin_image_layout *picture = &arg("picture")->image, *pitched = &arg("pitched")->image;
    ASSERT_HOLDS("picture", uint8_t, 250, 251, 252, 253);
    cr_assert(picture->width == 2 && picture->height == 1);
    cr_assert(picture->channel_order == 0x10B2 && picture->channel_type == 0x10D2,
              "CL_RG, CL_UNORM_INT8");
    ASSERT_HOLDS("pitched", uint8_t, 1, 0, 2, 0, 3, 0, 4);
    cr_assert(pitched->depth == 2 && pitched->row_pitch == 2 && pitched->slice_pitch == 4);
}

Test(cases, a_saved_launch_has_what_its_program_gave)
{
    int32_t table[300];
    float texels[10 * 8 * 4];
    for (int i = 0; i < (int)TWIN_COUNT(table); i++) {
        table[i] = i * i;
    }
    for (size_t i = 0; i < TWIN_COUNT(texels); i++) {
        texels[i] = (float)i / 4;
    }
    open_case("saved/shade-1.json");
    cr_assert(loaded->range.global[0] == 4 && loaded->range.local[0] == 2);
    expect_bytes("table", table, sizeof table);
    expect_bytes("picture", texels, sizeof texels);
    cr_assert(arg("picture")->image.width == 10 && arg("picture")->image.height == 8);
    ASSERT_HOLDS("half_set", int32_t, 49, 0);
    ASSERT_HOLDS("bias", float, 1, 0.5F);
    cr_assert_eq(unset_bits("out"), 0xffff);
    cr_assert_eq(unset_bits("sparse"), 0xaaaaaaaaaa);
    cr_assert_eq(unset_bits("half_set"), 0xf0);
    cr_assert_eq(arg("how")->sampler, TWIN_SAMPLER_CLAMP | TWIN_SAMPLER_NEAREST);
    cr_assert_eq(arg("room")->size, 12);
}

Test(cases, a_saved_launch_gives_what_its_program_got)
{
    json_t *root = json_load_file("saved/shade-1.json", 0, NULL);
    json_object_set_new(root, "expect",
                        json_pack("{s{s[ffff]s{}}}", "out", "values", 84120.5, 84703.5, 85288.5,
                                  85875.5, "tolerance"));
    cr_assert_eq(json_dump_file(root, "saved/shade-1.json", 0), 0);
    json_decref(root);
    cli_use_no_driver();
    ASSERT_EXITS(CLI_CHECK("--quick", "saved/shade-1.json"), 0);
}

Test(cases, a_later_format_is_refused)
{
    samples_postdate("saved/shade-1.json", JSON_FORMAT);
    TWIN_ASSERT_FAILS(twin_case_load(&loaded, "saved/shade-1.json", NULL), TWIN_ERR_ARGUMENT,
                      "needs a newer cltwin");
}
