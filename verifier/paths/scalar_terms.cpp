#include "verifier/paths/scalar_terms.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <array>

#include "models/scalar_values.h"

namespace wavecnt {
namespace {

using enum ScalarFunction;

constexpr size_t kMostBlocks = size_t{1} << 18;
constexpr int kMostPasses = 12;
constexpr int kFollowed = kScc + 1;
using File = std::array<Term, kFollowed>;

// A term holds its kind in the top bits. Below them: a block, an instruction and a register, or else a number.
enum class Kind : uint8_t { kConstant, kEntry, kArgument, kJoin, kWritten, kComputed };

Term Make(Kind kind, uint64_t rest) { return Index(kind) << 60 | rest; }
Term Make(Kind kind, uint32_t block, uint32_t instruction, int reg) {
  return Make(kind, uint64_t{block} << 40 | uint64_t{instruction} << 8 | static_cast<uint64_t>(reg));
}
Term Constant(uint64_t value) { return static_cast<uint32_t>(value); }
Kind KindOf(Term term) { return static_cast<Kind>(term >> 60); }
bool IsConstant(Term term) { return KindOf(term) == Kind::kConstant; }

using Pair = std::array<Term, 2>;  // The low word and the high one.

struct Computation {
  ScalarFunction function = kUnknown;
  bool is_signed = false;
  bool wide = false;
  int part = 0;  // The low word, the high one, or SCC.
  int shift = 0;
  Pair a = {};
  Pair b = {};
  Term scc = 0;

  bool operator==(const Computation&) const = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Computation& c) {
    return Hash::combine(std::move(hash), c.function, c.part, c.a[0], c.b[0], c.scc);
  }
};

constexpr int kSccPart = 2;

// That a value stands in this relation to a constant.
Claim Relation(ScalarFunction function, bool is_signed, uint32_t constant) {
  const uint32_t least = is_signed ? 1U << 31 : 0;
  switch (function) {
    case kLessEqual:
    case kGreater:
      return {.range = {least, constant}, .inside = function == kLessEqual};
    case kGreaterEqual:
    case kLess:
      return {.range = {constant, least - 1}, .inside = function == kGreaterEqual};
    default:
      return {.range = {constant, constant}, .inside = function == kEqual};
  }
}

// The same comparison with its operands exchanged.
ScalarFunction Mirrored(ScalarFunction function) {
  if (function == kLess || function == kGreater) return function == kLess ? kGreater : kLess;
  if (function == kLessEqual || function == kGreaterEqual) return function == kLessEqual ? kGreaterEqual : kLessEqual;
  return function;
}

class Terms {
 public:
  Term Compute(const Computation& computation) {
    const auto [found, is_new] = known_.try_emplace(computation, Make(Kind::kComputed, computed_.size()));
    if (!is_new) return found->second;
    uint32_t latest = 0;  // One more than the block, so that kNowhere comes first.
    for (const Term input : {computation.a[0], computation.a[1], computation.b[0], computation.b[1], computation.scc}) {
      latest = std::max(latest, Home(input) + 1);
    }
    computed_.emplace_back(computation, latest - 1);
    return found->second;
  }

  const Computation* Find(Term term) const {
    return KindOf(term) == Kind::kComputed ? &computed_[static_cast<uint32_t>(term)].first : nullptr;
  }

  uint32_t Home(Term term) const {
    if (KindOf(term) == Kind::kComputed) return computed_[static_cast<uint32_t>(term)].second;
    return KindOf(term) >= Kind::kJoin ? static_cast<uint32_t>(term >> 40) & (kMostBlocks - 1) : kNowhere;
  }

