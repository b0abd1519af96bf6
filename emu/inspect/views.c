/* Everything that a launch's pointers can point into. */
#include "emu/inspect/machine.h"

#include "emu/analysis/reach.h"
#include "emu/ir/statics.h"

enum {
    PAGE = 4096,
    FIRST_NARROW_ADDRESS = 1 << 20,
    WORD_SHIFT = 2
};

static twin_storage *add_storage(twin_inspection *in, twin_space space, const void *bytes,
                                 uint64_t size)
{
    twin_storage *storage = &in->storages[in->storage_count++];
    *storage = (twin_storage){.size = size,
                              .space = space,
                              .initial = bytes,
                              .data = (uint8_t *)bytes,
                              .granule_shift = WORD_SHIFT,
                              .races = space == TWIN_SPACE_GLOBAL};
    return storage;
}

static void view_argument(twin_inspection *in, twin_view *view, const twin_param *param,
                          const twin_arg *arg)
{
    view->name = param->name;
    view->layout = param->layout;
    view->repeats = param->kind != TWIN_PARAM_VALUE;
    view->space = param->kind == TWIN_PARAM_LOCAL ? TWIN_SPACE_LOCAL : TWIN_SPACE_CONSTANT;
    view->size = arg->size;
    if (param->kind == TWIN_PARAM_VALUE) {
        view->storage = add_storage(in, TWIN_SPACE_CONSTANT, arg->value, arg->size);
    } else if (param->kind == TWIN_PARAM_SAMPLER ||
               (param->kind != TWIN_PARAM_LOCAL && arg->memory == TWIN_NO_MEMORY)) {
        view->size = 0;
    } else if (param->kind != TWIN_PARAM_LOCAL) {
        view->storage = &in->storages[arg->memory];
        view->offset = arg->offset;
        view->address += arg->offset % PAGE;
        view->image = param->kind == TWIN_PARAM_IMAGE ? &arg->image : NULL;
        view->space = view->image ? TWIN_SPACE_GLOBAL : param->space;
        view->read_only = param->is_const || param->space == TWIN_SPACE_CONSTANT ||
                          param->access == TWIN_ACCESS_READ;
    }
}

static void view_object(twin_view *view, const twin_ir_object *object)
{
    view->name = object->name ? object->name : "a temporary";
    view->layout = object->layout;
    view->space = object->space;
    view->size = object->size;
}

static void fill_object(twin_inspection *in, twin_view *objects, const twin_ir_object *object)
{
    const uint8_t *bytes = object->bytes;
    if (!bytes || object->reloc_count) {
        uint8_t *own = bytes ? twin_arena_copy(&in->arena, bytes, object->size)
                             : twin_arena_alloc(&in->arena, 1, object->size);
        for (size_t i = 0; i < object->reloc_count; i++) {
            const twin_ir_reloc *reloc = &object->relocs[i];
            const twin_view *target = &objects[reloc->target->id];
            uint64_t start = in->ir->address_bits == 32 ? target->narrow_address : target->address;
            twin_bytes_write(own + reloc->offset, in->ir->address_bits / 8,
                             start + (uint64_t)reloc->addend);
        }
        bytes = own;
    }
    objects[object->id].storage = add_storage(in, object->space, bytes, object->size);
}

/* A 32-bit address has the same low bits, and a gap keeps neighbours apart. */
static void give_narrow_addresses(twin_inspection *in)
{
    uint64_t next = FIRST_NARROW_ADDRESS;
    for (size_t i = 1; i < in->view_count; i++) {
        twin_view *view = &in->views[i];
        view->narrow_address = (uint32_t)(next + view->address % PAGE);
        next += (view->size / PAGE + 4) * PAGE;
    }
}

void twin_views_make(twin_inspection *in)
{
    const twin_launch *launch = in->launch;
    const twin_ir_module *ir = in->ir;
    size_t arg_count = launch->call.arg_count;
    in->view_count =
        TWIN_VIEW_FIRST_ARGUMENT + arg_count + ir->object_count + in->code.private_count;
    in->views = TWIN_NEW_ARRAY(&in->arena, twin_view, in->view_count);
    in->storages = TWIN_NEW_ARRAY(&in->arena, twin_storage,
                                  launch->memory_count + arg_count + ir->object_count);
    for (size_t i = 0; i < launch->memory_count; i++) {
        const twin_memory *memory = &launch->memories[i];
        add_storage(in, TWIN_SPACE_GLOBAL, memory->bytes, memory->size)->unset = memory->unset;
    }
    for (size_t i = 0; i < in->view_count; i++) {
        in->views[i] = (twin_view){.address = i ? twin_view_address(i) : 0, .name = ""};
    }
    twin_view *arguments = in->views + TWIN_VIEW_FIRST_ARGUMENT;
    twin_view *objects = arguments + arg_count;
    twin_view *privates = objects + ir->object_count;
    for (size_t i = 0; i < arg_count; i++) {
        view_argument(in, &arguments[i], &in->signature->params[i], &launch->call.args[i]);
    }
    for (size_t i = 0; i < in->code.private_count; i++) {
        view_object(&privates[i], in->code.privates[i]);
        privates[i].offset = twin_object_place(in->code.privates[i], &in->private_bytes);
    }
    in->private_bytes = (in->private_bytes + 7) / 8 * 8;

    twin_reach reach;
    twin_reach_find(&reach, &in->arena, ir->kernels[in->kernel].entry);
    for (size_t i = 0; i < reach.local_count; i++) {
        view_object(&objects[reach.locals[i]->id], reach.locals[i]);
    }
    for (size_t i = 0; i < reach.global_count; i++) {
        view_object(&objects[reach.globals[i]->id], reach.globals[i]);
    }
    if (reach.uses[TWIN_IR_SCRATCH]) {
        twin_view *scratch = &in->views[TWIN_VIEW_SCRATCH];
        scratch->name = "what a group function was given";
        scratch->space = TWIN_SPACE_LOCAL;
        scratch->size = 16 * in->range.local[0] * in->range.local[1] * in->range.local[2] + 256;
    }
    give_narrow_addresses(in);
    for (size_t i = 0; i < reach.global_count; i++) {
        fill_object(in, objects, reach.globals[i]);
    }
}

uint64_t twin_pointer_narrow(const twin_view *views, size_t count, uint64_t pointer)
{
    uint64_t number = pointer >> TWIN_VIEW_SHIFT;
    const twin_view *view = &views[number < count ? number : 0];
    return (uint32_t)(view->narrow_address + pointer - view->address);
}

uint64_t twin_pointer_widen(const twin_view *views, size_t count, uint64_t address)
{
    size_t number = count - 1;
    while (number && address + PAGE < views[number].narrow_address) {
        number--;
    }
    return views[number].address + address - views[number].narrow_address;
}
