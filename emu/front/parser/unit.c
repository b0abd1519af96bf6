/* A whole unit, from its first token to its last. */
#include "emu/front/parser/parser.h"

/* What OpenCL C 2.0 always has, 3.0 has as a feature. */
static bool has_feature(const twin_build_options *options, const twin_profile *target,
                        const char *feature)
{
    return options->c_version == 200 ||
           (options->c_version > 200 && twin_profile_has(target, feature));
}

static void start(twin_parser *p, twin_diag *diag, const twin_tokens *builtins,
                  const twin_build_options *options, const twin_profile *target)
{
    twin_arena *arena = diag->lexicon->arena;
    *p = (twin_parser){
        .in = {.namespace_id = TWIN_NAMESPACE_ALL, .contract = true},
        .arena = arena,
        .diag = diag,
        .types = TWIN_NEW(arena, twin_types),
        .unit = TWIN_NEW(arena, twin_unit),
        .options = options,
        .has_double = twin_profile_has(target, "cl_khr_fp64"),
        .has_half = twin_profile_has(target, "cl_khr_fp16"),
        .has_generic = has_feature(options, target, "__opencl_c_generic_address_space"),
        .has_global_variables =
            has_feature(options, target, "__opencl_c_program_scope_global_variables")};
    twin_types_init(p->types, arena, target->address_bits);
    p->unit->types = p->types;
    twin_names_define(p);
    twin_library_index(p, builtins);
}

/* unit: (declaration | ';' | 'asm' '(' string ')')* */
static void parse_declarations(twin_parser *p, const twin_tokens *tokens)
{
    twin_parser_seek(p, tokens->items);
    while (!twin_parser_at(p, TWIN_TOKEN_END)) {
        if (p->in.cursor >= tokens->items + tokens->user_start) {
            p->in.namespace_id = TWIN_NAMESPACE_USER;
        }
        if (twin_parser_accept_keyword(p, TWIN_KW_ASM)) {
            twin_parser_skip_group(p, TWIN_TOKEN_LPAREN);
        } else if (!twin_parser_accept(p, TWIN_TOKEN_SEMICOLON)) {
            twin_parse_declaration(p, NULL);
        }
    }
}

twin_unit *twin_parse_unit(twin_diag *diag, const twin_tokens *tokens, const twin_tokens *builtins,
                           const twin_build_options *options, const twin_profile *target)
{
    twin_parser p;
    start(&p, diag, builtins, options, target);
    parse_declarations(&p, tokens);
    twin_library_finish(&p);
    return p.unit;
}

twin_unit *twin_parse_library(twin_diag *diag, const twin_tokens *tokens,
                              const twin_tokens *builtins, const twin_build_options *options,
                              const twin_profile *target)
{
    twin_parser p;
    start(&p, diag, builtins, options, target);
    parse_declarations(&p, tokens);
    twin_library_use_all(&p);
    twin_library_finish(&p);
    return p.unit;
}
