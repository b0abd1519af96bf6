/* A whole program as one readable C file. */
#include "emu/emit/section.h"
#include "emu/module/module.h"

#include <inttypes.h>

enum {
    PORTABLE_LANES = 4, /* what every processor that we run on has */
    USUAL_TILE_WIDTH = 16,
    USUAL_TILE_ROWS = 4,
    BYTES_IN_A_LINE = 16
};

typedef struct translation {
    const twin_module *module;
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

/* The grids that a section has a kernel for, the fastest first. Gives how many. */
static size_t section_grids(const twin_c_writer *w, const translation *t, size_t index,
                            const twin_section *section, twin_grid grids[2])
{
    const twin_kernel_facts *facts = twin_module_facts(t->module, index);
    twin_grid any =
        twin_grid_any(section->lanes, facts->uses_sub_groups ? facts->sub_group_size : 0);
    if (facts->unsupported) {
        return 0;
    }
    if (twin_lanes_obstacle(w->input, index, &any)) {
        grids[0] = (twin_grid){0};
        return 1;
    }
    grids[0] = grids[1] = any;
    grids[0].one_row = facts->dims <= 1;
    grids[0].divides[0] = grids[0].width = grids[0].one_row ? TWIN_WARP_MOST : USUAL_TILE_WIDTH;
    grids[0].divides[1] = grids[0].one_row ? 1 : USUAL_TILE_ROWS;
    return 2;
}

static const char *section_code(twin_c_writer *w, const twin_section *section, size_t index,
                                size_t grid)
{
    return twin_string(w, "%s_kernel%zu_code%zu", section->name, index, grid);
}

static void write_section(const twin_c_writer *outer, const translation *t,
                          const twin_section *section)
{
    twin_c_writer w;
    size_t start = t->out->length;
    twin_section_start(&w, outer, section);
    for (size_t i = 0; i < w.input->module->kernel_count; i++) {
        const twin_ir_func *entry = w.input->module->kernels[i].entry;
        twin_grid grids[2];
        for (size_t k = 0, count = section_grids(&w, t, i, section, grids); k < count; k++) {
            if (grids[k].lanes) {
                twin_write_lanes(&w, entry, &grids[k], section_code(&w, section, i, k), "static ");
            } else {
                twin_write_plain(&w, entry, section_code(&w, section, i, k), "static ");
            }
        }
    }
    twin_section_finish(&w, start, section);
}

static const char *grid_condition(twin_c_writer *w, const twin_grid *grid)
{
    if (!grid->lanes) {
        return "";
    }
    return twin_string(
        w, " && tw_launch_below(launch, %#" PRIx64 ") && tw_groups_divide(launch, %u, %u)%s",
        TWIN_LANES_LIMIT, grid->divides[0], grid->divides[1],
        grid->one_row ? " && launch->local[1] * launch->local[2] == 1" : "");
}

static void write_choice(twin_c_writer *w, const translation *t, size_t index)
{
    twin_write(w, "static const tw_code *%s(const tw_launch *launch, const tw_code *code)",
               twin_name(w, kernel_name(w, index), "fastest", (uint32_t)index));
    twin_write(w, "{");
    twin_text_add(w->out, "#ifdef __x86_64__\n");
    for (size_t s = 0; s < TWIN_COUNT(twin_sections); s++) {
        twin_grid grids[2];
        size_t count = section_grids(w, t, index, &twin_sections[s], grids);
        for (size_t k = 0; k < count; k++) {
            twin_write(w, "if (tw_isa_best() == %zu%s) {", s + 1, grid_condition(w, &grids[k]));
            twin_write(w, "return &%s;", section_code(w, &twin_sections[s], index, k));
            twin_write(w, "}");
        }
    }
    twin_text_add(w->out, "#endif\n");
    twin_write(w, "return code;");
    twin_write(w, "}\n");
}

static void write_fast_code(twin_c_writer *w, const translation *t)
{
    twin_write_support(w->out, "isa.h");
    twin_write(w, "#ifdef __x86_64__");
    for (size_t s = 0; s < TWIN_COUNT(twin_sections); s++) {
        write_section(w, t, &twin_sections[s]);
    }
    twin_write(w, "#endif\n");
    for (size_t i = 0; i < w->input->module->kernel_count; i++) {
        if (!twin_module_facts(t->module, i)->unsupported) {
            write_choice(w, t, i);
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
