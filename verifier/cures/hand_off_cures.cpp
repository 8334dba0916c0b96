#include "verifier/cures/hand_off_cures.h"

#include "analysis/signal_reads.h"

namespace wavecnt::inline verifier {
namespace {

class HandOffCure {
 public:
  HandOffCure(const Program& program, const Function& kernel, const MissingLinks& links, HandOffPair pair)
      : program_(program),
        visibility_(program.target, ResidenceOf(program, kernel)),
        queues_(program.target, kernel.memory_ordered()),
        links_(links),
        pair_(pair) {}

  std::vector<Edit> OfRace() && {
    const Links missing = links_.missing;
    // The wait for a write-back drains its own wave too.
    const bool is_drained_by_writeback =
        missing.Has(Link::kWriteback) && links_.drain_before == links_.writeback_before &&
        PathOf(CompletionOf(program_.op(pair_.earlier)).value_or(Event::kStore)) != MemoryPath::kAsync;
    if (missing.Has(Link::kDrain) && !is_drained_by_writeback)
      WaitBefore(links_.drain_before, WaitsFor(program_.op(pair_.earlier)));
    if (missing.Has(Link::kWritebackWait)) WaitBefore(links_.writeback_before, WaitsForWriteback());
    if (missing.Has(Link::kWriteback)) WriteBack();
    if (missing.Has(Link::kInvalidateWait))
      WaitBefore(program_.Following(links_.invalidate_after), WaitsFor(Event::kLoad));
    if (missing.Has(Link::kInvalidate)) Invalidate();
    for (const uint32_t atomic : {pair_.earlier, pair_.later}) {
      if (missing.Has(Link::kScope) && program_.op(atomic).scope < Scope::kDevice) Widen(atomic);
    }
    return std::move(edits_);
  }

  std::vector<Edit> OfPoll() && {
    if (links_.missing.Has(Link::kScope)) Widen(pair_.earlier);
    if (!links_.stale.empty()) Widen(pair_.later);
    return std::move(edits_);
  }

 private:
  Waits WaitsFor(Event completion) const { return Waits::Zero({queues_[completion].counter}); }
  Waits WaitsFor(const Operation& access) const { return WaitsFor(CompletionOf(access).value_or(Event::kLoad)); }
  Waits WaitsForWriteback() const {
    return WaitsFor(program_.op(pair_.earlier).IsSmem() ? Event::kScalarMemory : Event::kStore);
  }

  // How far up a new wait may move: over padding, where it can join an old wait, and over nothing else.
  uint32_t FirstOfPadding(uint32_t at) const {
    while (at > 0 && !program_.instructions[at].is_target && program_.op(at - 1).IsPadding()) --at;
    return at;
  }

  void WaitBefore(uint32_t at, const Waits& waits) { edits_.push_back({at, AddWait{waits, true}, FirstOfPadding(at)}); }

  void WriteBack() {
    const Operation& write = program_.op(pair_.earlier);
    AddFence fence = {.lines = {std::string(visibility_.WritebackFor(write))}, .after = WaitsForWriteback()};
    if (!visibility_.orders_cache_control() || write.IsSmem()) fence.before = WaitsFor(write);
    edits_.push_back({links_.writeback_before, std::move(fence), FirstOfPadding(links_.writeback_before)});
  }

  // Only after a wait or a barrier is the flag sure to have been seen.
  void Invalidate() {
    const uint32_t seen = links_.invalidate_after;
    // A flag in global memory may come from another workgroup next time.
    Caches stale = links_.stale;
    if (seen != kNowhere && program_.op(seen).Is(Special::kWait))
      stale |= visibility_.StaleCaches(visibility_.between_workgroups(), program_.op(pair_.later));
    AddFence fence = {.lines = visibility_.InvalidatesOf(stale)};
    if (links_.stale.Has(ReadCache::kScalar)) fence.after.Require(WaitsFor(Event::kScalarMemory));
    if (!visibility_.orders_cache_control()) fence.after.Require(WaitsFor(Event::kLoad));
    const bool follows_signal = seen != kNowhere && !program_.op(seen).IsMemory();
    fence.is_after = follows_signal;
    const uint32_t at = follows_signal ? seen : pair_.later;
    edits_.push_back({at, std::move(fence), at});
  }

  void Widen(uint32_t at) {
    const std::string_view bits = visibility_.DeviceBitsFor(program_.op(at));
    if (!bits.empty()) edits_.push_back({at, SetCacheBits{std::string(bits)}, at});
  }

  const Program& program_;
  Visibility visibility_;
  QueueModel queues_;
  const MissingLinks& links_;
  HandOffPair pair_;
  std::vector<Edit> edits_;
};

}  // namespace

void CureHandOff(const Program& program, const Function& kernel, const MissingLinks& links, Finding& finding) {
  finding.links = links;
  if (links.missing.Has(Link::kOrder)) return;
  HandOffCure cure(program, kernel, links, {finding.producer, finding.instruction});
  std::vector<Edit> edits = finding.rule == Rule::kStalePoll ? std::move(cure).OfPoll() : std::move(cure).OfRace();
  const bool are_waits = std::ranges::all_of(edits, [](const Edit& edit) { return edit.As<AddWait>() != nullptr; });
  (are_waits ? finding.edits : finding.fences) = std::move(edits);
}

}  // namespace wavecnt::inline verifier
