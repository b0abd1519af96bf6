/* Cuts are tried from the front of their list. A run of them that works is followed by one twice as
 * long, and one that does not is halved until the cut at fault is found. Further threads try what
 * would come next if all before them were to be turned down. */
#include "diffcheck/reduce/search.h"

#include "core/os/machine.h"
#include "core/os/parallel.h"

#include <pthread.h>
#include <string.h>
#include <xxhash.h>

enum {
    CHUNK_SHARE = 4,  /* of the cuts, for TWIN_SOME_AT_ONCE */
    SHRINK_SHARE = 8, /* of the source, for `must_shrink` */
    HEAD_TOKENS = 10, /* that stand for a statement in a cut's key */
    HEAD_LETTERS = 12 /* and for a text */
};

/* Where the search of a list stands. */
typedef struct cursor {
    size_t first, length;
    size_t suspects; /* so many from `first` on are known not to work together; or 0 */
    size_t streak;   /* cuts kept since the last that was at fault */
} cursor;

typedef struct tested_chunk {
    cursor at;
    twin_candidate *candidate;
} tested_chunk;

/* One pass over one unit. */
typedef struct run {
    twin_search *search;
    const twin_reduce_pass *pass;
    size_t unit;
    twin_arena arena;
    twin_map tried; /* the keys of cuts that were turned down in this run */

    /* For the best candidate so far. */
    twin_arena list_arena;
    twin_rewriter rewriter;
    cursor next;
    tested_chunk winner;
} run;

/* Over what the threads of a search share. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

bool twin_search_is_over(const twin_search *search)
{
    const atomic_bool *stop = search->request->stop;
    return search->status != TWIN_OK || twin_clock_now() > search->deadline ||
           (stop && atomic_load(stop));
}

void twin_search_report(twin_search *search, bool has_improved)
{
    const twin_check_request better = twin_goal_request(&search->goal, search->best);
    pthread_mutex_lock(&lock);
    search->progress.seconds = twin_clock_now() - search->started;
    const twin_reduce_progress progress = search->progress;
    pthread_mutex_unlock(&lock);
    if (search->request->report && search->status == TWIN_OK) {
        const twin_status status = search->request->report(search->request->context, &progress,
                                                           has_improved ? &better : NULL);
        pthread_mutex_lock(&lock);
        search->status = status;
        pthread_mutex_unlock(&lock);
    }
}

static bool has_key(const twin_map *set, const void *key, size_t size)
{
    return twin_map_get(set, key, size) != NULL;
}

/* For want of memory a key is forgotten, which only costs time. */
static void add_key(twin_map *set, twin_arena *arena, const void *key, size_t size)
{
    void **slot = twin_map_slot(set, arena, key, size);
    if (slot) {
        *slot = set;
    }
}

static twin_rewriter rewriter_of(const run *r, twin_arena *arena, twin_candidate *candidate)
{
    const twin_reduce_request *request = r->search->request;
    return (twin_rewriter){.arena = arena,
                           .candidate = candidate,
                           .target = request->check.target,
                           .source_name =
                               request->source_name ? request->source_name : "reduced.cl",
                           .unit = r->unit,
                           .is_thorough = r->search->is_thorough,
                           .syntax = candidate->syntaxes[r->unit]};
}

static uint64_t mix(uint64_t key, const char *text)
{
    return XXH3_64bits_withSeed(text, strnlen(text, HEAD_LETTERS), key);
}

/* It names the place by how its statement starts, so that it outlasts changes elsewhere. */
static uint64_t key_of(const run *r, const twin_cut *cut)
{
    const uint64_t numbers[] = {r->unit, cut->index, cut->a, cut->b};
    uint64_t key = mix(XXH3_64bits(numbers, sizeof numbers), r->pass->name);
    if (!cut->node) {
        return key;
    }
    const twin_syntax_token *tokens = r->rewriter.syntax->tokens;
    const twin_syntax_node *statement = twin_node_statement(cut->node);
    const uint32_t head = statement == cut->node ? HEAD_TOKENS : HEAD_TOKENS / 3;
    for (uint32_t i = statement->first; i < statement->end && i < statement->first + head; i++) {
        key = mix(key, tokens[i].text);
    }
    key = mix(mix(key, cut->node->text), tokens[cut->node->first].text);
    return cut->edit_count ? mix(key, cut->edits->text) : key;
}

