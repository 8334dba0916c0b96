#include "analysis/claims.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <array>

#include "analysis/graph.h"
#include "analysis/scalar_values.h"

namespace wavecnt {
namespace {

using enum ScalarFunction;

constexpr int kMostPasses = 12;
constexpr int kFollowed = kScc + 1;
constexpr RegisterRange kTrapTemporaries = Registers(kTtmp0, kM0 - kTtmp0);  // A trap handler may change them.
using File = std::array<Term, kFollowed>;

class Numbering {
 public:
  Numbering(const Program& program, const Function& function)
      : program_(program),
        blocks_(function.blocks),
        descriptor_(function.descriptor.value_or(Descriptor())),
        predecessors_(Predecessors(blocks_)),
        loop_joins_(blocks_.size()),
        out_(blocks_.size()),
        claims_(blocks_.size()) {
    // With no descriptor, only an annotation says that s[0:1] points at arguments, and so at memory that never changes.
    const auto names_argument = [](const Fact& fact) { return fact.registers.empty(); };
    for (const Block& block : blocks_) {
      for (uint32_t at = block.begin; at < block.end && !function.descriptor; ++at) {
        if (std::ranges::any_of(program.annotation(at).facts, names_argument)) descriptor_.kernarg_pointer = 0;
      }
    }
  }

  // Each pass takes a register to keep its term round a loop, unless an earlier one has shown otherwise.
  std::vector<BlockClaims> Run() {
    for (int pass = 0; pass < kMostPasses; ++pass) {
      for (uint32_t block = 0; block < blocks_.size(); ++block) Visit(block);
      if (AddLoopJoins()) continue;
      AddEdgeConstants();
      return std::move(claims_);
    }
    return {};
  }

 private:
  File OnEntry() const {
    File file;
    for (int reg = 0; reg < kFollowed; ++reg) {
      const int word = reg - descriptor_.preload_first_sgpr;
      file[reg] = word >= 0 && word < descriptor_.preload_dwords
                      ? MakeTerm(TermKind::kArgument, static_cast<uint32_t>(4 * (descriptor_.preload_offset + word)))
                      : MakeTerm(TermKind::kEntry, static_cast<uint64_t>(reg));
    }
    return file;
  }

  File Into(uint32_t block) const {
    const std::vector<uint32_t>& before = predecessors_[block];
    File file = block == 0 ? OnEntry() : out_[before.front()];
    for (const uint32_t other : before) {
      for (int reg = 0; other < block && other != before.front() && reg < kFollowed; ++reg) {
        if (out_[other][reg] != file[reg]) file[reg] = MakeTerm(TermKind::kJoin, block, 0, reg);
      }
    }
    for (const int reg : loop_joins_[block]) file[reg] = MakeTerm(TermKind::kJoin, block, 0, reg);
    return file;
  }

  bool AddLoopJoins() {
    bool added = false;
    for (uint32_t block = 0; block < blocks_.size(); ++block) {
      if (predecessors_[block].empty() || predecessors_[block].back() < block) continue;
      const File file = Into(block);
      for (int reg = 0; reg < kFollowed; ++reg) {
        const auto differs = [&](uint32_t other) { return other >= block && out_[other][reg] != file[reg]; };
        if (file[reg] == MakeTerm(TermKind::kJoin, block, 0, reg) ||
            std::ranges::none_of(predecessors_[block], differs))
          continue;
        loop_joins_[block].push_back(reg);
        added = true;
      }
    }
    return added;
  }

  void AddEdgeConstants() {
    absl::flat_hash_map<uint32_t, absl::flat_hash_set<Term>> tested_joins;
    for (const BlockClaims& claims : claims_) {
      const std::optional<Claim>& test = claims.when_taken;
      if (test && KindOf(test->subject) == TermKind::kJoin) tested_joins[test->home].insert(test->subject);
    }
    for (const auto& [home, joins] : tested_joins) {
      for (const uint32_t block :
           absl::flat_hash_set<uint32_t>(predecessors_[home].begin(), predecessors_[home].end())) {
        const auto& edges = blocks_[block].successors;
        claims_[block].along_edge.resize(edges.size());
        for (const Term join : joins) {
          const Term value = out_[block][join & 0xff];
          for (size_t edge = 0; IsConstant(value) && edge < edges.size(); ++edge) {
            const ValueRange range = {static_cast<uint32_t>(value), static_cast<uint32_t>(value)};
            if (edges[edge].block == home) claims_[block].along_edge[edge].push_back({join, home, range});
          }
        }
      }
    }
  }

