/* Creates and parses candidates, and works out their cost. */
#include "diffcheck/reduce/candidate.h"

#include "core/range.h"
#include "diffcheck/case/trial.h"

#include <stdlib.h>
#include <string.h>

/* Of the source's cost. A name outweighs a literal, so that a constant may take its place. */
enum {
    DETAIL_WEIGHT = 1,
    TOKEN_WEIGHT = 2,
    NAME_WEIGHT = 5,
    STATEMENT_WEIGHT = 12,
    UNIT_WEIGHT = 100,
    RAW_BYTE_WEIGHT = 1 << 24 /* anything flat is better */
};

twin_candidate *twin_candidate_create(const twin_launch *launch)
{
    twin_candidate *self = calloc(1, sizeof *self);
    if (!self) {
        return NULL;
    }
    twin_arena *arena = &self->arena;
    const size_t units = launch->source.unit_count;
    self->launch = *launch;
    self->launch.source.units = self->units =
        twin_arena_copy(arena, launch->source.units, units * sizeof *self->units);
    self->launch.call.args = self->args =
        twin_arena_copy(arena, launch->call.args, launch->call.arg_count * sizeof *self->args);
    self->launch.memories = self->memories =
        twin_arena_copy(arena, launch->memories, launch->memory_count * sizeof *self->memories);
    self->syntaxes = TWIN_NEW_ARRAY(arena, twin_syntax *, units);
    if (!self->units || !self->args || !self->memories || !self->syntaxes) {
        twin_arena_release(arena);
        free(self);
        return NULL;
    }
    return self;
}

twin_candidate *twin_candidate_derive(twin_candidate *parent)
{
    twin_candidate *self = twin_candidate_create(&parent->launch);
    if (self) {
        self->parent = parent;
        self->is_flat = parent->is_flat;
    }
    return self;
}

static void forget_syntax(twin_candidate *self, size_t unit)
{
    twin_syntax_destroy(self->syntaxes[unit]);
    self->syntaxes[unit] = NULL;
}

void twin_candidate_close(twin_candidate *self)
{
    for (size_t i = 0; i < self->launch.source.unit_count; i++) {
        forget_syntax(self, i);
    }
    twin_module_destroy(self->module);
    self->module = NULL;
    self->signature = NULL;
    self->facts = NULL;
    self->profiles = NULL;
}

void twin_candidate_destroy(twin_candidate *self)
{
    if (self) {
        twin_candidate_close(self);
        twin_arena_release(&self->arena);
        free(self);
    }
}

static void put_text(twin_candidate *self, size_t unit, twin_text *text)
{
    const size_t length = text->length;
    const char *kept = twin_text_keep(text, &self->arena);
    twin_source_file *file = TWIN_NEW(&self->arena, twin_source_file);
    *file = (twin_source_file){self->units[unit].files->name, kept, length};
    self->units[unit].files = file;
    self->units[unit].file_count = 1;
}

void twin_candidate_set_text(twin_candidate *self, size_t unit, twin_text *text)
{
    put_text(self, unit, text);
    forget_syntax(self, unit);
}

twin_status twin_candidate_read(twin_candidate *self, size_t unit, const twin_profile *target)
{
    if (self->syntaxes[unit]) {
        return TWIN_OK;
    }
    twin_status status = twin_syntax_create(&self->syntaxes[unit], &self->units[unit], target);
    if (status == TWIN_OK) {
        twin_text tidy = {0};
        twin_syntax_write(&tidy, self->syntaxes[unit], NULL, 0);
        put_text(self, unit, &tidy);
    }
    return status;
}

static uint64_t weigh_node(const twin_syntax_node *node)
{
    if (node->kind == TWIN_SYNTAX_NAME || node->kind == TWIN_SYNTAX_CALL) {
        return NAME_WEIGHT;
    }
    if (node->kind == TWIN_SYNTAX_LITERAL) {
        const bool is_plain = strchr("01", node->text[0]) && !strpbrk(node->text + 1, "123456789x");
        const bool has_suffix = strchr("uUlL", node->text[strlen(node->text) - 1]) != NULL;
        return (is_plain ? 0U : DETAIL_WEIGHT) + (has_suffix ? DETAIL_WEIGHT : 0U);
    }
    if (node->kind == TWIN_SYNTAX_ASSIGN) {
        return node->text[0] == '=' ? 0 : DETAIL_WEIGHT;
    }
    return twin_syntax_is_statement(node) || node->kind == TWIN_SYNTAX_DECLARATION
               ? STATEMENT_WEIGHT
               : 0;
}

