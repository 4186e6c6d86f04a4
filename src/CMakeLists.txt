set(page_assets report/html/page.css report/html/page.js)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_assets})
file(READ report/html/page.css page_style)
file(READ report/html/page.js page_script)
configure_file(report/html/page_assets.h.in page_assets.h @ONLY)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS support/*.cpp mpi/*.cpp trace/*.cpp replay/*.cpp report/*.cpp)
add_library(mpitrace STATIC ${library_sources})
add_library(mpitrace::mpitrace ALIAS mpitrace)
target_compile_features(mpitrace PUBLIC cxx_std_20)
target_include_directories(mpitrace
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(mpitrace PRIVATE
  fmt::fmt nlohmann_json::nlohmann_json simdjson::simdjson ZLIB::ZLIB zstd::libzstd_shared Threads::Threads)
# The recorder, and users' shared libraries, link it too.
set_target_properties(mpitrace PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
if(MPITRACE_SANITIZE)
  target_compile_options(mpitrace PUBLIC -fsanitize=${MPITRACE_SANITIZE} -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  target_link_options(mpitrace PUBLIC -fsanitize=${MPITRACE_SANITIZE})
endif()

add_subdirectory(cli)
if(MPI_C_FOUND)
  add_subdirectory(recorder)
endif()
