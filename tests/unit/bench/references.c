/* The benchmark's kernels at reduced sizes, on plain and lanes, against loops written in C.
 *
 * Most inputs are small whole numbers, so the results are exact however a sum is ordered or fused.
 */
#include "tests/tools/support/harness.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define INT(value) TWIN_TEST_VALUE(int32_t, value)
#define FLOAT(value) TWIN_TEST_VALUE(float, value)

/* A kernel whose first parameter is its only output, which starts as zeros. */
typedef struct trial {
    const char *kernel, *options;
    twin_range range;
    twin_test_arg args[8]; /* from the second on */
    const float *floats;   /* what is expected: these, */
    const uint32_t *words; /* or these */
    size_t count;
    double tolerance; /* absolute */
} trial;

static void run_on(const trial *t, twin_test_target target)
{
    char path[4096];
    snprintf(path, sizeof path, TWIN_SOURCE_DIR "/tests/tools/bench/cases/%s.cl", t->kernel);
    twin_test_program *program;
    TWIN_ASSERT_OK(twin_test_build_file(&program, target, path, t->options ? t->options : ""));
    union {
        float real;
        uint32_t word;
    } *out = calloc(t->count, sizeof *out);
    cr_assert_not_null(out);
    twin_test_arg args[1 + TWIN_COUNT(t->args)] = {twin_test_buffer(out, t->count * sizeof *out)};
    size_t count = 1;
    for (; t->args[count - 1].size > 0; count++) {
        args[count] = t->args[count - 1];
    }
    TWIN_ASSERT_OK(twin_test_launch(program, t->kernel, t->range, args, count));
    for (size_t i = 0; i < t->count; i++) {
        double actual = t->floats ? (double)out[i].real : (double)out[i].word;
        double expected = t->floats ? (double)t->floats[i] : (double)t->words[i];
        if (!(fabs(actual - expected) <= t->tolerance)) {
            cr_assert_fail("%s: element %zu is %.9g, not %.9g", target.name, i, actual, expected);
        }
    }
    free(out);
    twin_test_destroy(program);
}

static void check(const trial *t)
{
    run_on(t, twin_test_targets[0]);
    run_on(t, twin_test_targets[1]);
}

static twin_range plane(uint64_t width, uint64_t height, uint64_t group_width,
                        uint64_t group_height)
{
    return (twin_range){2, {width, height, 1}, {group_width, group_height, 1}, {0}};
}

/* Each test is a process of its own, so each sees the same series. */
static uint32_t next_word(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(state >> 32);
}

static int next_int(int low, int high)
{
    return low + (int)(next_word() % (uint32_t)(high - low + 1));
}

static void fill(float *values, size_t count, int low, int high, float unit)
{
    for (size_t i = 0; i < count; i++) {
        values[i] = (float)next_int(low, high) * unit;
    }
}

static int clamp(int i, int size)
{
    return i < 0 ? 0 : i >= size ? size - 1 : i;
}

Test(bench_cases, conv2d_filters_with_clamped_edges)
{
    enum {
        W = 48,
        H = 32,
        R = 3,
        SIDE = 2 * R + 1
    };
    float in[H][W], taps[SIDE * SIDE], out[H * W] = {0};
    for (int y = 0; y < H; y++) {
        fill(in[y], W, 0, 99, 1);
    }
    fill(taps, TWIN_COUNT(taps), -9, 9, 1);
    for (int i = 0; i < H * W; i++) {
        for (int t = 0; t < SIDE * SIDE; t++) {
            out[i] += taps[t] * in[clamp(i / W + t / SIDE - R, H)][clamp(i % W + t % SIDE - R, W)];
        }
    }
    check(&(trial){"conv2d", .range = plane(W, H, 16, 16),
                   .args = {TWIN_TEST_INPUT(in), TWIN_TEST_INPUT(taps), INT(W), INT(H), INT(R)},
                   .floats = out, .count = TWIN_COUNT(out)});
}

