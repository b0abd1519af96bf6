/* `cltwin fuzz`: which kernels a command line stands for. */
#include "diffcheck/fuzz/fuzz.h"
#include "api/cli/fuzz_campaign.h"
#include "api/cli/inputs.h"
#include "api/cli/sources.h"

#include <inttypes.h>
#include <string.h>

enum {
    DEFAULT_COUNT = 100
};

typedef struct fuzzer {
    twin_session session;
    twin_campaign campaign;
    twin_generator *generator;
    uint64_t first, count;
    twin_map names; /* of the cases that have been varied */
} fuzzer;

static void force_features(const twin_command_line *line, twin_generator *generator,
                           const char *flag, bool on)
{
    for (const char *const *list = twin_flag_values(line, flag); *list; list++) {
        if (line->operand_count) {
            twin_cli_fail(line, "%s is only for generated kernels, not for a PATH", flag);
        }
        for (char *rest = twin_arena_format(line->arena, "%s", *list); rest;) {
            if (twin_generator_force(generator, strsep(&rest, ","), on) != TWIN_OK) {
                twin_cli_fail(line, "%s: %s", flag, twin_last_error());
            }
        }
    }
}

static int list_features(const twin_generator *generator)
{
    const twin_fuzz_feature *feature = NULL;
    printf("%-17s%-9s%s\n", "Feature", "Kernels", "Allows");
    for (size_t i = 0; (feature = twin_generator_feature(generator, i)); i++) {
        printf("%-17s%3u%%     %s\n", feature->name, feature->percent, feature->description);
    }
    return TWIN_EXIT_OK;
}

static const char *operands_of(const fuzzer *self, const char *path, uint64_t number)
{
    return twin_arena_format(self->session.line->arena, "%s%s--first %" PRIu64 " --count 1", path,
                             *path ? " " : "", number);
}

/* Whether to go on, and if so the next number that this process may have to work on. */
static bool advance(fuzzer *self, uint64_t *number)
{
    while (*number - self->first < self->count && twin_batch_skip(&self->session.batch)) {
        ++*number;
    }
    return *number - self->first < self->count && !twin_batch_has_ended(&self->session.batch);
}

static void generate_all(fuzzer *self)
{
    twin_session *session = &self->session;
    session->input_count = self->count;
    for (uint64_t number = self->first; advance(self, &number); number++) {
        session->inputs_done = number - self->first;
        twin_generated made;
        if (twin_generator_make(self->generator, session->seed, number, &made) == TWIN_OK) {
            twin_campaign_run(&self->campaign, made.self, operands_of(self, "", number), NULL);
        } else {
            twin_session_refuse(session, "the generator", twin_last_error());
        }
        twin_generated_release(&made);
    }
}

static void vary_case(void *context, const twin_case *original, const char *operands,
                      bool is_derived)
{
    (void)is_derived;
    fuzzer *self = context;
    twin_session *session = &self->session;
    twin_baseline baseline = {.original = original};
    twin_campaign_run(&self->campaign, original,
                      twin_arena_format(session->line->arena, "%s --count 0", operands), &baseline);
    twin_case named = *original;
    named.name = twin_unique_name(&self->names, session->line->arena, original->name);
    twin_status status = TWIN_OK;
    for (uint64_t number = self->first; status == TWIN_OK && advance(self, &number); number++) {
        twin_variation made;
        status = twin_variation_make(&made, &named, &session->targets->entry.profile, session->seed,
                                     number);
        if (status == TWIN_OK) {
            twin_campaign_run(&self->campaign, &made.self, operands_of(self, operands, number),
                              &baseline);
        } else {
            twin_session_refuse(session, original->path,
                                twin_arena_format(session->line->arena, "%s cannot be varied: %s",
                                                  original->path, twin_last_error()));
            /* Every job and shard has to number the next case alike. */
            session->batch.walked += self->first + self->count - number;
        }
        twin_variation_release(&made);
    }
    twin_trial_release(&baseline.trial);
}

static int run_fuzz(const twin_command_line *line)
{
    fuzzer self = {.generator = twin_generator_create(line->arena),
                   .first = twin_flag_integer(line, "--first", 1),
                   .count = twin_flag_integer(line, "--count", DEFAULT_COUNT)};
    force_features(line, self.generator, "--with", true);
    force_features(line, self.generator, "--without", false);
    if (self.count > UINT64_MAX - self.first) {
        twin_cli_fail(line, "--first and --count together are past the last number");
    }
    if (twin_flag_value(line, "--list-features")) {
        return list_features(self.generator);
    }
    twin_session_open(&self.session, line);
    twin_inputs_declare(line);
    twin_campaign_start(&self.campaign, &self.session);
    if (line->operand_count) {
        twin_inputs_walk(&(twin_inputs){&self.session, vary_case, &self});
    } else {
        generate_all(&self);
    }
    return twin_campaign_finish(&self.campaign);
}

const twin_command twin_fuzz_command = {
    .name = "fuzz",
    .summary = "look for miscompiles, with generated kernels or variations of yours",
    .operands = "[PATH]...",
    .description =
        "Checks each device on kernels that are generated from the seed, and are well defined by\n"
        "construction. Given a PATH, as for `check`, it varies those kernels instead, in ways "
        "that\n"
        "cannot change their results. Findings are reduced, and grouped by likely "
        "cause." TWIN_EXIT_STATUS_HELP,
    .handles_interrupts = true,
    .run = run_fuzz,
};
