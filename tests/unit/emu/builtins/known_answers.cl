/* Answers worked out by hand. `failed` gets the line of the last CHECK that fails, or -1.
 * `zero` is 0, and keeps the translator from working out an argument. */
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define CHECK(holds) line = (holds) ? line : __LINE__
#define CHECK_ALL(got, wanted) CHECK(all((got) == (wanted)))
#define BEGIN(name)                                                                                \
    kernel void name(global int *failed, global float *spare)                                      \
    {                                                                                              \
        int zero = failed[get_global_id(0)], line = -1;                                            \
        float one = zero + 1, inf = one / zero, invalid = inf - inf;
#define END                                                                                        \
    failed[get_global_id(0)] = line;                                                               \
    }

constant float limits[] = {INFINITY, -INFINITY, NAN, HUGE_VALF, MAXFLOAT, M_PI_F};

BEGIN(floating)
    CHECK(isinf(limits[zero]) && limits[zero + 1] < 0 && isnan(limits[zero + 2]));
    CHECK(limits[zero + 3] == inf && as_uint(limits[zero + 5]) == 0x40490fdb);

    CHECK_ALL(clamp((float3)(-one, 0.5f, invalid), 0.0f, one), (float3)(0, 0.5f, 0));
    CHECK_ALL(max((float2)(one, 3), 2.0f), (float2)(2, 3));
    CHECK_ALL(min((double2)(one, inf), 2.0), (double2)(1, 2));
    CHECK_ALL(fmin((half2)(one, invalid), (half)2), (half2)(1, 2));
    CHECK_ALL(mix((float2)(2, 4), (float2)(6, 0), 0.25f * one), (float2)(3, 3));
    CHECK(mix(2.0f, 6.0f, 2 * one) == 10);
    CHECK_ALL(step(one, (float3)(0, 1, 2)), (float3)(0, 1, 1));
    CHECK_ALL(smoothstep(one, 5.0f, (float4)(0, 2, 3, 9)), (float4)(0, 0.15625f, 0.5f, 1));
    CHECK_ALL(as_uint4(sign((float4)(-3 * one, -0.0f, invalid, inf))),
              as_uint4((float4)(-1, -0.0f, 0, 1)));
    CHECK(mad(one + 1, 3.0f, 4.0f) == 10 && mad((half)one, (half)3, (half)4) == 7);
    CHECK(as_uint(copysign(0.0f, -one)) == 0x80000000 && copysign((half)2, (half)-one) == -2);

    CHECK(dot((float4)(one, 2, 3, 4), (float4)(5, 6, 7, 8)) == 70 && dot(3 * one, 2.0f) == 6);
    CHECK_ALL(cross((float4)(one, 2, 3, 9), (float4)(4, 5, 6, 9)), (float4)(-3, 6, -3, 0));
    CHECK(length((float2)(0x3p100f * one, 0x4p100f)) == 0x5p100f);
    CHECK(length((double2)(0x3p-1060 * one, 0x4p-1060)) == 0x5p-1060);
    CHECK_ALL(normalize((float3)(-inf, 7, 0)), (float3)(-1, 0, 0));
    CHECK_ALL(fast_normalize((float2)(zero, 0)), (float2)(0));
    CHECK_ALL(fast_normalize((float2)(zero, -4)), (float2)(0, -1));
    CHECK(fast_distance((float2)(one, 1), (float2)(4, 5)) == 5);

    CHECK_ALL(as_uint4(nextafter((float4)(one, -0.0f, inf, -one), (float4)(2, 1, 0, 0))),
              (uint4)(0x3f800001, 1, 0x7f7fffff, 0xbf7fffff));
    CHECK(nextafter((double)one, 0.0) == 1 - 0x1p-53 && isnan(nextafter(one, invalid)));
    CHECK(as_ushort(nextafter((half)zero, (half)-1)) == 0x8001);
    CHECK(as_uint(nan((uint)zero + 5)) == 0x7fc00005 && isnan(nan((ulong)zero)));
    CHECK_ALL(ilogb((float3)(zero, invalid, inf)), (int3)(FP_ILOGB0, FP_ILOGBNAN, INT_MAX));
    CHECK_ALL(ldexp((float2)(one, 3), 4), (float2)(16, 48));
    CHECK(exp((float)zero) == 1 && atan2pi(inf, -inf) == 0.75f && atanpi((double)inf) == 0.5);

    float2 whole;
    int2 count;
    global float *own = spare + get_global_id(0);
    CHECK_ALL(fract((float2)(-1.25f * one, -0x1p-40f), &whole), (float2)(0.75f, 0x1.fffffep-1f));
    CHECK_ALL(whole, (float2)(-2, -1));
    double wide;
    half narrow;
    CHECK(fract(-0x1p-60 * one, &wide) == 1 - 0x1p-53 && wide == -1);
    CHECK(fract((half)(-0x1p-14f * one), &narrow) == 1 - 0x1p-11f && narrow == -1);
    CHECK(modf(-2.5f * one, own) == -0.5f && *own == -2);
    CHECK_ALL(remquo((float2)(7 * one, -5), (float2)(2), &count), (float2)(-1, -1));
    CHECK_ALL(count, (int2)(4, -2));
    CHECK_ALL(frexp((float2)(12 * one, 0x1p-149f), &count), (float2)(0.75f, 0.5f));
    CHECK_ALL(count, (int2)(4, -148));
