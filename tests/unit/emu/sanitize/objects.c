/* C's rules for objects, each beside the nearest kernel that keeps to them. */
#include "tests/unit/emu/sanitize/trial.h"

#include <string.h>

Test(objects, a_variable_is_accessed_by_its_own_type)
{
    EXPECT_WARNING("if exploited: aliasing: type punning: private `w[1]` is written as `ushort`, "
                   "but is declared as `uint`",
                   "uint w[4] = {gid}; ((ushort *)w)[2] = 1; out[gid] = w[1];");
    EXPECT_WARNING("is written as `uint`, but is declared as `ulong`",
                   "ulong block[2] = {0}; fill((uint *)block, gid); out[gid] = block[0];",
                   .before = "void fill(uint *to, uint x) { to[0] = x; }");
    EXPECT_WARNING("private `f` is read as `int`", "float f = gid; out[gid] = *(int *)(void *)&f;");
    EXPECT_WARNING("read as `int in B`", "A a = {gid}; out[gid] = ((B *)&a)->y;",
                   .before = "typedef struct { int x; } A; typedef struct { int y; } B;");
    EXPECT_SILENT("uint w[4] = {gid}; ((uchar *)w)[2] = 1; out[gid] = ((int *)w)[0];");
    EXPECT_SILENT("union { float f; int i[1]; } u; u.f = gid; out[gid] = u.i[0];");
    EXPECT_SILENT("float f[4] = {gid}; out[gid] = vload4(0, (int *)f).x;");
    EXPECT_SILENT("float f = gid; out[gid] = *(any *)&f;",
                  .before = "typedef int __attribute__((may_alias)) any;");
    EXPECT_SILENT("B b = {{gid}}; out[gid] = ((A *)&b)->x + *(int *)&b;",
                  .before = "typedef struct { int x; } A; typedef struct { A a; } B;");
}

Test(objects, a_buffer_has_the_type_that_was_last_stored)
{
    EXPECT_WARNING("global `out[0]` is read as `int`, but was written as `float`",
                   "((global float *)out)[gid] = 2.0f; in[gid] = out[gid];");
    EXPECT_WARNING("local `tmp[15]` is read as `float`",
                   "tmp[lid] = 1; LOCAL; out[gid] = ((local float *)tmp)[15 - lid];");
    EXPECT_SILENT("out[gid] = ((global float *)in)[gid] > 0;");
    EXPECT_SILENT("((global float *)tmp_of(out))[gid] = 1; out[gid] = 2; in[gid] = out[gid];",
                  .before = "global void *tmp_of(global void *p) { return p; }");
    EXPECT_SILENT("out[gid] = 1; GLOBAL; in[gid] = ((global int4 *)out)[gid / 4].x;");
    EXPECT_SILENT("volatile local float *sum = (volatile local float *)tmp;"
                  "if (lid == 0) *sum = 0; LOCAL; uint seen;"
                  "do seen = *(volatile local uint *)sum;"
                  "while (atomic_cmpxchg((volatile local uint *)sum, seen,"
                  "                      as_uint(as_float(seen) + 1)) != seen);"
                  "LOCAL; out[gid] = *sum;");
}

Test(objects, restrict_keeps_parameters_apart)
{
    EXPECT_FAULT("aliasing: `out` and `in` are given the same memory",
                 "out[gid] = 1; tmp[lid] = in[gid];", .aliased = true, .qualifier = "restrict");
    EXPECT_WARNING("if exploited: aliasing", "out[gid] = in[gid] + 1;", .aliased = true,
                   .qualifier = "restrict");
    EXPECT_SILENT("if (gid < 32) out[gid] = in[gid + 32];", .aliased = true,
                  .qualifier = "restrict");
    EXPECT_SILENT("tmp[lid] = out[gid] + in[gid];", .aliased = true, .qualifier = "restrict");
    EXPECT_SILENT("out[gid] = 1; tmp[lid] = in[gid];", .aliased = true);
    const char *add = "void add(int *restrict to, const int *from) { *to += *from; }";
    EXPECT_WARNING("`to` and `from` of add()", "int x = gid; add(&x, &x);", .before = add);
    EXPECT_SILENT("int x = gid, y = 1; add(&x, &y);", .before = add);
}

