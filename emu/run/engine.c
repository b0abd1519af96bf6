/* Gets a kernel's code when a launch first needs it: from the application, from the C compiler, or
 * else from the interpreter. */
#include "emu/run/engine.h"

#include "core/os.h"
#include "emu/interpret/interpret.h"
#include "emu/run/embedded.h"

#include <string.h>

struct twin_variant {
    /* First, so that the code leads back here. */
    union {
        tw_code code;
        twin_interpreted interpreted;
    };
    struct twin_variant *next;
    twin_grid grid;
    twin_engine engine;
    const char *note;
    twin_jit_library *library;
};

typedef struct interpretation {
    const twin_emu_program *program;
    size_t kernel;
    struct twin_variant *variant;
} interpretation;

twin_status twin_engine_choose(twin_engine *out)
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

static bool allows(const twin_emu_program *program, twin_engine engine)
{
    return program->only_engine == TWIN_ENGINE_NONE || program->only_engine == engine;
}

/* Leaves the variant without code, and with a note, if none fits. */
static twin_status find_embedded(const twin_emu_program *program, size_t kernel,
                                 const twin_grid *grid, struct twin_variant *variant)
{
    if (!program->embedded || !allows(program, TWIN_ENGINE_EMBEDDED)) {
        return TWIN_OK;
    }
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

static void make_interpreted(twin_arena *arena, void *context)
{
    const interpretation *work = context;
    twin_interpreted_make(&work->variant->interpreted, arena, &work->program->input, work->kernel,
                          work->program->isa->fuses);
}

/* One script serves every grid. */
static twin_status interpret(twin_emu_program *program, size_t kernel, struct twin_variant *variant)
{
    const struct twin_variant *earlier = program->variants[kernel];
    while (earlier && earlier->engine != TWIN_ENGINE_INTERPRETED) {
        earlier = earlier->next;
    }
    variant->engine = TWIN_ENGINE_INTERPRETED;
    if (earlier) {
        variant->interpreted = earlier->interpreted;
        variant->note = earlier->note;
        return TWIN_OK;
    }
    const char *obstacle = program->obstacle ? program->obstacle : "CLTWIN_ENGINE asks for it";
    variant->note = twin_arena_format(&program->arena, "%s%s%s", variant->note ? variant->note : "",
                                      variant->note ? ", and " : "", obstacle);
    return variant->note ? twin_emit_guarded(&program->arena, make_interpreted,
                                             &(interpretation){program, kernel, variant})
                         : twin_fail_memory();
}

/* After a failure to compile. If the simplest twin fails too, the machine is at fault and the
 * program notes why. Otherwise the fault is cltwin's, which the interpreter must not hide. */
static twin_status find_obstacle(twin_emu_program *program, twin_status failure)
{
    const char *message = twin_arena_format(&program->arena, "%s", twin_last_error());
    if (message && twin_jit_probe() != TWIN_OK) {
        program->obstacle = message;
        return TWIN_OK;
    }
    return message ? twin_fail(failure, "%s", message) : twin_fail_memory();
}

static twin_status obtain(twin_emu_program *program, size_t kernel, struct twin_variant *variant)
{
    twin_status status = find_embedded(program, kernel, &variant->grid, variant);
    if (status != TWIN_OK || variant->engine) {
        return status;
    }
    if (program->only_engine == TWIN_ENGINE_EMBEDDED) {
        return twin_fail(TWIN_ERR_BUILD, "CLTWIN_ENGINE is embedded, but %s",
                         variant->note ? variant->note : "the program is not");
    }
    if (!program->obstacle && allows(program, TWIN_ENGINE_COMPILED)) {
        status = compile(program, kernel, variant);
        if (status == TWIN_OK || !allows(program, TWIN_ENGINE_INTERPRETED)) {
            return status;
        }
        status = find_obstacle(program, status);
    }
    /* Embedded plain serves any launch, and is far faster than the interpreter. */
    if (status == TWIN_OK && variant->grid.lanes) {
        status = find_embedded(program, kernel, &(twin_grid){0}, variant);
    }
    return status != TWIN_OK || variant->engine ? status : interpret(program, kernel, variant);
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

void twin_variants_release(struct twin_variant *variants)
{
    for (; variants; variants = variants->next) {
        twin_jit_unload(variants->library);
    }
}
