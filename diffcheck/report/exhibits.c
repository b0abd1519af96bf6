/* Gathers a result's excerpts and pictures, and finds them again. */
#include "diffcheck/report/exhibits.h"

#include "core/file.h"
#include "diffcheck/case/case.h"

#include <string.h>

const twin_excerpt *twin_exhibits_excerpt(const twin_result *result, twin_place place)
{
    const twin_exhibits *exhibits = result->exhibits;
    for (size_t i = 0; exhibits && place.file && i < exhibits->excerpt_count; i++) {
        const twin_excerpt *excerpt = &exhibits->excerpts[i];
        if (excerpt->line == place.line && strcmp(excerpt->file, place.file) == 0) {
            return excerpt;
        }
    }
    return NULL;
}

const char *twin_excerpt_line(const twin_excerpt *excerpt)
{
    return excerpt->lines[excerpt->line - excerpt->first_line];
}

static bool is_between_twin_and_device(const twin_difference *difference)
{
    return difference && strcmp(difference->reference_side, "twin") == 0 &&
           strcmp(difference->actual_side, "device") == 0;
}

const twin_picture *twin_exhibits_picture(const twin_result *result, const twin_finding *finding)
{
    const twin_exhibits *exhibits = result->exhibits;
    for (size_t i = 0; exhibits && i < exhibits->picture_count; i++) {
        if (is_between_twin_and_device(finding->difference) &&
            strcmp(exhibits->pictures[i].buffer, finding->difference->buffer) == 0) {
            return &exhibits->pictures[i];
        }
    }
    return NULL;
}

typedef struct gatherer {
    twin_result *result;
    const twin_scene *scene;
    twin_exhibits *exhibits;
    twin_text included; /* the file that was read last */
} gatherer;

static const twin_source_file *find_named(const twin_source_file *files, size_t count,
                                          const char *name)
{
    for (size_t i = 0; i < count; i++) {
        if (files[i].name && strcmp(files[i].name, name) == 0) {
            return &files[i];
        }
    }
    return NULL;
}

/* Its text is NULL where there is no such file. #line can name anything, a pipe included. */
static twin_source_file find_file(gatherer *self, const char *name)
{
    const twin_source *source = &self->scene->launch->source;
    for (size_t i = 0; i < source->unit_count; i++) {
        const twin_source_unit *unit = &source->units[i];
        const twin_source_file *file = find_named(unit->files, unit->file_count, name);
        file = file ? file : find_named(unit->headers, unit->header_count, name);
        if (file) {
            return *file;
        }
    }
    twin_text_release(&self->included);
    if (twin_file_stat(name).type != TWIN_FILE_REGULAR ||
        twin_file_read(&self->included, name, TWIN_MAX_TEXT_BYTES) != TWIN_OK) {
        return (twin_source_file){0};
    }
    return (twin_source_file){name, self->included.data, self->included.length};
}

static const char *keep_line(twin_arena *arena, const char *start, const char *end)
{
    size_t length = (size_t)(end - start) - (end > start && end[-1] == '\r');
    return length > TWIN_EXCERPT_COLUMNS
               ? twin_arena_format(arena, "%.*s ...", TWIN_EXCERPT_COLUMNS, start)
               : twin_arena_string(arena, start, length);
}

static void add_excerpt(gatherer *self, twin_place place)
{
    twin_arena *arena = &self->result->arena;
    if (!place.file || !place.line || twin_exhibits_excerpt(self->result, place)) {
        return;
    }
    twin_source_file file = find_file(self, place.file);
    if (!file.text) {
        return;
    }
    const char *at = file.text + twin_byte_order_mark(file.text, file.length);
    const char *end = file.text + file.length;
    twin_excerpt excerpt = {
        .file = place.file,
        .line = place.line,
        .first_line = place.line > TWIN_EXCERPT_CONTEXT ? place.line - TWIN_EXCERPT_CONTEXT : 1};
    for (uint64_t line = 1; at < end && line <= (uint64_t)place.line + TWIN_EXCERPT_CONTEXT;
         line++) {
        const char *stop = memchr(at, '\n', (size_t)(end - at));
        if (line >= excerpt.first_line) {
            excerpt.lines[excerpt.line_count++] = keep_line(arena, at, stop ? stop : end);
        }
        at = stop ? stop + 1 : end;
    }
    if (excerpt.line_count > place.line - excerpt.first_line) {
        TWIN_PUSH(arena, self->exhibits->excerpts, self->exhibits->excerpt_count, excerpt);
    }
}

static void add_picture(gatherer *self, const twin_finding *finding)
{
    const twin_scene *scene = self->scene;
    if (!scene->outputs || scene->outputs->twin.step != TWIN_STEP_DONE ||
        scene->outputs->device.step != TWIN_STEP_DONE ||
        !is_between_twin_and_device(finding->difference) ||
        twin_exhibits_picture(self->result, finding)) {
        return;
    }
    for (size_t i = 0; i < scene->signature->param_count; i++) {
        twin_picture picture = {.buffer = finding->difference->buffer};
        if (strcmp(scene->signature->params[i].name, picture.buffer) == 0 &&
            twin_picture_draw(&picture, self->result, scene, i)) {
            TWIN_PUSH(&self->result->arena, self->exhibits->pictures, self->exhibits->picture_count,
                      picture);
        }
    }
}

static void gather(void *context)
{
    gatherer *self = context;
    twin_result *result = self->result;
    result->exhibits = self->exhibits = TWIN_NEW(&result->arena, twin_exhibits);
    for (size_t i = 0; i < result->finding_count; i++) {
        const twin_finding *finding = &result->findings[i];
        add_excerpt(self, finding->place);
        for (size_t j = 0; j < finding->site_count; j++) {
            add_excerpt(self, finding->sites[j].place);
        }
        add_picture(self, finding);
    }
}

twin_status twin_exhibits_gather(twin_result *result, const twin_scene *scene)
{
    gatherer self = {.result = result, .scene = scene};
    twin_status status = twin_arena_guard(&result->arena, gather, &self);
    twin_text_release(&self.included);
    return status;
}
