/* Finds the functions that the kernels reach, has each lowered, and checks the graph of calls. */
#include "emu/lower/state.h"

static twin_lower_function *add_routine(twin_lower *program, twin_lower_unit *unit,
                                        const twin_function *source, bool is_entry)
{
    twin_lower_function *routine = TWIN_NEW(program->arena, twin_lower_function);
    *routine = (twin_lower_function){.unit = unit, .source = source, .is_entry = is_entry};
    twin_lower_signature(program, routine);
    TWIN_PUSH(program->arena, program->routines, program->routine_count, routine);
    return routine;
}

twin_ir_func *twin_lower_callee(twin_lowering *f, const twin_function *function,
                                const twin_token *at)
{
    twin_lower_unit *unit = f->unit;
    function = twin_link_function(f->program, &unit, function, at);
    twin_lower_function **callee = &unit->routines[function->id];
    if (!*callee) {
        *callee = add_routine(f->program, unit, function, false);
    }
    TWIN_PUSH(f->b.arena, f->routine->calls, f->routine->call_count,
              ((twin_call_edge){*callee, at}));
    return (*callee)->func;
}

/* OpenCL C forbids recursion (6.9.i), and the later stages recurse down the calls. */
static void check_calls(const twin_lower *program, twin_lower_function *routine, unsigned depth)
{
    twin_diag *diag = &routine->unit->parsed->diag;
    unsigned below = 0;
    routine->on_path = true;
    for (size_t i = 0; i < routine->call_count; i++) {
        twin_lower_function *callee = routine->calls[i].callee;
        const twin_token *at = routine->calls[i].at;
        if (callee->on_path) {
            twin_diag_token_error(diag, at, "recursion is not allowed: `%s` is called from itself",
                                  callee->source->name);
        }
        if (!callee->height && depth < TWIN_MAX_CALL_DEPTH) {
            check_calls(program, callee, depth + 1);
        }
        if (!callee->height || depth + callee->height > TWIN_MAX_CALL_DEPTH) {
            twin_diag_token_error(diag, at, "calls are nested deeper than the limit of %d",
                                  TWIN_MAX_CALL_DEPTH);
        }
        below = callee->height > below ? callee->height : below;
    }
    routine->on_path = false;
    routine->height = below + 1;
    twin_lower_unwind_traps(program, routine);
}

static unsigned math_options(const twin_build_options *options)
{
    return (options->fast_relaxed_math ? TWIN_IR_MATH_FAST_RELAXED : 0U) |
           (options->unsafe_math_optimizations ? TWIN_IR_MATH_UNSAFE : 0U) |
           (options->finite_math_only ? TWIN_IR_MATH_FINITE_ONLY : 0U) |
           (options->mad_enable ? TWIN_IR_MATH_MAD_ENABLE : 0U) |
           (options->denorms_are_zero ? TWIN_IR_MATH_DENORMS_ARE_ZERO : 0U) |
           (options->no_signed_zeros ? TWIN_IR_MATH_NO_SIGNED_ZEROS : 0U);
}

static void add_unit(twin_lower *program, twin_lower_unit *unit, twin_parsed_unit *parsed)
{
    twin_ir_module *module = program->module;
    const twin_unit *tree = parsed->tree;
    unit->parsed = parsed;
    unit->slots = TWIN_NEW_ARRAY(program->arena, twin_slot, tree->var_count);
    unit->routines = TWIN_NEW_ARRAY(program->arena, twin_lower_function *, tree->function_count);
    module->math |= math_options(&parsed->options);
    for (size_t i = 0; i < tree->kernel_count; i++) {
        twin_lower_function *entry = add_routine(program, unit, tree->kernels[i], true);
        TWIN_PUSH(program->arena, module->kernels, module->kernel_count,
                  ((twin_ir_kernel){entry->source->signature, entry->func}));
    }
}

twin_ir_module *twin_lower_program(twin_arena *arena, twin_parsed_unit *units, size_t unit_count,
                                   const twin_profile *target)
{
    twin_lower program = {.arena = arena,
                          .target = target,
                          .module = TWIN_NEW(arena, twin_ir_module),
                          .units = TWIN_NEW_ARRAY(arena, twin_lower_unit, unit_count),
                          .unit_count = unit_count};
    program.module->address_bits = target->address_bits;
    for (size_t i = 0; i < unit_count; i++) {
        add_unit(&program, &program.units[i], &units[i]);
    }
    twin_link_index(&program);

    /* The list grows as the bodies call further functions. */
    for (size_t i = 0; i < program.routine_count; i++) {
        twin_lower_body(&program, program.routines[i]);
    }
    twin_lower_fill_objects(&program);
    for (size_t i = 0; i < program.routine_count; i++) {
        if (program.routines[i]->is_entry) {
            check_calls(&program, program.routines[i], 1);
        }
        twin_arena_require(arena, twin_ir_verify(program.routines[i]->func));
    }
    return program.module;
}
