#include "models/delays.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace wavecnt::inline models {
namespace {

DelayId DecodeId(int id) {
  const auto make = [](DelayPipe pipe, int count) { return DelayId{pipe, static_cast<uint8_t>(count)}; };
  if (id >= 1 && id <= 4) return make(DelayPipe::kValu, id);
  if (id >= 5 && id <= 7) return make(DelayPipe::kTranscendental, id - 4);
  return id >= 9 && id <= 11 ? make(DelayPipe::kSalu, id - 8) : DelayId{};
}

int EncodeId(DelayId id) { return id.empty() ? 0 : 4 * static_cast<int>(id.pipe) + id.count; }

}  // namespace

int EncodeDelay(const Delay& delay) { return EncodeId(delay.first) | delay.skip << 4 | EncodeId(delay.second) << 7; }

Delay DecodeDelay(int immediate) {
  return {.first = DecodeId(immediate & 15), .second = DecodeId((immediate >> 7) & 15), .skip = (immediate >> 4) & 7};
}

std::string DelayIdName(DelayId id) {
  constexpr std::array kPrefixes = {"VALU_DEP", "TRANS32_DEP", "SALU_CYCLE"};
  return id.empty() ? "NO_DEP" : fmt::format("{}_{}", kPrefixes[Index(id.pipe)], id.count);
}

std::string SpellDelay(const Delay& delay) {
  std::string text = fmt::format("s_delay_alu instid0({})", DelayIdName(delay.first));
  if (delay.second.empty()) return text;
  if (delay.skip > 0) {
    text += delay.skip == 1 ? " | instskip(NEXT)" : fmt::format(" | instskip(SKIP_{})", delay.skip - 1);
  }
  return text + fmt::format(" | instid1({})", DelayIdName(delay.second));
}

void MergeDelayId(std::vector<DelayId>& ids, DelayId id) {
  const auto twin = std::ranges::find(ids, id.pipe, &DelayId::pipe);
  if (twin != ids.end()) {
    twin->count = id.pipe == DelayPipe::kSalu ? std::max(twin->count, id.count) : std::min(twin->count, id.count);
  } else if (!id.empty() && ids.size() < 2) {
    ids.push_back(id);
  }
}

int DelayReach(DelayPipe pipe) { return pipe == DelayPipe::kValu ? 4 : 3; }

DelayPipe DelayPipeOf(const Operation& op, Family family) {
  if (op.IsSalu()) return DelayPipe::kSalu;
  if (!op.IsValu()) return DelayPipe::kNone;
  const bool transcendental = op.Has(Trait::kTranscendental) && !op.Has(Trait::kDouble);
  return transcendental || (family >= Family::kGfx125 && op.Has(Trait::kXdl)) ? DelayPipe::kTranscendental
                                                                              : DelayPipe::kValu;
}

int DelayLatency(const Operation& op, Family family) {
  if (op.IsSalu()) return op.Has(Trait::kScalarFloat) ? 4 : 2;
  if (op.Has(Trait::kDouble)) return family >= Family::kGfx125 ? 37 : 38;
  if (op.Has(Trait::kTranscendental)) return family == Family::kGfx11 ? 10 : family == Family::kGfx12 ? 9 : 8;
  if (op.Has(Trait::kWmma)) return std::max(5, 4 * op.passes);
  if (op.Has(Trait::kQuarterRate)) return 8;
  return op.Has(Trait::kWideInteger) ? 6 : 5;
}

bool IsForwarded(const Operation& producer, const Operation& consumer, const Operand& operand) {
  if (operand.role == Role::kLaneMask) {
    const bool carries = consumer.Has(Trait::kCarryIn) && producer.Find(Role::kCarryOut) == operand.registers;
    return carries || (producer.Has(Trait::kCompare) && !consumer.Is(Special::kDivFmas));
  }
  if (consumer.Is(Special::kWriteLane)) return operand.role == Role::kOldValue;
  return producer.Has(Trait::kWmma) && consumer.Has(Trait::kWmma) && operand.role == Role::kSource2 &&
         operand.registers == producer.Find(Role::kDestination) &&
         operand.registers == consumer.Find(Role::kDestination);
}

}  // namespace wavecnt::inline models
