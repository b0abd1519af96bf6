/* The instruction sets that twins are compiled for, and the compiler's flags. */
#include "emu/run/isa.h"

#include "core/os/machine.h"
#include "emu/emit/support/isa.h"

#include <string.h>

/* Past this much C, the compiler's second level of optimisation takes far longer than it saves. */
enum {
    LARGE_TWIN_BYTES = 600 * 1024
};

#define AVX2_FEATURES "avx2,fma,bmi,bmi2"
#define AVX2_MACROS "__AVX__ __AVX2__ __FMA__"

/* Numbered as tw_isa_best() has them. */
static const twin_isa x86_64[] = {
    {"baseline", "-march=x86-64", 4, .fuses = false},
    {"avx2", "-march=haswell", 8, true, "y", AVX2_FEATURES, AVX2_MACROS},
    {"avx512", "-march=skylake-avx512", 16, true, "z",
     AVX2_FEATURES ",avx512f,avx512dq,avx512bw,avx512vl,avx512cd",
     AVX2_MACROS " __AVX512F__ __AVX512DQ__ __AVX512BW__ __AVX512VL__ __AVX512CD__"},
};
static const twin_isa aarch64[] = {{"baseline", "-march=armv8-a", 4, .fuses = true}};

#ifdef __x86_64__
static const twin_isa *const isas = x86_64;

static size_t best_isa(void)
{
    return tw_isa_best();
}
#else
static const twin_isa *const isas = aarch64;

static size_t best_isa(void)
{
    return 0;
}
#endif

twin_status twin_isa_choose(const twin_isa **out)
{
    const char *wanted = twin_environment_get("CLTWIN_ISA");
    size_t best = best_isa();
    *out = &isas[best];
    if (!wanted) {
        return TWIN_OK;
    }
    for (size_t i = 0; i <= best; i++) {
        if (strcmp(isas[i].name, wanted) == 0) {
            *out = &isas[i];
            return TWIN_OK;
        }
    }
    return twin_fail(TWIN_ERR_ARGUMENT,
                     "CLTWIN_ISA is \"%s\": it takes baseline, avx2 or avx512, and this "
                     "processor goes up to %s",
                     wanted, isas[best].name);
}

const twin_isa *twin_isa_list(const char *machine, size_t *count)
{
    bool is_x86 = strcmp(machine, "x86_64") == 0;
    *count = is_x86 ? TWIN_COUNT(x86_64) : TWIN_COUNT(aarch64);
    return is_x86 ? x86_64 : strcmp(machine, "aarch64") == 0 ? aarch64 : NULL;
}

twin_compiler_flags twin_isa_flags(const twin_isa *isa, size_t length)
{
    /* GCC 12's vectoriser drops the rounding from a pair of `(double)(float)x`. */
    return (twin_compiler_flags){
        {length > LARGE_TWIN_BYTES ? "-O1" : "-O2", isa->flag, "-mtune=generic", "-std=gnu11", "-w",
         "-fwrapv", "-fno-strict-aliasing", "-ffp-contract=off", "-fno-tree-vectorize",
         "-fno-math-errno", "-fno-trapping-math", "-fno-delete-null-pointer-checks",
         "-fno-stack-protector", "-fno-plt", NULL}};
}
