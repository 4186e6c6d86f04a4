#pragma once

#include "trace/file_reading.h"

namespace mpitrace::dumpi {

/// Reads one rank's binary file.
void read_binary(FileReading& reading);

/// Reads what dumpi2ascii prints for one rank.
void read_text(FileReading& reading);

}  // namespace mpitrace::dumpi
