twin_suite(interpret twin_test_support)

# The tests of the language and of the built-ins that touch memory hold of the interpreter as they
# stand, and take it little time.
foreach(suite language memory_builtins)
    add_test(NAME ${suite}_interpreted COMMAND test_${suite})
    set_tests_properties(${suite}_interpreted PROPERTIES
        FAIL_REGULAR_EXPRESSION "ERROR: LeakSanitizer" ENVIRONMENT CLTWIN_ENGINE=interpreted)
endforeach()
