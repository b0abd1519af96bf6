twin_suite(api cltwin::cltwin)
add_dependencies(test_api cltwin_icd)

function(example_test name output)
    if(TARGET example_${name})
        add_test(NAME example_${name} COMMAND example_${name})
        set_tests_properties(example_${name} PROPERTIES PASS_REGULAR_EXPRESSION "^${output}\n$"
            ENVIRONMENT "CLTWIN_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/cache")
    endif()
endfunction()
example_test(first "match: 2.5 5 7.5 10")
example_test(hand_written "match: 30 10 20")

add_test(NAME runtime_is_acyclic
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/acyclic.sh $<TARGET_FILE:twin_runtime>)
