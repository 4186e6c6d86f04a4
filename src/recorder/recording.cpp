#include "recorder/recording.h"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <bitset>
#include <chrono>
#include <deque>
#include <mutex>
#include <optional>

#include "recorder/call_sites.h"
#include "recorder/run_directory.h"
#include "recorder/trace_file.h"

namespace mpitrace::recorder {

struct RecordedCall::Scratch {
  TextBuffer line;
  size_t offset = 0;  // of the unfinished line in the file
  size_t length = 0;  // and 0 if there is none
  std::vector<HandleKey> may_free;
  std::vector<MPI_Status> statuses;
};

namespace {

#if defined(OPEN_MPI)
constexpr std::string_view kImplementation = R"("openmpi")";
#elif defined(MPICH_NUMVERSION) && !defined(I_MPI_VERSION)
constexpr std::string_view kImplementation = MPICH_NUMVERSION < 30300000 ? R"("mpich-3.2")" : R"("mpich")";
#elif defined(MPICH_NUMVERSION)
constexpr std::string_view kImplementation = R"("mpich")";
#else
constexpr std::string_view kImplementation = "null";
#endif

struct ThreadState {
  int64_t number = -1;
  uint64_t calls_seen = 0;
  const void* caller_of_binding = nullptr;
  CallSites sites;
  std::deque<RecordedCall::Scratch> scratch;  // one for each depth, since a callback may call MPI
  size_t depth = 0;
};

struct Process {
  std::mutex mutex;
  std::atomic<bool> recording = false;
  bool started = false;
  std::optional<TraceFile> file;
  pid_t writer = 0;
  int rank = 0;
  int64_t run_start = 0;
  int64_t thread_count = 0;
  std::optional<ArgumentWriter> arguments;
  std::vector<const RecordedCall::Scratch*> running;
  std::vector<HandleKey> being_freed;
  // The run of failed polls that the file ends with, if it does.
  size_t polls_offset = 0;
  size_t polls_end = 0;
  int64_t polls = 0;
  std::bitset<1024> bypassed;
};

// Neither is ever destroyed, since programs call MPI from exit handlers.
Process& process() {
  static auto* const state = new Process;
  return *state;
}

ThreadState& this_thread() {
  thread_local ThreadState* state = nullptr;
  if (state == nullptr) state = new ThreadState;
  return *state;
}

int64_t now() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

void tell(std::string_view message) {
  std::fputs(fmt::format("mpitrace-record: {}\n", message).c_str(), stderr);
}

/// The program goes on whatever happens to its trace, which then lacks its end and so reads as cut off.
template <class Work>
void with_file(const Work& work) {
  const std::lock_guard lock(process().mutex);
  try {
    if (process().recording) work(process());
  } catch (const std::exception& error) {
    process().recording = false;
    tell(fmt::format("rank {} stops recording: {}", process().rank, error.what()));
  }
}

bool starts_mpi(Rule rule) { return rule == Rule::kInit || rule == Rule::kSessionInit; }

bool is_poll(const CallSpec& spec) {
  return spec.has(Role::kFlag) || (spec.has(Role::kIndices) && spec.name.find("Wait") == std::string::npos);
}

bool found_nothing(const CallArguments& call) {
  return call.find(call.spec.has(Role::kFlag) ? Role::kFlag : Role::kOutCount)->element(0) == 0;
}

std::pair<int, int> rank_and_world_size([[maybe_unused]] const CallArguments& init) {
  std::pair<int, int> place;
  MPI_Group world = MPI_GROUP_NULL;
#if MPI_VERSION >= 4
  if (init.spec.rule == Rule::kSessionInit)
    PMPI_Group_from_session_pset(*init.values.back().as<MPI_Session*>(), "mpi://WORLD", &world);
#endif
  if (world == MPI_GROUP_NULL) PMPI_Comm_group(MPI_COMM_WORLD, &world);
  PMPI_Group_rank(world, &place.first);
  PMPI_Group_size(world, &place.second);
  PMPI_Group_free(&world);
  return place;
}

void start_trace(const CallArguments& init) {
  if (std::exchange(process().started, true)) return;
  process().recording = true;
  with_file([&](Process& state) {
    const auto [rank, world_size] = rank_and_world_size(init);
    state.rank = rank;
    RankFile created = create_rank_file(rank, world_size);
    state.run_start = created.run_start;
    state.writer = getpid();
    state.arguments.emplace();
    state.file.emplace(std::move(created.file))
        .append(fmt::format("{{\"world_size\":{},\"implementation\":{},\"rank\":{}}}\n", world_size,
                            kImplementation, rank));
    if (rank == 0) tell("writing the trace to " + created.directory);
  });
}

void put_loss(const CallSpec& call, TextBuffer& line) {
  line << R"({"rank":)" << process().rank << R"(,"lost":1,"lost_call":")" << call.name << "\"}\n";
}

void give_own_statuses(const CallArguments& call, std::vector<MPI_Status>& statuses) {
  const bool has_many = call.spec.has(Role::kStatuses);
  if (!has_many && !call.spec.has(Role::kStatus)) return;
  auto& given = call.find(has_many ? Role::kStatuses : Role::kStatus)->as<MPI_Status*>();
  if (given != (has_many ? MPI_STATUSES_IGNORE : MPI_STATUS_IGNORE)) return;  // NOLINT(bugprone-branch-clone)
  statuses.assign(std::max<int64_t>(1, has_many ? call.values[0].value() : 1), MPI_Status());
  given = statuses.data();
}

[[gnu::destructor]] void at_exit() {
  int initialized = 0;
  if (!process().started && process().bypassed.none() && PMPI_Initialized(&initialized) == MPI_SUCCESS &&
      initialized != 0) {
    tell("this program's MPI calls bypass the recorder, so there is no trace");
  }
  // Another thread may be stuck with the lock, and a forked child mustn't cut its parent's file.
  const std::unique_lock lock(process().mutex, std::try_to_lock);
  if (lock && process().file && process().writer == getpid()) process().file->trim();
}

}  // namespace

