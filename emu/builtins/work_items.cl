/* Work-item functions: where a work-item stands in its range. */

__op(work_dim) uint get_work_dim(void);
__op(global_size) size_t get_global_size(uint dim);
__op(global_id) size_t get_global_id(uint dim);
__op(global_offset) size_t get_global_offset(uint dim);
__op(local_size) size_t get_local_size(uint dim);
__op(local_id) size_t get_local_id(uint dim);
__op(num_groups) size_t get_num_groups(uint dim);
__op(group_id) size_t get_group_id(uint dim);

__op(enqueued_local_size) size_t __enqueued_local_size(uint dim);
__op(local_linear_id) uint __local_linear_id(void);

/* The work-items of this group, which may be fewer than were enqueued. */
uint __work_group_size(void)
{
    return (uint)get_local_size(0) * (uint)get_local_size(1) * (uint)get_local_size(2);
}

#if __OPENCL_C_VERSION__ >= 200

__op(enqueued_local_size) size_t get_enqueued_local_size(uint dim);

size_t get_local_linear_id(void)
{
    return __local_linear_id();
}

size_t get_global_linear_id(void)
{
    size_t x = get_global_id(0) - get_global_offset(0);
    size_t y = get_global_id(1) - get_global_offset(1);
    size_t z = get_global_id(2) - get_global_offset(2);
    return (z * get_global_size(1) + y) * get_global_size(0) + x;
}

#endif
