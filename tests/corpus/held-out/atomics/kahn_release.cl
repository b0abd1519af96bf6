// Task-graph scheduling: finished tasks signal successors, which are queued on their fourth signal.
#define FANOUT 3
__kernel void kahn_release(__global const int *succ, __global const int *finish, __global int *pending,
                           __global int *start, __global int *ready, __global int *n_ready)
{
    const int task = get_global_id(0);
    for (int e = 0; e < FANOUT; ++e) {
        const int s = succ[task * FANOUT + e];
        atomic_max(&start[s], finish[task]);
        if (atomic_dec(&pending[s]) == 1) {
            const int slot = atomic_inc(n_ready);
            ready[slot] = s;
        }
    }
}
