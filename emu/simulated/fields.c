/* Shifts the fields of the structs that a kernel is given, by value or in buffers. The kernel works
 * on copies in which each struct is rotated, so that its first field lies where the host put the
 * second, and no access leaves the struct. */
#include "emu/simulated/fields.h"

#include <string.h>

/* 0 for what is no struct of several fields. */
static uint64_t shift_of(const twin_layout *layout)
{
    bool shifts = layout && layout->kind == TWIN_LAYOUT_STRUCT && layout->count > 1;
    return shifts ? layout->fields[1].offset % layout->size : 0;
}

/* Writes only the bytes that change, since `to` may be memory that the kernel could only read. */
static void rotate(uint8_t *to, const uint8_t *from, uint64_t size, uint64_t each, uint64_t shift)
{
    for (uint64_t at = 0; at < size; at++) {
        uint64_t start = at - at % each;
        uint8_t byte = from[size - start < each ? at : start + (at + shift) % each];
        if (to[at] != byte) {
            to[at] = byte;
        }
    }
}

static uint8_t *bytes_of(const twin_arg *arg, twin_backend_buffer *const *buffers)
{
    return (uint8_t *)twin_emu_buffer_bytes(buffers[arg->memory]) + arg->offset;
}

/* The call that the kernel gets. Each argument with memory has the buffer of its own index. */
typedef struct shifted_call {
    const twin_call *given;
    twin_backend_buffer *const *given_buffers;
    const twin_param *params;
    twin_arg *args;
    twin_backend_buffer **buffers;
} shifted_call;

static void shift_arg(twin_arena *arena, shifted_call *call, size_t index)
{
    const twin_arg *given = &call->given->args[index];
    const twin_layout *layout = call->params[index].layout;
    twin_arg *arg = &call->args[index];
    *arg = *given;
    if (twin_arg_has_memory(given)) {
        call->buffers[index] = call->given_buffers[given->memory];
        arg->memory = index;
    }
    if (!shift_of(layout) || !(twin_arg_has_memory(given) || given->kind == TWIN_PARAM_VALUE)) {
        return;
    }
    uint8_t *copy = twin_arena_alloc(arena, 1, given->size + TW_ALIGN);
    copy += -(uintptr_t)copy % TW_ALIGN;
    rotate(copy, twin_arg_has_memory(given) ? bytes_of(given, call->given_buffers) : given->value,
           given->size, layout->size, shift_of(layout));
    if (twin_arg_has_memory(given)) {
        twin_emu_buffer buffer = {.bytes = copy, .size = given->size};
        call->buffers[index] = twin_arena_copy(arena, &buffer, sizeof buffer);
        arg->offset = 0;
    } else {
        arg->value = copy;
    }
}

static void shift_args(twin_arena *arena, void *context)
{
    shifted_call *call = context;
    call->args = TWIN_NEW_ARRAY(arena, twin_arg, call->given->arg_count);
    call->buffers = TWIN_NEW_ARRAY(arena, twin_backend_buffer *, call->given->arg_count);
    for (size_t i = 0; i < call->given->arg_count; i++) {
        shift_arg(arena, call, i);
    }
}

static void shift_back(const shifted_call *call)
{
    for (size_t i = 0; i < call->given->arg_count; i++) {
        const twin_arg *given = &call->given->args[i];
        const twin_param *param = &call->params[i];
        if (twin_arg_has_memory(given) && shift_of(param->layout) && !param->is_const) {
            rotate(bytes_of(given, call->given_buffers), bytes_of(&call->args[i], call->buffers),
                   given->size, param->layout->size, param->layout->size - shift_of(param->layout));
        }
    }
}

twin_status twin_launch_shifted(twin_emu_program *program, const twin_call *call,
                                twin_backend_buffer *const *buffers, twin_launch_output *output)
{
    size_t kernel = 0;
    twin_status status = twin_emu_program_find(program, call->kernel, &kernel);
    if (status != TWIN_OK) {
        return status;
    }
    twin_arena arena = {0};
    shifted_call shifted = {.given = call,
                            .given_buffers = buffers,
                            .params = twin_module_signature(program->module, kernel)->params};
    status = twin_emit_guarded(&arena, program->input.module, shift_args, &shifted);
    if (status == TWIN_OK) {
        twin_call own = {call->kernel, call->range, shifted.args, call->arg_count};
        status = twin_emu_launch(program, &own, shifted.buffers, output);
    }
    if (status == TWIN_OK) {
        shift_back(&shifted);
    }
    twin_arena_release(&arena);
    return status;
}
