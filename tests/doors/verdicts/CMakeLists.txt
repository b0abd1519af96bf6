twin_suite(verdict twin_core)
target_sources(test_verdict PRIVATE ${PROJECT_SOURCE_DIR}/tests/unit/api/cli/fixture.c)
add_dependencies(test_verdict cltwin_cli altering_layer)
target_compile_definitions(test_verdict PRIVATE
    TWIN_PROGRAM="$<TARGET_FILE:cltwin_cli>" TWIN_ALTERING_LAYER="$<TARGET_FILE:altering_layer>")
