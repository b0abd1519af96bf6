/* Files as people save them, headers, positions, and text written back from tokens. */
#include "tests/unit/emu/front/pp/run.h"

#include "core/file.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

TestSuite(files, .fini = pp_clean_up);

static twin_source_file file_of(const char *name, const char *text)
{
    return (twin_source_file){name, text, strlen(text)};
}

static void expect_place(const pp_result *result, size_t index, const char *wanted)
{
    char found[256];
    const twin_place place = twin_pos_place(&result->lexicon, result->first[index].at);
    snprintf(found, sizeof found, "%s:%u:%u", twin_path_name(place.file), place.line, place.column);
    cr_expect_str_eq(found, wanted, "token %zu is at %s, not %s", index, found, wanted);
}

Test(files, marks_endings_and_encodings_change_nothing)
{
    static const char text[] =
        "\xef\xbb\xbf#define A \\\r\n 1\r\n// caf\xe9\r\nA\xc2\xa0x\\ \r\ny\rz\0";
    const twin_source_file file = {"k.cl", text, sizeof text};
    const pp_result *result = pp_run_unit(&(twin_source_unit){&file, 1, .options = ""}, NULL);
    cr_assert_str_eq(result->spelled.data, "1 xy z");
    cr_assert_eq(result->log.length, 0);
    expect_place(result, 0, "k.cl:4:1");
    expect_place(result, 2, "k.cl:6:1");
}

Test(files, a_wide_encoding_is_named_in_a_source_and_in_a_header)
{
    for (unsigned form = 0; form < 8; form++) {
        const size_t width = form & 1 ? 4 : 2;
        const bool big_endian = form & 2, marked = form & 4;
        const uint32_t characters[] = {0xfeff, '#', 'd', '\n'};
        char text[sizeof characters];
        size_t length = 0;
        for (size_t i = !marked; i < TWIN_COUNT(characters); i++) {
            for (size_t byte = 0; byte < width; byte++) {
                text[length++] =
                    (char)(characters[i] >> 8 * (big_endian ? width - 1 - byte : byte));
            }
        }
        const twin_source_file wide = {"w.h", text, length};
        const twin_source_file includer = file_of("k.cl", "\n#include \"w.h\"");
        const char *wanted = width == 4 ? "w.h is encoded as UTF-32" : "w.h is encoded as UTF-16";
        pp_run_unit(&(twin_source_unit){&wide, 1, .options = ""}, NULL);
        cr_expect(strstr(twin_last_error(), wanted), "%u: %s", form, twin_last_error());
        pp_run_unit(&(twin_source_unit){&includer, 1, &wide, 1, .options = ""}, NULL);
        cr_expect(strstr(twin_last_error(), wanted) && strstr(twin_last_error(), "k.cl:2:"),
                  "%u: %s", form, twin_last_error());
    }
}

Test(files, joined_files_keep_their_own_places)
{
    const twin_source_file files[] = {file_of("a.cl", "one\ntw"), file_of("b.cl", "o x\n"),
                                      file_of("b.cl", "__LINE__")};
    const pp_result *result = pp_run_unit(&(twin_source_unit){files, 3, .options = ""}, NULL);
    cr_assert_str_eq(result->spelled.data, "one two x 3");
    expect_place(result, 1, "a.cl:2:1");
    expect_place(result, 2, "b.cl:1:3");
    expect_place(result, 3, "b.cl:2:1");
}

