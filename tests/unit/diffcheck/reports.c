/* The HTML and SARIF reports, from results that are put together here. */
#include "diffcheck/report/exhibits.h"
#include "diffcheck/report/report.h"
#include "tests/tools/support/harness.h"
#include "tests/tools/support/scratch.h"

#include <jansson.h>
#include <math.h>
#include <resolv.h>

#define ASSERT_HAS(text, words) cr_assert(strstr(text, words), "no \"%s\" in:\n%s", words, text)

static twin_report report;
static twin_text written;

static void release(void)
{
    twin_report_release(&report);
    twin_text_release(&written);
}

TestSuite(reports, .fini = release);

static twin_result result_on(const char *device)
{
    return (twin_result){.case_name = "scan",
                         .kernel = "k",
                         .device = device,
                         .evidence = TWIN_EVIDENCE_BITS,
                         .coverage.examined = 1};
}

/* A race between `line` and the next, in a file with this name and text. */
static void add_race(const char *device, const char *name, const char *text, uint32_t line)
{
    twin_fault_site sites[] = {{{name, line, 10}, "k", "a[i] = 1;", "written by <0>"},
                               {{name, line + 1, 1}, "k", "x = a[0];", "read by 1"}};
    twin_result result = result_on(device);
    twin_result_add(&result,
                    &(twin_finding){TWIN_FINDING_DATA_RACE, TWIN_VERDICT_KERNEL_BUG, sites[0].place,
                                    "race on {a}[0](x)", .sites = sites, .site_count = 2});
    twin_source_unit unit = {&(twin_source_file){name, text, strlen(text)}, 1, .options = ""};
    twin_launch launch = {.source = {&unit, 1}};
    TWIN_ASSERT_OK(twin_exhibits_gather(&result, &(twin_scene){.launch = &launch}));
    TWIN_ASSERT_OK(twin_report_add(&report, &result));
}

static const char *write_as(void (*write)(const twin_report *, twin_text *))
{
    twin_text_release(&written);
    write(&report, &written);
    TWIN_ASSERT_OK(twin_text_status(&written));
    return written.data;
}

Test(reports, html_marks_the_lines_and_keeps_users_text_text)
{
    const char *source = "\xEF\xBB\xBF// <script>\xE9\x01\r\na[i] = 1;\r\nx = a[0] & \"y\";";
    add_race("<b>GPU</b>", "\"><img src=x>.cl", source, 2);
    add_race("CPU", "k.cl", source, 2);
    TWIN_ASSERT_OK(twin_report_add_error(&report, "<i.json", "</pre>"));
    const char *page = write_as(twin_report_write_html);
    ASSERT_HAS(page, "<div><i>1</i>// &lt;script&gt;\xEF\xBF\xBD\xEF\xBF\xBD</div>");
    ASSERT_HAS(page, "<div class=\"marked\"><i>2</i>a[i] = 1;</div>");
    ASSERT_HAS(page, "<div class=\"marked\"><i>3</i>x = a[0] &amp; &quot;y&quot;;</div>");
    ASSERT_HAS(page, "written by &lt;0&gt;");
    ASSERT_HAS(page, "</td><td><a href=\"#result-2\">");
    ASSERT_HAS(page, "id=\"result-2\"");
    const char *const banned[] = {"<script", "<b>", "<img", "<i.", "</pre></pre>", "://", "url("};
    for (size_t i = 0; i < TWIN_COUNT(banned); i++) {
        cr_assert_null(strstr(page, banned[i]), "%s", banned[i]);
    }
}

Test(reports, html_shows_the_statement_where_the_line_is_not_to_be_had)
{
    add_race("CPU", "k.cl", "one line\n", 900);
    ASSERT_HAS(write_as(twin_report_write_html), "<i>900</i>a[i] = 1;");
}

enum {
    WIDTH = 1000,
    HEIGHT = 500,
    POINTS = WIDTH * HEIGHT
};

