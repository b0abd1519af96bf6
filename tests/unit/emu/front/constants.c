/* The values of literals, constant expressions and initialisers. */
#include "emu/front/constant.h"
#include "tests/unit/emu/front/front.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void store(twin_arena *arena, const twin_init_item *item, uint8_t *bytes)
{
    const twin_type *type = item->value->type;
    const size_t size = twin_scalars[type->scalar].size;
    twin_const_value value;
    cr_assert(twin_constant_evaluate(arena, item->value, &value));
    for (size_t i = 0; i < type->count; i++) {
        const uint64_t bits = twin_number_encode(type->scalar, value.components[i]);
        memcpy(bytes + item->offset + i * size, &bits, size);
    }
}

/* The bytes of the variable `x`. */
static void expect_bytes(const char *source, const char *options, const void *wanted, size_t size)
{
    twin_arena arena = {0};
    const twin_profile target = front_target(64);
    const twin_unit *unit = front_parse(&arena, twin_parse_unit, source, options, &target);
    const twin_var *x = unit->statics[0];
    cr_assert_str_eq(x->name, "x");
    cr_assert_eq(twin_type_size(x->type), size, "%s", source);
    uint8_t *bytes = twin_arena_alloc(&arena, size, 1);
    for (size_t i = 0; i < x->init->count; i++) {
        store(&arena, &x->init->items[i], bytes);
    }
    cr_expect_arr_eq(bytes, wanted, size, "%s", source);
    twin_arena_release(&arena);
}

#define EXPECT(source, type, ...)                                                                  \
    expect_bytes(source, "", (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))

Test(constants, braces_may_be_left_out)
{
    EXPECT("constant int x[][2] = {1, 2, {3}, 4};", int, 1, 2, 3, 0, 4, 0);
    EXPECT(
        "constant struct { int a[2]; int2 v; union { int i, j; } u; int z; } x = {1, 2, 3, 4, 5};",
        int, 1, 2, 3, 3, 4, 5);
    EXPECT("constant char x[][3] = {\"a\", {\"bcd\"}, 'e'};", char, 'a', 0, 0, 'b', 'c', 'd', 'e',
           0, 0);
}

Test(constants, filling_goes_on_after_a_designator)
{
    EXPECT("constant struct { int a, b[2], c; } x[] = {[1].b[1] = 1, 2, 3, [0].c = 4};", int, 0, 0,
           0, 4, 0, 0, 1, 2, 3, 0, 0, 0);
    EXPECT("constant struct { int a; struct { int b, c; }; int d; } x = {.c = 1, 2};", int, 0, 0, 1,
           2);
    EXPECT("constant int x[][2] = {[1 ... 2][0] = 7, 8, 9};", int, 0, 0, 7, 0, 7, 8, 9, 0);
}

Test(constants, an_aggregate_given_again_starts_from_zeros)
{
    EXPECT("constant int x[2][2] = {{1, 2}, {3, 4}, [0] = {5}, [1][0] = 6};", int, 5, 0, 6, 4);
}

Test(constants, vectors_follow_their_own_rules)
{
    EXPECT("constant int4 x = (int4)((int2)(1, 2), 3, 4).wzyx > 2;", int, -1, -1, 0, 0);
    EXPECT("constant int2 x = (uint2)(1, 0x80000000) ? 5 : 6;", int, 6, 5);
    EXPECT("constant char2 x = (char2)(1, -128) << 9;", char, 2, 0);
    EXPECT("constant char2 x = (char2)true;", char, -1, -1);
    EXPECT("constant short2 x = (short2)(bool)3;", short, -1, -1);
    EXPECT("constant ushort2 x = as_ushort2(0x12345678);", short, 0x5678, 0x1234);
}

Test(constants, floats_are_rounded_once)
{
    EXPECT("constant float x[] = {1.00000005960464478f, 1.00000005960464478, 0x1p-149f, 1e39f, "
           "0x1000001000000001};",
           uint32_t, 0x3f800001, 0x3f800000, 1, 0x7f800000, 0x5d800001);
    EXPECT("constant float x = as_float(0xff800001);", uint32_t, 0xff800001);
    EXPECT("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
           "constant half x[] = {1.0h, 65519.0h, 65520.0h, 0x1p-25h, 0x1.8p-24h, -0.1h};",
           uint16_t, 0x3c00, 0x7bff, 0x7c00, 0, 2, 0xae66);
}

Test(constants, single_precision_constant_makes_literals_float)
{
    expect_bytes("constant double x = 0.1;", "", &(double){0.1}, 8);
    expect_bytes("constant double x = 0.1;", "-cl-single-precision-constant", &(double){0.1F}, 8);
}

Test(constants, doubles_narrow_as_on_the_host)
{
    unsigned seed = 3;
    for (int i = 0; i < 200000; i++) {
        const double real = ldexp(rand_r(&seed) - RAND_MAX / 2.0, rand_r(&seed) % 320 - 200);
        const twin_number found =
            twin_number_convert(TWIN_SCALAR_DOUBLE, TWIN_SCALAR_FLOAT, (twin_number){.real = real});
        if (found.real != (float)real) {
            cr_assert_fail("%a gives %a", real, found.real);
        }
    }
}

Test(constants, every_half_keeps_its_bits)
{
    for (uint64_t bits = 0; bits <= UINT16_MAX; bits++) {
        if (twin_number_encode(TWIN_SCALAR_HALF, twin_number_decode(TWIN_SCALAR_HALF, bits)) !=
            bits) {
            cr_assert_fail("%#x changed", (unsigned)bits);
        }
    }
}
