#include "check.h"

int4 twice(int4 v)
{
    v += v;
    return v;
}

BEGIN
    int4 v = (int4)(I(1), 2, (int2)(3, I(4)));
    CHECK(SAME4(v, 1, 2, 3, 4) && SAME4(v.wzyx, 4, 3, 2, 1) && SAME3(v.xxz, 1, 1, 3));
    CHECK(SAME2(v.hi, 3, 4) && SAME2(v.odd, 2, 4) && v.even.y == 3 && v.s32.lo == 4);
    CHECK(SAME2(twice(v).zw, 6, 8) && v.w == 4 && SAME4((int4)(I(7)), 7, 7, 7, 7));

    /* The whole right side is read before any component is written. */
    v.xy = v.yx;
    v.zw += v.wz;
    v.lo.x++;
    CHECK(SAME4(v, 3, 1, 7, 7));
    int16 wide = (int16)(v, -v, v * 2, 10 - v);
    wide.sf0 = wide.s4a;
    CHECK(wide.sF == -3 && wide.s0 == 14 && wide.hi.hi.x == 7 && wide.odd.s2 == -1);

    /* Truth is -1, and a condition is its components' top bits. */
    int4 w = (int4)(I(3), 0, -1, 9);
    CHECK(SAME4(v == w, -1, 0, 0, 0) && SAME4(v < w, 0, 0, 0, -1) && SAME4(!w, 0, -1, 0, 0));
    CHECK(SAME4(v && w, -1, 0, -1, -1) && SAME4(w || zero, -1, 0, -1, -1));
    CHECK(SAME4(w ? v : -v, -3, -1, 7, -7) && SAME4(v > w ? 1 : (int4)(2), 2, 1, 1, 2));
    CHECK(SAME2((uint2)(I(0x80000000u), 1) ? (uint2)(5) : (uint2)(6), 5, 6));
    long2 order = (double2)(D(1), 2) < (double2)(1.5);
    CHECK(SAME2(order, -1, 0) && SAME2((uchar2)((uchar)I(200), 1) > (uchar)100, -1, 0));

    /* Components are not promoted. */
    uchar2 small = (uchar2)((uchar)I(200), 1);
    CHECK(SAME2(small + small, 144, 2) && SAME2(small << (uchar)I(9), 144, 2));
    CHECK(SAME2(as_char2(small) >> 2, -14, 0) && SAME2(~small, 55, 254) && SAME2(-small, 56, 255));

    /* Subscripts, of variables, values and memory. */
    int at = id % 4;
    int4 tens = (int4)(0, 10, 20, I(30));
    CHECK(tens[at] == 10 * at && (tens + 1)[at] == 10 * at + 1 && tens.wzyx[at] == 30 - 10 * at);
    tens[at] += 5;
    CHECK(tens.x + tens.y + tens.z + tens.w == 65 && tens[at] == 10 * at + 5);
    int4 stored[2] = {(int4)(1, 2, 3, 4), (int4)(I(5), 6, 7, 8)};
    stored[I(1)][at] = 0;
    stored[zero].wy = (int2)(40, 20);
    CHECK(stored[1][at] == 0 && stored[1][at ^ 1] == 5 + (at ^ 1) && SAME4(stored[0], 1, 20, 3, 40));

    /* A 3-vector takes the room of four. */
    int3 triples[2] = {(int3)(1, 2, 3), (int3)(4, 5, I(6))};
    CHECK(sizeof triples == 32 && ((int *)triples)[I(4)] == 4 && SAME3(triples[I(1)], 4, 5, 6));
    int3 t = triples[zero];
    t.hi = (int2)(8, 9);
    CHECK(SAME3(t, 1, 2, 8) && t.hi.x == 8 && vec_step(t) == 4);

    /* Reinterpreting is little-endian. */
    CHECK(SAME4(as_uchar4(I(0x04030201)), 1, 2, 3, 4) && as_uint(as_char4(I(0x80FF7F01u))) == 0x80FF7F01u);
    CHECK(as_long((float2)(F(1), -2)) == (long)0xC00000003F800000UL);
    CHECK(SAME4(as_ushort4(D(1)), 0, 0, 0, 0x3FF0) && SAME3(as_int3(v), 3, 1, 7));
    CHECK(SAME3(as_int4(t), 1, 2, 8) && SAME3(as_float3((int3)(I(0x3F800000))), 1, 1, 1));
END
