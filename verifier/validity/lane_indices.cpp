#include "verifier/validity/lane_indices.h"

#include <algorithm>
#include <utility>

#include "analysis/graph.h"

namespace wavecnt::inline verifier {
namespace {

// These keep the search linear in the function's size. Past them a value is not known.
constexpr int kLongestIndexChain = 24;
constexpr int64_t kStepsForEachInstruction = 8;
constexpr int64_t kStepsForEachFunction = 4096;

}  // namespace

LaneIndices::LaneIndices(const Program& program, const Function& function)
    : program_(program), function_(function), steps_left_(kStepsForEachFunction) {
  for (const Block& block : function.blocks) steps_left_ += kStepsForEachInstruction * (block.end - block.begin);
}

KnownBits LaneIndices::BitsOf(int reg, BlockPlace place, uint32_t lane) {
  if (std::exchange(lane_, lane) != lane) results_.clear();
  place_ = place;
  return BitsOf(Read(reg));
}

Word LaneIndices::WordOf(KnownBits bits) {
  if (bits.is_exact()) return bits.value;
  if (bits.known == 0) return Unknown();
  symbols_.push_back(bits);
  return Word::Symbol(static_cast<uint32_t>(symbols_.size() - 1));
}

Word LaneIndices::Apply(Primitive primitive, Word a, Word b, Word c) {
  return WordOf(Propagate(primitive, BitsOf(a), BitsOf(b), BitsOf(c)));
}

Word LaneIndices::FlagOf(Wide mask) { return (lane_ < 32 ? mask.low : mask.high) >> lane_ & 1; }

Wide LaneIndices::MaskOf(Word flag) {
  const Word half = (Unknown() & ~(1U << lane_ % 32)) | (flag & 1) << lane_;
  return lane_ < 32 ? Wide{half, Unknown()} : Wide{Unknown(), half};
}

// In a workgroup that is narrower than a wave, the ids along x are still among the lanes' numbers.
Word LaneIndices::AtEntry(int reg) {
  constexpr uint32_t kPackedIdBits = 0x3ff;
  if (reg != kVgpr0 || !function_.descriptor) return Unknown();
  const bool is_packed =
      program_.target.Has(Capability::kPackedThreadIds) && function_.descriptor->thread_dimensions > 1;
  return WordOf({is_packed ? kPackedIdBits : UINT32_MAX, lane_});
}

Word LaneIndices::Read(int reg) {
  if (kExecPair.Contains(reg) || depth_ == kLongestIndexChain) return Unknown();
  const Definition definition = DefinitionBefore(reg, place_);
  if (definition.kind == Definition::Kind::kEntry) return AtEntry(reg);
  if (definition.kind == Definition::Kind::kUnknown) return Unknown();
  const auto [block, at] = definition.place;
  const Operation& op = program_.op(at);
  if (!FormulaMachine::CanRun(op) || op.Has(Trait::kDpp)) return Unknown();
  if (results_.try_emplace({block, at, reg}, Unknown()).second) {
    const BlockPlace outer = std::exchange(place_, definition.place);
    ++depth_;
    Run(program_.instructions[at]);
    --depth_;
    place_ = outer;
  }
  const Word value = results_.at({block, at, reg});
  return reg >= kVgpr0 && value != Unknown() && MayLeaveLanes(definition.place) ? Unknown() : value;
}

void LaneIndices::Write(int reg, Word value, bool /*is_copy*/) { results_[{place_.block, place_.at, reg}] = value; }

// The last instruction of the stretch that may change the register, or kNowhere.
uint32_t LaneIndices::LastWrite(int reg, uint32_t begin, uint32_t end) {
  RegisterSketch sketch;
  sketch.Add(Registers(reg));
  for (uint32_t at = end; at-- > begin; --steps_left_) {
    const Instruction& instruction = program_.instructions[at];
    const Operation& op = *instruction.op;
    if (instruction.transfer == Transfer::kCall || op.unit == Unit::kUnknown) return at;
    const auto may_write = [&](const Operand& o) { return o.written && (o.indexed || o.registers.Contains(reg)); };
    if (op.touched.Meets(sketch) && std::ranges::any_of(op.operands, may_write)) return at;
  }
  return kNowhere;
}

LaneIndices::Definition LaneIndices::DefinitionBefore(int reg, BlockPlace place) {
  const auto after = definitions_.upper_bound({place.block, reg, place.at});
  const auto asked = after == definitions_.begin() ? definitions_.end() : std::prev(after);
  const bool follows_asked = asked != definitions_.end() && asked->first >= std::tuple(place.block, reg, 0U);
  const uint32_t begin = follows_asked ? std::get<2>(asked->first) : function_.blocks[place.block].begin;
  if (follows_asked && begin == place.at) return asked->second;
  if (steps_left_ <= 0) return {};
  const uint32_t at = LastWrite(reg, begin, place.at);
  const Definition definition = at != kNowhere  ? Definition{Definition::Kind::kInstruction, {place.block, at}}
                                : follows_asked ? asked->second
                                                : DefinitionInto(reg, place.block);
  definitions_[{place.block, reg, place.at}] = definition;
  return definition;
}

LaneIndices::Definition LaneIndices::DefinitionInto(int reg, uint32_t block) {
  if (predecessors_.empty()) predecessors_ = Predecessors(function_.blocks);
  std::optional<Definition> only;
  std::vector<bool> is_seen(function_.blocks.size());
  for (std::vector<uint32_t> work = {block}; !work.empty();) {
    const uint32_t index = work.back();
    work.pop_back();
    if (index == 0 && only && only->kind != Definition::Kind::kEntry) return {};
    if (index == 0) only = {Definition::Kind::kEntry};
    for (const uint32_t before : predecessors_[index]) {
      if (is_seen[before]) continue;
      is_seen[before] = true;
      const uint32_t at = LastWrite(reg, function_.blocks[before].begin, function_.blocks[before].end);
      if (at != kNowhere && only) return {};
      if (at == kNowhere) {
        work.push_back(before);
      } else {
        only = {Definition::Kind::kInstruction, {before, at}};
      }
    }
  }
  return only.value_or(Definition());
}

// A short arm of an `if` has no branch round it. The lanes that skip it keep an older value.
bool LaneIndices::MayLeaveLanes(BlockPlace definition) {
  constexpr uint32_t kLongestBareArm = 16;
  const Block& block = function_.blocks[definition.block];
  const uint32_t begin = definition.at - std::min(kLongestBareArm, definition.at - block.begin);
  const uint32_t end = std::min(definition.at + kLongestBareArm,
                                definition.block == place_.block && definition.at < place_.at ? place_.at : block.end);
  // Each lane asks this again, so it is not counted as steps.
  const int64_t steps_left = steps_left_;
  const uint32_t before = LastWrite(kExec, begin, definition.at);
  const uint32_t after = before == kNowhere ? kNowhere : LastWrite(kExec, definition.at, end);
  steps_left_ = steps_left;
  return after != kNowhere && program_.op(after).IsSalu() &&
         program_.op(after).mask_action.form == MaskAction::Form::kPlain;
}

}  // namespace wavecnt::inline verifier
