/* Gets a kernel's code when a launch first needs it: from the application, from the C compiler, or
 * else from the interpreter. */
#include "emu/run/engine.h"

#include "core/os/library.h"
#include "core/settings.h"
#include "emu/interpret/interpret.h"
#include "emu/run/embedded.h"
#include "emu/run/jit.h"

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
    twin_library *library;
};

typedef struct interpretation {
    const twin_emu_program *program;
    size_t kernel;
    struct twin_variant *variant;
} interpretation;

twin_status twin_engine_choose(twin_engine *out)
{
    static const twin_engine choices[] = {TWIN_ENGINE_NONE, TWIN_ENGINE_EMBEDDED,
                                          TWIN_ENGINE_COMPILED, TWIN_ENGINE_INTERPRETED};
    *out = choices[1 + (int)twin_variable_number("CLTWIN_ENGINE", -1)];
    return twin_variables_check("Twins");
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

/* Says why a better engine does not run the variant. */
static twin_status add_note(twin_emu_program *program, struct twin_variant *variant,
                            const char *note)
{
    variant->note = twin_arena_format(&program->arena, "%s%s%s", variant->note ? variant->note : "",
                                      variant->note ? ", and " : "", note);
    return variant->note ? TWIN_OK : twin_fail_memory();
}

/* The same for what slows a program down on this machine, which its user is to be told. */
static twin_status add_warning(twin_emu_program *program, struct twin_variant *variant,
                               const char *effect, const char *cause)
{
    program->warning = twin_arena_format(&program->arena, "%s, which is slow: %s", effect, cause);
    return program->warning ? add_note(program, variant, cause) : twin_fail_memory();
}

static twin_status compile(twin_emu_program *program, size_t kernel, struct twin_variant *variant)
{
    twin_text text = {0}, why_uncached = {0};
    twin_status status = twin_emu_program_emit(program, kernel, &variant->grid, &text);
    if (status == TWIN_OK) {
        const twin_compiler_flags flags = twin_isa_flags(program->isa, text.length);
        status =
            twin_jit_load(&variant->library, text.data, text.length, flags.words, &why_uncached);
    }
    if (status == TWIN_OK && why_uncached.length) {
        add_warning(program, variant, "twins are compiled without the cache", why_uncached.data);
    }
    twin_text_release(&why_uncached);
    twin_text_release(&text);
    if (status != TWIN_OK) {
        return status;
    }
    const tw_code *code = twin_library_data(variant->library, TWIN_CODE_SYMBOL);
    if (!code) {
        twin_library_close(variant->library);
        variant->library = NULL;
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

/* The same bytecode serves every grid. */
static twin_status interpret(twin_emu_program *program, size_t kernel, struct twin_variant *variant)
{
    const struct twin_variant *earlier = program->variants[kernel];
    while (earlier && earlier->engine != TWIN_ENGINE_INTERPRETED) {
        earlier = earlier->next;
    }
    variant->engine = TWIN_ENGINE_INTERPRETED;
    if (earlier) {
        variant->interpreted = earlier->interpreted;
        return TWIN_OK;
    }
    return twin_emit_guarded(&program->arena, program->input.module, make_interpreted,
                             &(interpretation){program, kernel, variant});
}

static twin_status choose_engine(twin_emu_program *program, size_t kernel,
                                 struct twin_variant *variant)
{
    twin_status status = find_embedded(program, kernel, &variant->grid, variant);
    if (status != TWIN_OK || variant->engine) {
        return status;
    }
    if (program->only_engine == TWIN_ENGINE_EMBEDDED) {
        return twin_fail(TWIN_ERR_BUILD, "CLTWIN_ENGINE is embedded, but %s",
                         variant->note ? variant->note : "the program is not");
    }
    if (allows(program, TWIN_ENGINE_COMPILED)) {
        status = compile(program, kernel, variant);
        if (status == TWIN_OK || !allows(program, TWIN_ENGINE_INTERPRETED)) {
            return status;
        }
    }
    /* A failure to compile is never the kernel's fault, since it has been translated. */
    const char *cause = twin_arena_format(&program->arena, "%s", twin_last_error());
    const bool has_failed = status != TWIN_OK;
    status = cause ? TWIN_OK : twin_fail_memory();

    /* Embedded plain serves any launch, and is far faster than the interpreter. */
    if (status == TWIN_OK && variant->grid.lanes) {
        status = find_embedded(program, kernel, &(twin_grid){0}, variant);
    }
    if (status != TWIN_OK || variant->engine) {
        return status;
    }
    status = has_failed ? add_warning(program, variant, "twins are interpreted", cause)
                        : add_note(program, variant, "CLTWIN_ENGINE asks for it");
    return status == TWIN_OK ? interpret(program, kernel, variant) : status;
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
        status = choose_engine(program, kernel, variant);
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
        twin_library_close(variants->library);
    }
}