  void Visit(uint32_t block) {
    File file = Into(block);
    BlockClaims& claims = claims_[block] = {};
    for (uint32_t at = blocks_[block].begin; at < blocks_[block].end; ++at) {
      const Operation& op = program_.op(at);
      const std::vector<Fact>& facts = program_.annotation(at).facts;
      const auto assume = [&](bool on_result) {
        for (const Fact& fact : facts) {
          if (on_result != (op.Writes(fact.registers) && !op.Reads(fact.registers))) continue;
          const Term term =
              fact.registers.empty() ? MakeTerm(TermKind::kArgument, fact.argument_offset) : file[fact.registers.first];
          claims.assumed.push_back(terms_.About(term, Relation(fact.relation, true, fact.value)));
        }
      };
      assume(false);
      if (program_.instructions[at].transfer == Transfer::kConditional) AddTest(op, file, claims);
      Execute(block, at, file);
      assume(true);
    }
    out_[block] = file;
  }

  // EXEC is left out, and so are SCC and VCC before anything has set them: they hold no value of the program's.
  void AddTest(const Operation& branch, const File& file, BlockClaims& claims) {
    const bool tests_scc = branch.condition == Condition::kSccZero || branch.condition == Condition::kSccSet;
    if (!tests_scc && branch.condition != Condition::kVccZero && branch.condition != Condition::kVccSet) return;
    Term term = file[tests_scc ? kScc : kVcc];
    if (term == MakeTerm(TermKind::kEntry, tests_scc ? kScc : kVcc)) return;
    if (!tests_scc && program_.target.wave_size == 64) {
      term = terms_.Compute({.function = kNotEqual, .wide = true, .part = kSccPart, .a = {term, file[kVcc + 1]}});
    }
    const Claim claim = terms_.About(term, Relation(TakenWhenZero(branch.condition) ? kEqual : kNotEqual, false, 0));
    if (IsConstant(claim.subject)) {
      claims.is_taken = claim.range.Contains(static_cast<uint32_t>(claim.subject)) == claim.inside;
    } else {
      claims.when_taken = claim;
    }
  }

  void Execute(uint32_t block, uint32_t at, File& file) {
    const Instruction& instruction = program_.instructions[at];
    const Operation& op = *instruction.op;
    const auto forget = [&](int first, int end) {
      for (int reg = first; reg < std::min(end, kFollowed); ++reg)
        file[reg] = MakeTerm(TermKind::kWritten, block, at, reg);
    };
    const bool loops_over_lanes = op.flow == Flow::kConditionalBranch && op.condition == Condition::kNone;
    if (op.unit == Unit::kUnknown || loops_over_lanes || instruction.transfer == Transfer::kCall ||
        instruction.transfer == Transfer::kUnknown) {
      return forget(0, kFollowed);
    }
    const std::optional<std::array<Term, 3>> result = instruction.has_symbol ? std::nullopt : ResultOf(op, file);
    const std::optional<uint32_t> argument = ArgumentLoadedBy(op, file);
    for (const Operand& operand : op.operands) {
      const RegisterRange registers = operand.registers;
      if (!operand.written || registers.end() > kFollowed) continue;
      forget(registers.first, operand.indexed ? kFollowed : registers.end());
      for (int word = 0; word < registers.count && !operand.indexed; ++word) {
        if (argument)
          file[registers.first + word] = MakeTerm(TermKind::kArgument, *argument + 4 * static_cast<uint32_t>(word));
        if (result && word < 2) file[registers.first + word] = (*result)[registers.first == kScc ? kSccPart : word];
      }
    }
  }

