/* Replay, on a device that is an interpreted twin. Every fault here is simulated: that device
 * builds `to` in place of `from`. */
#include "diffcheck/report/report.h"
#include "tests/unit/diffcheck/fixture.h"

/* One ULP above the twin's, as a correct device may be. */
#define OTHER_SINE "#define sin(x) nextafter(sin(x), 2.0f)\n"

#define ROWS "'global': [8], 'local': [4], 'args': {'x': {'count': 8, 'random': [0.1, 0.9]}}"
#define NUMBERS "'global': [8], 'local': [4], 'args': {'x': {'count': 8, 'range': [1, 1]}}"

static const char *prelude = "", *from, *to;
static bool is_shy; /* the fault does not survive records */
static twin_backend_ops twin_ops, device_ops;
static twin_runner *runner;
static bound b;
static twin_result result;

static twin_status build_altered(twin_backend *backend, twin_backend_program **out,
                                 const twin_source *source, twin_text *log)
{
    twin_source_unit unit = source->units[0];
    twin_text text = {0};
    const char *own = unit.files->text;
    const char *hit = from && !(is_shy && strstr(own, "twin_trace")) ? strstr(own, from) : NULL;
    twin_text_format(&text, "%s%.*s%s%s", prelude, (int)(hit ? (size_t)(hit - own) : strlen(own)),
                     own, hit ? to : "", hit ? hit + strlen(from) : "");
    unit.files = &(twin_source_file){unit.files->name, text.data, text.length};
    twin_status status = twin_ops.program_build(backend, out, &(twin_source){&unit, 1}, log);
    twin_text_release(&text);
    return status;
}

static twin_status open_device(void *context, twin_backend **out)
{
    (void)context;
    cr_assert_eq(twin_emu_open(out, &(twin_emu_options){b.profile, .threads = 1}), TWIN_OK);
    device_ops = twin_ops = *(*out)->ops;
    device_ops.program_build = build_altered;
    (*out)->ops = &device_ops;
    return TWIN_OK;
}

static void set_up(void)
{
    setenv("CLTWIN_ENGINE", "interpreted", 1);
}

static void tear_down(void)
{
    twin_runner_destroy(runner);
    runner = NULL;
    bound_release(&b);
    twin_result_release(&result);
}

TestSuite(replay, .init = set_up, .fini = tear_down);

static twin_verdict check(const char *source, const char *keys, const char *old, const char *new)
{
    tear_down();
    from = old;
    to = new;
    cr_assert_eq(bound_load(&b, source, keys), TWIN_OK, "%s", twin_last_error());
    cr_assert_eq(twin_runner_create(&runner, &(twin_supplier){.open_device = open_device}),
                 TWIN_OK);
    twin_check_request request = {&b.binding.launch,
                                  &b.profile,
                                  b.module,
                                  twin_module_signature(b.module, 0),
                                  twin_module_facts(b.module, 0),
                                  .args = b.binding.args};
    cr_assert_eq(twin_check(runner, &request, &result, NULL), TWIN_OK, "%s", twin_last_error());
    return twin_result_verdict(&result);
}

static const char *said(void)
{
    twin_text text = {0};
    twin_result_write_text(&result, NULL, false, &text);
    const char *kept = twin_result_format(&result, "%s", twin_text_string(&text));
    twin_text_release(&text);
    return kept;
}

static const twin_departure *departure(const char *source, const char *keys, const char *old,
                                       const char *new, twin_departure_kind kind, uint32_t line)
{
    twin_verdict verdict = check(source, keys, old, new);
    cr_assert_eq(verdict, TWIN_VERDICT_DEVICE_BUG, "%s: %s", new, said());
    const twin_finding *finding = result.findings;
    cr_assert(finding->departure && finding->departure->kind == kind && finding->place.line == line,
              "%s: %s", new, said());
    return finding->departure;
}