RecordedCall::RecordedCall(uint16_t call_id, std::span<const Argument> arguments, const void* return_address)
    : call_{call_table()[call_id], arguments}, return_address_(return_address), start_time_(now()) {
  ++this_thread().calls_seen;
  if (process().recording) begin();
}

RecordedCall::~RecordedCall() {
  if (scratch_ == nullptr) return;
  // A callback has thrown through the library.
  --this_thread().depth;
  with_file([&](Process& state) { std::erase(state.running, scratch_); });
}

void RecordedCall::begin() {
  ThreadState& thread = this_thread();
  const void* binding_caller = std::exchange(thread.caller_of_binding, nullptr);
  const CallSite& site = thread.sites.at(binding_caller != nullptr ? binding_caller : return_address_);
  if (thread.depth > 0 && site.is_in_mpi_library) return;
  if (thread.depth == thread.scratch.size()) thread.scratch.emplace_back();
  scratch_ = &thread.scratch[thread.depth++];
  give_own_statuses(call_, scratch_->statuses);
  with_file([&](Process& state) {
    if (thread.number < 0) thread.number = state.thread_count++;
    TextBuffer& line = scratch_->line;
    line.clear();
    (line << R"({"rank":)" << state.rank << R"(,"call":")" << call_.spec.name << R"(","time":)")
        .put_seconds(start_time_ - state.run_start);
    if (thread.number > 0) line << R"(,"thread":)" << thread.number;
    line << R"(,"site":)" << site.json << R"(,"args":{)";
    const size_t first_argument = line.size();
    scratch_->may_free.clear();
    state.arguments->put_inputs(call_, line, scratch_->may_free);
    if (line.size() > first_argument) line.data()[first_argument] = ' ';
    state.running.push_back(scratch_);
    scratch_->length = 0;
    if (is_poll(call_.spec)) return;
    const size_t inputs_end = line.size();
    scratch_->offset = state.file->size();
    state.file->append((line << "},\"returned\":false}\n").text());
    scratch_->length = line.size();
    line.truncate(inputs_end);
  });
}

void RecordedCall::finish(int result) {
  if (scratch_ == nullptr && starts_mpi(call_.spec.rule) && result == MPI_SUCCESS) {
    start_trace(call_);
    if (process().recording) begin();
  }
  if (scratch_ == nullptr) return;
  const int64_t end_time = now();
  with_file([&](Process& /*state*/) { complete(result, end_time); });
  scratch_ = nullptr;
  --this_thread().depth;
}

void RecordedCall::complete(int result, int64_t end_time) {
  Process& state = process();
  TraceFile& file = *state.file;
  TextBuffer& line = scratch_->line;
  std::erase(state.running, scratch_);
  const bool failed_poll = scratch_->length == 0 && result == MPI_SUCCESS && found_nothing(call_);
  if (!failed_poll || state.polls_end != file.size()) {
    state.being_freed.clear();
    for (const Scratch* other : state.running)
      state.being_freed.insert(state.being_freed.end(), other->may_free.begin(), other->may_free.end());
    const size_t first_output = line.size();
    if (result == MPI_SUCCESS) state.arguments->put_outputs(call_, line, state.being_freed);
    if (line.size() > first_output && line.data()[first_output - 1] == '{') line.data()[first_output] = ' ';
    (line << R"(},"duration":)").put_seconds(end_time - start_time_);
    if (result != MPI_SUCCESS) line << R"(,"error":)" << result;
    line << "}\n";
    // A failed receive has still taken its message. What any other failed call moved, nobody knows.
    if (result != MPI_SUCCESS && may_move_data(call_.spec.rule) && !call_.spec.has(Role::kSource)) {
      line.clear();
      put_loss(call_.spec, line);
    }
    const bool is_last = scratch_->length > 0 && scratch_->offset + scratch_->length == file.size();
    file.replace_from(is_last ? scratch_->offset : file.size(), line.text());
    if (!is_last && scratch_->length > 0) file.blank_out(scratch_->offset, scratch_->length - 1);
    state.polls = 1;
    state.polls_offset = file.size() - 2;
  } else {
    line.clear();
    file.replace_from(state.polls_offset, (line << R"(,"polls":)" << ++state.polls << "}\n").text());
  }
  state.polls_end = failed_poll ? file.size() : 0;
  if (call_.spec.rule == Rule::kFinalize) file.trim();
}

uint64_t calls_seen_on_this_thread() { return this_thread().calls_seen; }

const void*& caller_of_binding() { return this_thread().caller_of_binding; }

void note_bypass(const CallSpec& call) {
  Process& state = process();
  {
    const std::lock_guard lock(state.mutex);
    if (state.bypassed[call.id]) return;
    int rank = 0;
    if (call.rule == Rule::kInit) PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (state.bypassed.none() && rank == 0) {
      tell(fmt::format("this MPI's Fortran bindings bypass the recorder, first in {}, so {}", call.name,
                       state.started ? "the trace is marked as incomplete" : "there is no trace"));
    }
    state.bypassed[call.id] = true;
  }
  with_file([&](Process& /*state*/) {
    TextBuffer line;
    put_loss(call, line);
    state.file->append(line.text());
  });
}

}  // namespace mpitrace::recorder
