add_library(mpitrace_commands STATIC command_table.cpp commands.cpp destination.cpp log.cpp progress_bar.cpp)
set_target_properties(mpitrace_commands PROPERTIES UNITY_BUILD ${MPITRACE_UNITY})
target_compile_definitions(mpitrace_commands PUBLIC MPITRACE_VERSION="${PROJECT_VERSION}")
target_link_libraries(mpitrace_commands PUBLIC mpitrace fmt::fmt PRIVATE spdlog::spdlog)

add_executable(mpitrace-size main.cpp command_line.cpp)
target_link_libraries(mpitrace-size PRIVATE mpitrace_commands CLI11::CLI11)

add_executable(write_manuals manuals/write_manuals.cpp)
target_link_libraries(write_manuals PRIVATE mpitrace_commands)
set_target_properties(write_manuals PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(manuals ${PROJECT_BINARY_DIR}/mpitrace-size.1 ${PROJECT_BINARY_DIR}/mpitrace-size.bash)
add_custom_command(OUTPUT ${manuals} COMMAND write_manuals ${manuals} DEPENDS write_manuals)
add_custom_target(manuals ALL DEPENDS ${manuals})
