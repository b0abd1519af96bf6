/* Judging the results. */

typedef struct comparison {
    const memory_data *memory;
    const unsigned char *actual;
    unsigned char *expected, *low, *high;
    size_t compared, wrong;
    size_t undecided;              /* values that differ, and are neither right nor wrong */
    size_t wrong_words, last_word; /* of 8 bytes, which one stray store may cover */

    /* The values that may come in any order, and the bytes that they may be in. */
    run_data member;
    cl_ulong *members;
    size_t member_count, places_start, places_end;
    size_t moved; /* places that differ, until they prove to be the same values in another order */
} comparison;

static cl_ulong top_bit(const run_data *run)
{
    return (cl_ulong)1 << ((8 * run->size) - 1);
}

static cl_ulong all_bits(const run_data *run)
{
    return top_bit(run) | (top_bit(run) - 1);
}

static cl_ulong bits_at(const unsigned char *bytes, size_t at, const run_data *run)
{
    cl_ulong bits = 0;
    memcpy(&bits, bytes + at, run->size);
    return bits;
}

/* Numbers in the order of the values, with one for both zeros and one for every NaN. */
static cl_ulong rank_of(cl_ulong bits, const run_data *run)
{
    const cl_ulong size = bits & (top_bit(run) - 1);
    const cl_ulong infinity = run->size == 2   ? 0x7c00
                              : run->size == 4 ? 0x7f800000
                                               : (cl_ulong)0x7ff << 52;
    if (run->type != REAL) {
        return bits;
    }
    if (size > infinity) {
        return all_bits(run);
    }
    return bits == size ? top_bit(run) + size : top_bit(run) - size;
}

static void print_value(const char *before, cl_ulong bits, const run_data *run)
{
    const cl_uint narrow = (cl_uint)bits;
    float single = 0;
    double real = 0;
    memcpy(&single, &narrow, sizeof single);
    memcpy(&real, &bits, sizeof real);
    if (run->type == SIGNED && (bits & top_bit(run))) {
        printf("%s-%llu", before, (unsigned long long)(~bits & all_bits(run)) + 1);
    } else if (run->type != REAL) {
        printf("%s%llu", before, (unsigned long long)bits);
    } else if (run->size == 2) {
        printf("%s0x%04x (a half's bits)", before, (unsigned)narrow);
    } else {
        printf("%s%.*g", before, run->size == 4 ? 9 : 17, run->size == 4 ? (double)single : real);
    }
}

static void print_place(const memory_data *memory, size_t at, const run_data *run)
{
    const size_t first = at < memory->first ? 0 : memory->first;
    printf("  %s[%llu]", first == memory->first ? memory->name : "the buffer",
           (unsigned long long)((at - first) / memory->element));
    if (memory->element != run->size) {
        printf(" at byte %llu", (unsigned long long)((at - first) % memory->element));
    }
}

static int is_same(const comparison *in, size_t at, const run_data *run)
{
    const cl_ulong bits = bits_at(in->actual, at, run), expected = bits_at(in->expected, at, run);
    const cl_ulong rank = rank_of(bits, run);
    return bits == expected ||
           (run->type == REAL && rank == all_bits(run) && rank == rank_of(expected, run));
}

static int is_in_range(const comparison *in, size_t at, const run_data *run)
{
    const cl_ulong rank = rank_of(bits_at(in->actual, at, run), run);
    const cl_ulong low = rank_of(bits_at(in->low, at, run), run);
    const cl_ulong high = rank_of(bits_at(in->high, at, run), run);
    return ((rank - low) & all_bits(run)) <= ((high - low) & all_bits(run));
}

static void judge_value(comparison *in, size_t at, const run_data *run)
{
    in->compared++;
    if (is_same(in, at, run)) {
        return;
    }
    if (run->rule == UNCHECKED || (run->rule == RANGE && is_in_range(in, at, run))) {
        in->undecided += run->rule == UNCHECKED || in->memory->is_loose;
        return;
    }
    in->wrong_words += in->wrong == 0 || in->last_word != at / 8;
    in->last_word = at / 8;
    if (in->wrong++ < MOST_SHOWN) {
        print_place(in->memory, at, run);
        print_value(": expected ", bits_at(in->expected, at, run), run);
        if (run->rule == RANGE) {
            print_value(" (allowed: ", bits_at(in->low, at, run), run);
            print_value(" to ", bits_at(in->high, at, run), run);
            putchar(')');
        }
        print_value(", actual ", bits_at(in->actual, at, run), run);
        putchar('\n');
    }
}

static void note_place(comparison *in, size_t at, const run_data *run)
{
    in->places_start = in->places_end ? in->places_start : at;
    in->places_end = at + run->size;
    in->moved += !is_same(in, at, run);
    if (run->rule == MEMBER && !in->members) {
        in->member = *run;
        in->members = allocate(in->memory->size / run->size * sizeof(cl_ulong));
    }
    if (run->rule == MEMBER && run->size == in->member.size) {
        in->members[in->member_count++] = bits_at(in->low, at, run);
    }
}

