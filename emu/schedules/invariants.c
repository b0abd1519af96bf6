/* Finds what all schedules have in common, and holds the device's output against it.
 *
 * An output shows facts: that a[3] is 7, that 7 is in a, that some index has 7 in a and 2 in b. The
 * facts of one kind about the same columns are a family. The schedules suggest claims about each
 * fact, which may hold by chance. But then other facts of the family come close to that claim and
 * fail it in a few schedules. So those near misses are counted, and a device breaks a family's
 * invariant only by breaking far more claims than there are near misses. */
#include "emu/schedules/survey.h"

enum {
    RARE_SHARE = 6,       /* a near miss is in at most one in so many schedules */
    FACTS_PER_INDEX = 4,  /* that are kept; a family with more has no closed set of them */
    PARTNERS = 8,         /* the columns on each side with which one is paired */
    SPARE_VIOLATIONS = 4, /* beside twice the near misses, if there are any */
};

typedef enum claim {
    CONSTANT, /* the fact is shown the same number of times */
    NEVER,
    ONCE, /* at most */
    CLAIM_COUNT,
    NO_CLAIM = CLAIM_COUNT
} claim;

typedef struct fact {
    uint64_t hash; /* 0 for a free slot */
    uint32_t on_device;
    uint32_t least, most, latest; /* times in one schedule that shows it */
    uint32_t last_row, rows;      /* that show it */
    uint32_t repeating_rows;      /* that show it more than once */
} fact;

typedef struct family {
    twin_invariant_kind kind;
    twin_column *a, *b;
    uint64_t count; /* of facts in an output: one for each index of a */
} family;

typedef struct tester {
    twin_survey *survey;
    uint64_t *hashes, *roots, *sums; /* by index */
    uint64_t *rare_facts;            /* by the last row that shows them */
    fact *table;
    uint64_t mask, used;
    bool is_full;
} tester;

static uint64_t pair(uint64_t a, uint64_t b)
{
    return twin_random_bits(twin_random_mix(a), b);
}

static uint64_t root_of(uint64_t *roots, uint64_t i)
{
    while (roots[i] != i) {
        i = roots[i] = roots[roots[i]];
    }
    return i;
}

/* Each index gets the sum of the hashes of all that is joined with it. */
static void hash_components(tester *t, uint64_t count, const uint64_t *links, const uint64_t *b)
{
    for (uint64_t i = 0; i < count; i++) {
        t->roots[i] = i;
        t->sums[i] = 0;
    }
    for (uint64_t i = 0; i < count; i++) {
        uint64_t root = root_of(t->roots, i);
        t->roots[root] = links[i] < count ? root_of(t->roots, links[i]) : root;
    }
    for (uint64_t i = 0; i < count; i++) {
        t->sums[root_of(t->roots, i)] += pair(1, b ? b[i] : i);
    }
    for (uint64_t i = 0; i < count; i++) {
        t->hashes[i] = pair(b ? b[i] : i, t->sums[root_of(t->roots, i)]);
    }
}

/* The index in b that goes with one in a. */
static uint64_t partner_index(const family *f, const uint64_t *a, uint64_t i)
{
    return f->kind == TWIN_INVARIANT_ROW         ? f->b->count / f->a->count * i
           : f->kind == TWIN_INVARIANT_GATHER    ? a[i]
           : f->kind == TWIN_INVARIANT_NEIGHBOUR ? i + 1
                                                 : i;
}

static void hash_facts(tester *t, const family *f, size_t row)
{
    const uint64_t *a = f->kind == TWIN_INVARIANT_VALUE  ? f->a->keys_by_index
                        : f->kind == TWIN_INVARIANT_RANK ? f->a->keys_by_rank
                                                         : f->a->keys;
    a += row * f->a->count;
    const uint64_t *b = f->b ? f->b->keys + row * f->b->count : NULL;
    if (f->kind == TWIN_INVARIANT_LINKED) {
        hash_components(t, f->count, a, b);
        return;
    }
    uint64_t prefix = 0;
    for (uint64_t i = 0; i < f->count; i++) {
        uint64_t other = partner_index(f, a, i);
        if (f->kind == TWIN_INVARIANT_GATHER) {
            t->hashes[i] = b && other < f->b->count ? pair(i, b[other]) : pair(~i, other);
        } else if (b) {
            t->hashes[i] = pair(a[i], b[other]);
        } else if (f->kind == TWIN_INVARIANT_PREFIX) {
            t->hashes[i] = prefix += pair(1, a[i]);
        } else {
            t->hashes[i] = pair(f->kind == TWIN_INVARIANT_MULTISET ? 0 : i, a[i]);
        }
    }
}

