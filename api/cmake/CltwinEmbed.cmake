# cltwin_embed(TARGET NAME name SOURCES file.cl...
#              [DEFINES NAME=VALUE...] [INCLUDE_DIRECTORIES folder...] [OPTIONS text...]
#              [VARIANTS text...] [INDEX_BITS 32|64...] [PROFILES name|file...]
#              [LOCAL_SIZES [kernel=]16x16...] [COMPILER_FLAGS flag...])
#
# Puts a program's source and twins into TARGET as `const twin_embedded name`, which "name.h"
# declares. docs/embedding.md describes the arguments.
include_guard(GLOBAL)
cmake_policy(PUSH)
cmake_policy(VERSION 3.20)

set(CLTWIN_HOST_PROGRAM "" CACHE FILEPATH
    "A cltwin of the same release that runs on the build machine, for cross-compiling")

# Appends FLAG=VALUE to `arguments` for each value in the list VALUES, as one word whatever it holds.
function(_cltwin_embed_add flag values)
    foreach(value IN LISTS ${values})
        string(REPLACE ";" "$<SEMICOLON>" value "${value}")
        list(APPEND arguments "${flag}${value}")
    endforeach()
    set(arguments "${arguments}" PARENT_SCOPE)
endfunction()

function(_cltwin_embed_absolute paths)
    set(absolute "")
    foreach(path IN LISTS ${paths})
        if(NOT path MATCHES "^\\$<")
            get_filename_component(path "${path}" ABSOLUTE)
        endif()
        list(APPEND absolute "${path}")
    endforeach()
    set(${paths} "${absolute}" PARENT_SCOPE)
endfunction()

# The project's compiler, of which a C++ one will do. Of the project's flags it gets only those
# that choose the machine, or that every object of a program must share.
function(_cltwin_embed_add_compiler)
    get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
    if(C IN_LIST languages AND CMAKE_C_COMPILER)
        set(language C)
    elseif(CXX IN_LIST languages AND CMAKE_CXX_COMPILER)
        set(language CXX)
    else()
        message(FATAL_ERROR "cltwin_embed needs a project with the language C or CXX")
    endif()
    separate_arguments(flags UNIX_COMMAND "${CMAKE_${language}_COMPILER_ARG1}")
    if(CMAKE_${language}_COMPILER_TARGET AND CMAKE_${language}_COMPILE_OPTIONS_TARGET)
        list(APPEND flags "--target=${CMAKE_${language}_COMPILER_TARGET}")
    endif()
    separate_arguments(shared UNIX_COMMAND "${CMAKE_${language}_FLAGS}")
    list(FILTER shared INCLUDE REGEX
        "^(--target=|--gcc-toolchain=|-B.|-fcf-protection|-mbranch-protection=)")
    list(APPEND flags ${shared})
    list(APPEND arguments "--cc=${CMAKE_${language}_COMPILER}")
    _cltwin_embed_add(--cc-flag= flags)
    set(arguments "${arguments}" PARENT_SCOPE)
endfunction()

function(_cltwin_embed_find_program out)
    if(CLTWIN_HOST_PROGRAM)
        set(${out} "${CLTWIN_HOST_PROGRAM}" PARENT_SCOPE)
    elseif(CMAKE_CROSSCOMPILING)
        message(FATAL_ERROR "cltwin_embed needs a cltwin that runs on this machine: "
            "name one with -DCLTWIN_HOST_PROGRAM=PATH")
    else()
        set(${out} cltwin::cli PARENT_SCOPE)
    endif()
endfunction()

# Twins call SLEEF. The properties suit either form of target_link_libraries() in the project.
function(_cltwin_embed_link target)
    find_library(TWIN_sleef_LIBRARY sleef REQUIRED)
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES "${TWIN_sleef_LIBRARY}" m)
    get_target_property(type ${target} TYPE)
    if(type STREQUAL "STATIC_LIBRARY")
        set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES
            "$<LINK_ONLY:${TWIN_sleef_LIBRARY}>" "$<LINK_ONLY:m>")
    endif()
