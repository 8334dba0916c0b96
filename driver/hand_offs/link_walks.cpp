#include "driver/hand_offs/link_walks.h"

#include <absl/container/flat_hash_set.h>

#include <tuple>

#include "analysis/signal_reads.h"

namespace wavecnt::inline driver {
namespace {

// From the test of the thread's id to its flag.
constexpr uint32_t kLongestSignalling = 24;

// A path that lacks less speaks for the others.
void KeepBest(std::map<uint32_t, MissingLinks>& found, uint32_t at, const MissingLinks& links) {
  const auto [kept, is_new] = found.try_emplace(at, links);
  if (!is_new && links.missing.size() < kept->second.missing.size()) kept->second = links;
}

struct ReleaseState {
  enum class Writeback : uint8_t { kNone, kIssued, kDone };

  bool has_younger = false;
  bool is_drained = false;
  bool was_drained_at_barrier = true;
  Writeback writeback = Writeback::kNone;
  uint32_t barrier = kNowhere;  // The last. It does not set states apart, and nor does the next.
  uint32_t writeback_at = kNowhere;

  auto key() const { return std::tuple(has_younger, is_drained, was_drained_at_barrier, writeback); }
};

struct AcquireState {
  Caches invalidated;
  uint32_t seen_at = kNowhere;

  uint32_t key() const {
    uint32_t bits = seen_at == kNowhere ? 0 : 1;
    for (const ReadCache cache : invalidated) bits |= 2U << Index(cache);
    return bits;
  }
};

}  // namespace

LinkWalks::LinkWalks(const Program& program, const Function& kernel, const Visibility& visibility,
                     std::set<uint32_t> signalling)
    : program_(program),
      visibility_(visibility),
      queues_(program.target, kernel.memory_ordered()),
      signalling_(std::move(signalling)) {}

// One thread signals for its workgroup, and it is the path of that thread's wave that matters.
bool LinkWalks::SkipsSignal(uint32_t branch) const {
  const auto next = signalling_.upper_bound(branch);
  return program_.op(branch).condition == Condition::kExecZero && next != signalling_.end() &&
         *next < program_.instructions[branch].target && *next - branch < kLongestSignalling;
}

// A callee or a caller may do anything, so no path goes on into one.
template <typename State, typename Step>
void LinkWalks::Walk(uint32_t after, const State& start, const Step& step) const {
  absl::flat_hash_set<std::pair<uint32_t, decltype(start.key())>> entered;
  for (std::vector<std::pair<uint32_t, State>> work = {{program_.FallThrough(after), start}}; !work.empty();) {
    auto [at, state] = work.back();
    work.pop_back();
    while (at != kNowhere) {
      const Instruction& instruction = program_.instructions[at];
      if (instruction.is_target && !entered.emplace(at, state.key()).second) break;
      if (!kLocalTransfers.Has(instruction.transfer) || !step(at, state)) break;
      for (const uint32_t target : SkipsSignal(at) ? std::span<const uint32_t>() : program_.TargetsOf(at))
        work.emplace_back(target, state);
      at = instruction.op->CanFallThrough() ? program_.FallThrough(at) : kNowhere;
    }
  }
}

bool LinkWalks::Retires(const Operation& wait, const Operation& awaited, bool has_younger) const {
  const std::optional<Event> completion = CompletionOf(awaited);
  const int limit = completion ? wait.waits[queues_[*completion].counter] : 0;
  return limit == 0 || (limit != Waits::kNone && has_younger);
}

std::map<uint32_t, MissingLinks> LinkWalks::ToFlags(uint32_t write, bool is_of_every_wave,
                                                    const std::set<uint32_t>& flags) const {
  using enum ReleaseState::Writeback;
  const Operation& data = program_.op(write);
  const Event completion = CompletionOf(data).value_or(Event::kStore);
  const bool is_dirty = visibility_.NeedsWriteback(visibility_.between_workgroups(), data);
  std::map<uint32_t, MissingLinks> found;
  Walk(write, ReleaseState(), [&](uint32_t at, ReleaseState& state) {
    const Operation& op = program_.op(at);
    state.is_drained = state.is_drained || Retires(op, data, state.has_younger);
    if (state.writeback == kIssued && Retires(op, program_.op(state.writeback_at), false)) state.writeback = kDone;
    state.has_younger = state.has_younger || queues_[completion].in_order_with.HasAny(op.events);
    if (op.ArrivesAtBarrier() && is_of_every_wave) {
      state.was_drained_at_barrier = state.is_drained;
      state.barrier = at;
    }
    if (state.writeback == kNone && WritesBack(op, PathOf(completion))) {
      state.writeback = kIssued;
      state.writeback_at = at;
    }
    if (!flags.contains(at)) return true;
    MissingLinks links = {.crosses_workgroups = true,
                          .drain_before = state.was_drained_at_barrier ? at : state.barrier,
                          .writeback_before = at};
    links.missing.AddIf(!state.is_drained || !state.was_drained_at_barrier, Link::kDrain);
    links.missing.AddIf(is_dirty && state.writeback == kNone, Link::kWriteback);
    links.missing.AddIf(is_dirty && state.writeback == kIssued, Link::kWritebackWait);
    KeepBest(found, at, links);
    return false;
  });
  return found;
}

std::map<uint32_t, MissingLinks> LinkWalks::ToReads(uint32_t signal, const std::set<uint32_t>& reads) const {
  std::map<uint32_t, MissingLinks> found;
  Walk(signal, AcquireState(), [&](uint32_t at, AcquireState& state) {
    const Operation& op = program_.op(at);
    if (state.seen_at == kNowhere && Retires(op, program_.op(signal), true)) state.seen_at = at;
    state.invalidated |= visibility_.InvalidatedBy(op);
    if (!reads.contains(at)) return !signalling_.contains(at) || !ReadsGlobalMemory(op);
    MissingLinks links = {.stale = visibility_.StaleCaches(visibility_.between_workgroups(), op) - state.invalidated,
                          .crosses_workgroups = true};
    links.missing.AddIf(!links.stale.empty(), Link::kInvalidate);
    if (visibility_.SharedByWorkgroup().HasAll(links.stale)) links.invalidate_after = state.seen_at;
    KeepBest(found, at, links);
    return true;
  });
  return found;
}

}  // namespace wavecnt::inline driver
