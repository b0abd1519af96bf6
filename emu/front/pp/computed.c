/* The macros whose values are computed: __LINE__, __has_builtin and their kin. The __has_ ones
 * answer for the twin, so that a kernel which asks steers round what the twin lacks. */
#include "emu/front/pp/pp.h"

#include <string.h>

static void become(twin_token *token, twin_token_kind kind, const char *text)
{
    token->kind = (uint8_t)kind;
    token->name = NULL;
    token->text = text;
    token->length = (uint32_t)strlen(text);
}

static void become_truth(twin_token *token, bool holds)
{
    become(token, TWIN_TOKEN_NUMBER, holds ? "1" : "0");
}

static void become_number(twin_pp *pp, twin_token *token, uint32_t number)
{
    become(token, TWIN_TOKEN_NUMBER, twin_arena_format(pp->arena, "%u", number));
}

/* In a macro's body it is, as in Clang, the line on which the macro's use ends. */
static void compute_line(twin_pp *pp, twin_token *token)
{
    become_number(pp, token, twin_pos_joined_line(pp->lexicon, token->end - 1));
}

static void compute_file(twin_pp *pp, twin_token *token)
{
    const char *file = twin_pos_place(pp->lexicon, token->at).file;
    const twin_token raw = {
        .kind = TWIN_TOKEN_STRING, .length = (uint32_t)strlen(file), .text = file, .at = token->at};
    become(token, TWIN_TOKEN_STRING, twin_pp_spell(pp, &raw, 1, true));
}

static void compute_counter(twin_pp *pp, twin_token *token)
{
    become_number(pp, token, pp->counter++);
}

static void compute_include_level(twin_pp *pp, twin_token *token)
{
    become_number(pp, token, pp->file->depth);
}

/* _Pragma is obeyed only when it reaches the output. It is a macro so that `#ifdef _Pragma` holds.
 */
static void compute_nothing(twin_pp *pp, twin_token *token)
{
    (void)pp;
    token->flags |= TWIN_TOKEN_NO_EXPAND;
}

/* What stands between the parentheses, unexpanded. The caller gives the list back. */
static twin_token_list *read_operand(twin_pp *pp, const twin_token *keyword)
{
    twin_token token;
    twin_pp_read_raw(pp, &token);
    twin_token_list *operand = twin_pp_list_take(pp);
    for (size_t depth = token.kind == TWIN_TOKEN_LPAREN; depth > 0;) {
        twin_pp_read_raw(pp, &token);
        if (token.kind == TWIN_TOKEN_END) {
            break;
        }
        depth += token.kind == TWIN_TOKEN_LPAREN;
        depth -= token.kind == TWIN_TOKEN_RPAREN;
        if (depth == 0) {
            twin_pp_count_work(pp, operand->count, keyword->at);
            return operand;
        }
        twin_pp_list_add(pp, operand, &token);
    }
    twin_diag_token_error(pp->diag, keyword, "%s takes an operand in parentheses",
                          keyword->name->text);
}

/* "" unless the operand is one name. */
static const char *read_name(twin_pp *pp, const twin_token *keyword)
{
    twin_token_list *operand = read_operand(pp, keyword);
    const bool is_name = operand->count == 1 && operand->items->kind == TWIN_TOKEN_NAME;
    const char *name = is_name ? operand->items->name->text : "";
    twin_pp_list_give(pp, operand);
    return name;
}

static bool is_listed(const char *name, const char *const *list, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (twin_attribute_is(name, list[i])) {
            return true;
        }
    }
    return false;
}

static void compute_has_include(twin_pp *pp, twin_token *token)
{
    twin_token_list *operand = read_operand(pp, token);
    become_truth(token, twin_pp_has_include(pp, token, operand));
    twin_pp_list_give(pp, operand);
}

/* The library makes some of its names with ##, so it has to be preprocessed to list them. That is
 * done with names of its own, since each name holds the macro of the run in progress. */
