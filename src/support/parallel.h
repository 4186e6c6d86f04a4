#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace mpitrace {

/// How many CPUs this process may use, by its affinity mask and its control group's quota.
unsigned allowed_cpus();

/// Calls `work(item, worker)` for each item below `count`, with `worker` below `threads`. Items are
/// handed out in ascending order. If some throw, the lowest one's exception is thrown here.
void parallel_for(size_t count, unsigned threads, const std::function<void(size_t, unsigned)>& work);

struct PipelineStages {
  std::function<bool(size_t slot)> produce;
  std::function<void(size_t slot, unsigned worker)> transform;
  std::function<void(size_t slot)> consume;
};

void run_pipeline(unsigned threads, size_t slots, const PipelineStages& stages);

/// Makes jobs one at a time until `produce` returns false, transforms them in parallel, and consumes
/// them one at a time in the order they were made. The few `jobs` are used over and over.
template <class Job, class Produce, class Transform, class Consume>
void ordered_pipeline(unsigned threads, std::vector<Job>& jobs, Produce produce, Transform transform,
                      Consume consume) {
  jobs.resize(threads == 1 ? 1 : 2 * size_t{threads});
  run_pipeline(threads, jobs.size(),
               {[&](size_t slot) { return produce(jobs[slot]); },
                [&](size_t slot, unsigned worker) { transform(jobs[slot], worker); },
                [&](size_t slot) { consume(jobs[slot]); }});
}

/// Keeps one worker's state off the cache lines of the next.
constexpr size_t kCacheLine = 128;

}  // namespace mpitrace
