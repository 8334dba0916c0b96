#include "analysis/address_paths.h"

#include <algorithm>
#include <bitset>
#include <utility>

#include "analysis/evaluator.h"
#include "analysis/graph.h"

namespace wavecnt::inline analysis {
namespace {

constexpr size_t kMostCopiesForAddresses = 16;  // Of each instruction, on average.
constexpr size_t kLeastRoomForAddresses = 200'000;

using AddressParts = std::bitset<kFollowedRegisters>;

bool PicksByScc(const Operation& op) {
  return op.action.function == ScalarFunction::kSelect || op.action.function == ScalarFunction::kConditionalMove;
}

bool HoldsPart(const AddressParts& parts, RegisterRange range) {
  for (int reg = range.first; reg < std::min(range.end(), kFollowedRegisters); ++reg) {
    if (parts[static_cast<size_t>(reg)]) return true;
  }
  return false;
}

void SetParts(AddressParts& parts, RegisterRange range, bool value) {
  for (int reg = range.first; reg < std::min(range.end(), kFollowedRegisters); ++reg)
    parts[static_cast<size_t>(reg)] = value;
}

class AddressFollower {
 public:
  AddressFollower(const Program& program, const std::vector<Block>& blocks, const std::set<uint32_t>& jumps,
                  bool trust_unknown_calls)
      : program_(program),
        blocks_(blocks),
        jumps_(jumps),
        evaluator_(program),
        needed_(blocks.size()),
        steps_(blocks.size()) {
    if (trust_unknown_calls) evaluator_.TrustUnknownCalls();
  }

  std::optional<AddressPaths> Run() && {
    FindNeededRegisters();
    size_t room = kLeastRoomForAddresses;
    for (const Block& block : blocks_) room += kMostCopiesForAddresses * (block.end - block.begin);
    CopyOf({0, {Numbers()}});
    for (uint32_t copy = 0; copy < origins_.size(); ++copy) {
      if (paths_.instructions > room) return std::nullopt;
      Leave(copy);
    }
    return std::move(paths_);
  }

 private:
  using Numbers = std::vector<std::pair<int, uint32_t>>;  // By register.
  // A block, and the numbers that its registers may hold. A select gives two sets of numbers with no branch between
  // them, so one copy of a block may start from several.
  using Origin = std::pair<uint32_t, std::set<Numbers>>;

  // Given the registers that an address needs after the block, returns those needed before it, and lists in `steps_`
  // the instructions that must run. A select is followed both ways, so its SCC is not needed.
  AddressParts Back(uint32_t block, AddressParts parts) {
    steps_[block].clear();
    for (uint32_t at = blocks_[block].end; at-- > blocks_[block].begin;) {
      const Operation& op = program_.op(at);
      const auto gives = [&](const Operand& operand) {
        return operand.written && (operand.indexed || HoldsPart(parts, operand.registers));
      };
      const bool is_needed = std::ranges::any_of(op.operands, gives);
      if (is_needed || op.flow != Flow::kNext || op.unit == Unit::kUnknown) steps_[block].push_back(at);
      for (const Operand& operand : op.operands) {
        if (is_needed && operand.written && !operand.indexed) SetParts(parts, operand.registers, false);
      }
      if (jumps_.contains(at)) SetParts(parts, op.Find(Role::kSource0), true);
      if (!is_needed || op.action.function == ScalarFunction::kUnknown) continue;
      const bool is_kept =
          op.action.function == ScalarFunction::kConditionalMove || op.action.function == ScalarFunction::kClearBit;
      for (const Operand& operand : op.operands) {
        if ((!operand.written || is_kept) && !(PicksByScc(op) && operand.registers.first == kScc))
          SetParts(parts, operand.registers, true);
      }
    }
    std::ranges::reverse(steps_[block]);
    return parts;
  }

  void FindNeededRegisters() {
    const std::vector<std::vector<uint32_t>> predecessors = Predecessors(blocks_);
    std::set<uint32_t> work;
    for (uint32_t block = 0; block < blocks_.size(); ++block) work.insert(work.end(), block);
    while (!work.empty()) {
      const uint32_t block = work.extract(std::prev(work.end())).value();
      AddressParts after;
      for (const Edge edge : blocks_[block].successors) after |= needed_[edge.block];
      const AddressParts before = Back(block, after);
      if (std::exchange(needed_[block], before) != before)
        work.insert(predecessors[block].begin(), predecessors[block].end());
    }
  }

  Numbers NeededBy(uint32_t block, const RegisterTerms& registers) const {
    Numbers numbers;
    for (int reg = 0; reg < kFollowedRegisters; ++reg) {
      if (!needed_[block][static_cast<size_t>(reg)]) continue;
      if (const std::optional<uint32_t> number = evaluator_.terms().NumberOf(registers[reg]))
        numbers.emplace_back(reg, *number);
    }
    return numbers;
  }

