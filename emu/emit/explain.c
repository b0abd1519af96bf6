/* Tells a user what keeps a kernel, or a part of one, from running as whole vectors. The remarks
 * come from the lanes emitter itself, whose code is thrown away. */
#include "core/map.h"
#include "emu/emit/writer.h"
#include "emu/module/module.h"

#include <string.h>

/* The remarks are the same for every vector width, so any one will do. */
enum {
    LANES = 8
};

typedef struct explanation {
    const twin_module *module;
    twin_text *out;
    twin_text code;
} explanation;

static const char *line_of(twin_arena *arena, const twin_ir_site *site, const char *text)
{
    if (!site || !site->place.line) {
        return twin_arena_format(arena, "  %s\n", text);
    }
    return twin_arena_format(arena, "  %s:%u:%u: %s\n", site->place.file, site->place.line,
                             site->place.column, text);
}

/* A function that is inlined or a loop that is unrolled repeats its remarks. */
static void write_remarks(explanation *e, twin_arena *arena, const twin_remarks *remarks)
{
    twin_map said = {0};
    for (size_t i = 0; i < remarks->count; i++) {
        const char *line = line_of(arena, remarks->items[i].site, remarks->items[i].text);
        void **slot = twin_map_slot(&said, arena, line, strlen(line));
        if (!*slot) {
            *slot = e;
            twin_text_add(e->out, line);
        }
    }
}

static void write_refusal(explanation *e, twin_arena *arena, const char *kernel,
                          const twin_ir_site *site, const char *reason)
{
    twin_text_format(e->out, "kernel %s is not vectorised\n%s", kernel,
                     line_of(arena, site, reason));
}

static void explain_kernel(explanation *e, twin_arena *arena, const twin_emit_input *input,
                           size_t index)
{
    const twin_kernel_facts *facts = twin_module_facts(e->module, index);
    const twin_ir_kernel *kernel = &input->module->kernels[index];
    const char *name = kernel->signature->name;
    twin_grid grid = twin_grid_any(LANES, facts->uses_sub_groups ? facts->sub_group_size : 0);
    const char *obstacle = twin_lanes_obstacle(input, index, &grid);
    if (obstacle) {
        const twin_traits *traits = &input->traits[kernel->entry->id];
        write_refusal(e, arena, name, traits->jumps || traits->spins ? traits->obstacle_site : NULL,
                      obstacle);
        return;
    }
    twin_c_writer w;
    twin_remarks remarks = {0};
    e->code.length = 0;
    twin_c_writer_start(&w, arena, input, &e->code);
    w.quotes_source = true;
    w.remarks = &remarks;
    twin_write_lanes(&w, kernel->entry, &grid, TWIN_CODE_SYMBOL, "");
    if (remarks.declined) {
        write_refusal(e, arena, name, NULL, remarks.declined);
        return;
    }
    twin_text_format(e->out, "kernel %s is vectorised%s\n", name,
                     remarks.count ? ", but" : " throughout");
    write_remarks(e, arena, &remarks);
}

static void explain(twin_arena *arena, void *context)
{
    explanation *e = context;
    twin_emit_input input;
    twin_emit_input_make(&input, arena, twin_module_ir(e->module));
    for (size_t i = 0; i < input.module->kernel_count; i++) {
        if (!twin_module_facts(e->module, i)->unsupported) {
            explain_kernel(e, arena, &input, i);
        }
    }
}

twin_status twin_module_explain(twin_module *module, twin_text *out)
{
    twin_arena arena = {0};
    explanation e = {.module = module, .out = out};
    twin_status status = twin_emit_guarded(&arena, twin_module_ir(module), explain, &e);
    twin_arena_release(&arena);
    twin_text_release(&e.code);
    return status == TWIN_OK ? twin_text_status(out) : status;
}
