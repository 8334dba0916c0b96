#include "analysis/claims.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "analysis/values.h"
#include "models/semantics.h"

namespace wavecnt::inline analysis {
namespace {

// With no descriptor, only an annotation says that s[0:1] points at arguments, and so at memory that never changes.
Descriptor DescriptorOf(const Program& program, const Function& function) {
  if (function.descriptor) return *function.descriptor;
  Descriptor descriptor;
  const auto names_argument = [](const Fact& fact) { return fact.registers.empty(); };
  for (const Block& block : function.blocks) {
    for (uint32_t at = block.begin; at < block.end; ++at) {
      if (std::ranges::any_of(program.annotation(at).facts, names_argument)) descriptor.kernarg_pointer = 0;
    }
  }
  return descriptor;
}

void AddTest(const Operation& branch, const RegisterTerms& registers, Evaluator& evaluator, BlockClaims& claims) {
  const std::optional<Term> tested = evaluator.Tested(branch, registers);
  if (!tested) return;
  const ScalarFunction relation = TakenWhenZero(branch.condition) ? ScalarFunction::kEqual : ScalarFunction::kNotEqual;
  const Claim claim = evaluator.terms().About(*tested, Relation(relation, false, 0));
  if (IsConstant(claim.subject)) {
    claims.is_taken = claim.range.Contains(static_cast<uint32_t>(claim.subject)) == claim.inside;
  } else {
    claims.when_taken = claim;
  }
}

void AddAssumptions(const Program& program, const Block& block, uint32_t index, Values& values, BlockClaims& claims) {
  Evaluator& evaluator = values.evaluator();
  RegisterTerms registers = values.Into(index);
  for (uint32_t at = block.begin; at < block.end; ++at) {
    const Operation& op = program.op(at);
    const auto assume = [&](bool on_result) {
      for (const Fact& fact : program.annotation(at).facts) {
        if (on_result != (op.Writes(fact.registers) && !op.Reads(fact.registers))) continue;
        const Term term = fact.registers.empty() ? MakeTerm(TermKind::kArgument, fact.argument_offset)
                                                 : registers[fact.registers.first];
        claims.assumed.push_back(evaluator.terms().About(term, Relation(fact.relation, true, fact.value)));
      }
    };
    assume(false);
    evaluator.Execute(index, at, registers);
    assume(true);
  }
}

BlockClaims ClaimsOf(const Program& program, const Block& block, uint32_t index, Values& values) {
  BlockClaims claims;
  bool has_facts = false;
  for (uint32_t at = block.begin; at < block.end && !has_facts; ++at) has_facts = !program.annotation(at).facts.empty();
  if (has_facts) AddAssumptions(program, block, index, values, claims);
  // A branch leaves what it tests as it is.
  if (const Instruction& last = program.instructions[block.end - 1]; last.transfer == Transfer::kConditional)
    AddTest(*last.op, values.OutOf(index), values.evaluator(), claims);
  return claims;
}

void AddEdgeConstants(const std::vector<Block>& blocks, const Values& values, std::vector<BlockClaims>& all) {
  absl::flat_hash_map<uint32_t, absl::flat_hash_set<Term>> tested_joins;
  for (const BlockClaims& claims : all) {
    const std::optional<Claim>& test = claims.when_taken;
    if (test && KindOf(test->subject) == TermKind::kJoin) tested_joins[test->home].insert(test->subject);
  }
  for (const auto& [home, joins] : tested_joins) {
    const std::vector<uint32_t>& before = values.predecessors(home);
    for (const uint32_t block : absl::flat_hash_set<uint32_t>(before.begin(), before.end())) {
      const auto& edges = blocks[block].successors;
      all[block].along_edge.resize(edges.size());
      for (const Term join : joins) {
        const Term value = values.OutOf(block)[RegisterOf(join)];
        for (size_t edge = 0; IsConstant(value) && edge < edges.size(); ++edge) {
          const ValueRange range = {static_cast<uint32_t>(value), static_cast<uint32_t>(value)};
          if (edges[edge].block == home) all[block].along_edge[edge].push_back({join, home, range});
        }
      }
    }
  }
}

}  // namespace

std::vector<BlockClaims> FindClaims(const Program& program, const Function& function) {
  std::vector<BlockClaims> claims;
  if (!Values::CanFollow(function.blocks)) return claims;
  Values values(program, function.blocks, Evaluator(program, DescriptorOf(program, function)));
  for (uint32_t block = 0; block < function.blocks.size(); ++block)
    claims.push_back(ClaimsOf(program, function.blocks[block], block, values));
  AddEdgeConstants(function.blocks, values, claims);
  return claims;
}

}  // namespace wavecnt::inline analysis