static const run_data *sorted_type;

static int by_rank(const void *a, const void *b)
{
    const cl_ulong x = rank_of(*(const cl_ulong *)a, sorted_type);
    const cl_ulong y = rank_of(*(const cl_ulong *)b, sorted_type);
    return (x > y) - (x < y);
}

/* The values in the members' places, in order. The caller frees them. */
static cl_ulong *sort_places(const comparison *in, const unsigned char *bytes, size_t *count)
{
    const run_data *run = &in->member;
    cl_ulong *values = allocate(in->memory->size / run->size * sizeof(cl_ulong));
    *count = 0;
    for (size_t at = in->places_start / run->size * run->size; at + run->size <= in->places_end;
         at += run->size) {
        values[(*count)++] = bits_at(bytes, at, run);
    }
    qsort(values, *count, sizeof *values, by_rank);
    return values;
}

/* Gives how many of the members are in none of the places. */
static size_t count_missing(comparison *in)
{
    const run_data *run = sorted_type = &in->member;
    size_t count = 0, next = 0, missing = 0, unlike = 0;
    cl_ulong *expected = sort_places(in, in->expected, &count);
    cl_ulong *values = sort_places(in, in->actual, &count);
    for (size_t i = 0; i < count; i++) {
        unlike += by_rank(&values[i], &expected[i]) != 0;
    }
    in->moved = unlike ? in->moved : 0;
    free(expected);
    qsort(in->members, in->member_count, sizeof *values, by_rank);
    for (size_t i = 0; i < in->member_count; i++) {
        while (next < count && by_rank(&values[next], &in->members[i]) < 0) {
            next++;
        }
        if (next < count && by_rank(&values[next], &in->members[i]) == 0) {
            next++;
        } else if (missing++ < MOST_SHOWN) {
            printf("  %s", in->memory->name);
            print_value(": expected somewhere ", in->members[i], run);
            puts(", actual nowhere");
        }
    }
    free(values);
    sorted_type = NULL;
    return missing;
}

static void judge_values(comparison *in)
{
    const run_data *run = in->memory->runs;
    for (size_t at = 0; at < in->memory->size; run = run[1].count ? run + 1 : in->memory->runs) {
        for (size_t i = 0; i < run->count && at < in->memory->size; i++, at += run->size) {
            if (run->rule == PLACE || run->rule == MEMBER) {
                note_place(in, at, run);
            } else if (run->rule != IGNORED) {
                judge_value(in, at, run);
            }
        }
    }
}

static int judge_memory(const memory_data *memory, const unsigned char *actual)
{
    comparison in;
    if (!memory->expected.size) {
        return memory->size ? STATUS_INCONCLUSIVE : STATUS_RIGHT;
    }
    memset(&in, 0, sizeof in);
    in.memory = memory;
    in.actual = actual;
    in.expected = expand(memory->expected, memory->size);
    in.low = expand(memory->low, memory->size);
    in.high = expand(memory->high, memory->size);
    judge_values(&in);
    const size_t missing = in.members ? count_missing(&in) : 0;
    printf("%s: %llu of %llu values are not as expected\n", memory->name,
           (unsigned long long)in.wrong + missing,
           (unsigned long long)in.compared + in.member_count);
    in.undecided += missing ? 0 : in.moved;
    if (in.undecided) {
        printf("%s: %llu values differ where too much is allowed to tell right from wrong\n",
               memory->name, (unsigned long long)in.undecided);
    }
    free(in.expected);
    free(in.low);
    free(in.high);
    free(in.members);
    if (in.wrong_words > memory->strays || missing > memory->strays) {
        return STATUS_FAULT;
    }
    return in.wrong + missing + in.undecided ? STATUS_INCONCLUSIVE : STATUS_RIGHT;
}

static int judge(void)
{
    const char *doubt = find_doubt();
    int status = STATUS_RIGHT;
    for (size_t i = 0; launch.memories[i].name; i++) {
        const int own = judge_memory(&launch.memories[i], memory_objects[i].bytes);
        status = status == STATUS_FAULT || own == STATUS_RIGHT ? status : own;
    }
    if (status == STATUS_RIGHT && !launch.is_faulty) {
        puts("PASSED: no value is outside what is allowed");
    } else if (status == STATUS_FAULT && !doubt) {
        puts("FAILED: the device's results are wrong");
    } else {
        printf("INCONCLUSIVE: %s\n", doubt ? doubt
                                           : "values differ that this program cannot judge; give "
                                             "what --save writes to `cltwin import`");
        status = STATUS_INCONCLUSIVE;
    }
    return status;
}
