# The suites of each door run under the sanitizers. This one would add minutes, and PoCL's leaks.
if(CLTWIN_SANITIZE)
    return()
endif()

# A case through the C library. layer_replay is the same through the OpenCL API.
add_executable(doors_library hosts/library.c ${PROJECT_SOURCE_DIR}/tests/tools/bench/subject.c
    ${PROJECT_SOURCE_DIR}/tests/tools/bench/machine.c
    ${PROJECT_SOURCE_DIR}/tests/unit/api/runtime/sanitizers.c)
target_link_libraries(doors_library PRIVATE twin_runtime OpenMP::OpenMP_C)
add_dependencies(doors_library cltwin_worker)

twin_suite(doors twin_core)
target_sources(test_doors PRIVATE ${PROJECT_SOURCE_DIR}/tests/unit/api/cli/fixture.c)
add_dependencies(test_doors cltwin_cli altering_layer doors_library layer_replay)
target_compile_definitions(test_doors PRIVATE
    TWIN_PROGRAM="$<TARGET_FILE:cltwin_cli>" TWIN_ALTERING_LAYER="$<TARGET_FILE:altering_layer>"
    TWIN_LIBRARY_HOST="$<TARGET_FILE:doors_library>" TWIN_OPENCL_HOST="$<TARGET_FILE:layer_replay>")
target_compile_definitions(doors_library PRIVATE TWIN_WORKER_HINT="$<TARGET_FILE:cltwin_worker>")
