/* Asking which address space a generic pointer is in. */

#if HAS_GENERIC_SPACE

/* As twin_space numbers them. */
#define SPACE_PRIVATE 0
#define SPACE_GLOBAL 1
#define SPACE_LOCAL 3

__op(space_of) int __space_of(const volatile __generic void *p);

#define DEFINE_TO_SPACE(name, A, number)                                                           \
    A void *name(const volatile __generic void *p)                                                 \
    {                                                                                              \
        return __space_of(p) == number ? (A void *)p : (A void *)0;                                \
    }

DEFINE_TO_SPACE(to_global, __global, SPACE_GLOBAL)
DEFINE_TO_SPACE(to_local, __local, SPACE_LOCAL)
DEFINE_TO_SPACE(to_private, __private, SPACE_PRIVATE)

DECLARE_IMPLEMENTATION_DEFINED_IF(__private_fence, uint,
                                  "get_fence may give any valid flags for a private pointer")

cl_mem_fence_flags get_fence(const volatile __generic void *p)
{
    int space = __space_of(p);
    uint flags = space == SPACE_LOCAL ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
    /* A CPU device may keep local memory in global memory, and say so. */
    return __private_fence(__either(flags, (uint)CLK_GLOBAL_MEM_FENCE), space == SPACE_PRIVATE);
}

#endif
