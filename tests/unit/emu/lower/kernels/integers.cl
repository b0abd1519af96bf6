#include "check.h"

enum colour { RED, GREEN = 5, BLUE };

BEGIN
    /* Division truncates, and by zero it does not trap. */
    CHECK(I(-7) / I(2) == -3 && I(-7) % I(2) == -1 && I(7) % I(-2) == 1);
    CHECK(I(0xFFFFFFF9u) / I(2u) == 0x7FFFFFFCu && I(0xFFFFFFF9u) % I(10u) == 9);
    CHECK(I(-9000000000L) / I(7) == -1285714285L && I(ULONG_MAX) % I(1000) == 615);
    report[id] = I(1) / zero + I(INT_MIN) / I(-1) + I(INT_MIN) % I(-1);

    /* Shift counts wrap at the width of the promoted left operand. */
    CHECK(I(1) << I(33) == 2 && I(1L) << I(33) == 0x200000000L && I(1L) << I(65) == 2);
    CHECK((uchar)I(1) << I(9) == 512 && I(1) << I(0x100000003L) == 8 && I(1) << I(-1) == INT_MIN);
    CHECK(I(-16) >> I(2) == -4 && I(0xFFFFFFF0u) >> I(2) == 0x3FFFFFFCu);

    /* Promotions and conversions. */
    CHECK((char)I(200) == -56 && (uchar)I(-1) == 255 && (short)I(0x18000) == -32768);
    CHECK((uchar)I(200) + (uchar)I(100) == 300 && ~(uchar)I(1) == -2 && -(ushort)I(1) == -1);
    CHECK(!(I(-1) < I(1u)) && I(-1L) < I(1u) && (long)I(0xFFFFFFFFu) == 4294967295L);
    CHECK((ulong)I(-1) == ULONG_MAX && (int)I(0x100000005L) == 5 && I(UINT_MAX) + 1 == 0);
    CHECK((bool)I(256) == 1 && (bool)F(0.25f) + (bool)I(0x100000000L) == 2 && !zero == 1);
    CHECK((I(3) > 2) + (I(3) >= 4) + (I(3) <= 3) + (I(3) != 3) == 2);
    CHECK((I(12) & 10) == 8 && (I(12) | 10) == 14 && (I(12) ^ 10) == 6 && I(BLUE) == 6);

    /* A compound assignment computes in the wider type, and finds its place once. */
    char c = I(127);
    CHECK(c++ == 127 && c == -128 && --c == 127);
    uchar u = I(200);
    CHECK((u += 100) == 44 && (u /= I(-2)) == 234 && (u >>= 1) == 117 && (u *= 0.5f) == 58);
    bool b = zero;
    b += 2;
    CHECK(b == 1);
    int a[3] = {I(1), 2, 3};
    int i = zero;
    a[i++] += 10;
    a[++i] <<= 2;
    CHECK(i == 2 && a[0] == 11 && a[1] == 2 && a[2] == 12);

    /* Only what the condition chooses is evaluated. */
    int n = zero;
    CHECK(!(zero && ++n) && (I(1) || ++n) && n == 0 && (I(1) && ++n) && (zero || ++n) && n == 2);
    CHECK((zero ? n++ : n--) == 2 && n == 1 && (n += 2, n * 2) == 6 && (I(7) ?: 9) == 7);
    int x = I(5);
    int y = x = x + 1;
    CHECK(x == 6 && y == 6 && sizeof(x++) == 4 && x == 6);

    /* Names that C's libraries have taken. */
    int y0 = I(1), index = I(2), main = I(3), errno = I(4), linux = I(5), memcpy = I(6);
    CHECK(y0 + index + main + errno + linux + memcpy == 21);
END
