#include "verifier/perf/hoisting.h"

#include <fmt/core.h>

#include <algorithm>

#include "kernel/wording.h"

namespace wavecnt::inline verifier {
namespace {

class Hoister {
 public:
  Hoister(const Check& check, const WaitEffects& effects, std::set<uint32_t> untouchable)
      : check_(check), program_(check.program), effects_(effects), untouchable_(std::move(untouchable)) {}

  void Run(Findings& findings) {
    const std::vector<Block>& blocks = effects_.blocks();
    for (uint32_t index = 0; index < blocks.size(); ++index) {
      const uint32_t wait = NextWait(blocks[index], blocks[index].begin);
      if (wait != kNowhere && MayGo(blocks[index], wait)) Note(index, wait);
    }
    for (const auto& [home, group] : groups_) {
      if (group.first_after_store != kNowhere && check_.Wants(Rule::kExcessiveWait, group.first_after_store))
        findings.push_back(FindingFor(blocks[home].end - 1, group));
    }
  }

 private:
  // The waits for the loads of one block.
  struct Group {
    std::set<uint32_t> waits;
    uint32_t load = kNowhere;
    uint32_t first_after_store = kNowhere;
  };

  // The first that waits on the load counter, if it waits for 0 and only the ALUs and plain loads come before it.
  uint32_t NextWait(const Block& block, uint32_t from) const {
    for (uint32_t at = from; at < block.end && !untouchable_.contains(at); ++at) {
      const Operation& op = program_.op(at);
      if (op.waits[Counter::kLoad] != Waits::kNone)
        return op.Is(Special::kWait) && op.waits[Counter::kLoad] == 0 ? at : kNowhere;
      const bool is_plain_load =
          op.events.Has(Event::kLoad) && !op.Has(Trait::kGenericFlat) && TrafficOf(op) == Traffic::kRead;
      if (!is_plain_load && (!IsQuiet(op) || op.Is(Special::kClause))) break;
    }
    return kNowhere;
  }

  bool MayGo(const Block& block, uint32_t wait) const {
    const Annotation& annotation = program_.annotation(wait);
    return !annotation.keep && !annotation.ignored.rules.Has(Rule::kExcessiveWait) &&
           NextWait(block, wait + 1) != kNowhere;
  }

  // kNowhere if the instruction has a copy for each caller, or is the caller's.
  uint32_t OnlyBlockWith(uint32_t instruction) const {
    const std::vector<Block>& blocks = effects_.blocks();
    const auto holds = [&](const Block& block) { return block.Contains(instruction); };
    if (std::ranges::count_if(blocks, holds) != 1) return kNowhere;
    return static_cast<uint32_t>(std::ranges::find_if(blocks, holds) - blocks.begin());
  }

  void Note(uint32_t index, uint32_t wait) {
    WaitEffects::State state = effects_.Before(index);
    effects_.Transfer({effects_.blocks()[index].begin, wait, {}}, state);
    if (state.outstanding.IsUnknown(Counter::kLoad)) return;
    const QueueModel& queues = effects_.rules().queues();
    bool follows_store = false;
    for (const Cohort& cohort : state.cohorts.all()) {
      if (queues[cohort.event].counter != Counter::kLoad) continue;
      const bool is_load = cohort.event == Event::kLoad && cohort.traffic == Traffic::kRead;
      const bool is_store = cohort.event == Event::kStore && cohort.traffic == Traffic::kWrite;
      if (!is_load && !is_store) return;
      follows_store = follows_store || (is_store && (cohort.ages & 1) != 0);
    }
    uint32_t home = kNowhere;
    uint32_t load = kNowhere;
    for (const Pending& pending : state.in_flight) {
      if (pending.hold != Hold::kResult || queues[pending.event].counter != Counter::kLoad) continue;
      const uint32_t own = OnlyBlockWith(pending.producer);
      if (own >= index || (home != kNowhere && own != home)) return;
      home = own;
      load = pending.producer;
    }
    if (home == kNowhere || OnlyBlockWith(wait) != index) return;
    if (!kLocalTransfers.Has(program_.instructions[effects_.blocks()[home].end - 1].transfer)) return;
    Group& group = groups_[home];
    group.waits.insert(wait);
    group.load = load;
    if (follows_store) group.first_after_store = std::min(group.first_after_store, wait);
  }

  // `last` ends the block of the loads.
  Finding FindingFor(uint32_t last, const Group& group) const {
    const std::string_view counter = CounterName(program_.target.family(), Counter::kLoad);
    const bool runs_on = program_.op(last).flow == Flow::kNext;
    Finding finding = {.rule = Rule::kExcessiveWait,
                       .severity = Severity::kPerf,
                       .instruction = group.first_after_store,
                       .producer = group.load};
    finding.message = fmt::format(
        "this wait is for a load from before a branch, and so also waits for a later store; wait on {} for 0 {} {} "
        "instead{}",
        counter, runs_on ? "after" : "before", PlaceName(program_, last),
        group.waits.size() == 1 ? "" : fmt::format(", in place of {} waits", group.waits.size()));
    finding.producer_note = "loaded here";
    finding.edits = {{group.first_after_store, SetThreshold{Counter::kLoad, Waits::kNone}}};
    for (const uint32_t wait : group.waits) {
      if (wait != group.first_after_store) finding.edits.push_back({wait, SetThreshold{Counter::kLoad, Waits::kNone}});
    }
    const Waits flush = Waits::Zero({Counter::kLoad});
    finding.edits.push_back(runs_on ? Edit{last, AppendWait{flush}} : Edit{last, AddWait{flush}, last});
    return finding;
  }

  const Check& check_;
  const Program& program_;
  const WaitEffects& effects_;
  std::set<uint32_t> untouchable_;
  std::map<uint32_t, Group> groups_;  // By the block of their loads.
};

}  // namespace

void HoistWaits(const Check& check, const WaitEffects& effects, const std::set<uint32_t>& pinned,
                const std::set<uint32_t>& in_doubt, Findings& findings) {
  // With scope bits, an atomic or volatile access has some, so a store and a load with none need no wait between them.
  const bool shows_plain = check.rules.assumes_plain || check.program.target.Has(Capability::kScopeBits);
  const bool counts_stores = effects.rules().queues()[Event::kStore].counter == Counter::kLoad;
  if (!shows_plain || !counts_stores || check.program.sources->has_variance) return;
  std::set<uint32_t> untouchable = pinned;
  untouchable.insert(in_doubt.begin(), in_doubt.end());
  for (const Finding& finding : findings) {
    for (const Edit& edit : finding.edits) untouchable.insert(edit.instruction);
  }
  Hoister(check, effects, std::move(untouchable)).Run(findings);
}

}  // namespace wavecnt::inline verifier