  // Restates a claim about `term` as one about what `term` was computed from, as far as that is exact.
  Claim About(Term term, Claim claim) {
    for (const Computation* found = Find(term); found != nullptr; found = Find(term)) {
      const Computation made = *found;
      if (made.part == 0 && !made.wide && (made.function == kAdd || made.function == kSubtract) &&
          IsConstant(made.b[0])) {
        const auto shift = static_cast<uint32_t>(made.function == kAdd ? 0 - made.b[0] : made.b[0]);
        claim.range = {claim.range.first + shift, claim.range.last + shift};
        term = made.a[0];
        continue;
      }
      const bool selects = made.function == kSelect && made.part == 0 && IsConstant(made.a[0]) && IsConstant(made.b[0]);
      if (!selects && !IsComparison(made.function)) break;
      const bool if_set = claim.range.Contains(selects ? static_cast<uint32_t>(made.a[0]) : 1) == claim.inside;
      if (if_set == (claim.range.Contains(selects ? static_cast<uint32_t>(made.b[0]) : 0) == claim.inside)) break;
      const bool has_constant =
          !made.wide && made.function < kBitClear && IsConstant(made.a[0]) != IsConstant(made.b[0]);
      if (selects) {
        term = made.scc;
        claim = Relation(kNotEqual, false, 0);
      } else if (has_constant) {
        const bool mirrors = IsConstant(made.a[0]);
        term = mirrors ? made.b[0] : made.a[0];
        claim = Relation(mirrors ? Mirrored(made.function) : made.function, made.is_signed,
                         static_cast<uint32_t>(mirrors ? made.a[0] : made.b[0]));
      } else {
        return Canonical(made, if_set);
      }
      claim.inside = claim.inside == if_set;
    }
    return {term, Home(term), claim.range, claim.inside};
  }

 private:
  // Each comparison of two unknowns is one of =, < and "the bit is set", or the opposite of one.
  Claim Canonical(Computation made, bool holds) {
    if (made.function == kGreater || made.function == kLessEqual || (made.function <= kNotEqual && made.b < made.a)) {
      std::swap(made.a, made.b);
      made.function = Mirrored(made.function);
    }
    const bool opposite = made.function == kNotEqual || made.function == kGreaterEqual || made.function == kBitClear;
    if (opposite) made.function = made.function == kNotEqual ? kEqual : made.function == kBitClear ? kBitSet : kLess;
    made.is_signed = made.is_signed && made.function == kLess;
    const Term term = Compute(made);
    return {term, Home(term), {0, 0}, holds == opposite};
  }

  absl::flat_hash_map<Computation, Term> known_;
  std::vector<std::pair<Computation, uint32_t>> computed_;  // Each with its home.
};

class Numbering {
 public:
  Numbering(const Program& program, const Function& function)
      : program_(program),
        blocks_(function.blocks),
        descriptor_(function.descriptor.value_or(Descriptor())),
        predecessors_(blocks_.size()),
        loop_joins_(blocks_.size()),
        out_(blocks_.size()),
        claims_(blocks_.size()) {
    if (!function.descriptor && !function.callable) descriptor_.kernarg_pointer = 0;
    for (uint32_t block = 0; block < blocks_.size(); ++block) {
      for (const Edge edge : blocks_[block].successors) predecessors_[edge.block].push_back(block);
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
                      ? Make(Kind::kArgument, static_cast<uint32_t>(4 * (descriptor_.preload_offset + word)))
                      : Make(Kind::kEntry, static_cast<uint64_t>(reg));
    }
    return file;
  }

  File Into(uint32_t block) const {
    const std::vector<uint32_t>& before = predecessors_[block];
    File file = block == 0 ? OnEntry() : out_[before.front()];
    for (const uint32_t other : before) {
      for (int reg = 0; other < block && other != before.front() && reg < kFollowed; ++reg) {
        if (out_[other][reg] != file[reg]) file[reg] = Make(Kind::kJoin, block, 0, reg);
      }
    }
    for (const int reg : loop_joins_[block]) file[reg] = Make(Kind::kJoin, block, 0, reg);
    return file;
  }

