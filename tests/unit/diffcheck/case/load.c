/* Case files: the bytes that each form gives, and the message that each mistake gets. */
#include "diffcheck/case/npy.h"
#include "diffcheck/case/series.h"
#include "tests/unit/diffcheck/fixture.h"

#include <math.h>

#define ASSERT_HOLDS(self, arg, type, ...)                                                         \
    do {                                                                                           \
        const type wanted_[] = {__VA_ARGS__};                                                      \
        cr_assert_eq((self).binding.launch.call.args[arg].size, sizeof wanted_);                   \
        cr_assert_arr_eq(bound_bytes(&(self), arg), wanted_, sizeof wanted_);                      \
    } while (0)

typedef struct item {
    char tag;
    int32_t id;
    float at[2];
    int16_t w[2];
    char padding[4];
} item;

/* These values were computed in Python, from the definition in docs/cases.md. */
Test(generator, gives_the_same_data_in_every_release)
{
    cr_assert_eq(twin_random_bits(0, 0), 0xE220A8397B1DCDAF, "SplitMix64's first output");
    cr_assert_eq(twin_random_stream(0, "a"), 0xAF63DC4C8601EC8C, "FNV-1a's published value");
    bound b = {0};
    bound_args(&b, "global char *in", "'in': {'count': 8, 'random': [-5, 5]}");
    ASSERT_HOLDS(b, 0, int8_t, 4, -1, 1, -2, 3, -1, 1, -3);
    bound_release(&b);
    bound_args(&b, "global ulong *in", "'in': {'count': 2, 'random': [0, '0xffffffffffffffff']}");
    ASSERT_HOLDS(b, 0, uint64_t, 0xD5BD88B4CEAAEA3E, 0x69BE78183FD21A1A);
    bound_release(&b);
    const char *keys = "'global': [1], 'seed': 71, 'args': {'in': {'count': 2, 'random': [-1, 1]}}";
    cr_assert_eq(bound_load(&b, "kernel void k(global float *in) {}", keys), TWIN_OK);
    ASSERT_HOLDS(b, 0, float, -0x1.eb6634p-2F, 0x1.db8618p-1F);
    bound_release(&b);
    cr_assert_eq(bound_load(&b, "kernel void k(global double *in) {}", keys), TWIN_OK);
    ASSERT_HOLDS(b, 0, double, -0x1.eb6633a97f298p-2, 0x1.db8618888a510p-1);
    bound_release(&b);
}

Test(generator, never_rounds_a_float_up_to_high)
{
    bound b = {0};
    bound_args(&b, "global half *in", "'in': {'count': 4000, 'random': [1, 1.004]}");
    const uint16_t *bits = bound_bytes(&b, 0);
    for (size_t i = 0; i < 4000; i++) {
        cr_assert(bits[i] >= 0x3C00 && bits[i] < 0x3C04);
    }
    bound_release(&b);
}

Test(cases, values_take_the_kernels_types)
{
    bound b = {0};
    bound_args(
        &b, "ulong a, float3 b, short4 c, float d, int e",
        "'a': '18446744073709551615', 'b': [1, 2, '0x1.8p1'], 'c': -2, 'd': '-inf', 'e': 1e3");
    ASSERT_HOLDS(b, 0, uint64_t, UINT64_MAX);
    ASSERT_HOLDS(b, 1, float, 1, 2, 3, 0);
    ASSERT_HOLDS(b, 2, int16_t, -2, -2, -2, -2);
    ASSERT_HOLDS(b, 3, float, -INFINITY);
    ASSERT_HOLDS(b, 4, int32_t, 1000);
    bound_release(&b);
}

