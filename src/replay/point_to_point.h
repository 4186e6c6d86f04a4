#pragma once

#include "replay/envelope_reader.h"
#include "replay/receives.h"
#include "replay/requests.h"
#include "replay/sends.h"

namespace mpitrace {

/// One rank's point-to-point calls.
class PointToPoint {
 public:
  PointToPoint(RankContext& context, TypeRegistry& types, Requests& requests, Outcomes::Reader& outcomes,
               std::function<ReceiveCensus()> count_receives)
      : sends(context),
        receives(context, std::move(count_receives)),
        context_(context),
        types_(types),
        envelopes_(context, types),
        requests_(requests),
        outcomes_(outcomes) {}

  void send(Transfer& transfer);
  void receive(Transfer& transfer);
  [[gnu::noinline, gnu::flatten]] void send_and_receive(Transfer& transfer);
  void probe();
  void matched_probe();
  [[gnu::noinline]] void matched_receive(Transfer& transfer);

  /// The arguments of a persistent request's `_init` call.
  Envelope read_persistent();
  /// `part` is 0 for MPI_Start, and counts from 1 in MPI_Startall.
  void start(const Envelope& envelope, const CallSpec& init, Value request, size_t part, Transfer& transfer);

  Sends sends;
  Receives receives;

 private:
  struct Probed {
    Receives::Delivery delivery;
    const CommIdentity* comm = nullptr;
    OperationId operation = 0;
  };

  const Outcome& outcome_of_call();
  void track(Value request, Requests::Purpose purpose, const Envelope& envelope, uint16_t call_id,
             OperationId operation);
  void track_call(Requests::Purpose purpose, const Envelope& envelope);
  bool found_a_message() const;

  RankContext& context_;
  TypeRegistry& types_;
  EnvelopeReader envelopes_;
  Requests& requests_;
  Outcomes::Reader& outcomes_;
  Outcome own_outcome_;  // of a blocking call
  FlatMap<Probed> messages_;
  FlatMap<uint32_t, KeyPair> partitioned_pairs_;
};

}  // namespace mpitrace