static void list_cuts(void *context)
{
    run *r = context;
    twin_rewriter *rw = &r->rewriter;
    twin_candidate *best = r->search->best;
    best->arena.escape = r->list_arena.escape;
    *rw = rewriter_of(r, &r->list_arena, best);
    if (!r->pass->list && !rw->is_thorough) {
        /* Where dead code has had to stay, the failure depends on it. */
        twin_list_dead_code(rw);
        rw->sweeps = rw->count == 0;
        rw->cuts = NULL;
        rw->count = 0;
    }
    if (r->pass->visit) {
        twin_rewriter_walk(rw, r->pass->visit);
    } else {
        (r->pass->list ? r->pass->list : r->pass->list_tree)(rw);
    }

    twin_map listed = {0};
    size_t kept = 0;
    for (size_t i = 0; i < rw->count; i++) {
        uint64_t key = key_of(r, &rw->cuts[i]);
        while (has_key(&listed, &key, sizeof key)) {
            key++;
        }
        add_key(&listed, rw->arena, &key, sizeof key);
        rw->cuts[kept] = rw->cuts[i];
        rw->cuts[kept].key = key;
        kept += !has_key(&r->tried, &key, sizeof key) &&
                (r->search->is_thorough || !has_key(&r->search->refused, &key, sizeof key));
    }
    rw->count = kept;
}

/* A child of the best candidate while it is made. */
typedef struct child_maker {
    const run *run;
    twin_candidate *child;
    cursor at;
    twin_arena scratch;
} child_maker;

static void apply_edits(child_maker *d, const twin_syntax *syntax, const twin_cut *cuts,
                        size_t count)
{
    twin_syntax_edit *edits = NULL;
    size_t edit_count = 0;
    for (size_t i = count; i-- > 0;) {
        for (size_t j = 0; j < cuts[i].edit_count; j++) {
            TWIN_PUSH(&d->scratch, edits, edit_count, cuts[i].edits[j]);
        }
    }
    const size_t unit = d->run->unit;
    twin_text text = {0};
    twin_syntax_write(&text, syntax, edits, edit_count);
    twin_candidate_set_text(d->child, unit, &text);
    twin_arena_require(&d->scratch, twin_candidate_read(d->child, unit, d->run->rewriter.target));
}

static void make_child(void *context)
{
    child_maker *d = context;
    const run *r = d->run;
    const twin_cut *cuts = r->rewriter.cuts + d->at.first;
    d->child->arena.escape = d->scratch.escape;
    if (!r->pass->list) {
        apply_edits(d, r->rewriter.syntax, cuts, d->at.length);
    }
    for (size_t i = 0; r->pass->list && i < d->at.length; i++) {
        cuts[i].apply(d->child, &cuts[i]);
    }
    if (r->rewriter.sweeps) {
        twin_rewriter dead = rewriter_of(r, &d->scratch, d->child);
        twin_list_dead_code(&dead);
        if (dead.count) {
            apply_edits(d, dead.syntax, dead.cuts, dead.count);
        }
    }
    twin_arena_require(&d->scratch, twin_candidate_parse(d->child, r->rewriter.target));
}

/* NULL unless the cuts give a valid program that is better than the best. */
static twin_candidate *cut_best(const run *r, cursor at)
{
    twin_candidate *best = r->search->best;
    child_maker d = {r, twin_candidate_derive(best), .at = at};
    if (!d.child) {
        return NULL;
    }
    const bool is_valid = twin_arena_guard(&d.scratch, make_child, &d) == TWIN_OK;
    d.child->arena.escape = NULL;
    twin_arena_release(&d.scratch);
    const uint64_t saving = r->pass->must_shrink ? best->cost.source / SHRINK_SHARE : 0;
    if (is_valid && d.child->warnings <= best->warnings &&
        memcmp(&d.child->key, &best->key, sizeof best->key) != 0 &&
        (r->pass->may_grow || (twin_candidate_cost_is_less(&d.child->cost, &best->cost) &&
                               d.child->cost.source <= best->cost.source - saving))) {
        return d.child;
    }
    twin_candidate_destroy(d.child);
    return NULL;
}

static cursor after_refusal(const run *r, cursor at)
{
    if (at.length > 1) {
        return (cursor){at.first, at.length / 2, at.length, at.streak};
    }
    const size_t length = r->pass->chunking == TWIN_ONE_BY_ONE ? 1 : twin_max(at.streak / 2, 1);
    return (cursor){.first = at.first + 1, .length = length};
}

/* For the next list, which lacks the cuts that were kept or turned down. */
static cursor after_success(const run *r, cursor at)
{
    const size_t suspects = at.suspects > at.length ? at.suspects - at.length : 0;
    const size_t length = suspects ? twin_max(suspects / 2, 1) : 2 * at.length;
    return (cursor){0, r->pass->chunking == TWIN_ONE_BY_ONE ? 1 : length, suspects,
                    at.streak + at.length};
}

