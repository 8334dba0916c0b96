// Records a run slice by slice until its budget is spent, and from then on as sums over windows of time, which
// double in length whenever there are too many. So its size does not depend on the length of the run.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <vector>

#include "reports/kernel_report.h"
#include "sim/listener.h"

namespace wavecnt::inline reports {

class TimelineRecorder : public Listener {
 public:
  // The `kernels` of one report share one budget.
  TimelineRecorder(const Program& program, size_t kernels);

  void OnIssue(uint32_t wave, uint32_t instruction, Cycle cycle, Cycle length) override;
  void OnStall(uint32_t wave, uint32_t instruction, Cycle begin, const Delayed& stall) override;
  bool WantsOperations() const override { return true; }
  void OnOperation(uint32_t wave, Counter counter, Cycle begin, Cycle done) override;

  // `kernel` is the report of the same run.
  Timeline Finish(const KernelReport& kernel) &&;

 private:
  struct Sum {
    Cycle cycles = 0;
    Cycle longest = 0;
    uint32_t instruction = 0;  // Of the longest.

    void Add(const Sum& other);
  };
  using Window = std::array<Sum, kCauseCount + 1>;

  // Until Finish, its slices hold instructions in place of lines.
  struct Recording {
    WaveTrack track;
    std::vector<Window> windows = {};
    Cycle summed = 0;
  };

  Recording* RecordingOf(uint32_t wave, Cycle now);  // Null for a wave past the limit.
  void Add(uint32_t wave, Cycle begin, const Slice& slice);
  void AddToWindows(Recording& recording, const Slice& slice);
  void DoubleWindows();
  std::vector<std::string> Notes(const KernelReport& kernel) const;

  const Program& program_;
  size_t slices_left_;
  size_t most_windows_;
  size_t windows_ = 0;
  int window_bits_ = 4;
  absl::flat_hash_map<uint32_t, Recording> recordings_;  // By wave.
};

}  // namespace wavecnt::inline reports
