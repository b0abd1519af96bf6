/* Addressing and filtering in each kind of image, against a model that unfolds the image without
 * end, and against PoCL. */
#include "tests/unit/emu/builtins/memory/programs.h"

#include "core/image.h"

#include <CL/cl.h>
#include <math.h>
#include <string.h>

/* Rows and slices are padded. The depth is also the number of layers. */
enum {
    WIDTH = 5,
    HEIGHT = 4,
    DEPTH = 3,
    ROW = 7,
    SLICE = 30,
    TEXELS = DEPTH * SLICE
};
enum {
    KINDS = 5,
    POINTS = 200,
    ADDRESS_MODE = 0xe
};

static const struct kind {
    twin_image_kind kind;
    int axes;
    bool is_array;
} kinds[KINDS] = {{TWIN_IMAGE_1D, 1, false},
                  {TWIN_IMAGE_1D_ARRAY, 1, true},
                  {TWIN_IMAGE_2D, 2, false},
                  {TWIN_IMAGE_2D_ARRAY, 2, true},
                  {TWIN_IMAGE_3D, 3, false}};

static const int sizes[3] = {WIDTH, HEIGHT, DEPTH}, pitches[3] = {1, ROW, SLICE};

static float texel(int index)
{
    return (float)(index * 29 % 97 + 1);
}

static twin_test_arg image(struct kind kind, float texels[TEXELS])
{
    twin_image_layout layout = {.kind = kind.kind,
                                .channel_order = CL_R,
                                .channel_type = CL_FLOAT,
                                .width = WIDTH,
                                .height = kind.axes > 1 ? HEIGHT : 1,
                                .depth = kind.axes > 2 ? DEPTH : 1,
                                .layers = kind.is_array ? DEPTH : 1,
                                .row_pitch = ROW * sizeof(float),
                                .slice_pitch = SLICE * sizeof(float)};
    uint64_t size;
    TWIN_ASSERT_OK(twin_image_layout_check(&layout, &size));
    for (int i = 0; i < TEXELS; i++) {
        texels[i] = texel(i);
    }
    return twin_test_image(texels, size, layout);
}

/* The texel that stands at `i` of the unfolded axis, or -1 for the border. */
static int unfold(int i, int size, uint32_t sampler)
{
    int turn = (i % (2 * size) + 2 * size) % (2 * size);
    switch (sampler & ADDRESS_MODE) {
    case TWIN_SAMPLER_REPEAT:
        return turn % size;
    case TWIN_SAMPLER_MIRRORED_REPEAT:
        return turn < size ? turn : 2 * size - 1 - turn;
    case TWIN_SAMPLER_CLAMP:
        return i >= 0 && i < size ? i : -1;
    default:
        return (int)fmin(fmax(i, 0), size - 1);
    }
}

/* Interpolates along the last of `axes` axes, between samples of the others. */
static double model(int first, int axes, const float at[4], uint32_t sampler)
{
    if (axes == 0) {
        return texel(first);
    }
    int axis = axes - 1;
    bool linear = sampler & TWIN_SAMPLER_LINEAR;
    double u = at[axis] * (sampler & TWIN_SAMPLER_NORMALIZED ? sizes[axis] : 1.0) - 0.5 * linear;
    double far = linear ? u - floor(u) : 0, sum = 0;
    for (int side = 0; side < 2; side++) {
        int i = unfold((int)floor(u) + side, sizes[axis], sampler);
        if (i >= 0) {
            sum += (side ? far : 1 - far) * model(first + i * pitches[axis], axis, at, sampler);
        }
    }
    return sum;
}

/* Up to twice the image's size outside it, and never on a texel's edge. */
static void choose_points(float points[POINTS][4], uint32_t sampler, bool any_layer)
{
    uint32_t state = 1;
    for (int i = 0; i < POINTS; i++) {
        for (int axis = 0; axis < 3; axis++) {
            state = state * 1664525 + 1013904223;
            int sizes_out = i % 3, steps = 8 * sizes[axis] * (1 + 2 * sizes_out);
            int step = (int)(state >> 8) % steps - 8 * sizes[axis] * sizes_out;
            float scale = sampler & TWIN_SAMPLER_NORMALIZED ? (float)sizes[axis] : 1.0f;
            points[i][axis] = ((float)step + 0.5f) / 8 / scale;
        }
        points[i][3] = any_layer ? (float)(i % 19) / 4 - 1 : (float)(i % 2 * (DEPTH - 1));
    }
}

static void sample(twin_test_program *program, float points[POINTS][4], uint32_t sampler,
                   float out[POINTS][KINDS])
{
    float texels[TEXELS];
    twin_test_arg args[3 + KINDS] = {twin_test_buffer(out, sizeof out[0] * POINTS),
                                     twin_test_input(points, sizeof points[0] * POINTS),
                                     twin_test_sampler(sampler)};
    for (int k = 0; k < KINDS; k++) {
        args[3 + k] = image(kinds[k], texels);
    }
    TWIN_ASSERT_OK(
        twin_test_launch(program, "sample", twin_test_range(POINTS, 20), args, TWIN_COUNT(args)));
}