static void list_builtins(twin_pp *pp)
{
    twin_lexicon lexicon = {.arena = pp->arena};
    twin_diag diag = {.lexicon = &lexicon};
    twin_tokens library;
    twin_preprocess_builtins(&library, &diag, pp->options, pp->target);
    for (size_t i = 0; i < library.count; i++) {
        const twin_token *token = &library.items[i];
        if (token->kind == TWIN_TOKEN_NAME &&
            strstr(token->name->text, "__builtin_") == token->name->text) {
            *twin_map_slot(&pp->builtin_names, pp->arena, token->text, token->length) = token->name;
        }
    }
}

/* The built-ins that take a type or give a constant are keywords of the parser. */
static bool is_builtin_keyword(twin_pp *pp, const char *name)
{
#define KEYWORD(id, spellings) spellings " "
    static const char keywords[] = " "
#include "emu/front/parser/keywords.def"
        ;
#undef KEYWORD
    return strstr(name, "__builtin_") == name &&
           strstr(keywords, twin_arena_format(pp->arena, " %s ", name));
}

static void compute_has_builtin(twin_pp *pp, twin_token *token)
{
    const char *name = read_name(pp, token);
    if (pp->unit && pp->builtin_names.count == 0) {
        list_builtins(pp);
    }
    become_truth(token, is_builtin_keyword(pp, name) ||
                            twin_map_get(&pp->builtin_names, name, strlen(name)));
}

static void compute_has_attribute(twin_pp *pp, twin_token *token)
{
    static const char *const attributes[] = {
        "aligned",
        "always_inline",
        "const",
        "convergent",
        "ext_vector_type",
        "fallthrough",
        "flatten",
        "intel_reqd_sub_group_size",
        "noinline",
        "nosvm",
        "opencl_unroll_hint",
        "overloadable",
        "packed",
        "pure",
        "reqd_work_group_size",
        "unused",
        "used",
        "vec_type_hint",
        "work_group_size_hint",
    };
    become_truth(token, is_listed(read_name(pp, token), attributes, TWIN_COUNT(attributes)));
}

static void compute_has_feature(twin_pp *pp, twin_token *token)
{
    static const char *const features[] = {"attribute_ext_vector_type", "attribute_overloadable"};
    become_truth(token, is_listed(read_name(pp, token), features, TWIN_COUNT(features)));
}

static void compute_has_extension(twin_pp *pp, twin_token *token)
{
    static const char *const extensions[] = {"attribute_ext_vector_type", "attribute_overloadable",
                                             "c_alignof", "c_static_assert"};
    become_truth(token, is_listed(read_name(pp, token), extensions, TWIN_COUNT(extensions)));
}

static void compute_has_none(twin_pp *pp, twin_token *token)
{
    read_name(pp, token);
    become_truth(token, false);
}

void twin_pp_define_computed(twin_pp *pp)
{
    static const struct {
        const char *name;
        twin_pp_compute *compute;
    } macros[] = {
        {"__LINE__", compute_line},
        {"__FILE__", compute_file},
        {"__COUNTER__", compute_counter},
        {"__INCLUDE_LEVEL__", compute_include_level},
        {"_Pragma", compute_nothing},
        {"__has_include", compute_has_include},
        {"__has_include_next", compute_has_include},
        {"__has_builtin", compute_has_builtin},
        {"__has_attribute", compute_has_attribute},
        {"__has_feature", compute_has_feature},
        {"__has_extension", compute_has_extension},
        {"__has_c_attribute", compute_has_none},
        {"__has_declspec_attribute", compute_has_none},
        {"__has_warning", compute_has_none},
    };
    for (size_t i = 0; i < TWIN_COUNT(macros); i++) {
        twin_name *name = twin_name_intern(pp->lexicon, macros[i].name, strlen(macros[i].name));
        name->macro = TWIN_NEW(pp->arena, twin_macro);
        name->macro->compute = macros[i].compute;
        name->marks |= TWIN_MARK_DEFINED | TWIN_MARK_PREDEFINED;
    }
}