static void check_product(const char *kernel)
{
    enum {
        N = 48
    };
    float a[N * N], b[N * N], c[N * N] = {0};
    fill(a, TWIN_COUNT(a), -99, 99, 1);
    fill(b, TWIN_COUNT(b), -99, 99, 1);
    for (int i = 0; i < N * N; i++) {
        for (int k = 0; k < N; k++) {
            c[i] += a[i / N * N + k] * b[k * N + i % N];
        }
    }
    check(&(trial){kernel, .range = plane(N, N, 16, 16),
                   .args = {TWIN_TEST_INPUT(a), TWIN_TEST_INPUT(b), INT(N)}, .floats = c,
                   .count = TWIN_COUNT(c)});
}

Test(bench_cases, gemm_naive_multiplies_matrices)
{
    check_product("gemm_naive");
}

Test(bench_cases, gemm_tiled_multiplies_matrices)
{
    check_product("gemm_tiled");
}

/* One step of the hash: `a` takes in `b`, and is mixed into `c`. */
static void mix(uint32_t *a, uint32_t b, uint32_t *c, int bits)
{
    *a += b;
    *c = (*c ^ *a) << bits | (*c ^ *a) >> (32 - bits);
}

Test(bench_cases, hash_mixes_its_four_words)
{
    enum {
        N = 512,
        ROUNDS = 32
    };
    uint32_t in[N], out[N];
    for (uint32_t i = 0; i < N; i++) {
        in[i] = next_word();
        uint32_t a = in[i], b = i, c = 0x9e3779b9u, d = 0x7f4a7c15u;
        for (int round = 0; round < ROUNDS; round++) {
            mix(&a, b, &d, 7);
            mix(&b, c, &a, 10);
            mix(&c, d, &b, 13);
            mix(&d, a, &c, 16);
        }
        out[i] = a ^ b ^ c ^ d;
    }
    check(&(trial){"hash", .range = twin_test_range(N, 256),
                   .args = {TWIN_TEST_INPUT(in), INT(ROUNDS)}, .words = out, .count = N});
}

Test(bench_cases, histogram_counts_every_byte)
{
    enum {
        N = 10007
    };
    uint8_t data[N];
    uint32_t bins[256] = {0};
    for (int i = 0; i < N; i++) {
        data[i] = (uint8_t)next_int(0, 255);
        bins[data[i]]++;
    }
    check(&(trial){"histogram", .range = twin_test_range(1024, 256),
                   .args = {TWIN_TEST_INPUT(data), INT(N)}, .words = bins, .count = 256});
}

Test(bench_cases, lattice3d_averages_periodic_neighbours)
{
    enum {
        X = 24,
        Y = 10,
        Z = 8,
        N = X * Y * Z
    };
    static const int sizes[3] = {X, Y, Z}, strides[3] = {1, X, X * Y};
    float in[N], out[N];
    fill(in, N, 0, 99, 1);
    for (int i = 0; i < N; i++) {
        double around = 0;
        for (int axis = 0; axis < 3; axis++) {
            int at = i / strides[axis] % sizes[axis], span = (sizes[axis] - 1) * strides[axis];
            around += in[at == 0 ? i + span : i - strides[axis]];
            around += in[at == sizes[axis] - 1 ? i - span : i + strides[axis]];
        }
        out[i] = (float)(0.4 * in[i] + 0.1 * around);
    }
    check(&(trial){"lattice3d",
                   "-DNX=24u -DNY=10u -DNZ=8u",
                   twin_test_range(N, 64),
                   {TWIN_TEST_INPUT(in)},
                   .floats = out,
                   .count = N,
                   .tolerance = 2e-5});
}

/* The counts are chaotic, so this fuses just where the twin does: a product on the left of a sum
 * within one expression. */
