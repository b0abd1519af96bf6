/* A program of the twin: its module, its variables, and the C of its kernels. */
#include "emu/run/program.h"

#include "emu/module/module.h"
#include "emu/passes/simulated_faults.h"
#include "emu/run/engine.h"

#include <stdlib.h>

/* So that a variable's address has the same low bits for the host and for a 32-bit target. */
enum {
    STATICS_ALIGN = 4096
};

void twin_emu_program_prepare_ir(twin_emu_program *program, const twin_ir_module *ir)
{
    twin_arena *arena = &program->arena;
    twin_emit_input_make(&program->input, arena, ir);
    program->input.stripping = program->options.unfused ? TWIN_STRIP_AND_UNFUSE : TWIN_STRIP_ALL;
    program->variants = TWIN_NEW_ARRAY(arena, struct twin_variant *, ir->kernel_count);

    const twin_statics *statics = &program->input.statics;
    if (statics->size) {
        uint64_t align = statics->align > STATICS_ALIGN ? statics->align : STATICS_ALIGN;
        uint8_t *block = twin_arena_alloc(arena, 1, statics->size + align);
        program->statics = block + -(uintptr_t)block % align;
        twin_statics_fill(statics, ir, program->statics,
                          ir->address_bits == 32 ? TW_DEVICE_REGIONS : (uintptr_t)program->statics);
    }
}

static void prepare_module(twin_arena *arena, void *context)
{
    twin_emu_program *program = context;
    twin_emu_program_prepare_ir(
        program, twin_defect_plant(arena, twin_module_ir(program->module), program->options.fault));
}

twin_status twin_emu_program_create(twin_emu_program **out, const twin_source *source,
                                    const twin_emu_options *options, const twin_isa *isa,
                                    twin_text *log)
{
    twin_emu_program *program = calloc(1, sizeof *program);
    *out = NULL;
    if (!program) {
        return twin_fail_memory();
    }
    program->options = *options;
    program->isa = isa;
    pthread_mutex_init(&program->lock, NULL);
    program->embedded = source->unit_count ? source->units[0].embedded : NULL;
    twin_status status = twin_engine_choose(&program->only_engine);
    if (status == TWIN_OK) {
        status = twin_module_create(&program->module, source, &options->profile, log);
    }
    if (status == TWIN_OK && options->perturbed) {
        status = twin_module_perturb(program->module);
    }
    if (status == TWIN_OK) {
        status = twin_emit_guarded(&program->arena, twin_module_ir(program->module), prepare_module,
                                   program);
    }
    if (status != TWIN_OK) {
        twin_emu_program_destroy(program);
        return status;
    }
    *out = program;
    return TWIN_OK;
}

void twin_emu_program_release(twin_emu_program *program)
{
    for (size_t i = 0; program->variants && i < program->input.module->kernel_count; i++) {
        twin_variants_release(program->variants[i]);
    }
    twin_arena_release(&program->arena);
    pthread_mutex_destroy(&program->lock);
}

void twin_emu_program_destroy(twin_emu_program *program)
{
    if (program) {
        twin_emu_program_release(program);
        twin_module_destroy(program->module);
        free(program);
    }
}

twin_status twin_emu_program_find(const twin_emu_program *program, const char *kernel,
                                  size_t *index)
{
    if (!twin_module_find(program->module, kernel, index)) {
        return twin_fail(TWIN_ERR_ARGUMENT, "the program has no kernel `%s`", kernel);
    }
    const char *unsupported = twin_module_facts(program->module, *index)->unsupported;
    return unsupported ? twin_fail(TWIN_ERR_UNSUPPORTED, "%s", unsupported) : TWIN_OK;
}

typedef struct emission {
    const twin_emit_input *input;
    size_t kernel;
    const twin_grid *grid;
    twin_text *text;
} emission;

static void emit(twin_arena *arena, void *context)
{
    const emission *e = context;
    twin_emit_kernel(e->text, arena, e->input, e->kernel, e->grid);
}

twin_status twin_emu_program_emit(const twin_emu_program *program, size_t kernel,
                                  const twin_grid *grid, twin_text *out)
{
    twin_arena arena = {0};
    twin_status status = twin_emit_guarded(&arena, program->input.module, emit,
                                           &(emission){&program->input, kernel, grid, out});
    twin_arena_release(&arena);
    return status == TWIN_OK ? twin_text_status(out) : status;
}

twin_status twin_emu_program_identify(const twin_emu_program *program, size_t kernel,
                                      twin_cache_key *out)
{
    twin_text text = {0};
    twin_status status = twin_emu_program_emit(program, kernel, &(twin_grid){0}, &text);
    *out = twin_cache_key_of(text.data, text.length);
    twin_text_release(&text);
    return status;
}
