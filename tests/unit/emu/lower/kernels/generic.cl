/* Built with -cl-std=CL2.0. */
#include "check.h"

global int per_item[64];
global int start = 40;
global int *global cursor = &start;

int space_of(int *p)
{
    return (to_global(p) != 0) + 2 * (to_local(p) != 0) + 4 * (to_private(p) != 0);
}

int next(int *p)
{
    static global int step = 2;
    return *p += step;
}

BEGIN
    local int shared[64];
    int own = I(1);
    int *places[] = {&per_item[id], &shared[get_local_id(0)], &own};
    int *p = places[id % 3];
    *p = *cursor;
    CHECK(next(p) == 42 && space_of(p) == 1 << id % 3 && space_of(&own) == 4);
    CHECK(own == (id % 3 == 2 ? 42 : 1) && per_item[id] == (id % 3 ? 0 : 42));
END
