// Each group's leader takes a spin lock and merges its sum and maximum into a summary, logging its turn.
#define LOAD(p) atomic_add((p), 0)
#define STORE(p, v) atomic_xchg((p), (v))
enum { TURNS, SUM, PEAK };
void acquire(volatile __global int *m) {
    while (atomic_cmpxchg(m, 0, 1) != 0)
        ;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
}
void release(volatile __global int *m) {
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_xchg(m, 0);
}
__kernel void lock_merge(volatile __global int *lock, volatile __global int *summary, __global int *order, __global const int *data) {
    __local int vals[64];
    vals[get_local_id(0)] = data[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        int sum = 0;
        int peak = INT_MIN;
        for (int i = 0; i < 64; i++) {
            sum += vals[i];
            peak = max(peak, vals[i]);
        }
        acquire(lock);
        int turn = LOAD(&summary[TURNS]);
        STORE(&summary[TURNS], turn + 1);
        STORE(&summary[SUM], LOAD(&summary[SUM]) + sum);
        int known = LOAD(&summary[PEAK]);
        STORE(&summary[PEAK], max(known, peak));
        release(lock);
        order[get_group_id(0)] = turn;
    }
}
