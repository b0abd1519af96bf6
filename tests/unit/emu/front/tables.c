/* The tables of programs to accept and to refuse, on which Clang must agree with us.
 *
 * A line of a table is a program, with `$` for a line break. One that starts with `{` is the body
 * of KERNEL. In a program to refuse, `@` stands before the place of the error, and ` => ` before
 * words of its message. A leading `~` marks where we differ from Clang on purpose. */
#include "tests/tools/support/scratch.h"
#include "tests/unit/emu/front/front.h"

#define MACROS                                                                                     \
    "#define IS(e, T) _Static_assert(_Generic((e), T: 1, default: 0), #e)\n"                       \
    "#define HOLDS(e) _Static_assert(__builtin_constant_p(e) ? (e) : 0, #e)\n"                     \
    "#define OVER __attribute__((overloadable))\n"
#define KERNEL                                                                                     \
    "kernel void k(global int *g, local int *l, constant int *c, int i, uint u, float f, "         \
    "double d, char ch, int4 i4, uchar4 b4, float4 f4, float3 f3, image2d_t im) "

typedef struct row {
    const char *line, *program;
    const char *place, *words; /* NULL where it is accepted */
    bool differs;
} row;

static row read_row(twin_arena *arena, const char *line)
{
    row r = {.line = line, .differs = line[0] == '~'};
    line += r.differs;
    char *text = twin_arena_format(arena, MACROS "%s%s\n", line[0] == '{' ? KERNEL : "", line);
    char *arrow = strstr(text, " => ");
    if (arrow) {
        r.words = twin_arena_string(arena, arrow + 4, strlen(arrow + 4) - 1);
        *arrow = '\0';
    }
    unsigned number = 1, column = 1;
    for (char *c = text; *c; c++) {
        if (*c == '@') {
            r.place = twin_arena_format(arena, "k.cl:%u:%u: error: ", number, column);
            memmove(c, c + 1, strlen(c));
        }
        *c = *c == '$' ? '\n' : *c;
        number += *c == '\n';
        column = *c == '\n' ? 1 : column + 1;
    }
    r.program = text;
    cr_assert_eq(!r.place, !r.words, "%s", line);
    return r;
}

static void check_ours(const row *r, const char *option, const twin_profile *target)
{
    const twin_status status = front_build(r->program, option, target);
    const char *error = status == TWIN_OK ? "accepted" : twin_last_error();
    if (r->words) {
        cr_expect(status == TWIN_ERR_SOURCE && strstr(error, r->place) && strstr(error, r->words),
                  "%s\nwanted %s\nfound  %.*s", r->line, r->place, (int)strcspn(error, "\n"),
                  error);
    } else {
        cr_expect_eq(status, TWIN_OK, "%s\n%.*s", r->line, (int)strcspn(error, "\n"), error);
    }
}

static void check_clang(const row *r, const char *path, const char *errors)
{
    const char *error = strstr(errors, path);
    cr_expect_eq(error != NULL, (r->words != NULL) != r->differs, "%s\nClang: %.*s", r->line,
                 error ? (int)strcspn(error, "\n") : 8, error ? error : "accepted");
}

static void check_table(const char *name, const char *option, uint32_t address_bits)
{
    twin_scratch scratch = twin_scratch_create();
    twin_arena *arena = &scratch.arena;
    const twin_profile target = front_target(address_bits);
    FILE *file = fopen(
        twin_arena_format(arena, TWIN_SOURCE_DIR "/tests/unit/emu/front/tables/%s", name), "r");
    cr_assert_not_null(file);
    row *rows = NULL;
    const char **paths = NULL;
    size_t count = 0, path_count = 0;
    for (char line[2048]; fgets(line, sizeof line, file);) {
        if (line[0] != '\n' && line[0] != '/') {
            const row r = read_row(arena, twin_arena_string(arena, line, strcspn(line, "\n")));
            check_ours(&r, option, &target);
            TWIN_PUSH(
                arena, paths, path_count,
                twin_scratch_write(&scratch, twin_arena_format(arena, "%zu.cl", count), r.program));
            TWIN_PUSH(arena, rows, count, r);
        }
    }
    fclose(file);
    cr_assert_gt(count, 0);
    twin_text errors = {0};
    front_clang(paths, count, option, address_bits, &errors);
    for (size_t i = 0; i < count; i++) {
        check_clang(&rows[i], paths[i], twin_text_string(&errors));
    }
    twin_text_release(&errors);
    twin_scratch_destroy(&scratch);
}

Test(tables, declarations_are_judged_as_by_clang)
{
    check_table("declarations.txt", "-cl-std=CL1.2", 64);
}

Test(tables, expressions_are_judged_as_by_clang)
{
    check_table("expressions.txt", "-cl-std=CL1.2", 64);
}

Test(tables, statements_are_judged_as_by_clang)
{
    check_table("statements.txt", "-cl-std=CL1.2", 64);
}

Test(tables, calls_are_judged_as_by_clang)
{
    check_table("calls.txt", "-cl-std=CL1.2", 64);
}

Test(tables, version_2_with_32_bits_is_judged_as_by_clang)
{
    check_table("version2.txt", "-cl-std=CL2.0", 32);
}
