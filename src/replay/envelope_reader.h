#pragma once

#include <vector>

#include "replay/envelope.h"

namespace mpitrace {

/// Resolves the arguments of sends and receives. Programs repeat their calls, and a repeat shares its
/// record with the original, so the result is kept for as long as no handle changes.
class EnvelopeReader {
 public:
  EnvelopeReader(RankContext& context, TypeRegistry& types);

  // Each result lasts until the next of the same side is read.
  const Envelope& read_send() { return read(kSendSide); }
  const Envelope& read_receive() { return read(kReceiveSide); }
  /// A probe has no buffer.
  Envelope read_probe();

 private:
  enum Side : uint8_t { kSendSide, kReceiveSide };
  struct Kept {
    const Word* record = nullptr;
    uint64_t era = 0;
    Envelope envelope;
  };

  const Envelope& read(Side side) {
    const Word* record = context_.call.words();
    Kept& kept = kept_[(mix_bits(reinterpret_cast<uintptr_t>(record)) >> 40 & place_mask_) + side];
    if (kept.record != record || kept.era != context_.era()) resolve(side, kept);
    return kept.envelope;
  }
  [[gnu::noinline]] void resolve(Side side, Kept& kept);
  void read_address(Role peer, Role tag, Envelope& envelope);

  RankContext& context_;
  TypeRegistry& types_;
  std::vector<Kept> kept_;  // in pairs, one for each side
  size_t place_mask_;
};

}  // namespace mpitrace
