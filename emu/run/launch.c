/* Turns a call into what generated code takes, and runs it. */
#include "emu/run/launch.h"

#include "core/os/machine.h"
#include "core/os/parallel.h"
#include "core/range.h"
#include "emu/emit/support/run.h"
#include "emu/run/plan.h"
#include "emu/run/printf.h"

#include <stdlib.h>
#include <string.h>

enum {
    PAGE = 4096,
    REGION_GAP = 16 * PAGE,
    PRINTED_LIMIT = 64 << 20,
    FEW_IN = 64
};

_Static_assert((int)TW_PRIVATE == TWIN_SPACE_PRIVATE && (int)TW_GLOBAL == TWIN_SPACE_GLOBAL &&
                   (int)TW_LOCAL == TWIN_SPACE_LOCAL,
               "generated code numbers address spaces as the core does");

typedef struct printer {
    pthread_mutex_t lock;
    twin_text *text; /* may be NULL */
    bool marks_records;
} printer;

/* The arrays of one launch, in one block. */
typedef struct binding {
    tw_arg *args;
    tw_image *images; /* by argument */
    tw_region *regions;
    ptr values; /* room for the next vector or struct */
    uint32_t region_count;
    uint64_t next_address;
} binding;

static int print(void *sink, const char *format, const u64 *words, u32 count)
{
    printer *p = sink;
    twin_text line = {0};
    int result = twin_printf_format(&line, format, words, count);
    pthread_mutex_lock(&p->lock);
    if (p->text && p->text->length > PRINTED_LIMIT) {
        result = -1;
    } else if (p->text) {
        twin_text_append(p->text, line.data, line.length);
        twin_text_append(p->text, "", p->marks_records);
    }
    pthread_mutex_unlock(&p->lock);
    twin_text_release(&line);
    return result;
}

static const twin_emu_buffer *buffer_of(const twin_arg *arg, twin_backend_buffer *const *buffers)
{
    bool has_memory = arg->kind == TWIN_PARAM_BUFFER || arg->kind == TWIN_PARAM_IMAGE;
    return has_memory && arg->memory != TWIN_NO_MEMORY ? (twin_emu_buffer *)buffers[arg->memory]
                                                       : NULL;
}

/* A 32-bit address keeps the host's alignment, and a gap keeps neighbours apart. */
static void add_region(binding *b, ptr host, uint64_t size)
{
    for (uint32_t i = 0; i < b->region_count; i++) {
        if (b->regions[i].host == host && b->regions[i].size >= size) {
            return;
        }
    }
    uint64_t address = b->next_address + (uintptr_t)host % PAGE;
    b->regions[b->region_count++] = (tw_region){host, size, (u32)address};
    b->next_address = (address + size + REGION_GAP) / PAGE * PAGE;
}

static tw_image describe_image(const twin_image_layout *layout, ptr data)
{
    return (tw_image){.data = data,
                      .width = layout->width,
                      .height = layout->height,
                      .depth = layout->depth,
                      .layers = layout->layers,
                      .row_pitch = layout->row_pitch,
                      .slice_pitch = layout->slice_pitch,
                      .kind = layout->kind,
                      .channel_order = layout->channel_order,
                      .channel_type = layout->channel_type};
}

static void bind_memory(binding *b, size_t index, const twin_arg *arg,
                        const twin_emu_buffer *buffer)
{
    add_region(b, buffer->bytes, buffer->size);
    b->args[index].ptr = buffer->bytes + arg->offset;
    if (arg->kind == TWIN_PARAM_IMAGE) {
        b->images[index] = describe_image(&arg->image, b->args[index].ptr);
        b->args[index].ptr = (ptr)&b->images[index];
    }
}

static void bind_args(binding *b, tw_launch *launch, const twin_ir_func *entry,
                      const twin_call *call, twin_backend_buffer *const *buffers)
{
    for (size_t i = 0; i < call->arg_count; i++) {
        const twin_arg *arg = &call->args[i];
        const twin_emu_buffer *buffer = buffer_of(arg, buffers);
        tw_arg *slot = &b->args[i];
        slot->u64 = 0;
        if (buffer) {
            bind_memory(b, i, arg, buffer);
        } else if (arg->kind == TWIN_PARAM_SAMPLER) {
            slot->u32 = arg->sampler;
        } else if (arg->kind == TWIN_PARAM_LOCAL) {
            slot->u64 = tw_round_up(launch->local_bytes);
            launch->local_bytes = slot->u64 + arg->size;
        } else if (arg->kind == TWIN_PARAM_VALUE && entry->params[i]->type == TWIN_IR_PTR) {
            slot->ptr = memcpy(b->values, arg->value, arg->size);
            b->values += tw_round_up(arg->size);
        } else if (arg->kind == TWIN_PARAM_VALUE) {
            memcpy(slot, arg->value, arg->size < sizeof *slot ? arg->size : sizeof *slot);
        }
    }
    launch->args = b->args;
    launch->regions = b->regions;
    launch->region_count = b->region_count;
}

