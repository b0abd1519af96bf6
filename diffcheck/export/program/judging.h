/* Judging the results. */

typedef struct inquiry {
    const memory_data *memory;
    const unsigned char *actual;
    unsigned char *expected, *low, *high;
    size_t compared, wrong;
    size_t wrong_words, last_word; /* of 8 bytes, which one stray store may cover */

    /* The values that may come in any order, and the bytes that they may be in. */
    run_data member;
    cl_ulong *members;
    size_t member_count, places_start, places_end;
} inquiry;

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

static int is_allowed(const inquiry *in, size_t at, const run_data *run)
{
    const cl_ulong bits = bits_at(in->actual, at, run), expected = bits_at(in->expected, at, run);
    const cl_ulong rank = rank_of(bits, run);
    if (bits == expected ||
        (run->type == REAL && rank == all_bits(run) && rank == rank_of(expected, run))) {
        return 1;
    }
    if (run->rule != RANGE) {
        return 0;
    }
    const cl_ulong low = rank_of(bits_at(in->low, at, run), run);
    const cl_ulong high = rank_of(bits_at(in->high, at, run), run);
    return ((rank - low) & all_bits(run)) <= ((high - low) & all_bits(run));
}

static void judge_value(inquiry *in, size_t at, const run_data *run)
{
    in->compared++;
    if (is_allowed(in, at, run)) {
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

static void note_place(inquiry *in, size_t at, const run_data *run)
{
    in->places_start = in->places_end ? in->places_start : at;
    in->places_end = at + run->size;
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

/* Gives how many of the members are in none of the places. */
static size_t count_missing(inquiry *in)
{
    const run_data *run = sorted_type = &in->member;
    cl_ulong *values = allocate(in->memory->size / run->size * sizeof(cl_ulong));
    size_t count = 0, next = 0, missing = 0;
    for (size_t at = in->places_start / run->size * run->size; at + run->size <= in->places_end;
         at += run->size) {
        values[count++] = bits_at(in->actual, at, run);
    }
    qsort(values, count, sizeof *values, by_rank);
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

static void judge_values(inquiry *in)
{
    const run_data *run = in->memory->runs;
    for (size_t at = 0; at < in->memory->size; run = run[1].count ? run + 1 : in->memory->runs) {
        for (size_t i = 0; i < run->count && at < in->memory->size; i++, at += run->size) {
            if (run->rule == EXACT || run->rule == RANGE) {
                judge_value(in, at, run);
            } else if (run->rule != ANY) {
                note_place(in, at, run);
            }
        }
    }
}

static int judge_memory(const memory_data *memory, const unsigned char *actual)
{
    inquiry in;
    if (!memory->expected.size) {
        return memory->size ? STATUS_UNKNOWN : STATUS_RIGHT;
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
    free(in.expected);
    free(in.low);
    free(in.high);
    free(in.members);
    if (in.wrong_words > memory->strays || missing > memory->strays) {
        return STATUS_FAULT;
    }
    return in.wrong + missing ? STATUS_UNKNOWN : STATUS_RIGHT;
}

static int judge(void)
{
    const char *doubt = find_doubt();
    int status = STATUS_RIGHT;
    for (size_t i = 0; launch.memories[i].name; i++) {
        const int own = judge_memory(&launch.memories[i], memory_objects[i].bytes);
        status = status == STATUS_FAULT || own == STATUS_RIGHT ? status : own;
    }
    if (status == STATUS_RIGHT) {
        puts("PASSED: no value is outside what is allowed");
    } else if (status == STATUS_FAULT && !doubt) {
        puts("FAILED: the device's results are wrong");
    } else {
        printf("UNDECIDED: %s\n", doubt ? doubt : "a device may legally take other paths here");
        status = STATUS_UNKNOWN;
    }
    return status;
}
