/* What the sanitizers need to know of PoCL, which these tests load into their own process. The
 * sanitizers' runtime looks these functions up by name. */
#include "cltwin.h"

/* NOLINTBEGIN(bugprone-reserved-identifier) */
TWIN_API const char *__asan_default_options(void);
TWIN_API const char *__lsan_default_options(void);
TWIN_API const char *__lsan_default_suppressions(void);

/* LLVM gives a thread a signal stack of its own, which ASan then fails to unmap. */
const char *__asan_default_options(void)
{
    return "use_sigaltstack=0";
}

/* Some tests hold a program to an empty standard error. */
const char *__lsan_default_options(void)
{
    return "print_suppressions=0";
}

/* PoCL never deletes its LLVM passes. Our code is C, and so are the OpenCL objects that it could
 * forget to release, so neither is hidden by this. */
const char *__lsan_default_suppressions(void)
{
    return "leak:operator new\n";
}
/* NOLINTEND(bugprone-reserved-identifier) */
