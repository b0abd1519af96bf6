/* The layouts of types and the signatures of kernels. */
#include "tests/tools/support/scratch.h"
#include "tests/unit/emu/front/front.h"

enum {
    RECORDS = 400
};

static size_t below(unsigned *seed, size_t bound)
{
    return (size_t)rand_r(seed) % bound;
}

static void write_attributes(twin_text *out, unsigned *seed)
{
    if (below(seed, 6) == 0) {
        twin_text_add(out, " __attribute__((packed))");
    }
    if (below(seed, 6) == 0) {
        twin_text_format(out, " __attribute__((aligned(%d)))", 1 << below(seed, 7));
    }
}

static void write_member(twin_text *out, unsigned *seed, size_t record, size_t index)
{
    static const char *const types[] = {"char",   "bool",   "short",  "int",          "long",
                                        "float",  "double", "size_t", "char3",        "short2",
                                        "float3", "int8",   "long16", "global int *", "enum small",
                                        "loose",  "strict"};
    const size_t choice = below(seed, TWIN_COUNT(types) + 2);
    const char *type = choice < TWIN_COUNT(types) ? types[choice] : "char";
    if (choice >= TWIN_COUNT(types) && record > 0) {
        twin_text_format(out, " R%zu m%zu", below(seed, record), index);
    } else {
        twin_text_format(out, " %s m%zu", type, index);
    }
    /* An array of a type that is aligned past its size is an error in later Clangs. */
    if (below(seed, 4) == 0 && strcmp(type, "strict") != 0) {
        twin_text_format(out, "[%zu]", below(seed, 4));
    }
    write_attributes(out, seed);
    twin_text_add(out, ";");
}

static void write_records(twin_text *out, unsigned seed)
{
    twin_text_add(out, "enum __attribute__((packed)) small { SMALL = 300 };\n"
                       "typedef long loose __attribute__((aligned(2)));\n"
                       "typedef short strict __attribute__((aligned(16)));\n");
    for (size_t i = 0; i < RECORDS; i++) {
        twin_text_format(out, "#pragma pack(%d)\n", below(&seed, 4) ? 0 : 1 << below(&seed, 5));
        twin_text_add(out, below(&seed, 4) ? "typedef struct {" : "typedef union {");
        for (size_t j = 0, count = 1 + below(&seed, 6); j < count; j++) {
            write_member(out, &seed, i, j);
        }
        twin_text_add(out, " }");
        write_attributes(out, &seed);
        twin_text_format(out, " R%zu;\nkernel void k%zu(global R%zu *p) {}\n", i, i, i);
    }
}

static void write_claims(twin_text *out, const twin_layout *layout)
{
    twin_text_format(out, "_Static_assert(sizeof(%s) == %zu && _Alignof(%s) == %zu", layout->name,
                     (size_t)layout->size, layout->name, (size_t)layout->align);
    for (size_t i = 0; i < layout->count; i++) {
        twin_text_format(out, " && __builtin_offsetof(%s, %s) == %zu", layout->name,
                         layout->fields[i].name, (size_t)layout->fields[i].offset);
    }
    twin_text_add(out, ", \"\");\n");
}

static void compare_with_clang(uint32_t address_bits, unsigned seed)
{
    twin_scratch scratch = twin_scratch_create();
    const twin_profile target = front_target(address_bits);
    twin_text source = {0}, errors = {0};
    write_records(&source, seed);
    const twin_unit *unit = front_parse(&scratch.arena, twin_parse_unit, source.data, "", &target);
    cr_assert_eq(unit->kernel_count, RECORDS);
    for (size_t i = 0; i < RECORDS; i++) {
        write_claims(&source, unit->kernels[i]->signature->params[0].layout);
    }
    const char *path = twin_scratch_write(&scratch, "k.cl", source.data);
    front_clang(&path, 1, NULL, address_bits, &errors);
    cr_expect_eq(errors.length, 0, "seed %u: %.1000s", seed, twin_text_string(&errors));
    twin_text_release(&source);
    twin_text_release(&errors);
    twin_scratch_destroy(&scratch);
}

Test(layouts, random_structs_lie_as_in_clang)
{
    compare_with_clang(64, 1);
    compare_with_clang(32, 2);
}

Test(layouts, a_signature_describes_each_parameter)
{
    twin_arena arena = {0};
    const twin_profile target = front_target(32);
    const twin_unit *unit = front_parse(
        &arena, twin_parse_unit,
        "typedef struct { char tag; size_t n[2]; float3 v; } Shape;\n"
        "__attribute__((reqd_work_group_size(8, 4, 1))) kernel void k(const global Shape "
        "*restrict, local volatile unsigned int *, "
        "constant float4 *, ushort2, write_only image3d_t, sampler_t);\n"
        "kernel void k(const global Shape *restrict s, local volatile unsigned int *l,\n"
        "              constant float4 *c, ushort2 v, write_only image3d_t im, sampler_t how) {}",
        "", &target);
    const twin_signature *signature = unit->kernels[0]->signature;
    const twin_param *params = signature->params;
    cr_assert_eq(signature->param_count, 6);
    cr_expect_eq(signature->required_local[1], 4);
    cr_expect_str_eq(signature->attributes, "reqd_work_group_size(8,4,1)");

    const twin_layout *shape = params[0].layout;
    cr_expect_str_eq(params[0].type_name, "Shape*");
    cr_expect(params[0].kind == TWIN_PARAM_BUFFER && params[0].is_const && params[0].is_restrict);
    cr_expect(shape->size == 32 && shape->fields[1].offset == 4 && shape->fields[2].offset == 16);
    cr_expect(shape->address_sized && shape->fields[1].layout->element->address_sized);
    cr_expect_not(shape->fields[2].layout->address_sized);

    cr_expect_str_eq(params[1].type_name, "uint*");
    cr_expect(params[1].kind == TWIN_PARAM_LOCAL && params[1].is_volatile);
    cr_expect(params[2].space == TWIN_SPACE_CONSTANT && params[2].is_const);
    cr_expect(params[3].kind == TWIN_PARAM_VALUE && params[3].layout->size == 4);
    cr_expect(params[3].place.line == 4 && params[3].place.column == 43);
    cr_expect(params[4].image == TWIN_IMAGE_3D && params[4].access == TWIN_ACCESS_WRITE);
    cr_expect_eq(params[5].kind, TWIN_PARAM_SAMPLER);
    twin_arena_release(&arena);
}
