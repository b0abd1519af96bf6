#include "check.h"

/* What the work-item `by` places further on holds. */
int from_neighbour(local int *slots, int value, int by)
{
    int lid = get_local_id(0);
    slots[lid] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    value = slots[(lid + by) % get_local_size(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    return value;
}

kernel void mark(global int *marks, int value)
{
    marks[get_global_id(0)] = value;
}

BEGIN
    local int slots[64];
    local int counter;
    int lid = get_local_id(0), size = get_local_size(0), group = get_group_id(0);

    /* Private values of every kind live across barriers, also in the middle of an expression. */
    int kept[3] = {id, id + 1, id + 2};
    int *into = &kept[id % 3];
    float4 vector = (float4)(id);
    CHECK(lid * 1000 + from_neighbour(slots, lid, 1) + from_neighbour(slots, 50 * lid, 2) ==
          lid * 1000 + (lid + 1) % size + 50 * ((lid + 2) % size));
    CHECK(*into == id + id % 3 && vector.w == id);

    /* A running sum. */
    slots[lid] = lid + 1;
    for (int reach = 1; reach < size; reach *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int before = lid >= reach ? slots[lid - reach] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        slots[lid] += before;
    }
    CHECK(slots[lid] == (lid + 1) * (lid + 2) / 2);
    barrier(CLK_LOCAL_MEM_FENCE);

    /* Conditions that a whole group agrees on, though they come from each work-item's memory. */
    int got = -1;
    if (I(group) & 1) {
        got = from_neighbour(slots, lid, 3);
    } else {
        for (int turn = 0;; turn++) {
            if (turn == I(1)) {
                continue;
            }
            got = from_neighbour(slots, turn ? got : lid, 1);
            if (turn == I(3)) {
                break;
            }
        }
    }
    CHECK(got == (lid + 3) % size);

    if (lid == 0) {
        counter = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&counter, lid);
    mark(report, id);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    CHECK(counter == size * (size - 1) / 2 && report[group * size + size - 1 - lid] == id + size - 1 - 2 * lid);
    barrier(CLK_GLOBAL_MEM_FENCE);
END
