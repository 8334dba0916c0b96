#include "verifier/perf/fence_use.h"

#include <algorithm>

#include "analysis/wave_ways.h"
#include "models/barriers.h"
#include "models/fences.h"
#include "verifier/cures/wave_agreement.h"
#include "verifier/perf/fence_advice.h"
#include "verifier/perf/signals.h"

namespace wavecnt::inline verifier {
namespace {

constexpr size_t kMostFenceSearches = 512;  // Each is of the whole function.

bool HoldsWaves(const Operation& op) { return op.Is(Special::kBarrier) || op.Is(Special::kBarrierWait); }

// A callee may do anything, and a named or a cluster's barrier joins other waves than the workgroup's.
bool HidesFenceUse(const Operation& op) {
  const bool is_split = op.Is(Special::kBarrierSignal) || op.Is(Special::kBarrierWait);
  const bool is_other_barrier = is_split && (op.Reads(Registers(kM0)) ||
                                             BarrierNumbered(static_cast<int16_t>(op.immediate)) != kWorkgroupBarrier);
  return op.IsCall() || op.flow == Flow::kIndirectJump || is_other_barrier;
}

class FenceChecker {
 public:
  FenceChecker(const Check& check, Findings& findings)
      : check_(check), program_(check.program), graph_(check.program, check.function), findings_(findings) {
    for (CodePoint point = 0; point < graph_.size(); ++point) {
      const Operation* op = graph_.OperationAt(point);
      if (op == nullptr) continue;
      if (IsFence(*op) && ScopeAt(point) >= Scope::kDevice) fences_.push_back(point);
      if (MayPoll(*op)) polls_.push_back(point);
      if (MayPublish(*op)) publishers_.push_back(point);
      if (op->IsVmem() && IsSharedAccess(*op)) accesses_.push_back(point);
    }
  }

  void Run() {
    if (polls_.empty() && publishers_.empty()) return FindWide();
    if (fences_.size() + polls_.size() <= kMostFenceSearches) FindRepeated();
  }

 private:
  const Operation& OpAt(CodePoint point) const { return *graph_.OperationAt(point); }
  Scope ScopeAt(CodePoint fence) const { return FenceScope(program_.target, OpAt(fence)); }
  bool IsLone(CodePoint point) const { return is_lone_[graph_.BlockOf(point)]; }

  std::vector<bool> ReachBeforeBarrier(std::span<const CodePoint> starts) const {
    return graph_.Reach(starts, [&](CodePoint point) { return !graph_.IsEnd(point) && HoldsWaves(OpAt(point)); });
  }

  // With tgsplit and no scope bits, the workgroup's invalidate is the device's.
  bool IsForSplitWorkgroup(CodePoint fence) const {
    return check_.function.descriptor->splits_workgroups && OpAt(fence).scope == Scope::kNone;
  }

  // The host or another GPU may be watching plain data that a write-back of the system's scope sends it.
  void FindWide() {
    const auto is_for_host = [&](CodePoint fence) {
      return OpAt(fence).Has(Trait::kWriteback) && ScopeAt(fence) == Scope::kSystem;
    };
    if (std::ranges::any_of(fences_, is_for_host) || MaySignal(program_, check_.function)) return;
    for (const CodePoint fence : fences_) {
      const uint32_t at = graph_.InstructionOf(fence);
      if (IsForSplitWorkgroup(fence)) continue;
      if (check_.Wants(Rule::kWideFence, at)) findings_.push_back(WideFence(program_, check_.function, at));
    }
  }

