#include <exception>
#include <new>

#include "cli/command_line.h"
#include "cli/log.h"

int main(int argc, char** argv) {
  using mpitrace::cli::Exit;
  try {
    const mpitrace::cli::Invocation invocation = mpitrace::cli::parse_command_line({argv + 1, argv + argc});
    mpitrace::cli::set_verbosity(invocation.verbosity);
    return static_cast<int>(invocation.run != nullptr ? invocation.run(invocation) : Exit::kDone);
  } catch (const std::bad_alloc&) {
    mpitrace::cli::log_error("out of memory");
  } catch (const std::exception& error) {
    mpitrace::cli::log_error(error.what());
  }
  return static_cast<int>(Exit::kUnusable);
}
