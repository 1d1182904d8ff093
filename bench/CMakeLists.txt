find_package(benchmark REQUIRED)

# Each of micro/*.cc times hot paths of the layers, as the program micro/NAME.
file(GLOB sources CONFIGURE_DEPENDS micro/*.cc)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(micro.${name} ${source})
  target_link_libraries(micro.${name} PRIVATE g1gc_collectors benchmark::benchmark_main)
  set_target_properties(micro.${name} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY micro)
endforeach()

# The programs that compare.py runs under each allocator.
add_custom_target(bench)
file(GLOB sources CONFIGURE_DEPENDS programs/*.c programs/*.cc)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(bench.${name} ${source})
  target_compile_options(bench.${name} PRIVATE -O2 $<$<COMPILE_LANGUAGE:CXX>:-fsized-deallocation>)
  set_target_properties(bench.${name} PROPERTIES OUTPUT_NAME ${name})
  add_dependencies(bench bench.${name})
endforeach()

# Boehm's collector as a preload. Only `bench` builds it, so the tests do without libgc.
foreach(name boehm boehm-nofree)
  add_library(${name} MODULE EXCLUDE_FROM_ALL boehm_preload.c)
  target_compile_options(${name} PRIVATE -O2 -fno-builtin -fno-plt)
  target_link_libraries(${name} PRIVATE gc)
  add_dependencies(bench ${name})
endforeach()
target_compile_definitions(boehm-nofree PRIVATE IGNORE_FREE)
