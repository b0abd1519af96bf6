/* What surrounds a kernel's statements in either emitter: its arguments, objects and frame, the
 * points at which it resumes, and the loop over a group. */
#include "emu/emit/writer.h"

#include <inttypes.h>

/* A function keeps at most this much on the stack, which may be an application thread's. */
enum {
    STACK_BYTES = 16 * 1024,
    STRICTEST_FRAME_ALIGN = 128
};

void twin_step_add_field(twin_c_writer *w, twin_step *step, const char *type, const char *name)
{
    TWIN_PUSH(w->arena, step->fields, step->field_count, twin_string(w, "%s %s", type, name));
}

static void write_private(twin_c_writer *w, const twin_ir_object *object, const char *name,
                          twin_step *step, uint64_t *stack_bytes)
{
    uint64_t size = object->size ? object->size : 1;
    if (step && step->resumes) {
        /* A frame's own alignment is limited, so a stricter one is found inside the field. */
        uint64_t align = object->align;
        bool strict = align > STRICTEST_FRAME_ALIGN;
        TWIN_PUSH(w->arena, step->fields, step->field_count,
                  twin_string(w, "_Alignas(%" PRIu64 ") u8 %s[%" PRIu64 "]", strict ? 1 : align,
                              name, strict ? size + align : size));
        twin_write(w, "const ptr %s = tw_align(frame->%s, %" PRIu64 ");", name, name,
                   strict ? align : 1);
    } else if (*stack_bytes + size <= STACK_BYTES || object->align > STRICTEST_FRAME_ALIGN) {
        *stack_bytes += size;
        twin_write(w, "_Alignas(%" PRIu64 ") u8 %s[%" PRIu64 "];", object->align, name, size);
    } else {
        twin_write(w, "const ptr %s = item->group->spill + %" PRIu64 ";", name,
                   twin_object_place(object, &w->spill_bytes));
    }
}

void twin_write_objects(twin_c_writer *w, const twin_ir_func *func, twin_step *step)
{
    uint64_t stack_bytes = 0;
    for (const twin_ir_inst *inst = func->body.first; inst; inst = inst->next) {
        if (inst->op != TWIN_IR_ADDR) {
            continue;
        }
        const twin_ir_object *object = inst->object;
        const char *name = twin_fixed_value(w, func, inst);
        if (object->space == TWIN_SPACE_PRIVATE) {
            write_private(w, object, name, step, &stack_bytes);
        } else if (step && object->space == TWIN_SPACE_LOCAL) {
            /* On a cache line of its own, so that vectors of its first elements are aligned. */
            twin_ir_object padded = {.size = object->size,
                                     .align = object->align < 64 ? 64 : object->align};
            twin_write(w, "const ptr %s = item->group->local + %" PRIu64 ";", name,
                       twin_object_place(&padded, &step->local_bytes));
        } else {
            twin_write(w, "const ptr %s = item->group->launch->statics + %" PRIu64 ";", name,
                       w->input->statics.offsets[object->id]);
        }
    }
}

void twin_write_pause(twin_c_writer *w, twin_step *step, const twin_ir_inst *barrier)
{
    bool sub_group = barrier->op == TWIN_IR_SUB_GROUP_BARRIER;
    uint32_t point = 2 * ((uint32_t)step->resume_point_count + 1) + sub_group;
    TWIN_PUSH(w->arena, step->resume_points, step->resume_point_count, point);
    step->sub_groups_wait |= sub_group;
    twin_write(w, "return %u;", point);
    twin_write(w, "resume%u:;", point);
}

static void write_arguments(twin_c_writer *w, const twin_ir_func *func)
{
    const twin_ir_kernel *kernel = w->input->module->kernels;
    while (kernel->entry->id != func->id) {
        kernel++;
    }
    for (size_t i = 0; i < func->param_count; i++) {
        const char *type = twin_ir_type_name(func->params[i]->type);
        const char *name = twin_fixed_value(w, func, func->params[i]);
        if (kernel->signature->params[i].kind == TWIN_PARAM_LOCAL) {
            twin_write(w, "const ptr %s = item->group->local_args + args[%zu].u64;", name, i);
        } else {
            twin_write(w, "const %s %s = args[%zu].%s;", type, name, i, type);
        }
    }
}

static void write_frame(twin_c_writer *w, const twin_step *step)
{
    twin_write(w, "struct %s_frame {", step->name);
    twin_write(w, "u32 at;");
    for (size_t i = 0; i < step->field_count; i++) {
        twin_write(w, "%s;", step->fields[i]);
    }
    twin_write(w, "};\n");
}

static void write_resumption(twin_c_writer *w, const twin_step *step)
{
    twin_write(w, "switch (at) {");
    for (size_t i = 0; i < step->resume_point_count; i++) {
        twin_write(w, "case %u: goto resume%u;", step->resume_points[i], step->resume_points[i]);
    }
    twin_write(w, "}");
}

static void write_group(twin_c_writer *w, const twin_step *step)
{
    const char *name = step->name;
    const char *frame_bytes = step->resumes ? twin_string(w, "sizeof(struct %s_frame)", name) : "0";
    twin_write(w, "static void %s_group(const tw_group *restrict given)", name);
    twin_write(w, "{");
    /* The arguments are copied to locals that no store can alias, so that the C compiler can hoist
     * what depends on them. */
    size_t count = step->func->param_count;
    twin_write(w, "const tw_group group = *given;");
    twin_write(w, "tw_arg args[%zu];", count ? count : 1);
    if (count) {
        twin_write(w, "__builtin_memcpy(args, group.launch->args, sizeof args);");
    }
    if (step->resumes) {
        twin_write(w, "tw_take_turns(&group, args, %s_step, %s, %u, %u, %s);", name, frame_bytes,
                   step->width, step->rows,
                   step->sub_groups_wait ? "group.launch->sub_group_size" : "0");
    } else {
        twin_write(w, "tw_take_one_turn(&group, args, %s_step, %u, %u);", name, step->width,
                   step->rows);
    }
    twin_write(w, "}\n");
    twin_write(w,
               "%sconst tw_code %s = {%s_group, %" PRIu64 ", %s, %" PRIu64 ", %u, %u, %d, %d};\n",
               step->linkage, name, name, step->local_bytes, frame_bytes, w->spill_bytes,
               step->width, step->rows, step->by_rows, step->transposed);
}

void twin_write_step(twin_c_writer *w, twin_step *step, void (*body)(void *context), void *context)
{
    twin_write_callees(w, step->func);
    size_t start = w->out->length;
    twin_write(w,
               "TW_STEP u32 %s_step(const tw_item *item, const tw_arg *restrict args, "
               "void *memory, u32 at)",
               step->name);
    twin_write(w, "{");
    if (step->resumes) {
        twin_write(w, "struct %s_frame *const frame = memory;", step->name);
    }
    write_arguments(w, step->func);
    twin_write_objects(w, step->func, step);
    size_t statements = w->out->length;
    body(context);
    size_t after = w->out->length;
    if (step->resumes) {
        write_resumption(w, step);
        twin_write_rotate(w, statements, after);
    }
    twin_write(w, "return TW_DONE;");
    twin_write(w, "}\n");
    if (step->resumes) {
        after = w->out->length;
        write_frame(w, step);
        twin_write_rotate(w, start, after);
    }
    write_group(w, step);
}
