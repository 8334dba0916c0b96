#include "verifier/perf/wait_tuning.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "analysis/dataflow.h"
#include "analysis/graph.h"
#include "analysis/loops.h"
#include "kernel/wording.h"
#include "verifier/counters/conflicts.h"
#include "verifier/perf/outstanding.h"

namespace wavecnt {
namespace {

// Each loop is solved again with its flush, so the time grows with how deeply they nest.
constexpr int kHighestLoop = 4;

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

  // `blocks` are those of the function, or of one of its loops.
  Tuner(const Check& check, const std::vector<Block>& blocks, const std::optional<State>& entry)
      : program_(check.program),
        function_(check.function),
        blocks_(blocks),
        rules_(program_, function_),
        entry_(entry ? *entry : State{rules_.OnEntry(), Outstanding::OnEntry(function_)}) {
    states_ = Solve(blocks_, *this);
  }

  const State& Entry() const { return entry_; }

  static bool Join(State& into, const State& from) {
    const bool grew = JoinInFlight(into.in_flight, from.in_flight);
    return into.outstanding.Join(from.outstanding) || grew;
  }

  void Transfer(const Block& block, State& state) const {
    for (uint32_t at = block.begin; at < block.end; ++at) Step(at, state);
  }

  State After(uint32_t block) const {
    State state = states_[block];
    Transfer(blocks_[block], state);
    return state;
  }

  State Flushed(State state, Counter counter) const {
    rules_.Wait(Waits::Zero({counter}), state.in_flight);
    state.outstanding.Wait(Waits::Zero({counter}));
    return state;
  }

  Tunings Tune() const {
    Tunings tunings;
    for (uint32_t index = 0; index < blocks_.size(); ++index) {
      const Block& block = blocks_[index];
      State state = states_[index];
      std::array<uint32_t, kCounterCount> free_from = {};  // One change must not rest on a wait that another moves.
      bool opens_function = block.begin == function_.entry() && !function_.descriptor;
      for (uint32_t at = block.begin; at < block.end; Step(at++, state)) {
        const Operation& op = program_.op(at);
        opens_function = opens_function && op.IsPadding();
        if (!op.Is(Special::kWait) || opens_function || program_.annotation(at).keep || Varies(at)) continue;
        const Counters fields = CountersOfEncoding(program_.target.family(), op.wait_encoding, op.wait_counter);
        for (const Counter counter : (op.waits.counters() & fields & kTunableCounters)) {
          if (!state.outstanding.CanStall(counter, op.waits[counter])) {
            tunings[{at, counter}] = {Rule::kRedundantWait, {{at, SetThreshold{counter, Waits::kNone}}}};
          } else if (!state.outstanding.IsGuarded(counter) && at >= free_from[Index(counter)]) {
            free_from[Index(counter)] = Sink(block, at, counter, state.in_flight, tunings);
          }
        }
      }
    }
    return tunings;
  }

 private:
  bool Varies(uint32_t at) const { return program_.instructions[at].variance != Variance::kNone; }

  void Step(uint32_t at, State& state) const {
    if (Varies(at)) state.outstanding.Forget(kTunableCounters);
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
    std::vector<Edit> edits;
    int own_limit = Waits::kNone;
    bool has_passed_work = false;
    uint32_t at = wait + 1;
    for (int reached = Waits::kNone; reached > limit; ++at) {
      if (at == block.end || Varies(at)) return wait;
      const Operation& op = program_.op(at);
      if (op.waits[counter] < limit) break;
      const bool must_stop = !IsQuiet(op) || at + 1 == block.end || Varies(at + 1) || op.waits.counters().Has(counter);
      const int need = must_stop ? limit : std::max(limit, Need(at, counter, in_flight));
      if (need < reached) {
        Waits step;
        step.Set(counter, need);
        if (has_passed_work) edits.push_back({at, AddWait{step}, wait + 1});
        if (!has_passed_work) own_limit = need;
        reached = need;
        rules_.Wait(step, in_flight);
      }
      has_passed_work = has_passed_work || !op.IsPadding();
    }
    if (own_limit == limit) return wait;
    const bool is_unneeded = edits.empty() && own_limit == Waits::kNone;
    edits.insert(edits.begin(), {wait, SetThreshold{counter, own_limit}});
    tunings[{wait, counter}] = {is_unneeded ? Rule::kRedundantWait : Rule::kExcessiveWait, std::move(edits)};
    return at + 1;
  }

