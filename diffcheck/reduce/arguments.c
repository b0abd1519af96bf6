/* Carries a launch's arguments over to a kernel that has lost parameters, or fields of their types.
 */
#include "diffcheck/reduce/candidate.h"

#include <string.h>

static bool is_laid_out_alike(const twin_layout *a, const twin_layout *b)
{
    if (a->kind != b->kind || a->size != b->size || a->count != b->count) {
        return false;
    }
    for (size_t i = 0; a->fields && i < a->count; i++) {
        if (a->fields[i].offset != b->fields[i].offset ||
            !is_laid_out_alike(a->fields[i].layout, b->fields[i].layout)) {
            return false;
        }
    }
    return !a->element || is_laid_out_alike(a->element, b->element);
}

/* Fields are matched by name. */
static void convert(char *to, const twin_layout *now, const char *from, const twin_layout *before)
{
    if (now->element && before->element) {
        for (uint64_t i = 0; i < now->count && i < before->count; i++) {
            convert(to + (i * now->element->size), now->element, from + (i * before->element->size),
                    before->element);
        }
        return;
    }
    if (!now->fields || !before->fields) {
        memcpy(to, from, now->size < before->size ? now->size : before->size);
        return;
    }
    for (const twin_field *field = now->fields; field < now->fields + now->count; field++) {
        for (const twin_field *old = before->fields; old < before->fields + before->count; old++) {
            if (strcmp(field->name, old->name) == 0) {
                convert(to + field->offset, field->layout, from + old->offset, old->layout);
                break;
            }
        }
    }
}

size_t twin_candidate_sole_user(const twin_candidate *self, size_t memory)
{
    size_t user = SIZE_MAX, users = 0;
    for (size_t i = 0; i < self->launch.call.arg_count; i++) {
        if (twin_arg_has_memory(&self->args[i]) && self->args[i].memory == memory) {
            user = i;
            users++;
        }
    }
    return users == 1 ? user : SIZE_MAX;
}

/* Bytes that arguments share stay as they are. */
static void lay_out_again(twin_candidate *self, size_t index, const twin_layout *before)
{
    twin_arg *arg = &self->args[index];
    const twin_layout *now = self->signature->params[index].layout;
    if (!now || !before || !now->size || !before->size || arg->size < before->size ||
        is_laid_out_alike(now, before)) {
        return;
    }
    const bool is_buffer = twin_arg_has_memory(arg);
    if (is_buffer && twin_candidate_sole_user(self, arg->memory) != index) {
        return;
    }
    const char *from =
        is_buffer ? (const char *)self->memories[arg->memory].bytes + arg->offset : arg->value;
    const uint64_t count = arg->size / before->size;
    char *bytes = twin_arena_alloc(&self->arena, count, now->size);
    for (uint64_t i = 0; from && i < count; i++) {
        convert(bytes + (i * now->size), now, from + (i * before->size), before);
    }
    arg->size = count * now->size;
    arg->offset = 0;
    if (is_buffer) {
        self->memories[arg->memory] = (twin_memory){
            .name = self->memories[arg->memory].name, .bytes = bytes, .size = arg->size};
    } else if (from) {
        arg->value = bytes;
    }
}

static void drop_unused_memories(twin_candidate *self)
{
    size_t kept = 0;
    for (size_t memory = 0; memory < self->launch.memory_count; memory++) {
        bool used = false;
        for (size_t i = 0; i < self->launch.call.arg_count; i++) {
            if (twin_arg_has_memory(&self->args[i]) && self->args[i].memory == memory) {
                self->args[i].memory = kept;
                used = true;
            }
        }
        self->memories[kept] = self->memories[memory];
        kept += used;
    }
    self->launch.memory_count = kept;
}

twin_status twin_candidate_rebind(twin_candidate *self, const twin_signature *before)
{
    const twin_signature *now = self->signature;
    size_t *origins = TWIN_NEW_ARRAY(&self->arena, size_t, now->param_count + 1);
    size_t old = 0;
    for (size_t i = 0; i < now->param_count; i++, old++) {
        while (old < before->param_count &&
               strcmp(before->params[old].name, now->params[i].name) != 0) {
            old++;
        }
        if (old == before->param_count || before->params[old].kind != now->params[i].kind) {
            return twin_fail(TWIN_ERR_ARGUMENT, "`%s` has no argument", now->params[i].name);
        }
        self->args[i] = self->args[old];
        origins[i] = old;
    }
    self->launch.call.arg_count = now->param_count;
    for (size_t i = 0; i < now->param_count; i++) {
        lay_out_again(self, i, before->params[origins[i]].layout);
    }
    drop_unused_memories(self);
    return TWIN_OK;
}
