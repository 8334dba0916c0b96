#include "sim/path.h"

#include <cmath>
#include "analysis/arguments.h"

namespace wavecnt {
namespace {

// A made-up address for the kernel's arguments, so that loads from them can be recognised.
constexpr uint64_t kArgumentBase = uint64_t{0x7fff} << 32;
constexpr size_t kDeepestCall = 64;
constexpr uint64_t kMostIdleIterations = 64;

}  // namespace

// Compilers load a narrow argument with its neighbours, so a byte that was not given counts as 0 beside one that was.
std::optional<uint32_t> Inputs::ArgumentAt(uint32_t offset, uint32_t size) const {
  std::optional<uint32_t> value;
  for (auto byte = argument_bytes.lower_bound(offset); byte != argument_bytes.end() && byte->first - offset < size;
       ++byte)
    value = value.value_or(0) | uint32_t{byte->second} << (8 * (byte->first - offset));
  return value;
}

ExecutedPath::ExecutedPath(const Program& program, const Function& function, const Loops& loops, const Inputs& inputs,
                           Assumptions& assumptions)
    : program_(program), function_(function), loops_(loops), inputs_(inputs), assumptions_(assumptions) {
  ScalarValues& known = values_.known();
  if (!inputs.argument_bytes.empty()) {
    const Descriptor descriptor = function.descriptor.value_or(Descriptor{});
    known.Set(Registers(descriptor.kernarg_pointer.value_or(0), 2), kArgumentBase);
    for (int reg = 0; reg < kSgprCount; ++reg) {
      if (const std::optional<uint32_t> offset = PreloadedArgument(descriptor, reg))
        known.Set(Registers(reg), inputs.ArgumentAt(*offset, 4));
    }
  }
  for (const RegisterSetting& setting : inputs.registers) known.Set(setting.registers, setting.value);
}

uint32_t ExecutedPath::Next() {
  const uint32_t from = current_;
  current_ = std::exchange(started_, true) ? Successor(from) : function_.entry();
  if (current_ != kNowhere) Enter(current_, from);
  return current_;
}

void ExecutedPath::Enter(uint32_t at, uint32_t from) {
  const uint32_t loop = loops_.Innermost(at);
  if (loop != kNowhere && loops_[loop].header == at) {
    LoopState& state = loop_states_[loop];
    if (from == kNowhere || !loops_.Contains(loop, from)) state = {};
    ++state.iteration;
    state.idle = state.progress_seen == progress_ ? state.idle + 1 : 1;
    state.progress_seen = progress_;
    const std::optional<uint64_t> trip = inputs_.trips[loop];
    if (trip ? state.iteration > *trip + 1 : state.idle > DefaultTrip(loops_[loop]) + 1) {
      overdue_.insert(loop);
    } else {
      overdue_.erase(loop);
    }
  }
  Execute(at);
}

// A setting on an instruction that writes the register is its result. On any other it holds from there on.
void ExecutedPath::Execute(uint32_t at) {
  const Instruction& instruction = program_.instructions[at];
  const Operation& op = *instruction.op;
  ScalarValues& known = values_.known();
  const std::vector<RegisterSetting>& settings = program_.annotation(at).registers;
  for (const RegisterSetting& setting : settings) known.Set(setting.registers, setting.value);
  if (op.flow == Flow::kIndirectCall) jump_address_ = known.Source(op, 0);
  if (!op.Writes(Registers(0, kScalarRegisterCount))) return;

  if (IsComparison(op.action.function)) {
    const ScalarValues::Value a = known.Source(op, 0);
    const ScalarValues::Value b = known.Source(op, 1);
    if (a && b && std::exchange(compared_[at], Mix(*a) + *b) != Mix(*a) + *b) ++progress_;
  }
  const std::optional<uint32_t> argument = inputs_.argument_bytes.empty() ? std::nullopt : ArgumentLoadedBy(op);
  values_.Execute(op, instruction.NextAddress());
  if (argument) LoadArguments(op, *argument);
  const bool counts = IsSum(op.action.function);
  const uint32_t next = program_.Following(at);
  if (counts && next != kNowhere && program_.op(next).Reads(Registers(kScc)) && known.Get(Registers(kScc))) ++progress_;
  for (const RegisterSetting& setting : settings) {
    if (op.Writes(setting.registers) && !op.Reads(setting.registers)) known.Set(setting.registers, setting.value);
  }
}

std::optional<uint32_t> ExecutedPath::ArgumentLoadedBy(const Operation& op) {
  const auto distance = [&](RegisterRange base) {
    const ScalarValues::Value address = values_.known().Get(base);
    return address && *address >> 32 == kArgumentBase >> 32 ? std::optional<uint32_t>(address) : std::nullopt;
  };
  const auto number = [&](RegisterRange offset) { return std::optional<uint32_t>(values_.known().Get(offset)); };
  return LoadedArgument(program_.target, op, distance, number);
}

void ExecutedPath::LoadArguments(const Operation& op, uint32_t offset) {
  const RegisterRange result = op.Find(Role::kDestination);
  const uint32_t size = op.Has(Trait::kNarrowLoad) ? op.access_bytes : 4;
  for (int reg = result.first; reg < result.end(); ++reg, offset += 4) {
    std::optional<uint32_t> value = inputs_.ArgumentAt(offset, size);
    if (value && op.Has(Trait::kSignExtends))
      value = size == 1 ? static_cast<int8_t>(*value) : static_cast<int16_t>(*value);
    if (value) values_.known().Set(Registers(reg), *value);
  }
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
      return instruction.target;
    case Transfer::kConditional:
      return IsTaken(at) ? instruction.target : next();
    case Transfer::kCall:
    case Transfer::kSubroutineCall:
      if (instruction.target != kNowhere && returns_.size() < kDeepestCall) {
        returns_.push_back(next());
        return Target(at);
      }
      assumptions_.Note(Guess::kUnknownCall, at);
      values_.ForgetAll();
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
  const uint32_t chosen = program_.InstructionAt(jump_address_.value_or(0), at);
  return std::ranges::count(targets, chosen) > 0 ? chosen : targets.front();
}

bool ExecutedPath::IsTaken(uint32_t at) {
  const Operation& branch = program_.op(at);
  if (const std::optional<double> share = program_.annotation(at).taken) {
    // Spread evenly, so that the share is exact and the run repeats.
    const auto visit = static_cast<double>(visits_[at]++);
    const bool taken = std::floor(*share * (visit + 1) + 0.5) > std::floor(*share * visit + 0.5);
    values_.Remember(branch, taken);
    return taken;
  }
  const std::optional<bool> known = values_.known().Decide(branch);
  if (const LoopExit exit = loops_.ExitAt(at); exit.loop != kNowhere) {
    if (const std::optional<bool> leaves = Leaves(at, exit, known)) {
      if (*leaves) loop_states_[exit.loop] = {};
      if (*leaves) overdue_.erase(exit.loop);
      return *leaves == exit.when_taken;
    }
  }
  return known ? *known : GuessBranch(at);
}

std::optional<bool> ExecutedPath::Leaves(uint32_t at, LoopExit exit, std::optional<bool> known) {
  const LoopState state = loop_states_[exit.loop];
  const Loop& loop = loops_[exit.loop];
  // An early exit is for the iteration after the last, in case the path never comes to the main one.
  const uint64_t grace = at == loop.main_exit ? 0 : 1;
  if (!known && IsOverdue(loop.parent)) return random_.Below(2) == 0;
  if (const std::optional<uint64_t> trip = inputs_.trips[exit.loop]) return state.iteration >= *trip + grace;
  if (known) {
    if (*known == exit.when_taken || !has_guessed_ || state.idle <= kMostIdleIterations)
      return *known == exit.when_taken;
    assumptions_.Note(Guess::kForcedExit, at);
    return true;
  }
  has_guessed_ = true;
  if (values_.Recall(program_.op(at)) == exit.when_taken) return true;
  const bool leaves = (grace == 0 ? state.iteration : state.idle) >= DefaultTrip(loop) + grace;
  if (grace == 0 || leaves) {
    assumptions_.Note(Guess::kTrip, loop.header);
  } else {
    assumptions_.Note(exit.when_taken ? Guess::kNotTaken : Guess::kTaken, at);
  }
  return leaves;
}

// The usual guesses may lead round a loop for ever, past its exits. Once it is overdue, they are made at random.
bool ExecutedPath::IsOverdue(uint32_t innermost) const {
  return std::ranges::any_of(overdue_, [&](uint32_t loop) { return loops_.IsWithin(innermost, loop); });
}

// A guess does the work: it takes some lane to be active, and does not skip ahead unless staying would end the wave.
bool ExecutedPath::GuessBranch(uint32_t at) {
  const Operation& branch = program_.op(at);
  has_guessed_ = true;
  const uint32_t next = program_.FallThrough(at);
  const uint32_t after = next != kNowhere && program_.instructions[next].transfer == Transfer::kBranch
                             ? program_.instructions[next].target
                             : next;
  const bool would_end = after == kNowhere || program_.instructions[after].transfer == Transfer::kEnd;
  const bool usual = branch.condition != Condition::kExecZero && (branch.condition == Condition::kExecSet || would_end);
  bool taken = values_.Recall(branch).value_or(usual);

  if (IsOverdue(loops_.Innermost(at))) taken = random_.Below(2) == 0;
  values_.Remember(branch, taken);
  assumptions_.Note(taken ? Guess::kTaken : Guess::kNotTaken, at);
  return taken;
}

}  // namespace wavecnt
