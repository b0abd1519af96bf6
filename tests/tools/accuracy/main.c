/* Prints the table of docs/accuracy.md, and fails if a built-in is less accurate than promised.
 *
 *     accuracy [RANDOM_INPUTS [SEED]]
 */
#include "tests/tools/accuracy/measure.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void print_cells(double limit, double ulps)
{
    /* Rounded up, so that the table never flatters. */
    printf(" %g |", ceil(ulps * 100) / 100);
    if (isnan(limit)) {
        printf(" none |");
    } else {
        printf(" %g |", limit);
    }
}

static bool keeps_promise(const twin_math_function *function, twin_precision precision,
                          const twin_math_worst *worst)
{
    if (worst->ulps <= twin_math_bound(function, precision)) {
        return true;
    }
    fprintf(stderr, "%s %s of %a, %a, %a, %d gives %a, off by %g ULPs\n",
            twin_formats[precision].name, function->name, worst->input.x, worst->input.y,
            worst->input.z, (int)worst->input.n, worst->result, worst->ulps);
    return false;
}

/* `worst` holds a row of functions for each precision. */
static bool print_table(const twin_math_worst *worst)
{
    bool kept = true;
    puts("| Function | `float` | Limit | `double` | Limit | `half` | Limit |\n"
         "|---|---|---|---|---|---|---|");
    for (size_t f = 0; f < twin_math_function_count; f++) {
        const twin_math_function *function = &twin_math_functions[f];
        printf("| %s |", function->name);
        for (twin_precision p = 0; p < TWIN_PRECISION_COUNT; p++) {
            const twin_math_worst *own = &worst[p * twin_math_function_count + f];
            if (twin_math_offered(function, p)) {
                print_cells(function->limit[p], own->ulps);
                kept = keeps_promise(function, p, own) && kept;
            } else {
                printf(" | |");
            }
        }
        putchar('\n');
    }
    return kept;
}

static bool parse_number(const char *text, uint64_t *out)
{
    char *end;
    *out = strtoull(text, &end, 10);
    return *text >= '0' && *text <= '9' && !*end;
}

int main(int argc, char **argv)
{
    uint64_t count = 100000;
    uint64_t seed = 1;
    if (argc > 3 || (argc > 1 && !parse_number(argv[1], &count)) ||
        (argc > 2 && !parse_number(argv[2], &seed))) {
        fputs("usage: accuracy [RANDOM_INPUTS [SEED]]\n", stderr);
        return 2;
    }
    twin_math_worst *worst = calloc(TWIN_PRECISION_COUNT * twin_math_function_count, sizeof *worst);
    twin_status status = worst ? TWIN_OK : twin_fail_memory();
    for (twin_precision p = 0; p < TWIN_PRECISION_COUNT && status == TWIN_OK; p++) {
        status = twin_math_measure(&worst[p * twin_math_function_count], p, count, seed);
    }
    if (status != TWIN_OK) {
        fprintf(stderr, "accuracy: %s\n", twin_last_error());
    }
    bool passed = status == TWIN_OK && print_table(worst);
    free(worst);
    return passed ? 0 : 1;
}