Test(cases, buffers_are_filled_in_each_form)
{
    bound b = {0};
    bound_args(&b,
               "global int2 *a, global uchar *b, global float3 *c, global float3 *d, "
               "constant ushort *e, global void *f, local float4 *g",
               "'a': {'count': 3, 'fill': [7, 8]}, 'b': {'count': 3, 'range': [250, 4]},"
               "'c': {'count': 2, 'range': [0, 0.5]}, 'd': {'values': [[1, 2, 3], [4, 5, 6]]},"
               "'e': {'bytes': '0100 FFff'}, 'f': {'type': 'short', 'values': [1, -1]},"
               "'g': {'count': 5}");
    ASSERT_HOLDS(b, 0, int32_t, 7, 8, 7, 8, 7, 8);
    ASSERT_HOLDS(b, 1, uint8_t, 250, 254, 2);
    ASSERT_HOLDS(b, 2, float, 0, 0.5F, 1, 1.5F, 2, 2.5F, 3, 3.5F);
    ASSERT_HOLDS(b, 3, float, 1, 2, 3, 0, 4, 5, 6, 0);
    ASSERT_HOLDS(b, 4, uint16_t, 1, 65535);
    ASSERT_HOLDS(b, 5, int16_t, 1, -1);
    cr_assert_eq(b.binding.launch.call.args[6].size, 80);
    bound_release(&b);
}

Test(cases, structs_are_laid_out_from_their_fields)
{
    bound b = {0};
    bound_args(&b, "Item one, global Item *in",
               "'one': {'fields': {'id': 9, 'at': [1, 2], 'box': {'w': [3, 4]}}},"
               "'in': {'count': 3, 'fields': {'id': {'random': [0, 99]}, 'tag': 5,"
               "                              'box': {'w': {'range': [0, 1]}}}}");
    const item *one = bound_bytes(&b, 0);
    cr_assert(one->tag == 0 && one->id == 9 && one->at[1] == 2 && one->w[1] == 4);
    const item *in = bound_bytes(&b, 1);
    cr_assert_eq(b.binding.launch.call.args[1].size, 3 * sizeof *in);
    cr_assert(in[0].id == 17 && in[1].id == 95 && in[2].id == 94);
    cr_assert(in[2].tag == 5 && in[2].w[0] == 4 && in[2].w[1] == 5);
    bound_release(&b);
}

Test(cases, a_struct_follows_the_targets_address_width)
{
    for (uint32_t bits = 32; bits <= 64; bits += 32) {
        bound b = {0};
        twin_emu_profile(&b.profile);
        b.profile.address_bits = bits;
        cr_assert_eq(bound_load(&b,
                                "struct S { size_t n, m; }; kernel void k(global struct S *s) {}",
                                "'global': [1], 'args': {'s': {'values': [{'n': 1, 'm': 2}]}}"),
                     TWIN_OK, "%s", twin_last_error());
        cr_assert_eq(b.binding.launch.call.args[0].size, bits / 4);
        cr_assert_eq(((const char *)bound_bytes(&b, 0))[bits / 8], 2);
        bound_release(&b);
    }
}

Test(cases, parameters_share_a_buffer_or_have_none)
{
    bound b = {0};
    bound_args(&b, "global int *part, global int *whole, global int *none",
               "'part': {'same': 'whole', 'offset': 8}, 'whole': {'count': 5}, 'none': null");
    const twin_arg *args = b.binding.launch.call.args;
    cr_assert_eq(b.binding.launch.memory_count, 1);
    cr_assert(args[0].memory == 0 && args[0].offset == 8 && args[0].size == 12);
    cr_assert_eq(args[2].memory, TWIN_NO_MEMORY);
    bound_release(&b);
}

Test(cases, images_and_samplers_are_described)
{
    bound b = {0};
    bound_args(
        &b, "read_only image2d_t p, sampler_t s",
        "'p': {'image': {'size': [2, 2], 'order': 'RG', 'type': 'UNORM_INT8'}, 'range': [1, 1]},"
        "'s': {'sampler': {'normalized': true, 'address': 'repeat', 'filter': 'linear'}}");
    ASSERT_HOLDS(b, 0, uint8_t, 1, 2, 3, 4, 5, 6, 7, 8);
    const twin_arg *args = b.binding.launch.call.args;
    cr_assert_eq(args[0].image.row_pitch, 4);
    cr_assert_eq(args[1].sampler,
                 TWIN_SAMPLER_NORMALIZED | TWIN_SAMPLER_REPEAT | TWIN_SAMPLER_LINEAR);
    bound_release(&b);
}

