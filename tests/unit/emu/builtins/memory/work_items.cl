kernel void where(global ulong *out, uint dims)
{
    global ulong *next = out + 35 * get_global_linear_id();
    for (uint dim = 0; dim < dims; dim++) {
        *next++ = get_global_id(dim);
        *next++ = get_global_size(dim);
        *next++ = get_global_offset(dim);
        *next++ = get_local_id(dim);
        *next++ = get_local_size(dim);
        *next++ = get_enqueued_local_size(dim);
        *next++ = get_group_id(dim);
        *next++ = get_num_groups(dim);
    }
    *next++ = get_work_dim();
    *next++ = get_local_linear_id();

    // Each work-item reads what the next one of its group wrote.
    local uint ids[24];
    size_t size = get_local_size(0) * get_local_size(1) * get_local_size(2);
    ids[get_local_linear_id()] = get_local_linear_id();
    mem_fence(CLK_LOCAL_MEM_FENCE);
    work_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, memory_scope_device);
    *next = ids[(get_local_linear_id() + 1) % size];
}