/* A ramp from left to right, on which the device has three values wrong. */
static const twin_picture *add_ramp(twin_range range, int width)
{
    static float twin[POINTS];
    static float device[POINTS];
    for (int i = 0; i < POINTS; i++) {
        twin[i] = device[i] = (float)(i % WIDTH);
    }
    device[101 * WIDTH + 403] += 1;
    device[300 * WIDTH + 800] = nextafterf(800, 0);
    device[POINTS - 1] = NAN;
    const twin_layout real = {TWIN_LAYOUT_SCALAR, "float", 4, 4, .scalar = TWIN_SCALAR_FLOAT};
    const twin_layout whole = {TWIN_LAYOUT_SCALAR, "int", 4, 4, .scalar = TWIN_SCALAR_INT};
    const twin_param params[] = {{"out", TWIN_PARAM_BUFFER, .layout = &real},
                                 {"width", TWIN_PARAM_VALUE, .layout = &whole}};
    const twin_arg args[] = {{TWIN_PARAM_BUFFER, .size = sizeof twin},
                             {TWIN_PARAM_VALUE, &width, .size = sizeof width}};
    twin_launch launch = {.call = {"k", range, args, 2}};
    twin_check_outputs outputs = {
        .twin = {TWIN_STEP_DONE, .changed = (void *[]){twin}, .memory_count = 1},
        .device = {TWIN_STEP_DONE, .changed = (void *[]){device}, .memory_count = 1}};
    static const twin_difference difference = {"out", "twin", "device", .pattern = "three"};
    twin_finding finding = {TWIN_FINDING_WRONG_RESULT, TWIN_VERDICT_MISMATCH, .message = "wrong",
                            .difference = &difference};
    twin_result result = result_on("GPU");
    result.range = range;
    twin_result_add(&result, &finding);
    twin_signature signature = {"k", params, .param_count = 2};
    TWIN_ASSERT_OK(
        twin_exhibits_gather(&result, &(twin_scene){&launch, &signature, NULL, &outputs}));
    const twin_picture *picture = twin_exhibits_picture(&result, &finding);
    TWIN_ASSERT_OK(twin_report_add(&report, &result));
    return picture;
}

Test(reports, one_wrong_value_survives_the_scaling)
{
    const twin_picture *picture = add_ramp((twin_range){2, .global = {WIDTH, HEIGHT}}, 0);
    cr_assert(picture->width == 250 && picture->height == 125);
    cr_assert(picture->black == 0 && picture->white == WIDTH - 1);
    uint8_t(*map)[3] = picture->views[TWIN_VIEW_DIFFERENCES];
    cr_assert_arr_eq(map[25 * 250 + 100], ((uint8_t[]){255, 45, 85}), 3);
    cr_assert_arr_eq(map[75 * 250 + 200], ((uint8_t[]){255, 196, 0}), 3);
    size_t coloured = 0;
    for (size_t i = 0; i < (size_t)250 * 125; i++) {
        coloured += map[i][0] != map[i][1];
    }
    cr_assert_eq(coloured, 3);
}

Test(reports, a_picture_is_a_bitmap_with_its_last_row_first)
{
    add_ramp((twin_range){2, .global = {WIDTH, HEIGHT}}, 0);
    const char *start =
        strstr(strstr(write_as(twin_report_write_html), "alt=\"Device\""), "base64,");
    start += strlen("base64,");
    char *encoded = strndup(start, strcspn(start, "\""));
    static unsigned char file[200000];
    cr_assert_eq(b64_pton(encoded, file, sizeof file), 54 + 752 * 125);
    free(encoded);
    cr_assert_arr_eq(
        file, "BM\x66\x6F\x01\0\0\0\0\0\x36\0\0\0\x28\0\0\0\xFA\0\0\0\x7D\0\0\0\1\0\x18", 30);
    cr_assert_arr_eq(file + 54, "\0\0\0", 3);
    cr_assert_arr_eq(&file[54 + 249 * 3], "\xFF\0\xC8", 3, "the NaN");
    cr_assert_arr_eq(&file[54 + 752 + 249 * 3], "\xFF\xFF\xFF", 3);
}

Test(reports, a_buffer_is_a_picture_only_where_the_range_fits_it)
{
    twin_range rounded = {2, .global = {1008, HEIGHT}, .local = {16, 1}};
    cr_assert_eq(add_ramp(rounded, WIDTH)->columns, WIDTH);
    cr_assert_null(add_ramp(rounded, 7));
    cr_assert_null(add_ramp((twin_range){1, .global = {POINTS}}, WIDTH));
}

/* The run's results. The caller releases them. */
static json_t *sarif_results(void)
{
    json_t *root = json_loads(write_as(twin_report_write_sarif), 0, NULL);
    json_t *results;
    const char *version;
    cr_assert_eq(
        json_unpack(root, "{s:s,s:[{s:O}]}", "version", &version, "runs", "results", &results), 0);
    cr_assert_str_eq(version, "2.1.0");
    json_decref(root);
    return results;
}

Test(reports, sarif_gives_encoded_places_once_for_all_devices)
{
    const char *source = "/* \xC3\xA9 */ a[i] = 1;\nx = a[0];\n";
    add_race("GPU", "my kernels/a:b#\xE9.cl", source, 1);
    add_race("CPU", "my kernels/a:b#\xE9.cl", source, 1);
    json_t *results = sarif_results();
    const char *rule, *level, *text, *uri, *action;
    int line, column;
    json_t *first;
    cr_assert_eq(json_unpack(results,
                             "[{s:s,s:s,s:{s:s},s:[{s:{s:{s:s},s:{s:i,s:i}}}],s:[o{s:{s:s}}]}!]",
                             "ruleId", &rule, "level", &level, "message", "text", &text,
                             "locations", "physicalLocation", "artifactLocation", "uri", &uri,
                             "region", "startLine", &line, "startColumn", &column,
                             "relatedLocations", &first, "message", "text", &action),
                 0, "%s", written.data);
    cr_assert_str_eq(rule, "data-race");
    cr_assert_str_eq(level, "error");
    cr_assert_str_eq(text, "kernel-bug: race on {{a}}[0\\](x)");
    cr_assert_str_eq(uri, "my%20kernels/a%3Ab%23%E9.cl");
    cr_assert(line == 1 && column == 9);
    cr_assert_str_eq(action, "read by 1");
    json_decref(results);
}