Test(cases, each_mistake_is_named_with_its_place)
{
    static const struct {
        const char *param, *value, *message;
    } mistakes[] = {
        {"int x", "2.5", "k.json: args.x: 2.5 is not an integer"},
        {"uint x", "-1", "args.x: -1 is out of range"},
        {"long x", "'9223372036854775808'", "does not fit long"},
        {"float x", "1e39", "does not fit float"},
        {"float x", "'1,5'", "expected a number, found the string \"1,5\""},
        {"int x", "true", "expected a number, found true"},
        {"int4 x", "[1, 2, 3]", "int4 has 4 components, and the list has 3"},
        {"short x", "{'bytes': '01020304'}", "4 bytes, and short takes 2"},
        {"int x", "{'count': 4, 'fill': 0}", "describes a buffer"},
        {"int x", "{'fields': {}}", "not a struct"},
        {"global int *x", "3", "expected an object such as"},
        {"global int *x", "{'cuont': 3}", "unknown key \"cuont\"; did you mean \"count\"?"},
        {"global int *x", "{'fill': 0}", "\"count\" is missing"},
        {"global int *x", "{'count': 0}", "args.x.count: 0 is not a whole number from 1"},
        {"global int *x", "{'count': 1e15}", "too large"},
        {"global int *x", "{'count': '0x4000000000000001'}", "too large"},
        {"global int *x", "{'count': 1, 'fill': 0, 'range': [0, 1]}", "both give the contents"},
        {"global int *x", "{'count': 1, 'random': [3, 2]}", "LOW is above HIGH"},
        {"global int *x", "{'count': 1, 'random': 3}", "expected [LOW, HIGH]"},
        {"global float *x", "{'count': 1, 'random': [0, 'inf']}", "must be finite"},
        {"global uchar *x", "{'values': [1, 256]}", "args.x.values[1]: 256 is out of range"},
        {"global int *x", "{'values': []}", "empty"},
        {"global int *x", "{'count': 3, 'values': [1]}", "\"count\" is 3, but \"values\" holds 1"},
        {"global int3 *x", "{'values': [1, 2, 3]}", "the last being padding"},
        {"global int *x", "{'bytes': '010'}", "odd number"},
        {"global int *x", "{'bytes': '0g'}", "character 2"},
        {"global int *x", "{'bytes': '0102'}", "2 bytes do not make whole elements"},
        {"global int *x", "{'file': 'gone.npy'}", "gone.npy"},
        {"global int *x", "{'same': 'x'}", "no buffer of its own"},
        {"global void *x", "{'count': 1, 'type': 'float5'}", "a scalar or vector type"},
        {"local int *x", "{'count': 1, 'fill': 0}", "local memory cannot be given contents"},
        {"image2d_t x", "{'image': {'size': [4]}}", "a list of length 2"},
        {"image1d_t x", "{'image': {'size': [4]}, 'values': [1, 2, 3, 4]}", "has 4 texels"},
        {"sampler_t x", "{'sampler': {'address': 'repeat'}}", "normalized"},
        {"int x", "1, 'x': 2", "k.json:1:"},
        {"ulong x", "18446744073709551615", "write it as a string"},
        {"int x, int width", "1, 'widht': 2", "did you mean \"width\"?"},
        {"int x, int y", "1", "\"y\" (int) of kernel k is missing"},
        {"int x", "1}, 'expect': {'x': {'fill': 0}", "only a buffer or an image"},
        {"global int *x", "{'count': 2}}, 'expect': {'x': {'at': 1, 'values': [1, 2]}",
         "reach past"},
        {"int x", "1}, 'format': 2, 'novelty': {", "needs a newer cltwin"},
        {"int x", "1}, 'tolerance': {'relative': -1", "tolerance.relative: -1"},
        {"int x", "1}, 'local': [1, 1], 'expect': {", "number of dimensions"},
    };
    for (size_t i = 0; i < TWIN_COUNT(mistakes); i++) {
        twin_arena arena = {0};
        bound b = {0};
        TWIN_ASSERT_FAILS(
            bound_load(
                &b, twin_arena_format(&arena, "kernel void k(%s) {}", mistakes[i].param),
                twin_arena_format(&arena, "'global': [1], 'args': {'x': %s}", mistakes[i].value)),
            TWIN_ERR_ARGUMENT, mistakes[i].message);
        bound_release(&b);
        twin_arena_release(&arena);
    }
}

