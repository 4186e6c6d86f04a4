#pragma once

#include "replay/type_registry.h"

namespace mpitrace {

/// The arguments of a send or a receive, resolved. A persistent request keeps them for each start.
struct Envelope {
  CommView view;
  Context context = 0;
  RankArgument peer;
  Figure peer_in_world = Figure::unknown();  ///< unless the peer is a rank whose process is known
  Figure tag;                                ///< not applicable for MPI_ANY_TAG
  Figure count;
  Figure bytes;  ///< of the whole buffer
  const Label* datatype = nullptr;
  Signature signature = kUnknownSignature;
  bool peer_is_traced = false;
};

/// Reads the count and the datatype of one side of a call. An overflow makes the bytes unknown.
inline void read_buffer(RankContext& context, TypeRegistry& types, Role count_role, Role type_role,
                        Envelope& envelope) {
  const Arguments& args = context.args;
  envelope.count = args.count(count_role);
  envelope.bytes = 0;
  if (envelope.count == 0 && args.is(args[type_role], Symbol::kDatatypeNull)) return;
  const Datatype& type = types.use(args[type_role], type_role);
  envelope.datatype = type.name;
  envelope.signature = type.layout.signature;
  envelope.bytes = Figure::unknown();
  context.reporter.attempt([&] {
    if (args.spec().has(Role::kPartitions))
      envelope.count = times(envelope.count, args.count(Role::kPartitions));
    envelope.bytes = times(envelope.count, type.layout.size);
  });
}

}  // namespace mpitrace
