twin_layer(twin_diffcheck twin_emu twin_opencl twin_core twin_dep::jansson resolv)
twin_embed(twin_diffcheck twin_page_files report/page.css)
twin_embed(twin_diffcheck twin_grammar_files fuzz/grammar/*.txt)

# The standalone program's fixed part is text to the library, and is compiled only to be checked.
twin_embed(twin_diffcheck twin_standalone_files export/program/*.[ch])
get_target_property(sources twin_diffcheck SOURCES)
list(FILTER sources EXCLUDE REGEX "/export/program/")
set_target_properties(twin_diffcheck PROPERTIES SOURCES "${sources}")
add_library(twin_standalone_check OBJECT export/program/repro.c)
target_link_libraries(twin_standalone_check PRIVATE twin_flags)
