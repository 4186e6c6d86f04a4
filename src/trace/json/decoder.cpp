#include "trace/json/decoder.h"

#include <array>

#include "mpitrace/mpi/group.h"
#include "support/json_text.h"
#include "support/name_table.h"
#include "trace/file_reading.h"
#include "trace/json/values.h"
#include "trace/limits.h"
#include "trace/record_builder.h"

namespace mpitrace {
namespace {

static_assert(JsonDecoder::kPadding >= simdjson::SIMDJSON_PADDING);

// The keys beside "args" are numbered first, in this order, and the fields of a status next.
enum Key : uint8_t {
  kRankKey,
  kCallKey,
  kArgsKey,
  kTimeKey,
  kDurationKey,
  kThreadKey,
  kSiteKey,
  kReturnedKey,
  kCallsKey,
  kLostKey,
  kLostCallKey,
  kFirstStatusKey,
};
constexpr std::string_view kKeyNames[] = {"rank", "call",     "args",  "time", "duration", "thread",
                                          "site", "returned", "calls", "lost", "lost_call"};

/// Every key that means something, and where each call keeps the argument of that name.
class Vocabulary {
 public:
  struct Place {
    uint8_t slot = CallSpec::kNoSlot;
    ValueKind kind = ValueKind::kUnrecorded;
  };
  using Places = std::array<Place, 256>;

  static const Vocabulary& get() {
    static const Vocabulary vocabulary;
    return vocabulary;
  }

  /// Unknown keys share the last number, which is no key's.
  uint8_t number_of(std::string_view key) const {
    const int number = names_.find(key);
    return static_cast<uint8_t>(number != NameTable::kMissing ? number : names_.find_in_any_case(key));
  }

  Places places_of(const CallSpec& spec) const {
    Places places;
    for (const Parameter& parameter : spec.parameters) {
      if (!parameter.name.empty())
        places[number_of(parameter.name)] = {spec.slot_of(parameter.role), parameter.kind};
    }
    return places;
  }

 private:
  static std::vector<std::string_view> all_names() {
    std::vector<std::string_view> names(std::begin(kKeyNames), std::end(kKeyNames));
    names.insert(names.end(), std::begin(kStatusFieldNames), std::end(kStatusFieldNames));
    for (const std::string_view name : parameter_names()) {
      if (std::ranges::find(names, name) == names.end()) names.push_back(name);
    }
    return names;
  }

  NameTable names_{all_names()};
};

/// The members of a line's object that have a Key.
class Members {
 public:
  Members(simdjson::dom::object object, const Vocabulary& vocabulary) {
    for (auto member = object.begin(), end = object.end(); member != end; ++member) {
      const uint8_t number = vocabulary.number_of(member.key());
      if (number >= kFirstStatusKey || member.value().is_null()) continue;
      values_[number] = member.value();
      present_ |= 1U << number;
    }
  }

  bool has(Key key) const { return (present_ >> key & 1) != 0; }
  JsonElement operator[](Key key) const { return values_[key]; }

 private:
  std::array<JsonElement, kFirstStatusKey> values_;
  uint32_t present_ = 0;
};

Figure nanoseconds_in(JsonElement element) {
  double seconds = 0;
  if (element.get(seconds) == simdjson::SUCCESS) return nanoseconds_of(seconds);
  const auto parsed = element.is_string() ? parse_real(element.get_string().value_unsafe()) : std::nullopt;
  return parsed ? nanoseconds_of(*parsed) : Figure();
}

Word label_cell(RecordBuilder& builder, JsonElement element) {
  return element.is_string() ? builder.text(element.get_string().value_unsafe())
                             : builder.text(simdjson::minify(element));
}

Word integer_cell(RecordBuilder& builder, int64_t value, ValueKind kind) {
  return builder.integer(kind == ValueKind::kCount ? value : normalize_raw(value));
}

std::string explain(simdjson::error_code error) {
  if (error == simdjson::MEMALLOC) throw std::bad_alloc();
  if (error == simdjson::UTF8_ERROR) return "the text isn't UTF-8; convert the file, as with iconv";
  if (error == simdjson::NUMBER_ERROR || error == simdjson::NUMBER_OUT_OF_RANGE) {
    return "a number is malformed, or too large for 64 bits";
  }
  return "this isn't valid JSON";
}

}  // namespace

class JsonDecoder::Parser {
 public:
  explicit Parser(bool keep_everything) : keep_everything_(keep_everything), places_(call_table().size()) {}

  simdjson::error_code parse(std::string_view text, JsonElement& root) {
    if (text.size() > parser_.capacity()) {
      if (const auto error = parser_.allocate(text.size() + text.size() / 4, kMostNesting + 2)) return error;
    }
    return parser_.parse(text.data(), text.size(), false).get(root);
  }

