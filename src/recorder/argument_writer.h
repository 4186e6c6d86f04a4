#pragma once

#include <string_view>
#include <vector>

#include "mpitrace/support/flat_map.h"
#include "recorder/arguments.h"
#include "support/buffer.h"

namespace mpitrace::recorder {

struct NamedType {
  MPI_Datatype handle;
  std::string_view name;
};
/// Those that mpi.h defines. The generated wrappers come with this list.
std::vector<NamedType> predefined_types();

/// A handle of one kind.
using HandleKey = KeyPair;

/// Spells arguments as JSON members, each with a comma before it.
class ArgumentWriter {
 public:
  ArgumentWriter();

  /// Before the call. The handles that it may free go into `may_free`.
  void put_inputs(const CallArguments& call, TextBuffer& out, std::vector<HandleKey>& may_free);
  /// After a call that succeeded. `being_freed` has those of the calls that other threads are in.
  void put_outputs(const CallArguments& call, TextBuffer& out, std::span<const HandleKey> being_freed);

 private:
  void put_argument(const CallArguments& call, size_t position, std::string_view name, TextBuffer& out);
  void put_value(const Parameter& parameter, int64_t value, TextBuffer& out);
  void put_handle(const Parameter& parameter, int64_t value, TextBuffer& out);
  void put_status(const MPI_Status& status, TextBuffer& out) const;

  FlatMap<std::string_view, HandleKey> handle_names_;
  /// A library may give a handle out again before the thread that freed it has recorded that. Such a
  /// handle gets a new label.
  FlatMap<int64_t, HandleKey> generations_;
  std::vector<HandleKey>* may_free_ = nullptr;
  std::span<const HandleKey> being_freed_;
  bool has_cancelled_ = false;
};

}  // namespace mpitrace::recorder
