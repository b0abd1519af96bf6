/* Finds the uses of macros, collects their arguments and rescans what replaces them (C99 6.10.3).
 *
 * A replacement is pushed as a context, and its macro is active until the context has been read to
 * its end. A name that is read while its macro is active is marked, and never expands again. */
#include "emu/front/pp/pp.h"

#include <string.h>

void twin_pp_count_work(twin_pp *pp, size_t tokens, twin_pos at)
{
    pp->work += tokens;
    pp->use_work += tokens;
    if (pp->use_work > TWIN_MAX_USE_TOKENS) {
        twin_diag_error(pp->diag, at,
                        "this macro expands through more than the limit of %zu tokens",
                        TWIN_MAX_USE_TOKENS);
    }
    if (pp->work > TWIN_MAX_EXPANDED_TOKENS) {
        twin_diag_error(pp->diag, at, "macros expand through more than the limit of %zu tokens",
                        TWIN_MAX_EXPANDED_TOKENS);
    }
}

/* Makes room for one more on a stack, which unlike an arena's array also shrinks. */
static void *reserve(twin_pp *pp, void *items, size_t count, size_t *capacity, size_t size)
{
    if (count < *capacity) {
        return items;
    }
    *capacity = 2 * count + 16;
    void *grown = twin_arena_alloc(pp->arena, *capacity, size);
    return count ? memcpy(grown, items, count * size) : grown;
}

static void push_context(twin_pp *pp, twin_pp_context context)
{
    pp->contexts =
        reserve(pp, pp->contexts, pp->context_count, &pp->context_capacity, sizeof context);
    pp->contexts[pp->context_count++] = context;
    if (context.macro) {
        context.macro->is_active = true;
    }
}

static void pop_context(twin_pp *pp)
{
    const twin_pp_context *context = &pp->contexts[--pp->context_count];
    if (context->macro) {
        context->macro->is_active = false;
    }
    pp->pending_flags |= context->spacing;
    if (context->list) {
        twin_pp_list_give(pp, context->list);
    }
}

/* Drops the replacements that have been read. NULL where the file comes next. */
static inline twin_pp_context *current_context(twin_pp *pp)
{
    while (pp->context_count) {
        twin_pp_context *context = &pp->contexts[pp->context_count - 1];
        if (context->next < context->end || !context->macro) {
            return context;
        }
        pop_context(pp);
    }
    return NULL;
}

void twin_pp_fence_open(twin_pp *pp, const twin_token *items, size_t count, twin_pos at)
{
    if (++pp->fence_depth > TWIN_MAX_MACRO_NESTING) {
        twin_diag_error(pp->diag, at, "macro arguments are nested more than %d deep",
                        TWIN_MAX_MACRO_NESTING);
    }
    push_context(pp, (twin_pp_context){.next = items, .end = items + count});
}

void twin_pp_fence_close(twin_pp *pp)
{
    pop_context(pp);
    pp->fence_depth--;
}

void twin_pp_read_raw(twin_pp *pp, twin_token *out)
{
    twin_pp_context *context = current_context(pp);
    if (!context) {
        twin_pp_read_file(pp, out);
        pp->use_end = out->end;
    } else if (context->next == context->end) {
        *out = (twin_token){.kind = TWIN_TOKEN_END, .text = ""};
    } else {
        *out = *context->next++;
        if (context->use_at) {
            out->at = context->use_at;
            out->end = context->use_end;
        }
        if (out->kind == TWIN_TOKEN_NAME && out->name->macro && out->name->macro->is_active) {
            out->flags |= TWIN_TOKEN_NO_EXPAND;
        }
    }
    out->flags |= pp->pending_flags;
    pp->pending_flags = 0;
}

/* As in Clang, neither a directive nor the end of a header may come before the parenthesis. */
static bool parenthesis_follows(twin_pp *pp)
{
    const twin_pp_context *context = current_context(pp);
    if (!context) {
        return twin_lex_peek(&pp->file->lexer) == '(';
    }
    return context->next < context->end && context->next->kind == TWIN_TOKEN_LPAREN;
}

static void end_arg(twin_pp *pp, const twin_pp_call *call, size_t start)
{
    pp->args = reserve(pp, pp->args, pp->arg_count, &pp->arg_capacity, sizeof *pp->args);
    pp->args[pp->arg_count++] = (twin_pp_arg){.start = start, .count = call->raw->count - start};
}

