/* Takes a program's source through the front end and the lowering, and keeps the result. */
#include "emu/module/module.h"

#include "core/os/thread.h"
#include "emu/front/parse.h"
#include "emu/lower/lower.h"
#include "emu/passes/perturb.h"
#include "emu/syntax/build.h"

#include <stdlib.h>
#include <string.h>

/* For the tokens, trees and IR of one program. */
#define WORKING_MEMORY ((size_t)2 << 30)

struct twin_module {
    twin_arena arena;
    twin_profile target;
    const twin_ir_module *ir;
    twin_kernel_facts *facts;
    twin_map kernels; /* from a name to its place in `facts` */
    const char **undefined;
    size_t undefined_count;
    unsigned warning_count;
    const twin_tokens **tokens; /* of each unit */
};

/* What lasts only while a module is made, or a unit checked. */
typedef struct translation {
    void (*stage)(void *translation);
    bool lowers;
    uint64_t token_count; /* of the user's source */
    twin_module *module;
    const twin_source *source;
    twin_text *log, *preprocessed;
    twin_arena scratch;
    twin_parsed_unit *units;
    twin_tokens builtins;
    twin_map undefined;
    twin_syntax *syntax; /* to be filled from the one unit, or NULL */
} translation;

static void note_undefined(translation *t, const twin_tokens *tokens)
{
    twin_module *module = t->module;
    for (size_t i = 0; i < tokens->undefined_count; i++) {
        const char *name = tokens->undefined[i];
        void **seen = twin_map_slot(&t->undefined, &module->arena, name, strlen(name));
        if (!*seen) {
            *seen = t;
            TWIN_PUSH(&module->arena, module->undefined, module->undefined_count, name);
        }
    }
}

static void parse_unit(translation *t, size_t index)
{
    twin_arena *arena = &t->module->arena;
    const twin_profile *target = &t->module->target;
    const twin_source_unit *source = &t->source->units[index];
    twin_parsed_unit *unit = &t->units[index];
    twin_arena_require(arena, twin_build_options_parse(&unit->options, arena, source->options));
    if (!unit->options.c_version_given && target->default_c_version) {
        unit->options.c_version = target->default_c_version;
    }
    /* The built-in library depends on the options. */
    bool shares = index > 0 && strcmp(source->options, source[-1].options) == 0;
    twin_lexicon *lexicon =
        shares ? t->units[index - 1].diag.lexicon : TWIN_NEW(arena, twin_lexicon);
    lexicon->arena = arena;
    unit->diag = (twin_diag){.lexicon = lexicon, .log = t->log};

    unit->diag.outline = t->syntax ? TWIN_NEW(arena, twin_outline) : NULL;

    twin_tokens *tokens = TWIN_NEW(arena, twin_tokens);
    twin_preprocess_unit(tokens, &unit->diag, source, &unit->options, target);
    note_undefined(t, tokens);
    t->token_count += tokens->count - tokens->user_start;
    t->module->tokens[index] = tokens;
    if (!shares) {
        twin_preprocess_builtins(&t->builtins, &unit->diag, &unit->options, target);
    }
    unit->tree = twin_parse_unit(&unit->diag, tokens, &t->builtins, &unit->options, target);
    if (t->preprocessed) {
        twin_tokens_write(t->preprocessed, tokens);
    }
    if (t->syntax) {
        twin_syntax_build(t->syntax, &unit->diag, tokens, unit->tree->types);
    }
}

static void parse_units(void *context)
{
    translation *t = context;
    t->units = TWIN_NEW_ARRAY(&t->module->arena, twin_parsed_unit, t->source->unit_count);
    t->module->tokens =
        TWIN_NEW_ARRAY(&t->module->arena, const twin_tokens *, t->source->unit_count);
    for (size_t i = 0; i < t->source->unit_count; i++) {
        parse_unit(t, i);
    }
}

static void describe_kernel(translation *t, size_t index, const twin_build_options *options)
{
    twin_module *module = t->module;
    twin_ir_kernel *kernel = &module->ir->kernels[index];
    const char *name = kernel->signature->name;
    *twin_map_slot(&module->kernels, &module->arena, name, strlen(name)) = &module->facts[index];
    t->scratch.escape = module->arena.escape;
    twin_facts_find(&module->facts[index], &module->arena, &t->scratch, kernel, options,
                    &module->target);
    twin_arena_release(&t->scratch);
}

static void lower_units(void *context)
{
    translation *t = context;
    twin_module *module = t->module;
    module->ir =
        twin_lower_program(&module->arena, t->units, t->source->unit_count, &module->target);
    module->facts = TWIN_NEW_ARRAY(&module->arena, twin_kernel_facts, module->ir->kernel_count);
    const char *nonstandard = NULL;
    bool reshapes = false;
    for (size_t u = 0; u < t->source->unit_count; u++) {
        nonstandard = nonstandard ? nonstandard : t->units[u].tree->nonstandard;
        reshapes |= t->units[u].tree->reshapes;
    }
    size_t index = 0;
    for (size_t u = 0; u < t->source->unit_count; u++) {
        module->warning_count += t->units[u].diag.warning_count;
        for (size_t k = 0; k < t->units[u].tree->kernel_count; k++) {
            describe_kernel(t, index, &t->units[u].options);
            module->facts[index].reshapes = reshapes;
            module->facts[index++].nonstandard = nonstandard;
        }
    }
}