END

BEGIN(relational)
    float4 kinds = (float4)(one, 0x1p-140f, -inf, invalid);
    CHECK_ALL(isfinite(kinds), (int4)(-1, -1, 0, 0));
    CHECK_ALL(isinf(kinds), (int4)(0, 0, -1, 0));
    CHECK_ALL(isnan(kinds), (int4)(0, 0, 0, -1));
    CHECK_ALL(isnormal(kinds), (int4)(-1, 0, 0, 0));
    CHECK_ALL(isnormal(convert_double4(kinds)), (long4)(-1, -1, 0, 0));
    CHECK_ALL(isnormal((half2)(0x1p-14f * one, 0x1p-15f)), (short2)(-1, 0));
    CHECK_ALL(signbit((float2)(-0.0f, one)), (int2)(-1, 0));
    CHECK(isnan(invalid) == 1 && isinf((double)inf) == 1 && signbit((half)-one) == 1);

    float4 left = (float4)(zero, 1, 2, invalid), right = one;
    CHECK_ALL(isequal(left, right), (int4)(0, -1, 0, 0));
    CHECK_ALL(isnotequal(left, right), (int4)(-1, 0, -1, -1));
    CHECK_ALL(isless(left, right), (int4)(-1, 0, 0, 0));
    CHECK_ALL(islessequal(left, right), (int4)(-1, -1, 0, 0));
    CHECK_ALL(isgreater(left, right), (int4)(0, 0, -1, 0));
    CHECK_ALL(isgreaterequal(left, right), (int4)(0, -1, -1, 0));
    CHECK_ALL(islessgreater(left, right), (int4)(-1, 0, -1, 0));
    CHECK_ALL(isordered(left, right), (int4)(-1, -1, -1, 0));
    CHECK_ALL(isunordered(left, right), (int4)(0, 0, 0, -1));

    CHECK(any((char3)(zero, 1, -1)) == 1 && any((int2)(zero, 1)) == 0 && any(zero + 1) == 0);
    CHECK(all((long2)(zero - 1, -2)) == 1 && all((short3)(-1, -1, zero)) == 0);
    CHECK(select(3.0f, 4.0f, zero + 1) == 4 && select(3.0, 4.0, (ulong)zero) == 3);
    CHECK_ALL(select((float2)(3), (float2)(4), (uint2)(zero + 1, 0x80000000)), (float2)(3, 4));
    CHECK(bitselect(2 * one, -1.0f, -0.0f) == -2);
END

