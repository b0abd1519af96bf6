# Each folder below this one with a CMakeLists.txt is a suite or a tool of the tests.
find_library(TWIN_criterion_LIBRARY criterion)
find_path(TWIN_criterion_INCLUDE criterion/criterion.h)
if(NOT TWIN_criterion_LIBRARY OR NOT TWIN_criterion_INCLUDE)
    message(STATUS "Criterion is missing, so the tests are left out (scripts/setup installs it)")
    return()
endif()

include_directories(SYSTEM ${TWIN_criterion_INCLUDE})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin)

# For the standalone programs, which load the twin's driver.
if(CLTWIN_SANITIZE)
    set(sanitize_flag -fsanitize=${CLTWIN_SANITIZE})
    set(is_sanitized 1)
else()
    set(sanitize_flag -fno-sanitize=all)
    set(is_sanitized 0)
endif()

# twin_suite(NAME LIBRARY...) builds this folder's .c files as the Criterion program test_NAME.
function(twin_suite name)
    file(GLOB sources CONFIGURE_DEPENDS *.c)
    add_executable(test_${name} ${sources})
    target_link_libraries(test_${name} PRIVATE ${TWIN_criterion_LIBRARY} twin_flags twin_only_pocl ${ARGN})
    target_compile_definitions(test_${name} PRIVATE
        TWIN_SOURCE_DIR="${PROJECT_SOURCE_DIR}" TWIN_BINARY_DIR="${PROJECT_BINARY_DIR}"
        TWIN_C_COMPILER="${CMAKE_C_COMPILER}" TWIN_SANITIZE_FLAG="${sanitize_flag}"
        TWIN_SANITIZED=${is_sanitized})
    add_test(NAME ${name} COMMAND test_${name})
    # A leak is found after its test has passed, so Criterion's exit status does not show it.
    set_tests_properties(${name} PROPERTIES
        FAIL_REGULAR_EXPRESSION "ERROR: LeakSanitizer"
        ENVIRONMENT "CLTWIN_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/cache")
endfunction()

file(GLOB_RECURSE lists CONFIGURE_DEPENDS */CMakeLists.txt)
list(REMOVE_ITEM lists ${CMAKE_CURRENT_LIST_FILE})
list(FILTER lists EXCLUDE REGEX "/embed/(cases|project)/") # the embed suite adds these itself
foreach(list IN LISTS lists)
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
endforeach()
