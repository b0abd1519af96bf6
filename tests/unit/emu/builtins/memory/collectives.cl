#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// Each kernel logs a row of answers for each work-item, groups and their work-items in linear order.
size_t position(void)
{
    return get_group_id(0) * get_enqueued_local_size(0) * get_local_size(1) + get_local_linear_id();
}

#define FOLDS(group)                                                                               \
    *log++ = group##_reduce_add(x);                                                                \
    *log++ = group##_reduce_min(x * 0.5f);                                                         \
    *log++ = group##_reduce_max((uint)x);                                                          \
    *log++ = group##_scan_inclusive_add(x * 0x1p-30);                                              \
    *log++ = group##_scan_inclusive_max((long)x << 33);                                            \
    *log++ = group##_scan_exclusive_add((float)x);                                                 \
    *log++ = group##_scan_exclusive_min(x);                                                        \
    *log++ = group##_scan_exclusive_max((half)x);                                                  \
    *log++ = group##_all(x + 50);                                                                  \
    *log++ = group##_any(x > 45 ? -2 : 0)

kernel void work_groups(global double *log, global const int *in)
{
    int x = in[position()];
    log += position() * 12;
    FOLDS(work_group);
    *log++ = work_group_broadcast(x, 2);
    *log++ = work_group_broadcast(x * 0.25, 1, 2);
}

kernel void sub_groups(global double *log, global const int *in)
{
    int x = in[position()];
    log += position() * 18;
    FOLDS(sub_group);
    *log++ = sub_group_broadcast(x, get_sub_group_size() - 1);
    *log++ = get_sub_group_size();
    *log++ = get_max_sub_group_size();
    *log++ = get_num_sub_groups();
    *log++ = get_enqueued_num_sub_groups();
    *log++ = get_sub_group_id();
    *log++ = get_sub_group_local_id();

    // Sub-groups need not keep in step with each other.
    for (uint round = 0; round < get_sub_group_id() % 3; round++) {
        x = sub_group_shuffle(x, (get_sub_group_local_id() + 1) % get_sub_group_size());
    }
    *log++ = x;
}

// For whole sub-groups of 8.
kernel void shuffles(global int *log, global uint *blocks, global const uint *in)
{
    int x = get_global_id(0), lane = get_sub_group_local_id();
    log += x * 8;
    int up = sub_group_shuffle_up((short)x, 3), down = sub_group_shuffle_down((float)x, 2);
    *log++ = lane >= 3 ? up : -1;
    *log++ = lane < 6 ? down : -1;
    *log++ = sub_group_shuffle_xor((long)x, 5);
    *log++ = intel_sub_group_shuffle((int2)(x, -x), 7 - lane).y;
    *log++ = intel_sub_group_shuffle_down(x, 100 + x, 3);
    *log++ = intel_sub_group_shuffle_up(100 + x, x, 2);
    *log++ = sub_group_scan_exclusive_max((char)x);

    uint first = 4 * (x - lane);
    uint4 block = intel_sub_group_block_read4(in + first);
    intel_sub_group_block_write2(blocks + first / 2, block.wx);
    sub_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_sub_group);
    *log++ = blocks[first / 2 + (lane ^ 1)];
}

// For whole sub-groups of 8. A shuffle need not be reached by all of them.
kernel void divergent_shuffles(global int *out)
{
    int x = get_global_id(0), lane = get_sub_group_local_id();
    for (int round = 0; round < 2; round++) {
        if (lane < 4) {
            x = 100 + sub_group_shuffle_xor(x, 1);
        }
        x = sub_group_shuffle(x, (lane + 3) % 8);
        if (lane % 2) {
            x = 1000 + sub_group_shuffle_xor(x, 2);
        }
    }
    out[get_global_id(0)] = x;
}