  // The byte offset, if this loads from the kernel's arguments.
  std::optional<uint32_t> ArgumentLoadedBy(const Operation& op, const File& file) const {
    const RegisterRange base = op.IsSmem() && op.Has(Trait::kLoad) ? op.Find(Role::kAddress) : RegisterRange();
    if (base.count != 2 || base.end() > kFollowed || !descriptor_.kernarg_pointer || !op.Find(Role::kOffset).empty() ||
        op.Has(Trait::kNarrowLoad) || op.scope != Scope::kNone) {
      return std::nullopt;
    }
    Term address = file[base.first];
    auto offset = static_cast<uint32_t>(ScalarOffsetBytes(program_.target, op));
    if (const Computation* sum = terms_.Find(address);
        sum != nullptr && sum->function == kAdd && sum->part == 0 && IsConstant(sum->b[0])) {
      address = sum->a[0];
      offset += static_cast<uint32_t>(sum->b[0]);
    }
    const bool is_argument = address == MakeTerm(TermKind::kEntry, static_cast<uint64_t>(*descriptor_.kernarg_pointer));
    return is_argument ? std::optional(offset) : std::nullopt;
  }

  static std::optional<TermPair> SourceOf(const Operation& op, int index, const File& file) {
    if (const std::optional<int64_t>& constant = op.constants[index]) {
      // How a 32-bit literal with its top bit set is widened depends on the opcode and the generation.
      if (op.action.wide && (*constant < -16 || *constant > INT32_MAX)) return std::nullopt;
      const auto bits = static_cast<uint64_t>(*constant);
      return TermPair{Constant(bits), op.action.wide ? Constant(bits >> 32) : 0};
    }
    const RegisterRange registers = op.Find(index == 0 ? Role::kSource0 : Role::kSource1);
    if (registers.empty() || registers.end() > kFollowed || registers.Overlaps(kTrapTemporaries)) return std::nullopt;
    return TermPair{file[registers.first], registers.count > 1 ? file[registers.first + 1] : 0};
  }

  std::optional<std::array<Term, 3>> ResultOf(const Operation& op, const File& file) {
    const ScalarFunction function = op.action.function;
    if (function == kUnknown || function == kGetPc || function == kConditionalMove ||
        op.traits.HasAny({Trait::kRelative, Trait::kReadsZeroFlag})) {
      return std::nullopt;
    }
    const std::optional<TermPair> a = SourceOf(op, 0, file);
    const std::optional<TermPair> b = SemanticsOf(function).sources == 1 ? TermPair() : SourceOf(op, 1, file);
    if (!a || !b) return std::nullopt;
    if (function == kMove) return std::array<Term, 3>{(*a)[0], (*a)[1], 0};
    const bool reads_scc = function == kSelect || function == kAddCarry || function == kSubtractBorrow;
    Computation made = {function, op.action.is_signed,       op.action.wide, 0, op.action.shift, *a,
                        *b,       reads_scc ? file[kScc] : 0};
    // Generations differ on the SCC of a maximum of equal values.
    if (function != kMaximum &&
        std::ranges::all_of(std::array{made.a[0], made.a[1], made.b[0], made.b[1], made.scc}, IsConstant)) {
      const ScalarOutcome outcome =
          ComputeScalar(op.action, made.a[1] << 32 | made.a[0], made.b[1] << 32 | made.b[0], made.scc != 0);
      return std::array<Term, 3>{Constant(outcome.value), Constant(outcome.value >> 32), outcome.scc ? 1U : 0U};
    }
    std::array<Term, 3> result = {};
    for (; made.part <= kSccPart; ++made.part) {
      const bool is_wanted = made.part == kSccPart || (!IsComparison(function) && (made.part == 0 || made.wide));
      if (is_wanted) result[made.part] = terms_.Compute(made);
    }
    if (function >= kNot && function <= kShiftRight && !made.wide) {
      result[kSccPart] = terms_.Compute({.function = kNotEqual, .part = kSccPart, .a = {result[0], 0}});
    }
    return result;
  }

  const Program& program_;
  const std::vector<Block>& blocks_;
  Descriptor descriptor_;
  std::vector<std::vector<uint32_t>> predecessors_;
  std::vector<std::vector<int>> loop_joins_;
  std::vector<File> out_;
  std::vector<BlockClaims> claims_;
  Terms terms_;
};

}  // namespace

std::vector<BlockClaims> FindClaims(const Program& program, const Function& function) {
  return function.blocks.size() > kMostBlocks ? std::vector<BlockClaims>() : Numbering(program, function).Run();
}

}  // namespace wavecnt
