// Keeps the eight best group maxima in a sorted table, updated by each group's leader under a lock.
#define PLACES 8
void acquire(volatile global int *m)
{
    while (atomic_xchg(m, 1))
        ;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
}

void release(volatile global int *m)
{
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_xchg(m, 0);
}

kernel void locked_leaderboard(global const int *score, volatile global int *mutex, volatile global int *board,
                               volatile global int *holder, global int *entered)
{
    local int top;
    if (get_local_id(0) == 0)
        top = -1;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_max(&top, score[get_global_id(0)]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) != 0)
        return;
    int mine = top;
    int who = get_group_id(0);
    int placed = 0;
    acquire(mutex);
    for (int p = 0; p < PLACES; p++) {
        if (mine > atomic_or(&board[p], 0)) {
            mine = atomic_xchg(&board[p], mine);
            who = atomic_xchg(&holder[p], who);
            placed = 1;
        }
    }
    release(mutex);
    entered[get_group_id(0)] = placed;
}
