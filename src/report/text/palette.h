#pragma once

#include <string>
#include <string_view>

namespace mpitrace {

/// Terminal colours, or none.
class Palette {
 public:
  explicit Palette(bool colour) : colour_(colour) {}

  std::string bold(std::string_view text) const { return in("\x1b[1m", text); }
  std::string red(std::string_view text) const { return in("\x1b[1;31m", text); }
  std::string green(std::string_view text) const { return in("\x1b[32m", text); }
  std::string yellow(std::string_view text) const { return in("\x1b[33m", text); }
  std::string faint(std::string_view text) const { return in(heading_style(), text); }
  std::string_view heading_style() const { return colour_ ? "\x1b[2m" : ""; }

 private:
  std::string in(std::string_view style, std::string_view text) const {
    return colour_ ? std::string(style).append(text).append("\x1b[0m") : std::string(text);
  }

  bool colour_;
};

}  // namespace mpitrace
