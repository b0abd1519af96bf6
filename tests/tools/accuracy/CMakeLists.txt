# Measures the maths built-ins against MPFR: a library for the quick tests, and the long command.
twin_dependency(mpfr mpfr.h libmpfr-dev mpfr)

add_library(twin_accuracy STATIC format.c functions.c measure.c)
target_link_libraries(twin_accuracy PUBLIC twin_test_support twin_dep::mpfr twin_flags m)

add_executable(accuracy main.c)
target_link_libraries(accuracy PRIVATE twin_accuracy)
