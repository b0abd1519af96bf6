# A sanitized library links only into a sanitized program.
if(CLTWIN_INSTALL AND NOT CLTWIN_SANITIZE)
    add_test(NAME package COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/installed.sh ${PROJECT_BINARY_DIR})
    set_tests_properties(package PROPERTIES ENVIRONMENT
        "CC=${CMAKE_C_COMPILER};CLTWIN_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/cache")
endif()