  /// Returns what is wrong with the element, or null.
  const char* decode(JsonElement element, int64_t line, JsonBatch& batch) {
    simdjson::dom::object object;
    if (element.get(object) != simdjson::SUCCESS) return "a call must be a JSON object";
    const Members members(object, vocabulary_);
    if (members.has(kCallKey) || members.has(kLostKey)) return decode_call(members, line, batch);
    if (members.has(kArgsKey)) return R"(this object has "args" but no "call")";
    if (members.has(kCallsKey)) return "\"calls\" must be an array";
    batch.add_event(JsonEvent::Type::kHeader, line).header = decode_header(object);
    return nullptr;
  }

 private:
  const char* decode_call(const Members& members, int64_t line, JsonBatch& batch) {
    Word rank = JsonBatch::kNoRank;
    if (members.has(kRankKey)) {
      const std::optional<int64_t> given = integer_in(members[kRankKey]);
      if (!given || *given < 0) return "\"rank\" must be a whole number from 0 up";
      rank = *given < kMostRanks ? static_cast<Word>(*given) : rank_within_limit(*given);
    }
    if (!members.has(kCallKey)) {
      batch.words.push(rank);
      decode_loss(members, line, batch);
      return nullptr;
    }
    std::string_view name;
    if (members[kCallKey].get(name) != simdjson::SUCCESS)
      return "\"call\" must be the name of an MPI function";
    if (members.has(kArgsKey) && !members[kArgsKey].is_object()) return "\"args\" must be an object";
    const CallSpec* known = find_call(name);
    const CallSpec& spec = known != nullptr ? *known : call_table()[kUnknownCallId];

    batch.words.push(rank);
    RecordBuilder builder(batch.words, spec);
    RecordFields fields;
    if (members.has(kReturnedKey)) fields.returned = integer_in(members[kReturnedKey]) != 0;
    if (spec.rule != Rule::kNoEffect || keep_everything_ || !fields.returned) {
      fields.line = line;
      if (known == nullptr) builder.set_remark(fields, kUnknownName, builder.text(name));
      if (members.has(kArgsKey))
        decode_arguments(members[kArgsKey].get_object().value_unsafe(), spec, builder, fields);
      decode_fields(members, spec, builder, fields);
    }
    builder.finish(fields);
    return nullptr;
  }

  static void decode_loss(const Members& members, int64_t line, JsonBatch& batch) {
    std::string_view name;
    const bool named = members.has(kLostCallKey) && members[kLostCallKey].get(name) == simdjson::SUCCESS;
    const int64_t count = std::clamp<int64_t>(integer_in(members[kLostKey]).value_or(0), 0, kMostArrayLength);
    add_lost_calls(batch.words, named ? find_call(name) : nullptr, count, line);
  }

  void decode_fields(const Members& members, const CallSpec& spec, RecordBuilder& builder,
                     RecordFields& fields) const {
    if (members.has(kThreadKey)) {
      const std::optional<int64_t> thread = integer_in(members[kThreadKey]);
      if (thread != 0)
        fields.thread = thread ? builder.integer(*thread) : label_cell(builder, members[kThreadKey]);
    }
    if (!spec.has_entry && !keep_everything_) return;
    if (members.has(kTimeKey)) fields.time = nanoseconds_in(members[kTimeKey]);
    if (members.has(kSiteKey)) fields.site = label_cell(builder, members[kSiteKey]);
    if (keep_everything_ && members.has(kDurationKey)) {
      const Figure duration = nanoseconds_in(members[kDurationKey]);
      if (duration.known()) builder.set_remark(fields, kDuration, builder.integer(*duration));
    }
  }

  void decode_arguments(simdjson::dom::object args, const CallSpec& spec, RecordBuilder& builder,
                        RecordFields& fields) {
    std::unique_ptr<Vocabulary::Places>& places = places_[spec.id];
    if (!places) places = std::make_unique<Vocabulary::Places>(vocabulary_.places_of(spec));
    bool has_others = false;
    for (auto member = args.begin(), end = args.end(); member != end; ++member) {
      const Vocabulary::Place place = (*places)[vocabulary_.number_of(member.key())];
      if (place.slot != CallSpec::kNoSlot) {
        builder.set(place.slot, cell_of(member.value(), place.kind, builder));
      } else {
        has_others = true;
      }
    }
    if (has_others && (keep_everything_ || lacks_an_input(spec, builder)))
      keep_others(args, *places, builder, fields);
  }

  static bool lacks_an_input(const CallSpec& spec, const RecordBuilder& builder) {
    return std::ranges::any_of(spec.parameters, [&](const Parameter& parameter) {
      const bool optional = parameter.kind == ValueKind::kBuffer || parameter.kind == ValueKind::kStatus ||
                            parameter.direction == Direction::kAdded;
      return !optional && spec.has(parameter.role) &&
             builder.get(spec.slot_of(parameter.role)) == cell::kAbsent;
    });
  }

