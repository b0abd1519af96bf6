/* Loads a launch: assembles its kernel, and lays out all that its pointers can point into. */
#include "emu/vm/vm.h"

#include "core/range.h"
#include "emu/analysis/reach.h"
#include "emu/emit/emit.h"
#include "emu/ir/statics.h"
#include "emu/module/module.h"

enum {
    FIRST_NARROW_ADDRESS = 1 << 20
};

static twin_vm_memory *add_memory(twin_vm *vm, twin_space space, const void *bytes, uint64_t size)
{
    size_t id = vm->memory_count++;
    twin_vm_memory *memory = &vm->memories[id];
    *memory = (twin_vm_memory){id, size, space, .initial = bytes, .data = (uint8_t *)bytes};
    return memory;
}

bool twin_params_must_be_apart(const twin_param *x, const twin_param *y)
{
    if (x->kind == TWIN_PARAM_IMAGE || y->kind == TWIN_PARAM_IMAGE) {
        return x->kind != y->kind || x->access != y->access || x->access == TWIN_ACCESS_READ_WRITE;
    }
    return x->is_restrict || y->is_restrict ||
           (x->space == TWIN_SPACE_CONSTANT) != (y->space == TWIN_SPACE_CONSTANT);
}

/* Whether the argument overlaps one from which it must be apart or, with `by_type`, one that points
 * to another type. */
static bool is_aliased(const twin_vm *vm, size_t index, bool by_type)
{
    const twin_call *call = &vm->launch->call;
    const twin_arg *x = &call->args[index];
    const twin_param *own = &vm->signature->params[index];
    for (size_t i = 0; twin_arg_has_memory(x) && i < call->arg_count; i++) {
        const twin_arg *y = &call->args[i];
        const twin_param *other = &vm->signature->params[i];
        if (i != index && twin_arg_has_memory(y) && x->memory == y->memory &&
            x->offset < y->offset + y->size && y->offset < x->offset + x->size &&
            (by_type ? strcmp(own->type_name, other->type_name) != 0
                     : twin_params_must_be_apart(own, other))) {
            return true;
        }
    }
    return false;
}

static void describe_argument(twin_vm *vm, twin_vm_region *region, const twin_param *param,
                              const twin_arg *arg)
{
    region->name = param->name;
    region->layout = param->layout;
    region->repeats = param->kind != TWIN_PARAM_VALUE;
    region->space = param->kind == TWIN_PARAM_LOCAL ? TWIN_SPACE_LOCAL : TWIN_SPACE_CONSTANT;
    region->size = arg->size;
    if (param->kind == TWIN_PARAM_VALUE) {
        region->memory = add_memory(vm, TWIN_SPACE_CONSTANT, arg->value, arg->size);
    } else if (param->kind == TWIN_PARAM_SAMPLER ||
               (param->kind != TWIN_PARAM_LOCAL && arg->memory == TWIN_NO_MEMORY)) {
        region->size = 0;
    } else if (param->kind != TWIN_PARAM_LOCAL) {
        region->memory = &vm->memories[arg->memory];
        region->offset = arg->offset;
        region->address += (arg->misalignment + arg->offset) % TWIN_VM_PAGE;
        region->refuses[0] = arg->host_access == TWIN_ACCESS_WRITE;
        region->refuses[1] = arg->host_access == TWIN_ACCESS_READ;
        region->image = param->kind == TWIN_PARAM_IMAGE ? &arg->image : NULL;
        region->space = region->image ? TWIN_SPACE_GLOBAL : param->space;
        region->read_only = param->is_const || param->space == TWIN_SPACE_CONSTANT ||
                            param->access == TWIN_ACCESS_READ;
    }
}

static void describe_object(twin_vm_region *region, const twin_ir_object *object)
{
    region->name = object->name ? object->name : "a temporary";
    region->object = object;
    region->layout = object->layout;
    region->space = object->space;
    region->size = object->size;
}

