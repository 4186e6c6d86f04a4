#pragma once

#include "replay/collective_order.h"
#include "replay/point_to_point.h"

namespace mpitrace {

/// One rank's persistent and partitioned requests. They are sized once, and counted at each start.
class PersistentRequests {
 public:
  /// `lose_call` is for a start of requests that the trace doesn't show.
  PersistentRequests(RankContext& context, TypeRegistry& types, Requests& requests,
                     PointToPoint& point_to_point, CollectiveOrder& order, std::function<void()> lose_call)
      : context_(context),
        types_(types),
        requests_(requests),
        point_to_point_(point_to_point),
        order_(order),
        lose_call_(std::move(lose_call)) {}

  [[gnu::noinline]] void make();
  /// For MPI_Start and MPI_Startall.
  void start(Entry& entry);
  void free() { persistent_.erase(context_.call[Role::kRequest].key()); }

 private:
  /// What an `_init` call leaves for each start.
  struct Persistent {
    const CallSpec* init = nullptr;
    const Mystery* mystery = nullptr;
    Envelope envelope;
    CollectivePart collective;
  };

  void start_one(Value request, size_t part, Transfer& transfer);

  RankContext& context_;
  TypeRegistry& types_;
  Requests& requests_;
  PointToPoint& point_to_point_;
  CollectiveOrder& order_;
  std::function<void()> lose_call_;
  FlatMap<std::shared_ptr<Persistent>> persistent_;
};

}  // namespace mpitrace
