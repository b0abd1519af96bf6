/* A result's exhibits in JSON, by which they pass from one process to another. */
#include "diffcheck/case/node.h"
#include "diffcheck/report/formats.h"

#include <resolv.h>
#include <stdlib.h>

static json_t *excerpt_object(const twin_excerpt *excerpt)
{
    json_t *lines = json_array();
    for (uint32_t i = 0; i < excerpt->line_count; i++) {
        lines = twin_json_append(lines, twin_json_text(excerpt->lines[i]));
    }
    return json_pack("{s:o,s:I,s:I,s:o}", "file", twin_json_text(excerpt->file), "line",
                     (json_int_t)excerpt->line, "first_line", (json_int_t)excerpt->first_line,
                     "lines", lines);
}

static size_t view_bytes(const twin_picture *picture)
{
    return (size_t)picture->width * picture->height * sizeof **picture->views;
}

static json_t *picture_object(const twin_picture *picture)
{
    size_t room = 2 * view_bytes(picture) + 1;
    char *encoded = malloc(room);
    json_t *views = encoded ? json_array() : NULL;
    for (size_t i = 0; views && i < TWIN_VIEW_COUNT; i++) {
        b64_ntop(*picture->views[i], view_bytes(picture), encoded, room);
        views = twin_json_append(views, json_string(encoded));
    }
    free(encoded);
    return json_pack("{s:o,s:I,s:I,s:f,s:f,s:I,s:I,s:o}", "buffer", twin_json_text(picture->buffer),
                     "columns", (json_int_t)picture->columns, "rows", (json_int_t)picture->rows,
                     "black", picture->black, "white", picture->white, "width",
                     (json_int_t)picture->width, "height", (json_int_t)picture->height, "views",
                     views);
}

json_t *twin_exhibits_object(const twin_exhibits *exhibits)
{
    json_t *excerpts = json_array();
    for (size_t i = 0; i < exhibits->excerpt_count; i++) {
        excerpts = twin_json_append(excerpts, excerpt_object(&exhibits->excerpts[i]));
    }
    json_t *pictures = json_array();
    for (size_t i = 0; i < exhibits->picture_count; i++) {
        pictures = twin_json_append(pictures, picture_object(&exhibits->pictures[i]));
    }
    return json_pack("{s:o,s:o}", "excerpts", excerpts, "pictures", pictures);
}

static const char *copy_string(twin_node node)
{
    return twin_arena_format(node.reader->arena, "%s", twin_node_string(&node));
}

static uint64_t read_up_to(const twin_node *object, const char *key, uint64_t most)
{
    twin_node node = twin_node_require(object, key);
    if (twin_node_size(&node, 1) > most) {
        twin_node_refuse(&node, "it is too large");
    }
    return twin_node_size(&node, 1);
}

static twin_excerpt read_excerpt(const twin_node *object)
{
    twin_node lines = twin_node_list(object, "lines");
    twin_excerpt excerpt = {.file = copy_string(twin_node_require(object, "file")),
                            .line = (uint32_t)read_up_to(object, "line", UINT32_MAX)};
    excerpt.first_line = (uint32_t)read_up_to(object, "first_line", excerpt.line);
    size_t count = json_array_size(lines.json);
    if (count > TWIN_COUNT(excerpt.lines) || excerpt.line - excerpt.first_line >= count) {
        twin_node_refuse(&lines, "these are not the lines round line %u", excerpt.line);
    }
    for (; excerpt.line_count < count; excerpt.line_count++) {
        excerpt.lines[excerpt.line_count] = copy_string(twin_node_item(&lines, excerpt.line_count));
    }
    return excerpt;
}

static twin_picture read_picture(const twin_node *object)
{
    twin_node black = twin_node_require(object, "black");
    twin_node white = twin_node_require(object, "white");
    twin_node views = twin_node_list(object, "views");
    twin_picture picture = {.buffer = copy_string(twin_node_require(object, "buffer")),
                            .columns = read_up_to(object, "columns", UINT64_MAX),
                            .rows = read_up_to(object, "rows", UINT64_MAX),
                            .black = twin_node_number(&black).real,
                            .white = twin_node_number(&white).real,
                            .width = (uint32_t)read_up_to(object, "width", TWIN_PICTURE_SIDE),
                            .height = (uint32_t)read_up_to(object, "height", TWIN_PICTURE_SIDE)};
    size_t size = view_bytes(&picture);
    for (size_t i = 0; i < TWIN_VIEW_COUNT; i++) {
        twin_node view = twin_node_item(&views, i);
        picture.views[i] = twin_arena_alloc(object->reader->arena, size + 1, 1);
        if (b64_pton(twin_node_string(&view), *picture.views[i], size + 1) != (int)size) {
            twin_node_refuse(&view, "this is not %zu bytes in Base64", size);
        }
    }
    return picture;
}

const twin_exhibits *twin_exhibits_read(const twin_node *object)
{
    twin_arena *arena = object->reader->arena;
    twin_exhibits *exhibits = TWIN_NEW(arena, twin_exhibits);
    twin_node excerpts = twin_node_list(object, "excerpts");
    twin_node pictures = twin_node_list(object, "pictures");
    for (size_t i = 0; i < json_array_size(excerpts.json); i++) {
        twin_node item = twin_node_item(&excerpts, i);
        TWIN_PUSH(arena, exhibits->excerpts, exhibits->excerpt_count, read_excerpt(&item));
    }
    for (size_t i = 0; i < json_array_size(pictures.json); i++) {
        twin_node item = twin_node_item(&pictures, i);
        TWIN_PUSH(arena, exhibits->pictures, exhibits->picture_count, read_picture(&item));
    }
    return exhibits;
}
