twin_suite(vm twin_test_support twin_diffcheck OpenMP::OpenMP_C)
target_sources(test_vm PRIVATE ../sanitize/trial.c)
