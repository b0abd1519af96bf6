#include "check.h"

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

/* The square of A is B + 2^-24, which float rounds to B. */
#define A 0x1.001p0f
#define B 0x1.002p0f
#define LOST (FUSES * 0x1p-24f)

constant float in_memory = A;

float unfused(float a, float b)
{
#pragma OPENCL FP_CONTRACT OFF
    return a * a - b;
}

BEGIN
    float a = F(A), b = F(B), minus_b = F(-B);

    /* A product fuses with the sum that it is an operand of. */
    CHECK(a * a - b == LOST && b - a * a == -LOST);
    CHECK(a * a + minus_b == LOST && minus_b + (a * a) == LOST);
    CHECK((float)(a * a) - b == LOST && (zero++, a * a) - b == LOST && zero-- == 1);
    float sum = minus_b, rest = b;
    sum += a * a;
    rest -= a * a;
    CHECK(sum == LOST && rest == -LOST);
    float2 pair = (float2)(a, 2.0f) * (float2)(a, 3.0f) - b;
    CHECK(pair.x == LOST && pair.y == 6.0f - B && ((float2)((float2)(a) * a) - b).y == LOST);
    CHECK(D(0x1.0000002p0) * D(0x1.0000002p0) - D(0x1.0000004p0) == FUSES * 0x1p-54);

    /* Of two products it is the left one. */
    float other = F(A);
    CHECK(a * a - other * other == LOST && a * minus_b * 0.0f + a * a == B);

    /* These are rounded first. */
    float square = a * a;
    const float named = A;
    CHECK(square - b == 0.0f && unfused(a, b) == 0.0f && (square = a * a) - b == 0.0f);
    CHECK(A * A - b == 0.0f && named * named - b == 0.0f && -(a * a) + b == 0.0f);
    CHECK(a * a - (double)b == 0.0 && (a * a - (float2)(b)).y == 0.0f);
    CHECK(in_memory * in_memory - b == 0.0f && b - in_memory * in_memory == 0.0f);

    /* A variable in constant memory is no constant expression, so this sum is still fused. */
    float known = in_memory * in_memory - B;
    CHECK(known == LOST);

    /* Conversions. */
    CHECK((int)F(-2.9f) == -2 && (uint)F(4e9f) == 4000000000u && (char)F(-100.5f) == -100);
    CHECK((ulong)D(1.8e19) == 18000000000000000000UL && (long)F(-0x1p40f) == -0x10000000000L);
    CHECK((float)I(16777217) == 16777216.0f && (float)I(16777219) == 16777220.0f);
    CHECK((float)I(UINT_MAX) == 0x1p32f && (double)I(ULONG_MAX) == 0x1p64 && (float)(char)I(255) == -1);
    CHECK((float)D(0.1) == 0.1f && (double)F(0.1f) == 0x1.99999ap-4 && (float)(I(1) > 0) == 1.0f);

    /* Special values. */
    float nan = F(NAN);
    CHECK(nan != nan && !(nan == nan) && !(nan < 1) && !(nan >= 1) && (bool)nan && !!nan);
    CHECK(as_uint(-F(0.0f)) == 0x80000000u && !F(-0.0f) && F(1.0f) / F(-0.0f) == -INFINITY);
    CHECK(as_uint(F(0.0f) * F(1.0f) - F(0.0f)) == 0 && F(0x1p-126f) / 4 == 0x1p-128f);
    CHECK(F(1.0f) / F(3.0f) == 0x1.555556p-2f && a++ == A && a == A + 1);

#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    /* Each operation on half is rounded to half. */
    half big = (half)I(2048), one = (half)F(1.0f);
    CHECK(big + one + one == 2048 && big + (one + one) == 2050 && as_ushort(-one) == 0xBC00);
    CHECK(as_ushort(one / 3) == 0x3555 && (int)big == 2048 && big > one && big * 32 == INFINITY);
    CHECK(as_ushort((half)D(1.0 + 0x1p-11 + 0x1p-40)) == 0x3C01);
#endif
END
