/* Damaged .sim files, from a seed. tests/unit/api/cli/sim.c has the answers for particular ones. */
#include "diffcheck/case/oclgrind/sim.h"
#include "tests/unit/diffcheck/fixture.h"

typedef struct conversion {
    const char *path;
    const twin_signature *signature;
} conversion;

static void convert(twin_node *root, void *context)
{
    const conversion *job = context;
    twin_sim_convert(root, twin_sim_read(root->arena, job->path), job->signature);
}

Test(sim_import, a_damaged_file_is_converted_or_refused_with_its_line)
{
    static const char sound[] = "k.cl k 4 1 1 2 1 1 # range\n<size=16 range=0:0.1:0.3 dump>\n"
                                "<size=4 short hex> 1 ff\n<size=8>\n<size=8 fill=2>\n";
    static const char letters[] = "<>#=:- \n0189.xe";
    bound kernel = {0};
    bound_args(&kernel, "global float *a, global struct { short x, y; } *b, local int *c, int2 d",
               "'a': null, 'b': null, 'c': {'count': 1}, 'd': 0");
    twin_scratch scratch = twin_scratch_create();
    twin_scratch_write(&scratch, "k.cl", "");
    unsigned seed = 1;
    unsigned converted = 0;
    for (int turn = 0; turn < 1000; turn++) {
        char text[sizeof sound];
        memcpy(text, sound, sizeof sound);
        for (int i = turn % 4; i > 0; i--) {
            size_t at = (size_t)rand_r(&seed) % strlen(sound);
            text[at] = letters[(size_t)rand_r(&seed) % sizeof letters];
        }
        conversion job = {twin_scratch_write(&scratch, "k.sim", text),
                          twin_module_signature(kernel.module, 0)};
        twin_node root = {json_object(), .arena = &scratch.arena};
        const twin_status status = twin_node_guard(&root, convert, &job);
        json_decref(root.json);
        converted += status == TWIN_OK;
        cr_assert(status == TWIN_OK || strstr(twin_last_error(), "k.sim:"), "%s for:\n%s",
                  twin_last_error(), text);
    }
    cr_assert(converted >= 250 && converted < 750, "%u", converted);
    twin_scratch_destroy(&scratch);
    bound_release(&kernel);
}
