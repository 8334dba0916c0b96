#include "sim/path.h"

#include <algorithm>
#include <cmath>

#include "lanes/solver.h"
#include "models/semantics.h"
#include "support/stop_request.h"

namespace wavecnt::inline sim {
namespace {

constexpr size_t kDeepestCall = 64;
constexpr uint64_t kMostIdleIterations = 64;
constexpr size_t kMostFacts = 64;

void AddFact(const WaveValues& values, Decision decision, Decisions& facts) {
  facts.Add(values, decision);
  // The oldest are of the kernel's arguments, and the newest of the loop that it is in.
  std::vector<Decision>& decisions = facts.all();
  if (decisions.size() > kMostFacts)
    decisions.erase(decisions.begin() + kMostFacts / 2, decisions.end() - kMostFacts / 4);
}

}  // namespace

Path::Path(const PathContext& context, const WaveIdentity& place) : context_(context), place_(place) {
  if (context.runner == nullptr) return;
  wave_ = context.runner->Start(place.number, place.workgroup);
  for (const RegisterSetting& setting : context.inputs.registers)
    context.runner->Set(setting.registers, setting.value, *wave_);
}

void Path::Assume(const Fact& fact) {
  Runner& runner = *context_.runner;
  if (fact.relation == ScalarFunction::kEqual && !fact.registers.empty()) {
    runner.Set(fact.registers, fact.value, *wave_);
  } else {
    AddFact(runner.values(), {runner.executor().Holds(wave_->lanes, fact)}, wave_->assumed);
  }
}

// A setting on an instruction that writes the register is its result. On any other it holds from there on.
void Path::Execute(uint32_t at) {
  if (context_.runner == nullptr) return;
  Runner& runner = *context_.runner;
  const Instruction& instruction = context_.program.instructions[at];
  const Operation& op = *instruction.op;
  const Annotation& annotation = context_.program.annotation(at);
  if (instruction.annotation != 0) context_.assumptions.NoteAnnotation(at);
  for (const RegisterSetting& setting : annotation.registers) runner.Set(setting.registers, setting.value, *wave_);
  if (op.IsMemory() && context_.accesses != nullptr)
    access_ = context_.accesses->Of(at, *wave_, place_.space, place_.slot);
  runner.Execute(at, *wave_);
  for (const RegisterSetting& setting : annotation.registers) {
    if (op.Writes(setting.registers) && !op.Reads(setting.registers))
      runner.Set(setting.registers, setting.value, *wave_);
  }
  for (const Fact& fact : annotation.facts) Assume(fact);
}

uint32_t ReplayedPath::Next() {
  ThrowIfStopped();
  if (rest_.empty()) return kNowhere;
  const uint32_t at = std::exchange(rest_, rest_.subspan(1)).front();
  Execute(at);
  return at;
}

uint32_t ExecutedPath::Next() {
  ThrowIfStopped();
  const uint32_t from = current_;
  current_ = std::exchange(started_, true) ? Successor(from) : context().function.entry();
  if (current_ != kNowhere) Enter(current_, from);
  return current_;
}

void ExecutedPath::Enter(uint32_t at, uint32_t from) {
  const uint32_t loop = loops_.Innermost(at);
  if (loop != kNowhere && loops_[loop].header == at) {
    LoopState& state = loop_states_[loop];
    if (from == kNowhere || !loops_.Contains(loop, from)) state = {};
    ++state.iteration;
    state.idle = std::exchange(state.has_progressed, false) ? 1 : state.idle + 1;
    const std::optional<uint64_t> trip = inputs_.trips[loop];
    // With no exit of its own, what it counts may have nothing to do with its end.
    const bool is_adrift = loops_[loop].main_exit == kNowhere && state.iteration > kMostIdleIterations;
    if (trip ? state.iteration > *trip + 1 : is_adrift || state.idle > DefaultTrip(loops_[loop]) + 1) {
      overdue_.insert(loop);
    } else {
      overdue_.erase(loop);
    }
  }
  const Operation& op = program_.op(at);
  if (op.flow == Flow::kIndirectCall || op.flow == Flow::kIndirectJump) {
    const Wide address = context().runner->executor().ReadWide(wave().lanes, op.Find(Role::kSource0));
    jump_address_ = address.low.is_number() ? uint64_t{address.high.bits} << 32 | address.low.bits : 0;
  }
  if (loop != kNowhere && context().runner->Runs(at) && IsTest(at)) {
    if (const std::optional<uint64_t> operands = KnownOperands(op)) NoteProgress(at, *operands);
    if (op.IsValu() && assumptions_.WantsArguments(loops_[loop].header)) NoteCompared(op, loop);
  }
  Execute(at);
}

// A comparison, or a count whose carry a branch takes.
bool ExecutedPath::IsTest(uint32_t at) const {
  const Operation& op = program_.op(at);
  if (!op.IsSalu()) return op.Has(Trait::kCompare);
  const uint32_t next = program_.Following(at);
  return IsComparison(op.action.function) ||
         (IsSum(op.action.function) && next != kNowhere && program_.op(next).condition != Condition::kNone);
}

// An inner loop that counts the same way each time brings the outer one no nearer its end. So a loop is told only of
// the first iterations of those within it.
void ExecutedPath::NoteProgress(uint32_t at, uint64_t operands) {
  size_t callers = returns_.size();
  for (uint32_t loop = loops_.Innermost(at);; loop = loops_[loop].parent) {
    while (loop == kNowhere && callers > 0) {
      const uint32_t resume = returns_[--callers];
      if (resume != kNowhere) loop = loops_.Innermost(resume - 1);
    }
    if (loop == kNowhere) return;
    LoopState& state = loop_states_[loop];
    if (std::exchange(compared_[{at, loop}], operands) != operands) state.has_progressed = true;
    if (state.iteration > 1) return;
  }
}

// A hash of them.
std::optional<uint64_t> ExecutedPath::KnownOperands(const Operation& op) const {
  Runner& runner = *context().runner;
  uint64_t hash = 0;
  for (const Operand& operand : op.operands) {
    if (operand.written || operand.implicit) continue;
    const Word word = runner.executor().Read(wave().lanes, operand.registers.first);
    if (!word.is_number() && !runner.values().IsExactVector(word)) return std::nullopt;
    hash = Mix(hash + 1) + word.bits;
  }
  return hash;
}

uint32_t ExecutedPath::Successor(uint32_t at) {
  const Instruction& instruction = program_.instructions[at];
  const auto next = [&] { return program_.FallThrough(at); };
  const auto leave = [&] {
    if (returns_.empty()) return kNowhere;
    const uint32_t resume = returns_.back();
    returns_.pop_back();
    return resume;
  };
  switch (instruction.transfer) {
    case Transfer::kNext:
      return next();
    case Transfer::kBranch:
      return Target(at);
    case Transfer::kConditional:
      return IsTaken(at) ? instruction.target : next();
    case Transfer::kCall:
    case Transfer::kSubroutineCall:
      if (instruction.target != kNowhere && returns_.size() < kDeepestCall) {
        returns_.push_back(next());
        return Target(at);
      }
      assumptions_.Note(Guess::kUnknownCall, at);
      return next();
    case Transfer::kTailCall:
      if (instruction.target != kNowhere) return instruction.target;
      assumptions_.Note(Guess::kUnknownCall, at);
      return leave();
    case Transfer::kReturn:
    case Transfer::kSubroutineReturn:
      return leave();
    case Transfer::kUnknown:
      assumptions_.Note(Guess::kUnknownJump, at);
      return instruction.op->IsCall() ? next() : kNowhere;
    case Transfer::kEnd:
      break;
  }
  return kNowhere;
}

// Of several, the one that the wave has put in the register.
uint32_t ExecutedPath::Target(uint32_t at) const {
  const std::span<const uint32_t> targets = program_.TargetsOf(at);
  if (targets.size() < 2) return program_.instructions[at].target;
  const uint32_t chosen = program_.InstructionAt(jump_address_, at);
  return std::ranges::count(targets, chosen) > 0 ? chosen : targets.front();
}

std::optional<bool> ExecutedPath::Decide(const Decisions& facts, Decision taken) const {
  const std::optional<bool> holds = facts.Decide(context().runner->values(), taken.test);
  return holds ? std::optional(*holds == taken.holds) : std::nullopt;
}

void ExecutedPath::Remember(Decision taken, bool is_taken) {
  AddFact(context().runner->values(), {taken.test, taken.holds == is_taken}, wave().guessed);
}

bool ExecutedPath::IsTaken(uint32_t at) {
  Runner& runner = *context().runner;
  const Decision taken =
      runner.Watches(at) ? runner.executor().Taken(wave().lanes, program_.op(at)) : Decision{runner.values().unknown()};
  if (const std::optional<double> share = program_.annotation(at).taken) {
    // Spread evenly, so that the share is exact and the run repeats.
    const auto visit = static_cast<double>(visits_[at]++);
    const bool is_taken = std::floor(*share * (visit + 1) + 0.5) > std::floor(*share * visit + 0.5);
    if (!Decide(wave().guessed, taken)) Remember(taken, is_taken);
    return is_taken;
  }
  const std::optional<bool> known = runner.Watches(at) ? Decide(wave().assumed, taken) : std::nullopt;
  if (known && !taken.test.is_number()) NoteProgress(at, taken.test.bits);
  if (const LoopExit exit = loops_.ExitAt(at); exit.loop != kNowhere) {
    if (const std::optional<bool> leaves = Leaves(at, exit, taken, known)) {
      if (*leaves) loop_states_[exit.loop] = {};
      if (*leaves) overdue_.erase(exit.loop);
      return *leaves == exit.when_taken;
    }
  }
  return known ? *known : GuessBranch(at, taken);
}

std::optional<bool> ExecutedPath::Leaves(uint32_t at, LoopExit exit, Decision taken, std::optional<bool> known) {
  const LoopState& state = loop_states_[exit.loop];
  const Loop& loop = loops_[exit.loop];
  // An early exit is for the iteration after the last, in case the path never comes to the main one.
  const uint64_t grace = at == loop.main_exit ? 0 : 1;
  if (state.iteration - std::min(state.iteration, grace) >= inputs_.most_trips) return true;
  if (!known && IsOverdue(loop.parent)) return random_.Below(2) == 0;
  if (const std::optional<uint64_t> trip = inputs_.trips[exit.loop]) {
    assumptions_.NoteTrip(exit.loop);
    return state.iteration >= *trip + grace;
  }
  if (known) {
    // Which lanes a fragment starts with is a guess too.
    has_guessed_ =
        has_guessed_ || (!context().function.descriptor && TestedBy(program_.op(at), program_.target).first == kExec);
    if (*known == exit.when_taken || !has_guessed_ || state.idle <= kMostIdleIterations)
      return *known == exit.when_taken;
    assumptions_.Note(Guess::kForcedExit, at);
    return true;
  }
  has_guessed_ = true;
  if (Decide(wave().guessed, taken) == exit.when_taken) return true;
  const bool leaves = (grace == 0 ? state.iteration : state.idle) >= DefaultTrip(loop) + grace;
  if (grace == 0 || leaves) {
    NoteTrip(exit.loop, taken);
  } else {
    assumptions_.Note(exit.when_taken ? Guess::kNotTaken : Guess::kTaken, at);
  }
  return leaves;
}

void ExecutedPath::AddArgumentsOf(Word word, std::set<uint32_t>& offsets) const {
  const WaveValues& values = context().runner->values();
  const Decision uniform = {values.Is(word, Node::Kind::kOffset) ? values[word].parts[0] : word};
  if (!values.IsUniform(uniform.test)) return;
  for (const Word input : InputsOf(values, {&uniform, 1})) {
    if (values[input].source == Source::kArgument) offsets.insert(values[input].parts[0].bits);
  }
}

// A mask of lanes does not say what it was made from.
void ExecutedPath::NoteCompared(const Operation& op, uint32_t loop) {
  LoopState& state = loop_states_[loop];
  if (state.iteration > 1) return;
  state.compared.clear();
  for (const Operand& operand : op.operands) {
    if (!operand.written && !operand.implicit)
      AddArgumentsOf(context().runner->executor().Read(wave().lanes, operand.registers.first), state.compared);
  }
}

void ExecutedPath::NoteTrip(uint32_t loop, Decision taken) {
  const uint32_t header = loops_[loop].header;
  const LoopState& state = loop_states_[loop];
  assumptions_.Note(!wave().assumed.all().empty() && state.iteration > DefaultTrip(loops_[loop]) + 1
                        ? Guess::kShortestAssumed
                        : Guess::kTrip,
                    header);
  if (!assumptions_.WantsArguments(header)) return;
  std::set<uint32_t> offsets;
  AddArgumentsOf(taken.test, offsets);
  std::vector<std::string> names;
  for (const uint32_t offset : offsets.empty() ? state.compared : offsets)
    names.push_back(context().runner->dispatch().ArgumentKey(offset));
  assumptions_.NoteArguments(header, std::move(names));
}

// The usual guesses may lead round a loop for ever, past its exits. Once it is overdue, they are made at random.
bool ExecutedPath::IsOverdue(uint32_t innermost) const {
  return std::ranges::any_of(overdue_, [&](uint32_t loop) { return loops_.IsWithin(innermost, loop); });
}

// A guess does the work: it takes some lane to be active, and goes the way that was guessed ahead. Otherwise it does
// not skip ahead, unless staying would end the wave.
bool ExecutedPath::GuessBranch(uint32_t at, Decision taken) {
  const Operation& branch = program_.op(at);
  has_guessed_ = true;
  const uint32_t next = program_.FallThrough(at);
  const uint32_t after = next != kNowhere && program_.instructions[next].transfer == Transfer::kBranch
                             ? program_.instructions[next].target
                             : next;
  const bool would_end = after == kNowhere || program_.instructions[after].transfer == Transfer::kEnd;
  bool usual = branch.condition != Condition::kExecZero && (branch.condition == Condition::kExecSet || would_end);
  if (const auto guessed = inputs_.guessed_ways.find(at); guessed != inputs_.guessed_ways.end())
    usual = guessed->second;
  const std::optional<bool> recalled = Decide(wave().guessed, taken);
  const bool is_taken = IsOverdue(loops_.Innermost(at)) ? random_.Below(2) == 0 : recalled.value_or(usual);
  if (!recalled) Remember(taken, is_taken);
  assumptions_.Note(is_taken ? Guess::kTaken : Guess::kNotTaken, at);
  return is_taken;
}

}  // namespace wavecnt::inline sim