Test(bench_cases, mandelbrot_counts_the_steps_to_escape)
{
    enum {
        W = 64,
        H = 48,
        LIMIT = 256
    };
    uint32_t out[H * W] = {0};
    for (int i = 0; i < H * W; i++) {
        int x = i % W, y = i / W;
        float cr = -2.0f + 3.0f * (float)x / W, ci = -1.25f + 2.5f * (float)y / H, zr = 0, zi = 0;
        for (; out[i] < LIMIT && fmaf(zr, zr, zi * zi) < 4.0f; out[i]++) {
            float next = fmaf(zr, zr, -(zi * zi)) + cr;
            zi = fmaf(2.0f * zr, zi, ci);
            zr = next;
        }
    }
    check(&(trial){"mandelbrot", .range = plane(W, H, 16, 16), .args = {INT(W), INT(H), INT(LIMIT)},
                   .words = out, .count = TWIN_COUNT(out)});
}

Test(bench_cases, moments_loses_no_term)
{
    enum {
        COLUMNS = 8,
        ROWS = 200
    };
    float image[COLUMNS * ROWS], out[4] = {0};
    fill(image, TWIN_COUNT(image), 0, 9, 1);
    for (int i = 0; i < COLUMNS * ROWS; i++) {
        int x = i / ROWS, y = i % ROWS;
        const int weights[4] = {1, x, y, x * y};
        for (int m = 0; m < 4; m++) {
            out[m] += image[i] * (float)weights[m];
        }
    }
    check(&(trial){"moments", .range = twin_test_range((uint64_t)COLUMNS * 128, 128),
                   .args = {TWIN_TEST_INPUT(image), INT(ROWS)}, .floats = out, .count = 4});
}

Test(bench_cases, nbody_sums_softened_attractions)
{
    enum {
        N = 256
    };
    float bodies[4 * N], out[4 * N] = {0};
    fill(bodies, TWIN_COUNT(bodies), 0, 1023, 0x1p-10f);
    for (size_t i = 0; i < N; i++) {
        double pull[3] = {0};
        for (size_t j = 0; j < N; j++) {
            double d[3], square = 0.01f;
            for (size_t k = 0; k < 3; k++) {
                d[k] = bodies[4 * j + k] - bodies[4 * i + k];
                square += d[k] * d[k];
            }
            for (size_t k = 0; k < 3; k++) {
                pull[k] += d[k] * bodies[4 * j + 3] * pow(square, -1.5);
                out[4 * i + k] = (float)pull[k];
            }
        }
    }
    /* Sums reach some hundreds, and the smallest terms that matter are near 0.1. */
    check(
        &(trial){"nbody", .range = twin_test_range(N, 128),
                 .args = {TWIN_TEST_INPUT(bodies), twin_test_local(sizeof(float[128][4])), INT(N)},
                 .floats = out, .count = TWIN_COUNT(out), .tolerance = 1e-3});
}

static double normal_cdf(double x)
{
    return (1 + erf(x / sqrt(2))) / 2;
}

Test(bench_cases, options_follows_black_and_scholes)
{
    enum {
        N = 512
    };
    const double rate = 0.02f, volatility = 0.3f;
    float spot[N], strike[N], years[N], call[N];
    fill(spot, N, 500, 3000, 0.01f);
    fill(strike, N, 100, 10000, 0.01f);
    fill(years, N, 25, 1000, 0.01f);
    for (int i = 0; i < N; i++) {
        double present = strike[i] * exp(-rate * years[i]),
               spread = volatility * sqrt((double)years[i]);
        double middle = log(spot[i] / present) / spread;
        call[i] = (float)(spot[i] * normal_cdf(middle + spread / 2) -
                          present * normal_cdf(middle - spread / 2));
    }
    check(&(trial){"options", .range = twin_test_range(N, 256),
                   .args = {TWIN_TEST_INPUT(spot), TWIN_TEST_INPUT(strike), TWIN_TEST_INPUT(years),
                            FLOAT((float)rate), FLOAT((float)volatility)},
                   .floats = call, .count = N, .tolerance = 2e-5});
}

