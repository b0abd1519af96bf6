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
    MOST_RARE = 4,        /* and in at most so many */
    STRAY_SHARE = 50,     /* of a column's values, one in so many may be like no schedule's */
    FACTS_PER_INDEX = 4,  /* that are kept; a family with more has no closed set of them */
    PARTNERS = 8,         /* the columns on each side with which one is paired */
    SPARE_VIOLATIONS = 4, /* beside twice the near misses, if there are any */
};

typedef enum claim {
    CONSTANT, /* the fact is shown the same number of times */
    PRESENT,  /* at least once */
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
    twin_column *a, *b;       /* b is NULL where the facts are of a alone */
    const twin_column *links; /* of LINKED, which is a, and of LIST */
    uint64_t count;           /* of facts in an output: one for each index of a */
    twin_ranking ranking;     /* of RANK */
} family;

typedef struct tester {
    twin_survey *survey;
    uint64_t *hashes, *roots, *sums; /* by index */
    uint64_t *rare_facts;            /* by the last row that shows them */
    fact *table;
    uint64_t mask, used;
    bool is_full;
    uint64_t violations[CLAIM_COUNT + 1], near_misses[CLAIM_COUNT];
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

/* Where indices count from 1, the same number of lists end in 0 in every schedule. */
static bool ends_in_zero(const twin_column *links)
{
    uint64_t zeros[3] = {0};
    for (uint64_t at = 0; at < TWIN_COUNT(zeros) * links->count; at++) {
        zeros[at / links->count] += links->keys[at] == 0;
    }
    return zeros[0] > 1 && zeros[0] == zeros[1] && zeros[0] == zeros[2];
}

/* A connected component is known by the sum of its members' hashes. */
static void hash_components(tester *t, const family *f, size_t row)
{
    uint64_t count = f->links->count, first = ends_in_zero(f->links);
    const uint64_t *links = f->links->keys + row * count;
    const uint64_t *b = f->b ? f->b->keys + row * count : NULL;
    for (uint64_t i = 0; i < count; i++) {
        t->roots[i] = i;
        t->sums[i] = 0;
    }
    for (uint64_t i = 0; i < count; i++) {
        uint64_t root = root_of(t->roots, i);
        t->roots[root] = links[i] >= first && links[i] < count ? root_of(t->roots, links[i]) : root;
    }
    for (uint64_t i = 0; i < count; i++) {
        t->sums[root_of(t->roots, i)] += pair(1, b ? b[i] : i);
    }
    for (uint64_t i = 0; i < f->count; i++) {
        bool is_head = f->kind == TWIN_INVARIANT_LIST;
        uint64_t at = is_head ? f->a->keys[row * f->count + i] : i;
        t->hashes[i] =
            pair(b && !is_head ? b[i] : i, at < count ? t->sums[root_of(t->roots, at)] : at);
    }
}

/* The index in b that goes with one in a. */
static uint64_t partner_index(const family *f, const uint64_t *a, uint64_t i)
{
    return f->kind == TWIN_INVARIANT_ROW ? f->b->count / f->a->count * i
           : f->kind == TWIN_INVARIANT_GATHER || f->kind == TWIN_INVARIANT_LIST ? a[i]
           : f->kind == TWIN_INVARIANT_NEIGHBOUR                                ? i + 1
                                                                                : i;
}

static void hash_facts(tester *t, const family *f, size_t row)
{
    const uint64_t *a = f->kind == TWIN_INVARIANT_VALUE  ? f->a->keys_by_index
                        : f->kind == TWIN_INVARIANT_RANK ? f->ranking.keys
                                                         : f->a->keys;
    a += row * f->a->count;
    const uint64_t *b = f->b ? f->b->keys + row * f->b->count : NULL;
    if (f->links) {
        hash_components(t, f, row);
        return;
    }
    uint64_t prefix = 0;
    for (uint64_t i = 0; i < f->count; i++) {
        uint64_t other = partner_index(f, a, i);
        if (f->kind == TWIN_INVARIANT_GATHER) {
            t->hashes[i] = b && other < f->b->count ? pair(i, b[other]) : pair(~i, other);
        } else if (b && f->kind != TWIN_INVARIANT_RANK) {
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
    if (x->rows == t->survey->output_count && !x->on_device) {
        return PRESENT;
    }
    if (is_constant(t, x)) {
        return x->on_device != x->most ? CONSTANT : NO_CLAIM;
    }
    return x->on_device <= x->most ? NO_CLAIM : !x->most ? NEVER : x->most == 1 ? ONCE : NO_CLAIM;
}

/* Gives the claims that the device has broken beyond chance, as bits. Rare facts can be many, so
 * their near misses are those of the schedule that has the most, doubled. */
static unsigned weigh(tester *t, const family *f)
{
    bool is_closed = !t->is_full && !f->a->counts_retries && !(f->b && f->b->counts_retries);
    size_t rows = t->survey->output_count;
    size_t few = twin_min(rows / RARE_SHARE, MOST_RARE);
    memset(t->rare_facts, 0, rows * sizeof *t->rare_facts);
    memset(t->violations, 0, sizeof t->violations);
    memset(t->near_misses, 0, sizeof t->near_misses);
    for (fact *x = t->table; x <= t->table + t->mask; x++) {
        if (x->hash) {
            close_row(x);
            t->violations[broken_claim(t, x)]++;
            t->rare_facts[x->last_row] += x->rows && x->rows <= few;
            t->near_misses[NEVER] = twin_max(t->near_misses[NEVER], 2 * t->rare_facts[x->last_row]);
            t->near_misses[CONSTANT] += x->rows + few >= rows && !is_constant(t, x);
            t->near_misses[PRESENT] += x->rows + few >= rows && x->rows < rows;
            t->near_misses[ONCE] += x->repeating_rows && x->repeating_rows <= few;
        }
    }
    unsigned broken = 0;
    for (int i = 0; i < CLAIM_COUNT; i++) {
        uint64_t allowed = t->near_misses[i] ? 2 * t->near_misses[i] + SPARE_VIOLATIONS : 0;
        uint64_t violations = i < NEVER || is_closed ? t->violations[i] : 0;
        broken |= (unsigned)(violations > allowed) << i;
        t->survey->has_novelties |= violations > 0;
    }
    return broken;
}

static uint64_t device_index(const family *f, uint64_t i)
{
    return f->kind == TWIN_INVARIANT_RANK ? f->ranking.indices[i] : i;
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
            uint64_t other = partner_index(f, f->a->keys + row * f->a->count, device_index(f, i));
            twin_broken_add(out, t->survey, f->a, row, device_index(f, i));
            if (f->b && other < f->b->count) {
                twin_broken_add(out, t->survey, f->b, row, other);
            }
        }
    }
    return out->cell_count;
}

/* A value is accounted for if a schedule has it, there or elsewhere in its column, or if it leads
 * to what it does in every schedule. So are a few others, if each schedule has as many of its own.
 */
static void cover(tester *t, const family *f)
{
    bool follows = f->kind >= TWIN_INVARIANT_GATHER;
    bool has_few_strays =
        f->kind == TWIN_INVARIANT_VALUE && !t->is_full &&
        t->violations[NEVER] <= twin_min(t->near_misses[NEVER], f->count / STRAY_SHARE);
    const uint64_t *own = f->a->keys + t->survey->output_count * f->a->count;
    hash_facts(t, f, t->survey->output_count);
    for (uint64_t i = 0; (follows || f->kind <= TWIN_INVARIANT_RANK) && i < f->count; i++) {
        const fact *x = find(t, f, t->hashes[i]);
        f->a->is_covered[device_index(f, i)] |=
            follows ? own[i] < (f->b ? f->b : f->links)->count && is_constant(t, x)
                    : x->most || has_few_strays;
    }
}

static bool is_broken(tester *t, const family *f, twin_broken_invariant *out)
{
    *out = (twin_broken_invariant){.kind = f->kind};
    count_facts(t, f);
    unsigned broken = weigh(t, f);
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

/* Whether a kind of invariant suits two columns. The same one twice stands for one alone. */
static bool suits(twin_invariant_kind kind, const twin_column *a, const twin_column *b)
{
    if (kind == TWIN_INVARIANT_VALUE || !a->varies || !b->varies) {
        return kind == TWIN_INVARIANT_VALUE && a == b && a->keys;
    }
    switch (kind) {
    case TWIN_INVARIANT_RANK:
        return a->is_real && (a == b || (a->is_coarse && a->count == b->count));
    case TWIN_INVARIANT_RECORD:
        return a < b;
    case TWIN_INVARIANT_ROW:
        return b->count > a->count && b->count % a->count == 0;
    case TWIN_INVARIANT_GATHER:
        return a != b && holds_indices(a, b->count);
    case TWIN_INVARIANT_LINKED:
        return a->count == b->count && holds_indices(a, a->count);
    default:
        return a == b;
    }
}

static twin_column *first_partner(const twin_survey *s, twin_column *c)
{
    return c - s->columns > PARTNERS ? c - PARTNERS : s->columns;
}

static bool is_partner(const twin_survey *s, const twin_column *c, const twin_column *other)
{
    return other < s->columns + s->column_count && other - c <= PARTNERS;
}

static bool has_broken_family(tester *t, twin_invariant_kind kind, twin_column *a, twin_column *b,
                              twin_broken_invariant *out)
{
    twin_survey *s = t->survey;
    family f = {kind, a, a != b || kind == TWIN_INVARIANT_NEIGHBOUR ? b : NULL,
                kind == TWIN_INVARIANT_LINKED ? a : NULL,
                .count = kind == TWIN_INVARIANT_RECORD
                             ? twin_min(a->count, b->count)
                             : a->count - (kind == TWIN_INVARIANT_NEIGHBOUR)};
    if (kind == TWIN_INVARIANT_RANK) {
        f.ranking = a == b ? a->ranking : twin_reals_rank(s, a, b);
    }
    bool is_found = is_broken(t, &f, out);
    /* Where the lists are the same in every schedule, other columns may hold their heads. */
    bool has_lists = f.links && !t->is_full && !t->near_misses[NEVER];
    for (twin_column *heads = first_partner(s, a);
         has_lists && !is_found && is_partner(s, a, heads); heads++) {
        family list = {TWIN_INVARIANT_LIST, heads, f.b, a, .count = heads->count};
        is_found = heads != a && heads->varies && holds_indices(heads, a->count) &&
                   is_broken(t, &list, out);
    }
    return is_found;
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
        for (twin_column *a = s->columns; a < s->columns + s->column_count; a++) {
            for (twin_column *b = first_partner(s, a); is_partner(s, a, b); b++) {
                if (suits(kind, a, b) && has_broken_family(&t, kind, a, b, out)) {
                    return true;
                }
            }
        }
    }
    return false;
}
