# libg1gc.so: all the layers, with libc as the only dependency.
add_library(libg1gc SHARED $<TARGET_OBJECTS:g1gc_preload>)
target_link_libraries(libg1gc PRIVATE g1gc_collectors g1gc_telemetry g1gc_scanner g1gc_heap
  g1gc_base -nodefaultlibs c gcc gcc_eh)
set_target_properties(libg1gc PROPERTIES OUTPUT_NAME g1gc
  LINK_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/exports.map)
target_link_options(libg1gc PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map
  LINKER:--exclude-libs,ALL
  LINKER:-z,now        # lazy binding would enter the loader from a pause or a signal handler
  LINKER:-z,defs
  LINKER:-z,relro
  LINKER:-z,nodelete
  LINKER:--gc-sections
  LINKER:--sort-section=alignment
  LINKER:-O1)
