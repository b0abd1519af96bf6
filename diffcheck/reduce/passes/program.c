/* Changes the program as a whole: expands its macros, joins its units and drops its options. */
#include "core/option.h"
#include "diffcheck/reduce/pass.h"
#include "emu/source/source.h"

#include <stdlib.h>
#include <string.h>

static void flatten(twin_candidate *child, const twin_cut *cut)
{
    const twin_rewriter *rw = cut->data;
    for (size_t i = 0; i < child->launch.source.unit_count; i++) {
        child->units[i] =
            twin_unit_flatten(&child->arena, &child->units[i], rw->target, rw->source_name);
    }
    child->is_flat = true;
}

void twin_list_flat_source(twin_rewriter *rw)
{
    if (!rw->candidate->is_flat) {
        twin_rewriter_add(rw, (twin_cut){.apply = flatten,
                                         .a = strtoull(rw->candidate->key.digits + 16, NULL, 16),
                                         .data = rw});
    }
}

/* Cuts come from the end of a file to its start, so the offsets of the later ones still hold. */
static void cut_line(twin_candidate *child, const twin_cut *cut)
{
    twin_source_unit *unit = &child->units[cut->index];
    const twin_source_file *line = cut->data;
    twin_source_file *files = (twin_source_file *)unit->files;
    if (files == child->parent->units[cut->index].files) {
        unit->files = files =
            twin_arena_copy(&child->arena, files, unit->file_count * sizeof *files);
    }
    twin_source_file *file = &files[cut->a];
    const char *original = child->parent->units[cut->index].files[cut->a].text;
    char *text = file->text == original ? twin_arena_string(&child->arena, original, file->length)
                                        : (char *)file->text;
    const size_t start = (size_t)(line->text - original);
    file->length -= line->length;
    memmove(text + start, text + start + line->length, file->length - start + 1);
    file->text = text;
}

static void list_lines_of(twin_rewriter *rw, size_t unit, size_t index)
{
    const twin_source_file *file = &rw->candidate->units[unit].files[index];
    for (size_t end = file->length, start = 0; end > 0; end = start) {
        uint64_t sum = 0;
        for (start = end - 1; start > 0 && file->text[start - 1] != '\n'; start--) {
            sum = (sum * 31) + (unsigned char)file->text[start - 1];
        }
        const twin_source_file line = {.text = file->text + start, .length = end - start};
        twin_rewriter_add(rw, (twin_cut){.apply = cut_line,
                                         .index = unit,
                                         .a = index,
                                         .b = sum,
                                         .data = twin_arena_copy(rw->arena, &line, sizeof line)});
    }
}

/* For a failure that expanding the macros cures, such as one in the driver's preprocessor. */
void twin_list_lines(twin_rewriter *rw)
{
    const twin_candidate *candidate = rw->candidate;
    for (size_t i = 0; !candidate->is_flat && i < candidate->launch.source.unit_count; i++) {
        for (size_t j = 0; j < candidate->units[i].file_count; j++) {
            list_lines_of(rw, i, j);
        }
    }
}

static void drop_unit(twin_candidate *child, const twin_cut *cut)
{
    const size_t count = --child->launch.source.unit_count;
    memmove(&child->units[cut->index], &child->units[cut->index + 1],
            (count - cut->index) * sizeof *child->units);
}

static void join_units(twin_candidate *child, const twin_cut *cut)
{
    twin_text text = {0};
    twin_text_add(&text, cut->data);
    twin_candidate_set_text(child, cut->index - 1, &text);
    drop_unit(child, cut);
}

static bool is_static_definition(twin_rewriter *rw, const twin_syntax_node *node)
{
    return node->kind == TWIN_SYNTAX_DECLARATOR && node->definition == node &&
           node->parent->parent->kind == TWIN_SYNTAX_UNIT &&
           twin_rewriter_is(rw, node->parent->first, "static");
}

/* What both units took from one header stands once, and static names that clash get others. */
static const char *joined_text(const twin_rewriter *outer, size_t unit)
{
    twin_rewriter rw = {outer->arena, outer->candidate, .syntax = outer->candidate->syntaxes[unit]};
    const char *first = outer->candidate->units[unit - 1].files->text;
    twin_rewriter_add(&rw, (twin_cut){0});
    for (const twin_syntax_node *item = rw.syntax->nodes->child; item; item = item->next) {
        const char *found = strstr(first, twin_rewriter_text(&rw, item));
        if (found && (found == first || found[-1] == '\n')) {
            twin_rewriter_edit(&rw, item->first, item->end, "");
            continue;
        }
        for (const twin_syntax_node *node = item->child; node; node = node->next) {
            if (is_static_definition(&rw, node) && strstr(first, node->text)) {
                twin_rewriter_rename(&rw, node,
                                     twin_arena_format(rw.arena, "%s_%zu", node->text, unit + 1));
            }
        }
    }
    twin_text text = {0};
    twin_text_add(&text, first);
    twin_syntax_write(&text, rw.syntax, rw.cuts->edits, rw.cuts->edit_count);
    return twin_text_keep(&text, rw.arena);
}

void twin_list_units(twin_rewriter *rw)
{
    const size_t count = rw->candidate->launch.source.unit_count;
    for (size_t i = 0; rw->candidate->is_flat && count > 1 && i < count; i++) {
        twin_rewriter_add(rw, (twin_cut){.apply = drop_unit, .index = i, .a = count});
        if (i > 0) {
            twin_rewriter_add(rw, (twin_cut){.apply = join_units,
                                             .index = i,
                                             .a = count,
                                             .b = 1,
                                             .data = joined_text(rw, i)});
        }
    }
}

static void drop_option(twin_candidate *child, const twin_cut *cut)
{
    twin_source_unit *unit = &child->units[cut->index];
    twin_option_reader reader = twin_option_reader_of(&child->arena, unit->options);
    twin_text text = {0};
    for (const char *word = NULL; (word = twin_option_read(&reader));) {
        if (strcmp(word, cut->data) != 0) {
            twin_text_add(&text, text.length ? " " : "");
            twin_option_write(&text, word);
        }
    }
    unit->options = twin_text_keep(&text, &child->arena);
}

void twin_list_options(twin_rewriter *rw)
{
    for (size_t i = 0; i < rw->candidate->launch.source.unit_count; i++) {
        twin_option_reader reader =
            twin_option_reader_of(rw->arena, rw->candidate->units[i].options);
        for (const char *word = NULL; (word = twin_option_read(&reader));) {
            twin_rewriter_add(
                rw, (twin_cut){.apply = drop_option, .index = i, .a = strlen(word), .data = word});
        }
    }
}