endfunction()

function(cltwin_embed target)
    set(lists SOURCES DEFINES INCLUDE_DIRECTORIES OPTIONS VARIANTS INDEX_BITS PROFILES LOCAL_SIZES
        COMPILER_FLAGS)
    cmake_parse_arguments(PARSE_ARGV 1 given "" NAME "${lists}")
    if(DEFINED given_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "cltwin_embed does not know: ${given_UNPARSED_ARGUMENTS}")
    endif()
    if(NOT given_NAME MATCHES "^[A-Za-z_][A-Za-z0-9_]*$" OR NOT DEFINED given_SOURCES)
        message(FATAL_ERROR "cltwin_embed needs a NAME that is an identifier of C, and SOURCES")
    endif()
    get_target_property(type ${target} TYPE)
    if(NOT type MATCHES "^(EXECUTABLE|(STATIC|SHARED|MODULE)_LIBRARY)$")
        message(FATAL_ERROR "cltwin_embed needs a program, or a static, shared or module library")
    endif()

    set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.cltwin")
    set(object "${folder}/${given_NAME}.o")
    set(arguments "")
    _cltwin_embed_absolute(given_SOURCES)
    _cltwin_embed_absolute(given_INCLUDE_DIRECTORIES)
    _cltwin_embed_add("" given_SOURCES)
    _cltwin_embed_add(-D given_DEFINES)
    _cltwin_embed_add(-I given_INCLUDE_DIRECTORIES)
    _cltwin_embed_add(--options= given_OPTIONS)
    _cltwin_embed_add(--variant= given_VARIANTS)
    _cltwin_embed_add(--index-bits= given_INDEX_BITS)
    _cltwin_embed_add(--local= given_LOCAL_SIZES)
    _cltwin_embed_add_compiler()
    _cltwin_embed_add(--cc-flag= given_COMPILER_FLAGS)
    set(inputs ${given_SOURCES})
    foreach(profile IN LISTS given_PROFILES)
        if(profile MATCHES "[./]")
            _cltwin_embed_absolute(profile)
            list(APPEND inputs "${profile}")
        endif()
        list(APPEND arguments "--profile=${profile}")
    endforeach()
    _cltwin_embed_find_program(program)

    # Make does not notice that a command has changed, so the command is one of the inputs.
    file(CONFIGURE OUTPUT "${folder}/${given_NAME}.arguments" CONTENT "@arguments@\n" @ONLY)
    add_custom_command(OUTPUT "${object}"
        COMMAND "${program}" embed --name ${given_NAME} -o "${object}" --depfile "${object}.d"
                ${arguments}
        DEPENDS "${program}" ${inputs} "${folder}/${given_NAME}.arguments"
        DEPFILE "${object}.d"
        COMMENT "Compiling the twins of ${given_NAME}"
        VERBATIM)
    get_target_property(home ${target} BINARY_DIR)
    if(NOT home STREQUAL CMAKE_CURRENT_BINARY_DIR)
        # A target sees only the rules of its own folder.
        add_custom_target(${target}_${given_NAME}_twins DEPENDS "${object}")
        add_dependencies(${target} ${target}_${given_NAME}_twins)
        set_source_files_properties("${object}" TARGET_DIRECTORY ${target} PROPERTIES GENERATED ON)
    endif()

    file(CONFIGURE OUTPUT "${folder}/${given_NAME}.h" @ONLY CONTENT [[
/* Written by cltwin_embed(). */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/** For twin_program_create_embedded(). */
extern const struct twin_embedded @given_NAME@;

#ifdef __cplusplus
}
#endif
]])
    target_sources(${target} PRIVATE "${object}")
    target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
    _cltwin_embed_link(${target})
endfunction()

cmake_policy(POP)
