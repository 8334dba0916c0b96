// Adds up a run's events by instruction. Its size depends on the code, not on the length of the run.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include <array>
#include <map>

#include "reports/callee_times.h"
#include "reports/kernel_report.h"
#include "sim/simulate.h"

namespace wavecnt::inline reports {

// Over all waves.
struct InstructionCost {
  Cycle issuing = 0;
  Cycle stalled = 0;
  Cycle awaited = 0;  // The stalls of the waits that ended on it.
  Cycle conflicts = 0;

  Cycle total() const { return issuing + stalled + awaited; }
};
using InstructionCosts = std::map<uint32_t, InstructionCost>;

class StallProfile : public Listener {
 public:
  explicit StallProfile(const Program& program) : program_(program), callees_(program) {}

  void OnIssue(uint32_t wave, uint32_t instruction, Cycle cycle, Cycle length) override;
  void OnStall(uint32_t wave, uint32_t instruction, Cycle begin, const Delayed& stall) override;
  void OnBankConflicts(uint32_t wave, uint32_t instruction, Cycle cycles, BankCollision worst) override;
  void OnStale(uint32_t wave, const StaleAccess& access) override;

  KernelReport Report(const Function& function, const Loops& loops, const RunSummary& summary) const;

  // Of those that ran.
  InstructionCosts Costs() const;

 private:
  struct Totals {
    int64_t count = 0;
    Cycle issue_cycles = 0;
    Cycle conflict_cycles = 0;
    BankCollision collision;
    std::array<Cycle, kCauseCount> stalls = {};
    absl::flat_hash_map<uint32_t, Cycle> awaited;
  };

  struct StaleTotals {
    StaleAccess first;
    int64_t count = 0;
  };

  Totals& TotalsOf(uint32_t instruction) {
    const auto [recent, totals] = recent_[instruction % recent_.size()];
    return totals != nullptr && recent == instruction ? *totals : MakeRecent(instruction);
  }
  Totals& MakeRecent(uint32_t instruction);
  void AddStale(KernelReport& report) const;
  void AddLines(KernelReport& report) const;
  void AddLoops(const Loops& loops, KernelReport& report) const;

  const Program& program_;
  CalleeTimes callees_;
  absl::node_hash_map<uint32_t, Totals> totals_;
  std::array<std::pair<uint32_t, Totals*>, 2048> recent_ = {};  // A cache, so that a loop needs no hashing.
  std::map<std::pair<uint32_t, uint32_t>, StaleTotals> stale_;  // By the instruction and its producer.
};

}  // namespace wavecnt::inline reports
