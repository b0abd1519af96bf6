/* `cltwin embed`: the headers that it gathers, and what it refuses. */
#include "tests/unit/api/embed/tools.h"

#define EMBED(status, ...)                                                                         \
    TOOLS_RUN(status, TWIN_PROGRAM, "embed", "--name", "k", "-o", "k.o", __VA_ARGS__)

TestSuite(command, .init = tools_set_up, .fini = tools_tear_down);

/* With no kernel, there is next to nothing to compile. */
Test(command, headers_are_found_however_they_are_named_and_saved)
{
    tools_write("src/k.cl", "\xef\xbb\xbf#include <wrap.h>\r\n"
                            "  #  include CHOSEN\r\n"
                            "#if 0\r\n#include \"missing.h\"\r\n#include \"a#$.h\"\r\n#endif\r\n"
                            "// #include \"commented.h\" caf\xe9\r\n"
                            "#if !__has_include(\"asked.h\") || INNER + PICKED != 7\r\n"
                            "#error lost\r\n#endif\r\n");
    tools_write("first/wrap.h", "#include_next <wrap.h>\n");
    tools_write("second/wrap.h", "#pragma once\n#include \"../second/wrap.h\"\n#define INNER 3\n");
    tools_write("src/sub/picked.h", "#define PICKED 4\n");
    tools_write("src/a#$.h", "");
    tools_write("src/asked.h", "");
    tools_write("src/commented.h", "");
    EMBED(0, "src/k.cl", "-Ifirst", "-Isecond", "-DCHOSEN=\"sub/picked.h\"", "--depfile", "k.d");
    cr_assert_str_eq(tools_read("k.d"), "k.o: \\\n  src/k.cl \\\n  first/wrap.h \\\n"
                                        "  second/wrap.h \\\n  src/a\\#$$.h \\\n"
                                        "  src/asked.h \\\n  src/sub/picked.h\n");
}

Test(command, the_same_input_gives_the_same_object)
{
    tools_write("k.cl", "kernel __attribute__((reqd_work_group_size(1, 1, 1))) void k() {}");
    EMBED(0, "k.cl", "--cc", "clang");
    cr_assert_eq(rename("k.o", "first.o"), 0);
    EMBED(0, "k.cl", "--cc", "clang");
    TOOLS_RUN(0, "cmp", "k.o", "first.o");
}

Test(command, bad_input_is_refused_with_its_place_and_cause)
{
    tools_write("src/k.cl", "kernel void k(global int *a)\n{\n    *a = N;\n}\n");
    const char *output = EMBED(2, "src/k.cl", "--variant=-DN=1", "--variant=-DM=1");
    tools_expect(output, "src/k.cl:3:10");
    tools_expect(output, "-DM=1");
    tools_expect(EMBED(2, "none.cl"), "none.cl");
    tools_expect(EMBED(2, "src/k.cl", "--name", "a-b"), "identifier");
    tools_expect(EMBED(2, "src/k.cl", "--index-bits", "16"), "one of 32|64");
    tools_expect(EMBED(2, "src/k.cl", "--variant=-Iinc"), "cannot have -I inc");
    tools_expect(EMBED(2, "src/k.cl", "--local", "0"), "sizes of at least 1");
    tools_expect(EMBED(2, "src/k.cl", "--local", "64x64"), "at most 1024");
    tools_expect(EMBED(2, "src/k.cl", "-DN=1", "--local", "kk=64"), "`kk`, and there is no such");
    tools_expect(EMBED(2, "src/k.cl", "--cc", "no-such-cc"), "no-such-cc");
    tools_expect(EMBED(2, "src/k.cl", "--cc", "clang", "--cc-flag=--target=riscv64-linux-gnu"),
                 "compiles for \"riscv64\"");
    cr_assert_not(twin_file_exists("k.o"));
}
