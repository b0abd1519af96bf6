/* A program of the twin. A kernel is emitted and compiled when a launch first needs it. */
#include "emu/run/program.h"

#include "core/os.h"
#include "emu/module.h"
#include "emu/run/embedded.h"
#include "emu/simulated/plant.h"

#include <stdlib.h>
#include <string.h>

/* So that a variable's address has the same low bits for the host and for a 32-bit target. */
enum {
    STATICS_ALIGN = 4096
};

struct twin_variant {
    tw_code code; /* first, so that it leads back here */
    struct twin_variant *next;
    twin_grid grid;
    twin_engine engine;
    const char *note;
    twin_jit_library *library;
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

static twin_status read_only_engine(twin_engine *out)
{
    static const char *const names[] = {[TWIN_ENGINE_EMBEDDED] = "embedded",
                                        [TWIN_ENGINE_COMPILED] = "compiled",
                                        [TWIN_ENGINE_INTERPRETED] = "interpreted"};
    const char *wanted = twin_environment_get("CLTWIN_ENGINE");
    *out = TWIN_ENGINE_NONE;
    for (size_t i = TWIN_ENGINE_EMBEDDED; wanted && i < TWIN_COUNT(names); i++) {
        *out = strcmp(wanted, names[i]) == 0 ? (twin_engine)i : *out;
    }
    return !wanted || *out ? TWIN_OK
                           : twin_fail(TWIN_ERR_ARGUMENT,
                                       "CLTWIN_ENGINE is \"%s\": it takes embedded, compiled or "
                                       "interpreted",
                                       wanted);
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
    twin_status status = read_only_engine(&program->only_engine);
    if (status == TWIN_OK) {
        status = twin_module_create(&program->module, source, &options->profile, log);
    }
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
    twin_status status =
        twin_emit_guarded(&arena, emit, &(emission){&program->input, kernel, grid, out});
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

/* Leaves the variant without code, and with a note, if none fits. */
static twin_status find_embedded(const twin_emu_program *program, size_t kernel,
                                 const twin_grid *grid, struct twin_variant *variant)
{
    twin_cache_key key;
    twin_status status = twin_emu_program_identify(program, kernel, &key);
    const tw_code *code = status == TWIN_OK ? twin_embedded_code(program->embedded, &key,
                                                                 program->isa, grid, &variant->note)
                                            : NULL;
    if (code) {
        variant->code = *code;
        variant->engine = TWIN_ENGINE_EMBEDDED;
    }
    return status;
}

static twin_status compile(const twin_emu_program *program, size_t kernel,
                           struct twin_variant *variant)
{
    twin_text text = {0};
    twin_status status = twin_emu_program_emit(program, kernel, &variant->grid, &text);
    if (status == TWIN_OK) {
        status = twin_isa_compile(&variant->library, program->isa, text.data, text.length);
    }
    twin_text_release(&text);
    if (status != TWIN_OK) {
        return status;
    }
    const tw_code *code = twin_jit_symbol(variant->library, TWIN_CODE_SYMBOL);
    if (!code) {
        twin_jit_unload(variant->library);
        return twin_fail(TWIN_ERR_BUILD, "the compiled twin does not export " TWIN_CODE_SYMBOL);
    }
    variant->code = *code;
    variant->engine = TWIN_ENGINE_COMPILED;
    return TWIN_OK;
}

static bool allows(const twin_emu_program *program, twin_engine engine)
{
    return program->only_engine == TWIN_ENGINE_NONE || program->only_engine == engine;
}

static twin_status obtain(twin_emu_program *program, size_t kernel, struct twin_variant *variant)
{
    if (program->embedded && allows(program, TWIN_ENGINE_EMBEDDED)) {
        twin_status status = find_embedded(program, kernel, &variant->grid, variant);
        if (status != TWIN_OK || variant->engine) {
            return status;
        }
    }
    if (program->only_engine == TWIN_ENGINE_EMBEDDED) {
        return twin_fail(TWIN_ERR_BUILD, "CLTWIN_ENGINE is embedded, but %s",
                         variant->note ? variant->note : "the program is not");
    }
    return compile(program, kernel, variant);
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
    if (variant && !variant->engine) {
        *variant = (struct twin_variant){.next = program->variants[kernel], .grid = *grid};
        status = obtain(program, kernel, variant);
        program->variants[kernel] = status == TWIN_OK ? variant : variant->next;
    }
    *out = status == TWIN_OK ? &variant->code : NULL;
    pthread_mutex_unlock(&program->lock);
    return status;
}

void twin_emu_code_describe(const tw_code *code, twin_launch_output *output)
{
    const struct twin_variant *variant = (const struct twin_variant *)code;
    output->engine = variant->engine;
    output->engine_note = variant->note;
}
