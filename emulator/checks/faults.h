// What a run has found, and what it only doubts so far.
//
// A value that nothing has set, or that a race or a read past the end has given, does no harm if it is dropped. So such
// a read is only a doubt, which the value carries along. It becomes a fault at an address, a branch or a store.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <map>
#include <tuple>
#include <vector>

#include "emulator/run_kernel.h"

namespace wavecnt::inline emulator {

struct LoggedFault {
  RunFault fault;
  uint64_t cause = 0;  // If it is not 0, one cure serves all the faults of a rule that share it.
  uint64_t workgroup = 0;
};

// For each rule and instruction, the surest fault, of the first workgroup that had one.
class FaultLog {
 public:
  bool HasFrom(Rule rule, uint32_t at, Evidence evidence, uint64_t workgroup) const;
  void Add(LoggedFault logged);
  void Add(const FaultLog& other, Rules rules = kAllRules);
  // With one for each cause.
  std::vector<RunFault> InOrder() const;

 private:
  std::map<std::pair<uint32_t, Rule>, LoggedFault> faults_;
};

// Thrown once the fault that ends a run has been logged.
struct RunStopped {};

enum class Sink : uint8_t { kAddress, kBranch, kStore };

// Numbers a doubt within its workgroup, from 1.
using DoubtId = uint32_t;

class WorkgroupFaults {
 public:
  // It gives all but the rule, the instruction and the workgroup. It must hold what it needs by value.
  using Wording = std::function<LoggedFault()>;

  WorkgroupFaults(const Program& program, Rules rules, FaultLog& log) : program_(program), rules_(rules), log_(log) {}

  void Start(uint64_t workgroup, const GridPoint& place);
  bool Wants(Rule rule) const { return rules_.Has(rule); }
  bool is_in_first_workgroup() const { return place_ == GridPoint{}; }

  template <typename Word>
  void Report(Rule rule, uint32_t at, const Word& word, Evidence evidence = Evidence::kEstablished) {
    if (Wants(rule) && !log_.HasFrom(rule, at, evidence, workgroup_)) Log(rule, at, word());
  }
  [[noreturn]] void Stop(Rule rule, uint32_t at, RunFault fault);

  // `detail` sets it apart from others at the instruction.
  template <typename Word>
  DoubtId Doubt(Rule rule, uint32_t at, uint32_t detail, const Word& word, Evidence evidence = Evidence::kEstablished) {
    const auto [found, is_new] = ids_.try_emplace({rule, at, detail, evidence}, doubts_.size() + 1);
    if (is_new) doubts_.push_back({rule, at, word, evidence});
    return found->second;
  }
  // Of two doubts in one value, the one to blame. Unset registers are the likeliest to be harmless.
  DoubtId Graver(DoubtId a, DoubtId b) const { return a == 0 || (b != 0 && b != a && RankOf(b) > RankOf(a)) ? b : a; }
  bool IsOfRace(DoubtId doubt) const { return doubt != 0 && doubts_[doubt - 1].rule == Rule::kLdsRace; }
  void Reach(DoubtId doubt, uint32_t at, Sink sink);

 private:
  struct HeldDoubt {
    Rule rule;
    uint32_t at;
    Wording word;
    Evidence evidence;
  };

  int RankOf(DoubtId doubt) const;
  void Log(Rule rule, uint32_t at, LoggedFault logged);

  const Program& program_;
  Rules rules_;
  FaultLog& log_;
  uint64_t workgroup_ = 0;
  GridPoint place_ = {};
  std::vector<HeldDoubt> doubts_;
  absl::flat_hash_map<std::tuple<Rule, uint32_t, uint32_t, Evidence>, DoubtId> ids_;
};

}  // namespace wavecnt::inline emulator
