#include "recorder/run_directory.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>

#include "support/text.h"

namespace mpitrace::recorder {
namespace {

namespace fs = std::filesystem;

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// The same on all ranks of a job, and different for another job, as far as the launcher tells.
std::string job_identity(int world_size) {
  std::string identity;
  for (const char* name : {"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports", "SLURM_JOB_ID",
                           "PBS_JOBID", "PALS_APID"}) {
    identity += setting(name) + " ";
  }
  // MPICH's launcher names no job, but on a single node all ranks have a socket to one process of it.
  ucred launcher{};
  socklen_t length = sizeof launcher;
  const std::optional<int64_t> socket = parse_integer(setting("PMI_FD"));
  if (socket && parse_integer(setting("MPI_LOCALNRANKS")) == world_size)
    getsockopt(static_cast<int>(*socket), SOL_SOCKET, SO_PEERCRED, &launcher, &length);
  return fmt::format("{} ranks of job {:x}", world_size,
                     std::hash<std::string>()(identity + std::to_string(launcher.pid)));
}

/// The first rank to come marks the directory as its job's. A hard link appears whole, even over NFS.
void try_to_mark(const fs::path& mark, const std::string& identity) {
  std::string draft = mark.string() + ".XXXXXX";
  File file(mkstemp(draft.data()), mark);
  fchmod(file.descriptor(), S_IRUSR | S_IWUSR | S_IRGRP | S_IROTH);
  file.write(identity + "\n");
  file.close();
  const bool failed = link(draft.c_str(), mark.c_str()) != 0 && errno != EEXIST;
  const int reason = errno;
  unlink(draft.c_str());
  errno = reason;
  if (failed) throw_system_error("can't write " + mark.string());
}

bool claim(const fs::path& directory, const fs::path& mark, const std::string& identity) {
  std::error_code error;
  fs::create_directories(directory, error);
  if (error == std::errc::not_a_directory || error == std::errc::file_exists) return false;
  if (error) throw Error(fmt::format("can't make {}: {}", directory.string(), error.message()));
  const auto is_trace = [](const fs::directory_entry& entry) {
    return entry.path().filename().string().starts_with("rank-");
  };
  if (!fs::exists(mark) && std::ranges::none_of(fs::directory_iterator(directory), is_trace))
    try_to_mark(mark, identity);
  std::ifstream marked(mark);
  std::string owner;
  return std::getline(marked, owner) && owner == identity;
}

}  // namespace

RankFile create_rank_file(int rank, int world_size) {
  std::string name = setting("MPITRACE_DIR").empty() ? "mpitrace-run" : setting("MPITRACE_DIR");
  while (name.size() > 1 && name.ends_with('/')) name.pop_back();
  const std::string identity = job_identity(world_size);
  constexpr int kMostRuns = 100'000;
  for (int run = 1; run <= kMostRuns; ++run) {
    const fs::path directory = run == 1 ? name : fmt::format("{}-{}", name, run);
    const fs::path mark = directory / ".job";
    if (!claim(directory, mark, identity)) continue;
    const std::string path =
        directory / fmt::format("rank-{:0{}}.jsonl", rank, std::to_string(world_size - 1).size());
    const int descriptor = open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
    if (descriptor < 0 && errno == EEXIST) continue;
    auto file = std::make_unique<File>(descriptor, path);
    struct stat marked {};
    stat(mark.c_str(), &marked);
    return {std::move(file), directory, marked.st_mtim.tv_sec * 1'000'000'000 + marked.st_mtim.tv_nsec};
  }
  throw Error("can't find an unused directory named like " + name);
}

}  // namespace mpitrace::recorder