BEGIN(integer)
    CHECK(upsample((char)(zero - 1), (uchar)2) == -254);
    CHECK_ALL(upsample((uint2)(zero + 1, 0), (uint2)(2, 3)), (ulong2)(0x100000002, 3));
    CHECK(mul24(zero - 3, 0x7fffff) == -0x17ffffd && mad24(zero + 2U, 3U, 4U) == 10);
    CHECK_ALL(clamp((int3)(zero - 5, 1, 9), 0, 4), (int3)(0, 1, 4));
    CHECK_ALL(abs((char2)(zero - 128, 5)), (uchar2)(128, 5));

    CHECK(dot((char4)(zero - 1, 2, 3, 4), (uchar4)(255, 1, 1, 1)) == -246);
    CHECK(dot_4x8packed_uu_uint(zero + 0xff020304U, 0x02010101U) == 519);
    CHECK(dot_4x8packed_ss_int(zero + 0xff020304U, 0x02010101U) == 7);
    CHECK(dot_acc_sat_4x8packed_us_int(zero + 0xffU, 0x80U, INT_MIN + 5) == INT_MIN);

    float4 low = (float4)(one, 2, 3, 4), high = low + 4;
    CHECK_ALL(shuffle(low, (uint2)(zero + 3, 5)), (float2)(4, 2));
    CHECK_ALL(shuffle2(low, high, (uint4)(zero + 7, 0, 12, 9)), (float4)(8, 1, 5, 2));

    CHECK_ALL(convert_uchar4_sat_rte((float4)(-one, 2.5f, 300, invalid)), (uchar4)(0, 2, 255, 0));
    CHECK_ALL(convert_int3_rtn((float3)(-0.5f * one, 0.5f, 2)), (int3)(-1, 0, 2));
    CHECK_ALL(convert_float2_rtp((int2)(zero + 0x1000001, -0x1000001)),
              (float2)(0x1000002, -0x1000000));

    CHECK(__builtin_expect(zero + 2, 0) == 2 && __builtin_abs(zero - 2) == 2);
    CHECK(__builtin_clz(zero + 1) == 31 && __builtin_clzl(zero + 1) == 63);
    CHECK(__builtin_ctz(zero + 8) == 3 && __builtin_ffs(zero + 8) == 4 && !__builtin_ffs(zero));
    CHECK(__builtin_popcountll(zero - 1L) == 64 && __builtin_parity(zero + 7) == 1);
    CHECK(__builtin_bswap16(zero + 0x1234) == 0x3412);
    CHECK(__builtin_bswap32(zero + 0x12345678) == 0x78563412);
    CHECK(__builtin_bswap64(zero + 0x0102030405060708) == 0x0807060504030201);
    CHECK(__builtin_rotateright32(zero + 1, 1) == 0x80000000);
    CHECK(__builtin_fmaf(one, 2, 3) == 5 && __builtin_fabs(-one) == 1);
    CHECK(__builtin_isnan(__builtin_nanf("")) && __builtin_inff() == inf);

    int sum;
    CHECK(__builtin_add_overflow(INT_MAX, zero + 1, &sum) && sum == INT_MIN);
    CHECK(!__builtin_mul_overflow(zero - 3, 4, &sum) && sum == -12);
    __builtin_memcpy(&sum, &one, sizeof sum);
    __builtin_memset(&sum, 7, 1);
    CHECK(sum == 0x3f800007);
END

