#include "verifier/races/polls.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <map>

#include "analysis/graph.h"

namespace wavecnt::inline verifier {
namespace {

// Stands for all of scratch, where unoptimised code keeps its variables.
constexpr RegisterRange kAnyScratch = Registers(kRegisterSlots);

bool ReturnsValue(const Operation& op) { return !op.Find(Role::kDestination).empty(); }

bool UsesScratch(const Operation& op, const Function& function) {
  // Where scratch is reached through a resource, compilers keep that in s[0:3].
  const bool has_resource = function.descriptor && function.descriptor->scratch_buffer;
  return op.Has(Trait::kScratch) || (has_resource && op.Has(Trait::kBuffer) && op.Find(Role::kDescriptor).first == 0);
}

// EXEC is left out, since a mask that is saved and restored would carry everything along.
bool ReadsAnyOf(const Operation& op, const Cells& cells) {
  return std::ranges::any_of(op.operands, [&](const Operand& operand) {
    return !operand.written && !operand.registers.Overlaps(kExecPair) && cells.HasAny(operand.registers);
  });
}

void MarkResults(const Operation& op, bool is_marked, Cells& cells) {
  for (const Operand& operand : op.operands) {
    if (operand.written) is_marked ? cells.Add(operand.registers) : cells.Remove(operand.registers);
  }
}

bool TakesAddressFrom(const Operation& op, const Cells& cells) {
  if (op.Has(Trait::kReadsLdsDirect)) return cells.Has(kM0);
  return std::ranges::any_of(op.operands, [&](const Operand& operand) {
    const bool is_address =
        operand.role == Role::kAddress || operand.role == Role::kDescriptor || operand.role == Role::kOffset ||
        (operand.registers.first == kM0 && op.traits.HasAny({Trait::kCountsInLds, Trait::kAddsThreadId}));
    return is_address && !operand.written && cells.HasAny(operand.registers);
  });
}

bool TakesDataFrom(const Operation& op, const Cells& cells) {
  return std::ranges::any_of(op.operands, [&](const Operand& operand) {
    return operand.role == Role::kData && !operand.written && cells.HasAny(operand.registers);
  });
}

class PollFinder {
 public:
  PollFinder(const RaceSubject& subject, const LoopNest& loops)
      : subject_(subject),
        program_(subject.program()),
        blocks_(subject.function().blocks),
        loops_(loops),
        predecessors_(Predecessors(blocks_)) {
    polls_.may_wait.resize(blocks_.size());
  }

  Polls Run() && {
    std::map<uint32_t, Region> bodies;
    Region all;
    for (uint32_t block = 0; block < blocks_.size(); ++block) {
      all.push_back(block);
      for (uint32_t loop = LoopOf(block); loop != kNowhere; loop = loops_.enclosing[loop])
        bodies[loop].push_back(block);
    }
    for (const auto& [header, body] : bodies) LookAtLoop(body);
    FindArrivals(all);
    FindReadsBeforeSwaps();
    return std::move(polls_);
  }

 private:
  using Region = std::vector<uint32_t>;  // Blocks, in order. A loop's first is its header.

  uint32_t LoopOf(uint32_t block) const {
    return loops_.last_latch[block] != kNowhere ? block : loops_.enclosing[block];
  }

  template <typename Wanted>
  std::vector<uint32_t> Find(const Region& region, const Wanted& wanted) const {
    std::vector<uint32_t> found;
    for (const uint32_t block : region) {
      for (uint32_t at = blocks_[block].begin; at < blocks_[block].end; ++at) {
        if (wanted(program_.op(at))) found.push_back(at);
      }
    }
    return found;
  }

  // Whether it reads what another wave may write meanwhile.
  bool MaySeeFlag(const Operation& op) const {
    if (op.Has(Trait::kReadsLdsDirect)) return true;
    return op.IsMemory() && ReturnsValue(op) && !UsesScratch(op, subject_.function()) &&
           (subject_.IsAccess(op) || op.Has(Trait::kAtomic) || op.scope != Scope::kNone);
  }

