/* Puts a departure in the terms of the user's source. */
#include "emu/replay/follower.h"

#include "core/datum.h"

enum {
    MOST_STEPS = 12,
    MOST_STATEMENT_TOKENS = 120
};

typedef twin_syntax_node node;

typedef struct describer {
    const twin_recording *r;
    twin_item_trace trace;
    twin_arena *arena;
} describer;

static const char *keep(const describer *d, const char *text)
{
    return twin_arena_format(d->arena, "%s", text);
}

static twin_place place_of(const twin_recording *r, const node *n)
{
    const node *declarator = twin_syntax_find(n, TWIN_SYNTAX_DECLARATOR);
    bool has_head = !twin_syntax_is_expression(n) && n->kind != TWIN_SYNTAX_STATEMENT;
    return r->original->tokens[declarator ? declarator->at : has_head ? n->at : n->first].place;
}

twin_place twin_point_place(const twin_recording *r, uint32_t point)
{
    return place_of(r, r->points[point].node);
}

static twin_place kept_place(const describer *d, const node *n)
{
    twin_place place = place_of(d->r, n);
    place.file = keep(d, place.file);
    return place;
}

/* The whole of a simple statement, and the head of any other. */
static const char *statement_text(const describer *d, const node *n)
{
    while (!twin_syntax_is_statement(n) && n->kind != TWIN_SYNTAX_DECLARATION &&
           n->kind != TWIN_SYNTAX_FUNCTION) {
        n = n->parent;
    }
    n = n->role == TWIN_ROLE_START ? n->parent : n;
    const node *body = twin_syntax_part(n, TWIN_ROLE_BODY);
    bool is_do = n->kind == TWIN_SYNTAX_DO;
    uint32_t first = is_do ? body->end : body && n->kind != TWIN_SYNTAX_FUNCTION ? n->at : n->first;
    uint32_t end = body && !is_do ? body->first : n->end;
    bool is_long = end - first > MOST_STATEMENT_TOKENS;
    return twin_arena_format(
        d->arena, "%s%s",
        twin_recording_spell(d->r, first, is_long ? first + MOST_STATEMENT_TOKENS : end),
        is_long ? " ..." : "");
}

static const char *number_text(const describer *d, twin_scalar type, uint64_t bits)
{
    char text[TWIN_DATUM_TEXT_BYTES];
    twin_datum number = twin_datum_load(type, &bits);
    twin_datum_format(&number, type, text);
    return keep(d, text);
}

static const char *allowed_text(const describer *d, twin_scalar scalar,
                                const twin_first_departure *first)
{
    twin_bound range = twin_integer_range(first->type, &first->own);
    uint64_t low = range.first, high = range.first + range.span;
    twin_interval ends;
    if (twin_ir_type_is_float(first->type)) {
        twin_float_interval(first->type, &first->own, &ends);
        low = twin_bits_of_float(first->type, ends.low);
        high = twin_bits_of_float(first->type, ends.high);
    }
    return low == high ? NULL
                       : twin_arena_format(d->arena, "%s to %s", number_text(d, scalar, low),
                                           number_text(d, scalar, high));
}

/* NULL past the end, and for a number that is no point's. */
static const twin_point *point_at(const describer *d, uint32_t record)
{
    return record < d->trace.count && d->trace.records[record].point < d->r->point_count
               ? &d->r->points[d->trace.records[record].point]
               : NULL;
}

/* Moves `record` back to the start of the one before it, and gives that one's point and bits. */
static const twin_point *step_back(const describer *d, uint32_t *record, uint64_t *bits)
{
    const twin_point *point = *record ? point_at(d, --*record) : NULL;
    *bits = point ? d->trace.records[*record].bits : 0;
    if (point && *record && twin_scalars[point->type].size == sizeof(uint64_t)) {
        *bits = *bits << 32 | d->trace.records[--*record].bits;
    }
    return point;
}