  bool AddLoopJoins() {
    bool added = false;
    for (uint32_t block = 0; block < blocks_.size(); ++block) {
      if (predecessors_[block].empty() || predecessors_[block].back() < block) continue;
      const File file = Into(block);
      for (int reg = 0; reg < kFollowed; ++reg) {
        const auto differs = [&](uint32_t other) { return other >= block && out_[other][reg] != file[reg]; };
        if (file[reg] == Make(Kind::kJoin, block, 0, reg) || std::ranges::none_of(predecessors_[block], differs))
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
      if (test && KindOf(test->subject) == Kind::kJoin) tested_joins[test->home].insert(test->subject);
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
              fact.registers.empty() ? Make(Kind::kArgument, fact.argument_offset) : file[fact.registers.first];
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
    if (term == Make(Kind::kEntry, tests_scc ? kScc : kVcc)) return;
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
      for (int reg = first; reg < std::min(end, kFollowed); ++reg) file[reg] = Make(Kind::kWritten, block, at, reg);
    };
    if (op.unit == Unit::kUnknown || instruction.transfer == Transfer::kCall ||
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
        if (argument) file[registers.first + word] = Make(Kind::kArgument, *argument + 4 * static_cast<uint32_t>(word));
        if (result && word < 2) file[registers.first + word] = (*result)[registers.first == kScc ? kSccPart : word];
      }
    }
  }

  // The byte offset, if this loads from the kernel's arguments.
  std::optional<uint32_t> ArgumentLoadedBy(const Operation& op, const File& file) const {
    const RegisterRange base = op.IsSmem() && op.Has(Trait::kLoad) ? op.Find(Role::kAddress) : RegisterRange();
    if (base.count != 2 || base.end() > kFollowed || !descriptor_.kernarg_pointer || !op.Find(Role::kOffset).empty() ||
        op.Has(Trait::kNarrowLoad)) {
      return std::nullopt;
    }
    Term address = file[base.first];
    auto offset = static_cast<uint32_t>(op.immediate) * (program_.target.AtLeast(Family::kGfx8) ? 1 : 4);
    if (const Computation* sum = terms_.Find(address);
        sum != nullptr && sum->function == kAdd && sum->part == 0 && IsConstant(sum->b[0])) {
      address = sum->a[0];
      offset += static_cast<uint32_t>(sum->b[0]);
    }
    const bool is_argument = address == Make(Kind::kEntry, static_cast<uint64_t>(*descriptor_.kernarg_pointer));
    return is_argument ? std::optional(offset) : std::nullopt;
  }

  static std::optional<Pair> SourceOf(const Operation& op, int index, const File& file) {
    if (const std::optional<int64_t>& constant = op.constants[index]) {
      // How a 32-bit literal with its top bit set is widened depends on the opcode and the generation.
      if (op.action.wide && (*constant < -16 || *constant > INT32_MAX)) return std::nullopt;
      const auto bits = static_cast<uint64_t>(*constant);
      return Pair{Constant(bits), op.action.wide ? Constant(bits >> 32) : 0};
    }
    const RegisterRange registers = op.Find(index == 0 ? Role::kSource0 : Role::kSource1);
    if (registers.empty() || registers.end() > kFollowed) return std::nullopt;
    return Pair{file[registers.first], registers.count > 1 ? file[registers.first + 1] : 0};
  }

  std::optional<std::array<Term, 3>> ResultOf(const Operation& op, const File& file) {
    const ScalarFunction function = op.action.function;
    if (function == kUnknown || function == kGetPc || function == kConditionalMove ||
        op.traits.HasAny({Trait::kRelative, Trait::kReadsZeroFlag})) {
      return std::nullopt;
    }
    const std::optional<Pair> a = SourceOf(op, 0, file);
    const std::optional<Pair> b = TakesOneSource(function) ? Pair() : SourceOf(op, 1, file);
    if (!a || !b) return std::nullopt;
    if (function == kMove) return std::array<Term, 3>{(*a)[0], (*a)[1], 0};
    const bool reads_scc = function == kSelect || function == kAddCarry || function == kSubtractBorrow;
    Computation made = {
        function, op.action.is_signed,       op.action.wide, 0, function == kShiftAdd ? op.immediate : 0, *a,
        *b,       reads_scc ? file[kScc] : 0};
    if (std::ranges::all_of(std::array{made.a[0], made.a[1], made.b[0], made.b[1], made.scc}, IsConstant)) {
      const ScalarOutcome outcome =
          ComputeScalar(op, made.a[1] << 32 | made.a[0], made.b[1] << 32 | made.b[0], made.scc != 0);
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
  std::vector<std::vector<uint32_t>> predecessors_;  // In ascending order.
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
