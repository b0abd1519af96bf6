/* Values that are unset, undefined or the device's choice. They count once they matter. */
#include "tests/unit/emu/sanitize/trial.h"

#include <string.h>

#define PAIR .before = "typedef struct { int a, b; } pair;"

Test(values, an_unset_variable_is_named)
{
    outcome o = RUN("int sum;\nfor (int i = 0; i < 3; i++) sum += i;\nout[gid] = sum;");
    cr_expect(strstr(o.faults, "uninitialized: `sum` is read before it is set"), "%s", o.faults);
    cr_expect(o.fault_count == 1 && o.lines[0] == 3 && o.lines[1] == 1);
    EXPECT_FAULT("decides a branch", "int x; if (gid) x = 1; if (x < 2) out[gid] = 1;");
    EXPECT_FAULT("is used in an address", "int x; if (gid) x = 1; out[gid] = in[x];");
    EXPECT_CLEAN("int x; if (gid) x = 1; else x = 2; out[gid] = in[x];");
    EXPECT_FAULT("`v.", "int2 v; v.x = 1; out[gid] = v.x + v.y;");
    EXPECT_CLEAN("int2 v; v.x = 1; out[gid] = (v + v).x;");
    EXPECT_FAULT("uninitialized", "out[gid] = f(gid);",
                 .before = "int f(int x) { if (x) return 1; }");
}

Test(values, a_trap_or_a_false_assumption_is_a_finding)
{
    EXPECT_CLEAN("if (lid >= 16) __builtin_trap(); __builtin_assume(n == 0); out[gid] = 1;");
    EXPECT_FAULT("__builtin_trap() is reached {done by work-item 3 of group 0}",
                 "if (gid == 3) __builtin_trap(); out[gid == 3 ? -1 : gid] = 1;");
    EXPECT_FAULT("__builtin_unreachable() is reached", "out[gid] = f(gid);",
                 .before = "int f(int x) { if (x < 9) return 1; __builtin_unreachable(); }");
    EXPECT_FAULT("__builtin_assume is false", "__builtin_assume(gid < 63); out[gid] = 1;");
    EXPECT_CLEAN("out[gid] = ((global int *)__builtin_assume_aligned(in, 64))[gid];");
    EXPECT_FAULT("misaligned", "out[gid] = *(global int *)__builtin_assume_aligned(in + 1, 8);");
    EXPECT_CLEAN("int a[3] = {1, 2, gid}; __builtin_memmove(a, a + 1, 8); out[gid] = a[1];");
}

Test(values, a_constant_that_is_converted_out_of_range_is_seen)
{
    EXPECT_FAULT("out of range", "out[gid] = 1 + (uint)-2.5f;");
    EXPECT_FAULT("out of range", "out[gid] = (int)0x1p31f;");
    EXPECT_CLEAN("out[gid] = (uint)-0.5f ^ (int)-0x1p31f ^ (uchar)255.5f;");
}

Test(values, a_variable_is_unset_again_in_each_turn_and_work_item)
{
    EXPECT_FAULT("`x`", "for (int i = 0; i < 2; i++) { int x; if (!i) x = 1; out[gid] += x; }");
    EXPECT_FAULT("private `a[1]`",
                 "for (int i = 0; i < 2; i++) { int a[2]; a[1 - i] = 1; out[gid] += a[1]; }");
    EXPECT_FAULT("private `a[0]`", "int a[2]; a[gid > 0] = 1; out[gid] = a[0];");
    EXPECT_FAULT("local `tmp[0]`", "if (group == 0) tmp[lid] = 1; LOCAL; out[gid] = tmp[lid];");
    EXPECT_FAULT("uninitialized", "atomic_inc(tmp); LOCAL; out[gid] = tmp[0];");
}

Test(values, copying_what_is_unset_is_no_use)
{
    EXPECT_CLEAN("pair p, q; p.a = 1; q = p; out[gid] = q.a;", PAIR);
    EXPECT_FAULT("uninitialized", "pair p, q; p.a = 1; q = p; out[gid] = q.b;", PAIR);
    EXPECT_CLEAN("padded s; s.c = 1; s.i = 2; if (gid < 32) ((global padded *)out)[gid] = s;",
                 .before = "typedef struct { char c; int i; } padded;");
    EXPECT_CLEAN("int x = tmp[lid]; out[gid] = n ? x : 1;");
    EXPECT_CLEAN("int x = tmp[lid]; out[gid] = (x & n) + x * n;");
    EXPECT_CLEAN("out[gid] = tmp[lid]; out[gid] = 1;");
}

Test(values, a_word_is_set_bit_by_bit)
{
    EXPECT_CLEAN("uint w; for (int i = 0; i < 32; i++) w = (w & ~(1u << i)) | (gid & 1) << i; "
                 "out[gid] = w;");
    EXPECT_FAULT("`w`", "uint w; for (int i = 0; i < 31; i++) w = (w & ~(1u << i)) | (gid & 1) << "
                        "i; out[gid] = w;");
    EXPECT_CLEAN("ulong w; for (int i = 0; i < 8; i++) w = w << 8 | lid; out[gid] = w >> 32;");
    EXPECT_FAULT("`w`",
                 "ulong w; for (int i = 0; i < 7; i++) w = w << 8 | lid; out[gid] = w >> 32;");
    EXPECT_CLEAN("tmp[lid] &= ~6; tmp[lid] |= 1; out[gid] = (tmp[lid] + 1) & 7;");
    EXPECT_FAULT("`tmp[0]`", "tmp[lid] &= ~6; out[gid] = (tmp[lid] + 1) & 6;");
}

