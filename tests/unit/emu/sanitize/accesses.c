/* Accesses that are out of bounds or misaligned, each beside the nearest that is not. */
#include "tests/unit/emu/sanitize/trial.h"

#include <string.h>

Test(accesses, every_address_space_has_bounds)
{
    EXPECT_CLEAN("out[gid] = in[63];");
    EXPECT_FAULT("read out of bounds: global `in[64]`, where there are 64 elements {read by "
                 "work-item 15 of group 3}",
                 "out[gid] = in[gid + 1];");
    EXPECT_FAULT("write out of bounds: global `out[-1]`", "out[gid - 1] = 1;");
    EXPECT_FAULT("write out of bounds: local `tmp[16]`", "tmp[lid + 1] = 1;");
    EXPECT_FAULT("local `tile[4][0]`", "local int tile[4][4]; tile[lid / 4 + 1][lid % 4] = 1;");
    EXPECT_CLEAN("int a[4] = {0}; out[gid] = a[gid % 4];");
    EXPECT_FAULT("private `a[4]`",
                 "int a[4] = {n}, b[4] = {n}; out[gid] = a[gid % 5] + b[gid % 4];");
    EXPECT_CLEAN("out[gid] = table[gid % 3];", .before = "constant int table[3] = {1, 2, 3};");
    EXPECT_FAULT("constant `table[3]`", "out[gid] = table[gid % 4];",
                 .before = "constant int table[3] = {1, 2, 3};");
}

Test(accesses, all_of_an_access_must_be_inside)
{
    EXPECT_CLEAN("out[gid] = vload4(0, in + 60).w;");
    EXPECT_FAULT("global `in[64]`", "out[gid] = vload4(0, in + 61).x;");
    EXPECT_FAULT("global `in[64]`", "atomic_inc(in + 64);");
    EXPECT_FAULT("global `in[64]`", "int unused = in[gid + 1];");
}

Test(accesses, a_pointer_may_stray_while_it_is_not_used)
{
    EXPECT_CLEAN("global int *p = in - 1000; out[gid] = p[1000 + gid];");
    EXPECT_CLEAN("if (gid < 63) out[gid] = in[gid + 1];");
    EXPECT_CLEAN("for (int i = 0; i < n; i++) out[gid] += in[1000] / n;");
}

Test(accesses, null_and_wild_pointers_are_findings)
{
    for (uint32_t bits = 32; bits <= 64; bits += 32) {
        EXPECT_FAULT("write through a null or wild pointer", "global int *p = 0; p[gid] = 1;",
                     .address_bits = bits);
        EXPECT_FAULT("out-of-bounds", "out[gid] = *(global int *)(size_t)0xdeadbee0;",
                     .address_bits = bits);
        EXPECT_FAULT("out-of-bounds", "out[gid] = in[gid + 100000000];", .address_bits = bits);
        EXPECT_CLEAN("out[gid] = *(global int *)((size_t)in + 4 * gid);", .address_bits = bits);
    }
}

Test(accesses, pointers_in_memory_keep_their_bounds)
{
    for (uint32_t bits = 32; bits <= 64; bits += 32) {
        outcome o = RUN("global int *p[2] = {out, in}; out[gid] = p[1 + n][gid] + sizeof p[0];",
                        .address_bits = bits);
        cr_expect(o.fault_count == 0 && o.out[9] == 9 + (int)bits / 8, "%s", o.faults);
        EXPECT_FAULT("global `in[64]`", "global int *p[2] = {out, in}; out[gid] = p[1 + n][64];",
                     .address_bits = bits);
    }
}

Test(accesses, a_type_needs_its_alignment)
{
    EXPECT_CLEAN("out[gid] = ((global int4 *)(in + 4))->x;");
    EXPECT_FAULT("misaligned access at global `in[1]`: its type needs a multiple of 16 bytes",
                 "int4 v = *(global int4 *)(in + 1); out[gid] = v.x;");
    EXPECT_CLEAN("out[gid] = vload4(0, in + 1).x;");
    EXPECT_FAULT("misaligned", "out[gid] = *(global int *)((global char *)in + 2);");
    EXPECT_CLEAN("out[gid] = ((global struct s *)in)->i;",
                 .before = "struct __attribute__((packed)) s { char c; int i; };");
}

#define IMAGES .parameters = ", read_only image2d_t from, write_only image2d_t to"
#define SAMPLER(mode)                                                                              \
    .before = "constant sampler_t how = CLK_FILTER_NEAREST | CLK_ADDRESS_" mode ";"

Test(accesses, images_have_bounds_and_races)
{
    EXPECT_CLEAN("if (gid < 16) write_imagef(to, (int2)(gid % 4, gid / 4),"
                 "                           read_imagef(from, how, (int2)(gid - 5, 9)));",
                 IMAGES, SAMPLER("CLAMP_TO_EDGE"));
    EXPECT_FAULT("data-race", "write_imagef(to, (int2)(0, 0), (float4)gid);", IMAGES);
    EXPECT_FAULT("out-of-bounds: an image is written out of bounds",
                 "if (gid == 0) write_imagef(to, (int2)(4, 0), (float4)1);", IMAGES);
    EXPECT_FAULT("out-of-bounds: an image is read out of bounds",
                 "out[gid] = read_imagef(from, how, (int2)(4, 0)).x;", IMAGES, SAMPLER("NONE"));
}
