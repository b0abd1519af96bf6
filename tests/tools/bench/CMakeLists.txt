file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(cltwin-bench ${sources})
target_link_libraries(cltwin-bench PRIVATE twin_diffcheck OpenMP::OpenMP_C)
target_compile_definitions(cltwin-bench PRIVATE
    TWIN_BENCH_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}"
    TWIN_BENCH_DRIVER="${PROJECT_BINARY_DIR}/cltwin.icd")
set_target_properties(cltwin-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(cltwin-bench cltwin_icd)