/* Returns the block to free, or NULL. */
static void *binding_create(binding *b, const twin_call *call)
{
    size_t count = call->arg_count + 1;
    uint64_t values = 0;
    for (size_t i = 0; i < call->arg_count; i++) {
        values += call->args[i].kind == TWIN_PARAM_VALUE ? tw_round_up(call->args[i].size) : 0;
    }
    uint64_t tables = count * (sizeof(tw_arg) + sizeof(tw_image) + sizeof(tw_region));
    ptr block = aligned_alloc(TW_ALIGN, values + tw_round_up(tables));
    if (block) {
        *b = (binding){.values = block, .next_address = TW_DEVICE_REGIONS};
        b->args = (tw_arg *)(block + values);
        b->images = (tw_image *)(b->args + count);
        b->regions = (tw_region *)(b->images + count);
    }
    return block;
}

typedef struct team {
    /* Every thread writes this, so nothing else shares its cache line. */
    _Alignas(TW_ALIGN) u64 next_group;
    _Alignas(TW_ALIGN) const tw_launch *launch;
    const tw_code *code;
    u64 groups;
} team;

static void take_groups(void *context, uint32_t thread, uint32_t threads)
{
    (void)thread;
    team *t = context;
    tw_run_thread(t->launch, t->code, t->groups, &t->next_group, threads);
}

/* `place` is as for twin_emu_launch_few(), or NULL for all groups. */
static twin_status run(tw_launch launch, const tw_code *code, bool marks_records,
                       const double *place, twin_launch_output *output)
{
    printer sink = {PTHREAD_MUTEX_INITIALIZER, output ? &output->printed : NULL, marks_records};
    launch.print = print;
    launch.sink = &sink;
    team t = {0, &launch, code, launch.groups[0] * launch.groups[1] * launch.groups[2]};
    if (place) {
        t.next_group = (u64)(*place * (double)t.groups);
        t.groups = twin_min(t.groups, t.next_group + tw_divide_up(t.groups, FEW_IN));
    }
    double start = twin_clock_now();
    twin_parallel_run(t.groups == 1 ? 1 : launch.threads, take_groups, &t);
    if (output) {
        output->seconds = twin_clock_now() - start;
        twin_emu_code_describe(code, output);
    }
    return t.next_group < t.groups
               ? twin_fail(TWIN_ERR_MEMORY, "no memory for a group's local and private variables")
               : TWIN_OK;
}

static bool overlap(const twin_emu_buffer *a, const twin_emu_buffer *b)
{
    return a && b && (uintptr_t)a->bytes < (uintptr_t)b->bytes + b->size &&
           (uintptr_t)b->bytes < (uintptr_t)a->bytes + a->size;
}

static twin_plan_memory describe_memory(const twin_emu_program *program, const twin_call *call,
                                        twin_backend_buffer *const *buffers)
{
    twin_plan_memory memory = {.largest = program->input.statics.size, .no_alias = true};
    for (size_t i = 0; i < call->arg_count; i++) {
        const twin_emu_buffer *buffer = buffer_of(&call->args[i], buffers);
        memory.largest = buffer && buffer->size > memory.largest ? buffer->size : memory.largest;
        for (size_t k = 0; buffer && k < i; k++) {
            memory.no_alias &= !overlap(buffer, buffer_of(&call->args[k], buffers));
        }
    }
    return memory;
}

static twin_status launch_groups(twin_emu_program *program, const twin_call *call,
                                 twin_backend_buffer *const *buffers, const double *place,
                                 twin_launch_output *output)
{
    size_t kernel;
    twin_status status = twin_emu_program_find(program, call->kernel, &kernel);
    if (status != TWIN_OK || twin_range_items(&call->range) == 0) {
        return status;
    }
    tw_launch launch = {.statics = program->statics};
    const tw_code *code;
    status = twin_plan_launch(program, kernel, call, describe_memory(program, call, buffers),
                              &launch, &code);
    if (status != TWIN_OK) {
        return status;
    }

    binding b;
    void *block = binding_create(&b, call);
    if (!block) {
        return twin_fail_memory();
    }
    if (program->statics) {
        add_region(&b, program->statics, program->input.statics.size);
    }
    bind_args(&b, &launch, program->input.module->kernels[kernel].entry, call, buffers);
    if (program->input.module->address_bits == 32 && b.next_address > UINT32_MAX) {
        status = twin_fail(TWIN_ERR_UNSUPPORTED, "the buffers do not fit 32 address bits");
    } else if (program->run_groups) {
        status = program->run_groups(program, &launch, code);
    } else {
        status = run(launch, code, program->options.marks_records, place, output);
    }
    free(block);
    return status;
}

twin_status twin_emu_launch(twin_emu_program *program, const twin_call *call,
                            twin_backend_buffer *const *buffers, twin_launch_output *output)
{
    return launch_groups(program, call, buffers, NULL, output);
}

twin_status twin_emu_launch_few(twin_backend_program *program, const twin_call *call,
                                twin_backend_buffer *const *buffers, double place,
                                twin_launch_output *output)
{
    return launch_groups((twin_emu_program *)program, call, buffers, &place, output);
}
