file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(cltwin-bench ${sources})
target_link_libraries(cltwin-bench PRIVATE twin_diffcheck)
target_compile_definitions(cltwin-bench PRIVATE
    TWIN_BENCH_CASES="${CMAKE_CURRENT_SOURCE_DIR}/cases")
set_target_properties(cltwin-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