static const node *loop_of(const node *n)
{
    while (n && (n->kind < TWIN_SYNTAX_FOR || n->kind > TWIN_SYNTAX_DO)) {
        n = n->parent;
    }
    return n;
}

static bool holds(const node *outer, const node *inner)
{
    return inner >= outer && inner < outer + outer->size;
}

/* Counts the loop's bodies back to the last record from elsewhere in its function. Its condition
 * belongs to the iteration that it is about to start. */
static uint64_t iteration_of(const describer *d, const node *at, uint32_t record)
{
    const node *loop = loop_of(at), *function = twin_syntax_enclosing(at, TWIN_SYNTAX_FUNCTION);
    uint64_t count = 0, bits = 0;
    for (const twin_point *point; loop && (point = step_back(d, &record, &bits));) {
        bool is_in_head = point->kind == TWIN_POINT_VALUE &&
                          !holds(twin_syntax_part(loop, TWIN_ROLE_BODY), point->node);
        if (holds(function, point->node) && !holds(loop, point->node) && !is_in_head &&
            point->node->kind != TWIN_SYNTAX_CALL) {
            break;
        }
        count += point->kind == TWIN_POINT_BODY && point->node == loop;
    }
    bool starts =
        loop && loop->kind != TWIN_SYNTAX_DO && at == twin_syntax_part(loop, TWIN_ROLE_CONDITION);
    return count + starts;
}

static void list_steps(const describer *d, uint32_t record, twin_departure *out)
{
    twin_traced_value *steps = TWIN_NEW_ARRAY(d->arena, twin_traced_value, MOST_STEPS);
    size_t first = MOST_STEPS;
    uint64_t bits = 0;
    for (const twin_point *point; first && (point = step_back(d, &record, &bits));) {
        const node *condition =
            point->kind == TWIN_POINT_BODY && point->node->kind != TWIN_SYNTAX_DO
                ? twin_syntax_part(point->node, TWIN_ROLE_CONDITION)
                : NULL;
        if (point->kind == TWIN_POINT_VALUE && point->node->kind != TWIN_SYNTAX_CALL) {
            steps[--first] = (twin_traced_value){kept_place(d, point->node), keep(d, point->name),
                                                 twin_scalars[point->type].name,
                                                 number_text(d, point->type, bits)};
        } else if (condition) {
            steps[--first] = (twin_traced_value){
                kept_place(d, condition),
                keep(d, twin_recording_spell(d->r, condition->first, condition->end)), "bool",
                "true"};
        }
    }
    out->steps = steps + first;
    out->step_count = MOST_STEPS - first;
}

static void list_operands(const describer *d, const twin_history *history, twin_departure *out)
{
    const twin_point *points = d->r->points;
    twin_traced_value *operands =
        TWIN_NEW_ARRAY(d->arena, twin_traced_value, d->r->point_count - history->focus);
    for (size_t i = history->focus + 1;
         i < d->r->point_count && points[i].kind == TWIN_POINT_OPERAND; i++) {
        bool is_new = true;
        for (size_t k = 0; k < out->operand_count; k++) {
            is_new &= strcmp(operands[k].name, points[i].name) != 0;
        }
        if (is_new) {
            operands[out->operand_count++] =
                (twin_traced_value){kept_place(d, points[i].node), keep(d, points[i].name),
                                    twin_scalars[points[i].type].name,
                                    number_text(d, points[i].type, history->operands[i])};
        }
    }
    out->operands = operands;
}

/* Whether a plain variable has the value that the device last recorded for it. */
static bool is_unchanged(const describer *d, const twin_point *own, uint32_t record,
                         uint64_t actual)
{
    uint64_t bits = 0;
    const twin_point *point = step_back(d, &record, &bits);
    while (point && (point->kind != TWIN_POINT_VALUE || strcmp(point->name, own->name) != 0)) {
        point = step_back(d, &record, &bits);
    }
    return point && bits == actual && twin_syntax_is_expression(own->node) &&
           twin_is_identifier(own->name);
}