  // Runs `step` over the region until nothing changes. Returns what comes back to its first block, which it does not
  // follow unless `goes_round`.
  template <typename StepOver>
  Cells Spread(const Region& region, const Cells& on_entry, bool goes_round, const StepOver& step) const {
    absl::flat_hash_map<uint32_t, Cells> before = {{region.front(), on_entry}};
    Cells returned;
    for (std::set<uint32_t> work(region.begin(), region.end()); !work.empty();) {
      const uint32_t block = work.extract(work.begin()).value();
      Cells cells = before[block];
      for (uint32_t at = blocks_[block].begin; at < blocks_[block].end; ++at) step(block, at, cells);
      for (const Edge edge : blocks_[block].successors) {
        if (edge.block == region.front()) returned.Add(cells);
        const bool follows = edge.block == region.front() ? goes_round : std::ranges::binary_search(region, edge.block);
        if (follows && before[edge.block].Add(cells)) work.insert(edge.block);
      }
    }
    return returned;
  }

  // The blocks in which a branch or EXEC depends on what one of these instructions has read.
  template <typename IsSource>
  std::set<uint32_t> BlocksThatTest(const Region& region, bool counts_exec, const IsSource& is_source) const {
    std::set<uint32_t> testing;
    Spread(region, {}, true, [&](uint32_t block, uint32_t at, Cells& derived) {
      const Operation& op = program_.op(at);
      const bool is_scratch = op.IsMemory() && UsesScratch(op, subject_.function());
      const bool reads = ReadsAnyOf(op, derived) || (is_scratch && derived.HasAny(kAnyScratch));
      const bool is_derived = is_source(at) || (reads && (is_scratch || !op.Has(Trait::kLoad)));
      if (is_derived && (op.flow == Flow::kConditionalBranch || (counts_exec && op.Writes(kExecPair))))
        testing.insert(block);
      if (is_derived && is_scratch) derived.Add(kAnyScratch);
      // A write under a part of EXEC may leave the value in the other lanes, but compilers do not test it there.
      MarkResults(op, is_derived, derived);
    });
    return testing;
  }

  struct Motion {
    std::set<uint32_t> moving;    // The accesses whose address changes from one round to the next.
    std::set<uint32_t> updating;  // The swaps whose operands do. A lock tries the same ones each time.
  };

  // Every register that the loop writes is first taken to change, and those that do not are dropped round by round.
  // What is reloaded from a spill is taken not to change, since that can only make more polls.
  Motion MotionIn(const Region& body) const {
    Cells changing;
    for (const uint32_t at : Find(body, [](const Operation&) { return true; }))
      MarkResults(program_.op(at), true, changing);
    for (;;) {
      Motion motion;
      Cells kept = Spread(body, changing, false, [&](uint32_t /*block*/, uint32_t at, Cells& cells) {
        const Operation& op = program_.op(at);
        if (TakesAddressFrom(op, cells)) motion.moving.insert(at);
        if (op.Has(Trait::kComparesAndSwaps) && TakesDataFrom(op, cells)) motion.updating.insert(at);
        const bool is_reload = op.Is(Special::kReadLane) || UsesScratch(op, subject_.function());
        MarkResults(op, !is_reload && (MaySeeFlag(op) || ReadsAnyOf(op, cells)), cells);
      });
      if (!Cells(kept).Add(changing)) return motion;
      changing = kept;
    }
  }