static void fill_object(twin_vm *vm, twin_vm_region *objects, const twin_ir_object *object)
{
    const uint8_t *bytes = object->bytes;
    if (!bytes || object->reloc_count) {
        uint8_t *own = bytes ? twin_arena_copy(&vm->arena, bytes, object->size)
                             : twin_arena_alloc(&vm->arena, 1, object->size);
        for (size_t i = 0; i < object->reloc_count; i++) {
            const twin_ir_reloc *reloc = &object->relocs[i];
            const twin_vm_region *target = &objects[reloc->target->id];
            uint64_t start = vm->ir->address_bits == 32 ? target->narrow_address : target->address;
            twin_bytes_write(own + reloc->offset, vm->ir->address_bits / 8,
                             start + (uint64_t)reloc->addend);
        }
        bytes = own;
    }
    objects[object->id].memory = add_memory(vm, object->space, bytes, object->size);
}

/* Appends a region for each buffer that several arguments share. It allows what any of them does.
 */
static void add_shared_buffers(twin_vm *vm, twin_vm_region *arguments)
{
    const twin_call *call = &vm->launch->call;
    for (size_t i = 0; i < call->arg_count; i++) {
        twin_vm_region *own = &arguments[i];
        twin_vm_region *first = arguments;
        while (first->memory != own->memory) {
            first++;
        }
        if (!own->memory || first == own) {
            continue;
        }
        if (!first->whole) {
            first->whole = (uint32_t)vm->region_count++;
            vm->regions[first->whole] = (twin_vm_region){
                own->memory,
                twin_region_address(first->whole) + call->args[i].misalignment % TWIN_VM_PAGE,
                .size = own->memory->size,
                .space = first->space,
                .name = first->name,
                .layout = first->layout,
                .repeats = true,
                .read_only = first->read_only};
        }
        own->whole = first->whole;
        twin_vm_region *whole = &vm->regions[own->whole];
        whole->read_only &= own->read_only;
        whole->space = own->space == TWIN_SPACE_GLOBAL ? own->space : whole->space;
    }
}

/* A 32-bit address has the same low bits, and a gap keeps neighbours apart. */
static void give_narrow_addresses(twin_vm *vm)
{
    uint64_t next = FIRST_NARROW_ADDRESS;
    for (size_t i = 1; i < vm->region_count; i++) {
        twin_vm_region *region = &vm->regions[i];
        region->narrow_address = (uint32_t)(next + region->address % TWIN_VM_PAGE);
        next += (region->size / TWIN_VM_PAGE + 4) * TWIN_VM_PAGE;
    }
}

static void add_regions(twin_vm *vm)
{
    const twin_launch *launch = vm->launch;
    const twin_ir_module *ir = vm->ir;
    size_t arg_count = launch->call.arg_count;
    vm->region_count =
        TWIN_REGION_FIRST_ARGUMENT + arg_count + ir->object_count + vm->code.private_count;
    vm->regions = TWIN_NEW_ARRAY(&vm->arena, twin_vm_region, vm->region_count + arg_count);
    vm->memories = TWIN_NEW_ARRAY(&vm->arena, twin_vm_memory,
                                  launch->memory_count + arg_count + ir->object_count);
    for (size_t i = 0; i < launch->memory_count; i++) {
        const twin_memory *memory = &launch->memories[i];
        add_memory(vm, TWIN_SPACE_GLOBAL, memory->bytes, memory->size)->unset = memory->unset;
    }
    for (size_t i = 0; i < vm->region_count; i++) {
        vm->regions[i] = (twin_vm_region){.address = i ? twin_region_address(i) : 0, .name = ""};
    }
    twin_vm_region *arguments = vm->regions + TWIN_REGION_FIRST_ARGUMENT;
    twin_vm_region *objects = arguments + arg_count;
    twin_vm_region *privates = objects + ir->object_count;
    for (size_t i = 0; i < arg_count; i++) {
        describe_argument(vm, &arguments[i], &vm->signature->params[i], &launch->call.args[i]);
        arguments[i].is_aliased = is_aliased(vm, i, false);
    }
    for (size_t i = 0; i < vm->code.private_count; i++) {
        describe_object(&privates[i], vm->code.privates[i]);
        privates[i].offset = twin_object_place(vm->code.privates[i], &vm->private_bytes);
    }
    vm->private_bytes = (vm->private_bytes + 7) / 8 * 8;

    twin_reach reach;
    twin_reach_find(&reach, &vm->arena, ir->kernels[vm->kernel].entry);
    for (size_t i = 0; i < reach.local_count; i++) {
        describe_object(&objects[reach.locals[i]->id], reach.locals[i]);
    }
    for (size_t i = 0; i < reach.global_count; i++) {
        describe_object(&objects[reach.globals[i]->id], reach.globals[i]);
    }
    if (reach.uses[TWIN_IR_SCRATCH]) {
        twin_vm_region *scratch = &vm->regions[TWIN_REGION_SCRATCH];
        scratch->name = "what a group function was given";
        scratch->space = TWIN_SPACE_LOCAL;
        scratch->size = UINT64_C(16) * vm->group_items + 256;
    }
    add_shared_buffers(vm, arguments);
    give_narrow_addresses(vm);
    for (size_t i = 0; i < reach.global_count; i++) {
        fill_object(vm, objects, reach.globals[i]);
    }
}