static const char *destination(const describer *d, const twin_point *point)
{
    return point ? twin_arena_format(d->arena, "line %u", place_of(d->r, point->node).line)
                 : "the end";
}

/* A jump that has just been made is the likeliest to have gone astray; else the statement that the
 * device leaves out or, if there is none, the one that it adds. */
static const node *describe_path(const describer *d, const twin_first_departure *first,
                                 twin_departure *out)
{
    const twin_point *own = first->point == TWIN_NO_POINT ? NULL : &d->r->points[first->point];
    const twin_point *actual = point_at(d, first->record);
    const twin_point *last = first->record ? point_at(d, first->record - 1) : NULL;
    out->reference = destination(d, own);
    out->actual = destination(d, actual);
    if (last && last->kind == TWIN_POINT_JUMP) {
        return last->node;
    }
    const twin_point *point =
        &d->r->points[own ? first->point : d->trace.records[first->record].point];
    const node *body = own ? NULL : twin_syntax_part(point->node, TWIN_ROLE_BODY);
    return point->kind == TWIN_POINT_ENTRY && body && body->child ? body->child : point->node;
}

static const node *describe_value(const describer *d, const twin_first_departure *first,
                                  const twin_history *history, twin_departure *out)
{
    const twin_point *point = &d->r->points[first->point];
    if (first->kind == TWIN_DEPARTURE_BRANCH) {
        out->name = keep(d, twin_recording_spell(d->r, point->node->first, point->node->end));
        out->type = "bool";
        out->reference = first->actual ? "false" : "true";
        out->actual = first->actual ? "true" : "false";
        return point->node;
    }
    out->name = keep(d, point->name);
    out->type = twin_scalars[point->type].name;
    out->reference = number_text(d, point->type, first->own.bits);
    out->actual = number_text(d, point->type, first->actual);
    out->allowed = allowed_text(d, point->type, first);
    out->cause = history->is_over && point->kind == TWIN_POINT_VALUE
                     ? twin_history_explain(history, first->type, first->own.bits, first->actual)
                     : TWIN_CAUSE_UNKNOWN;
    if (!out->cause && is_unchanged(d, point, first->record, first->actual)) {
        out->cause = TWIN_CAUSE_NO_EFFECT;
    }
    return point->node;
}

void twin_departure_describe(const twin_replay *replay, const void *trace,
                             const twin_history *history, twin_arena *arena, twin_departure *out)
{
    const twin_first_departure *first = &replay->first;
    describer d = {&replay->recording,
                   twin_trace_of_item(&replay->layout, trace, first->selected, first->item), arena};
    *out = (twin_departure){.kind = first->kind};
    memcpy(out->work_item, first->work_item, sizeof out->work_item);
    memcpy(out->group, first->group, sizeof out->group);
    const node *at = first->kind == TWIN_DEPARTURE_PATH ? describe_path(&d, first, out)
                                                        : describe_value(&d, first, history, out);
    uint32_t record = first->record;
    bool has_focus = history->is_over && history->focus;
    bool is_shared = has_focus && d.r->points[first->point].node == at &&
                     d.r->points[first->point].placing != TWIN_PLACED_AT_NODE;
    at = is_shared ? d.r->points[history->focus].node : at;
    const node *function = twin_syntax_enclosing(at, TWIN_SYNTAX_FUNCTION);
    out->place = kept_place(&d, at);
    out->function = keep(&d, twin_syntax_find(function, TWIN_SYNTAX_DECLARATOR)->text);
    out->statement = statement_text(&d, at);
    out->iteration = iteration_of(&d, at, record);
    out->is_after_loop = first->kind == TWIN_DEPARTURE_VALUE && !out->iteration && loop_of(at);
    if (has_focus && !out->is_after_loop) {
        list_operands(&d, history, out);
    }
    list_steps(&d, record, out);
}