Test(values, the_set_bytes_of_a_word_may_be_used)
{
#define SECOND_BYTE "((local uchar *)tmp)[4 * lid + 1] = gid; "
    EXPECT_CLEAN(SECOND_BYTE "out[gid] = (tmp[lid] >> 8 & 255) + (uchar)rotate(tmp[lid], 24);");
    EXPECT_CLEAN(SECOND_BYTE "out[gid] = as_char4(tmp[lid]).y;");
    EXPECT_FAULT("uninitialized", SECOND_BYTE "out[gid] = tmp[lid] >> 8 & 511;");
    EXPECT_FAULT("uninitialized", SECOND_BYTE "out[gid] = tmp[lid] >> 9 & 255;");
    EXPECT_CLEAN("((global uchar *)in)[4 * gid] = 1; out[gid] = in[gid];"
                 "out[gid] = ((global uchar *)out)[4 * gid] + 1;",
                 .blank = true);
    EXPECT_FAULT("nothing had written", "out[gid] |= 1;", .blank = true);
}

Test(values, a_buffer_that_nothing_wrote_may_be_copied_but_not_used)
{
    EXPECT_FAULT(
        "uninitialized: global `in[32]` is read though nothing had written the buffer there",
        "out[gid] = in[gid] + 1;", .blank = true);
    EXPECT_FAULT("`out[0]` is read though", "out[gid] += 1;", .blank = true);
    EXPECT_FAULT("`out[0]` is read though", "atomic_inc(out);", .blank = true);
    EXPECT_FAULT("decides a branch", "if (in[gid]) out[gid] = 1;", .blank = true);
    EXPECT_FAULT("`in[32]`", "out[gid] = select(1, 2, in[gid]);", .blank = true);
    EXPECT_FAULT("`in[32]`", "tmp[lid] = in[gid]; out[gid] = -tmp[lid];", .blank = true);
    EXPECT_CLEAN("out[gid] = 1; out[gid] += in[gid % 32];", .blank = true);
    EXPECT_CLEAN("out[gid] = in[gid];", .blank = true, .global = 4096);

    outcome o = RUN("tmp[lid] = in[gid]; LOCAL; if (gid) out[gid] = tmp[15 - lid];", .blank = true);
    cr_expect_eq(o.fault_count, 0, "%s", o.faults);
    cr_expect_eq(o.unset, UINT64_C(0xffffffff00000001));
    cr_expect_eq(RUN("out[gid] = 0;", .blank = true).unset, 0);
}

Test(values, signed_overflow_counts_where_it_shows)
{
    EXPECT_FAULT("index-overflow: signed 32-bit", "out[gid] = in[(n * 4 + gid) & 63];",
                 .n = 1 << 30);
    EXPECT_CLEAN("out[gid] = in[((uint)n * 4 + gid) & 63];", .n = 1 << 30);
    EXPECT_FAULT("undefined-value: signed 32-bit", "out[gid] = n + gid;", .n = INT32_MAX - 62);
    EXPECT_CLEAN("out[gid] = n + gid;", .n = INT32_MAX - 63);
    EXPECT_FAULT("signed 32-bit", "out[gid] = n - 1;", .n = INT32_MIN);
    EXPECT_FAULT("signed 32-bit", "out[gid] = -n;", .n = INT32_MIN);
    EXPECT_FAULT("signed 64-bit", "out[gid] = (long)n * n * 8 >> 40;", .n = 1 << 30);
    EXPECT_CLEAN("out[gid] = (long)n * n * -8 >> 40;", .n = 1 << 30);
    EXPECT_CLEAN("int unused = n + 1; char c = 127; c++; out[gid] = c + (n << 40);",
                 .n = INT32_MAX);
}

Test(values, division_needs_a_divisor)
{
    EXPECT_FAULT("undefined-value: a division by zero", "out[gid] = 7 / gid;");
    EXPECT_FAULT("undefined-value: a division by zero", "out[gid] = 7u % (uint)gid;");
    EXPECT_FAULT("the least integer by -1", "out[gid] = n / (gid - 64);", .n = INT32_MIN);
    EXPECT_CLEAN("out[gid] = gid ? 7 / gid : 0;");
    EXPECT_CLEAN("out[gid] = select(0, 7 / gid, gid);");
    EXPECT_CLEAN("out[gid] = as_int(7.0f / gid);");
}

Test(values, conversions_and_built_ins_have_ranges)
{
    EXPECT_FAULT("implementation-defined", "out[gid] = (int)(n * 2.0f);", .n = 1 << 30);
    EXPECT_CLEAN("out[gid] = (int)(n * -2.0f);", .n = 1 << 30);
    EXPECT_CLEAN("out[gid] = convert_int_sat(n * 2.0f) + convert_int_sat(NAN);", .n = 1 << 30);
    EXPECT_FAULT("implementation-defined", "out[gid] = (uint)(n - 1.0f);");
    EXPECT_CLEAN("out[gid] = (uint)(n - 0.5f);");
    EXPECT_FAULT("clamp's lower bound", "for (int i = 0; i < 2; i++) out[gid] += clamp(i, 1, n);");
    EXPECT_CLEAN("out[gid] = clamp(gid, 0, n);");
    EXPECT_FAULT("mul24", "out[gid] = mul24(n, 2);", .n = 1 << 23);
    EXPECT_CLEAN("out[gid] = mul24(n - 1, 2);", .n = 1 << 23);
}

Test(values, the_twins_own_maths_runs_for_many_work_items_at_once)
{
    EXPECT_CLEAN("float x = gid * 0.01f + 1;\n"
                 "out[gid] = (int)(exp(x) + log(x) + sin(x) + cos(x) + pow(x, x) + exp2(x));");
}