/* NULL for a new fact, once the table is full. */
static fact *find(tester *t, const family *f, uint64_t hash)
{
    hash |= 1;
    uint64_t at = hash >> 1 & t->mask;
    while (t->table[at].hash && t->table[at].hash != hash) {
        at = (at + 1) & t->mask;
    }
    if (!t->table[at].hash) {
        t->is_full |= t->used > FACTS_PER_INDEX * f->count + t->survey->output_count;
        if (t->is_full) {
            return NULL;
        }
        t->used++;
        t->table[at] = (fact){hash, .least = UINT32_MAX};
    }
    return &t->table[at];
}

static void close_row(fact *x)
{
    x->least = x->latest && x->latest < x->least ? x->latest : x->least;
    x->most = x->latest > x->most ? x->latest : x->most;
    x->rows += x->latest > 0;
    x->repeating_rows += x->latest > 1;
    x->latest = 0;
}

static uint64_t table_mask(const twin_survey *s, uint64_t count)
{
    return UINT64_MAX >> __builtin_clzll((FACTS_PER_INDEX + 2) * count + 2 * s->output_count);
}

static void count_facts(tester *t, const family *f)
{
    size_t rows = t->survey->output_count;
    t->mask = table_mask(t->survey, f->count);
    t->used = 0;
    t->is_full = false;
    memset(t->table, 0, (t->mask + 1) * sizeof *t->table);
    hash_facts(t, f, rows);
    for (uint64_t i = 0; i < f->count; i++) {
        find(t, f, t->hashes[i])->on_device++;
    }
    for (uint32_t row = 0; row < rows; row++) {
        hash_facts(t, f, row);
        for (uint64_t i = 0; i < f->count; i++) {
            fact *x = find(t, f, t->hashes[i]);
            if (x) {
                if (x->last_row != row) {
                    close_row(x);
                }
                x->last_row = row;
                x->latest++;
            }
        }
    }
}

static bool is_constant(const tester *t, const fact *x)
{
    return x->rows == t->survey->output_count && x->least == x->most;
}

static claim broken_claim(const tester *t, const fact *x)
{
    if (is_constant(t, x)) {
        return x->on_device != x->most ? CONSTANT : NO_CLAIM;
    }
    return x->on_device <= x->most ? NO_CLAIM : !x->most ? NEVER : x->most == 1 ? ONCE : NO_CLAIM;
}

/* Gives the claims that the device has broken beyond chance, as bits. */
static unsigned weigh(tester *t)
{
    size_t rows = t->survey->output_count;
    size_t few = rows / RARE_SHARE;
    uint64_t violations[CLAIM_COUNT + 1] = {0}, near_misses[CLAIM_COUNT] = {0};
    memset(t->rare_facts, 0, rows * sizeof *t->rare_facts);
    for (fact *x = t->table; x <= t->table + t->mask; x++) {
        if (x->hash) {
            close_row(x);
            violations[broken_claim(t, x)]++;
            near_misses[CONSTANT] += x->rows + few >= rows && !is_constant(t, x);
            uint64_t *rare = &t->rare_facts[x->last_row];
            *rare += x->rows && x->rows <= few;
            near_misses[NEVER] = twin_max(near_misses[NEVER], 2 * *rare);
            near_misses[ONCE] += x->repeating_rows && x->repeating_rows <= few;
        }
    }
    unsigned broken = 0;
    for (int i = 0; i < CLAIM_COUNT; i++) {
        uint64_t allowed = near_misses[i] ? 2 * near_misses[i] + SPARE_VIOLATIONS : 0;
        if (violations[i] > allowed && (i == CONSTANT || !t->is_full)) {
            broken |= 1u << i;
        }
    }
    return broken;
}

static uint64_t device_index(const family *f, uint64_t i)
{
    return f->kind == TWIN_INVARIANT_RANK ? f->a->index_of_rank[i] : i;
}

/* Marks the values whose facts a row has more of than the other side. False if there are none. */
static bool name_culprits(tester *t, const family *f, unsigned broken, twin_broken_invariant *out)
{
    size_t row = out->is_missing ? 0 : t->survey->output_count;
    hash_facts(t, f, row);
    for (uint64_t i = 0; i < f->count; i++) {
        const fact *x = find(t, f, t->hashes[i]);
        claim wrong = broken_claim(t, x);
        /* A new fact takes the place of a constant one, and says more. */
        bool counts = (broken >> wrong & 1) || (wrong == NEVER && !t->is_full);
        if (!counts || out->is_missing != (x->on_device < x->most)) {
            continue;
        }
        f->a->is_covered[device_index(f, i)] = true;
        if (!out->cell_count) {
            uint64_t other = partner_index(f, f->a->keys + row * f->a->count, i);
            twin_broken_add(out, t->survey, f->a, row, device_index(f, i));
            if (f->b && other < f->b->count) {
                twin_broken_add(out, t->survey, f->b, row, other);
            }
        }
    }
    return out->cell_count;
}

