#include "analysis/pc_addresses.h"

#include <algorithm>
#include <set>

#include "analysis/values.h"
#include "models/semantics.h"

namespace wavecnt::inline analysis {
namespace {

bool IsGetPc(const Operation& op) { return op.action.function == ScalarFunction::kGetPc; }

class AddressFinder {
 public:
  AddressFinder(const Program& program, const Function& function, PcAddresses& found)
      : program_(program), blocks_(function.blocks), values_(program, blocks_, Evaluator(program)), found_(found) {}

  void Run() {
    for (uint32_t block = 0; block < blocks_.size(); ++block) {
      RegisterTerms registers = values_.Into(block);
      for (uint32_t at = blocks_[block].begin; at < blocks_[block].end && values_.CanRun(block); ++at)
        Step(block, at, registers);
    }
    // An address that is computed and never used may be for a path, or a function, that is not seen here.
    for (const auto& [term, at] : made_) {
      if (!used_.contains(term)) Add(at, term, 0, false);
    }
  }

 private:
  Placement PlacementOf(Term term) { return values_.evaluator().terms().PlacementOf(term); }

  void Add(uint32_t at, Term term, int64_t offset, bool is_open) {
    const Placement placement = PlacementOf(term);
    const uint64_t address =
        SectionStart(placement.section) + placement.number.value_or(0) + static_cast<uint64_t>(offset);
    found_.addresses.push_back({at, address, placement.get_pc, placement.literal, is_open});
  }

  const std::vector<Term>& AddressesIn(Term term) {
    const auto [found, is_new] = addresses_.try_emplace(term);
    if (!is_new) return found->second;
    for (const Term choice : values_.Choices(term)) {
      if (PlacementOf(choice).is_address && PlacementOf(choice).number) found->second.push_back(choice);
    }
    return found->second;
  }

  void Step(uint32_t block, uint32_t at, RegisterTerms& registers) {
    const Instruction& instruction = program_.instructions[at];
    const Operation& op = *instruction.op;
    std::vector<Term> read;
    for (const Operand& operand : op.operands) {
      for (int reg = operand.registers.first; !operand.written && reg < std::min(operand.registers.end(), kScc);
           ++reg) {
        const TermKind kind = KindOf(registers[reg]);
        if (kind != TermKind::kComputed && kind != TermKind::kJoin) continue;
        if (const uint32_t get_pc = PlacementOf(registers[reg]).get_pc; instruction.pc_relative && get_pc != kNowhere)
          found_.get_pc_of_literal[at] = get_pc;
        std::ranges::copy(AddressesIn(registers[reg]), std::back_inserter(read));
      }
    }
    values_.evaluator().Execute(block, at, registers);
    const ScalarFunction function = op.action.function;
    const bool only_copies = function == ScalarFunction::kMove || function == ScalarFunction::kSelect ||
                             function == ScalarFunction::kConditionalMove;
    if (read.empty() || only_copies) return;
    used_.insert(read.begin(), read.end());
    const RegisterRange result = op.Find(Role::kDestination);
    if (op.IsSalu() && !result.empty() && result.first < kScc) {
      const Placement placement = PlacementOf(registers[result.first]);
      if (placement.is_address && placement.number) {
        made_.emplace(registers[result.first], at);
        return;
      }
      // One of a few offsets may be added.
      const std::vector<uint32_t> numbers =
          placement.is_address ? values_.Numbers(registers[result.first]) : std::vector<uint32_t>();
      for (const uint32_t number : numbers)
        found_.addresses.push_back({at, SectionStart(placement.section) + number, placement.get_pc, placement.literal});
      if (!numbers.empty()) return;
    }
    for (const Term term : read) AddUse(at, term);
  }

  void AddUse(uint32_t at, Term term) {
    const Operation& op = program_.op(at);
    if (op.IsSmem() && op.Find(Role::kData).empty()) {
      return Add(at, term, ScalarOffsetBytes(program_.target, op), !op.Find(Role::kOffset).empty());
    }
    // A symbol's address that is handed on is a pointer to that symbol. A bare one may be a base for anything.
    const bool is_handed_on = op.Is(Special::kVectorMove) || op.Is(Special::kWriteLane);
    const bool jumps = op.flow != Flow::kNext;
    Add(at, term, 0, !jumps && (!is_handed_on || PlacementOf(term).literal == kNowhere));
  }

  const Program& program_;
  const std::vector<Block>& blocks_;
  Values values_;
  PcAddresses& found_;
  absl::flat_hash_map<Term, std::vector<Term>> addresses_;
  std::map<Term, uint32_t> made_;
  std::set<Term> used_;
};

}  // namespace

PcAddresses FindPcAddresses(const Program& program) {
  PcAddresses found;
  for (const Function& function : program.functions) {
    std::vector<uint32_t> get_pcs;
    for (const Block& block : function.blocks) {
      for (uint32_t at = block.begin; at < block.end; ++at) {
        if (IsGetPc(program.op(at))) get_pcs.push_back(at);
      }
    }
    if (Values::CanFollow(function.blocks)) {
      if (!get_pcs.empty()) AddressFinder(program, function, found).Run();
      continue;
    }
    for (const uint32_t at : get_pcs)
      found.addresses.push_back({at, program.instructions[at].NextAddress(), at, kNowhere, true});
  }
  std::ranges::sort(found.addresses);
  found.addresses.erase(std::ranges::unique(found.addresses).begin(), found.addresses.end());
  return found;
}

}  // namespace wavecnt::inline analysis
