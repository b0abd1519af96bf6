/* The facts of OpenCL C's scalar types and address spaces. */
#include "core/type.h"

const twin_scalar_info twin_scalars[TWIN_SCALAR_COUNT] = {
    [TWIN_SCALAR_BOOL] = {"bool", 1, false, false},
    [TWIN_SCALAR_CHAR] = {"char", 1, false, true},
    [TWIN_SCALAR_UCHAR] = {"uchar", 1, false, false},
    [TWIN_SCALAR_SHORT] = {"short", 2, false, true},
    [TWIN_SCALAR_USHORT] = {"ushort", 2, false, false},
    [TWIN_SCALAR_INT] = {"int", 4, false, true},
    [TWIN_SCALAR_UINT] = {"uint", 4, false, false},
    [TWIN_SCALAR_LONG] = {"long", 8, false, true},
    [TWIN_SCALAR_ULONG] = {"ulong", 8, false, false},
    [TWIN_SCALAR_HALF] = {"half", 2, true, true},
    [TWIN_SCALAR_FLOAT] = {"float", 4, true, true},
    [TWIN_SCALAR_DOUBLE] = {"double", 8, true, true},
};

const char *twin_space_name(twin_space space)
{
    static const char *const names[] = {"private", "global", "constant", "local", "generic"};
    return names[space];
}
