# twin_embed(TARGET SYMBOL GLOB...) adds `const twin_embedded_file SYMBOL[]` (core/embed.h) to a
# target. The build runs this same file as a script to write it.
if(NOT CMAKE_SCRIPT_MODE_FILE)
    function(twin_embed target symbol)
        file(GLOB files CONFIGURE_DEPENDS ${ARGN})
        set(output ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
        add_custom_command(OUTPUT ${output}
            COMMAND ${CMAKE_COMMAND} -DSYMBOL=${symbol} -DOUTPUT=${output} "-DFILES=${files}"
                    -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
            DEPENDS ${files} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
            VERBATIM)
        target_sources(${target} PRIVATE ${output})
    endfunction()
    return()
endif()

set(table "")
foreach(path IN LISTS FILES)
    get_filename_component(name "${path}" NAME)
    file(SIZE "${path}" size)
    file(READ "${path}" hex HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
    string(APPEND table "    {\"${name}\", \"${escaped}\", ${size}},\n")
endforeach()
file(WRITE "${OUTPUT}"
    "#include \"core/embed.h\"\nconst twin_embedded_file ${SYMBOL}[] = {\n${table}    {0}};\n")
