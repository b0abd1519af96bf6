/* Functions that a target may have and the twin cannot run. Naming them here keeps a program that
 * calls them valid, so that only the kernels that reach a call are refused. */

#if HAS_FEATURE(__opencl_c_pipes)

#define DECLARE_PIPE_RESERVATIONS(prefix)                                                          \
    __unsupported("pipes") reserve_id_t prefix##reserve_read_pipe(void);                           \
    __unsupported("pipes") reserve_id_t prefix##reserve_write_pipe(void);                          \
    __unsupported("pipes") void prefix##commit_read_pipe(void);                                    \
    __unsupported("pipes") void prefix##commit_write_pipe(void);

DECLARE_PIPE_RESERVATIONS()
DECLARE_PIPE_RESERVATIONS(work_group_)
DECLARE_PIPE_RESERVATIONS(sub_group_)
__unsupported("pipes") int read_pipe(void);
__unsupported("pipes") int write_pipe(void);
__unsupported("pipes") bool is_valid_reserve_id(void);
__unsupported("pipes") uint get_pipe_num_packets(void);
__unsupported("pipes") uint get_pipe_max_packets(void);

#endif

#if HAS_FEATURE(__opencl_c_device_enqueue)

#define ENQUEUE __unsupported("device-side enqueue")

ENQUEUE int enqueue_kernel(void);
ENQUEUE int enqueue_marker(void);
ENQUEUE queue_t get_default_queue(void);
ENQUEUE ndrange_t ndrange_1D(void);
ENQUEUE ndrange_t ndrange_2D(void);
ENQUEUE ndrange_t ndrange_3D(void);
ENQUEUE uint get_kernel_work_group_size(void);
ENQUEUE uint get_kernel_preferred_work_group_size_multiple(void);
ENQUEUE uint get_kernel_sub_group_count_for_ndrange(void);
ENQUEUE uint get_kernel_max_sub_group_size_for_ndrange(void);
ENQUEUE clk_event_t create_user_event(void);
ENQUEUE bool is_valid_event(void);
ENQUEUE void retain_event(void);
ENQUEUE void release_event(void);
ENQUEUE void set_user_event_status(void);
ENQUEUE void capture_event_profiling_info(void);

#endif

#ifdef cl_khr_subgroup_non_uniform_vote

#define VOTE __unsupported("cl_khr_subgroup_non_uniform_vote")

VOTE int sub_group_elect(void);
VOTE int sub_group_non_uniform_all(void);
VOTE int sub_group_non_uniform_any(void);
VOTE int sub_group_non_uniform_all_equal(void);

#endif

#ifdef cl_khr_subgroup_ballot

#define BALLOT __unsupported("cl_khr_subgroup_ballot")

BALLOT int sub_group_non_uniform_broadcast(void);
BALLOT int sub_group_broadcast_first(void);
BALLOT uint4 sub_group_ballot(void);
BALLOT int sub_group_inverse_ballot(void);
BALLOT int sub_group_ballot_bit_extract(void);
BALLOT uint sub_group_ballot_bit_count(void);
BALLOT uint sub_group_ballot_inclusive_scan(void);
BALLOT uint sub_group_ballot_exclusive_scan(void);
BALLOT uint sub_group_ballot_find_lsb(void);
BALLOT uint sub_group_ballot_find_msb(void);
BALLOT uint4 get_sub_group_eq_mask(void);
BALLOT uint4 get_sub_group_ge_mask(void);
BALLOT uint4 get_sub_group_gt_mask(void);
BALLOT uint4 get_sub_group_le_mask(void);
BALLOT uint4 get_sub_group_lt_mask(void);

#endif

/* They return their argument's type, which is a scalar: int stands wherever any scalar can. */
#define DECLARE_UNSUPPORTED_FOLDS(prefix, extension)                                               \
    __unsupported(extension) int prefix##_add(void);                                               \
    __unsupported(extension) int prefix##_mul(void);                                               \
    __unsupported(extension) int prefix##_min(void);                                               \
    __unsupported(extension) int prefix##_max(void);                                               \
    __unsupported(extension) int prefix##_and(void);                                               \
    __unsupported(extension) int prefix##_or(void);                                                \
    __unsupported(extension) int prefix##_xor(void);                                               \
    __unsupported(extension) int prefix##_logical_and(void);                                       \
    __unsupported(extension) int prefix##_logical_or(void);                                        \
    __unsupported(extension) int prefix##_logical_xor(void);

#ifdef cl_khr_subgroup_non_uniform_arithmetic
#define ARITHMETIC "cl_khr_subgroup_non_uniform_arithmetic"
DECLARE_UNSUPPORTED_FOLDS(sub_group_non_uniform_reduce, ARITHMETIC)
DECLARE_UNSUPPORTED_FOLDS(sub_group_non_uniform_scan_inclusive, ARITHMETIC)
DECLARE_UNSUPPORTED_FOLDS(sub_group_non_uniform_scan_exclusive, ARITHMETIC)
#endif

#ifdef cl_khr_subgroup_clustered_reduce
DECLARE_UNSUPPORTED_FOLDS(sub_group_clustered_reduce, "cl_khr_subgroup_clustered_reduce")
#endif
