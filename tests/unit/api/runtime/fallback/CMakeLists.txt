add_library(failing_layer MODULE layer/failing.c)
target_link_libraries(failing_layer PRIVATE twin_flags twin_dep::opencl_headers)
add_compile_definitions(TWIN_FAILING_LAYER="$<TARGET_FILE:failing_layer>")

twin_suite(fallback twin_runtime)
target_sources(test_fallback PRIVATE ${PROJECT_SOURCE_DIR}/tests/unit/api/runtime/fixture.c ${PROJECT_SOURCE_DIR}/tests/unit/api/runtime/sanitizers.c)
add_dependencies(test_fallback failing_layer cltwin_worker cltwin_cli cltwin_icd)
target_compile_definitions(test_fallback PRIVATE
    TWIN_WORKER_HINT="$<TARGET_FILE:cltwin_worker>" TWIN_PROGRAM="$<TARGET_FILE:cltwin_cli>")

add_executable(fallback_stress tools/stress.c ${PROJECT_SOURCE_DIR}/tests/unit/api/runtime/sanitizers.c)
target_link_libraries(fallback_stress PRIVATE example_pipeline_stages Threads::Threads
    ${CMAKE_DL_LIBS})
add_dependencies(fallback_stress failing_layer)

foreach(tool cost indices large)
    add_executable(fallback_${tool} tools/${tool}.c)
    target_link_libraries(fallback_${tool} PRIVATE twin_runtime)
endforeach()
target_compile_definitions(fallback_cost PRIVATE TWIN_WORKER_HINT="$<TARGET_FILE:cltwin_worker>")
add_dependencies(fallback_cost cltwin_worker)

# The stress runs take a sample here. docs/fallback.md has the commands for the whole of them.
function(fallback_test name)
    add_test(NAME fallback_${name} COMMAND fallback_stress ${name} ${ARGN})
    set_tests_properties(fallback_${name} PROPERTIES ENVIRONMENT
        "CLTWIN_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/cache")
endfunction()
fallback_test(faults)
fallback_test(calls 10)
fallback_test(kills 6)
