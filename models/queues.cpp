#include "models/queues.h"

namespace wavecnt::inline models {
namespace {

using enum Event;

constexpr Events kVectorReads = {kLoad, kSample, kBvh};

Events FinishedTranslations(const Operation& op, WaveMode mode) {
  if (op.Is(Special::kScalarPrefetch) || SleepsForever(op)) return {};
  if (op.IsSmem()) return {kVectorTranslation};
  if (op.IsVmem()) return {kScalarTranslation};
  const bool drains = !mode.multi_group_replay || op.Is(Special::kBarrierSignal) || op.Is(Special::kBarrierWait) ||
                      op.Is(Special::kMessage) || op.Is(Special::kSetVgprMsb) || op.Is(Special::kGetRegister) ||
                      op.Is(Special::kSetRegister) || op.Is(Special::kTrap) ||
                      (op.flow != Flow::kNext && op.flow != Flow::kConditionalBranch);
  return drains ? kTranslationEvents : Events{};
}

}  // namespace

QueueModel::QueueModel(const Target& target, bool memory_ordered) : target_(target) {
  const auto place = [&](Counter counter, Events events, Events in_order_with) {
    const auto capacity = static_cast<uint8_t>(CounterMaximum(target.family(), counter));
    for (const Event event : events) queues_[Index(event)] = {counter, capacity, in_order_with};
  };
  const auto in_order = [&](Counter counter, Events events) { place(counter, events, events); };
  const auto each_in_order = [&](Counter counter, Events events) {
    for (const Event event : events) in_order(counter, {event});
  };
  const auto any_order = [&](Counter counter, Events events) { place(counter, events, {}); };

  if (!target.Has(Capability::kWave32)) {
    in_order(Counter::kLoad, kVectorReads | Events{kStore});
    any_order(Counter::kLoad, {kFlatLoad, kFlatStore});
    in_order(Counter::kDs, {kLds});
    any_order(Counter::kDs, {kFlatLds});
  } else {
    in_order(Counter::kStore, {kStore, kFlatStore});
    in_order(Counter::kDs, {kLds, kFlatLds});
    in_order(Counter::kLoad, {kLoad, kFlatLoad});
    if (target.family() >= Family::kGfx12) {
      in_order(Counter::kSample, {kSample});
      in_order(Counter::kBvh, {kBvh});
    } else if (memory_ordered) {
      in_order(Counter::kLoad, kVectorReads | Events{kFlatLoad});
    } else {
      each_in_order(Counter::kLoad, {kSample, kBvh});
    }
  }
  const Counter scalar = target.family() >= Family::kGfx12 ? Counter::kKm : Counter::kDs;
  any_order(scalar, {kScalarMemory, kBarrierResult});
  each_in_order(scalar, {kMessage, kMessageReturn});
  in_order(Counter::kDs, {kGds});
  each_in_order(Counter::kExp, kExportEvents | Events{kGdsSources, kStoreData, kParamLoad});
  in_order(Counter::kAsync, {kAsyncLoad, kAsyncArrive});
  in_order(Counter::kAsync, {kAsyncStore});
  in_order(Counter::kTensor, {kTensor});
  in_order(Counter::kX, {kVectorTranslation});
  any_order(Counter::kX, {kScalarTranslation});
  each_in_order(Counter::kVmVsrc, kExpertSourceEvents);
  each_in_order(Counter::kVaVdst, kAluEvents);
}

Events QueueModel::CallerEvents() const {
  if (target_.convention == CallingConvention::kGcc) return {};
  Events events = {kLoad, kLds, kScalarMemory};
  const bool has_graphics =
      !Families::Range(Family::kGfx90a, Family::kGfx950).Has(target_.family()) && target_.family() < Family::kGfx125;
  if (has_graphics) events |= {kSample, kExportColor};
  events.AddIf(has_graphics && target_.family() >= Family::kGfx103, kBvh);
  return events;
}

bool QueueModel::ResultBlocks(Event event, Half pending_half, ResultPath path, const Operation& op,
                              const Operand& operand) const {
  if (kAluEvents.Has(event)) return !op.IsValu();  // One VALU is always interlocked against another.
  if (!operand.written) return true;

  // What is left is a write over a write, which is safe only where one path carries both in order.
  if (event == kLds || event == kGds) return !op.events.Has(event);
  const Event kind = event == kFlatLoad ? kLoad : event;
  if (!kVectorReads.Has(kind)) return true;
  // GCN returns all vector memory results in order, and compilers rely on that after a flat load.
  if (path == ResultPath::kFlat && !target_.Has(Capability::kWave32)) return !op.events.HasAny(kVectorReads);
  if (!op.events.Has(kind) || path == ResultPath::kPointSample || op.Has(Trait::kPointSample)) return true;
  if (target_.family() < Family::kGfx12) return false;
  return !AreOppositeHalves(pending_half, operand.half);
}

bool QueueModel::SparesOtherLanes(Event event, const Operation& op, const Operand& operand) const {
  if (kSourceEvents.Has(event)) return !kTranslationEvents.Has(event) && !kExpertEvents.Has(event);
  if (target_.Has(Capability::kLanesWrittenApart)) return true;
  if (!operand.written || !kVectorReads.Has(event) || !op.events.HasAny(kVectorReads)) return false;
  return (*this)[*(op.events & kVectorReads).begin()].counter == (*this)[event].counter;
}

std::span<const RegisterRange> CallerRegisters(Event event) {
  // The call itself has written the return address.
  static constexpr std::array kScalar = {Registers(0, kReturnAddress.first),
                                         Registers(kReturnAddress.end(), kVccPair.end() - kReturnAddress.end())};
  static constexpr std::array kVector = {kVectorRegisters};
  if (event == kScalarMemory) return kScalar;
  return kVector;
}

Events ImplicitlyFinished(const Operation& op, WaveMode mode) {
  return FinishedTranslations(op, mode) | (mode.expert_scheduling ? Events{} : kExpertEvents);
}

bool SourceBlocks(Event event, const Operation& op, WaveMode mode) {
  if (kAluEvents.Has(event)) return !op.IsValu();
  if (event == kVectorTranslation && op.IsVmem()) return !mode.multi_group_replay && op.Has(Trait::kGenericFlat);
  // A memory path reads an instruction's sources before it returns the result of a later one.
  return event == kScalarTranslation || !op.events.Has(event);
}

}  // namespace wavecnt::inline models
