// Each work-item takes its own slot through every function in turn, and keeps what each returns.
#define WALK(f, p, log)                                                                            \
    *log++ = f##xchg(p, 10);                                                                       \
    *log++ = f##add(p, 5);                                                                         \
    *log++ = f##sub(p, 20);                                                                        \
    *log++ = f##inc(p);                                                                            \
    *log++ = f##dec(p);                                                                            \
    *log++ = f##min(p, 3);                                                                         \
    *log++ = f##max(p, -9);                                                                        \
    *log++ = f##and(p, 0x7e);                                                                      \
    *log++ = f##or(p, 0x103);                                                                      \
    *log++ = f##xor(p, 0x111);                                                                     \
    *log++ = f##cmpxchg(p, 1, 2);                                                                  \
    *log++ = f##cmpxchg(p, *(p), 42);                                                              \
    *log++ = *(p)

kernel void walk(global long *log, global int *ints, global ulong *ulongs)
{
    local uint uints[4];
    local long longs[4];
    size_t i = get_global_id(0);
    log += i * 4 * 13;
    ints[i] = uints[i] = ulongs[i] = longs[i] = 7;
    WALK(atomic_, ints + i, log);
    WALK(atom_, longs + i, log);
    WALK(atomic_, uints + i, log);
    WALK(atom_, ulongs + i, log);
}

kernel void walk_c11(global double *log, global atomic_float *floats, global atomic_long *longs)
{
    local atomic_double doubles[4];
    local atomic_flag flags[4];
    size_t i = get_global_id(0);
    log += i * 22;

    atomic_long *n = longs + i;
    atomic_init(n, 1L << 40);
    *log++ = atomic_fetch_sub(n, (1L << 40) + 6);
    *log++ = atomic_fetch_min_explicit(n, 2, memory_order_relaxed);
    *log++ = atomic_fetch_max_explicit(n, 12, memory_order_acq_rel, memory_scope_work_group);
    *log++ = atomic_fetch_and(n, 6);
    *log++ = atomic_fetch_or(n, 5);
    *log++ = atomic_fetch_xor(n, 3);
    *log++ = atomic_exchange(n, 9);
    *log++ = atomic_load_explicit(n, memory_order_acquire);

    float expected = 0.0f;
    atomic_store(floats + i, -0.0f);
    *log++ = atomic_compare_exchange_strong(floats + i, &expected, 1.5f);
    *log++ = signbit(expected);
    *log++ = atomic_compare_exchange_weak_explicit(floats + i, &expected, 1.5f,
                                                   memory_order_release, memory_order_relaxed);
    *log++ = atomic_fetch_add(floats + i, 0.25f);
    *log++ = atomic_fetch_min(floats + i, -3.0f);
    *log++ = atomic_xchg((global float *)floats + i, 8.0f);
    *log++ = atomic_load(floats + i);

    atomic_store_explicit(doubles + i, 1.0, memory_order_release, memory_scope_work_group);
    atomic_work_item_fence(CLK_LOCAL_MEM_FENCE, memory_order_seq_cst, memory_scope_work_group);
    *log++ = atomic_fetch_sub(doubles + i, 0x1p-40);
    *log++ = atomic_fetch_max(doubles + i, 2.5);
    *log++ = atomic_exchange(doubles + i, -1.0);
    *log++ = atomic_load(doubles + i);

    atomic_flag_clear(flags + i);
    *log++ = atomic_flag_test_and_set(flags + i);
    *log++ = atomic_flag_test_and_set_explicit(flags + i, memory_order_acquire);
    atomic_flag_clear_explicit(flags + i, memory_order_release, memory_scope_work_group);
    *log++ = atomic_flag_test_and_set(flags + i);
}

// Every work-item of every group updates the same few words.
kernel void contend(global uint *tickets, global uint *next, global long *wide,
                    global atomic_float *halves, global atomic_uint *squares)
{
    local uint in_group;
    uint id = get_global_id(0);
    if (get_local_id(0) == 0) {
        in_group = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    tickets[atomic_inc(next)] += 1;
    atomic_add(&in_group, id);
    atomic_fetch_add_explicit(halves, 0.5f, memory_order_relaxed);
    uint seen = atomic_load(squares);
    while (!atomic_compare_exchange_weak(squares, &seen, seen + id * id)) {
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        atom_add(wide, (long)in_group << 20);
    }
}
