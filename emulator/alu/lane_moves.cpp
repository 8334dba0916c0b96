// Instructions that move words between lanes, between a lane and an SGPR, or between two registers.
#include <bit>

#include "emulator/alu/decoders.h"
#include "emulator/alu/lane_words.h"
#include "emulator/alu/sources.h"

namespace wavecnt::inline emulator {
namespace {

using MoveSources = std::vector<LaneSource>;

class ReadOfLane final : public Arithmetic {
 public:
  ReadOfLane(RegisterRange result, MoveSources sources) : result_(result), sources_(std::move(sources)) {}

  void Run(RegisterFile& registers) const override {
    // With no lane active, the first is lane 0.
    const uint64_t lane = sources_.size() > 1 ? sources_[1].uniform.Read(registers)
                                              : static_cast<uint64_t>(std::countr_zero(registers.exec()));
    const LaneWords& words = registers.vector(sources_[0].vectors.first);
    if (!result_.empty()) registers.scalar(result_.first) = words[lane & static_cast<uint64_t>(registers.lanes - 1)];
  }

 private:
  RegisterRange result_;
  MoveSources sources_;
};

class WriteOfLane final : public Arithmetic {
 public:
  WriteOfLane(int result, const MoveSources& sources)
      : result_(result), value_(sources[0].uniform), lane_(sources[1].uniform) {}

  void Run(RegisterFile& registers) const override {
    const uint64_t lane = lane_.Read(registers) & static_cast<uint64_t>(registers.lanes - 1);
    registers.vector(result_)[lane] = static_cast<uint32_t>(value_.Read(registers));
  }

 private:
  int result_;
  UniformSource value_;
  UniformSource lane_;
};

// Exchanges two registers or halves. With a `distance`, only the first one's lanes that have that bit in their
// numbers take part, each with the second one's lane that far below.
class SwapOfRegisters final : public Arithmetic {
 public:
  SwapOfRegisters(const MachineOperand& first, const MachineOperand& second, size_t distance)
      : first_(first.registers.first),
        second_(second.registers.first),
        first_shift_(first.half == Half::kHigh ? 16 : 0),
        second_shift_(second.half == Half::kHigh ? 16 : 0),
        field_(first.half == Half::kBoth ? UINT32_MAX : 0xffff),
        distance_(distance) {}

  void Run(RegisterFile& registers) const override {
    const LaneSet exec = registers.exec();
    LaneWords& first = registers.vector(first_);
    LaneWords& second = registers.vector(second_);
    for (size_t lane = distance_; lane < static_cast<size_t>(registers.lanes); ++lane) {
      if ((lane & distance_) != distance_) continue;
      const size_t other = lane - distance_;
      const uint32_t difference = (first[lane] >> first_shift_ ^ second[other] >> second_shift_) & field_;
      const uint32_t new_second = second[other] ^ difference << second_shift_;
      const bool is_one_word = &first[lane] == &second[other];
      if (IsLaneIn(exec, lane)) first[lane] ^= difference << first_shift_;
      if (IsLaneIn(exec, other)) second[other] = is_one_word ? new_second ^ difference << first_shift_ : new_second;
    }
  }

 private:
  int first_;
  int second_;
  int first_shift_;
  int second_shift_;
  uint32_t field_;
  size_t distance_;
};

// The lane that a lane reads, from the instruction's second and third sources.
using LaneChoice = uint32_t (*)(uint32_t lane, uint32_t b, uint32_t c);

uint32_t PlaceInRow(uint32_t lane, uint32_t low, uint32_t high) {
  return ((lane & 8) == 0 ? low : high) >> 4 * (lane & 7) & 15;
}

struct NamedChoice {
  std::string_view name;
  LaneChoice choice;
  bool has_controls;  // op_sel holds FI and BOUND_CTRL. The others read inactive lanes as they do active ones.
};

// For the last four, `c` is the size of a group of lanes, and a power of two.
constexpr auto kLaneChoices = std::to_array<NamedChoice>({
    {"V_PERMLANE16_B32", [](uint32_t lane, uint32_t b, uint32_t c) { return (lane & 48) | PlaceInRow(lane, b, c); },
     true},
    {"V_PERMLANEX16_B32",
     [](uint32_t lane, uint32_t b, uint32_t c) { return ((lane & 48) ^ 16) | PlaceInRow(lane, b, c); }, true},
    {"V_PERMLANE16_VAR_B32", [](uint32_t lane, uint32_t b, uint32_t) { return (lane & 48) | (b & 15); }, true},
    {"V_PERMLANEX16_VAR_B32", [](uint32_t lane, uint32_t b, uint32_t) { return ((lane & 48) ^ 16) | (b & 15); }, true},
    {"V_PERMLANE64_B32", [](uint32_t lane, uint32_t, uint32_t) { return lane ^ 32; }, false},
    {"V_PERMLANE_BCAST_B32", [](uint32_t lane, uint32_t b, uint32_t c) { return (lane & ~(c - 1)) | (b & (c - 1)); },
     false},
    {"V_PERMLANE_UP_B32", [](uint32_t lane, uint32_t b, uint32_t c) { return b <= (lane & (c - 1)) ? lane - b : lane; },
     false},
    {"V_PERMLANE_DOWN_B32",
     [](uint32_t lane, uint32_t b, uint32_t c) { return b < c - (lane & (c - 1)) ? lane + b : lane; }, false},
    {"V_PERMLANE_XOR_B32",
     [](uint32_t lane, uint32_t b, uint32_t c) { return (lane ^ b) <= (lane | (c - 1)) ? lane ^ b : lane; }, false},
});

class PermutationOfLanes final : public Arithmetic {
 public:
  PermutationOfLanes(const MachineInstruction& machine, MoveSources sources, const NamedChoice& named)
      : result_(machine.operands[0].registers.first),
        sources_(std::move(sources)),
        choice_(named.choice),
        reads_inactive_(!named.has_controls || (machine.Number(Field::kSrc0Modifiers) & SourceOperand::kOpSel) != 0),
        writes_without_source_((machine.Number(Field::kSrc1Modifiers) & SourceOperand::kOpSel) != 0) {
    sources_.resize(3, {.type = AluType::kWord});
  }

