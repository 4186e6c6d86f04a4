#include "recorder/argument_writer.h"

#include <algorithm>
#include <numeric>

#include "mpitrace/mpi/symbols.h"
#include "recorder/array_lengths.h"
#include "support/json_text.h"

namespace mpitrace::recorder {
namespace {

HandleKey key_of(ValueKind kind, int64_t value) { return {static_cast<uint64_t>(kind), value}; }

template <class Handle>
HandleKey key_of(ValueKind kind, Handle handle) {
  return key_of(kind, Argument(handle).value());
}

std::optional<Symbol> constant_in(Role role, int64_t value) {
  const auto among = [&](std::initializer_list<std::pair<int, Symbol>> constants) -> std::optional<Symbol> {
    for (const auto& [raw, symbol] : constants) {
      if (raw == value) return symbol;
    }
    return std::nullopt;
  };
  // clang-format off
  switch (role) {
    case Role::kDest: case Role::kSource: case Role::kRoot: case Role::kTarget: case Role::kRankSource: case Role::kRankDest:
      return among({{MPI_PROC_NULL, Symbol::kProcNull}, {MPI_ANY_SOURCE, Symbol::kAnySource}, {MPI_ROOT, Symbol::kRoot}});
    case Role::kTag: case Role::kRecvTag:
      return among({{MPI_ANY_TAG, Symbol::kAnyTag}});
    case Role::kColor: case Role::kPrecision: case Role::kRange:
      return among({{MPI_UNDEFINED, Symbol::kUndefined}});
    case Role::kOrder:
      return among({{MPI_ORDER_C, Symbol::kOrderC}, {MPI_ORDER_FORTRAN, Symbol::kOrderFortran}});
    case Role::kDistribs:
      return among({{MPI_DISTRIBUTE_BLOCK, Symbol::kDistributeBlock}, {MPI_DISTRIBUTE_CYCLIC, Symbol::kDistributeCyclic},
                    {MPI_DISTRIBUTE_NONE, Symbol::kDistributeNone}});
    case Role::kDargs: return among({{MPI_DISTRIBUTE_DFLT_DARG, Symbol::kDefaultDarg}});
    case Role::kTypeclass: return among({{MPI_TYPECLASS_COMPLEX, Symbol::kTypeclassComplex}});
    default: return std::nullopt;
  }
  // clang-format on
}

/// Whether the library, and not just the arguments, decided who is in a new communicator or in what order.
bool library_chose_members(const CallArguments& call, MPI_Comm made) {
  if (call.spec.rule == Rule::kCommSplitType || call.spec.rule == Rule::kIntercommMerge) return true;
  const Argument* reorder = call.find(Role::kReorder);
  int likeness = MPI_CONGRUENT;
  if (reorder != nullptr && reorder->value() != 0)
    PMPI_Comm_compare(call.find(Role::kComm)->as<MPI_Comm>(), made, &likeness);
  return likeness != MPI_CONGRUENT;
}

void put_members(const CallArguments& call, TextBuffer& out) {
  MPI_Comm made = *call.find(Role::kNewComm)->as<MPI_Comm*>();
  int has_world = 0;
  PMPI_Initialized(&has_world);
  if (has_world == 0 || made == MPI_COMM_NULL || !library_chose_members(call, made)) return;
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Group world = MPI_GROUP_NULL;
  int size = 0;
  PMPI_Comm_group(made, &group);
  PMPI_Comm_group(MPI_COMM_WORLD, &world);
  PMPI_Group_size(group, &size);
  std::vector<int> ranks(size);
  std::vector<int> world_ranks(size);
  std::iota(ranks.begin(), ranks.end(), 0);
  PMPI_Group_translate_ranks(group, size, ranks.data(), world, world_ranks.data());
  PMPI_Group_free(&group);
  PMPI_Group_free(&world);
  if (std::ranges::find(world_ranks, MPI_UNDEFINED) != world_ranks.end()) return;  // some are of another job
  out.put_member_key("members");
  for (int i = 0; i < size; ++i) out << (i == 0 ? '[' : ',') << world_ranks[i];
  out << ']';
}

}  // namespace

ArgumentWriter::ArgumentWriter() {
  const std::pair<HandleKey, Symbol> constants[] = {
      {key_of(ValueKind::kComm, MPI_COMM_WORLD), Symbol::kCommWorld},
      {key_of(ValueKind::kComm, MPI_COMM_SELF), Symbol::kCommSelf},
      {key_of(ValueKind::kComm, MPI_COMM_NULL), Symbol::kCommNull},
      {key_of(ValueKind::kGroup, MPI_GROUP_EMPTY), Symbol::kGroupEmpty},
      {key_of(ValueKind::kGroup, MPI_GROUP_NULL), Symbol::kGroupNull},
      {key_of(ValueKind::kRequest, MPI_REQUEST_NULL), Symbol::kRequestNull},
      {key_of(ValueKind::kMessage, MPI_MESSAGE_NULL), Symbol::kMessageNull},
      {key_of(ValueKind::kMessage, MPI_MESSAGE_NO_PROC), Symbol::kMessageNoProc},
      {key_of(ValueKind::kDatatype, MPI_DATATYPE_NULL), Symbol::kDatatypeNull},
      {key_of(ValueKind::kOp, MPI_NO_OP), Symbol::kNoOp}};
  for (const auto& [key, symbol] : constants) handle_names_[key] = name_of(symbol);
  for (const NamedType& type : predefined_types()) {
    std::string_view& name = handle_names_[key_of(ValueKind::kDatatype, type.handle)];
    if (name.empty()) name = type.name;
  }
}

void ArgumentWriter::put_inputs(const CallArguments& call, TextBuffer& out,
                                std::vector<HandleKey>& may_free) {
  has_cancelled_ = has_cancelled_ || call.spec.rule == Rule::kCancel;
  may_free_ = &may_free;
  for (size_t position = 0; position < call.values.size(); ++position) {
    const Parameter& parameter = call.spec.parameters[position];
    if (parameter.kind != ValueKind::kUnrecorded && parameter.direction != Direction::kOut)
      put_argument(call, position, parameter.name, out);
  }
}

void ArgumentWriter::put_outputs(const CallArguments& call, TextBuffer& out,
                                 std::span<const HandleKey> being_freed) {
  being_freed_ = being_freed;
  // A test that failed leaves its other outputs undefined.
  const Argument* flag = call.spec.has(Role::kFlag) ? call.find(Role::kFlag) : nullptr;
  const bool failed = flag != nullptr && flag->element(0) == 0;
  for (size_t position = 0; position < call.values.size(); ++position) {
    const Parameter& parameter = call.spec.parameters[position];
    if (parameter.direction == Direction::kOut && (!failed || parameter.role == Role::kFlag))
      put_argument(call, position, parameter.name, out);
    if (parameter.role == Role::kDims && call.spec.has(Role::kDimsOut))
      put_argument(call, position, call.spec.name_of(Role::kDimsOut), out);
  }
  if (call.spec.has(Role::kMembers)) put_members(call, out);
}

void ArgumentWriter::put_argument(const CallArguments& call, size_t position, std::string_view name,
                                  TextBuffer& out) {
  const Parameter& parameter = call.spec.parameters[position];
  const Argument& argument = call.values[position];
  const bool by_address = parameter.direction != Direction::kIn || parameter.kind == ValueKind::kText;
  if (parameter.kind == ValueKind::kBuffer && argument.as<const void*>() != MPI_IN_PLACE) return;
  const auto put_element = [&](size_t place) {
    parameter.kind == ValueKind::kStatus ? put_status(argument.as<const MPI_Status*>()[place], out)
                                         : put_value(parameter, argument.element(place), out);
  };
  out.put_member_key(name);
  if (!parameter.length.empty()) {
    const std::optional<size_t> length = length_of_array(call, position);
    out << (length ? "[" : "null");
    const bool in_triples = parameter.role == Role::kRanges;
    for (size_t place = 0; place < length.value_or(0); ++place) {
      out << (place > 0 ? "," : "") << (in_triples && place % 3 == 0 ? "[" : "");
      put_element(place);
      if (in_triples && place % 3 == 2) out << ']';
    }
    if (length) out << ']';
  } else if (parameter.kind == ValueKind::kBuffer) {
    out.put_quoted(name_of(Symbol::kInPlace));
  } else if (by_address && argument.as<const void*>() == nullptr) {
    out << "null";
  } else if (parameter.kind == ValueKind::kText) {
    out << json_string(argument.as<const char*>());
  } else {
    by_address ? put_element(0) : put_value(parameter, argument.value(), out);
  }
}

void ArgumentWriter::put_value(const Parameter& parameter, int64_t value, TextBuffer& out) {
  if (is_handle(parameter.kind)) return put_handle(parameter, value, out);
  const std::optional<Symbol> constant = constant_in(parameter.role, value);
  constant ? out.put_quoted(name_of(*constant)) : void(out << value);
}

void ArgumentWriter::put_handle(const Parameter& parameter, int64_t value, TextBuffer& out) {
  const HandleKey key = key_of(parameter.kind, value);
  if (const std::string_view* name = handle_names_.find(key)) return out.put_quoted(*name);
  if (parameter.direction == Direction::kInOut) may_free_->push_back(key);
  if (parameter.direction == Direction::kOut && std::ranges::find(being_freed_, key) != being_freed_.end())
    ++generations_[key];
  (out << '"').put_hex(value == static_cast<int32_t>(value) ? static_cast<uint32_t>(value) : value);
  if (const int64_t* generation = generations_.find(key)) out << '#' << *generation;
  out << '"';
}

void ArgumentWriter::put_status(const MPI_Status& status, TextBuffer& out) const {
  int cancelled = 0;
  if (has_cancelled_) PMPI_Test_cancelled(&status, &cancelled);
  if (cancelled != 0) return void(out << R"({"cancelled":true})");
  MPI_Count bytes = -1;
  PMPI_Get_elements_x(&status, MPI_BYTE, &bytes);
  out << R"({"source":)" << status.MPI_SOURCE << R"(,"tag":)" << status.MPI_TAG << R"(,"bytes":)"
      << static_cast<int64_t>(bytes) << (has_cancelled_ ? R"(,"cancelled":false})" : "}");
}

}  // namespace mpitrace::recorder