/* A value is accounted for if a schedule has it, there or elsewhere in its column, or if it leads
 * to what it does in every schedule. */
static void cover(tester *t, const family *f)
{
    bool follows = f->kind == TWIN_INVARIANT_GATHER || f->kind == TWIN_INVARIANT_LINKED;
    hash_facts(t, f, t->survey->output_count);
    for (uint64_t i = 0; (follows || f->kind <= TWIN_INVARIANT_RANK) && i < f->count; i++) {
        const fact *x = find(t, f, t->hashes[i]);
        bool is_link = follows && f->a->keys[t->survey->output_count * f->a->count + i] < f->count;
        f->a->is_covered[device_index(f, i)] |=
            x->most && (!follows || (is_link && is_constant(t, x)));
    }
}

static bool is_broken(tester *t, const family *f, twin_broken_invariant *out)
{
    *out = (twin_broken_invariant){.kind = f->kind};
    count_facts(t, f);
    unsigned broken = weigh(t);
    if (!broken) {
        cover(t, f);
        return false;
    }
    for (size_t i = 0; i < t->survey->column_count; i++) {
        memset(t->survey->columns[i].is_covered, false, t->survey->columns[i].count);
    }
    if (!name_culprits(t, f, broken, out)) {
        out->is_missing = true;
        name_culprits(t, f, broken, out);
    }
    return true;
}

/* Whether most of the values that differ between the first two schedules are less than `count`. */
static bool holds_indices(const twin_column *a, uint64_t count)
{
    uint64_t inside = 0, outside = 0;
    for (uint64_t i = 0; !a->is_real && i < a->count; i++) {
        bool differs = a->keys[i] != a->keys[a->count + i];
        inside += differs && (a->keys[i] < count || a->keys[a->count + i] < count);
        outside += differs && a->keys[i] >= count && a->keys[a->count + i] >= count;
    }
    return inside > 8 * outside;
}

/* The count of a family's facts, or 0 if the kind does not suit its columns. */
static uint64_t size_of(twin_invariant_kind kind, const twin_column *a, const twin_column *b)
{
    bool is_own = a == b;
    if (!a->keys || !b->keys || (kind != TWIN_INVARIANT_VALUE && (!a->varies || !b->varies))) {
        return 0;
    }
    switch (kind) {
    case TWIN_INVARIANT_RECORD:
        return a >= b ? 0 : a->count < b->count ? a->count : b->count;
    case TWIN_INVARIANT_ROW:
        return b->count > a->count && b->count % a->count == 0 ? a->count : 0;
    case TWIN_INVARIANT_NEIGHBOUR:
        return is_own ? a->count - 1 : 0;
    case TWIN_INVARIANT_GATHER:
        return !is_own && holds_indices(a, b->count) ? a->count : 0;
    case TWIN_INVARIANT_LINKED:
        return a->count == b->count && holds_indices(a, a->count) ? a->count : 0;
    default:
        return is_own && (kind != TWIN_INVARIANT_RANK || a->is_real) ? a->count : 0;
    }
}

bool twin_invariants_test(twin_survey *s, twin_broken_invariant *out)
{
    uint64_t longest = 0;
    for (size_t i = 0; i < s->column_count; i++) {
        const twin_column *c = &s->columns[i];
        longest = c->keys && c->count > longest ? c->count : longest;
    }
    tester t = {s,
                TWIN_NEW_ARRAY(&s->scratch, uint64_t, longest),
                TWIN_NEW_ARRAY(&s->scratch, uint64_t, longest),
                TWIN_NEW_ARRAY(&s->scratch, uint64_t, longest),
                TWIN_NEW_ARRAY(&s->scratch, uint64_t, s->output_count),
                .table = TWIN_NEW_ARRAY(&s->scratch, fact, table_mask(s, longest) + 1)};
    for (twin_invariant_kind kind = 0; kind <= TWIN_INVARIANT_LINKED; kind++) {
        for (size_t i = 0; i < s->column_count; i++) {
            for (size_t k = i > PARTNERS ? i - PARTNERS : 0;
                 k < s->column_count && k <= i + PARTNERS; k++) {
                twin_column *a = &s->columns[i], *b = &s->columns[k];
                family f = {kind, a, a != b || kind == TWIN_INVARIANT_NEIGHBOUR ? b : NULL,
                            size_of(kind, a, b)};
                if (f.count && is_broken(&t, &f, out)) {
                    return true;
                }
            }
        }
    }
    return false;
}