  const Program& program_;
  const Function& function_;
  const std::vector<Block>& blocks_;
  InFlightRules rules_;
  State entry_;
  std::vector<State> states_;
};

std::string Advice(const Program& program, const Tuning& tuning) {
  const SetThreshold& own = *tuning.edits.front().As<SetThreshold>();
  std::vector<std::string> steps;
  if (own.limit != Waits::kNone) steps.push_back(fmt::format("{} here", own.limit));
  for (const Edit& edit : std::span(tuning.edits).subspan(1)) {
    steps.push_back(
        fmt::format("{} before {}", edit.As<AddWait>()->waits[own.counter], PlaceName(program, edit.instruction)));
  }
  const std::string_view counter = CounterName(program.target.family(), own.counter);
  if (steps.empty()) return fmt::format("nothing needs this wait on {}", counter);
  return fmt::format("it is enough to wait on {} for {}", counter, fmt::join(steps, ", then "));
}

// The blocks from a header to its last latch, numbered from 0. Nothing if there is another way in.
std::vector<Block> BlocksOfLoop(const Function& function, const std::vector<std::vector<uint32_t>>& predecessors,
                                uint32_t header, uint32_t last_latch) {
  std::vector<Block> blocks;
  for (uint32_t index = header; index <= last_latch; ++index) {
    if (index > header && predecessors[index].front() < header) return {};
    Block& block = blocks.emplace_back(Block{function.blocks[index].begin, function.blocks[index].end, {}});
    for (const Edge edge : function.blocks[index].successors) {
      if (edge.block >= header && edge.block <= last_latch)
        block.successors.push_back({edge.block - header, edge.taken});
    }
  }
  return blocks;
}

// `flushed` is what could be done in the loop if the counter were drained after the instruction `last`.
void ReportLoop(const Check& check, uint32_t last, Counter counter, const Tunings& usual, const Tunings& flushed,
                Findings& findings) {
  const Program& program = check.program;
  const Waits flush = Waits::Zero({counter});
  Finding finding = {.rule = Rule::kLoopWait, .severity = Severity::kPerf, .producer = last};
  finding.edits = {program.op(last).flow == Flow::kNext ? Edit{last, AppendWait{flush}} : Edit{last, AddWait{flush}}};
  for (const auto& [key, tuning] : flushed) {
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
  const Tuner tuner(check, function.blocks, std::nullopt);
  const Tunings tunings = tuner.Tune();
  for (const auto& [key, tuning] : tunings) {
    if (!check.Wants(tuning.rule, key.first)) continue;
    findings.push_back({.rule = tuning.rule,
                        .severity = Severity::kPerf,
                        .instruction = key.first,
                        .message = Advice(check.program, tuning),
                        .edits = tuning.edits});
  }
  if (!check.rules.Has(Rule::kLoopWait)) return;
  const LoopNest nest(function.blocks);
  const std::vector<std::vector<uint32_t>> predecessors = Predecessors(function.blocks);
  for (uint32_t header = 0; header < function.blocks.size(); ++header) {
    const uint32_t preheader = nest.preheader[header];
    if (preheader == kNowhere || nest.height[header] > kHighestLoop) continue;
    const std::vector<Block> loop = BlocksOfLoop(function, predecessors, header, nest.last_latch[header]);
    const Tuner::State entering = tuner.After(preheader);
    for (const Counter counter : kTunableCounters) {
      if (loop.empty() || !entering.outstanding.CanStall(counter, 0)) continue;
      const Tunings flushed = Tuner(check, loop, tuner.Flushed(entering, counter)).Tune();
      ReportLoop(check, function.blocks[preheader].end - 1, counter, tunings, flushed, findings);
    }
  }
}

}  // namespace wavecnt
