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

// Puts the terms that branches test into the algebra, which shows when two tests are of one value.
class ClaimFinder {
 public:
  ClaimFinder(const Program& program, const Function& function)
      : program_(program),
        blocks_(function.blocks),
        values_(program, blocks_, Evaluator(program, DescriptorOf(program, function))) {}

  std::vector<BlockClaims> Run() && {
    for (uint32_t block = 0; block < blocks_.size(); ++block) claims_.push_back(ClaimsOf(block));
    AddEdgeConstants();
    return std::move(claims_);
  }

 private:
  const Terms& terms() { return values_.evaluator().terms(); }

  // What lies deeper in a long computation is taken as an input.
  Word WordOf(Term term, int depth = 0) {
    constexpr int kDeepest = 16;
    if (IsConstant(term)) return static_cast<uint32_t>(term);
    if (const auto found = words_.find(term); found != words_.end()) return found->second;
    const Computation* made = terms().Find(term);
    if (made == nullptr || depth == kDeepest || !made->Evaluate({})) {
      const Word input = algebra_.NewInput(Source::kLaunch, {}, Agreement::kSure);
      inputs_[input.bits] = term;
      return words_[term] = input;
    }
    const auto source = [&](TermPair pair) {
      const Word low = WordOf(pair[0], depth + 1);
      return Wide{low, made->action.wide ? WordOf(pair[1], depth + 1) : 0};
    };
    const Wide a = source(made->a);
    const Wide b = source(made->b);
    const Outcome outcome = ComputeScalar(made->action, a, b, WordOf(made->scc, depth + 1));
    return words_[term] =
               std::array{outcome.value.low, outcome.value.high, outcome.flag}[static_cast<size_t>(made->part)];
  }

  // The last block that gives one of the word's inputs. A node's parts are older than the node, so `homes_` is filled
  // in order. It holds each block plus one, so that kNowhere wraps to 0 and loses to any block.
  uint32_t HomeOf(Word word) {
    while (homes_.size() <= word.bits) {
      const auto id = static_cast<uint32_t>(homes_.size());
      const Node& node = algebra_[Word::Symbol(id)];
      uint32_t latest = node.kind == Node::Kind::kInput ? terms().Home(inputs_.at(id)) + 1 : 0;
      for (const Word part : node.parts) latest = std::max(latest, part.is_number() ? 0 : homes_[part.bits]);
      homes_.push_back(latest);
    }
    return homes_[word.bits] - 1;
  }

  Claim ClaimThat(Decision decision) {
    const Span span = SpanWhere(algebra_, decision);
    return {span, HomeOf(span.subject)};
  }

  void AddTest(const Operation& branch, const RegisterTerms& registers, BlockClaims& claims) {
    const std::optional<Term> tested = values_.evaluator().Tested(branch, registers);
    if (!tested) return;
    const Decision taken = {WordOf(*tested), !TakenWhenZero(branch.condition)};
    if (const std::optional<bool> is_set = Decisions().Decide(algebra_, taken.test)) {
      claims.is_taken = *is_set == taken.holds;
    } else {
      claims.when_taken = ClaimThat(taken);
    }
  }

  void AddFacts(uint32_t block, BlockClaims& claims) {
    RegisterTerms registers = values_.Into(block);
    for (uint32_t at = blocks_[block].begin; at < blocks_[block].end; ++at) {
      const Operation& op = program_.op(at);
      const auto assume = [&](bool on_result) {
        for (const Fact& fact : program_.annotation(at).facts) {
          if (on_result != IsAboutResult(fact, op)) continue;
          const Term term = fact.registers.empty() ? MakeTerm(TermKind::kArgument, fact.argument_offset)
                                                   : registers[fact.registers.first];
          const Word holds = ComputeScalar({fact.relation, true}, Wide{WordOf(term)}, Wide{fact.value}, 0).flag;
          if (!holds.is_number()) claims.assumed.push_back(ClaimThat({holds}));
        }
      };
      assume(false);
      values_.evaluator().Execute(block, at, registers);
      assume(true);
    }
  }

  BlockClaims ClaimsOf(uint32_t index) {
    const Block& block = blocks_[index];
    BlockClaims claims;
    bool has_facts = false;
    for (uint32_t at = block.begin; at < block.end && !has_facts; ++at)
      has_facts = !program_.annotation(at).facts.empty();
    if (has_facts) AddFacts(index, claims);
    // A branch leaves what it tests as it is.
    if (const Instruction& last = program_.instructions[block.end - 1]; last.transfer == Transfer::kConditional)
      AddTest(*last.op, values_.OutOf(index), claims);
    return claims;
  }

  // Where a branch tests a join, each way into that join may bring it a constant.
  void AddEdgeConstants() {
    absl::flat_hash_map<uint32_t, absl::flat_hash_set<Term>> tested_joins;
    for (const BlockClaims& claims : claims_) {
      const auto input = claims.when_taken ? inputs_.find(claims.when_taken->subject()) : inputs_.end();
      if (input != inputs_.end() && KindOf(input->second) == TermKind::kJoin)
        tested_joins[claims.when_taken->home].insert(input->second);
    }
    for (const auto& [home, joins] : tested_joins) {
      const std::vector<uint32_t>& before = values_.predecessors(home);
      for (const uint32_t block : absl::flat_hash_set<uint32_t>(before.begin(), before.end())) {
        const auto& edges = blocks_[block].successors;
        claims_[block].along_edge.resize(edges.size());
        for (const Term join : joins) {
          const Term value = values_.OutOf(block)[RegisterOf(join)];
          const Span span = {WordOf(join), static_cast<uint32_t>(value), static_cast<uint32_t>(value)};
          for (size_t edge = 0; IsConstant(value) && edge < edges.size(); ++edge) {
            if (edges[edge].block == home) claims_[block].along_edge[edge].push_back({span, home});
          }
        }
      }
    }
  }

  const Program& program_;
  const std::vector<Block>& blocks_;
  Values values_;
  UniformValues algebra_;
  absl::flat_hash_map<Term, Word> words_;
  absl::flat_hash_map<uint32_t, Term> inputs_;
  std::vector<uint32_t> homes_;
  std::vector<BlockClaims> claims_;
};

}  // namespace

std::vector<BlockClaims> FindClaims(const Program& program, const Function& function) {
  return Values::CanFollow(function.blocks) ? ClaimFinder(program, function).Run() : std::vector<BlockClaims>();
}

}  // namespace wavecnt::inline analysis
