#include "emulator/checks/faults.h"

#include <fmt/core.h>

#include <set>

#include "kernel/wording.h"

namespace wavecnt::inline emulator {

bool FaultLog::HasFrom(Rule rule, uint32_t at, Evidence evidence, uint64_t workgroup) const {
  const auto found = faults_.find({at, rule});
  return found != faults_.end() &&
         std::pair(found->second.fault.evidence, found->second.workgroup) <= std::pair(evidence, workgroup);
}

void FaultLog::Add(LoggedFault logged) {
  const std::pair key(logged.fault.instruction, logged.fault.rule);
  if (!HasFrom(key.second, key.first, logged.fault.evidence, logged.workgroup)) faults_[key] = std::move(logged);
}

void FaultLog::Add(const FaultLog& other, Rules rules) {
  for (const auto& [key, logged] : other.faults_) {
    if (rules.Has(key.second)) Add(logged);
  }
}

std::vector<RunFault> FaultLog::InOrder() const {
  std::vector<RunFault> faults;
  std::set<std::pair<Rule, uint64_t>> causes;
  for (const auto& [key, logged] : faults_) {
    if (logged.cause == 0 || causes.emplace(key.second, logged.cause).second) faults.push_back(logged.fault);
  }
  return faults;
}

void WorkgroupFaults::Start(uint64_t workgroup, const GridPoint& place) {
  workgroup_ = workgroup;
  place_ = place;
  doubts_.clear();
  ids_.clear();
}

void WorkgroupFaults::Log(Rule rule, uint32_t at, LoggedFault logged) {
  logged.fault.rule = rule;
  logged.fault.instruction = at;
  logged.fault.workgroup = place_;
  logged.workgroup = workgroup_;
  log_.Add(std::move(logged));
}

void WorkgroupFaults::Stop(Rule rule, uint32_t at, RunFault fault) {
  Log(rule, at, {std::move(fault)});
  throw RunStopped();
}

int WorkgroupFaults::RankOf(DoubtId doubt) const {
  const Rule rule = doubts_[doubt - 1].rule;
  if (!Wants(rule)) return 0;
  if (doubts_[doubt - 1].evidence != Evidence::kEstablished) return 1;
  return rule == Rule::kUnsetRegister ? 2 : rule == Rule::kUnsetLds ? 3 : 4;
}

void WorkgroupFaults::Reach(DoubtId doubt, uint32_t at, Sink sink) {
  if (doubt == 0) return;
  const HeldDoubt& held = doubts_[doubt - 1];
  Report(
      held.rule, held.at,
      [&] {
        constexpr std::array kSinks = {"an address", "a branch", "a store"};
        LoggedFault logged = held.word();
        RunFault& fault = logged.fault;
        const std::string reach = fmt::format("the value reaches {}", kSinks[Index(sink)]);
        if (fault.producer != kNowhere) {
          fault.producer_note += fmt::format("; {} at {}", reach, PlaceName(program_, at));
        } else if (at == held.at) {
          fault.message += fmt::format(", and {} here", reach);
        } else {
          fault.producer = at;
          fault.producer_note = reach + " here";
        }
        return logged;
      },
      held.evidence);
}

}  // namespace wavecnt::inline emulator
