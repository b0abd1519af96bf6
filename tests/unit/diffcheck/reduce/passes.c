/* Each pass by itself: the text that its cuts give, worked out by hand. */
#include "diffcheck/reduce/search.h"

#include <criterion/criterion.h>
#include <string.h>

/* The kernel `k` takes one buffer of 16 ints, and runs as one group of 4. */
typedef struct subject {
    twin_profile target;
    twin_candidate *candidate;
    twin_arena arena;
    twin_rewriter rewriter;
} subject;

static void open_subject(subject *self, const char *source)
{
    static int32_t values[16];
    twin_emu_profile(&self->target);
    const twin_source_file file = {"k.cl", source, strlen(source)};
    const twin_source_unit unit = {&file, 1, .options = ""};
    const twin_arg arg = {TWIN_PARAM_BUFFER, .size = sizeof values};
    const twin_memory memory = {.name = "out", .bytes = values, .size = sizeof values};
    const twin_launch launch = {
        {&unit, 1}, {"k", {.dims = 1, {4, 1, 1}, {4, 1, 1}}, &arg, 1}, &memory, 1};
    self->candidate = twin_candidate_create(&launch);
    self->candidate->is_flat = true;
    cr_assert_eq(twin_candidate_parse(self->candidate, &self->target), TWIN_OK, "%s",
                 twin_last_error());
    self->rewriter = (twin_rewriter){&self->arena, self->candidate, &self->target,
                                     .syntax = self->candidate->syntaxes[0]};
}

static void close_subject(subject *self)
{
    twin_arena_release(&self->arena);
    twin_candidate_destroy(self->candidate);
}

static const char *without_spaces(subject *self, const char *text)
{
    char *copy = twin_arena_format(&self->arena, "%s", text), *end = copy;
    for (; *text; text++) {
        *end = *text;
        end += *text != ' ' && *text != '\n';
    }
    *end = '\0';
    return copy;
}

static const char *cut_text(subject *self, size_t first, size_t end)
{
    twin_syntax_edit *edits = NULL;
    size_t count = 0;
    for (const twin_cut *cut = self->rewriter.cuts + first; cut < self->rewriter.cuts + end;
         cut++) {
        for (size_t i = 0; i < cut->edit_count; i++) {
            TWIN_PUSH(&self->arena, edits, count, cut->edits[i]);
        }
    }
    twin_text text = {0};
    twin_syntax_write(&text, self->rewriter.syntax, edits, count);
    return without_spaces(self, twin_text_keep(&text, &self->arena));
}

#define EACH(visitor) ((twin_reduce_pass){.visit = (visitor)})
#define WHOLE(lister) ((twin_reduce_pass){.list_tree = (lister)})

static void list_cuts(twin_reduce_pass pass, twin_rewriter *rw)
{
    if (pass.visit) {
        twin_rewriter_walk(rw, pass.visit);
    } else {
        pass.list_tree(rw);
    }
}

/* All the cuts together give `expected`. */
static void assert_gives(twin_reduce_pass pass, const char *source, const char *expected)
{
    subject self = {0};
    open_subject(&self, source);
    list_cuts(pass, &self.rewriter);
    cr_assert_str_eq(cut_text(&self, 0, self.rewriter.count), without_spaces(&self, expected));
    close_subject(&self);
}

/* Some one cut gives a text that holds `part`. */
static void assert_offers(twin_reduce_pass pass, const char *source, const char *part)
{
    subject self = {0};
    bool found = false;
    open_subject(&self, source);
    list_cuts(pass, &self.rewriter);
    for (size_t i = 0; i < self.rewriter.count; i++) {
        found |= strstr(cut_text(&self, i, i + 1), without_spaces(&self, part)) != NULL;
    }
    cr_assert(found, "none of %zu cuts gives %s", self.rewriter.count, part);
    close_subject(&self);
}

#define KERNEL(body) "kernel void k(global int *out) {" body "}"

Test(passes, dead_code_is_all_that_no_result_depends_on)
{
    assert_gives(
        WHOLE(twin_list_dead_code),
        "typedef int A; typedef int B; struct S { B b; }; enum { E, F }; enum { G };"
        "constant int t = 1; int pure(int x) { return x + t; } void act(global A *p);"
        "void act(global A *p) { *p = F; } kernel void other(global int *p) { act(p); }" KERNEL(
            "int a = 1, b = 2, c = abs(pure(3)); for (int i = 0; i < 4; i++) { c += a; if (c) "
            "break; } if (b) act(out); else c++;"),
        "typedef int A; enum { E, F }; void act(global A *p);"
        "void act(global A *p) { *p = F; }" KERNEL("int b = 2; if (b) act(out);"));
}

Test(passes, a_return_and_a_barrier_are_never_dead)
{
    const char *source = KERNEL("if (out[0]) return; barrier(CLK_LOCAL_MEM_FENCE);");
    assert_gives(WHOLE(twin_list_dead_code), source, source);
}

