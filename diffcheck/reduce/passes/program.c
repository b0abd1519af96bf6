/* Changes the program as a whole: expands its macros, joins its units and drops its options. */
#include "core/option.h"
#include "diffcheck/reduce/pass.h"
#include "emu/source/source.h"

#include <string.h>

static void flatten(twin_specimen *child, const twin_cut *cut)
{
    const twin_survey *s = cut->data;
    for (size_t i = 0; i < child->launch.source.unit_count; i++) {
        child->units[i] =
            twin_unit_flatten(&child->arena, &child->units[i], s->target, s->source_name);
    }
    child->is_flat = true;
}

void twin_list_flat_source(twin_survey *s)
{
    if (!s->specimen->is_flat) {
        twin_survey_add(s, (twin_cut){.apply = flatten, .a = s->specimen->key[0], .data = s});
    }
}

/* Cuts come from the end of a file to its start, so the offsets of the later ones still hold. */
static void cut_line(twin_specimen *child, const twin_cut *cut)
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

static void list_lines_of(twin_survey *s, size_t unit, size_t index)
{
    const twin_source_file *file = &s->specimen->units[unit].files[index];
    for (size_t end = file->length, start = 0; end > 0; end = start) {
        uint64_t sum = 0;
        for (start = end - 1; start > 0 && file->text[start - 1] != '\n'; start--) {
            sum = (sum * 31) + (unsigned char)file->text[start - 1];
        }
        const twin_source_file line = {.text = file->text + start, .length = end - start};
        twin_survey_add(s, (twin_cut){.apply = cut_line,
                                      .index = unit,
                                      .a = index,
                                      .b = sum,
                                      .data = twin_arena_copy(s->arena, &line, sizeof line)});
    }
}

/* For a failure that expanding the macros cures, such as one in the driver's preprocessor. */
void twin_list_lines(twin_survey *s)
{
    const twin_specimen *specimen = s->specimen;
    for (size_t i = 0; !specimen->is_flat && i < specimen->launch.source.unit_count; i++) {
        for (size_t j = 0; j < specimen->units[i].file_count; j++) {
            list_lines_of(s, i, j);
        }
    }
}

static void drop_unit(twin_specimen *child, const twin_cut *cut)
{
    const size_t count = --child->launch.source.unit_count;
    memmove(&child->units[cut->index], &child->units[cut->index + 1],
            (count - cut->index) * sizeof *child->units);
}

static void join_units(twin_specimen *child, const twin_cut *cut)
{
    twin_text text = {0};
    twin_text_add(&text, cut->data);
    twin_specimen_set_text(child, cut->index - 1, &text);
    drop_unit(child, cut);
}

static bool is_static_definition(twin_survey *s, const twin_syntax_node *node)
{
    return node->kind == TWIN_SYNTAX_DECLARATOR && node->definition == node &&
           node->parent->parent->kind == TWIN_SYNTAX_UNIT &&
           twin_survey_is(s, node->parent->first, "static");
}

/* What both units took from one header stands once, and static names that clash get others. */
static const char *joined_text(const twin_survey *outer, size_t unit)
{
    twin_survey s = {outer->arena, outer->specimen, .syntax = outer->specimen->syntaxes[unit]};
    const char *first = outer->specimen->units[unit - 1].files->text;
    twin_survey_add(&s, (twin_cut){0});
    for (const twin_syntax_node *item = s.syntax->nodes->child; item; item = item->next) {
        const char *found = strstr(first, twin_survey_text(&s, item));
        if (found && (found == first || found[-1] == '\n')) {
            twin_survey_edit(&s, item->first, item->end, "");
            continue;
        }
        for (const twin_syntax_node *node = item->child; node; node = node->next) {
            if (is_static_definition(&s, node) && strstr(first, node->text)) {
                twin_survey_rename(&s, node,
                                   twin_arena_format(s.arena, "%s_%zu", node->text, unit + 1));
            }
        }
    }
    twin_text text = {0};
    twin_text_add(&text, first);
    twin_syntax_write(&text, s.syntax, s.cuts->edits, s.cuts->edit_count);
    return twin_text_keep(&text, s.arena);
}

void twin_list_units(twin_survey *s)
{
    const size_t count = s->specimen->launch.source.unit_count;
    for (size_t i = 0; s->specimen->is_flat && count > 1 && i < count; i++) {
        twin_survey_add(s, (twin_cut){.apply = drop_unit, .index = i, .a = count});
        if (i > 0) {
            twin_survey_add(s, (twin_cut){.apply = join_units,
                                          .index = i,
                                          .a = count,
                                          .b = 1,
                                          .data = joined_text(s, i)});
        }
    }
}

static twin_option_reader read_options(twin_arena *arena, const char *options)
{
    return (twin_option_reader){options, twin_arena_alloc(arena, strlen(options) + 1, 1), false};
}

static void drop_option(twin_specimen *child, const twin_cut *cut)
{
    twin_source_unit *unit = &child->units[cut->index];
    twin_option_reader reader = read_options(&child->arena, unit->options);
    twin_text text = {0};
    for (const char *word = NULL; (word = twin_option_read(&reader));) {
        if (strcmp(word, cut->data) != 0) {
            twin_text_add(&text, text.length ? " " : "");
            twin_option_write(&text, word);
        }
    }
    unit->options = twin_text_keep(&text, &child->arena);
}

void twin_list_options(twin_survey *s)
{
    for (size_t i = 0; i < s->specimen->launch.source.unit_count; i++) {
        twin_option_reader reader = read_options(s->arena, s->specimen->units[i].options);
        for (const char *word = NULL; (word = twin_option_read(&reader));) {
            twin_survey_add(
                s, (twin_cut){.apply = drop_option, .index = i, .a = strlen(word), .data = word});
        }
    }
}
