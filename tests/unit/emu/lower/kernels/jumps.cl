/* Control flow that has no structure. */
#include "check.h"

int duff(int count)
{
    int done = 0;
    int rounds = (count + 3) / 4;
    switch (count % 4) {
    case 0:
        do {
            done++;
        case 3:
            done++;
        case 2:
            done++;
        case 1:
            done++;
        } while (--rounds > 0);
    }
    return done;
}

int into_loop(int n)
{
    int trail = 0;
    if (n & 1) {
        goto inside;
    }
    while (n > 0) {
        trail = trail * 10 + 1;
        n--;
    inside:
        trail = trail * 10 + 2;
        n--;
    }
    return trail;
}

int between_cases(int n)
{
    switch (n) {
    case 0:
    again:
        n += 10;
    default:
        n += 100;
        break;
    case 1:
        goto again;
    }
    return n;
}

int2 pair(int n)
{
    return (int2)(n, -n);
}

BEGIN
    const int trails[] = {0, 2, 12, 212, 1212};
    CHECK(duff(id + 1) == id + 1 && into_loop(id % 5) == trails[id % 5]);
    CHECK(between_cases(id) == id + (id < 2 ? 110 : 100));

    /* A value and a barrier on either side of a label. */
    local int turns[64];
    int n = 0;
    int2 sum = pair(id) + ({ up: if (++n < id) goto up; n; });
    CHECK(SAME2(sum, id + max(id, 1), id ? 0 : 1));
    int lid = get_local_id(0), size = get_local_size(0), held = lid;
    n = 0;
pass:
    turns[lid] = held;
    barrier(CLK_LOCAL_MEM_FENCE);
    held = turns[(lid + 1) % size];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (++n < 3) {
        goto pass;
    }
    CHECK(held == (lid + 3) % size);

    /* An operand that waits while a statement expression loops round a barrier. */
    n = 0;
    CHECK(7 * id + ({ wait: barrier(CLK_LOCAL_MEM_FENCE); if (++n < 3) goto wait; n; }) == 7 * id + 3);
END