  void Run(RegisterFile& registers) const override {
    const auto lanes = static_cast<uint32_t>(registers.lanes);
    const LaneSet exec = registers.exec();
    std::array<SourceBuffer, 3> buffers;
    const auto fetch = [&](size_t index) {
      return sources_[index].Fetch(registers, lanes, false, std::nullopt, buffers[index]);
    };
    const LaneWords& values = *fetch(0);
    const LaneWords& b = *fetch(1);
    const LaneWords& c = *fetch(2);
    LaneWords results;
    for (uint32_t lane = 0; lane < lanes; ++lane) {
      const uint32_t from = choice_(lane, b[lane], c[lane]) & (lanes - 1);
      const uint32_t otherwise = writes_without_source_ ? 0 : registers.vector(result_)[lane];
      results[lane] = reads_inactive_ || IsLaneIn(exec, from) ? values[from] : otherwise;
    }
    CopyLanes(registers.vector(result_), results, exec);
  }

 private:
  int result_;
  MoveSources sources_;
  LaneChoice choice_;
  bool reads_inactive_;
  bool writes_without_source_;
};

std::unique_ptr<Arithmetic> DecodeSwap(const AluInstruction& instruction) {
  const std::vector<MachineOperand>& operands = instruction.machine.operands;
  const std::string_view name = instruction.name;
  const size_t distance = name == "V_PERMLANE16_SWAP_B32" ? 16 : name == "V_PERMLANE32_SWAP_B32" ? 32 : 0;
  if (distance == 0 && !name.starts_with("V_SWAP")) return nullptr;
  if (!operands[0].registers.IsVector() || !operands[1].registers.IsVector()) return nullptr;
  auto swap = std::make_unique<SwapOfRegisters>(operands[0], operands[1], distance);
  swap->crosses_lanes = distance != 0;
  swap->fills_results = distance == 0 && operands[0].half == Half::kBoth;
  return swap;
}

std::unique_ptr<Arithmetic> DecodeCrossing(const AluInstruction& instruction) {
  const MachineInstruction& machine = instruction.machine;
  MoveSources sources;
  for (const SourceOperand& operand : SourcesAmong(machine.operands)) {
    const auto source = LaneSource::Of({operand.operand}, AluType::kWord, machine, instruction.target);
    if (!source) return nullptr;
    sources.push_back(*source);
  }
  const RegisterRange result = machine.operands[0].registers;
  if (instruction.name == "V_READLANE_B32" || instruction.name == "V_READFIRSTLANE_B32") {
    if (!sources[0].IsVector() || (sources.size() > 1 && sources[1].IsVector()) || result.IsVector()) return nullptr;
    auto read = std::make_unique<ReadOfLane>(result, std::move(sources));
    read->fills_results = true;
    return read;
  }
  if (!result.IsVector()) return nullptr;
  if (instruction.name == "V_WRITELANE_B32")
    return sources[0].IsVector() || sources[1].IsVector() ? nullptr
                                                          : std::make_unique<WriteOfLane>(result.first, sources);
  for (const NamedChoice& named : kLaneChoices) {
    if (named.name == instruction.name) return std::make_unique<PermutationOfLanes>(machine, std::move(sources), named);
  }
  return nullptr;
}

}  // namespace

std::unique_ptr<Arithmetic> DecodeLaneMove(const AluInstruction& instruction) {
  if (std::unique_ptr<Arithmetic> swap = DecodeSwap(instruction)) return swap;
  std::unique_ptr<Arithmetic> crossing = DecodeCrossing(instruction);
  if (crossing != nullptr) crossing->crosses_lanes = true;
  return crossing;
}

}  // namespace wavecnt::inline emulator
