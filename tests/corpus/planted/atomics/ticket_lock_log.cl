// Each group's leader takes a ticket lock, applies the group's amounts to a balance and writes a ledger line.
typedef struct {
    int group;
    int before;
    int after;
} Entry;
__kernel void ticket_lock_log(volatile __global uint *next_ticket, volatile __global uint *serving, volatile __global int *balance,
                              __global Entry *ledger, __global const int *amounts) {
    __local int change;
    if (get_local_id(0) == 0)
        change = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&change, amounts[get_global_id(0)]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) != 0)
        return;
    uint mine = atomic_inc(next_ticket);
    while (atomic_or(serving, 0u) != mine) {
    }
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    Entry e;
    e.group = get_group_id(0);
    e.before = atomic_or(balance, 0);
    e.after = e.before + change;
    atomic_xchg(balance, e.after);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_inc(serving);
    ledger[mine] = e;
}