static bool take_chunk(run *r, cursor *at)
{
    bool has_chunk = false;
    pthread_mutex_lock(&lock);
    if (!r->winner.candidate && r->next.first < r->rewriter.count &&
        !twin_search_is_over(r->search)) {
        const size_t left = r->rewriter.count - r->next.first;
        *at = r->next;
        at->length = at->length < left ? at->length : left;
        r->next = after_refusal(r, *at);
        has_chunk = true;
    }
    pthread_mutex_unlock(&lock);
    return has_chunk;
}

static twin_interest test(run *r, twin_tester *tester, twin_candidate *child)
{
    twin_search *search = r->search;
    pthread_mutex_lock(&lock);
    const bool is_known = has_key(&search->seen, &child->key, sizeof child->key);
    pthread_mutex_unlock(&lock);
    const twin_interest tried =
        is_known ? TWIN_CANDIDATE_INVALID : twin_goal_test(&search->goal, tester, child);
    pthread_mutex_lock(&lock);
    search->progress.device_runs +=
        tried != TWIN_CANDIDATE_INVALID && search->goal.method != TWIN_TEST_KERNEL;
    if (tried != TWIN_CANDIDATE_INTERESTING) {
        add_key(&search->seen, &search->arena, &child->key, sizeof child->key);
    }
    pthread_mutex_unlock(&lock);
    return tried;
}

/* Returns the candidate that is left over. Of two that fail, the earlier in the search wins. */
static twin_candidate *record(run *r, tested_chunk made, twin_interest tried)
{
    twin_search *search = r->search;
    const uint64_t *key = &r->rewriter.cuts[made.at.first].key;
    search->progress.tries++;
    if (tried == TWIN_CANDIDATE_INTERESTING) {
        const cursor *won = &r->winner.at;
        if (r->winner.candidate && (won->first != made.at.first ? won->first < made.at.first
                                                                : won->length > made.at.length)) {
            return made.candidate;
        }
        twin_candidate *loser = r->winner.candidate;
        r->winner = made;
        return loser;
    }
    if (made.at.length == 1) {
        add_key(&r->tried, &r->arena, key, sizeof *key);
    }
    if (made.at.length == 1 && tried == TWIN_CANDIDATE_UNINTERESTING) {
        add_key(&search->refused, &search->arena, key, sizeof *key);
    }
    return made.candidate;
}

static void test_chunks(void *context, uint32_t thread, uint32_t threads)
{
    (void)threads;
    run *r = context;
    for (cursor at; take_chunk(r, &at);) {
        twin_candidate *child = cut_best(r, at);
        const twin_interest tried =
            child ? test(r, &r->search->testers[thread], child) : TWIN_CANDIDATE_INVALID;
        pthread_mutex_lock(&lock);
        child = record(r, (tested_chunk){at, child}, tried);
        pthread_mutex_unlock(&lock);
        twin_candidate_destroy(child);
        if (thread == 0) {
            twin_search_report(r->search, false);
        }
    }
}

static void keep_winner(run *r)
{
    twin_search *search = r->search;
    twin_candidate *winner = r->winner.candidate;
    add_key(&search->seen, &search->arena, &search->best->key, sizeof search->best->key);
    twin_candidate_close(search->best);
    search->best = winner;
    search->progress.size = twin_candidate_size(winner);
    search->progress.steps++;
    r->next = after_success(r, r->winner.at);
    twin_search_report(search, true);
}

/* Whether it has found a better candidate. */
static bool step(run *r)
{
    twin_search *search = r->search;
    r->winner = (tested_chunk){0};
    const twin_status status = twin_arena_guard(&r->list_arena, list_cuts, r);
    search->best->arena.escape = NULL;
    search->status = search->status == TWIN_OK ? status : search->status;
    if (status == TWIN_OK && r->rewriter.count) {
        const twin_chunking chunking = r->pass->chunking;
        if (r->next.length == 0 && chunking != TWIN_ONE_BY_ONE) {
            r->next.length = r->rewriter.count / (chunking == TWIN_SOME_AT_ONCE ? CHUNK_SHARE : 1);
        }
        r->next.length = twin_max(r->next.length, 1);
        twin_parallel_run((uint32_t)search->request->runner_count, test_chunks, r);
    }
    if (r->winner.candidate) {
        keep_winner(r);
    }
    twin_arena_release(&r->list_arena);
    return r->winner.candidate != NULL;
}

bool twin_search_run(twin_search *search, const twin_reduce_pass *pass)
{
    const uint64_t steps = search->progress.steps;
    const size_t units = pass->list ? 1 : search->best->launch.source.unit_count;
    search->progress.pass = pass->name;
    for (size_t unit = 0; unit < units && (search->best->is_flat || pass->list); unit++) {
        run r = {search, pass, .unit = unit};
        while (!twin_search_is_over(search) && step(&r)) {
        }
        twin_arena_release(&r.arena);
    }
    return search->progress.steps > steps;
}
