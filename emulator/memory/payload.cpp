#include "emulator/memory/payload.h"

#include <bit>

#include "emulator/each_lane.h"

namespace wavecnt::inline emulator {
namespace {

void TakeWords(RegisterRange range, size_t first_word, const RegisterFile& registers, Payload& payload) {
  const auto lanes = static_cast<size_t>(registers.lanes);
  for (size_t word = 0; word < range.count; ++word) {
    const int reg = range.first + static_cast<int>(word);
    uint32_t* into = &payload.words[first_word + word];
    if (!range.IsVector()) {
      *into = registers.scalar(reg);
      continue;
    }
    const LaneWords& from = registers.vector(reg);
    for (size_t lane = 0; lane < lanes; ++lane) into[Payload::kLaneWords * lane] = from[lane];
  }
}

uint32_t ReverseFiveBits(uint32_t value) {
  return (value & 1) << 4 | (value & 2) << 2 | (value & 4) | (value & 8) >> 2 | (value & 16) >> 4;
}

size_t SwizzledLane(uint32_t pattern, uint32_t lane) {
  const uint32_t kept = pattern & 31;
  if (pattern >= 0xe000) return (lane & 32) | (ReverseFiveBits(lane) >> std::popcount(kept)) | (lane & kept);
  if (pattern >= 0xc000) {
    const uint32_t amount = pattern >> 5 & 31;
    const uint32_t rotated = (pattern & 0x400) != 0 ? lane - amount : lane + amount;
    return (lane & (32 | kept)) | (rotated & 31 & ~kept);
  }
  if (pattern >= 0x8000) return (lane & ~3U) | (pattern >> 2 * (lane & 3) & 3);
  return (lane & 32) | ((((lane & pattern) | pattern >> 5) ^ pattern >> 10) & 31);
}

// A lane that is not active gives 0.
void MoveLanes(const MemoryStep& step, const RegisterFile& registers, Payload& payload) {
  const LaneSet exec = registers.exec();
  const LaneSet readable = step.reads_inactive ? registers.all_lanes() : exec;
  const LaneWords& data = registers.vector(step.data.first);
  const LaneWords& addresses = registers.vector(step.lds_address);
  const auto offset = static_cast<uint32_t>(step.offset);
  const auto reach = static_cast<size_t>(step.permuted_lanes - 1);
  payload.words = {};
  ForEachLane(exec, [&](size_t lane) {
    const size_t other = step.action == MemoryAction::kSwizzleLanes
                             ? SwizzledLane(offset, static_cast<uint32_t>(lane))
                             : (lane & ~reach) | ((addresses[lane] + offset) / 4 & reach);
    if (step.action == MemoryAction::kScatterLanes) {
      payload.words[Payload::kLaneWords * other] = data[lane];
    } else if ((readable & LaneBit(other)) != 0) {
      payload.words[Payload::kLaneWords * lane] = data[other];
    }
  });
}

Payload Transposed(const MemoryStep& step, int lanes, const Payload& read) {
  const int bits = step.transposition->element_bits;
  const int elements = 8 * step.bytes / bits;
  Payload result = {};
  for (int lane = 0; lane < lanes; ++lane) {
    for (int element = 0; element < elements; ++element) {
      const Transposition::Source source = step.transposition->SourceOf(lane, element, elements);
      uint32_t value = 0;
      std::memcpy(&value, read.Of(static_cast<size_t>(source.lane)) + source.element * bits / 8, 2);
      value = value >> source.element * bits % 8 & ((1U << bits) - 1);
      value <<= element * bits % 8;
      uint8_t* into = result.Of(static_cast<size_t>(lane)) + element * bits / 8;
      into[0] |= static_cast<uint8_t>(value);
      if (value > 255) into[1] |= static_cast<uint8_t>(value >> 8);
    }
  }
  return result;
}

template <size_t kWords>
void PutWholeWave(const Payload& payload, size_t lanes, LaneWords* __restrict rows) {
  for (size_t lane = 0; lane < lanes; ++lane) {
    for (size_t word = 0; word < kWords; ++word) rows[word][lane] = payload.words[Payload::kLaneWords * lane + word];
  }
}

void PutWords(const MemoryStep& step, LaneSet lanes, const Payload& payload, RegisterFile& registers) {
  LaneWords* rows = &registers.vector(step.result.first);
  if (step.half != Half::kBoth) {
    const int shift = step.half == Half::kHigh ? 16 : 0;
    return ForEachLane(lanes, [&](size_t lane) {
      uint32_t& word = (*rows)[lane];
      word = (step.clears_other_half ? 0 : word & ~(0xffffU << shift)) |
             (payload.words[Payload::kLaneWords * lane] & 0xffff) << shift;
    });
  }
  if (lanes == registers.all_lanes()) {
    constexpr std::array kPut = {PutWholeWave<1>, PutWholeWave<2>, PutWholeWave<3>, PutWholeWave<4>};
    return kPut[step.result.count - 1](payload, static_cast<size_t>(registers.lanes), rows);
  }
  ForEachLane(lanes, [&](size_t lane) {
    for (size_t word = 0; word < step.result.count; ++word)
      rows[word][lane] = payload.words[Payload::kLaneWords * lane + word];
  });
}

}  // namespace

void TakeFromRegisters(const MemoryStep& step, const RegisterFile& registers, Payload& payload) {
  if (step.moves_lanes()) return MoveLanes(step, registers, payload);
  if (step.lds_form == LdsForm::kCounter) {
    const LaneSet exec = registers.exec();
    if (exec != 0) payload.words[Payload::kLaneWords * FirstLaneOf(exec)] = static_cast<uint32_t>(std::popcount(exec));
    return;
  }
  TakeWords(step.data, 0, registers, payload);
  TakeWords(step.second_data, step.parts == 2 ? step.data.count : Payload::kSecondOperand / 4, registers, payload);
  if (step.half != Half::kHigh) return;
  for (size_t lane = 0; std::cmp_less(lane, registers.lanes); ++lane) payload.words[Payload::kLaneWords * lane] >>= 16;
}

void WidenLoaded(const MemoryStep& step, LaneSet lanes, Payload& payload) {
  const int unused = 32 - 8 * step.bytes;
  if (unused <= 0) return;
  ForEachLane(lanes, [&](size_t lane) {
    uint32_t& word = payload.words[Payload::kLaneWords * lane];
    word = step.extends_sign ? static_cast<uint32_t>(static_cast<int32_t>(word << unused) >> unused)
                             : word << unused >> unused;
  });
}

void PutIntoRegisters(const MemoryStep& step, LaneSet lanes, const Payload& payload, RegisterFile& registers) {
  if (step.result.empty() || lanes == 0) return;
  if (!step.result.IsVector()) {
    std::memcpy(&registers.scalar(step.result.first), payload.words.data(), size_t{4} * step.result.count);
  } else if (step.transposition) {
    PutWords(step, lanes, Transposed(step, registers.lanes, payload), registers);
  } else if (step.lds_form == LdsForm::kCounter) {
    const uint32_t count = payload.words[Payload::kLaneWords * FirstLaneOf(lanes)];
    ForEachLane(lanes, [&](size_t lane) { registers.vector(step.result.first)[lane] = count; });
  } else {
    PutWords(step, lanes, payload, registers);
  }
}

void ApplyAtomicAt(const MemoryStep& step, uint8_t* memory, uint8_t* operands) {
  const auto size = static_cast<size_t>(step.bytes);
  const auto read = [&](const uint8_t* from) {
    uint64_t value = 0;
    std::memcpy(&value, from, size);
    return value;
  };
  const uint64_t old = read(memory);
  const uint64_t second = step.parts == 1 && !step.second_data.empty() ? read(operands + Payload::kSecondOperand) : 0;
  const uint64_t value = step.atomic(old, read(operands), second);
  std::memcpy(memory, &value, size);
  std::memcpy(operands, &old, size);
}

}  // namespace wavecnt::inline emulator
