twin_suite(core twin_core)
target_compile_definitions(test_core PRIVATE TWIN_OPENMP_LIBRARY="${TWIN_OPENMP_LIBRARY}")