Test(passes, unreached_code_and_constants_come_from_a_real_run)
{
    const char *source = "int twice(int x) { return x + x; }" KERNEL(
        "int me = get_local_id(0), n = get_local_size(0); if (me > n) out[9] = me; else "
        "out[me] = twice(n) * (n - 7.5f);");
    assert_offers(EACH(twin_cut_unreached), source, "if (me > n) {} else out[me]");
    assert_gives(EACH(twin_cut_constants), source,
                 "int twice(int x) { return 8; }" KERNEL(
                     "int me = get_local_id(0), n = 4UL; if (0) out[9] = me; else "
                     "out[me] = twice(4) * -3.5f;"));
}

Test(passes, a_body_leaves_its_loop_or_switch_without_the_jumps)
{
    const char *source =
        KERNEL("for (int i = 1; i < 3; i++) { if (i) break; out[i] = 1; }"
               "switch (out[0]) { case 1: out[1] = 2; default: out[2] = 3; break; }");
    assert_offers(EACH(twin_cut_bodies), source, "{ int i = 1; { if (i); out[i] = 1; } } switch");
    assert_offers(EACH(twin_cut_bodies), source, "} { out[1] = 2; ; out[2] = 3; ; } }");
}

Test(passes, a_block_goes_without_a_clash_of_names_or_a_stolen_else)
{
    assert_gives(
        EACH(twin_cut_blocks),
        KERNEL("int a = 1; { int a = 2; out[0] = a; } if (a) { if (out[1]) a++; } else { a--; }"),
        KERNEL("int a = 1; int a_2 = 2; out[0] = a_2; if (a) { if (out[1]) a++; } else a--;"));
}

Test(passes, inlining_keeps_names_apart_and_conversions_in)
{
    assert_gives(
        EACH(twin_cut_calls),
        "char f(int x, int *p) { int t = x * x; *p = t; return t; }" KERNEL(
            "int x = out[0], t; if (x) out[1] = f(x + 1, &t);"),
        KERNEL("int x = out[0], t; if (x) { int x_2 = x + 1; int t_2 = x_2 * x_2; *&t = t_2;"
               "out[1] = (char)(t_2); }"));
}

Test(passes, a_variable_gives_way_to_its_value_with_the_grouping_that_it_needs)
{
    assert_gives(EACH(twin_cut_variables),
                 KERNEL("int a = out[0] + 1; char c = 300; int s; s = 2; s++; out[1] = a * c + s;"),
                 KERNEL("int s = 2; s++; out[1] = (out[0] + 1) * ((char)(300)) + s;"));
}

Test(passes, a_parameter_goes_from_the_prototype_and_every_call)
{
    assert_gives(EACH(twin_cut_parameters),
                 "int f(int, int, int); int f(int a, int b, int c) { return b; }" KERNEL(
                     "*out = f(1, f(2, 3, 4), 5);"),
                 "int f(int); int f(int b) { return b; }" KERNEL("*out = f(f(3));"));
}

Test(passes, a_field_goes_with_its_initial_values)
{
    assert_gives(
        EACH(twin_cut_members),
        "typedef struct { int a; char b; } S;" KERNEL(
            "S s[2] = {{1, 2}, {.b = 4, .a = 3}}; *out = s[1].b;"),
        "typedef struct { char b; } S;" KERNEL("S s[2] = {{2}, {.b = 4}}; *out = s[1].b;"));
}

Test(passes, a_struct_becomes_the_fields_that_are_used)
{
    assert_offers(EACH(twin_cut_records),
                  "struct S { int a, b[2], c; };" KERNEL("struct S s = {7}; *out = s.a + s.b[1];"),
                  KERNEL("int s_a = 7; int s_b[2] = {0}; *out = s_a + s_b[1];"));
}

Test(passes, parentheses_stay_where_they_are_needed_or_help)
{
    assert_gives(
        EACH(twin_cut_parentheses),
        KERNEL("int a = (*out); *out = ((a * a) + (a - (a - 1))) * (a & (a >> 1)) + (int)a;"),
        KERNEL("int a = *out; *out = (a * a + (a - (a - 1))) * (a & (a >> 1)) + a;"));
}

Test(passes, a_value_that_feeds_several_results_goes_from_all)
{
    assert_offers(EACH(twin_cut_repeats),
                  KERNEL("int a = out[2]; out[0] = 5 + (a ^ 3); out[1] = 6 + (a ^ 3);"),
                  "out[0] = 5 + (1); out[1] = 6 + (1);");
}