static void check_sampler(twin_test_program *program, const char *name, uint32_t sampler,
                          bool any_layer)
{
    float points[POINTS][4], out[POINTS][KINDS] = {0};
    choose_points(points, sampler, any_layer);
    sample(program, points, sampler, out);
    for (int k = 0; k < KINDS; k++) {
        int wrong = 0;
        for (int i = 0; i < POINTS; i++) {
            int layer = (int)fminf(fmaxf(rintf(points[i][3]), 0), DEPTH - 1);
            double expected =
                model(kinds[k].is_array ? layer * SLICE : 0, kinds[k].axes, points[i], sampler);
            wrong += !(fabs(out[i][k] - expected) <= 1e-3);
        }
        cr_expect_eq(wrong, 0, "%s: %d wrong from %s with sampler 0x%x", name, wrong,
                     twin_image_kind_name(kinds[k].kind), sampler);
    }
}

static void check_samplers(twin_test_program *program, const char *name, bool any_layer)
{
    static const uint32_t addressings[] = {
        TWIN_SAMPLER_CLAMP_TO_EDGE,
        TWIN_SAMPLER_CLAMP,
        TWIN_SAMPLER_NORMALIZED | TWIN_SAMPLER_CLAMP_TO_EDGE,
        TWIN_SAMPLER_NORMALIZED | TWIN_SAMPLER_CLAMP,
        TWIN_SAMPLER_NORMALIZED | TWIN_SAMPLER_REPEAT,
        TWIN_SAMPLER_NORMALIZED | TWIN_SAMPLER_MIRRORED_REPEAT,
    };
    for (size_t i = 0; i < TWIN_COUNT(addressings); i++) {
        check_sampler(program, name, addressings[i] | TWIN_SAMPLER_NEAREST, any_layer);
        check_sampler(program, name, addressings[i] | TWIN_SAMPLER_LINEAR, any_layer);
    }
}

/* Whatever these give, it is made of the image's own texels. */
static void check_wild_coordinates(twin_test_program *program)
{
    static const float wild[] = {NAN, INFINITY, -INFINITY, 3e9f, -3e9f, 0x1p31f, -1e-30f};
    float points[POINTS][4], out[POINTS][KINDS];
    for (size_t i = 0; i < (size_t)4 * POINTS; i++) {
        points[i / 4][i % 4] = wild[(i + i / 28) % TWIN_COUNT(wild)];
    }
    for (uint32_t sampler = 0; sampler <= (TWIN_SAMPLER_MIRRORED_REPEAT | 1); sampler++) {
        memset(out, 0, sizeof out);
        sample(program, points, sampler | TWIN_SAMPLER_LINEAR, out);
        sample(program, points, sampler | TWIN_SAMPLER_NEAREST, out);
        float least = (sampler & ADDRESS_MODE) == TWIN_SAMPLER_CLAMP ? 0 : 1;
        int strays = 0;
        for (int i = 0; i < POINTS * KINDS; i++) {
            strays += !(out[i / KINDS][i % KINDS] >= least && out[i / KINDS][i % KINDS] <= 97);
        }
        cr_assert_eq(strays, 0, "sampler 0x%x", sampler);
    }
}

Test(sampling, follows_the_model_in_every_mode_and_never_leaves_the_image)
{
    for (const twin_test_target *target = both_emitters; target < both_emitters + 2; target++) {
        twin_test_program *program = program_build(*target, PROGRAM_PATH("sampling.cl"), "");
        check_samplers(program, target->name, true);
        check_wild_coordinates(program);
        twin_test_destroy(program);
    }
}

/* On the first and last layers only: PoCL 3.1 scales a layer like a normalized coordinate. */
Test(sampling, on_pocl_follows_the_same_model)
{
    twin_test_program *program =
        program_build_for_pocl(PROGRAM_PATH("sampling.cl"), "-cl-std=CL1.2");
    check_samplers(program, "PoCL", false);
    twin_test_destroy(program);
}

Test(writing, reaches_every_texel_of_each_kind_and_nothing_else)
{
    const struct kind written[4] = {{TWIN_IMAGE_1D_BUFFER, 1, false}, kinds[1], kinds[3], kinds[4]};
    const int32_t expected[11] = {5, 4, 3, 0, 5, 4, 3, 3, 5, 12, 1};
    const twin_range range = {3, {WIDTH + 3, HEIGHT + 2, DEPTH + 2}, {4, 2, 1}, {0}};
    for (const twin_test_target *target = both_emitters; target < both_emitters + 2; target++) {
        float texels[4][TEXELS];
        int32_t queries[11] = {0};
        twin_test_program *program =
            program_build(*target, PROGRAM_PATH("sampling.cl"), "-cl-std=CL3.0");
        TWIN_ASSERT_OK(TWIN_TEST_RUN(program, "update", range, TWIN_TEST_ARRAY(queries),
                                     image(written[0], texels[0]), image(written[1], texels[1]),
                                     image(written[2], texels[2]), image(written[3], texels[3])));
        cr_assert_arr_eq(queries, expected, sizeof queries, "%s", target->name);
        for (int k = 0; k < 4; k++) {
            int rows = written[k].axes > 1 ? HEIGHT : 1, slices = k > 0 ? DEPTH : 1;
            for (int i = 0; i < TEXELS; i++) {
                bool inside =
                    i / SLICE < slices && i % SLICE / ROW < rows && i % SLICE % ROW < WIDTH;
                cr_assert_eq(texels[k][i], texel(i) + (inside ? 1000.0f : 0.0f), "%s: %d of %s",
                             target->name, i, twin_image_kind_name(written[k].kind));
            }
        }
        twin_test_destroy(program);
    }
}
