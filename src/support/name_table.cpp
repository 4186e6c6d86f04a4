#include "support/name_table.h"

#include "support/text.h"

namespace mpitrace {

NameTable::NameTable(std::vector<std::string_view> names)
    : names_(std::move(names)),
      slots_(std::bit_ceil(names_.size() * 3 + 2)),
      mask_(slots_.size() - 1),
      shift_(std::countl_zero(uint64_t{mask_})) {
  for (size_t number = 0; number < names_.size(); ++number) {
    const Ends ends = ends_of(names_[number]);
    size_t position = home_of(ends);
    while (slots_[position].number != kMissing) position = (position + 1) & mask_;
    slots_[position] = {ends.head, ends.tail, static_cast<uint32_t>(names_[number].size()),
                        static_cast<int>(number)};
  }
}

int NameTable::find_in_any_case(std::string_view name) const {
  for (size_t position = home_of(ends_of(name));; position = (position + 1) & mask_) {
    const int number = slots_[position].number;
    if (number == kMissing || equal_in_any_case(name, names_[number])) return number;
  }
}

}  // namespace mpitrace
