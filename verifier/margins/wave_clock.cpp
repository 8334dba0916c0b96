#include "verifier/margins/wave_clock.h"

#include <algorithm>

#include "models/hazards.h"

namespace wavecnt::inline verifier {
namespace {

constexpr Events kCachedEvents = {Event::kLoad,     Event::kSample,    Event::kBvh,
                                  Event::kFlatLoad, Event::kAsyncLoad, Event::kTensor};
constexpr Events kStoringEvents = {Event::kStore, Event::kFlatStore, Event::kAsyncStore};
constexpr Events kLocalEvents = {Event::kLds, Event::kFlatLds, Event::kGds, Event::kParamLoad, Event::kAsyncArrive};

// s_sleep N lasts from 64 * (N - 1) to 64 * N cycles.
int64_t LeastSleep(const Operation& op) { return int64_t{64} * std::max((op.immediate & 127) - 1, 0); }

}  // namespace

int64_t LeastLatency(const Timing& timing, const Operation& op, Event event) {
  if (op.Has(Trait::kWriteback)) return timing.writeback_near;
  if (op.Has(Trait::kInvalidate)) return timing.invalidate_near;
  if (kCachedEvents.Has(event)) return timing.l0_latency;
  if (kStoringEvents.Has(event)) return timing.store_latency;
  if (kLocalEvents.Has(event)) return timing.lds_latency;
  if (kExportEvents.Has(event)) return timing.export_latency;
  if (kSourceEvents.Has(event)) return timing.source_latency + timing.issue_cycles;
  if (event == Event::kScalarMemory) return timing.smem_hit;
  if (event == Event::kTranscendentalResult) return timing.trans_latency;
  if (event == Event::kDoubleResult) return timing.double_rate + timing.valu_latency;
  if (kAluEvents.Has(event)) return int64_t{4} * op.passes + timing.valu_latency;
  return timing.message_latency;
}

int64_t UsualLatency(const Timing& timing, const Operation& op, Event event) {
  const bool is_far = op.scope >= Scope::kDevice;
  if (op.Has(Trait::kWriteback) && is_far) return timing.writeback_far + timing.writeback_dirty;
  if (op.Has(Trait::kInvalidate) && is_far) return timing.invalidate_far;
  const bool reads_cache = kCachedEvents.Has(event) && !op.traits.HasAny({Trait::kWriteback, Trait::kInvalidate});
  return reads_cache ? timing.vmem_default_latency : LeastLatency(timing, op, event);
}

void WaveClock::Await(const Operation& op) {
  for (const Counter counter : op.waits.counters()) Drain(counter, op.waits[counter]);
  if (op.IsMatrix()) now_ = std::max(now_, matrix_free_);
}

void WaveClock::Issue(const Instruction& instruction, bool takes_usual_time) {
  const Operation& op = *instruction.op;
  for (const Event event : EventsInMode(op, instruction.mode))
    Start(event, takes_usual_time ? UsualLatency(*timing_, op, event) : LeastLatency(*timing_, op, event));
  const int cycles = LeastIssueCycles(op, queues_->target());
  // Other instructions issue while a matrix one runs.
  if (op.IsMatrix()) matrix_free_ = now_ + cycles;
  now_ += op.IsMatrix() ? timing_->issue_cycles : cycles;
  if (op.Is(Special::kSleep)) now_ += LeastSleep(op);
  if (op.Is(Special::kBarrier) || op.Is(Special::kBarrierWait)) now_ += BeyondIssue(timing_->barrier_release);
}

void WaveClock::Jump() { now_ += BeyondIssue(timing_->branch_taken); }

int64_t WaveClock::BeyondIssue(int64_t cycles) const { return std::max<int64_t>(cycles - timing_->issue_cycles, 0); }

void WaveClock::Start(Event event, int64_t latency) {
  unfinished_.erase(unfinished_.begin(), std::ranges::upper_bound(unfinished_, now_, {}, &Unfinished::done));
  int64_t done = now_ + latency;
  const Events in_order = (*queues_)[event].in_order_with;
  for (auto other = unfinished_.rbegin(); other != unfinished_.rend() && other->done > done; ++other) {
    if (in_order.Has(other->event)) done = other->done;
  }
  unfinished_.insert(std::ranges::upper_bound(unfinished_, done, {}, &Unfinished::done), {event, done});
}

// All but the last `limit` on that counter must finish.
void WaveClock::Drain(Counter counter, int limit) {
  for (auto other = unfinished_.rbegin(); other != unfinished_.rend(); ++other) {
    if ((*queues_)[other->event].counter != counter || limit-- > 0) continue;
    now_ = std::max(now_, other->done);
    return;
  }
}

}  // namespace wavecnt::inline verifier