  /// Keeps the arguments without a slot whole for a conversion, or else just their names for a hint.
  void keep_others(simdjson::dom::object args, const Vocabulary::Places& places, RecordBuilder& builder,
                   RecordFields& fields) const {
    std::string kept;
    for (const auto [key, value] : args) {
      const Vocabulary::Place place = places[vocabulary_.number_of(key)];
      if (keep_everything_ && place.slot == CallSpec::kNoSlot) {
        kept += (kept.empty() ? "" : ",") + json_string(key) + ":" + simdjson::minify(value);
      } else if (!keep_everything_ && place.kind == ValueKind::kUnrecorded) {
        kept.append(key).append("\n");
      }
    }
    if (!kept.empty())
      builder.set_remark(fields, keep_everything_ ? kOtherArgs : kStrayKeys, builder.text(kept));
  }

  Word cell_of(JsonElement value, ValueKind kind, RecordBuilder& builder) const {
    const JsonType type = value.type();
    if (type == JsonType::INT64) return integer_cell(builder, value.get_int64().value_unsafe(), kind);
    if (type == JsonType::STRING) return string_cell(value, kind, builder);
    return other_cell(value, kind, builder);
  }

  static Word string_cell(JsonElement value, ValueKind kind, RecordBuilder& builder) {
    const std::string_view text = value.get_string().value_unsafe();
    if (kind == ValueKind::kText) return builder.text(text);
    if (const std::optional<Symbol> symbol = find_symbol(text)) return cell::of(*symbol);
    if (const Figure address = parse_hexadecimal(text); address.known())
      return integer_cell(builder, *address, kind);
    const std::optional<int64_t> number = is_handle(kind) ? parse_integer(text) : integer_in(value);
    return number ? integer_cell(builder, *number, kind) : builder.text(text);
  }

  [[gnu::noinline]] Word other_cell(JsonElement value, ValueKind kind, RecordBuilder& builder) const {
    if (value.is_null()) return cell::kNull;
    if (value.is_array()) return array_cell(value.get_array().value_unsafe(), kind, builder);
    if (value.is_object()) {
      return kind == ValueKind::kStatus ? status_cell(value.get_object().value_unsafe(), builder)
                                        : cell::kInvalid;
    }
    const std::optional<int64_t> number = integer_in(value);
    return number ? integer_cell(builder, *number, kind) : cell::kInvalid;
  }

  Word array_cell(simdjson::dom::array elements, ValueKind kind, RecordBuilder& builder) const {
    size_t length = elements.size();
    if (length == 0xffffff)
      length = std::distance(elements.begin(), elements.end());  // where size() saturates
    const RecordBuilder::Array array = builder.array(length);
    size_t place = array.first_place;
    for (const JsonElement element : elements) builder.set(place++, cell_of(element, kind, builder));
    return array.cell;
  }

  Word status_cell(simdjson::dom::object status, RecordBuilder& builder) const {
    if (status.size() == 0) return cell::kAbsent;
    const RecordBuilder::Array array = builder.array(kStatusFieldCount);
    for (const auto [key, value] : status) {
      const int field = vocabulary_.number_of(key) - kFirstStatusKey;
      if (field < 0 || field >= kStatusFieldCount) continue;
      builder.set(array.first_place + field,
                  cell_of(value, field == kStatusBytes ? ValueKind::kCount : ValueKind::kInt, builder));
    }
    return array.cell;
  }

  bool keep_everything_;
  const Vocabulary& vocabulary_ = Vocabulary::get();
  std::vector<std::unique_ptr<Vocabulary::Places>> places_;  // by call id, made when first needed
  simdjson::dom::parser parser_;
};

JsonDecoder::JsonDecoder(bool keep_everything) : parser_(std::make_unique<Parser>(keep_everything)) {}

JsonDecoder::~JsonDecoder() = default;

bool JsonDecoder::decode_all(std::string_view text, std::span<const uint32_t> lines, JsonBatch& batch) {
  JsonElement root;
  if (parser_->parse(text, root) != simdjson::SUCCESS) return false;
  const simdjson::dom::array elements = root.get_array().value_unsafe();
  if (!lines.empty() && elements.size() != lines.size()) return false;
  size_t position = 0;
  for (const JsonElement element : elements) {
    if (parser_->decode(element, lines.empty() ? 0 : lines[position++], batch) != nullptr) return false;
  }
  return true;
}

std::string JsonDecoder::decode_one(std::string_view text, int64_t line, JsonBatch& batch) {
  JsonElement root;
  if (const auto error = parser_->parse(text, root)) return explain(error);
  const char* complaint = parser_->decode(root, line, batch);
  return complaint != nullptr ? complaint : "";
}

}  // namespace mpitrace
