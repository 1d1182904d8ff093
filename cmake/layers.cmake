# A layer is every source file in its folder, as the static library g1gc_FOLDER. It may use only the
# layers before it in this list; scripts/check_layers.py holds the includes to that.
set(G1GC_LAYERS base heap scanner telemetry collectors preload)

# Highway's headers suffice, and its library would bring libstdc++ with it.
find_path(HIGHWAY_INCLUDE_DIR hwy/highway.h REQUIRED)

add_library(g1gc_without_cxx_runtime INTERFACE)
target_compile_options(g1gc_without_cxx_runtime INTERFACE
  -fno-exceptions -fno-rtti -fno-threadsafe-statics
  -fno-math-errno                # sqrt is one instruction, with no libm
  -fasynchronous-unwind-tables   # the program's exceptions and cancellations pass through us
  -U_FORTIFY_SOURCE              # we define the fortified calls ourselves
  -fvisibility=hidden -fvisibility-inlines-hidden -fno-semantic-interposition -fno-plt
  -ffunction-sections -fdata-sections)
target_include_directories(g1gc_without_cxx_runtime SYSTEM INTERFACE ${HIGHWAY_INCLUDE_DIR})

file(CONFIGURE OUTPUT empty.cc CONTENT "")
set(beneath "")
foreach(layer IN LISTS G1GC_LAYERS)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cc)
  add_library(g1gc_${layer} STATIC ${sources} ${PROJECT_BINARY_DIR}/empty.cc)
  set_target_properties(g1gc_${layer} PROPERTIES ARCHIVE_OUTPUT_DIRECTORY layers)
  target_link_libraries(g1gc_${layer} PUBLIC ${beneath} PRIVATE g1gc_without_cxx_runtime)
  set(beneath g1gc_${layer})
endforeach()

# The forms of operator delete are spread over several files on purpose.
file(GLOB sources CONFIGURE_DEPENDS preload/*operators.cc)
set_source_files_properties(${sources} PROPERTIES
  COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-sized-deallocation>)
