#pragma once

#include <vector>

#include "mpitrace/report/summary.h"

namespace mpitrace {

/// One worker's sums by function, datatype, communicator, site, file, size and time.
class TrafficTally {
 public:
  explicit TrafficTally(Timeline empty_timeline) : timeline_(std::move(empty_timeline)) {}

  /// `traffic` is what `operation` adds. Only the first of a call's operations of a kind counts the call.
  void add(const Entry& entry, const Transfer& operation, const Traffic& traffic);
  /// Appends its rows. merge_named_rows then joins those of all workers.
  void add_to(Summary& summary) const;

 private:
  /// Sums for things that have dense ids.
  template <class Named>
  struct ById {
    struct Row {
      const Named* named = nullptr;
      Traffic traffic;
    };

    Traffic& operator[](const Named& named) {
      if (named.id >= rows.size()) rows.resize(named.id + 1);
      rows[named.id].named = &named;
      return rows[named.id].traffic;
    }
    std::vector<Row> rows;
  };

  void add_by_datatype(const Transfer& operation, const Traffic& traffic);
  void add_by_size(const Transfer& operation, const Traffic& traffic);

  std::vector<TrafficByKind> by_call_;
  ById<Label> by_datatype_;
  ById<Label> by_site_;
  ById<Label> by_file_;
  ById<CommIdentity> by_comm_;
  Traffic without_datatype_;
  Traffic without_comm_;
  Histogram histogram_{};
  Timeline timeline_;
};

/// Joins rows of one name, and puts those with the most bytes first.
void merge_named_rows(Summary& summary);

}  // namespace mpitrace
