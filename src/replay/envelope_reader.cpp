#include "replay/envelope_reader.h"

#include <bit>

namespace mpitrace {
namespace {

/// Many short ranks mustn't each pay for a large table.
size_t room_for_envelopes(const RankContext& context) {
  constexpr size_t kWordsPerPlace = 64;
  constexpr size_t kMostPlaces = 512;
  const size_t words = decoded_words(context.trace, context.rank);
  return std::bit_floor(std::clamp<size_t>(words / kWordsPerPlace, 2, kMostPlaces));
}

}  // namespace

EnvelopeReader::EnvelopeReader(RankContext& context, TypeRegistry& types)
    : context_(context), types_(types), kept_(room_for_envelopes(context)), place_mask_(kept_.size() - 2) {}

void EnvelopeReader::read_address(Role peer, Role tag, Envelope& envelope) {
  envelope.view = context_.needed_comm().view;
  envelope.context = envelope.view.comm->identity->id;
  envelope.peer = context_.args.rank(peer, envelope.view.peers->size(), envelope.view.name());
  if (envelope.peer.is == RankArgument::Is::kRank)
    envelope.peer_in_world = envelope.view.peers->world_rank(envelope.peer.comm_rank);
  envelope.peer_is_traced = envelope.peer_in_world.known() && context_.trace.slot_of(*envelope.peer_in_world);
  const bool ignores_tag = envelope.peer.is == RankArgument::Is::kProcNull;
  envelope.tag = ignores_tag ? context_.call[tag].figure().or_else({}) : context_.args.tag(tag);
}

void EnvelopeReader::resolve(Side side, Kept& kept) {
  const bool sends = side == kSendSide;
  kept.envelope = {};
  read_address(sends ? Role::kDest : Role::kSource, sends ? Role::kSendTag : Role::kRecvTag, kept.envelope);
  read_buffer(context_, types_, sends ? Role::kSendCount : Role::kRecvCount,
              sends ? Role::kSendType : Role::kRecvType, kept.envelope);
  // Each repeat of a faulty call has to be counted.
  kept.record =
      context_.mystery == nullptr && context_.reporter.is_silent() ? context_.call.words() : nullptr;
  kept.era = context_.era();
}

Envelope EnvelopeReader::read_probe() {
  Envelope envelope;
  read_address(Role::kSource, Role::kRecvTag, envelope);
  return envelope;
}

}  // namespace mpitrace
