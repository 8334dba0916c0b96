#include "verifier/perf/wait_tuning.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "analysis/dataflow.h"
#include "kernel/wording.h"
#include "verifier/counters/conflicts.h"
#include "verifier/perf/outstanding.h"

namespace wavecnt {
namespace {

// Trying a flush solves the function again, so a large one with very many loops has only its first ones tried.
constexpr size_t kMostLoopSteps = 20'000'000;

// A wait for 0 on the way into a loop.
struct Flush {
  uint32_t block = kNowhere;
  Counter counter = Counter::kLoad;
};

struct Tuning {
  Rule rule;
  std::vector<Edit> edits;
  bool operator==(const Tuning&) const = default;
};
using Tunings = std::map<std::pair<uint32_t, Counter>, Tuning>;

bool IsQuiet(const Operation& op) {
  const bool plain_scalar = op.IsSalu() && op.special == Special::kNone && op.flow == Flow::kNext &&
                            op.events.empty() && op.action.function != ScalarFunction::kGetPc;
  return op.IsValu() || plain_scalar || op.IsPadding() || op.Is(Special::kSetVgprMsb);
}

class Tuner {
 public:
  struct State {
    InFlight in_flight;
    Outstanding outstanding;
  };

  Tuner(const Check& check, Flush flush)
      : program_(check.program), function_(check.function), rules_(program_, function_), flush_(flush) {
    states_ = Solve(function_, *this);
  }

  State Entry() const { return {rules_.OnEntry(), Outstanding::OnEntry(function_)}; }

  static bool Join(State& into, const State& from) {
    const bool grew = JoinInFlight(into.in_flight, from.in_flight);
    return into.outstanding.Join(from.outstanding) || grew;
  }

  void Transfer(const Block& block, State& state) const {
    for (uint32_t at = block.begin; at < block.end; ++at) Step(at, state);
    if (flush_.block == kNowhere || &block != &function_.blocks[flush_.block]) return;
    rules_.Wait(Waits::Zero({flush_.counter}), state.in_flight);
    state.outstanding.Wait(Waits::Zero({flush_.counter}));
  }

  Outstanding After(uint32_t block) const {
    State state = states_[block];
    Transfer(function_.blocks[block], state);
    return state.outstanding;
  }

  Tunings Tune(uint32_t first_block, uint32_t last_block) const {
    Tunings tunings;
    for (uint32_t index = first_block; index <= last_block; ++index) {
      const Block& block = function_.blocks[index];
      State state = states_[index];
      std::array<uint32_t, kCounterCount> free_from = {};  // One change must not rest on a wait that another moves.
      bool opens_function = index == 0 && !function_.descriptor;
      for (uint32_t at = block.begin; at < block.end; Step(at++, state)) {
        const Operation& op = program_.op(at);
        opens_function = opens_function && op.IsPadding();
        if (!op.Is(Special::kWait) || opens_function || program_.annotation(at).keep) continue;
        const Counters fields = CountersOfEncoding(program_.target.family(), op.wait_encoding, op.wait_counter);
        for (const Counter counter : (op.waits.counters() & fields & kTunableCounters)) {
          if (!state.outstanding.CanStall(counter, op.waits[counter])) {
            tunings[{at, counter}] = {Rule::kRedundantWait, {{Edit::Kind::kSet, at, counter, Waits::kNone}}};
          } else if (!state.outstanding.IsGuarded(counter) && at >= free_from[Index(counter)]) {
            free_from[Index(counter)] = Sink(block, at, counter, state.in_flight, tunings);
          }
        }
      }
    }
    return tunings;
  }

 private:
  void Step(uint32_t at, State& state) const {
    rules_.Before(at, state.in_flight);
    rules_.Advance(at, state.in_flight);
    rules_.AddEntries(at, state.in_flight);
    state.outstanding.Wait(program_.op(at).waits);
    state.outstanding.Issue(program_.instructions[at], rules_.queues());
  }

  int Need(uint32_t at, Counter counter, const InFlight& in_flight) const {
    int need = Waits::kNone;
    for (const Pending& pending : in_flight) {
      // A finished operation also frees its sources, which other counters track.
      const bool counts = rules_.queues()[pending.event].counter == counter;
      const int later_readers = pending.hold == Hold::kSource ? pending.later_readers[Index(counter)] : 0;
      if ((counts || later_readers > 0) && FindConflict(program_, rules_.queues(), at, pending, false)) {
        need = std::min(need, counts ? pending.younger : later_readers - 1);
      }
    }
    return need;
  }