Test(bench_cases, reduce_sums_each_group)
{
    enum {
        GROUPS = 5,
        N = GROUPS * 256
    };
    float in[N], sums[GROUPS] = {0};
    fill(in, N, -999, 999, 1);
    for (int i = 0; i < N; i++) {
        sums[i / 256] += in[i];
    }
    check(&(trial){"reduce", .range = twin_test_range(N, 256),
                   .args = {TWIN_TEST_INPUT(in), twin_test_local(sizeof(float[256]))},
                   .floats = sums, .count = GROUPS});
}

Test(bench_cases, saxpy_stops_at_its_count)
{
    enum {
        N = 1024,
        USED = 1003
    };
    float x[N], y[N], out[N] = {0};
    fill(x, N, 1, 999, 1);
    fill(y, N, 1, 999, 1);
    for (int i = 0; i < USED; i++) {
        out[i] = 2.5f * x[i] + y[i];
    }
    check(&(trial){"saxpy", .range = twin_test_range(N, 256),
                   .args = {TWIN_TEST_INPUT(x), TWIN_TEST_INPUT(y), FLOAT(2.5f), INT(USED)},
                   .floats = out, .count = N});
}

Test(bench_cases, scan_sums_prefixes_within_each_group)
{
    enum {
        N = 3 * 256
    };
    uint32_t in[N], out[N];
    for (int i = 0; i < N; i++) {
        in[i] = next_word();
        out[i] = in[i] + (i % 256 ? out[i - 1] : 0);
    }
    check(&(trial){"scan", .range = twin_test_range(N, 256),
                   .args = {TWIN_TEST_INPUT(in), twin_test_local(sizeof(uint32_t[256]))},
                   .words = out, .count = N});
}

Test(bench_cases, spmv_takes_rows_of_uneven_length)
{
    enum {
        ROWS = 192,
        LONGEST = 24
    };
    float values[LONGEST * ROWS], x[ROWS], y[ROWS] = {0};
    int32_t columns[LONGEST * ROWS], lengths[ROWS];
    fill(values, TWIN_COUNT(values), -99, 99, 1);
    fill(x, ROWS, -99, 99, 1);
    for (int row = 0; row < ROWS; row++) {
        lengths[row] = next_int(0, LONGEST);
    }
    for (int i = 0; i < LONGEST * ROWS; i++) {
        bool used = i / ROWS < lengths[i % ROWS];
        columns[i] = used ? next_int(0, ROWS - 1) : INT32_MAX; /* following it would fault */
        y[i % ROWS] += used ? values[i] * x[columns[i]] : 0;
    }
    check(&(trial){"spmv", .range = twin_test_range(ROWS, 64),
                   .args = {TWIN_TEST_INPUT(values), TWIN_TEST_INPUT(columns),
                            TWIN_TEST_INPUT(lengths), TWIN_TEST_INPUT(x), INT(ROWS)},
                   .floats = y, .count = ROWS});
}

Test(bench_cases, stencil_leaves_the_border_alone)
{
    enum {
        W = 64,
        H = 24
    };
    float in[H * W], out[H * W] = {0};
    fill(in, TWIN_COUNT(in), 1, 999, 1);
    for (int y = 1; y < H - 1; y++) {
        for (int i = y * W + 1; i < y * W + W - 1; i++) {
            out[i] = (in[i - W] + in[i - 1] + in[i] + in[i + 1] + in[i + W]) * 0.2f;
        }
    }
    check(&(trial){"stencil", .range = plane(W, H, 32, 8),
                   .args = {TWIN_TEST_INPUT(in), INT(W), INT(H)}, .floats = out,
                   .count = TWIN_COUNT(out)});
}

Test(bench_cases, transpose_swaps_rows_and_columns)
{
    enum {
        N = 48
    };
    float in[N * N], out[N * N];
    for (int i = 0; i < N * N; i++) {
        in[i] = (float)i;
        out[i % N * N + i / N] = (float)i;
    }
    check(&(trial){"transpose", .range = plane(N, N, 16, 16), .args = {TWIN_TEST_INPUT(in), INT(N)},
                   .floats = out, .count = TWIN_COUNT(out)});
}
