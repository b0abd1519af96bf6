/* The source as a tree: its shape, its types, its tidy text and its edits. */
#include "emu/syntax.h"
#include "emu/emu.h"
#include "tests/tools/support/scratch.h"

static twin_status try_parse(twin_syntax **out, const char *text, const char *options)
{
    twin_profile target;
    twin_emu_profile(&target);
    twin_source_file file = {"test.cl", text, strlen(text)};
    twin_source_unit unit = {&file, 1, .options = options};
    return twin_syntax_create(out, &unit, &target);
}

static twin_syntax *parse(const char *text, const char *options)
{
    twin_syntax *syntax = NULL;
    cr_assert_eq(try_parse(&syntax, text, options), TWIN_OK, "%s\n%s", twin_last_error(), text);
    return syntax;
}

static void assert_tidied(const char *text, const char *options, const char *expected)
{
    twin_syntax *syntax = parse(text, options);
    twin_text out = {0};
    twin_syntax_write(&out, syntax, NULL, 0);
    cr_assert_str_eq(twin_text_string(&out), expected);
    twin_text_release(&out);
    twin_syntax_destroy(syntax);
}

static const twin_syntax_node *find(const twin_syntax *syntax, twin_syntax_kind kind,
                                    const char *text, size_t skip)
{
    for (size_t i = 0; i < syntax->node_count; i++) {
        if (syntax->nodes[i].kind == kind && strcmp(syntax->nodes[i].text, text) == 0 &&
            skip-- == 0) {
            return &syntax->nodes[i];
        }
    }
    cr_assert_fail("no %s", text);
    return NULL;
}

static const char conventional[] = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
                                   "typedef struct {\n"
                                   "    int a, *b, c[2];\n"
                                   "} Pair;\n"
                                   "\n"
                                   "enum Kind { ONE = 1, TWO };\n"
                                   "constant int table[2][2] = {{1, 2}, [1] = {-3, ~4}};\n"
                                   "\n"
                                   "kernel __attribute__((reqd_work_group_size(1, 1, 1))) void "
                                   "k(global float4 *restrict out, int n)\n"
                                   "{\n"
                                   "    Pair p = {.a = - -n, .c[1] = sizeof(int)}, *q = &p;\n"
                                   "    #pragma unroll 2\n"
                                   "    for (int i = 0; i < n; i++)\n"
                                   "        if (i & 1)\n"
                                   "            continue;\n"
                                   "        else if (!q->a) {\n"
                                   "            out[i].xy = (float2)(1, (float)n * M_PI_F);\n"
                                   "        } else\n"
                                   "            p = (Pair){n ? TWO : (n + 1) * 2};\n"
                                   "    do {\n"
                                   "        --n;\n"
                                   "    } while (n > INT_MIN);\n"
                                   "    switch (n) {\n"
                                   "    case 1:\n"
                                   "        break;\n"
                                   "    default:\n"
                                   "        for (;;)\n"
                                   "            return;\n"
                                   "    }\n"
                                   "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                                   "}\n";

Test(syntax, conventional_text_is_written_as_it_was_read)
{
    assert_tidied(conventional, "", conventional);
}

Test(syntax, users_macros_are_expanded_and_those_of_the_language_kept)
{
    assert_tidied("#define TWICE(x) x+x\n#if INT_MAX > 0\n"
                  "float f(){/* why */return TWICE(FLT_MAX)*N;}\n#endif\n",
                  "-DN=NAN", "float f()\n{\n    return FLT_MAX + FLT_MAX * NAN;\n}\n");
    assert_tidied("constant int a = CHAR_BIT;\n#undef CHAR_BIT\nconstant int CHAR_BIT = 3;", "",
                  "#undef CHAR_BIT\nconstant int a = 8;\nconstant int CHAR_BIT = 3;\n");
}