static void assert_acquitted(const char *source, const char *keys)
{
    twin_verdict verdict = check(source, keys, NULL, NULL);
    cr_assert(verdict == TWIN_VERDICT_MATCH && result.evidence == TWIN_EVIDENCE_REPLAY, "%s",
              said());
}

static const char chaos[] = "kernel void k(global float *x) {\n"
                            "    float v = x[get_global_id(0)];\n"
                            "    for (int i = 0; i < 90; i++)\n"
                            "        v = 0.99f * sin(3.14f * v);\n"
                            "    x[get_global_id(0)] = v;\n"
                            "}\n";

Test(replay, a_chaotic_loop_is_acquitted_or_convicted_by_its_steps)
{
    prelude = OTHER_SINE;
    assert_acquitted(chaos, ROWS);
    const twin_departure *d =
        departure(chaos, ROWS, "0.99f *", "(i == 70 && get_global_id(0) == 6 ? 0.99001f : 0.99f) *",
                  TWIN_DEPARTURE_VALUE, 4);
    cr_assert_eq(result.evidence, TWIN_EVIDENCE_REPLAY);
    cr_assert(d->work_item[0] == 6 && d->group[0] == 1 && d->iteration == 71 && d->is_repeat);
    cr_assert_str_eq(d->name, "v");
    cr_assert_str_eq(d->statement, "v = 0.99f * sin(3.14f * v);");
    cr_assert(d->allowed && d->operand_count == 1);

    /* The operand is the device's last value of it, three steps back in the trace. */
    cr_assert_str_eq(d->operands[0].value, d->steps[d->step_count - 3].value);
    d = departure(chaos, ROWS, "i < 90", "i < 89", TWIN_DEPARTURE_BRANCH, 3);
    cr_assert(d->iteration == 90 && strcmp(d->actual, "false") == 0);
}

Test(replay, a_fault_that_vanishes_under_recording_acquits_nothing_and_is_said_to)
{
    is_shy = true;
    cr_assert_eq(check(chaos, ROWS, "0.99f", "0.9899f"), TWIN_VERDICT_INCONCLUSIVE);
    cr_assert(strstr(said(), "vanished"), "%s", said());
    departure("kernel void k(global int *x) {\n    int v = x[get_global_id(0)] + 1;\n"
              "    x[get_global_id(0)] = v;\n}",
              NUMBERS, "+ 1", "+ 2", TWIN_DEPARTURE_STORE, 3);
    cr_assert(strstr(said(), "vanished"), "%s", said());
}

/* All of the language's statements, in a loop that is chaotic in its branches too. */
static const char varied[] =
    "#define TWICE(s) do { s; s; } while (0)\n"
    "typedef struct { float2 at; int hops[2]; } State;\n"
    "float bend(const float v, int n);\n"
    "State hop(State s, float v) { s.at.x = sin(3.14f * v); s.hops[v > 0.5f]++; return s; }\n"
    "int nothing(void) { return 0; }\n"
    "kernel void k(global float *x) {\n"
    "#pragma OPENCL FP_CONTRACT ON\n"
    "    local float row[4];\n"
    "    const int me = get_local_id(0);\n"
    "    State s = {(float2)(x[get_global_id(0)]), {0, 0}};\n"
    "    float kept[2] = {0}, *p = kept;\n"
    "    int i = nothing();\n"
    "#pragma unroll 2\n"
    "    while (++i < 40) {\n"
    "        s = hop(s, s.at.x);\n"
    "        if (sin(s.at.x) > 0.6f) s.at.y = bend(s.at.x, 2);\n"
    "        else if (i % 3) s.at.y *= 0.5f;\n"
    "        else { TWICE(s.at.y = sin(s.at.y)); }\n"
    "        switch (s.hops[0] % 3) {\n"
    "        case 0: p[i & 1] = s.at.x * s.at.y; break;\n"
    "        case 1: s.at.x = 0.99f * s.at.x;\n"
    "        default: kept[0] += s.at.y;\n"
    "        }\n"
    "        row[me] = s.at.x;\n"
    "        barrier(CLK_LOCAL_MEM_FENCE);\n"
    "        s.at += (float2)(0.001f * row[3 - me], 0);\n"
    "        barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    }\n"
    "    x[get_global_id(0)] = s.at.x + kept[0] + kept[1] + s.hops[1];\n"
    "}\n"
    "float bend(const float v, int n) {\n"
    "    float r = v;\n"
    "    for (;;) {\n"
    "        if (n-- == 0)\n"
    "            break;\n"
    "        r = sin(r);\n"
    "    }\n"
    "    return r;\n"
    "}\n"
    "kernel void other(global float *x) { *x = bend(*x, 1); }\n";

