/* Recipes, without any driver. */
#include "api/layer/recipe.h"
#include "tests/unit/api/layer/running.h"

#include <unistd.h>

TestSuite(recipes, .init = run_set_up, .fini = cli_tear_down);

static void add_unit(twin_text *recipe, const char *source, const char *options)
{
    twin_text text = {0};
    twin_text_add(&text, source);
    twin_recipe_add_unit(recipe, &text, options, NULL, 0);
    twin_text_release(&text);
}

Test(recipes, included_files_are_used_only_once_they_have_changed)
{
    cli_write("my headers/outer.h", "#include \"deep/inner.h\"\n#include \"outer.h\"\n");
    cli_write("my headers/deep/inner.h", "#define N 1\n");
    twin_text recipe = {0};
    twin_arena arena = {0};
    add_unit(&recipe, "#include <outer.h>\n#include \"absent.h\"\n", "-DA -I \"my headers\"");
    cr_assert_eq(chdir("my headers"), 0);
    twin_source source = twin_recipe_read(&recipe, &arena);
    cr_assert_eq(source.units[0].header_count, 0);
    cr_assert(strstr(source.units[0].options, "-DA -I \"/"), "%s", source.units[0].options);

    cli_write("my headers/deep/inner.h", "#define N 2\n");
    source = twin_recipe_read(&recipe, &arena);
    cr_assert_eq(source.units[0].header_count, 2);
    cr_assert_str_eq(source.units[0].headers[1].name, "deep/inner.h");
    cr_assert_str_eq(source.units[0].headers[1].text, "#define N 1\n");
    twin_arena_release(&arena);
    twin_text_release(&recipe);
}

Test(recipes, what_the_linker_allows_holds_for_each_unit_before_it)
{
    twin_text recipe = {0};
    twin_arena arena = {0};
    add_unit(&recipe, "int a(void);", "-DA");
    add_unit(&recipe, "int b(void);", NULL);
    twin_recipe_add_link_options(&recipe, "-create-library -cl-no-signed-zeros");
    add_unit(&recipe, "int c(void);", "-DC");
    twin_source source = twin_recipe_read(&recipe, &arena);
    cr_assert_eq(source.unit_count, 3);
    cr_assert_str_eq(source.units[0].options, "-DA -cl-no-signed-zeros");
    cr_assert_str_eq(source.units[1].options, " -cl-no-signed-zeros");
    cr_assert_str_eq(source.units[2].options, "-DC");
    twin_arena_release(&arena);
    twin_text_release(&recipe);
}
