/* Each file here has one kernel, whose work-items all make the same checks. */

/* `zero` comes from memory, so what it is added to is computed at run time, in every lane. */
#define BEGIN                                                                                      \
    kernel void test(global int *report, global const int *zeros)                                  \
    {                                                                                              \
        const int id = get_global_id(0);                                                           \
        int zero = zeros[id];                                                                      \
        int failed = -1;
#define END                                                                                        \
    report[id] = failed;                                                                           \
    }

/* The report is the line of the last check that failed, or -1. */
#define CHECK(...) failed = (__VA_ARGS__) ? failed : __LINE__

#define I(x) ((x) + zero)
#define F(x) as_float(as_int((float)(x)) + zero)
#define D(x) as_double(as_long((double)(x)) + zero)
#define SAME2(v, a, b) ((v).x == (a) && (v).y == (b))
#define SAME3(v, a, b, c) (SAME2(v, a, b) && (v).z == (c))
#define SAME4(v, a, b, c, d) (SAME3(v, a, b, c) && (v).w == (d))
