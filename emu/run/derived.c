/* Programs of the twin that run a rewritten copy of another's module. */
#include "emu/derived.h"

#include "emu/passes/passes.h"
#include "emu/passes/rewrite.h"
#include "emu/run/program.h"

#include <stdlib.h>

typedef struct derived {
    twin_emu_program program;
    const twin_emu_program *parent;
    size_t kernel;
    const twin_branches *branches;
    uint8_t *marks;
} derived;

static twin_ir_module *module_copy(twin_arena *arena, const derived *self)
{
    const twin_ir_module *module = self->parent->input.module;
    return twin_ir_module_copy(arena, module,
                               TWIN_NEW_ARRAY(arena, twin_traits, module->func_count));
}

static void make_lockstep(twin_arena *arena, void *context)
{
    derived *self = context;
    twin_ir_module *module = module_copy(arena, self);
    twin_pass_lockstep(arena, module);
    twin_emu_program_prepare_ir(&self->program, module);
    self->program.statics = self->parent->statics;
    self->program.options.emitter = TWIN_EMITTER_PLAIN;
}

static void make_covering(twin_arena *arena, void *context)
{
    derived *self = context;
    twin_ir_module *module = module_copy(arena, self);
    const twin_ir_kernel *kernel = &module->kernels[self->kernel];
    const twin_traits *traits = self->parent->input.traits;
    twin_ir_func *ssa = traits[kernel->entry->id].size <= TWIN_LANES_LARGEST_KERNEL
                            ? twin_pass_inline(arena, kernel->entry, traits, TWIN_INLINE_LANES)
                            : NULL;
    twin_reach reach;
    twin_reach_find(&reach, arena, kernel->entry);
    self->branches = twin_branches_find(arena, kernel, &reach,
                                        ssa && twin_passes_to_ssa(arena, ssa) ? ssa : NULL);
    const twin_ir_object *marks = twin_pass_cover_branches(arena, module, &reach, self->branches);
    twin_emu_program_prepare_ir(&self->program, module);
    self->marks = self->program.statics + self->program.input.statics.offsets[marks->id];
}

static twin_status derive(twin_backend_program **out, const twin_emu_program *parent, size_t kernel,
                          void (*make)(twin_arena *arena, void *context))
{
    derived *self = malloc(sizeof *self);
    *out = (twin_backend_program *)self;
    if (!self) {
        return twin_fail_memory();
    }
    *self = (derived){{.module = parent->module,
                       .options = parent->options,
                       .isa = parent->isa,
                       .only_engine = parent->only_engine,
                       .lock = PTHREAD_MUTEX_INITIALIZER},
                      parent,
                      .kernel = kernel};
    twin_status status = twin_emit_guarded(&self->program.arena, parent->input.module, make, self);
    if (status != TWIN_OK) {
        twin_emu_derived_destroy(*out);
        *out = NULL;
    }
    return status;
}

twin_status twin_emu_derive_lockstep(twin_backend_program **out, twin_backend_program *parent,
                                     uint32_t width)
{
    twin_status status = derive(out, (twin_emu_program *)parent, 0, make_lockstep);
    if (status == TWIN_OK) {
        ((twin_emu_program *)*out)->lockstep = width;
    }
    return status;
}

twin_status twin_emu_derive_covering(twin_backend_program **out, const twin_branches **branches,
                                     twin_backend_program *parent, const char *kernel)
{
    size_t index = 0;
    twin_status status = twin_emu_program_find((twin_emu_program *)parent, kernel, &index);
    status =
        status == TWIN_OK ? derive(out, (twin_emu_program *)parent, index, make_covering) : status;
    *branches = status == TWIN_OK ? ((derived *)*out)->branches : NULL;
    return status;
}

void twin_emu_coverage_take(twin_backend_program *covering, twin_branch_coverage *out)
{
    uint8_t *marks = ((derived *)covering)->marks;
    for (size_t i = 0; i < TWIN_MOST_BRANCHES; i++, marks += 2) {
        out->ways[i] = (uint8_t)(marks[0] + 2 * marks[1]);
        marks[0] = marks[1] = 0;
    }
}

void twin_emu_derived_destroy(twin_backend_program *derived_program)
{
    if (derived_program) {
        twin_emu_program_release((twin_emu_program *)derived_program);
        free(derived_program);
    }
}
