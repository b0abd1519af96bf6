twin_suite(allowed twin_diffcheck twin_test_support)

# The sanitizers see the same kernels in the suite above, which builds nothing on a driver.
if(NOT CLTWIN_SANITIZE)
    add_test(NAME allowed_on_pocl COMMAND cltwin_cli check --allow-inconclusive
        ${PROJECT_SOURCE_DIR}/tests/corpus/allowed)
    set_tests_properties(allowed_on_pocl PROPERTIES ENVIRONMENT
        "CLTWIN_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/cache")
endif()
