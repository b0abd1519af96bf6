add_library(altering_layer MODULE layer/alter.c)
target_link_libraries(altering_layer PRIVATE twin_flags twin_dep::opencl_headers)

twin_suite(cli twin_core)
add_dependencies(test_cli cltwin_cli cltwin_icd altering_layer)
target_compile_definitions(test_cli PRIVATE
    TWIN_PROGRAM="$<TARGET_FILE:cltwin_cli>" TWIN_ALTERING_LAYER="$<TARGET_FILE:altering_layer>")

# The benchmark cases at full size take too long for every run of the tests.
add_custom_target(check_bench
    COMMAND ${CMAKE_COMMAND} -E env CLTWIN_LONG_TESTS=1 $<TARGET_FILE:test_cli> -j1 --filter "bench/*"
    DEPENDS test_cli USES_TERMINAL VERBATIM)
