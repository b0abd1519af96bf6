/* A whole program as one readable C file. Its fast form has the code that an embedded program has:
 * the same grids, for the same instruction sets. */
#include "emu/ahead/section.h"
#include "emu/ahead/steps.h"
#include "emu/module/module.h"

#include <inttypes.h>

enum {
    PORTABLE_LANES = 4, /* what every processor that we run on has */
    BYTES_IN_A_LINE = 16
};

typedef struct translation {
    twin_module *module;
    twin_translation kind;
    twin_text *out;
} translation;

static const char preamble[] =
    "/* Translated from OpenCL C by cltwin " TWIN_VERSION_TEXT ". Compile it with -fopenmp.\n"
    " * Each kernel K is the function cltwin_K, which takes a tw_launch. */\n"
    "#ifdef __clang__\n"
    "#pragma STDC FP_CONTRACT OFF\n"
    "#else\n"
    "#pragma GCC optimize(\"fp-contract=off\", \"wrapv\", \"no-math-errno\", "
    "\"no-tree-vectorize\")\n"
    "#endif\n\n";

static void write_relocations(twin_c_writer *w)
{
    const twin_ir_module *ir = w->input->module;
    const uint64_t *offsets = w->input->statics.offsets;
    twin_write(w, "__attribute__((constructor)) static void relocate_statics(void)");
    twin_write(w, "{");
    for (size_t i = 0; i < ir->object_count; i++) {
        for (size_t k = 0; k < ir->objects[i]->reloc_count; k++) {
            twin_write(w, "tw_at(u%u, statics + %" PRIu64 ") += %s;", ir->address_bits,
                       offsets[i] + ir->objects[i]->relocs[k].offset,
                       ir->address_bits == 32 ? "TW_DEVICE_REGIONS" : "(u64)statics");
        }
    }
    twin_write(w, "}\n");
}

static void write_statics(twin_c_writer *w)
{
    const twin_statics *statics = &w->input->statics;
    uint8_t *bytes = twin_arena_alloc(w->arena, 1, statics->size);
    twin_statics_fill(statics, w->input->module, bytes, 0);
    uint64_t used = statics->size;
    while (used > 1 && !bytes[used - 1]) {
        used--;
    }
    twin_write(w, "static _Alignas(%" PRIu64 ") u8 statics[%" PRIu64 "] = {", statics->align,
               statics->size);
    for (uint64_t i = 0; i < used; i++) {
        bool ends_line = (i + 1) % BYTES_IN_A_LINE == 0 || i + 1 == used;
        twin_text_format(w->out, "%s%u,%s", i % BYTES_IN_A_LINE ? " " : "    ", bytes[i],
                         ends_line ? "\n" : "");
    }
    twin_write(w, "};\n");
    write_relocations(w);
}

/* The C names of a kernel's code and function. Clang takes letters in names that C may not. */
static const char *kernel_name(twin_c_writer *w, size_t index)
{
    const char *name = w->input->module->kernels[index].signature->name;
    for (const char *c = name; *c; c++) {
        if (*c < '0' || *c > 'z') {
            return twin_name(w, name, "k", (uint32_t)index);
        }
    }
    return name;
}

static void write_kernel(twin_c_writer *w, const translation *t, size_t index)
{
    const twin_kernel_facts *facts = twin_module_facts(t->module, index);
    const twin_ir_func *entry = w->input->module->kernels[index].entry;
    const char *name = kernel_name(w, index);
    twin_grid grid =
        twin_grid_any(PORTABLE_LANES, facts->uses_sub_groups ? facts->sub_group_size : 0);
    const char *obstacle = twin_lanes_obstacle(w->input, index, &grid);
    twin_write(w, "/* Kernel %s, one work-item at a time. */\n", name);
    twin_write_plain(w, entry, twin_string(w, "plain_%s_code", name), "static ");
    if (obstacle) {
        twin_write(w, "/* Kernel %s is not vectorised: %s. */\n", name, obstacle);
    } else {
        twin_write(w, "/* Kernel %s, with work-items in SIMD lanes. */\n", name);
        twin_write_lanes(w, entry, &grid, twin_string(w, "lanes_%s_code", name), "static ");
    }
    if (t->kind == TWIN_TRANSLATE_FAST) {
        twin_write(w, "static const tw_code *%s(const tw_launch *launch, const tw_code *code);\n",
                   twin_name(w, name, "fastest", (uint32_t)index));
    }
    twin_write(w, "int cltwin_%s(const tw_launch *launch)", name);
    twin_write(w, "{");
    twin_write(w, "const tw_code *code = &plain_%s_code;", name);
    if (!obstacle) {
        twin_write(w, "if (tw_launch_below(launch, %#" PRIx64 ")) {", TWIN_LANES_LIMIT);
        twin_write(w, "code = &lanes_%s_code;", name);
        twin_write(w, "}");
    }
    if (t->kind == TWIN_TRANSLATE_FAST) {
        twin_write(w, "code = %s(launch, code);", twin_name(w, name, "fastest", (uint32_t)index));
    }
    twin_write(w, "return tw_run_embedded(*launch, code, %s, %u);",
               w->input->statics.size ? "statics" : "0", facts->sub_group_size);
    twin_write(w, "}\n");
}