Test(passes, arguments_follow_their_parameters_and_fields)
{
    static const char before[] = "typedef struct { char a; int b; short c; } S;"
                                 "kernel void k(global int *x, int n, global S *s, S v) {}";
    static const char after[] = "typedef struct { char a; short c; } S;"
                                "kernel void k(global S *s, S v) {}";
    int32_t unused = 0, records[2][3] = {{1, 2, 3}, {4, 5, 6}};
    const twin_source_file file = {"k.cl", before, strlen(before)};
    const twin_source_unit unit = {&file, 1, .options = ""};
    const twin_arg args[] = {{TWIN_PARAM_BUFFER, .size = 4},
                             {TWIN_PARAM_VALUE, &unused, .size = 4},
                             {TWIN_PARAM_BUFFER, .size = sizeof records, .memory = 1},
                             {TWIN_PARAM_VALUE, records[1], .size = sizeof *records}};
    const twin_memory memories[] = {{.bytes = &unused, .size = 4},
                                    {.bytes = records, .size = sizeof records}};
    twin_profile target;
    twin_emu_profile(&target);
    twin_candidate *parent = twin_candidate_create(
        &(twin_launch){{&unit, 1}, {"k", {.dims = 1, {1, 1, 1}, {1, 1, 1}}, args, 4}, memories, 2});
    cr_assert_eq(twin_candidate_parse(parent, &target), TWIN_OK);
    twin_candidate *child = twin_candidate_derive(parent);
    twin_text text = {0};
    twin_text_add(&text, after);
    twin_candidate_set_text(child, 0, &text);
    cr_assert_eq(twin_candidate_parse(child, &target), TWIN_OK);

    cr_assert(child->launch.call.arg_count == 2 && child->launch.memory_count == 1);
    cr_assert(child->args[0].memory == 0 && child->memories->size == 8 && child->args[1].size == 4);
    cr_assert_arr_eq(child->memories->bytes, ((int16_t[]){1, 3, 4, 6}), 8);
    cr_assert_arr_eq(child->args[1].value, ((int16_t[]){4, 6}), 4);
    twin_reduction_release(&(twin_reduction){.candidate = child});
}

Test(passes, every_cut_of_unusual_source_lies_within_it)
{
    const twin_reduce_pass passes[] = {
        WHOLE(twin_list_dead_code), EACH(twin_cut_statements),   EACH(twin_cut_neighbours),
        EACH(twin_cut_unreached),   EACH(twin_cut_bodies),       EACH(twin_cut_blocks),
        EACH(twin_cut_bypasses),    EACH(twin_cut_terms),        EACH(twin_cut_repeats),
        EACH(twin_cut_operands),    EACH(twin_cut_constants),    EACH(twin_cut_variables),
        EACH(twin_cut_calls),       EACH(twin_cut_shared_calls), EACH(twin_cut_parameters),
        EACH(twin_cut_members),     EACH(twin_cut_records),      EACH(twin_cut_aliases),
        EACH(twin_cut_tables),      WHOLE(twin_list_words),      EACH(twin_cut_parentheses)};
    static const char source[] =
        "struct Later; ; _Static_assert(sizeof(int) == 4, \"\"); typedef int Row[2], *Place;"
        "typedef struct { union { int a; float b; }; enum { LOW, HIGH = 3 } e; int m[2][2]; } U;"
        "constant int k1 = 2, k2[] = {[1] = k1, 3}; constant char text[] = \"a\" \"b\";"
        "static bare(void) { return 1; } int empty(int, Row r) { } int (later)(int x);"
        "int (later)(int x) { enum { IN = 2 }; done: return x ?: IN; }"
        "__attribute__((overloadable)) float2 o(float2 v) { return v.yx; }" KERNEL(
            "U u = {}, w = (U){.a = 1}; int i = 0, r[sizeof(i) + k1] = {0}, *p = &u.m[1][0];;"
            "for (;; i++, bare()) switch (i) case 0 ... 2: default: if (i) goto end; else continue;"
            "end: ; do i = ({ int t = later(i); t + (later)(1); }); while (0);"
            "_Pragma(\"unroll\") while (i < 0) again: i += 1[r] + _Generic(i, int: 1, default: 2);"
            "if (0) empty(1, r); (void)text; (*out)++; printf(\"%d\", w.e);"
            "out[1] = o((float2)(true, *p)).x + sizeof(typeof(i + 1)) + k2[1] + as_int(NAN);");
    for (size_t i = 0; i < TWIN_COUNT(passes); i++) {
        subject self = {0};
        open_subject(&self, source);
        list_cuts(passes[i], &self.rewriter);
        for (const twin_cut *cut = self.rewriter.cuts;
             cut && cut < self.rewriter.cuts + self.rewriter.count; cut++) {
            cr_assert(cut->node && cut->edit_count, "pass %zu", i);
            for (const twin_syntax_edit *edit = cut->edits; edit < cut->edits + cut->edit_count;
                 edit++) {
                cr_assert(edit->first <= edit->end &&
                          edit->end <= self.rewriter.syntax->token_count);
            }
        }
        close_subject(&self);
    }
}
