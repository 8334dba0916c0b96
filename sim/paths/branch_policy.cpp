#include "sim/paths/branch_policy.h"

#include <cmath>

#include "models/semantics.h"
#include "sim/paths/nearest_exit.h"
#include "support/random.h"

namespace wavecnt::inline sim {

void BranchPolicy::NoteIfTest(uint32_t at, uint32_t loop) {
  if (!IsTest(at)) return;
  const Operation& op = context_.program.op(at);
  if (const std::optional<uint64_t> operands = KnownOperands(op)) fuel_.NoteComparison(at, *operands, calls_);
  if (op.IsValu() && fuel_.LapOf(loop) <= 1) arguments_.NoteCompared(op, loop);
}

// A comparison, or a count whose carry a branch takes.
bool BranchPolicy::IsTest(uint32_t at) const {
  const Program& program = context_.program;
  const Operation& op = program.op(at);
  if (!op.IsSalu()) return op.Has(Trait::kCompare);
  const uint32_t next = program.Following(at);
  return IsComparison(op.action.function) ||
         (IsSum(op.action.function) && next != kNowhere && program.op(next).condition != Condition::kNone);
}

// A hash of the operands, if all are known.
std::optional<uint64_t> BranchPolicy::KnownOperands(const Operation& op) const {
  uint64_t hash = 0;
  for (const Operand& operand : op.operands) {
    if (operand.written || operand.implicit) continue;
    const Word word = wave_.Read(operand.registers.first);
    if (!word.is_number() && !context_.runner->values().IsExactVector(word)) return std::nullopt;
    hash = Mix(hash + 1) + word.bits;
  }
  return hash;
}

bool BranchPolicy::IsTaken(uint32_t at) {
  const Decision taken = wave_.TestOf(at);
  const Branch branch = {at, taken, context_.runner->Watches(at) ? wave_.Known(taken) : std::nullopt,
                         context_.loops.ExitAt(at)};
  if (const std::optional<double> share = context_.program.annotation(at).taken) return ByShare(branch, *share);
  // A test that assume= has settled compares no known values, and yet brings the loop on.
  if (branch.known && !taken.test.is_number()) fuel_.NoteComparison(at, taken.test.bits, calls_);
  if (const std::optional<bool> way = ByFuel(branch)) return *way;
  if (const std::optional<bool> way = ByTrips(branch)) return *way;
  return branch.known ? *branch.known : ByGuess(branch);
}

// Spread evenly, so that the share is exact and the run repeats.
bool BranchPolicy::ByShare(const Branch& branch, double share) {
  const auto visit = static_cast<double>(visits_[branch.at]++);
  const bool is_taken = std::floor(share * (visit + 1) + 0.5) > std::floor(share * visit + 0.5);
  wave_.Remember(branch.taken, is_taken);
  return is_taken;
}

// Whether a known value may be the result of a guess. A look ahead cuts loops short, which is one. So are the lanes
// that a wave starts with, where there is no descriptor.
bool BranchPolicy::MayBeMisled(const Branch& branch) const {
  const bool tests_lanes = TestedBy(context_.program.op(branch.at), context_.program.target).first == kExec;
  return has_guessed_ || context_.inputs.most_trips != UINT64_MAX || (tests_lanes && !context_.function.descriptor);
}

std::optional<bool> BranchPolicy::ByFuel(const Branch& branch) {
  const auto [loop, is_stuck] = fuel_.SpentAround(branch.at);
  if (loop == kNowhere || (branch.known && !(is_stuck && MayBeMisled(branch)))) return std::nullopt;
  const auto [way_out, is_new] = ways_out_.try_emplace({loop, branch.at});
  if (is_new) way_out->second = IsExitNearerIfTaken(context_.program, context_.loops, loop, branch.at);
  const std::optional<bool> way = way_out->second;
  if (!way || way == branch.known) return way;
  if (branch.known) {
    context_.assumptions.Note(Guess::kForcedExit, branch.at);
  } else if (branch.exit.loop == loop) {
    NoteTrips(loop, branch);
  } else {
    NoteGuess(branch.at, *way);
  }
  return way;
}

// The count ends a loop at its last exit. The others are passed, and the fuel is for a path that never comes to that.
std::optional<bool> BranchPolicy::ByTrips(const Branch& branch) {
  const LoopExit exit = branch.exit;
  if (exit.loop == kNowhere) return std::nullopt;
  const Loop& loop = context_.loops[exit.loop];
  const bool is_last_exit = branch.at == loop.main_exit;
  const uint64_t lap = fuel_.LapOf(exit.loop);
  if (is_last_exit && lap >= context_.inputs.most_trips) return exit.when_taken;
  const std::optional<uint64_t> trip = context_.inputs.trips[exit.loop];
  if (!trip && (branch.known || !is_last_exit || wave_.Recalled(branch.taken) == exit.when_taken)) return std::nullopt;
  NoteTrips(exit.loop, branch);
  const bool leaves = is_last_exit && lap >= trip.value_or(DefaultTrip(loop));
  return leaves == exit.when_taken;
}

bool BranchPolicy::ByGuess(const Branch& branch) {
  const std::optional<bool> recalled = wave_.Recalled(branch.taken);
  if (const LoopExit exit = branch.exit; exit.loop != kNowhere) {
    has_guessed_ = true;
    return recalled == exit.when_taken ? exit.when_taken : NoteGuess(branch.at, !exit.when_taken);
  }
  const bool is_taken = recalled.value_or(UsualWay(branch.at));
  wave_.Remember(branch.taken, is_taken);
  return NoteGuess(branch.at, is_taken);
}

// A guess should lead to the kernel's work. So it follows guesses.h where that has chosen, and takes some lane to be
// active. Any other branch is not taken, unless the wave would then end.
bool BranchPolicy::UsualWay(uint32_t at) const {
  const Program& program = context_.program;
  if (const auto guessed = context_.inputs.guessed_ways.find(at); guessed != context_.inputs.guessed_ways.end())
    return guessed->second;
  const Condition condition = program.op(at).condition;
  if (condition == Condition::kExecZero || condition == Condition::kExecSet) return condition == Condition::kExecSet;
  uint32_t next = program.FallThrough(at);
  if (next != kNowhere && program.instructions[next].transfer == Transfer::kBranch)
    next = program.instructions[next].target;
  return next == kNowhere || program.instructions[next].transfer == Transfer::kEnd;
}

void BranchPolicy::NoteTrips(uint32_t loop, const Branch& exit) {
  if (context_.inputs.trips[loop]) {
    if (std::exchange(latest_counted_, loop) != loop) context_.assumptions.NoteTrip(loop);
    return;
  }
  has_guessed_ = true;
  const bool is_held_by_fact = wave_.HasAssumed() && fuel_.LapOf(loop) > DefaultTrip(context_.loops[loop]) + 1;
  context_.assumptions.Note(is_held_by_fact ? Guess::kShortestAssumed : Guess::kTrip, context_.loops[loop].header);
  arguments_.Report(loop, exit.taken.test);
}

bool BranchPolicy::NoteGuess(uint32_t at, bool is_taken) {
  has_guessed_ = true;
  context_.assumptions.Note(is_taken ? Guess::kTaken : Guess::kNotTaken, at);
  return is_taken;
}

}  // namespace wavecnt::inline sim