Test(replay, records_fit_between_all_kinds_of_statement)
{
    prelude = OTHER_SINE;
    assert_acquitted(varied, ROWS);
    const twin_departure *d =
        departure(varied, ROWS, "r = sin(r)", "r = -sin(r)", TWIN_DEPARTURE_VALUE, 36);
    cr_assert(strcmp(d->function, "bend") == 0 && d->iteration == 1);
    d = departure(varied, ROWS, "bend(s.at.x, 2)", "bend(s.at.x, 3)", TWIN_DEPARTURE_VALUE, 16);
    cr_assert_str_eq(d->name, "n");
    departure(varied, ROWS, "row[3 - me]", "row[me]", TWIN_DEPARTURE_VALUE, 26);
    departure(varied, ROWS, "p[i & 1] =", "p[0] =", TWIN_DEPARTURE_VALUE, 20);
    departure(varied, ROWS, "s.at.y = sin(s.at.y)", "s.at.y = s.at.y", TWIN_DEPARTURE_VALUE, 18);
    departure(varied, ROWS, "% 3) {", "% 2) {", TWIN_DEPARTURE_PATH, 22);
}

Test(replay, a_fault_that_needs_its_line_unbroken_is_found_with_fewer_records)
{
    departure("kernel void k(global int *x) {\n"
              "    int a = x[get_global_id(0)], b = 1;\n"
              "    if (a & 1) b = a; a = 2 * b;\n"
              "    x[get_global_id(0)] = a + b;\n}",
              NUMBERS, "(a & 1) b = a; a", "(a & 1) b = -a; a", TWIN_DEPARTURE_VALUE, 3);
}

Test(replay, a_loop_that_a_macro_hides_is_expanded)
{
    prelude = OTHER_SINE;
    assert_acquitted("#define KERNEL(name) kernel void name(global float *x) { \\\n"
                     "    float v = x[get_global_id(0)]; \\\n"
                     "    for (int i = 0; i < 90; i++) v = 0.99f * sin(3.14f * v); \\\n"
                     "    x[get_global_id(0)] = v; }\n"
                     "KERNEL(k)\n",
                     ROWS);
    assert_acquitted("#define STIR(v) for (int i = 0; i < 90; i++) v = 0.99f * sin(3.14f * v)\r\n"
                     "kernel void k(global float *x) {\r\n"
                     "    float v = x[get_global_id(0)];\r\n    STIR(v);\r\n"
                     "    x[get_global_id(0)] = v;\r\n}\r\n",
                     ROWS);
}

Test(replay, a_generous_limit_hides_no_fault_beside_it)
{
    const twin_departure *d =
        departure("kernel void k(global double *x) {\n"
                  "    double v = x[get_global_id(0)];\n"
                  "    double w = v * 0.1;\n"
                  "    x[get_global_id(0)] = dot((double2)(v), (double2)(v)) + w;\n}",
                  ROWS, "v * 0.1", "(float)(v * 0.1)", TWIN_DEPARTURE_VALUE, 3);
    cr_assert_eq(d->cause, TWIN_CAUSE_32_BITS);
}

