# Each *_fuzzer.cc is a libFuzzer program. Its test is a short run from a fixed seed; run the
# program by hand, with the same -dict, to search for longer.
foreach(layer base scanner)
  target_compile_options(g1gc_${layer} PRIVATE -fsanitize=fuzzer-no-link)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *_fuzzer.cc)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_compile_options(${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(${name} PRIVATE g1gc_scanner -fsanitize=fuzzer)
  add_test(NAME fuzz.${name}
    COMMAND ${name} -seed=1 -runs=20000 -dict=${CMAKE_CURRENT_SOURCE_DIR}/words.dict)
endforeach()