  // Returns the first instruction that the change does not depend on.
  uint32_t Sink(const Block& block, uint32_t wait, Counter counter, InFlight in_flight, Tunings& tunings) const {
    const int limit = program_.op(wait).waits[counter];
    std::vector<Edit> edits = {{Edit::Kind::kSet, wait, counter, Waits::kNone}};
    bool has_passed_work = false;
    uint32_t at = wait + 1;
    for (int reached = Waits::kNone; reached > limit; ++at) {
      if (at == block.end) return wait;
      const Operation& op = program_.op(at);
      if (op.waits[counter] < limit) break;
      const bool must_stop = !IsQuiet(op) || at + 1 == block.end || op.waits.counters().Has(counter);
      const int need = must_stop ? limit : std::max(limit, Need(at, counter, in_flight));
      if (need < reached) {
        if (has_passed_work) edits.push_back({Edit::Kind::kBefore, at, counter, need});
        if (!has_passed_work) edits.front().limit = need;
        reached = need;
        Waits step;
        step.Set(counter, need);
        rules_.Wait(step, in_flight);
      }
      has_passed_work = has_passed_work || !op.IsPadding();
    }
    if (edits.front().limit == limit) return wait;
    const bool is_unneeded = edits.size() == 1 && edits.front().limit == Waits::kNone;
    tunings[{wait, counter}] = {is_unneeded ? Rule::kRedundantWait : Rule::kExcessiveWait, std::move(edits)};
    return at + 1;
  }

  const Program& program_;
  const Function& function_;
  InFlightRules rules_;
  Flush flush_;
  std::vector<State> states_;
};

std::string Advice(const Program& program, const Tuning& tuning) {
  std::vector<std::string> steps;
  for (const Edit& edit : tuning.edits) {
    if (edit.limit == Waits::kNone) continue;
    steps.push_back(edit.kind == Edit::Kind::kSet
                        ? fmt::format("{} here", edit.limit)
                        : fmt::format("{} before {}", edit.limit, PlaceName(program, edit.instruction)));
  }
  const std::string_view counter = CounterName(program.target.family(), tuning.edits.front().counter);
  if (steps.empty()) return fmt::format("nothing needs this wait on {}", counter);
  return fmt::format("it is enough to wait on {} for {}", counter, fmt::join(steps, ", then "));
}

struct LoopEntry {
  uint32_t preheader = kNowhere;
  uint32_t last_latch = 0;
  int entries = 0;
};

std::map<uint32_t, LoopEntry> LoopEntries(const Function& function) {
  std::map<uint32_t, LoopEntry> by_header;
  for (uint32_t block = 0; block < function.blocks.size(); ++block) {
    for (const Edge edge : function.blocks[block].successors) {
      LoopEntry& entry = by_header[edge.block];
      if (block >= edge.block) {
        entry.last_latch = block;
      } else {
        entry.preheader = block;
        ++entry.entries;
      }
    }
  }
  std::erase_if(by_header,
                [](const auto& item) { return item.second.last_latch < item.first || item.second.entries != 1; });
  return by_header;
}

void CheckLoop(const Check& check, uint32_t header, const LoopEntry& loop, Counter counter, const Tunings& usual,
               Findings& findings) {
  const Program& program = check.program;
  const uint32_t last = check.function.blocks[loop.preheader].end - 1;
  const Edit::Kind kind = program.op(last).flow == Flow::kNext ? Edit::Kind::kAfter : Edit::Kind::kBefore;
  Finding finding = {
      .rule = Rule::kLoopWait, .severity = Severity::kPerf, .producer = last, .edits = {{kind, last, counter, 0}}};
  for (const auto& [key, tuning] : Tuner(check, {loop.preheader, counter}).Tune(header, loop.last_latch)) {
    const auto before = usual.find(key);
    if (key.second != counter || !check.Wants(Rule::kLoopWait, key.first)) continue;
    if (finding.message.empty() && (before == usual.end() || before->second != tuning)) {
      finding.instruction = key.first;
      finding.message =
          "only the first iteration needs a wait this strict; with a flush before the loop, " + Advice(program, tuning);
    }
    finding.edits.insert(finding.edits.end(), tuning.edits.begin(), tuning.edits.end());
  }
  finding.producer_note =
      fmt::format("wait for {} to be 0 here, on the way into the loop", CounterName(program.target.family(), counter));
  if (!finding.message.empty()) findings.push_back(std::move(finding));
}

}  // namespace

void CheckWaitTuning(const Check& check, Findings& findings) {
  const Function& function = check.function;
  const Tuner tuner(check, {});
  const Tunings tunings = tuner.Tune(0, static_cast<uint32_t>(function.blocks.size()) - 1);
  for (const auto& [key, tuning] : tunings) {
    if (!check.Wants(tuning.rule, key.first)) continue;
    findings.push_back({.rule = tuning.rule,
                        .severity = Severity::kPerf,
                        .instruction = key.first,
                        .message = Advice(check.program, tuning),
                        .edits = tuning.edits});
  }
  if (!check.rules.Has(Rule::kLoopWait)) return;
  size_t size = 0;
  for (const Block& block : function.blocks) size += block.end - block.begin;
  size_t steps = 0;
  for (const auto& [header, loop] : LoopEntries(function)) {
    const Outstanding entering = tuner.After(loop.preheader);
    for (const Counter counter : kTunableCounters) {
      if (!entering.CanStall(counter, 0)) continue;
      steps += size;
      if (steps < kMostLoopSteps) CheckLoop(check, header, loop, counter, tunings, findings);
    }
  }
}

}  // namespace wavecnt