static uint64_t weigh_unit(const twin_candidate *self, size_t unit)
{
    uint64_t weight = UNIT_WEIGHT;
    for (size_t i = 0; !self->is_flat && i < self->units[unit].file_count; i++) {
        weight += (self->units[unit].files[i].length + 1) * RAW_BYTE_WEIGHT;
    }
    const twin_syntax *syntax = self->syntaxes[unit];
    for (size_t i = 0; syntax && i < syntax->node_count; i++) {
        weight += weigh_node(&syntax->nodes[i]);
    }
    return weight + (syntax ? (uint64_t)syntax->token_count * TOKEN_WEIGHT : 0);
}

static void measure(twin_candidate *self)
{
    const twin_range *range = &self->launch.call.range;
    twin_candidate_cost cost = {.items = twin_range_items(range),
                                .rest = range->dims + twin_range_group_items(range)};
    for (size_t i = 0; i < self->launch.source.unit_count; i++) {
        cost.source += weigh_unit(self, i);
        cost.rest += strlen(self->units[i].options);
    }
    for (uint32_t d = 0; d < range->dims; d++) {
        cost.rest += range->offset[d] != 0;
    }
    for (size_t i = 0; i < self->launch.call.arg_count; i++) {
        cost.bytes += self->args[i].kind == TWIN_PARAM_LOCAL ? self->args[i].size : 0;
        cost.rest += self->args[i].offset != 0;
    }
    for (size_t i = 0; i < self->launch.memory_count; i++) {
        cost.bytes += self->memories[i].size;
    }
    self->cost = cost;
    self->key = twin_launch_key(&self->arena, &self->launch);
}

static twin_status make_module(twin_candidate *self, const twin_profile *target)
{
    size_t kernel = 0;
    twin_status status = twin_module_create(&self->module, &self->launch.source, target, NULL);
    status = status == TWIN_OK ? twin_kernel_find(self->module, self->launch.call.kernel, &kernel)
                               : status;
    if (status != TWIN_OK) {
        return status;
    }
    self->warnings = twin_module_warning_count(self->module);
    self->signature = twin_module_signature(self->module, kernel);
    self->facts = twin_module_facts(self->module, kernel);
    return TWIN_OK;
}

twin_status twin_candidate_parse(twin_candidate *self, const twin_profile *target)
{
    twin_status status = TWIN_OK;
    for (size_t i = 0; self->is_flat && i < self->launch.source.unit_count && !status; i++) {
        status = twin_candidate_read(self, i, target);
    }
    status = status == TWIN_OK ? make_module(self, target) : status;
    if (status == TWIN_OK && self->parent && self->parent->signature) {
        status = twin_candidate_rebind(self, self->parent->signature);
    }
    if (status == TWIN_OK) {
        measure(self);
    }
    return status;
}

bool twin_candidate_cost_is_less(const twin_candidate_cost *a, const twin_candidate_cost *b)
{
    if (a->source != b->source) {
        return a->source < b->source;
    }
    if (a->items != b->items) {
        return a->items < b->items;
    }
    return a->bytes != b->bytes ? a->bytes < b->bytes : a->rest < b->rest;
}

twin_reduce_size twin_candidate_size(const twin_candidate *self)
{
    twin_reduce_size size = {.items = twin_range_items(&self->launch.call.range)};
    for (size_t i = 0; i < self->launch.source.unit_count; i++) {
        for (size_t j = 0; j < self->units[i].file_count; j++) {
            const twin_source_file *file = &self->units[i].files[j];
            for (size_t at = 0; at < file->length; at++) {
                size.lines += file->text[at] == '\n' || at + 1 == file->length;
            }
        }
    }
    for (size_t i = 0; i < self->launch.memory_count; i++) {
        size.bytes += self->memories[i].size;
    }
    return size;
}