Test(objects, what_is_const_is_not_written)
{
    EXPECT_FAULT("private `x` is written, though it is defined as constant",
                 "const int x = gid; *(int *)&x = 1;");
    EXPECT_FAULT("defined as constant", "*(global char *)(size_t)\"text\" = 'n';", .global = 1,
                 .local = 1);
    EXPECT_SILENT("int x = gid; const int *p = &x; *(int *)p = 1;");
    EXPECT_SILENT("const int x[2] = {gid, 1}; out[gid] = *(int *)x;");
}

Test(objects, an_index_stays_in_its_row_member_or_vector)
{
    const char *types = "typedef struct { int hist[4], total; } Tally;"
                        "typedef struct { int count, items[1]; } List;"
                        "int at(const int *p, int i) { return p[i]; }";
    EXPECT_FAULT("index -1 is out of bounds of a row, which has 4 elements from private `t[1][0]`",
                 "int t[2][4] = {gid}; out[gid] = t[1][lid % 4 - 1];");
    EXPECT_FAULT("index 4 is out of bounds of the member `hist`",
                 "Tally t = {gid}; out[gid] = t.hist[lid % 5];", .before = types);
    EXPECT_FAULT("private `t.total` is out of bounds of the member `hist`",
                 "Tally t = {gid}; out[gid] = at(t.hist, lid % 5);", .before = types);
    EXPECT_FAULT("index 5 is out of bounds of a `int4`", "int4 v = gid; out[gid] = v[n];", .n = 5);
    EXPECT_FAULT("index 3 is out of bounds of a `int3`", "int3 v = gid; v[n] = 1;", .n = 3);
    EXPECT_WARNING("if exploited: out-of-bounds", "int t[2][4] = {gid}; out[gid] = t[0][lid % 8];");
    EXPECT_WARNING("if exploited: out-of-bounds",
                   "int t[2][4] = {gid}; out[gid] = at(&t[0][0], lid % 8);", .before = types);
    EXPECT_WARNING("if exploited: out-of-bounds", "out[gid] = ((global List *)in)->items[lid];",
                   .before = types);
    EXPECT_SILENT("int t[2][4] = {gid}; out[gid] = at((int *)t, lid % 8) + (&t[1][4])[-1];",
                  .before = types);
    const char *walk =
        "Tally t = {gid}; int *p = t.hist; for (int j = 0; j < n; j++) out[gid] += *p++;";
    EXPECT_FAULT("out of bounds of the member `hist`", walk, .before = types, .n = 5);
    EXPECT_SILENT(walk, .before = types, .n = 4);
    EXPECT_SILENT("int t[3][2] = {gid}, *last, *row; for (int y = 0; y < 3; y++) { row = t[y];"
                  "if (y) out[gid] += last[1] + row[1]; last = row; }");
    EXPECT_SILENT("Tally t = {gid}; out[gid] = ((char *)t.hist)[19];", .before = types);
}

Test(objects, a_pointer_does_not_outlive_its_variable)
{
    EXPECT_FAULT("private `t[1]` is read after its lifetime has ended", "out[gid] = pair(gid)[1];",
                 .before = "int *pair(int x) { int t[2] = {x, x}; return t; }");
    EXPECT_FAULT("after its lifetime", "int *p; { int x = gid; p = &x; } out[gid] = *p;");
    EXPECT_FAULT("after its lifetime",
                 "int *p; for (;;) { int x = gid; p = &x; break; } out[gid] = *p;");
    EXPECT_SILENT("int *p; for (int i = 0; i < 3; i++) { int x = i; p = &x; out[gid] += *p; }");
    EXPECT_SILENT("int *p; out[gid] = ({ int x = gid; p = &x; *p; });");
    EXPECT_SILENT("int x = 1, *p; p = &x; for (int i = 0; i < 3; i++) { if (i) continue; }"
                  "switch (lid) { case 1: break; } out[gid] = *p;");
}

Test(objects, a_cast_needs_the_declared_alignment)
{
    EXPECT_FAULT("the variable is declared with an alignment of 1",
                 "uchar key[8] = {gid}; out[gid] = ((uint *)key)[1];");
    EXPECT_FAULT("misaligned", "uchar table[8] = {1, 2}; out[gid] = ((uint *)table)[gid % 2];");
    EXPECT_WARNING("if exploited: misaligned", "int a[4] = {gid}; out[gid] = ((int4 *)a)->x;");
    EXPECT_SILENT("uchar key[8] __attribute__((aligned(4))) = {gid}; out[gid] = ((uint *)key)[1];");
}

