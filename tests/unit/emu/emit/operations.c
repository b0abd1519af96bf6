/* The shortcuts that lanes takes for some operands give the bits that plain does, at the edges too.
 */
#include "tests/unit/emu/emit/fixture.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    EDGES = 64,
    ITEMS = EDGES * EDGES,
    RESULTS = 30
};

/* Each work-item takes a pair of values, of which `b` is the same in a whole group. */
static const char source[] =
    "#define F(x) ((x) != (x) ? 1 : as_uint(x))\n"
    "#define D(x) ((x) != (x) ? 1 : as_ulong(x))\n"
    "kernel void k(global ulong *out, global const ulong *edges) {"
    "    ulong a = edges[get_local_id(0)], b = edges[get_group_id(0)];"
    "    uint u = a, v = b; int i = a, j = b;"
    "    float x = as_float(u), y = as_float(v); double p = as_double(a), q = as_double(b);"
    "    ulong results[] = {u / v, u % v, i / j, i % j, i / 1 + i % 1,"
    "        (uint)((ulong)u * v >> 32), (uint)((long)i * j >> 32), (a >> 32) * (b & 0xffffffff),"
    "        as_uint((float)(a + b)), as_uint((float)(long)(a + b)), as_ulong((double)(a + b)),"
    "        as_ulong((double)(long)(a + b)), as_uint((float)(a >> 33)),"
    "        F(fmin(x, y)), F(fmax(x, y)), F(fmin(x, 2.0f)), F(fmax(x, 0.0f)), D(fmax(p, -1.0)),"
    "        D(fmin(p, q)), F(x < y ? x : y), F(x > y ? x : y), D(p < q ? q : p),"
    "        (uchar)x, (char)x, (short)x, (uint)p,"
    "        a / b, a % b, (long)a / (long)b, (long)a % (long)b};"
    "    for (int k = 0; k < 30; k++) out[k * get_global_size(0) + get_global_id(0)] = results[k]; "
    "}";

Test(operations, shortcuts_agree_with_plain)
{
    static uint64_t out[2][RESULTS][ITEMS];
    uint64_t edges[EDGES] = {
        0, 1, 2, 3, 7, 49, 641, 6700417, 0x7fffffff, 0x80000000, 0x80000001, 0xfffffffe, 0xffffffff,
        /* Floats: 2, 127.5, -128.5, 255.5, 40000, the infinities. */
        0x40000000, 0x42ff0000, 0xc3008000, 0x437f8000, 0x471c4000, 0x7f800000, 0xff800000,
        /* Ties and near ties of a conversion, and doubles. */
        UINT64_MAX, UINT64_C(1) << 63, (UINT64_C(1) << 53) + 1, UINT64_C(0x0100000100000000),
        UINT64_C(0x8000008000000000), UINT64_C(0xfeffffff00000000), UINT64_C(0x7ff8000000000000),
        UINT64_C(0xbff0000000000000), UINT64_C(0x41efffffffe00000), UINT64_C(0xffefffffffffffff)};
    for (int i = 30; i < EDGES; i++) {
        edges[i] = (uint64_t)i * UINT64_C(0x9e3779b97f4a7c15) >> (i - 30) * 5 % 60;
    }
    for (int target = 0; target < 2; target++) {
        twin_test_program *program;
        TWIN_ASSERT_OK(twin_test_build(&program, twin_test_targets[target], source, ""));
        TWIN_ASSERT_OK(TWIN_TEST_RUN(program, "k", twin_test_range(ITEMS, EDGES),
                                     TWIN_TEST_ARRAY(out[target]), TWIN_TEST_INPUT(edges)));
        twin_test_destroy(program);
    }
    for (int k = 0; k < RESULTS; k++) {
        for (int i = 0; i < ITEMS; i++) {
            cr_assert_eq(out[1][k][i], out[0][k][i], "result %d of edges %d and %d", k, i % EDGES,
                         i / EDGES);
        }
    }
    cr_expect_eq(out[1][0][6 * EDGES + 12], 6700416, "0xffffffff / 641");
    cr_expect_eq(out[1][8][1 * EDGES + 23], 0x5b800001, "2^56 + 2^32 + 1 rounds up");
}

static uint64_t random_bits(unsigned short seed[3], unsigned count)
{
    return ((uint64_t)jrand48(seed) << 32 ^ (uint32_t)jrand48(seed)) >> (64 - count);
}

/* A vector takes its quick path only if all its divisors are small, so their size changes slowly.
 */
Test(operations, division_of_longs_is_exact_next_to_multiples_of_the_divisor)
{
    enum {
        COUNT = 1 << 16
    };
    static uint64_t a[COUNT], b[COUNT], out[COUNT][4];
    unsigned short seed[3] = {1};
    for (unsigned i = 0; i < COUNT; i++) {
        b[i] = random_bits(seed, i / 64 % 63 + 1) + 1;
        a[i] = random_bits(seed, i % 3 ? 64 : i % 61 + 1);
        a[i] -= i % 2 ? a[i] % b[i] + i / 2 % 3 - 1 + i / 8 % 2 * (b[i] / 2) : 0;
        b[i] = i >= COUNT / 2 && b[i] > 1 ? -b[i] : b[i];
    }
    twin_test_program *program;
    TWIN_ASSERT_OK(twin_test_build(
        &program, twin_test_targets[1],
        "kernel void k(global ulong4 *out, global const ulong *p, global const ulong *q) {"
        "    int i = get_global_id(0); ulong a = p[i], b = q[i];"
        "    out[i] = (ulong4)(a / b, a % b, (long)a / (long)b, (long)a % (long)b); }",
        ""));
    TWIN_ASSERT_OK(TWIN_TEST_RUN(program, "k", twin_test_range(COUNT, 0), TWIN_TEST_ARRAY(out),
                                 TWIN_TEST_INPUT(a), TWIN_TEST_INPUT(b)));
    twin_test_destroy(program);
    for (unsigned i = 0; i < COUNT; i++) {
        const int64_t x = (int64_t)a[i], y = (int64_t)b[i];
        const uint64_t expected[] = {a[i] / b[i], a[i] % b[i], (uint64_t)(x / y),
                                     (uint64_t)(x % y)};
        if (memcmp(out[i], expected, sizeof expected) != 0) {
            cr_assert_fail("%#" PRIx64 " by %#" PRIx64, a[i], b[i]);
        }
    }
}
