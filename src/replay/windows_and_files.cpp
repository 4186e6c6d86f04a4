#include "replay/windows_and_files.h"

#include "replay/envelope.h"

namespace mpitrace {

void WindowsAndFiles::open(const CommView& view) {
  const Value name = context_.call[Role::kName];
  const Value handle = context_.call[role()];
  if (handle.is_handle())
    table().bind(
        handle,
        {view, name.is_text() ? context_.worker.label(name.key(), name.text()) : nullptr, {}, {}, {}});
}

WindowsAndFiles::Opened& WindowsAndFiles::opened() {
  const Value handle = context_.call[role()];
  if (Opened* found = table().find(handle)) return *found;
  context_.meet_stray(role(), handle, table().lifetimes(handle) > 0);
  return unknown_ = {{context_.shared.pool.unknown(), 0, context_.rank}, nullptr, {}, {}, {}};
}

void WindowsAndFiles::close() {
  if (&opened() != &unknown_) table().release(context_.call[role()]);
}

/// The atomic calls have no count, and move one element.
Figure WindowsAndFiles::read_side(Role count, Role type, Transfer& transfer) {
  Envelope buffer;
  if (context_.call.spec().has(count)) {
    read_buffer(context_, types_, count, type, buffer);
  } else {
    const Datatype& element = types_.use(context_.call[type], type);
    buffer.count = 1;
    buffer.bytes = element.layout.size;
    buffer.datatype = element.name;
  }
  const bool is_second = transfer.count.applies();
  (is_second ? transfer.recv_count : transfer.count) = buffer.count;
  (is_second ? transfer.recv_datatype : transfer.datatype) = buffer.datatype;
  return buffer.bytes;
}

void WindowsAndFiles::access_window(Transfer& transfer) {
  const CommView view = opened().view;
  const Arguments& args = context_.args;
  const Rule rule = args.spec().rule;
  context_.depend_on(view.comm->mystery);
  transfer.kind = Kind::kRma;
  transfer.comm = view.comm->identity;
  const bool sends =
      rule != Rule::kGet && !(rule == Rule::kGetAccumulate && args.is(args[Role::kOp], Symbol::kNoOp));
  transfer.send_bytes = sends ? read_side(Role::kSendCount, Role::kSendType, transfer) : 0;
  transfer.recv_bytes = rule != Rule::kPut ? read_side(Role::kRecvCount, Role::kRecvType, transfer) : 0;
  if (rule == Rule::kCompareAndSwap) transfer.send_bytes = times(transfer.send_bytes, 2);

  const RankArgument target = args.rank(Role::kTarget, view.local->size(), view.name());
  if (target.is == RankArgument::Is::kProcNull) {
    transfer.send_bytes = transfer.recv_bytes = 0;
    return;
  }
  transfer.target =
      target.is == RankArgument::Is::kRank ? view.local->world_rank(target.comm_rank) : Figure::unknown();
  if (target.is != RankArgument::Is::kInvalid) return;
  transfer.send_bytes = times(transfer.send_bytes, Figure::unknown());
  transfer.recv_bytes = times(transfer.recv_bytes, Figure::unknown());
}

void WindowsAndFiles::access_file(Transfer& transfer) {
  Opened& file = opened();
  const CallSpec& spec = context_.call.spec();
  const bool reads = spec.rule == Rule::kFileRead;
  transfer.kind = Kind::kIo;
  transfer.comm = file.view.comm->identity;
  transfer.file = file.name;
  transfer.send_bytes = transfer.recv_bytes = 0;
  (reads ? transfer.recv_bytes : transfer.send_bytes) = read_side(Role::kCount, Role::kDatatype, transfer);
  if (spec.has(Role::kRequest)) {
    requests_.start(
        context_.call[Role::kRequest],
        {context_.operation(), 0, spec.id, reads ? Requests::Purpose::kFileRead : Requests::Purpose::kOther});
  }
  if (!reads || context_.pass == Pass::kCount) return;
  if (spec.form == Form::kNonblocking && !spec.has(Role::kRequest)) file.split_read = context_.operation();
  if (context_.pass == Pass::kCollect) return;
  // A read that meets the end of the file is short.
  Outcome outcome;
  if (spec.form == Form::kBlocking) {
    read_status(context_.call[Role::kStatus], context_.args, outcome);
  } else {
    outcome = outcomes_.take(context_.operation());
  }
  transfer.recv_bytes = outcome.bytes.or_else(transfer.recv_bytes);
}

void WindowsAndFiles::end_split_access() {
  if (const auto read = std::exchange(opened().split_read, std::nullopt)) {
    requests_.add_status(*read);
  }
}

void WindowsAndFiles::set_view(Entry& entry) {
  Opened& file = opened();
  const Record& call = context_.call;
  file.etype =
      call[Role::kDatatype].is_given() ? types_.find(call[Role::kDatatype], Role::kDatatype) : nullptr;
  types_.use(call[Role::kOtherType], Role::kOtherType);
  file.filetype = types_.find(call[Role::kOtherType], Role::kOtherType);
  entry.transfer.file = file.name;
  entry.transfer.datatype = file.filetype->name;
  entry.add_details().figures = {{"etype_size", file.etype ? file.etype->layout.size : Figure::unknown()},
                                 {"filetype_size", file.filetype->layout.size},
                                 {"filetype_extent", file.filetype->layout.extent()}};
}

void WindowsAndFiles::get_view() {
  const Opened& file = opened();
  types_.hand_out(context_.call[Role::kNewType], file.etype);
  types_.hand_out(context_.call[Role::kOtherType], file.filetype);
}

}  // namespace mpitrace
