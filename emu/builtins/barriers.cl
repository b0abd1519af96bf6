/* Work-group barriers and memory fences. */

__op(barrier) void barrier(cl_mem_fence_flags flags);
__op(fence) void __fence(cl_mem_fence_flags flags, int order, int scope);

/* OpenCL C 1.2 has no scopes, and kernels use these fences to hand data to other groups. */
void mem_fence(cl_mem_fence_flags flags)
{
    __fence(flags, ORDER_ACQ_REL, SCOPE_DEVICE);
}

void read_mem_fence(cl_mem_fence_flags flags)
{
    __fence(flags, ORDER_ACQUIRE, SCOPE_DEVICE);
}

void write_mem_fence(cl_mem_fence_flags flags)
{
    __fence(flags, ORDER_RELEASE, SCOPE_DEVICE);
}

#if __OPENCL_C_VERSION__ >= 200

void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope)
{
    __fence(flags, order, scope);
}

/* A barrier releases on entry and acquires on exit. Within the group that is the barrier
 * operation's own work; a wider scope takes a fence. */
void __fence_beyond_group(cl_mem_fence_flags flags, int order, memory_scope scope)
{
    if (scope == memory_scope_device || scope == memory_scope_all_svm_devices) {
        __fence(flags, order, scope);
    }
}

void work_group_barrier(cl_mem_fence_flags flags)
{
    barrier(flags);
}

void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope)
{
    __fence_beyond_group(flags, ORDER_RELEASE, scope);
    barrier(flags);
    __fence_beyond_group(flags, ORDER_ACQUIRE, scope);
}

#endif