static twin_status load_npy(bound *b, const char *type, char version, const char *header,
                            const void *data, size_t size)
{
    twin_text file = {0};
    uint32_t length = (uint32_t)strlen(header);
    twin_text_append(&file, (char[]){'\x93', 'N', 'U', 'M', 'P', 'Y', version, 0}, 8);
    twin_text_append(&file, &length, version == 1 ? 2 : 4);
    twin_text_add(&file, header);
    twin_text_append(&file, data, size);
    b->files[2] = (twin_embedded_file){"x.npy", file.data, file.length};
    char source[64];
    snprintf(source, sizeof source, "kernel void k(global %s *x) {}", type);
    twin_status status = bound_load(b, source, "'global': [1], 'args': {'x': {'file': 'x.npy'}}");
    twin_text_release(&file);
    return status;
}

Test(npy, order_type_and_byte_order_are_converted)
{
    bound b = {0};
    const char *fortran = "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }";
    const char columns[] = {0, 1, 0, 4, 0, 2, 0, 5, 0, 3, -1, -6};
    cr_assert_eq(load_npy(&b, "float", 2, fortran, columns, sizeof columns), TWIN_OK);
    ASSERT_HOLDS(b, 0, float, 1, 2, 3, 4, 5, -6);
    bound_release(&b);
    cr_assert_eq(load_npy(&b, "int3", 3, fortran, columns, sizeof columns), TWIN_OK);
    ASSERT_HOLDS(b, 0, int32_t, 1, 2, 3, 0, 4, 5, -6, 0);
    bound_release(&b);
    cr_assert_eq(load_npy(&b, "float2", 1, "{'descr': '<c16', 'fortran_order': False, 'shape': ()}",
                          (double[]){0.5, -2}, 16),
                 TWIN_OK);
    ASSERT_HOLDS(b, 0, float, 0.5F, -2);
    bound_release(&b);
}

Test(npy, what_cannot_be_read_faithfully_is_refused)
{
    static const struct {
        const char *header, *message;
    } files[] = {
        {"{'descr': '<f8', 'fortran_order': False, 'shape': (2,)}", "value 1, the double 2.5"},
        {"{'descr': '<f8', 'fortran_order': False, 'shape': (3,)}", "it holds 2 of 3 values"},
        {"{'descr': '<U2', 'fortran_order': False, 'shape': (2,)}", "dtype '<U2'"},
        {"{'descr': [('a', '<i4')], 'fortran_order': False, 'shape': (2,)}", "not a plain numeric"},
        {"{'descr': '<f8', 'fortran_order': False, 'shape': (4294967296, 4294967296)}", "'shape'"},
        {"{}", "lacks 'descr'"},
    };
    for (size_t i = 0; i < TWIN_COUNT(files); i++) {
        bound b = {0};
        TWIN_ASSERT_FAILS(load_npy(&b, "int", 1, files[i].header, (double[]){1, 2.5}, 16),
                          TWIN_ERR_ARGUMENT, files[i].message);
        bound_release(&b);
    }
}

/* The file has that name, and `keys` follow "file". */
static twin_status load_data(bound *b, const char *type, const char *name, const char *keys,
                             const char *bytes, size_t size)
{
    char source[64], args[128];
    *b = (bound){.files[2] = {name, bytes, size}};
    snprintf(source, sizeof source, "kernel void k(global %s *x) {}", type);
    snprintf(args, sizeof args, "'format': 1, 'global': [1], 'args': {'x': {'file': '%s'%s}}", name,
             keys);
    return bound_load(b, source, args);
}

#define BYTES(text) text, sizeof(text) - 1

typedef struct data_file {
    const char *type, *name, *bytes;
    size_t size;
    const char *more; /* the message, or further keys */
} data_file;