static void assert_cause(const char *type, const char *own, const char *wrong,
                         twin_departure_cause cause)
{
    twin_text source = {0};
    twin_text_format(&source,
                     "#pragma OPENCL FP_CONTRACT OFF\nkernel void k(global %s *x) {\n"
                     "    %s a = x[get_global_id(0)] * 7, b = a / 3, c = b * 5;\n"
                     "    x[get_global_id(0)] = %s;\n}",
                     type, type, own);
    const twin_departure *d = departure(source.data, strcmp(type, "long") == 0 ? NUMBERS : ROWS,
                                        own, wrong, TWIN_DEPARTURE_VALUE, 4);
    cr_assert_eq(d->cause, cause, "%s", said());
    twin_text_release(&source);
}

Test(replay, a_variant_that_gives_the_devices_bits_names_the_cause)
{
    assert_cause("double", "a * b - c", "fma(a, b, -c)", TWIN_CAUSE_FUSED);
    assert_cause("double", "a + b - c + 0.1", "(a + 0.1) + (b - c)", TWIN_CAUSE_REGROUPED_SUM);
    assert_cause("double", "a * b * c", "a * (b * c)", TWIN_CAUSE_REGROUPED_PRODUCT);
    assert_cause("long", "a * 1000000007 + b", "(int)(a * 1000000007) + b", TWIN_CAUSE_32_BITS);
    assert_cause("double", "a + b + c", "a + b - c", TWIN_CAUSE_UNKNOWN);
}

Test(replay, what_an_atomic_returns_is_taken_from_the_device)
{
    static const char source[] = "kernel void k(global int *x, global int *n) {\n"
                                 "    int slot = atomic_inc(n);\n"
                                 "    int twice = 2 * slot;\n"
                                 "    x[slot] = twice;\n}";
    static const char keys[] = "'global': [8], 'local': [4], 'args': {'x': {'count': 8}, "
                               "'n': {'count': 1}}";
    prelude = "#define atomic_inc(p) (7 - atomic_inc(p))\n";
    const twin_departure *d =
        departure(source, keys, "2 * slot", "3 * slot", TWIN_DEPARTURE_VALUE, 3);
    cr_assert(strcmp(d->reference, "14") == 0 && strcmp(d->actual, "21") == 0);
}

Test(replay, an_atomics_object_operands_and_result_are_recorded)
{
    static const char source[] = "kernel void k(global int *x, global const int *in) {\n"
                                 "    local int bins[2], total;\n"
                                 "    int me = get_local_id(0);\n"
                                 "    if (me < 2) bins[me] = 0;\n"
                                 "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                                 "    atomic_add(&bins[in[me] & 1], in[me]);\n"
                                 "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                                 "    if (me == 0) total = atomic_add(x, 0) + bins[1];\n"
                                 "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                                 "    atomic_max(&x[1], total);\n}";
    static const char keys[] = "'global': [4], 'local': [4], 'args': {'x': {'count': 2}, "
                               "'in': {'count': 4, 'range': [1, 1]}}";
    const twin_departure *d =
        departure(source, keys, "in[me] & 1", "~in[me] & 1", TWIN_DEPARTURE_VALUE, 6);
    cr_assert(strcmp(d->reference, "4") == 0 && strcmp(d->actual, "0") == 0);
    departure(source, keys, "1], in[me])", "1], 2 * in[me])", TWIN_DEPARTURE_VALUE, 6);
    departure(source, keys, "+ bins[1]", "+ bins[0]", TWIN_DEPARTURE_VALUE, 8);
    departure(source, keys, "atomic_max(&x[1], total)", "", TWIN_DEPARTURE_PATH, 10);
}

