add_library(mpi_c_only INTERFACE)
target_link_libraries(mpi_c_only INTERFACE MPI::MPI_C)
target_compile_definitions(mpi_c_only INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)

# What this MPI really declares. The wrappers are made from it, and a test checks the call table against it.
list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE mpi_includes)
set(declarations ${PROJECT_BINARY_DIR}/mpi_declarations.txt)
add_custom_command(OUTPUT ${declarations}
  COMMAND ${CMAKE_C_COMPILER} -E -P ${mpi_includes} -include mpi.h -x c /dev/null -o ${declarations})

add_executable(write_wrappers write_wrappers.cpp)
target_link_libraries(write_wrappers PRIVATE mpitrace fmt::fmt)
set_target_properties(write_wrappers PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_custom_command(OUTPUT wrappers.cpp COMMAND write_wrappers ${declarations} wrappers.cpp DEPENDS write_wrappers ${declarations})
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/wrappers.cpp PROPERTIES
  COMPILE_OPTIONS -Wno-deprecated-declarations SKIP_UNITY_BUILD_INCLUSION ON)

add_library(mpitrace-record MODULE wrappers.cpp
  argument_writer.cpp array_lengths.cpp call_sites.cpp fortran.cpp recording.cpp run_directory.cpp trace_file.cpp)
set_target_properties(mpitrace-record PROPERTIES UNITY_BUILD ${MPITRACE_UNITY})
target_link_libraries(mpitrace-record PRIVATE mpitrace fmt::fmt mpi_c_only ${CMAKE_DL_LIBS})
# Only MPI's own names may reach the program that it is loaded into.
target_link_options(mpitrace-record PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--as-needed LINKER:--no-undefined)
install(TARGETS mpitrace-record DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT recorder)
