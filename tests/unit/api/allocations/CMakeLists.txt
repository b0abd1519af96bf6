# The linker sends the library's calls of these functions to failing.c.
twin_suite(allocations cltwin::static twin_dep::jansson)
foreach(name malloc calloc realloc aligned_alloc posix_memalign strdup strndup free
        twin_arena_alloc twin_arena_copy twin_arena_string twin_arena_format twin_arena_vformat)
    target_link_options(test_allocations PRIVATE LINKER:--wrap=${name})
endforeach()