Test(data, a_file_with_a_format_is_refused_by_name)
{
    static const data_file files[] = {
        {"float", "x.npz", BYTES("PK\3\4\x14\0\0\0"), "x.npz is a NumPy archive"},
        {"float", "x.npy", BYTES("PK\3\4\x14\0\0\0"), "x.npy is a ZIP archive"},
        {"float", "x.bin", BYTES("\x1f\x8b\x08\x08time"), "is compressed with gzip"},
        {"int", "x.dat", BYTES("\x89HDF\r\n\x1a\n"), "is an HDF5 file"},
        {"uchar", "x", BYTES("\x89PNG\r\n\x1a\n"), "is a PNG image"},
        {"uchar", "x.PGM", BYTES("P5 1 1 255\n\7"), "is a Netpbm image"},
        {"int", "x.csv", BYTES("a,b\n1,x\n"), "is text of numbers"},
        {"int", "x.dat", BYTES("1 2\n3 4\n"), "is text of numbers"},
        {"uchar", "x.txt", BYTES("\xEF\xBB\xBFh\xC3\xB6he;t\r\n1,5;-2e3\r\n4;5\r\n"), "of numbers"},
        {"short", "x.txt",
         BYTES("\xFF\xFE"
               "1\0\r\0\n\0"
               "2\0"),
         "is text of numbers"},
        {"float", "x.txt", BYTES("2.5\n"), "x.txt is text"},
    };
    for (const data_file *f = files; f < files + TWIN_COUNT(files); f++) {
        bound b;
        TWIN_ASSERT_FAILS(load_data(&b, f->type, f->name, "", f->bytes, f->size), TWIN_ERR_ARGUMENT,
                          f->more);
        bound_release(&b);
    }
}

Test(data, raw_bytes_are_taken_as_they_are)
{
    static const data_file files[] = {
        {"float", "x.csv", BYTES("\0\0\x80\x3f"), ""},
        {"float", "x.f32", BYTES("AAAAAAAA"), ""},
        {"int", "x.bin",
         BYTES("1\0\0\0\n\0\0\0"
               "2\0\0\0"),
         ""},
        {"uchar", "x.raw", BYTES("BM01234567"), ""},
        {"char", "x.txt", BYTES("It was 4 o'clock, and the kernel counted words.\n"), ""},
        {"char", "x.csv", BYTES("1,2\n"), ", 'raw': true"},
        {"uchar", "launch-1.x.bin", BYTES("\x89PNG\r\n\x1a\n"), ""},
    };
    for (const data_file *f = files; f < files + TWIN_COUNT(files); f++) {
        bound b;
        cr_assert_eq(load_data(&b, f->type, f->name, f->more, f->bytes, f->size), TWIN_OK, "%s",
                     twin_last_error());
        cr_assert_eq(b.binding.launch.call.args[0].size, f->size);
        cr_assert_arr_eq(bound_bytes(&b, 0), f->bytes, f->size);
        bound_release(&b);
    }
}

Test(npy, is_read_under_any_name)
{
    bound b;
    twin_text file = {0};
    twin_npy_header(&file, TWIN_SCALAR_SHORT, (uint64_t[]){2}, 1);
    twin_text_append(&file, (int16_t[]){7, -1}, 4);
    cr_assert_eq(load_data(&b, "int", "x.bin", "", file.data, file.length), TWIN_OK, "%s",
                 twin_last_error());
    ASSERT_HOLDS(b, 0, int32_t, 7, -1);
    bound_release(&b);
    twin_text_release(&file);
}

Test(npy, a_damaged_file_is_never_read_past_its_end)
{
    twin_text file = {0};
    twin_npy_header(&file, TWIN_SCALAR_SHORT, (uint64_t[]){2, 3}, 2);
    cr_assert_eq(file.length % 64, 0);
    twin_text_append(&file, (int16_t[]){1, 2, 3, 4, 5, 6}, 12);
    twin_npy array;
    cr_assert_eq(twin_npy_parse(&array, file.data, file.length), TWIN_OK);
    cr_assert(array.count == 6 && array.type == TWIN_SCALAR_SHORT);
    for (uint64_t turn = 0; turn < 20000; turn++) {
        uint64_t bits = twin_random_bits(7, turn);
        size_t size = file.length - (bits >> 32) % 16;
        unsigned char *copy = memcpy(malloc(size), file.data, size);
        copy[bits % size] = (unsigned char)(bits >> 48);
        if (twin_npy_parse(&array, copy, size) == TWIN_OK) {
            cr_assert_leq(array.data + array.count * twin_scalars[array.type].size, copy + size);
        }
        free(copy);
    }
    twin_text_release(&file);
}
