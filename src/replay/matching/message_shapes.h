#pragma once

#include <vector>

#include "replay/matching/message.h"

namespace mpitrace {

/// Numbers what many messages have in common, so that a queued one takes only 16 bytes.
class MessageShapes {
 public:
  struct Shape {
    Figure bytes;
    Signature signature = kUnknownSignature;
    bool follows_a_loss = false;
    bool is_part = false;  ///< of an MPI_Startall
  };

  uint32_t number_of(const Message& message) {
    const Shape shape{message.bytes, message.signature, message.follows_a_loss,
                      static_cast<uint32_t>(message.operation) != 0};
    uint32_t& position = position_of_[{
        *shape.bytes, shape.signature << 2 | (shape.follows_a_loss ? 2 : 0) | (shape.is_part ? 1 : 0)}];
    if (position == 0) {
      shapes_.push_back(shape);
      position = static_cast<uint32_t>(shapes_.size());
    }
    return position - 1;
  }
  const Shape& operator[](uint32_t number) const { return shapes_[number]; }

 private:
  std::vector<Shape> shapes_;
  FlatMap<uint32_t, KeyPair> position_of_;  // from 1
};

}  // namespace mpitrace
