find_package(benchmark REQUIRED)

# Each of micro/*.cc times hot paths of the layers, as the program micro/NAME.
file(GLOB sources CONFIGURE_DEPENDS micro/*.cc)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(micro.${name} ${source})
  target_link_libraries(micro.${name} PRIVATE g1gc_collectors benchmark::benchmark_main)
  set_target_properties(micro.${name} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY micro)
endforeach()
