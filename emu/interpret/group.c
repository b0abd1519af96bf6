/* Lays out a kernel's variables, and runs the work-items of a group one after another. */
#include "emu/interpret/interpret.h"

#include "emu/interpret/program.h"
#include "emu/vm/compute.h"

static const twin_interpreter_program *program_of(const tw_group *group)
{
    return ((const twin_interpreted *)group->code)->program;
}

static ptr address_of(const tw_group *group, twin_frame *frame, const twin_ir_object *object,
                      uint64_t offset)
{
    if (!object) {
        return group->scratch;
    }
    if (object->space == TWIN_SPACE_PRIVATE) {
        return tw_align((ptr)frame + offset, object->align);
    }
    return (object->space == TWIN_SPACE_LOCAL ? group->local : group->launch->statics) + offset;
}

/* Sets the registers that the kernel only reads. */
static void start_frame(const twin_interpreter_program *program, const tw_group *group,
                        twin_frame *frame)
{
    const twin_bytecode *code = &program->code;
    frame->regs[0].bits = 0;
    for (size_t i = 0; i < code->constant_count; i++) {
        frame->regs[code->constants[i].reg].bits = code->constants[i].bits;
    }
    for (size_t i = 0; i < code->address_count; i++) {
        frame->regs[code->addresses[i].reg].bits =
            (uintptr_t)address_of(group, frame, code->addresses[i].object, program->offsets[i]);
    }
    for (size_t i = 0; i < program->signature->param_count; i++) {
        bool is_local = program->signature->params[i].kind == TWIN_PARAM_LOCAL;
        frame->regs[code->arguments[i]].bits =
            group->launch->args[i].u64 + (is_local ? (uintptr_t)group->local_args : 0);
    }
}

static u32 step_in_own_frame(const tw_item *item, const tw_arg *args, void *memory, u32 at)
{
    (void)args;
    const twin_interpreter_program *program = program_of(item->group);
    twin_frame *frame = memory;
    if (at == 0) {
        start_frame(program, item->group, frame);
    }
    return twin_interpreter_step(program, item, frame->regs, at);
}

static void run_with_barriers(const tw_group *group)
{
    const twin_interpreter_program *program = program_of(group);
    tw_take_turns(group, group->launch->args, step_in_own_frame, program->frame_bytes, 1, 1,
                  program->sub_groups_wait ? group->launch->sub_group_size : 0);
}

/* One frame serves all the work-items, one after the other. */
static void run_without_barriers(const tw_group *group)
{
    const twin_interpreter_program *program = program_of(group);
    twin_frame *frame = (twin_frame *)group->spill;
    tw_item item = {group, {0, 0, 0}};
    start_frame(program, group, frame);
    do {
        twin_interpreter_step(program, &item, frame->regs, 0);
    } while (tw_item_next(&item, 1, 1));
}

/* Gives the bytes of the local variables. */
static uint64_t place_objects(twin_interpreter_program *program, twin_arena *arena,
                              const twin_statics *statics)
{
    const twin_bytecode *code = &program->code;
    uint64_t *offsets = TWIN_NEW_ARRAY(arena, uint64_t, code->address_count);
    uint64_t local_bytes = 0;
    uint64_t frame_bytes = sizeof(twin_frame) + code->register_count * sizeof(twin_word);
    for (size_t i = 0; i < code->address_count; i++) {
        const twin_ir_object *object = code->addresses[i].object;
        if (object && object->space == TWIN_SPACE_PRIVATE) {
            /* It is aligned within its room, since a frame is only as aligned as a register. */
            offsets[i] = frame_bytes;
            frame_bytes += object->size + object->align;
        } else if (object) {
            offsets[i] = object->space == TWIN_SPACE_LOCAL ? twin_object_place(object, &local_bytes)
                                                           : statics->offsets[object->id];
        }
    }
    program->offsets = offsets;
    program->frame_bytes = frame_bytes + -frame_bytes % sizeof(twin_word);
    return local_bytes;
}

static void prepare_operations(twin_interpreter_program *program, bool fuses)
{
    for (twin_op *op = program->code.ops; op < program->code.ops + program->code.op_count; op++) {
        program->sub_groups_wait |= op->code == TWIN_BC_SUB_GROUP_BARRIER;
        if (op->code == TWIN_BC_MATH32 || op->code == TWIN_BC_MATH64) {
            op->function = twin_maths_find_for(op->inst->text, fuses);
        }
    }
}

void twin_interpreted_make(twin_interpreted *out, twin_arena *arena, const twin_emit_input *input,
                           size_t kernel, bool fuses)
{
    twin_interpreter_program *program = TWIN_NEW(arena, twin_interpreter_program);
    program->signature = input->module->kernels[kernel].signature;
    twin_bytecode_assemble(
        &program->code, arena, input->module, kernel,
        (twin_bytecode_options){.unchecked = true,
                                .stripping = fuses ? input->stripping : TWIN_STRIP_AND_UNFUSE});
    prepare_operations(program, fuses);
    uint64_t local_bytes = place_objects(program, arena, &input->statics);
    bool pauses = program->code.pauses;
    *out = (twin_interpreted){{.run = pauses ? run_with_barriers : run_without_barriers,
                               .local_bytes = local_bytes,
                               .frame_bytes = pauses ? program->frame_bytes : 0,
                               .spill_bytes = pauses ? 0 : program->frame_bytes,
                               .width = 1,
                               .rows = 1},
                              program};
}