Test(objects, a_bool_is_0_or_1)
{
    EXPECT_FAULT("is read as a bool, but holds 2", "out[gid] = ((global bool *)in)[4 * gid];");
    EXPECT_SILENT("out[gid] = ((global bool *)in)[4 * (gid % 2)];");
}

Test(objects, side_effects_are_sequenced)
{
    const char *next = "int next(int *s) { return ++*s; } int same(int x) { return x; }";
    EXPECT_FAULT("`i` is changed, and changed again or read", "int i = gid, a[65]; a[i] = i++;");
    EXPECT_FAULT("no sequence point", "int i = gid; i = i++;");
    EXPECT_FAULT("no sequence point", "out[gid] = in[gid]++ + in[gid];");
    EXPECT_SILENT("int i = gid, j; i = i + 1; j = (i++, i); j = i++ && i; j = i++ ? i++ : i--;"
                  "i = same(i++); j = i = 2; i += i; i = next(&i); out[gid] = j;",
                  .before = next);
    EXPECT_WARNING("a call changes `s`", "int s = gid; out[gid] = next(&s) - next(&s);",
                   .before = next);
}

Test(objects, pointers_are_ordered_within_one_object)
{
    EXPECT_FAULT("pointers into different objects, `out` and `in`", "out[gid] = out - in;");
    EXPECT_WARNING("if exploited: undefined-value", "out[gid] = out < in;");
    EXPECT_SILENT("out[gid] = (in + 64 - in) + (in < in + gid) + (in == out);");
}

Test(objects, some_sizes_are_the_devices_choice)
{
    EXPECT_WARNING("if exploited: implementation-defined", "out[gid] = sizeof(sampler_t);");
    EXPECT_SILENT("out[gid] = sizeof(int3);");
}

Test(objects, an_index_keeps_its_bits)
{
    EXPECT_WARNING("harmless: index-overflow: 256 loses bits in its conversion to `uchar`",
                   "uchar i = gid + 256; out[gid] = in[i];");
    EXPECT_SILENT("uchar i = gid + 256; out[gid] = i + in[(uchar)(gid + 256)];");
    EXPECT_SILENT("int i = get_global_id(0) - 1; out[gid] = in[i + 1];");
}

Test(objects, padding_may_be_copied)
{
    const char *type = "typedef union { struct { uchar tag; int n; } r; int words[2]; } Record;";
    EXPECT_SILENT("Record u; u.r.tag = 1; u.r.n = 2; out[gid] = u.words[gid % 2];", .before = type);
    EXPECT_FAULT("uninitialized", "Record u; u.r.tag = 1; out[gid] = u.words[1];", .before = type);
    EXPECT_FAULT("uninitialized", "Record u; u.r.tag = 1; out[gid] = u.words[0] + 1;",
                 .before = type);
}

Test(objects, a_branch_whose_ways_agree_may_be_on_an_unset_value)
{
    const char *body = "int unset, again = n; if (unset > 0) again = 1; out[gid] = again;";
    EXPECT_WARNING("harmless: uninitialized", body, .n = 1);
    EXPECT_FAULT("decides a branch", body, .n = 0);
    EXPECT_FAULT("decides a branch", "int unset, x = 1 + lid; if (unset) x = 1; out[gid] = x;");
    EXPECT_WARNING("harmless: uninitialized",
                   "int unset; if (unset) out[gid] = n; else out[gid] = 0;");
    EXPECT_FAULT("decides a branch", "int unset; if (unset) out[gid] = 1;");
}

Test(objects, a_format_suits_its_arguments)
{
    EXPECT_SILENT("printf(\"%% %-4d %*d %.2f %v2hlx %hhu %lu %s %c %p\", gid, 2, 3, 1.0f, (int2)1,"
                  "(uchar)1, 1UL, \"a\", 'a', in, 5);");
    EXPECT_FAULT("`%f` does not suit an argument of type `int`", "printf(\"%f\", gid);");
    EXPECT_FAULT("`%v4hld` does not suit", "printf(\"%v4hld\", (int2)1);");
    EXPECT_FAULT("`%d` has no argument", "printf(\"%d %d\", gid);");
    EXPECT_FAULT("`%y` is no valid conversion", "printf(\"%y\", gid);");
    EXPECT_WARNING("if exploited: undefined-value", "printf(\"%d\", 1L);");
}
