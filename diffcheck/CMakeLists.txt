twin_layer(twin_diffcheck twin_emu twin_opencl twin_core twin_dep::jansson resolv)
twin_embed(twin_diffcheck twin_page_files report/page.css)
twin_embed(twin_diffcheck twin_grammar_files fuzz/grammar/*.txt)
