#include "lanes/runner.h"

#include <algorithm>

namespace wavecnt::inline lanes {
namespace {

constexpr size_t kUsualWeight = 1 << 13;

Watch InterestIn(const Operation& op) {
  return op.IsLds() || op.IsVmem() || op.IsSmem() || (op.flow != Flow::kNext && op.flow != Flow::kEnd) ? Watch::kTiming
                                                                                                       : Watch::kNone;
}

bool EntersFunction(const Instruction& instruction) {
  return instruction.CallsFunction() && instruction.target != kNowhere;
}

}  // namespace

StepTable::StepTable(const Program& program, const Function& function, const std::function<bool(uint32_t)>& is_given)
    : slice_(program, function, [&](uint32_t /*block*/, uint32_t at) {
        return program.op(at).condition != Condition::kNone && is_given(at) ? Watch::kNone : InterestIn(program.op(at));
      }) {
  for (const Block& block : function.blocks) {
    follows_calls_ |=
        std::any_of(&program.instructions[block.begin], &program.instructions[block.end - 1] + 1, EntersFunction);
  }
  if (follows_calls_) {
    slice_.KeepEveryRegister();
    return;
  }
  const auto [first, end] = function.Extent();
  first_ = first;
  steps_.resize(end - first);
  // The copies of a subroutine share one step, which does what any of them needs.
  for (uint32_t block = 0; block < function.blocks.size(); ++block) {
    for (const Step& step : slice_[block].steps) {
      Step& shared = steps_[step.at - first_];
      const Step other = std::exchange(shared, step);
      shared.runs |= other.runs;
      shared.is_divergent |= other.is_divergent;
      shared.modes.rounds_otherwise |= other.modes.rounds_otherwise;
      shared.results |= other.results;
    }
  }
}

const Step& StepTable::Elsewhere(uint32_t at) {
  const auto [found, is_new] = others_.try_emplace(at);
  if (is_new) found->second = follows_calls_ ? slice_.WholeStep(at) : Step{.at = at, .number = at, .runs = true};
  return found->second;
}

Runner::Runner(StepTable& steps, const Dispatch& dispatch)
    : steps_(steps),
      dispatch_(dispatch),
      values_(steps.slice().program().target.wave_size),
      executor_(values_, steps.slice(), dispatch),
      most_weight_(kUsualWeight) {}

void Runner::Release::operator()(SteppedWave* wave) const {
  runner->waves_.erase(wave);
  std::default_delete<SteppedWave>()(wave);
}

Runner::WaveHandle Runner::Start(size_t number, const GridPoint& workgroup) {
  WaveHandle wave(new SteppedWave{executor_.Start(number % dispatch_.waves()), {}, {}}, {this});
  waves_.insert(wave.get());
  for (const auto& [reg, value] : dispatch_.IdRegisters(workgroup)) Set(Registers(reg), value, *wave);
  return wave;
}

void Runner::Set(RegisterRange registers, uint64_t value, SteppedWave& wave) const {
  for (int reg = registers.first; reg < registers.end(); ++reg, value >>= 32)
    wave.lanes.cells[steps_.slice().IndexOf(reg)] = static_cast<uint32_t>(value);
}

void Runner::Execute(const Step& step, SteppedWave& wave) {
  if (step.kind == Step::Kind::kSetVskip) {
    wave.lanes.skipping = executor_.Skips(step, wave.lanes) == 1 ? Skipping::kYes : Skipping::kNo;
  } else {
    executor_.Execute(step, wave.lanes);
  }
  if (values_.weight() > most_weight_) Forget();
}

void Runner::Forget() {
  std::vector<Word*> held;
  for (SteppedWave* wave : waves_) {
    for (Word& word : wave->lanes.cells) held.push_back(&word);
    for (Decisions* made : {&wave->guessed, &wave->assumed}) {
      for (Decision& decision : made->all()) held.push_back(&decision.test);
    }
  }
  values_.Keep(held);
  most_weight_ = std::max(kUsualWeight, 3 * values_.weight()) + held.size() / 4;
  ++era_;
}

}  // namespace wavecnt::inline lanes
