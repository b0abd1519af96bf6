# cltwin_add_tests(FOLDER [PREFIX text] [OPTIONS word...] [PROPERTIES name value...])
#
# Registers each case file in FOLDER as the CTest test PREFIXname, which runs `cltwin check OPTIONS`
# on it. PREFIX is "cltwin." by default. A case of which nothing could be compared is skipped,
# and one that is inconclusive fails unless OPTIONS has --allow-inconclusive.
include_guard(GLOBAL)
cmake_policy(PUSH)
cmake_policy(VERSION 3.20)

function(cltwin_add_tests folder)
    cmake_parse_arguments(PARSE_ARGV 1 given "" PREFIX "OPTIONS;PROPERTIES")
    if(DEFINED given_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "cltwin_add_tests does not know: ${given_UNPARSED_ARGUMENTS}")
    endif()
    if(NOT DEFINED given_PREFIX)
        set(given_PREFIX cltwin.)
    endif()
    get_filename_component(folder "${folder}" ABSOLUTE)
    file(GLOB cases CONFIGURE_DEPENDS "${folder}/*.json")
    if(NOT cases)
        message(FATAL_ERROR "cltwin_add_tests: ${folder} holds no case file (*.json)")
    endif()
    foreach(case IN LISTS cases)
        get_filename_component(name "${case}" NAME_WLE)
        add_test(NAME "${given_PREFIX}${name}" COMMAND cltwin::cli check ${given_OPTIONS} "${case}")
        set_tests_properties("${given_PREFIX}${name}" PROPERTIES
            SKIP_RETURN_CODE 3 LABELS cltwin ${given_PROPERTIES})
    endforeach()
endfunction()

cmake_policy(POP)
