/* `--html` and `--sarif`, on a simulated faulty device. */
#include "tests/unit/api/cli/fixture.h"

TestSuite(formats, .init = cli_set_up, .fini = cli_tear_down);

Test(formats, a_wrong_image_is_drawn_and_placed_in_its_source)
{
    cli_write("my kernel.cl", "// Shades.\n"
                              "kernel void shade(write_only image2d_t picture) {\n"
                              "    int2 at = (int2)(get_global_id(0), get_global_id(1));\n"
                              "    write_imagef(picture, at, (float4)(exp(at.x / 8.0f)));\n"
                              "}\n");
    cli_write("shade.json", "{'source': 'my kernel.cl', 'kernel': 'shade', 'global': [8, 4],"
                            " 'args': {'picture': {'image': {'size': [8, 4]}}}}");
    ASSERT_EXITS(CLI_CHECK("--simulate", "inaccurate-builtin", "--html", "page.html", "--sarif",
                           "review.sarif", "shade.json"),
                 1);
    const char *page = cli_read("page.html");
    cr_assert(strstr(page, "<code>picture</code> as 8 &times; 4"), "%s", page);
    cr_assert(strstr(page, "<div class=\"marked\"><i>"), "%s", page);
    cr_assert(strstr(cli_read("review.sarif"), "\"uri\": \"my%20kernel.cl\""));
}
