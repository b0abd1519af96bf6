/* Frees a launch of all that differs from one machine to the next. */
#include "core/range.h"
#include "diffcheck/export/standalone.h"
#include "emu/source/source.h"

#include <inttypes.h>
#include <string.h>

typedef struct maker {
    twin_portable_launch *out;
    const twin_check_request *request;
    bool keeps_conditionals;
} maker;

/* It may take a comment for a directive, which only costs the comments. */
static bool has_directive(const twin_source_file *file, const char *word)
{
    const char *end = file->text + file->length;
    for (const char *at = file->text; (at = memchr(at, '#', (size_t)(end - at)));) {
        do {
            at++;
        } while (at < end && (*at == ' ' || *at == '\t'));
        if ((size_t)(end - at) >= strlen(word) && memcmp(at, word, strlen(word)) == 0) {
            return true;
        }
    }
    return false;
}

static bool needs_expanding(const maker *m, const twin_source_unit *unit)
{
    bool needs = false;
    for (const twin_source_file *file = unit->files; file < unit->files + unit->file_count;
         file++) {
        needs |= has_directive(file, "include") || memchr(file->text, '\0', file->length) ||
                 (has_directive(file, "if") && !m->keeps_conditionals);
    }
    return needs;
}

/* A checkout on another system may have other line endings. */
static void add_text(twin_text *summary, const twin_source_file *file)
{
    for (size_t i = twin_byte_order_mark(file->text, file->length); i < file->length; i++) {
        twin_text_append(summary, &file->text[i], file->text[i] != '\r');
    }
}

twin_cache_key twin_launch_key(twin_arena *arena, const twin_launch *launch)
{
    twin_text summary = {0};
    const twin_range *range = &launch->call.range;
    for (size_t i = 0; i < launch->source.unit_count; i++) {
        const twin_source_unit *unit = &launch->source.units[i];
        twin_text_format(&summary, "%s\n", unit->options);
        for (size_t j = 0; j < unit->file_count; j++) {
            add_text(&summary, &unit->files[j]);
        }
    }
    twin_text_add(&summary, launch->call.kernel);
    for (uint32_t d = 0; d < range->dims; d++) {
        twin_text_format(&summary, " %" PRIu64 " %" PRIu64 " %" PRIu64, range->global[d],
                         range->local[d], range->offset[d]);
    }
    for (const twin_arg *arg = launch->call.args; arg < launch->call.args + launch->call.arg_count;
         arg++) {
        const bool has_memory = arg->kind == TWIN_PARAM_BUFFER || arg->kind == TWIN_PARAM_IMAGE;
        twin_text_format(&summary, "\n%d %" PRIu64 " %zu %" PRIu64 " %u %u %u %" PRIu64, arg->kind,
                         arg->size, has_memory ? arg->memory : 0, arg->offset, arg->sampler,
                         arg->image.channel_order, arg->image.channel_type, arg->image.width);
        if (arg->kind == TWIN_PARAM_VALUE) {
            twin_text_add(&summary, twin_cache_key_of(arg->value, arg->size).digits);
        }
    }
    for (size_t i = 0; i < launch->memory_count; i++) {
        twin_text_add(
            &summary,
            twin_cache_key_of(launch->memories[i].bytes, launch->memories[i].size).digits);
    }
    const size_t length = summary.length;
    return twin_cache_key_of(twin_text_keep(&summary, arena), length);
}

static void make(void *context)
{
    maker *m = context;
    twin_arena *arena = &m->out->arena;
    twin_source *source = &m->out->launch.source;
    twin_source_unit *units =
        twin_arena_copy(arena, source->units, source->unit_count * sizeof *units);
    source->units = units;
    for (size_t i = 0; i < source->unit_count; i++) {
        twin_source_unit *unit = &units[i];
        if (needs_expanding(m, unit)) {
            *unit = twin_unit_flatten(arena, unit, m->request->target, "<exported>");
        } else {
            *unit = (twin_source_unit){unit->files, unit->file_count,
                                       .options = twin_options_without(arena, unit->options, "I")};
        }
    }
    m->out->key = twin_launch_key(arena, &m->out->launch);
}

twin_status twin_portable_launch_create(twin_portable_launch *out,
                                        const twin_check_request *request, bool keeps_conditionals)
{
    *out = (twin_portable_launch){.launch = *request->launch};
    maker m = {out, request, .keeps_conditionals = keeps_conditionals};
    const twin_range_rules rules = {.profile = request->target,
                                    .required_local = request->signature->required_local,
                                    .non_uniform_groups = request->facts->non_uniform_groups};
    twin_status status = twin_range_check(&out->launch.call.range, &rules);
    if (status == TWIN_OK) {
        twin_range_choose_local(&out->launch.call.range, &rules);
        status = twin_arena_guard(&out->arena, make, &m);
    }
    return status;
}

void twin_portable_launch_release(twin_portable_launch *self)
{
    twin_arena_release(&self->arena);
}