  uint32_t CopyOf(Origin origin) {
    const auto [found, is_new] = copies_.try_emplace(origin, static_cast<uint32_t>(origins_.size()));
    if (!is_new) return found->second;
    const Block& block = blocks_[origin.first];
    paths_.blocks.push_back({block.begin, block.end, {}});
    paths_.instructions += (block.end - block.begin) * origin.second.size();
    origins_.push_back(std::move(origin));
    return found->second;
  }

  // Up to the block's jump, or else to its end.
  std::vector<RegisterTerms> RunBlock(const Origin& origin) {
    constexpr size_t kMostChoices = 64;
    std::vector<RegisterTerms> choices;
    for (const Numbers& numbers : origin.second) {
      choices.push_back(on_entry_);
      for (const auto& [reg, number] : numbers) choices.back()[reg] = Constant(number);
    }
    for (const uint32_t at : steps_[origin.first]) {
      if (jumps_.contains(at)) break;
      const size_t count = PicksByScc(program_.op(at)) ? choices.size() : 0;
      for (size_t index = 0; index < count; ++index) {
        choices[index][kScc] = count < kMostChoices ? Constant(0) : on_entry_[kScc];
        if (count < kMostChoices) choices.emplace_back(RegisterTerms(choices[index]))[kScc] = Constant(1);
      }
      for (RegisterTerms& registers : choices) evaluator_.Execute(origin.first, at, registers);
    }
    return choices;
  }

  void Leave(uint32_t copy) {
    const Block& block = blocks_[origins_[copy].first];
    std::vector<std::set<Numbers>> along(block.successors.size());
    for (const RegisterTerms& registers : RunBlock(origins_[copy])) {
      const std::optional<uint32_t> target =
          jumps_.contains(block.end - 1) ? TakeJump(block.end - 1, registers) : std::nullopt;
      for (size_t way = 0; way < along.size(); ++way) {
        const Edge edge = block.successors[way];
        if (!target || blocks_[edge.block].begin == *target) along[way].insert(NeededBy(edge.block, registers));
      }
    }
    for (size_t way = 0; way < along.size(); ++way) {
      if (along[way].empty()) continue;
      const uint32_t next = CopyOf({block.successors[way].block, std::move(along[way])});
      paths_.blocks[copy].successors.push_back({next, block.successors[way].taken});
    }
  }

  // Returns where it goes, if that is known.
  std::optional<uint32_t> TakeJump(uint32_t at, const RegisterTerms& registers) {
    const Instruction& jump = program_.instructions[at];
    const std::optional<TermPair> source = evaluator_.Source(at, 0, registers);
    const std::optional<uint32_t> low = source ? evaluator_.terms().NumberOf((*source)[0]) : std::nullopt;
    const std::optional<uint32_t> high = source ? evaluator_.terms().NumberOf((*source)[1]) : std::nullopt;
    JumpAddresses& found = paths_.jumps[at];
    found.can_run = true;
    if (!low || !high) {
      found.is_open = true;
      return std::nullopt;
    }
    const uint64_t address = AddressOfJump(jump, *low, *high);
    found.addresses.insert(address);
    return program_.InstructionAt(address, at);
  }

  const Program& program_;
  const std::vector<Block>& blocks_;
  const std::set<uint32_t>& jumps_;
  Evaluator evaluator_;
  RegisterTerms on_entry_ = evaluator_.OnEntry();
  std::vector<AddressParts> needed_;  // On entry to each block.
  std::vector<std::vector<uint32_t>> steps_;
  std::vector<Origin> origins_;  // By copy.
  std::map<Origin, uint32_t> copies_;
  AddressPaths paths_;
};

}  // namespace

std::optional<AddressPaths> FollowAddressPaths(const Program& program, const std::vector<Block>& blocks,
                                               const std::set<uint32_t>& jumps, bool trust_unknown_calls) {
  return AddressFollower(program, blocks, jumps, trust_unknown_calls).Run();
}

std::vector<Block> SplitByJumpTargets(const Program& program, std::vector<Block> blocks) {
  if (program.jump_tables.empty()) return blocks;
  std::set<uint32_t> jumps;
  for (const Block& block : blocks) {
    if (program.instructions[block.end - 1].transfer == Transfer::kBranch && block.successors.size() > 1)
      jumps.insert(block.end - 1);
  }
  std::optional<AddressPaths> paths = jumps.empty() ? std::nullopt : FollowAddressPaths(program, blocks, jumps);
  return paths ? InReversePostOrder(std::move(paths->blocks)) : std::move(blocks);
}

}  // namespace wavecnt::inline analysis