static twin_status describe_launch(twin_vm *vm, const twin_module *module)
{
    const twin_call *call = &vm->launch->call;
    if (!twin_module_find(module, call->kernel, &vm->kernel)) {
        return twin_fail(TWIN_ERR_ARGUMENT, "the program has no kernel `%s`", call->kernel);
    }
    const twin_kernel_facts *facts = twin_module_facts(module, vm->kernel);
    if (facts->unsupported) {
        return twin_fail(TWIN_ERR_UNSUPPORTED, "%s", facts->unsupported);
    }
    vm->ir = twin_module_ir(module);
    vm->signature = twin_module_signature(module, vm->kernel);
    vm->sub_group_size = facts->sub_group_size ? facts->sub_group_size : 1;
    vm->uses_sub_groups = facts->uses_sub_groups;
    vm->range = call->range;
    twin_range_choose_local(&vm->range,
                            &(twin_range_rules){.required_local = vm->signature->required_local});
    if (twin_range_group_items(&vm->range) > TWIN_MOST_GROUP_ITEMS) {
        return twin_fail(TWIN_ERR_UNSUPPORTED,
                         "groups of more than %u work-items cannot be checked",
                         TWIN_MOST_GROUP_ITEMS);
    }
    vm->group_items = (uint32_t)twin_range_group_items(&vm->range);
    vm->group_count = 1;
    for (int d = 0; d < 3; d++) {
        vm->groups[d] = (vm->range.global[d] + vm->range.local[d] - 1) / vm->range.local[d];
        vm->group_count *= vm->groups[d];
    }
    return TWIN_OK;
}

static void prepare(twin_arena *arena, void *context)
{
    twin_vm *vm = context;
    twin_bytecode_options options = {.lockstep = vm->lockstep != 0};
    const twin_arg *args = vm->launch->call.args;
    for (size_t i = 0; i < vm->launch->call.arg_count; i++) {
        for (size_t k = 0; twin_arg_has_memory(&args[i]) && k < i; k++) {
            vm->has_shared |= twin_arg_has_memory(&args[k]) && args[k].memory == args[i].memory;
        }
        options.has_aliases |= is_aliased(vm, i, false);
        options.has_puns |= is_aliased(vm, i, true);
    }
    options.has_shared = vm->has_shared;
    twin_bytecode_assemble(&vm->code, arena, vm->ir, vm->kernel, options);
    add_regions(vm);
}

twin_status twin_vm_load(twin_vm *out, const twin_module *module, const twin_launch *launch,
                         uint32_t lockstep)
{
    *out = (twin_vm){.launch = launch, .lockstep = lockstep};
    twin_status status = describe_launch(out, module);
    return status == TWIN_OK ? twin_emit_guarded(&out->arena, out->ir, prepare, out) : status;
}

void twin_vm_release(twin_vm *vm)
{
    twin_vm_reset(vm);
    twin_arena_release(&vm->arena);
}

void twin_vm_reset(twin_vm *vm)
{
    for (size_t i = 0; i < vm->memory_count; i++) {
        twin_vm_memory_reset(&vm->memories[i]);
    }
}