BEGIN(compiler)
    int n = zero;
    __builtin_assume(zero == 0);
    __builtin_prefetch(spare, 0, 3);
    CHECK(__builtin_expect_with_probability(zero + 2, 0, 0.5) == 2 && __builtin_unpredictable(!n));
    CHECK(__builtin_clrsb(zero - 1) == 31 && __builtin_clrsbl(zero + 1) == 62);
    CHECK(__builtin_clzs(zero + 1) == 15 && __builtin_bit_cast(uint, one) == 0x3f800000);
    global float *mine = spare + get_global_id(0);
    __builtin_nontemporal_store(zero + 3, mine);
    CHECK(__builtin_nontemporal_load(mine) == 3);
    CHECK(*(global float *)__builtin_assume_aligned(mine, 4) == 3);
    __builtin_store_halff(one / 4, (global half *)mine);
    CHECK(__builtin_load_half((global half *)mine) == 0.25);

    uint u, carry;
    long l;
    uchar c;
    CHECK(__builtin_add_overflow(zero + 0x100000000L, 1, &n) && n == 1);
    CHECK(!__builtin_add_overflow(zero - 1, 1u, &u) && u == 0);
    CHECK(__builtin_sub_overflow(zero, 1, &u) && u == UINT_MAX);
    CHECK(!__builtin_sub_overflow(zero + 0UL, 1UL << 63, &l) && l == LONG_MIN);
    CHECK(!__builtin_mul_overflow(zero - 1, 1UL << 63, &l) && l == LONG_MIN);
    CHECK(__builtin_mul_overflow(zero + ULONG_MAX, ULONG_MAX, &l) && l == 1);
    CHECK(__builtin_mul_overflow(zero + 16, 16, &c) && c == 0);
    CHECK(__builtin_uadd_overflow(zero - 1, 1, &u) && !__builtin_smull_overflow(n, -2, &l));
    CHECK(__builtin_addc(zero - 1, 0, 1, &carry) == 0 && carry == 1);
    CHECK(__builtin_subc(zero + 5, 2, 1, &carry) == 2 && carry == 0);

    char text[6] = {'a' + zero, 'b', 'c', 'd', 0, 0};
    __builtin_memmove(text + 1, text, 4);
    CHECK(text[1] == 'a' && text[4] == 'd' && __builtin_strlen(text) == 5);
    __builtin_memmove(text, text + 2, 4);
    CHECK(text[0] == 'b' && text[2] == 'd' && __builtin_memcmp(text, text + 1, 2) < 0);

    CHECK(fabs(__builtin_hypotf(3 * one, 4) - 5) < 1e-5f && __builtin_lroundf(2.5f * one) == 3);
    CHECK(__builtin_frexpf(8 * one, &n) == 0.5f && n == 4 && __builtin_scalbn(one, 3) == 8);
    CHECK(__builtin_isinf_sign(-inf) == -1 && __builtin_isunordered(invalid, 1.0));
    CHECK(__builtin_fpclassify(0, 1, 2, 3, 4, one * 0x1p-130f) == 3);
    CHECK_ALL(__builtin_elementwise_abs((int2)(zero - 2, 3)), (int2)(2, 3));
    CHECK_ALL(__builtin_elementwise_max((float2)(one, invalid), (float2)(0, 2)), (float2)(1, 2));
    CHECK_ALL(__builtin_elementwise_roundeven((float2)(2.5f * one, 3.5f)), (float2)(2, 4));
    CHECK_ALL(__builtin_elementwise_add_sat((uchar2)(zero + 200, 1), (uchar2)99), (uchar2)(255, 100));
    CHECK(__builtin_reduce_add((int3)(zero + 1, 2, 3)) == 6);
    CHECK(__builtin_reduce_xor((uchar4)(zero + 1, 2, 4, 1)) == 6);
    CHECK(__builtin_reduce_min((float4)(one, -2, 3, 4)) == -2);
END

int checked(int index, int limit)
{
    if (index >= limit) {
        __builtin_trap();
    }
    return index;
}

/* The odd work-items trap two calls down, and would otherwise loop over all memory. */
void fill(global float *spare, int count)
{
    for (int i = 0; i != count; i++) {
        spare[get_global_id(0) + checked(i, 1)] = 1;
    }
}

kernel void trapping(global int *failed, global float *spare)
{
    int id = get_global_id(0);
    failed[id] = id % 2 ? -1 : __LINE__;
    fill(spare, id % 2 ? -1 : 1);
    failed[id] = id % 2 ? __LINE__ : -1;
}