Test(replay, a_histogram_of_a_chaotic_loop_is_acquitted_whatever_its_atomics_return)
{
    prelude = OTHER_SINE "#define atomic_add(p, v) (atomic_add(p, v) + 1)\n";
    twin_verdict verdict = check("kernel void k(global float *x, global int *bins) {\n"
                                 "    float v = x[get_global_id(0)];\n"
                                 "    for (int i = 0; i < 90; i++)\n"
                                 "        v = 0.99f * sin(3.14f * v);\n"
                                 "    atomic_add(&bins[v > 0.5f], (int)(1e6f * v));\n}",
                                 "'global': [8], 'local': [4], 'args': {'x': {'count': 8, "
                                 "'random': [0.1, 0.9]}, 'bins': {'count': 2}}",
                                 NULL, NULL);
    cr_assert(verdict == TWIN_VERDICT_MATCH && result.evidence == TWIN_EVIDENCE_REPLAY, "%s",
              said());
}

/* C leaves the order of the two calls open. */
Test(replay, calls_in_another_order_are_no_fault)
{
    static const char source[] = "float bend(float v) {\n"
                                 "    return 0.49f * sin(v);\n"
                                 "}\n"
                                 "kernel void k(global float *x) {\n"
                                 "    float v = x[get_global_id(0)];\n"
                                 "    for (int i = 0; i < 150; i++)\n"
                                 "        v = bend(3.14f * v) + bend(3.1f * v);\n"
                                 "    x[get_global_id(0)] = v;\n}";
    prelude = OTHER_SINE;
    twin_verdict verdict =
        check(source, ROWS, "bend(3.14f * v) + bend(3.1f * v)", "bend(3.1f * v) + bend(3.14f * v)");
    cr_assert(verdict == TWIN_VERDICT_MATCH && result.evidence == TWIN_EVIDENCE_REPLAY, "%s",
              said());
    cr_assert_str_eq(departure(source, ROWS, "0.49f", "0.4901f", TWIN_DEPARTURE_VALUE, 2)->name,
                     "bend()");
}

Test(replay, a_wrong_store_that_has_no_record_is_convicted_by_the_outputs)
{
    static const char source[] = "kernel void k(global float *x) {\n"
                                 "    float v = x[2 * get_global_id(0)];\n"
                                 "    for (int i = 0; i < 90; i++)\n"
                                 "        v = 0.99f * sin(3.14f * v);\n"
                                 "    vstore2((float2)(v, v / 3), get_global_id(0), x);\n}";
    static const char keys[] = "'global': [4], 'local': [2], 'args': {'x': {'count': 8, "
                               "'random': [0.1, 0.9]}}";
    prelude = OTHER_SINE;
    assert_acquitted(source, keys);
    departure(source, keys, "v / 3", "v / 3.0001f", TWIN_DEPARTURE_STORE, 5);
}

Test(replay, the_departure_is_in_the_reports_and_is_read_back)
{
    departure(chaos, ROWS, "i < 90", "i < 89", TWIN_DEPARTURE_BRANCH, 3);
    twin_report report = {0}, again = {0};
    twin_text json = {0}, html = {0};
    cr_assert_eq(twin_report_add(&report, &result), TWIN_OK);
    twin_report_write_json(&report, &json);
    twin_scratch scratch = twin_scratch_create();
    cr_assert_eq(twin_report_read(&again, twin_scratch_write(&scratch, "r.json", json.data)),
                 TWIN_OK, "%s", twin_last_error());
    twin_scratch_destroy(&scratch);
    const twin_departure *d = again.results->findings->departure;
    cr_assert(d->kind == TWIN_DEPARTURE_BRANCH && d->iteration == 90 && d->is_repeat);
    cr_assert(strcmp(d->operands[0].name, "i") == 0 && strcmp(d->operands[0].value, "89") == 0);
    twin_report_write_html(&again, &html);
    cr_assert(strstr(html.data, "<td>3</td><td>i &lt; 90</td><td>false</td><td>true</td>"));
    twin_text_release(&json);
    twin_text_release(&html);
    twin_report_release(&report);
    twin_report_release(&again);
}
