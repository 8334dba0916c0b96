// Which counter each event is counted on, which events finish in order, and which registers they hold meanwhile.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "models/counters.h"
#include "models/operation.h"
#include "models/target.h"

namespace wavecnt::inline models {

// Wave state, set by s_setreg, that changes what must be waited for.
struct WaveMode {
  bool expert_scheduling : 1 = false;
  bool multi_group_replay : 1 = false;
  bool operator==(const WaveMode&) const = default;
};

inline constexpr Events kExportEvents = {Event::kExportColor, Event::kExportPosition, Event::kExportParameter,
                                         Event::kExportPrimitive, Event::kExportDualSource};
inline constexpr Events kTranslationEvents = {Event::kVectorTranslation, Event::kScalarTranslation};
inline constexpr Events kExpertSourceEvents = {Event::kLdsSources, Event::kFlatSources, Event::kBufferSources};
inline constexpr Events kAluEvents = {Event::kXdlResult, Event::kTranscendentalResult, Event::kDoubleResult,
                                      Event::kValuResult};
inline constexpr Events kExpertEvents = kExpertSourceEvents | kAluEvents;
inline constexpr Events kSourceEvents =
    kExportEvents | kTranslationEvents | kExpertSourceEvents | Events{Event::kGdsSources, Event::kStoreData};

// What sets a load apart from others of its event when a later one writes the same register.
enum class ResultPath : uint8_t { kUsual, kPointSample, kFlat };

inline ResultPath ResultPathOf(const Operation& op) {
  if (op.Has(Trait::kPointSample)) return ResultPath::kPointSample;
  return op.Has(Trait::kGenericFlat) ? ResultPath::kFlat : ResultPath::kUsual;
}

struct Queue {
  Counter counter = Counter::kLoad;
  uint8_t capacity = 0;  // The counter's maximum. An instruction that would exceed it is held at issue.
  Events in_order_with;  // Includes the event itself; empty if it finishes in any order.

  bool ordered() const { return !in_order_with.empty(); }
};

class QueueModel {
 public:
  // `memory_ordered` is the MEM_ORDERED bit of the kernel's descriptor.
  QueueModel(const Target& target, bool memory_ordered);

  const Target& target() const { return target_; }
  const Queue& operator[](Event event) const { return queues_[Index(event)]; }

  // The events that a callee may find in flight on entry.
  Events CallerEvents() const;

  // Whether `op` must not make the access `operand` while `event` is still to write that register.
  // `pending_half` is the part that the event writes.
  bool ResultBlocks(Event event, Half pending_half, ResultPath path, const Operation& op, const Operand& operand) const;

  // Whether that access is safe after all, if it is made on other lanes than the event's.
  bool SparesOtherLanes(Event event, const Operation& op, const Operand& operand) const;

 private:
  Target target_;
  std::array<Queue, kEventCount> queues_;
};

// The registers that such an event of the caller's may hold.
std::span<const RegisterRange> CallerRegisters(Event event);

inline Events EventsInMode(const Operation& op, WaveMode mode) {
  return mode.expert_scheduling ? op.events : op.events - kExpertEvents;
}

// The events that the hardware lets finish, unasked, before it issues `op`.
Events ImplicitlyFinished(const Operation& op, WaveMode mode);

// A vector load that overwrites a source of an earlier one is taken to wait for that one's translation, and so for
// every older one. LLVM relies on this, and nothing else describes xcnt.
inline bool AwaitsTranslation(const Operation& op, WaveMode mode, RegisterRange source) {
  return op.IsVmem() && mode.multi_group_replay && op.Writes(source);
}

// Whether the operand is written, or may still be read, until `event` finishes.
inline bool Holds(Event event, const Operand& operand) {
  const bool vector = operand.registers.IsVector();
  if (kAluEvents.Has(event)) return vector;
  if (!kSourceEvents.Has(event)) return operand.written;
  if (operand.written) return false;
  if (kTranslationEvents.Has(event)) return operand.role != Role::kState || operand.registers.first == kExec;
  if (event == Event::kStoreData) return operand.role == Role::kData;
  if (kExpertEvents.Has(event)) return vector;
  return vector || operand.registers.first == kExec;  // Exports and GDS read EXEC late too.
}

// Whether `op` must not write a register that `event` has yet to read.
bool SourceBlocks(Event event, const Operation& op, WaveMode mode);

}  // namespace wavecnt::inline models
