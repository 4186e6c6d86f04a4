#pragma once

#include <functional>
#include <optional>

#include "replay/envelope.h"
#include "replay/matching/receive_census.h"

namespace mpitrace {

/// The receiving side of one rank's point-to-point calls, in the passes after the first.
class Receives {
 public:
  /// What a receive or a matched probe got.
  struct Delivery {
    Figure bytes = Figure::unknown();
    Figure source = Figure::unknown();  ///< a world rank; not applicable if no message came
    Figure tag;
    Signature signature = kUnknownSignature;  ///< only of a certain match
    bool length_is_certain = false;
  };

  /// `count_receives` replays the rank again to fill a census.
  Receives(RankContext& context, std::function<ReceiveCensus()> count_receives);

  /// `delivery` must be new.
  void receive(const Envelope& envelope, const Outcome& outcome, Delivery& delivery);
  void receive_into(Transfer& transfer, const Envelope& envelope, const Outcome& outcome) {
    Delivery delivery;
    receive(envelope, outcome, delivery);
    deliver(delivery, envelope, transfer);
  }
  /// Puts a delivery into the buffer of `envelope`, and the result into the receive side of `transfer`.
  void deliver(const Delivery& delivery, const Envelope& envelope, Transfer& transfer);
  /// A probe's status tells the length of the message that the next receive of its pattern takes.
  void note_probe(const Envelope& envelope, const Outcome& outcome);

  /// From here on, a receive that the trace lacks may have taken any message.
  void lose_track() { lost_everywhere_ = true; }
  bool are_whole() const { return !lost_everywhere_; }
  ReceiveCensus take_census() { return std::move(census_.value()); }
  void report_left_overs();

 private:
  bool match(const Envelope& envelope, Pattern& pattern, const Outcome& outcome, Delivery& delivery);
  [[gnu::noinline]] ReceiveCensus::Verdict settle(const Pattern& pattern);
  void check_against_status(const Match& match, const Envelope& envelope, const Outcome& outcome);
  void check_length(Figure bytes, Figure source, const Envelope& envelope);
  [[gnu::noinline]] Figure probed_length(const Pattern& pattern);

  RankContext& context_;
  std::function<ReceiveCensus()> count_receives_;
  std::optional<Inbox> inbox_;
  std::optional<ReceiveCensus> census_;
  bool threaded_ = false;
  bool lost_everywhere_ = false;
  FlatMap<bool> blind_contexts_;  // where a receive's source couldn't be placed
  Pattern probed_;
  Figure probed_bytes_;
};

}  // namespace mpitrace
