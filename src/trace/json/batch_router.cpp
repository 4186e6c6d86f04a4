#include "trace/json/batch_router.h"

namespace mpitrace {

void BatchRouter::route(JsonBatch& batch) {
  Word* const words = batch.words.data();
  size_t done = 0;
  for (JsonEvent& event : batch.events) {
    route_calls(words + done, words + event.position);
    done = event.position;
    take(event);
  }
  route_calls(words + done, words + batch.words.size());
  line_ += batch.newlines;
}

void BatchRouter::route_calls(Word* at, const Word* end) {
  while (at != end) {
    const int32_t rank = rank_for(*at);
    Word* const record = at + 1;
    const size_t length = Record::length_of(record);
    at = record + length;
    if ((*record & Record::kLine) != 0) at[-1] = static_cast<Word>(at[-1] + line_);
    if (Record::id_of(record) == kLostCallsId) has_marked_loss_ = true;
    if (losses_ > 0) mark_losses(rank);
    reading_.add(rank, record);
  }
}

int32_t BatchRouter::rank_for(Word given) {
  const bool has_rank = given != JsonBatch::kNoRank;
  if (has_rank != last_had_rank_ && in_document_) reading_.keep_order();
  last_had_rank_ = has_rank;
  if (has_rank) {
    if (only_rank_ != given) only_rank_ = only_rank_.applies() ? Figure::unknown() : given;
    return given;
  }
  has_calls_without_rank_ = true;
  return in_document_ ? FileReading::kRankToCome : section_rank();
}

/// A lone file may end in a number for other reasons, as run2024.json does.
int32_t BatchRouter::section_rank() const {
  const TraceFile& file = reading_.file();
  const bool names_rank =
      file.number.known() && (file.per_rank || *file.number < header_world_size_.value_or(0));
  return rank_within_limit(header_rank_.value_or(names_rank ? *file.number : 0));
}

bool BatchRouter::section_has_one_rank() const {
  const bool own_file = header_rank_.known() || (reading_.file().per_rank && reading_.file().number.known());
  return own_file && (!only_rank_.applies() || only_rank_ == section_rank());
}

void BatchRouter::take(JsonEvent& event) {
  if (event.type == JsonEvent::Type::kDamage) return take_damage(event);
  if (event.type == JsonEvent::Type::kDocumentEnd) {
    header_rank_ = event.header.rank = event.header.rank.or_else(header_rank_);
    header_world_size_ = event.header.run.world_size.or_else(header_world_size_);
    end_document();
  } else if (!in_document_ || event.type == JsonEvent::Type::kDocumentStart) {
    end_document();
    header_rank_ = event.header.rank;
    header_world_size_ = event.header.run.world_size;
    only_rank_ = {};
    in_document_ = event.type == JsonEvent::Type::kDocumentStart;
  } else {
    event.message = R"(an element of "calls" has no "call")";
    return take_damage(event);
  }
  if (!event.header.problems.empty()) damaged_ = true;
  reading_.add_header(std::move(event.header));
}

void BatchRouter::end_document() {
  if (in_document_ && has_calls_without_rank_) reading_.settle_rank_to_come(section_rank());
  in_document_ = has_calls_without_rank_ = false;
}

void BatchRouter::take_damage(const JsonEvent& damage) {
  damaged_ = true;
  const Figure rank = damage.rank.or_else(section_has_one_rank() ? section_rank() : Figure());
  reading_.report_damage(damage.message, line_ + damage.line, rank);
  if (!rank.known()) {
    ++losses_;
    return;
  }
  // One broken record keeps its place in the rank's count of calls.
  const int64_t count = damage.rank.known() || damage.call != nullptr ? 1 : 0;
  reading_.add_lost(rank_for(static_cast<Word>(*rank)), damage.call, count, line_ + damage.line);
}

void BatchRouter::mark_losses(int32_t rank) {
  if (std::exchange(losses_marked_[rank], losses_) != losses_) reading_.add_lost(rank, nullptr, 0);
}

void BatchRouter::finish() {
  if (!reading_.input().damage().empty()) {
    JsonEvent cut;
    cut.message = reading_.input().damage();
    take_damage(cut);
  }
  if (has_marked_loss_ && !damaged_) reading_.report_damage("the trace marks calls as lost");
  if (losses_ > 0 && in_document_ && has_calls_without_rank_) mark_losses(FileReading::kRankToCome);
  end_document();
  if (losses_ == 0) return;
  for (const int32_t rank : reading_.ranks()) mark_losses(rank);
}

}  // namespace mpitrace