Test(syntax, nodes_have_types_roles_places_and_definitions)
{
    twin_syntax *syntax = parse("struct S { short m; };\nint f(int x);\n"
                                "int g(local struct S *p, int x) {\n"
                                "  for (; x; x--) { int x = p->m; f(abs(x)); }\n"
                                "  return x; }\nint f(int x) { return x; }",
                                "");
    const twin_syntax_node *member = find(syntax, TWIN_SYNTAX_MEMBER, "m", 0);
    cr_assert_str_eq(member->type_name, "short");
    cr_assert(member->is_lvalue && member->space == TWIN_SPACE_LOCAL);
    cr_assert_eq(member->definition, find(syntax, TWIN_SYNTAX_DECLARATOR, "m", 0));
    cr_assert_str_eq(member->child->type_name, "local struct S *");
    cr_assert_eq(syntax->tokens[member->at].place.line, 4);

    const twin_syntax_node *loop = twin_syntax_enclosing(member, TWIN_SYNTAX_FOR);
    const twin_syntax_node *outer = twin_syntax_part(loop, TWIN_ROLE_CONDITION)->definition;
    cr_assert_eq(outer->parent->kind, TWIN_SYNTAX_PARAMETER);
    cr_assert_str_eq(twin_syntax_part(loop, TWIN_ROLE_STEP)->text, "--");

    const twin_syntax_node *call = find(syntax, TWIN_SYNTAX_CALL, "f", 0);
    cr_assert_eq(call->definition->parent->kind, TWIN_SYNTAX_FUNCTION);
    cr_assert(call->has_effects && !call->child->has_effects && !call->child->definition);
    cr_assert_str_eq(call->child->type_name, "uint");
    cr_assert_eq(call->child->child->definition, member->parent->parent);
    twin_syntax_destroy(syntax);
}

Test(syntax, edits_are_applied_in_order_and_inner_ones_dropped)
{
    twin_syntax *syntax = parse("int f(int a) { return-(a + 1) * a; }", "");
    const twin_syntax_node *group = find(syntax, TWIN_SYNTAX_GROUP, "(", 0);
    const twin_syntax_node *statement = twin_syntax_enclosing(group, TWIN_SYNTAX_RETURN);
    twin_syntax_edit edits[] = {{group->child->first, group->child->end, "lost"},
                                {group->first, group->end, "-2"},
                                {statement->first, statement->first, "a++;"},
                                {statement->first, statement->first, "a--;"}};
    twin_text out = {0};
    twin_syntax_write(&out, syntax, edits, TWIN_COUNT(edits));
    assert_tidied(out.data, "", "int f(int a)\n{\n    a++;\n    a--;\n    return - -2 * a;\n}\n");
    twin_text_release(&out);
    twin_syntax_destroy(syntax);
}

Test(syntax, invalid_source_is_refused)
{
    twin_syntax *syntax = NULL;
    TWIN_ASSERT_FAILS(try_parse(&syntax, "int f() { return y; }", ""), TWIN_ERR_SOURCE, "`y`");
    cr_assert_null(syntax);
}

static void assert_nested(const twin_syntax *syntax)
{
    for (size_t i = 1; i < syntax->node_count; i++) {
        const twin_syntax_node *node = &syntax->nodes[i], *parent = node->parent;
        cr_assert(parent->first <= node->first && node->first < node->end &&
                  node->end <= parent->end);
        cr_assert(!node->next ||
                  (node->next == node + node->size && node->next->first >= node->end));
    }
}

Test(syntax, tidying_the_drivers_bugs_twice_changes_nothing)
{
    twin_arena arena = {0};
    const char **paths = NULL, *text = NULL;
    size_t count = 0, length = 0;
    cr_assert_eq(twin_folder_list(&arena, TWIN_SOURCE_DIR "/kernels/faults", ".cl", &paths, &count),
                 TWIN_OK);
    cr_assert_gt(count, 5);
    for (size_t i = 0; i < count; i++) {
        cr_assert_eq(twin_file_load(&arena, paths[i], 1 << 20, &text, &length), TWIN_OK);
        twin_syntax *syntax = parse(text, "");
        twin_text once = {0};
        assert_nested(syntax);
        twin_syntax_write(&once, syntax, NULL, 0);
        assert_tidied(once.data, "", once.data);
        twin_text_release(&once);
        twin_syntax_destroy(syntax);
    }
    twin_arena_release(&arena);
}