static twin_status run_stage(void *context)
{
    translation *t = context;
    return twin_arena_guard(&t->module->arena, t->stage, t);
}

/* Leaves t->module for the caller to destroy, whatever the outcome. */
static twin_status translate(translation *t, const twin_profile *target)
{
    t->module = calloc(1, sizeof *t->module);
    if (!t->module) {
        return twin_fail_memory();
    }
    t->module->arena.limit = WORKING_MEMORY;
    t->module->target = *target;

    /* The parser limits its own depth. The lowering recurses down chains of operators, and into the
     * functions that they call, by at most one level for each token. */
    t->stage = parse_units;
    twin_status status = twin_os_call_deep(0, run_stage, t);
    if (status == TWIN_OK && t->lowers) {
        t->stage = lower_units;
        status = twin_os_call_deep(t->token_count, run_stage, t);
    }
    twin_arena_release(&t->scratch);

    /* The errors in the source have logged themselves. */
    if (status != TWIN_OK && status != TWIN_ERR_SOURCE && t->log) {
        twin_text_format(t->log, "error: %s\n", twin_last_error());
    }
    return status;
}

twin_status twin_module_create(twin_module **out, const twin_source *source,
                               const twin_profile *target, twin_text *log)
{
    translation t = {.lowers = true, .source = source, .log = log};
    twin_status status = translate(&t, target);
    if (status != TWIN_OK) {
        twin_module_destroy(t.module);
        t.module = NULL;
    }
    *out = t.module;
    return status;
}

void twin_module_destroy(twin_module *module)
{
    if (module) {
        twin_arena_release(&module->arena);
        free(module);
    }
}

static void perturb(void *context)
{
    twin_module *module = context;
    module->ir = twin_pass_perturb(&module->arena, module->ir,
                                   twin_freedom_of(&module->target, module->ir->math));
}

static twin_status perturb_guarded(void *module)
{
    return twin_arena_guard(&((twin_module *)module)->arena, perturb, module);
}

twin_status twin_module_perturb(twin_module *module)
{
    return twin_os_call_deep(0, perturb_guarded, module);
}

twin_status twin_unit_check(const twin_source_unit *unit, const twin_profile *target,
                            twin_text *preprocessed, twin_text *log)
{
    twin_source source = {unit, 1};
    translation t = {.source = &source, .log = log, .preprocessed = preprocessed};
    twin_status status = translate(&t, target);
    twin_module_destroy(t.module);
    return status == TWIN_OK && preprocessed ? twin_text_status(preprocessed) : status;
}

twin_status twin_syntax_create(twin_syntax **out, const twin_source_unit *unit,
                               const twin_profile *target)
{
    twin_source source = {unit, 1};
    translation t = {.source = &source, .syntax = calloc(1, sizeof **out)};
    twin_status status = t.syntax ? translate(&t, target) : twin_fail_memory();
    if (status == TWIN_OK) {
        /* The syntax lies in the module's arena, and takes it over. */
        t.syntax->arena = t.module->arena;
        t.module->arena = (twin_arena){0};
    } else {
        twin_syntax_destroy(t.syntax);
    }
    twin_module_destroy(t.module);
    *out = status == TWIN_OK ? t.syntax : NULL;
    return status;
}

const twin_ir_module *twin_module_ir(const twin_module *module)
{
    return module->ir;
}

const twin_tokens *twin_module_tokens(const twin_module *module, size_t unit)
{
    return module->tokens[unit];
}

const twin_profile *twin_module_target(const twin_module *module)
{
    return &module->target;
}

size_t twin_module_kernel_count(const twin_module *module)
{
    return module->ir->kernel_count;
}

bool twin_module_find(const twin_module *module, const char *kernel, size_t *index)
{
    const twin_kernel_facts *found = twin_map_get(&module->kernels, kernel, strlen(kernel));
    if (found) {
        *index = (size_t)(found - module->facts);
    }
    return found != NULL;
}

const twin_signature *twin_module_signature(const twin_module *module, size_t index)
{
    return module->ir->kernels[index].signature;
}

const twin_kernel_facts *twin_module_facts(const twin_module *module, size_t index)
{
    return &module->facts[index];
}

unsigned twin_module_warning_count(const twin_module *module)
{
    return module->warning_count;
}

uint64_t twin_module_global_bytes(const twin_module *module)
{
    uint64_t total = 0;
    for (size_t i = 0; i < module->ir->object_count; i++) {
        const twin_ir_object *object = module->ir->objects[i];
        total += object->space == TWIN_SPACE_GLOBAL ? object->size : 0;
    }
    return total;
}

const char *const *twin_module_undefined_macros(const twin_module *module, size_t *count)
{
    *count = module->undefined_count;
    return module->undefined;
}