Test(reports, a_fingerprint_follows_the_code_and_not_its_line)
{
    add_race("GPU", "k.cl", "a[i] = 1;\nx = a[0];\n", 1);
    add_race("GPU", "k.cl", "\n\n\ta[i] = 1;\r\nx = a[0];\n", 3);
    add_race("GPU", "k.cl", "\nb[i] = 1;\nx = a[0];\n", 2);
    json_t *results = sarif_results();
    json_t *prints[3];
    const char *key = "partialFingerprints";
    cr_assert_eq(
        json_unpack(results, "[{s:o}{s:o}{s:o}]", key, prints, key, prints + 1, key, prints + 2),
        0);
    cr_assert(json_equal(prints[0], prints[1]));
    cr_assert_not(json_equal(prints[0], prints[2]));
    json_decref(results);
}

Test(reports, sarif_has_a_rule_for_every_kind_and_tells_of_bad_input)
{
    TWIN_ASSERT_OK(twin_report_add_error(&report, "a.json", "a.json: not valid JSON"));
    const char *document = write_as(twin_report_write_sarif);
    ASSERT_HAS(document, "\"executionSuccessful\": false");
    ASSERT_HAS(document, "a.json: not valid JSON");
    const char *unknown = twin_finding_kind_name((twin_finding_kind)1000);
    for (twin_finding_kind kind = 0; strcmp(twin_finding_kind_name(kind), unknown) != 0; kind++) {
        ASSERT_HAS(document, twin_arena_format(&report.arena, "\"id\": \"%s\"",
                                               twin_finding_kind_name(kind)));
    }
}

/* Replaces the report with what its record reads back as. */
static void read_back(twin_scratch *scratch)
{
    const char *path = twin_scratch_write(scratch, "r.json", write_as(twin_report_write_record));
    twin_report_release(&report);
    TWIN_ASSERT_OK(twin_report_read(&report, path));
}

Test(reports, a_record_read_back_gives_every_format_as_before)
{
    void (*const formats[])(const twin_report *, twin_text *) = {
        twin_report_write_json, twin_report_write_html, twin_report_write_sarif,
        twin_report_write_junit, twin_report_write_table};
    twin_scratch scratch = twin_scratch_create();
    cr_assert_not_null(add_ramp((twin_range){2, {WIDTH, HEIGHT, 1}, {0}, {0}}, WIDTH));
    add_race("CPU", "k.cl", "// one\na[i] = 1;\nx = a[0];\n", 2);
    report.results[1].launches = UINT64_MAX;
    TWIN_ASSERT_OK(twin_report_add_error(&report, "bad.json", "no"));
    for (size_t i = 0; i < TWIN_COUNT(formats); i++) {
        const char *before = twin_arena_format(&scratch.arena, "%s", write_as(formats[i]));
        read_back(&scratch);
        cr_assert_str_eq(write_as(formats[i]), before, "format %zu", i);
    }
    twin_scratch_destroy(&scratch);
}

Test(reports, a_damaged_report_is_refused_with_its_place_and_adds_nothing)
{
    twin_scratch scratch = twin_scratch_create();
    const char *path =
        twin_scratch_write(&scratch, "r.json",
                           "{\"format\": 1, \"results\": [{\"kernel\": \"k\", \"device\": \"d\", "
                           "\"verdict\": \"match\"},"
                           "{\"kernel\": \"k\", \"device\": \"d\", \"verdict\": \"mutch\"}]}");
    TWIN_ASSERT_FAILS(twin_report_read(&report, path), TWIN_ERR_ARGUMENT, "results[1].verdict");
    cr_assert_eq(report.result_count, 0);
    path = twin_scratch_write(&scratch, "r.json", "{\"format\": 2, \"results\": []}");
    TWIN_ASSERT_FAILS(twin_report_read(&report, path), TWIN_ERR_ARGUMENT, "a newer cltwin");
    twin_scratch_destroy(&scratch);
}

Test(reports, the_table_has_a_column_for_each_device_and_every_verdict_in_a_cell)
{
    add_race("CPU", "k.cl", "", 2);
    twin_result others[] = {result_on("CPU"), result_on("GPU"), result_on("GPU")};
    others[2].case_name = "k";
    for (size_t i = 0; i < TWIN_COUNT(others); i++) {
        TWIN_ASSERT_OK(twin_report_add(&report, &others[i]));
    }
    cr_assert_str_eq(write_as(twin_report_write_table), "[1] CPU\n[2] GPU\n\n"
                                                        "case     [1]           [2]\n"
                                                        "scan: k  kernel-bug/match match\n"
                                                        "k        -             match\n\n");
}
