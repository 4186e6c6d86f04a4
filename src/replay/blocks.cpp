#include "replay/blocks.h"

#include "replay/envelope.h"

namespace mpitrace {

Blocks::Blocks(RankContext& context, TypeRegistry& types, Side side, Figure peers)
    : context_(context),
      types_(types),
      counts_role_(side == Side::kSend ? Role::kSendCounts : Role::kRecvCounts),
      listed_(context.call.spec().has(counts_role_)),
      number_(peers) {
  const Arguments& args = context.args;
  const Role type_role = side == Side::kSend ? Role::kSendType : Role::kRecvType;
  if (!listed_) {
    Envelope buffer;
    read_buffer(context, types, side == Side::kSend ? Role::kSendCount : Role::kRecvCount, type_role, buffer);
    count_ = buffer.count;
    bytes_ = buffer.bytes;
    datatype_ = buffer.datatype;
    return;
  }
  counts_ = args.array(counts_role_, peers);
  if (counts_) number_ = peers.or_else(static_cast<int64_t>(counts_->size()));
  if (!args.spec().has(type_role)) {
    types_role_ = side == Side::kSend ? Role::kSendTypes : Role::kRecvTypes;
    listed_types_ = args.array(types_role_, number_);
    return;
  }
  // With nothing to move, the type may be null.
  bytes_ = 1;
  if ((!args[type_role].is_given() || args.is(args[type_role], Symbol::kDatatypeNull)) && total() == 0)
    return;
  const Datatype& type = types.use(args[type_role], type_role);
  bytes_ = type.layout.size;
  datatype_ = type.name;
}

Figure Blocks::size_at(int64_t position) const {
  return listed_types_ ? types_.use((*listed_types_)[position], types_role_).layout.size : Figure::unknown();
}

Figure Blocks::total() const {
  if (!listed_) return times(bytes_, number_);
  if (!counts_) return Figure::unknown();
  Figure sum = 0;
  for (int64_t position = 0; position < *number_; ++position) sum = plus(sum, bytes_at(position));
  return sum;
}

void Blocks::describe(Transfer& transfer) const {
  const bool is_second = transfer.count.applies() || transfer.datatype != nullptr;
  (is_second ? transfer.recv_count : transfer.count) = count_;
  (is_second ? transfer.recv_datatype : transfer.datatype) =
      types_role_ == Role::kNone ? datatype_ : context_.worker.label("(one for each rank)");
}

}  // namespace mpitrace
