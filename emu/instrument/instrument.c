/* The order of the passes that instrument a kernel, and the launches that they cannot take. */
#include "emu/instrument/passes.h"

#include "core/range.h"

/* Instructions, with every call inlined. Larger code takes longer to compile than to interpret. */
#define LARGEST_KERNEL UINT64_C(100000)

static void refuse_if(twin_arena *arena, bool condition, const char *why)
{
    if (condition) {
        twin_arena_escape(arena, twin_fail(TWIN_ERR_UNSUPPORTED, "%s", why));
    }
}

/* Counts up to a little past LARGEST_KERNEL. */
static void add_size(twin_ir_inst *inst, void *context)
{
    uint64_t *size = context;
    if (++*size <= LARGEST_KERNEL && inst->op == TWIN_IR_CALL) {
        twin_ir_walk(&inst->callee->body, add_size, size);
    }
}

static void check_launch(twin_arena *arena, const twin_vm *vm, const twin_ir_func *entry)
{
    const twin_bytecode *code = &vm->code;
    refuse_if(arena,
              vm->lockstep || vm->uses_sub_groups || code->meets || code->waits ||
                  code->has_narrow_scopes,
              "its work-items are ordered by more than barriers");
    bool fits =
        twin_range_items(&vm->range) < TWIN_LANES_LIMIT && vm->private_bytes < TWIN_LANES_LIMIT / 4;
    for (int d = 0; d < 3; d++) {
        fits &= vm->range.offset[d] < TWIN_LANES_LIMIT - vm->range.global[d];
    }
    for (size_t i = 0; i < vm->region_count; i++) {
        const twin_vm_region *region = &vm->regions[i];
        fits &= (region->memory ? region->memory->size : region->size) < TWIN_LANES_LIMIT;
        refuse_if(arena, region->is_aliased, "arguments that must be apart overlap");
    }
    refuse_if(arena, !fits, "its offsets need more than 31 bits");
    uint64_t size = 0;
    twin_ir_walk(&entry->body, add_size, &size);
    refuse_if(arena, size > LARGEST_KERNEL, "it is too large with its calls inlined");
}

static twin_ir_func *copy_kernel(twin_arena *arena, const twin_vm *vm, const twin_traits *traits)
{
    const twin_ir_func *entry = vm->ir->kernels[vm->kernel].entry;
    check_launch(arena, vm, entry);
    twin_ir_func *func = twin_pass_inline(arena, entry, traits, TWIN_INLINE_ALL);
    twin_pass_structure_gotos(arena, func);
    refuse_if(arena, func->has_labels, "it has a goto that is not structured");
    return func;
}

static void to_ssa(twin_arena *arena, twin_ir_func *func, const twin_vm *vm)
{
    twin_warp images = {0};
    twin_images_fix(images.images, &vm->launch->call);
    twin_pass_promote(arena, func);
    twin_pass_remove_dead_code(arena, func, TWIN_KEEP_LOADS);
    twin_pass_image_formats(arena, func, &images);
}

static void make_module(twin_instrumented *out, twin_arena *arena, twin_ir_func *func)
{
    const twin_vm *vm = out->vm;
    twin_signature *signature = twin_arena_copy(arena, vm->signature, sizeof *signature);
    twin_param *params = TWIN_NEW_ARRAY(arena, twin_param, func->param_count);
    for (size_t i = 0; i < func->param_count; i++) {
        size_t own = signature->param_count;
        bool is_local = i >= own && out->added[i - own].kind >= TWIN_ADDED_ZEROS;
        params[i].kind = i < own    ? signature->params[i].kind
                         : is_local ? TWIN_PARAM_LOCAL
                                    : TWIN_PARAM_VALUE;
    }
    signature->params = params;
    signature->param_count = func->param_count;

    /* The kernel keeps its number, and stands in for the others too. */
    out->module = *vm->ir;
    out->module.funcs = twin_arena_copy(arena, &func, sizeof(twin_ir_func *));
    out->module.func_count = 1;
    out->module.kernel_count = vm->kernel + 1;
    out->module.kernels = TWIN_NEW_ARRAY(arena, twin_ir_kernel, vm->kernel + 1);
    func->id = 0;
    for (size_t i = 0; i <= vm->kernel; i++) {
        out->module.kernels[i] = (twin_ir_kernel){signature, func};
    }
}

void twin_instrument_checks(twin_instrumented *out, twin_arena *arena, const twin_vm *vm)
{
    *out = (twin_instrumented){.vm = vm};
    const twin_traits *traits = twin_traits_find(arena, vm->ir);
    twin_ir_func *func = copy_kernel(arena, vm, traits);

    /* This keeps the CHECKs that twin_bytecode_assemble() would, or more. */
    twin_pass_strip_annotations(arena, func, TWIN_STRIP_ACCURACY);
    twin_pass_propagate_copies(arena, func);
    twin_pass_remove_dead_code(arena, func, TWIN_KEEP_LOADS);
    twin_pass_place_checks(arena, func, vm->code.hazards.keeps != 0);

    to_ssa(arena, func, vm);
    twin_instrument_values(arena, func);
    twin_instrument_pointers(arena, func, vm);
    twin_instrument_privates(arena, func);
    twin_pass_strip_annotations(arena, func, TWIN_STRIP_ALL);
    twin_passes_for_checks(arena, func, traits);
    twin_instrument_accesses(out, arena, func);
    twin_instrument_barriers(out, arena, func);
    make_module(out, arena, func);
}

void twin_instrument_bounds(twin_instrumented *out, twin_arena *arena, const twin_vm *vm)
{
    *out = (twin_instrumented){.vm = vm};
    refuse_if(arena, vm->code.has_atomics, "it has atomics");
    const twin_traits *traits = twin_traits_find(arena, vm->ir);
    twin_ir_func *func = copy_kernel(arena, vm, traits);
    twin_pass_strip_annotations(arena, func, TWIN_STRIP_FAULTS);
    to_ssa(arena, func, vm);
    twin_instrument_pointers(arena, func, vm);
    twin_pass_strip_annotations(arena, func, TWIN_STRIP_FAULTS);
    twin_passes_for_checks(arena, func, traits);
    twin_instrument_ends(out, arena, func);
    make_module(out, arena, func);
}
