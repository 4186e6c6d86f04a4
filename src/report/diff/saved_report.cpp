#include "report/diff/saved_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <istream>
#include <map>
#include <nlohmann/json.hpp>

#include "report/diff/compared_tables.h"
#include "report/tables/cells.h"
#include "support/text.h"

namespace mpitrace {
namespace {

using Json = nlohmann::json;
using Members = std::map<std::string, Cell, std::less<>>;

Cell member(const Members& members, std::string_view key) {
  const auto found = members.find(key);
  return found != members.end() ? found->second : Cell();
}

class InputBuffer : public std::streambuf {
 public:
  explicit InputBuffer(Input& input) : input_(input) {}

  /// Skips the rest. Returns whether it ends as the list of calls, and then the report, do.
  bool skip_to_end() {
    std::string tail;
    do {
      tail = tail.substr(tail.size() - std::min<size_t>(tail.size(), 64)).append(gptr(), egptr());
    } while (underflow() != traits_type::eof());
    std::erase_if(tail, is_blank);
    return tail.ends_with("}]}") || tail.ends_with("[]}");
  }

 protected:
  int_type underflow() override {
    bytes_.clear();
    const size_t got = input_.read(bytes_, size_t{64} << 10);
    setg(bytes_.data(), bytes_.data(), bytes_.data() + got);
    return got > 0 ? traits_type::to_int_type(*bytes_.data()) : traits_type::eof();
  }

 private:
  Input& input_;
  Buffer<char> bytes_;
};

/// Keeps the report's own members, and hands each record of a table on as it ends.
class ReportHandler : public Json::json_sax_t {
 public:
  explicit ReportHandler(Snapshot& snapshot) : snapshot_(snapshot) {}

  bool null() override { return take(Figure::unknown()); }
  bool boolean(bool value) override { return take(value); }
  bool number_integer(int64_t value) override { return take(Figure(value)); }
  bool number_unsigned(uint64_t value) override {
    return value > INT64_MAX ? take(0.0) : take(Figure(static_cast<int64_t>(value)));
  }
  bool number_float(double value, const std::string& /*text*/) override {
    const std::optional<int64_t> whole = exact_integer(value);
    return whole ? take(Figure(*whole)) : take(value);
  }
  bool string(std::string& value) override { return take(std::move(value)); }
  bool binary(Json::binary_t& /*value*/) override { return true; }
  bool start_object(size_t /*size*/) override { return ++depth_ > 0; }
  bool start_array(size_t /*size*/) override { return take(MaybeList(std::in_place)) && ++depth_ > 0; }
  bool end_array() override { return --depth_ >= 0; }
  bool parse_error(size_t /*position*/, const std::string& /*token*/, const Json::exception& error) override {
    throw Error(std::string(error.what()).substr(std::string_view(error.what()).find(' ') + 1));
  }

  bool end_object() override {
    if (--depth_ != kRecordDepth - 1) return true;
    if (table_ != nullptr)
      add_row(snapshot_, *table_, [&](std::string_view column) { return member(record_, column); });
    const bool is_error = member_key_ == "diagnostics" && readable(member(record_, "severity")) == "error";
    if (is_error && snapshot_.first_error.empty())
      snapshot_.first_error = readable(member(record_, "message"));
    record_.clear();
    return true;
  }

  /// Stops at the calls if all else has been read, as it has unless a tool has sorted the keys.
  bool key(std::string& name) override {
    if (depth_ == kRecordDepth) column_ = name;
    if (depth_ != 1) return true;
    member_key_ = name;
    const auto* table = std::ranges::find(kComparedTables, name, &ComparedTable::key);
    table_ = table != std::end(kComparedTables) && !name.empty() ? table : nullptr;
    return name != "calls" || !members.contains("schema") || !missing_table().empty();
  }

  std::string_view missing_table() const {
    for (const ComparedTable& table : std::span(kComparedTables).subspan(1)) {
      if (!members.contains(table.key)) return table.key;
    }
    return "";
  }

  Members members;

 private:
  static constexpr int kRecordDepth = 3;

  bool take(Cell cell) {
    if (depth_ == 1) {
      members[member_key_] = std::move(cell);
    } else if (depth_ == kRecordDepth && member_key_ != "calls") {
      record_[column_] = std::move(cell);
    } else if (depth_ == kRecordDepth + 1 && table_ != nullptr && std::holds_alternative<Figure>(cell)) {
      if (auto* list = std::get_if<MaybeList>(&record_[column_]))
        list->value().push_back(*std::get<Figure>(cell));
    }
    return true;
  }

  Snapshot& snapshot_;
  int depth_ = 0;
  std::string member_key_;
  const ComparedTable* table_ = nullptr;
  std::string column_;
  Members record_;
};

void read_members(const ReportHandler& handler, Snapshot& snapshot) {
  const auto text = [&](std::string_view key) { return readable(member(handler.members, key)); };
  if (text("schema") != std::to_string(Summary::kSchema)) {
    throw Error(fmt::format("its schema is {}, but this release reads {}",
                            text("schema").empty() ? "missing" : text("schema"), Summary::kSchema));
  }
  if (!handler.missing_table().empty()) throw Error(fmt::format("it has no \"{}\"", handler.missing_table()));
  add_row(snapshot, kComparedTables[0], [&](std::string_view key) { return member(handler.members, key); });
  snapshot.complete = text("complete") == readable(true);
  snapshot.covers_all_traffic = text("matrix_covers") == "all";
  snapshot.filter = text("filter");
}

}  // namespace

void read_saved_report(Input& input, Snapshot& snapshot) {
  InputBuffer buffer(input);
  std::istream stream(&buffer);
  ReportHandler handler(snapshot);
  try {
    if (!Json::sax_parse(stream, &handler) && !buffer.skip_to_end())
      throw Error("it ends inside its list of calls");
    if (!input.damage().empty()) throw Error(input.damage());
    read_members(handler, snapshot);
  } catch (const Error& error) {
    throw Error(fmt::format("{} is a saved report that can't be read: {}", input.name(), error.what()));
  }
}

}  // namespace mpitrace
