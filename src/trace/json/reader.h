#pragma once

#include <memory>

#include "trace/file_reading.h"

namespace mpitrace {

/// Reads JSON and JSON Lines traces. It keeps its parsers from one file to the next.
class JsonReader {
 public:
  JsonReader();
  ~JsonReader();

  void read(FileReading& reading);

 private:
  struct Workspace;
  std::unique_ptr<Workspace> workspace_;
};

}  // namespace mpitrace
