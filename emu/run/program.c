/* A program of the twin. A kernel is emitted and compiled when a launch first needs it. */
#include "emu/run/program.h"

#include "emu/module.h"
#include "emu/simulated/plant.h"

#include <stdlib.h>
#include <string.h>

/* So that a variable's address has the same low bits for the host and for a 32-bit target. */
enum {
    STATICS_ALIGN = 4096
};

struct twin_variant {
    struct twin_variant *next;
    twin_grid grid;
    twin_jit_library *library;
    const tw_code *code;
};

static void survey(twin_arena *arena, void *context)
{
    twin_emu_program *program = context;
    const twin_ir_module *ir =
        twin_defect_plant(arena, twin_module_ir(program->module), program->options.fault);
    twin_emit_input_make(&program->input, arena, ir);
    program->input.settling = program->options.unfused ? TWIN_SETTLE_UNFUSED : TWIN_SETTLE_ALL;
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
    twin_status status = twin_module_create(&program->module, source, &options->profile, log);
    if (status == TWIN_OK) {
        status = twin_emit_guarded(&program->arena, survey, program);
    }
    if (status != TWIN_OK) {
        twin_emu_program_destroy(program);
        return status;
    }
    *out = program;
    return TWIN_OK;
}

void twin_emu_program_destroy(twin_emu_program *program)
{
    if (!program) {
        return;
    }
    for (size_t i = 0; program->variants && i < program->input.module->kernel_count; i++) {
        for (struct twin_variant *variant = program->variants[i]; variant;
             variant = variant->next) {
            twin_jit_unload(variant->library);
        }
    }
    twin_arena_release(&program->arena);
    twin_module_destroy(program->module);
    pthread_mutex_destroy(&program->lock);
    free(program);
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
    twin_text text;
} emission;

static void emit(twin_arena *arena, void *context)
{
    emission *e = context;
    twin_emit_kernel(&e->text, arena, e->input, e->kernel, e->grid);
}

static twin_status compile(const twin_emu_program *program, size_t kernel,
                           struct twin_variant *variant)
{
    twin_arena arena = {0};
    emission e = {.input = &program->input, .kernel = kernel, .grid = &variant->grid};
    twin_status status = twin_emit_guarded(&arena, emit, &e);
    twin_arena_release(&arena);
    if (status == TWIN_OK) {
        status = twin_text_status(&e.text);
    }
    if (status == TWIN_OK) {
        status = twin_isa_compile(&variant->library, program->isa, e.text.data, e.text.length);
    }
    twin_text_release(&e.text);
    if (status != TWIN_OK) {
        return status;
    }
    variant->code = twin_jit_symbol(variant->library, TWIN_CODE_SYMBOL);
    if (!variant->code) {
        twin_jit_unload(variant->library);
        return twin_fail(TWIN_ERR_BUILD, "the compiled twin does not export " TWIN_CODE_SYMBOL);
    }
    return TWIN_OK;
}

twin_status twin_emu_program_code(twin_emu_program *program, size_t kernel, const twin_grid *grid,
                                  const tw_code **out)
{
    twin_status status = TWIN_OK;
    pthread_mutex_lock(&program->lock);
    struct twin_variant *variant = program->variants[kernel];
    while (variant && memcmp(&variant->grid, grid, sizeof *grid) != 0) {
        variant = variant->next;
    }
    if (!variant) {
        variant = TWIN_NEW(&program->arena, struct twin_variant);
        status = variant ? TWIN_OK : TWIN_ERR_MEMORY;
    }
    if (variant && !variant->code) {
        *variant = (struct twin_variant){.next = program->variants[kernel], .grid = *grid};
        status = compile(program, kernel, variant);
        program->variants[kernel] = status == TWIN_OK ? variant : variant->next;
    }
    *out = status == TWIN_OK ? variant->code : NULL;
    pthread_mutex_unlock(&program->lock);
    return status;
}
