twin_suite(inspect twin_test_support twin_diffcheck OpenMP::OpenMP_C)
