#include "sim/paths/followed_wave.h"

namespace wavecnt::inline sim {
namespace {

constexpr size_t kMostFacts = 64;

void AddFact(const WaveValues& values, Decision decision, Decisions& facts) {
  facts.Add(values, decision);
  // The oldest are of the kernel's arguments, and the newest of the loop that it is in.
  std::vector<Decision>& decisions = facts.all();
  if (decisions.size() > kMostFacts)
    decisions.erase(decisions.begin() + kMostFacts / 2, decisions.end() - kMostFacts / 4);
}

}  // namespace

FollowedWave::FollowedWave(const PathContext& context, const WaveIdentity& place)
    : context_(context), place_(place), wave_(context.runner->Start(place.number, place.workgroup)) {
  for (const RegisterSetting& setting : context.inputs.registers)
    context.runner->Set(setting.registers, setting.value, *wave_);
}

void FollowedWave::Assume(const Fact& fact) {
  Runner& runner = *context_.runner;
  if (fact.relation == ScalarFunction::kEqual && !fact.registers.empty()) {
    runner.Set(fact.registers, fact.value, *wave_);
  } else {
    AddFact(runner.values(), {runner.executor().Holds(wave_->lanes, fact)}, wave_->assumed);
  }
}

void FollowedWave::FindAccess(uint32_t at, Access& access) {
  access = context_.accesses->Of(at, *wave_, place_.space, place_.slot);
  if (context_.runner->Runs(at)) context_.assumptions.NoteOwnLoad(at, access.is_of_dispatch || access.is_scratch);
}

// A setting on an instruction that writes the register is its result. On any other it holds from there on.
void FollowedWave::ExecuteAnnotated(uint32_t at, Access& access) {
  Runner& runner = *context_.runner;
  const Operation& op = context_.program.op(at);
  const Annotation& annotation = context_.program.annotation(at);
  context_.assumptions.NoteAnnotation(at);
  for (const RegisterSetting& setting : annotation.registers) runner.Set(setting.registers, setting.value, *wave_);
  ExecuteAsWritten(at, op, access);
  for (const RegisterSetting& setting : annotation.registers) {
    if (op.Writes(setting.registers) && !op.Reads(setting.registers))
      runner.Set(setting.registers, setting.value, *wave_);
  }
  for (const Fact& fact : annotation.facts) Assume(fact);
}

uint64_t FollowedWave::AddressIn(RegisterRange registers) const {
  const Wide address = context_.runner->executor().ReadWide(wave_->lanes, registers);
  return address.low.is_number() ? uint64_t{address.high.bits} << 32 | address.low.bits : 0;
}

Decision FollowedWave::TestOf(uint32_t branch) const {
  Runner& runner = *context_.runner;
  if (!runner.Watches(branch)) return {runner.values().unknown()};
  return runner.executor().Taken(wave_->lanes, context_.program.op(branch));
}

std::optional<bool> FollowedWave::Decide(const Decisions& facts, Decision taken) const {
  const std::optional<bool> holds = facts.Decide(context_.runner->values(), taken.test);
  return holds ? std::optional(*holds == taken.holds) : std::nullopt;
}

void FollowedWave::Remember(Decision taken, bool is_taken) {
  if (!Recalled(taken)) AddFact(context_.runner->values(), {taken.test, taken.holds == is_taken}, wave_->guessed);
}

}  // namespace wavecnt::inline sim
