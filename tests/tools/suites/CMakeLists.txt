# A quick sample of the outside suites. scripts/suites runs all of them.
if(NOT CLTWIN_SANITIZE) # a sanitized driver cannot be loaded into a program that is not
    add_test(NAME suites_sample COMMAND ${PROJECT_SOURCE_DIR}/scripts/suites
        --build ${PROJECT_BINARY_DIR} --no-install --sample 12 clinfo piglit-api piglit-programs)
    set_tests_properties(suites_sample PROPERTIES
        SKIP_RETURN_CODE 77 ENVIRONMENT "CLTWIN_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/cache")
endif()