static void check_arg_count(twin_pp *pp, twin_pp_call *call, size_t given)
{
    const twin_macro *macro = call->macro;
    const bool looks_empty = given == 1 && call->raw->count == 0;
    if (macro->param_count == 0 && looks_empty) {
        return;
    }
    if (macro->is_variadic && given + 1 == macro->param_count) {
        call->rest_omitted = true;
        end_arg(pp, call, call->raw->count);
    } else if (given != macro->param_count) {
        const uint32_t wanted = macro->param_count - (macro->is_variadic ? 1 : 0);
        twin_diag_token_error(pp->diag, call->name, "the macro `%s` takes %s%u argument%s, not %zu",
                              call->name->name->text, macro->is_variadic ? "at least " : "", wanted,
                              wanted == 1 ? "" : "s", given);
    }
}

static void collect_args(twin_pp *pp, twin_pp_call *call)
{
    twin_token token;
    size_t start = 0;
    size_t given = 1;
    size_t depth = 0;
    twin_pp_read_raw(pp, &token);
    for (twin_pp_read_raw(pp, &token); depth > 0 || token.kind != TWIN_TOKEN_RPAREN;
         twin_pp_read_raw(pp, &token)) {
        const bool in_rest = call->macro->is_variadic && given == call->macro->param_count;
        if (token.kind == TWIN_TOKEN_END) {
            twin_diag_token_error(pp->diag, call->name,
                                  "the arguments of the macro `%s` are never closed",
                                  call->name->name->text);
        }
        if (token.kind == TWIN_TOKEN_COMMA && depth == 0 && !in_rest) {
            if (given++ <= call->macro->param_count) {
                end_arg(pp, call, start);
            }
            start = call->raw->count;
            continue;
        }
        depth += token.kind == TWIN_TOKEN_LPAREN;
        depth -= token.kind == TWIN_TOKEN_RPAREN;
        twin_pp_list_add(pp, call->raw, &token);
    }
    call->end = token.end;
    end_arg(pp, call, start);
    check_arg_count(pp, call, given);
    twin_pp_count_work(pp, call->raw->count + given, call->name->at);
}

static twin_pp_context substitute(twin_pp *pp, const twin_token *name, twin_macro *macro)
{
    twin_pp_call call = {
        .name = name, .macro = macro, .first_arg = pp->arg_count, .end = name->end};
    call.raw = twin_pp_list_take(pp);
    call.expanded = twin_pp_list_take(pp);
    if (macro->is_function) {
        collect_args(pp, &call);
    }
    twin_token_list *list = twin_pp_list_take(pp);
    const uint8_t spacing = twin_pp_substitute(pp, &call, list);
    twin_pp_list_give(pp, call.expanded);
    twin_pp_list_give(pp, call.raw);
    pp->arg_count = call.first_arg;
    return (twin_pp_context){list->items, list->items + list->count, macro, list,
                             .spacing = spacing};
}

static void replace(twin_pp *pp, const twin_token *name, twin_macro *macro)
{
    twin_pp_count_work(pp, 1 + (size_t)macro->body_count, name->at);
    if (macro->is_plain) {
        push_context(pp, (twin_pp_context){macro->body, macro->body + macro->body_count, macro,
                                           .use_at = name->at, .use_end = name->end});
    } else {
        push_context(pp, substitute(pp, name, macro));
    }
    pp->pending_flags = name->flags & TWIN_TOKEN_SPACED;
}

void twin_pp_read(twin_pp *pp, twin_token *out)
{
    bool from_file;
    for (;;) {
        twin_pp_read_raw(pp, out);
        from_file = pp->context_count == 0;
        twin_macro *macro = out->kind == TWIN_TOKEN_NAME ? out->name->macro : NULL;
        if (!macro || (out->flags & TWIN_TOKEN_NO_EXPAND) || twin_pp_is_held(pp, macro) ||
            (macro->is_function && !parenthesis_follows(pp))) {
            break;
        }
        if (from_file) {
            pp->use_begin = out->begin;
            pp->use_work = 0;
        }
        if (macro->compute) {
            macro->compute(pp, out);
            break;
        }
        replace(pp, out, macro);
    }
    if (!from_file && pp->fence_depth == 0) {
        out->begin = pp->use_begin;
        out->end = pp->use_end;
    }
}

void twin_pp_expand_into(twin_pp *pp, twin_token_list *out, const twin_token *items, size_t count)
{
    if (count == 0) {
        return;
    }
    twin_pp_fence_open(pp, items, count, items->at);
    for (;; out->count++) {
        twin_token *token = twin_pp_list_next(pp, out);
        twin_pp_read(pp, token);
        if (token->kind == TWIN_TOKEN_END) {
            break;
        }
    }
    twin_pp_fence_close(pp);
}