/* When a launch may use the code of a grid, as serves() in run/embedded.c decides it. */
static const char *grid_condition(twin_c_writer *w, const twin_grid *grid)
{
    if (!grid->lanes) {
        return "";
    }
    const char *shape =
        grid->local[0]
            ? twin_string(w, "tw_groups_are(launch, %u, %u, %u)", grid->local[0], grid->local[1],
                          grid->local[2])
            : twin_string(w, "tw_groups_divide(launch, %u, %u)%s", grid->divides[0],
                          grid->divides[1],
                          grid->one_row ? " && launch->local[1] * launch->local[2] == 1" : "");
    return twin_string(w, " && tw_launch_below(launch, %#" PRIx64 ") && %s", TWIN_LANES_LIMIT,
                       shape);
}

/* A section has vectors of one width, and a narrow group may ask for another. */
static bool fills_vectors(const twin_grid *grid)
{
    const twin_grid transposed = twin_grid_transpose(*grid);
    return grid->lanes && twin_warp_begin(grid).lanes == grid->lanes &&
           twin_warp_begin(&transposed).lanes == grid->lanes;
}

/* Writes each kernel for one instruction set, and adds to its `choices` the lines that pick that.
 */
static void write_section(twin_c_writer *outer, const translation *t, const twin_isa *isa,
                          size_t number, const char **choices)
{
    const twin_emu_program program = {.module = t->module, .isa = isa, .input = *outer->input};
    const size_t start = t->out->length;
    twin_c_writer w;
    twin_section_start(&w, outer, isa);
    for (size_t i = 0; i < w.input->module->kernel_count; i++) {
        const twin_ir_func *entry = w.input->module->kernels[i].entry;
        size_t count = 0;
        const twin_grid *grids =
            twin_module_facts(t->module, i)->unsupported
                ? NULL
                : twin_ahead_grids(w.arena, &(twin_ahead_request){0}, &program, i, &count);
        for (size_t k = 0; k < count; k++) {
            const char *code = twin_string(&w, "%s_kernel%zu_code%zu", isa->name, i, k);
            if (fills_vectors(&grids[k])) {
                twin_write_lanes(&w, entry, &grids[k], code, "static ");
            } else if (count == 1) {
                twin_write_plain(&w, entry, code, "static ");
            } else {
                continue; /* a lesser instruction set's code serves these launches */
            }
            choices[i] = twin_string(
                &w, "%s    if (tw_isa_best() >= %zu%s) {\n        return &%s;\n    }\n",
                choices[i] ? choices[i] : "", number, grid_condition(&w, &grids[k]), code);
        }
    }
    twin_section_finish(&w, start, isa);
}

static void write_fast_code(twin_c_writer *w, const translation *t)
{
    const size_t kernel_count = w->input->module->kernel_count;
    const char **choices = TWIN_NEW_ARRAY(w->arena, const char *, kernel_count);
    size_t isa_count = 0;
    const twin_isa *isas = twin_isa_list("x86_64", &isa_count);
    twin_write_support(w->out, "isa.h");
    twin_write(w, "#ifdef __x86_64__");
    for (size_t i = isa_count - 1; i > 0; i--) {
        write_section(w, t, &isas[i], i, choices);
    }
    twin_write(w, "#endif\n");
    for (size_t i = 0; i < kernel_count; i++) {
        if (choices[i]) {
            twin_text_format(
                w->out,
                "static const tw_code *%s(const tw_launch *launch, const tw_code *code)\n"
                "{\n#ifdef __x86_64__\n%s#endif\n    return code;\n}\n\n",
                twin_name(w, kernel_name(w, i), "fastest", (uint32_t)i), choices[i]);
        }
    }
}

static void translate(twin_arena *arena, void *context)
{
    const translation *t = context;
    twin_emit_input input;
    twin_c_writer w;
    twin_emit_input_make(&input, arena, twin_module_ir(t->module));
    twin_c_writer_start(&w, arena, &input, t->out);
    w.quotes_source = true;
    twin_text_add(t->out, preamble);
    size_t start = t->out->length;
    twin_write_support(t->out, "float_mode.h");
    twin_write_support(t->out, "run.h");
    if (input.statics.size) {
        write_statics(&w);
    }
    for (size_t i = 0; i < input.module->kernel_count; i++) {
        if (!twin_module_facts(t->module, i)->unsupported) {
            write_kernel(&w, t, i);
        }
    }
    twin_write_head(&w, start);
    if (t->kind == TWIN_TRANSLATE_FAST) {
        write_fast_code(&w, t);
    }
}

twin_status twin_module_translate(twin_module *module, twin_translation kind, twin_text *out)
{
    twin_arena arena = {0};
    twin_status status = twin_emit_guarded(&arena, twin_module_ir(module), translate,
                                           &(translation){module, kind, out});
    twin_arena_release(&arena);
    return status == TWIN_OK ? twin_text_status(out) : status;
}