  void LookAtLoop(const Region& body) {
    std::vector<uint32_t> reads = Find(body, [&](const Operation& op) { return MaySeeFlag(op); });
    if (reads.empty() || !Find(body, IsBarrier).empty()) return;
    // A loop around a search comes back to its first address too. It is a poll only if it does no other work.
    const auto works = [&](const Operation& op) {
      return op.traits.HasAny({Trait::kLoad, Trait::kStore}) && !MaySeeFlag(op) &&
             !UsesScratch(op, subject_.function());
    };
    const bool is_outer_work = loops_.height[body.front()] > 1 && !Find(body, works).empty();
    const Motion motion = MotionIn(body);
    const bool updates_global =
        std::ranges::any_of(motion.updating, [&](uint32_t at) { return !subject_.IsAccess(program_.op(at)); });
    std::erase_if(reads, [&](uint32_t at) {
      const bool is_inner = std::ranges::any_of(
          body, [&](uint32_t block) { return blocks_[block].Contains(at) && LoopOf(block) != body.front(); });
      return motion.moving.contains(at) || motion.updating.contains(at) || (is_inner && is_outer_work) ||
             (updates_global && !subject_.IsAccess(program_.op(at))) ||
             BlocksThatTest(body, true, [at](uint32_t source) { return source == at; }).empty();
    });
    if (reads.empty()) return;
    polls_.reads.insert(reads.begin(), reads.end());
    for (const uint32_t block : body) polls_.may_wait[block] = true;
    AddFirstTry(body.front(), reads);
  }

  // Compilers may read the flag once before the loop, and skip the loop if it is set.
  void AddFirstTry(uint32_t header, const std::vector<uint32_t>& reads) {
    constexpr size_t kFurthestBlocks = 3;
    const auto is_alike = [&](const Operation& op) {
      return std::ranges::any_of(reads, [&](uint32_t at) {
        return op.opcode == program_.op(at).opcode && op.immediate == program_.op(at).immediate;
      });
    };
    Region way;
    for (uint32_t block = loops_.preheader[header]; block != kNowhere && way.size() < kFurthestBlocks;) {
      way.insert(way.begin(), block);
      if (const std::vector<uint32_t> tries = Find({block}, is_alike); !tries.empty()) {
        if (BlocksThatTest(way, true, [&](uint32_t at) { return at == tries.back(); }).empty()) return;
        polls_.reads.insert(tries.back());
        for (const uint32_t passed : way) polls_.may_wait[passed] = true;
        return;
      }
      const std::vector<uint32_t>& before = predecessors_[block];
      block = before.size() == 1 && before.front() < block ? before.front() : kNowhere;
    }
  }

  // Where such a test only sets EXEC, the lanes are not known to be active, and no race is shown in them anyway.
  void FindArrivals(const Region& all) {
    const auto counts = [&](const Operation& op) {
      return op.Has(Trait::kAtomic) && ReturnsValue(op) && subject_.IsAccess(op);
    };
    if (Find(all, counts).empty()) return;
    for (const uint32_t block : BlocksThatTest(all, false, [&](uint32_t at) { return counts(program_.op(at)); }))
      polls_.may_wait[block] = true;
  }

  void FindReadsBeforeSwaps() {
    const auto swaps = [&](const Operation& op) { return op.Has(Trait::kComparesAndSwaps) && subject_.IsAccess(op); };
    std::vector<bool> leads_to_swap(blocks_.size());  // From its end.
    std::set<uint32_t> work;
    for (uint32_t block = 0; block < blocks_.size(); ++block) {
      if (!Find({block}, swaps).empty()) work.insert(block);
    }
    while (!work.empty()) {
      const uint32_t block = work.extract(work.begin()).value();
      bool leads = leads_to_swap[block];
      for (uint32_t at = blocks_[block].end; at-- > blocks_[block].begin;) {
        const Operation& op = program_.op(at);
        leads = swaps(op) || (leads && !IsBarrier(op));
        if (leads && subject_.IsAccess(op)) polls_.reads_before_swaps.insert(at);
      }
      for (const uint32_t before : predecessors_[block]) {
        if (!leads || leads_to_swap[before]) continue;
        leads_to_swap[before] = true;
        work.insert(before);
      }
    }
  }

  const RaceSubject& subject_;
  const Program& program_;
  const std::vector<Block>& blocks_;
  const LoopNest& loops_;
  std::vector<std::vector<uint32_t>> predecessors_;
  Polls polls_;
};

}  // namespace

Polls FindPolls(const RaceSubject& subject, const LoopNest& loops) { return PollFinder(subject, loops).Run(); }

}  // namespace wavecnt::inline verifier