  void FindRepeated() {
    is_lone_ = FindLoneWaveBlocks(program_, check_.function);
    if (std::ranges::count(is_lone_, true) == 0) return;
    const std::vector<CodePoint> fences = FencesOfEveryWave();
    const std::vector<std::optional<CodePoint>> polls = LonePollsBefore(fences);
    for (size_t index = 0; index < fences.size(); ++index) {
      const uint32_t at = graph_.InstructionOf(fences[index]);
      const bool writes_back = program_.op(at).Has(Trait::kWriteback);
      const std::optional<CodePoint> signal = writes_back ? LonePublisherAfter(fences[index]) : polls[index];
      // With tgsplit, each wave may have an L1 of its own.
      const bool must_repeat =
          program_.op(at).Has(Trait::kInvalidate) && (writes_back || check_.function.descriptor->splits_workgroups);
      if (signal && !must_repeat && check_.Wants(Rule::kRepeatedFence, at))
        findings_.push_back(RepeatedFence(program_, check_.function, at, graph_.InstructionOf(*signal)));
    }
  }

  std::vector<CodePoint> FencesOfEveryWave() const {
    const WaveAgreement agreement = FindWaveAgreement(graph_);
    std::vector<bool> is_for_some = is_lone_;
    for (uint32_t fork = 0; fork < is_for_some.size(); ++fork) {
      if (!agreement.may_part[fork]) continue;
      for (const uint32_t block : BlocksBeforeJoin(graph_.blocks(), fork, agreement.joins[fork]))
        is_for_some[block] = true;
    }
    std::vector<CodePoint> fences = fences_;
    std::erase_if(fences, [&](CodePoint fence) { return is_for_some[graph_.BlockOf(fence)]; });
    return fences;
  }

  // The first, if one wave does all the publishing that follows, and nothing is written before the next barrier.
  std::optional<CodePoint> LonePublisherAfter(CodePoint fence) const {
    const std::vector<bool> near = ReachBeforeBarrier({&fence, 1});
    const auto writes_early = [&](CodePoint access) { return near[access] && !OpAt(access).Has(Trait::kLoad); };
    if (std::ranges::any_of(accesses_, writes_early)) return std::nullopt;
    const std::vector<bool> later = graph_.Reach({&fence, 1});
    std::optional<CodePoint> first;
    for (const CodePoint publisher : publishers_) {
      if (!later[publisher]) continue;
      if (!IsLone(publisher) || near[publisher]) return std::nullopt;
      if (!first || (*first < fence && publisher > fence)) first = publisher;
    }
    return first;
  }

  // For each fence the latest, if one wave does all the polling before it, and nothing is read since the last barrier.
  std::vector<std::optional<CodePoint>> LonePollsBefore(const std::vector<CodePoint>& fences) const {
    std::vector<CodePoint> reads = polls_;
    std::ranges::copy_if(accesses_, std::back_inserter(reads),
                         [&](CodePoint access) { return OpAt(access).Has(Trait::kLoad); });
    std::vector<bool> is_in_doubt = ReachBeforeBarrier(reads);
    std::vector<std::optional<CodePoint>> latest(fences.size());
    for (const CodePoint poll : polls_) {
      const std::vector<bool> later = graph_.Reach({&poll, 1});
      for (size_t index = 0; index < fences.size(); ++index) {
        const CodePoint fence = fences[index];
        if (!later[fence]) continue;
        if (!IsLone(poll)) is_in_doubt[fence] = true;
        if (!latest[index] || poll < fence) latest[index] = poll;
        if (is_in_doubt[fence]) latest[index].reset();
      }
    }
    return latest;
  }

  const Check& check_;
  const Program& program_;
  PointGraph graph_;
  Findings& findings_;
  std::vector<CodePoint> fences_;  // Of the device's scope or the system's.
  std::vector<CodePoint> polls_;
  std::vector<CodePoint> publishers_;
  std::vector<CodePoint> accesses_;  // To global memory, by vector instructions.
  std::vector<bool> is_lone_;        // By block.
};

}  // namespace

void CheckFences(const Check& check, Findings& findings) {
  const Program& program = check.program;
  const auto is_wide = [&](const Operation& op) { return IsWideFence(program.target, op); };
  // Only a kernel's code is all that its waves run.
  if (!check.function.descriptor || !program.HasOperation(check.function, is_wide) ||
      program.HasOperation(check.function, HidesFenceUse))
    return;
  FenceChecker(check, findings).Run();
}

}  // namespace wavecnt::inline verifier
