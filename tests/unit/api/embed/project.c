/* cltwin_embed() in an application's own CMake project. */
#include "tests/unit/api/embed/tools.h"

TestSuite(project, .init = tools_set_up, .fini = tools_tear_down);

static void configure(const char *generator, const char *scale)
{
    TOOLS_RUN(0, "cmake", "-S", "the source", "-B", "the build", "-G", generator, scale,
              "-DROOT=" TWIN_SOURCE_DIR, "-DPROGRAM=" TWIN_PROGRAM, "-DLIBRARY=" TWIN_LIBRARY,
              "-DCMAKE_EXE_LINKER_FLAGS=" TWIN_LINK_FLAGS);
}

/* Gives whether the twins were compiled. */
static bool build_and_expect(const char *expected)
{
    const char *log = TOOLS_RUN(0, "cmake", "--build", "the build");
    cr_assert_str_eq(TOOLS_RUN(0, "env", "CLTWIN_ENGINE=embedded", "the build/application"),
                     expected);
    return strstr(log, "Compiling the twins") != NULL;
}

static void follow_changes(const char *generator)
{
    TOOLS_RUN(0, "cp", "-r", TWIN_SOURCE_DIR "/tests/unit/api/embed/project", "the source");
    tools_write("the source/the offset.h", "#define OFFSET 1\n");
    configure(generator, "-DSCALE=10");
    cr_assert(build_and_expect("0 1 200000 200000 -56 81"));
    cr_assert_not(build_and_expect("0 1 200000 200000 -56 81"));
    tools_write("the source/the offset.h", "#define OFFSET 2\n");
    cr_assert(build_and_expect("0 1 200000 200000 -56 82"));
    configure(generator, "-DSCALE=100");
    cr_assert(build_and_expect("0 1 200000 200000 -56 802"));
}

Test(project, ninja_follows_headers_and_definitions_and_keeps_its_flags_from_the_twin)
{
    follow_changes("Ninja");
}

Test(project, make_follows_headers_and_definitions_and_keeps_its_flags_from_the_twin)
{
    follow_changes("Unix Makefiles");
}
