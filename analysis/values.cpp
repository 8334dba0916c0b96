#include "analysis/values.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <utility>

#include "analysis/graph.h"

namespace wavecnt::inline analysis {
namespace {

constexpr int kMostPasses = 12;
constexpr size_t kMostNumbers = 64;
constexpr int kDeepestComputation = 16;

Term Join(uint32_t block, int reg) { return MakeTerm(TermKind::kJoin, block, 0, reg); }

}  // namespace

// Each pass takes a register to keep its term round a loop, unless an earlier one has shown otherwise.
Values::Values(const Program& program, const std::vector<Block>& blocks, Evaluator evaluator)
    : program_(program),
      blocks_(blocks),
      evaluator_(std::move(evaluator)),
      predecessors_(Predecessors(blocks)),
      loop_joins_(blocks.size()),
      out_(blocks.size()),
      is_taken_(blocks.size()),
      can_run_(blocks.size()) {
  int passes = 0;
  std::vector<size_t> joins_seen(blocks_.size());
  do {
    // A block is visited again only if it has new joins, or if one before it has new terms.
    std::vector<bool> is_stale(blocks_.size(), passes == 0);
    for (uint32_t block = 0; block < blocks_.size(); ++block) {
      const size_t joins = loop_joins_[block].size();
      if (std::exchange(joins_seen[block], joins) == joins && !is_stale[block]) continue;
      const RegisterTerms before = out_[block];
      Visit(block);
      if (out_[block] == before) continue;
      for (const Edge edge : blocks_[block].successors) is_stale[edge.block] = true;
    }
  } while (AddLoopJoins(++passes == kMostPasses));
  FindRunnable();
}

RegisterTerms Values::Into(uint32_t block) const {
  const std::vector<uint32_t>& before = predecessors_[block];
  RegisterTerms registers = block == 0 ? evaluator_.OnEntry() : out_[before.front()];
  for (const uint32_t other : before) {
    for (int reg = 0; other < block && other != before.front() && reg < kFollowedRegisters; ++reg) {
      if (out_[other][reg] != registers[reg]) registers[reg] = Join(block, reg);
    }
  }
  for (const int reg : loop_joins_[block]) registers[reg] = Join(block, reg);
  return registers;
}

RegisterTerms Values::AtEndOf(uint32_t block) {
  RegisterTerms registers = Into(block);
  for (uint32_t at = blocks_[block].begin; at + 1 < blocks_[block].end; ++at) evaluator_.Execute(block, at, registers);
  return registers;
}

void Values::Visit(uint32_t block) {
  const uint32_t last = blocks_[block].end - 1;
  RegisterTerms registers = AtEndOf(block);
  if (program_.instructions[last].transfer == Transfer::kConditional)
    is_taken_[block] = evaluator_.IsTaken(program_.op(last), registers);
  evaluator_.Execute(block, last, registers);
  out_[block] = registers;
}

// A join for every register is always right, and so ends the passes where loops are too tangled.
bool Values::AddLoopJoins(bool everywhere) {
  bool added = false;
  for (uint32_t block = 0; block < blocks_.size(); ++block) {
    if (predecessors_[block].empty() || predecessors_[block].back() < block) continue;
    const RegisterTerms registers = Into(block);
    for (int reg = 0; reg < kFollowedRegisters; ++reg) {
      const auto differs = [&](uint32_t other) { return other >= block && out_[other][reg] != registers[reg]; };
      const bool is_needed = registers[reg] != Join(block, reg) && std::ranges::any_of(predecessors_[block], differs);
      if (is_needed || everywhere) loop_joins_[block].push_back(reg);
      added = added || is_needed || everywhere;
    }
  }
  return added;
}

bool Values::Leads(uint32_t from, uint32_t to) const {
  return std::ranges::any_of(blocks_[from].successors, [&](Edge edge) {
    return edge.block == to && is_taken_[from].value_or(edge.taken) == edge.taken;
  });
}

void Values::FindRunnable() {
  can_run_[0] = true;
  for (std::vector<uint32_t> work = {0}; !work.empty();) {
    const uint32_t block = work.back();
    work.pop_back();
    for (const Edge edge : blocks_[block].successors) {
      if (can_run_[edge.block] || !Leads(block, edge.block)) continue;
      can_run_[edge.block] = true;
      work.push_back(edge.block);
    }
  }
}

const std::vector<Term>& Values::Choices(Term term) {
  const auto [found, is_new] = choices_.try_emplace(term);
  absl::flat_hash_set<Term> seen;
  for (std::vector<Term> work(is_new ? 1 : 0, term); !work.empty();) {
    const Term next = work.back();
    work.pop_back();
    if (!seen.insert(next).second) continue;
    const Computation* made = evaluator_.terms().Find(next);
    if (KindOf(next) == TermKind::kJoin) {
      const uint32_t block = BlockOf(next);
      if (block == 0) work.push_back(evaluator_.OnEntry()[RegisterOf(next)]);
      for (const uint32_t before : predecessors_[block]) {
        if (can_run_[before] && Leads(before, block)) work.push_back(out_[before][RegisterOf(next)]);
      }
    } else if (made != nullptr && made->action.function == ScalarFunction::kSelect) {
      work.insert(work.end(), {made->a[made->part], made->b[made->part]});
    } else {
      found->second.push_back(next);
    }
  }
  return found->second;
}

std::vector<uint32_t> Values::Numbers(Term term, int depth) {
  if (const std::optional<uint32_t> number = evaluator_.terms().NumberOf(term)) return {*number};
  // The term's entry in `numbers_` stays empty until the end, so a value that depends on itself is not known.
  if (const auto [found, is_new] = numbers_.try_emplace(term); !is_new) return found->second;
  std::vector<uint32_t> numbers;
  for (const Term choice : Choices(term)) {
    if (const std::optional<uint32_t> number = evaluator_.terms().NumberOf(choice)) {
      numbers.push_back(*number);
      continue;
    }
    const Computation* made = evaluator_.terms().Find(choice);
    if (made == nullptr || depth == kDeepestComputation) return {};
    // Only one input may have several numbers, since it is not known which of two inputs' numbers go together.
    std::vector<std::array<uint32_t, 5>> inputs(1);
    for (size_t index = 0; index < inputs.front().size(); ++index) {
      const std::vector<uint32_t> own = Numbers(made->Inputs()[index], depth + 1);
      if (own.empty() || (own.size() > 1 && inputs.size() > 1)) return {};
      inputs.resize(std::max(inputs.size(), own.size()), std::array(inputs.front()));
      for (size_t row = 0; row < inputs.size(); ++row) inputs[row][index] = own[row % own.size()];
    }
    for (const std::array<uint32_t, 5>& row : inputs) {
      if (!made->Evaluate(row)) return {};
      numbers.push_back(*made->Evaluate(row));
    }
  }
  std::ranges::sort(numbers);
  numbers.erase(std::ranges::unique(numbers).begin(), numbers.end());
  return numbers.size() > kMostNumbers ? std::vector<uint32_t>() : numbers_[term] = numbers;
}

}  // namespace wavecnt::inline analysis