Test(files, a_bodys_token_is_placed_at_the_use_and_an_arguments_where_it_stands)
{
    const pp_result *result =
        pp_run("#define SET(a) v = a\n#define OUTER SET\nx; OUTER(\n  7); y", "");
    cr_assert_str_eq(result->spelled.data, "x ; v = 7 ; y");
    expect_place(result, 2, "k.cl:3:4");
    expect_place(result, 4, "k.cl:4:3");
    cr_assert_eq(twin_pos_place(&result->lexicon, result->first[2].spelled).line, 1);

    size_t length;
    const char *statement =
        twin_pos_text(&result->lexicon, result->first[2].begin, result->first[4].end, &length);
    cr_assert_eq(length, strlen("OUTER(\n  7)"));
    cr_assert_arr_eq(statement, "OUTER(\n  7)", length);
    cr_assert(twin_pos_is_builtin(&result->lexicon, result->tokens.items[0].at));
    cr_assert_not(twin_pos_is_builtin(&result->lexicon, result->first->at));
}

Test(files, a_caret_lines_up_under_tabs_and_wide_characters)
{
    cr_assert_str_eq(pp_run("\t/*\xc3\xa9*/#nope\r\n", "")->log.data,
                     "k.cl:1:9: error: unknown directive `#nope`\n"
                     "    1 | \t/*\xc3\xa9*/#nope\n"
                     "      | \t      ^\n");
}

Test(files, headers_are_found_by_name_then_beside_then_in_folders)
{
    pp_write("src/given.h", "wrong");
    pp_write("src/beside.h", "#pragma once\nbeside");
    pp_write("inc/beside.h", "angled");
    pp_write("inc/deep/a.h", "#include \"b.h\"\n#include_next <deep/a.h>");
    pp_write("inc/deep/b.h", "\n  b");
    pp_write("more/deep/a.h", "next");
    char options[256];
    snprintf(options, sizeof options, "-I \"%s/inc\" -I'%s/more' -DDIR=deep", pp_folder(),
             pp_folder());
    const twin_source_file header = file_of("given.h", "given");
    const twin_source_file file =
        file_of(pp_write("src/k.cl", ""),
                "#include \"given.h\"\n#include \"beside.h\"\n#include \"../src/beside.h\"\n"
                "#include <beside.h>\n#define S(x) #x\n#define X(x) S(x)\n#include X(DIR/a.h)\n"
                "__has_include(<deep/b.h>) __has_include(\"deep\") __has_include(X(DIR/b.h))");
    const pp_result *result =
        pp_run_unit(&(twin_source_unit){&file, 1, &header, 1, .options = options}, NULL);
    cr_assert_eq(result->status, TWIN_OK, "%s", twin_last_error());
    cr_assert_str_eq(result->spelled.data, "given beside angled b next 1 0 1");
    expect_place(result, 3, "b.h:2:3");
}

Test(files, a_conditional_cannot_end_in_another_file)
{
    const twin_source_file header = file_of("h", "#endif");
    const twin_source_file file = file_of("k.cl", "#if 1\n#include \"h\"");
    pp_run_unit(&(twin_source_unit){&file, 1, &header, 1, .options = ""}, NULL);
    cr_assert_not_null(strstr(twin_last_error(), "h:1:2: error: #endif without #if"));
}

Test(files, written_text_gives_the_same_tokens_and_places_on_its_own)
{
    const twin_source_file header = file_of("my \"h\".h", "\n\n   helper");
    const twin_source_file file =
        file_of("k.cl", "#include <my \"h\".h>\n#undef INT_MAX\n#define NEG -\n"
                        "  INT_MAX = NEG-N;\n_Pragma(\"unroll 2\") x\n#pragma pack(push, 2)\n"
                        "#line 500\n y");
    const pp_result *result =
        pp_run_unit(&(twin_source_unit){&file, 1, &header, 1, .options = "-DN=3"}, NULL);
    twin_text text = {0};
    twin_tokens_write(&text, &result->tokens);

    result = pp_run(text.data, "");
    cr_assert_str_eq(result->spelled.data, "helper INT_MAX = - - 3 ; unroll 2 x pack(2) y");
    expect_place(result, 0, "my \"h\".h:3:4");
    expect_place(result, 1, "k.cl:4:3");
    expect_place(result, 8, "k.cl:5:21");
    expect_place(result, 10, "k.cl:500:2");
    twin_text_release(&text);
}
