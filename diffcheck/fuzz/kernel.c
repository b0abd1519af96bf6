/* Puts a generated kernel together: its features and range, its functions with what they need, and
 * its case file. */
#include "core/range.h"
#include "diffcheck/case/series.h"
#include "diffcheck/fuzz/draft.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

/* In the units of twin_draft.spent. The compilers' time, on both sides, follows it. */
enum {
    LEAST_BUDGET = 100,
    MOST_BUDGET = 500
};

/* A function, in the parts that its needs add to. */
typedef struct function {
    const char *parameters, *names, *arguments;
    const char *variables, *body, *results;
} function;

static bool is_in_name(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static bool mentions(const char *text, const char *name)
{
    for (const char *at = text; (at = strstr(at, name)); at++) {
        if ((at == text || !is_in_name(at[-1])) && !is_in_name(at[strlen(name)])) {
            return true;
        }
    }
    return false;
}

/* "" if the need has no production for that role. */
static const char *in_role(twin_draft *draft, twin_draft_site site, const twin_rule *need,
                           const char *role)
{
    site.flags |= twin_draft_guard(draft, role);
    const char *text = twin_draft_apply(draft, site, need);
    return text ? text : "";
}

static void meet_need(twin_draft *draft, twin_draft_site site, const twin_rule *need, function *out)
{
    const char *name = twin_draft_expand(draft, site, need->name);
    if (!mentions(out->body, name) && !mentions(out->variables, name) &&
        !mentions(out->results, name)) {
        return;
    }
    const char *variable = in_role(draft, site, need, "variable");
    out->variables = twin_draft_join(draft, variable, "\n", out->variables);
    out->results = twin_draft_join(draft, in_role(draft, site, need, "result"), "\n", out->results);
    const char *parameter = *variable ? "" : in_role(draft, site, need, "parameter");
    if (!*parameter) {
        return;
    }
    out->parameters = twin_draft_join(draft, parameter, ",\n", out->parameters);
    out->names = twin_draft_join(draft, name, ", ", out->names);
    if (!site.calls) {
        const char *argument = twin_arena_format(draft->arena, "    \"%s\": %s", name,
                                                 in_role(draft, site, need, "argument"));
        out->arguments = twin_draft_join(draft, argument, ",\n", out->arguments);
    }
}

/* The needs are met last first, since each may mention those before it. */
static function write_function(twin_draft *draft, twin_draft_site site, const char *body)
{
    function made = {"", "", "", "", twin_draft_expand(draft, site, body), ""};
    for (size_t i = draft->grammar->need_count; i-- > 0;) {
        const twin_rule *need = draft->grammar->needs[i];
        for (size_t t = strchr(need->name, '$') ? draft->type_count : 1; t-- > 0;) {
            site.type = draft->types[t];
            meet_need(draft, site, need, &made);
        }
    }
    return made;
}

static const char *definition(twin_draft *draft, const char *head, const function *made)
{
    const char *text = twin_draft_join(draft, made->variables, "\n", made->body);
    return twin_arena_format(draft->arena, "%s(\n%s)\n{\n%s\n}", head, made->parameters,
                             twin_draft_join(draft, text, "\n", made->results));
}

static twin_draft_helper write_helper(twin_draft *draft, const twin_draft_site *caller,
                                      bool together)
{
    twin_draft_site site = twin_draft_start(draft);
    site.flags |= twin_draft_guard(draft, "may-return");
    site.flags |= together ? twin_draft_guard(draft, "together") : 0;
    site.type = site.result = caller->type;
    site.calls = caller->calls + 1;
    site.nesting = site.calls;
    const char *name = twin_arena_format(draft->arena, "helper%u", draft->names++);
    const char *head = twin_draft_expand(draft, site, "$linkage $T");
    function made = write_function(draft, site, "$helper");
    made.parameters = twin_draft_join(draft, made.parameters, ",\n",
                                      twin_draft_expand(draft, site, "$T given,\nuint *carry"));
    made.results = twin_draft_join(draft, made.results, "\n", "return value;");
    draft->helper_text =
        twin_draft_join(draft, draft->helper_text, "\n\n",
                        definition(draft, twin_draft_join(draft, head, " ", name), &made));
    const char *call =
        twin_arena_format(draft->arena, "%s(%s%s", name, made.names, *made.names ? ", " : "");
    return (twin_draft_helper){caller->type, together, call};
}

const char *twin_draft_call(twin_draft *draft, const twin_draft_site *site)
{
    const bool together = (site->flags & twin_draft_guard(draft, "together")) &&
                          !(site->flags & twin_draft_guard(draft, "busy"));
    for (size_t i = 0; i < draft->helper_count && !site->calls; i++) {
        const twin_draft_helper *helper = &draft->helpers[i];
        if (twin_draft_type_equals(helper->result, site->type) && (together || !helper->together)) {
            return helper->call;
        }
    }
    twin_draft_helper helper = write_helper(draft, site, together);
    TWIN_PUSH(draft->arena, draft->helpers, draft->helper_count, helper);
    return helper.call;
}

static void choose_features(twin_draft *draft)
{
    const twin_generator *grammar = draft->grammar;
    for (size_t i = 0; i < grammar->feature_count; i++) {
        const twin_fuzz_feature *feature = &grammar->features[i];
        uint64_t luck = twin_random_bits(twin_random_stream(draft->stream, feature->name), 0);
        draft->features |=
            luck % 100 < feature->percent ? twin_draft_guard(draft, feature->name) : 0;
    }
    for (size_t i = 0; i < grammar->coin_count; i++) {
        draft->features |=
            twin_draft_below(draft, 2) ? twin_draft_guard(draft, grammar->coins[i]) : 0;
    }
}

/* So that local memory stays within the 32 KiB that every device has. */
static uint64_t most_group_items(const twin_draft *draft)
{
    for (size_t i = 0; i < draft->type_count; i++) {
        if (draft->types[i].width > 4) {
            return 16;
        }
    }
    if (twin_draft_has(draft, "structs")) {
        return 24;
    }
    return twin_draft_has(draft, "large-groups") ? 128 : 64;
}

static void choose_range(twin_draft *draft)
{
    static const unsigned rows[] = {1, 2, 3, 4, 5, 7, 8, 8, 12, 13, 16, 16, 16, 17, 24, 32, 33, 64};
    const bool varied = twin_draft_has(draft, "ranges");
    twin_range *range = &draft->range;
    do {
        *range = (twin_range){.dims = varied ? 1 + twin_draft_below(draft, 3) : 1};
        for (uint32_t d = 0; d < range->dims; d++) {
            range->local[d] = rows[twin_draft_below(draft, d ? 5 : TWIN_COUNT(rows))];
            range->global[d] = range->local[d] * (1 + twin_draft_below(draft, d ? 2 : 3));
            range->offset[d] =
                varied && twin_draft_below(draft, 3) == 0 ? twin_draft_below(draft, 100) : 0;
        }
        twin_range_normalize(range);
    } while (twin_range_group_items(range) > most_group_items(draft) ||
             twin_range_items(range) > 2 * most_group_items(draft));
}

/* Indents each line by the braces that are open before it, and drops blank lines inside them. */
static const char *indented(twin_draft *draft, const char *text)
{
    const char *done = "";
    int depth = 0;
    bool in_parameters = false;
    while (*text) {
        const int length = (int)strcspn(text, "\n");
        const char last = (char)(length ? text[length - 1] : 0);
        depth -= *text == '}';
        if (length || !depth) {
            done = twin_arena_format(draft->arena, "%s%*s%.*s\n", done, 4 * (depth + in_parameters),
                                     "", length, text);
        }
        depth += last == '{';
        in_parameters = last == '(' || last == ',';
        text += length + (text[length] == '\n');
    }
    return done;
}

static const char *write_source(twin_draft *draft, const function *kernel)
{
    const twin_draft_site site = twin_draft_start(draft);
    const char *head = twin_draft_join(draft, twin_draft_expand(draft, site, "$attributes"), "\n",
                                       "kernel void generated");
    const char *text =
        twin_draft_join(draft, draft->helper_text, "\n\n", definition(draft, head, kernel));
    for (size_t i = draft->grammar->need_count; i-- > 0;) {
        const twin_rule *need = draft->grammar->needs[i];
        if (mentions(text, need->name)) {
            text = twin_draft_join(draft, in_role(draft, site, need, "file"), "\n\n", text);
        }
    }
    return indented(
        draft, twin_draft_join(draft, twin_draft_expand(draft, site, "$pragmas"), "\n\n", text));
}

static const char *list_sizes(twin_draft *draft, const uint64_t sizes[3])
{
    const char *text = "";
    for (uint32_t d = 0; d < draft->range.dims; d++) {
        text = twin_draft_join(draft, text, ", ",
                               twin_arena_format(draft->arena, "%" PRIu64, sizes[d]));
    }
    return text;
}

static const char *write_case(twin_draft *draft, const char *source, const function *kernel)
{
    const twin_range *range = &draft->range;
    const char *features = "";
    for (size_t i = 0; i < draft->grammar->feature_count; i++) {
        const char *name = draft->grammar->features[i].name;
        features = twin_draft_join(draft, features, " ", twin_draft_has(draft, name) ? name : "");
    }
    return twin_arena_format(draft->arena,
                             "{\n  \"description\": \"Generated, with these features: %s\",\n"
                             "  \"source\": \"%s\",\n  \"options\": \"%s\",\n"
                             "  \"kernel\": \"generated\",\n  \"global\": [%s],\n"
                             "  \"local\": [%s],\n  \"offset\": [%s],\n  \"args\": {\n%s\n  }\n}\n",
                             features, source,
                             twin_draft_expand(draft, twin_draft_start(draft), "$options"),
                             list_sizes(draft, range->global), list_sizes(draft, range->local),
                             list_sizes(draft, range->offset), kernel->arguments);
}

typedef struct kernel_request {
    twin_draft draft;
    uint64_t seed, number;
    twin_embedded_file *files;
} kernel_request;

static void write_files(void *context)
{
    kernel_request *request = context;
    twin_draft *draft = &request->draft;
    twin_embedded_file *files = request->files;
    const char *name = twin_arena_format(draft->arena, "fuzz-%" PRIu64 "-%" PRIu64, request->seed,
                                         request->number);
    choose_features(draft);
    twin_draft_choose_types(draft);
    twin_draft_choose_record(draft);
    choose_range(draft);
    twin_draft_define_range_words(draft);
    draft->most_depth = 1 + twin_draft_below(draft, 3);
    draft->budget = LEAST_BUDGET + twin_draft_below(draft, MOST_BUDGET - LEAST_BUDGET);

    const function kernel = write_function(draft, twin_draft_start(draft), "$kernel");
    files[0].name = twin_arena_format(draft->arena, "%s.cl", name);
    files[0].text = write_source(draft, &kernel);
    files[0].length = strlen(files[0].text);
    files[1].name = twin_arena_format(draft->arena, "%s.json", name);
    files[1].text = write_case(draft, files[0].name, &kernel);
    files[1].length = strlen(files[1].text);
}

twin_status twin_generator_make(const twin_generator *generator, uint64_t seed, uint64_t number,
                                twin_generated *out)
{
    *out = (twin_generated){0};
    const uint64_t stream = twin_random_bits(twin_random_stream(seed, "kernel"), number);
    kernel_request request = {
        {generator, &out->arena, stream, .helper_text = ""}, seed, number, out->files};
    const twin_status status = twin_arena_guard(&out->arena, write_files, &request);
    return status == TWIN_OK ? twin_case_load(&out->self, out->files[1].name, out->files) : status;
}

void twin_generated_release(twin_generated *generated)
{
    twin_case_destroy(generated->self);
    twin_arena_release(&generated->arena);
    *generated = (twin_generated){0};
}
