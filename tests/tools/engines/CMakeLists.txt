add_executable(cltwin-engines main.c)
target_link_libraries(cltwin-engines PRIVATE twin_test_support twin_diffcheck)
set_target_properties(cltwin-engines PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
