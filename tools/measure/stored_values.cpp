#include <fmt/format.h>

#include "lanes/executor.h"
#include "measure/measure.h"

namespace wavecnt {
namespace {

bool Stores(const Operation& op) { return op.IsVmem() && op.Has(Trait::kStore) && !op.Has(Trait::kScratch); }

void Record(const Executor& executor, const Wave& wave, const Operation& store, Lanes& stored) {
  const WaveValues& values = executor.values();
  const Lanes data = values.LanesOf(executor.Read(wave, store.Find(Role::kData).first));
  const Wide exec = executor.Exec(wave);
  for (size_t lane = 0; lane < values.wave_size(); ++lane) {
    const KnownBits active = values.BitsOf(lane < 32 ? exec.low : exec.high);
    if ((active.most() >> lane % 32 & 1) != 0)
      stored[lane] = (active.least() >> lane % 32 & 1) != 0 ? data[lane] : KnownBits();
  }
}

std::optional<Lanes> RunWave(const Executor& executor, const LaneSlice& slice, Wave wave) {
  constexpr int kMostBlocks = 100'000;
  Lanes stored = {};
  for (int count = 0; wave.block != kNowhere; ++count) {
    const SlicedBlock& sliced = slice[wave.block];
    const Block& block = slice.function().blocks[wave.block];
    for (const Step& step : sliced.steps) {
      if (step.watch == Watch::kData) Record(executor, wave, slice.program().op(step.at), stored);
      if (step.runs) executor.Execute(step, wave);
    }
    wave.block = sliced.join;
    if (!sliced.branches) continue;
    const Decision taken = executor.Taken(wave, slice.program().op(block.end - 1));
    const std::optional<bool> is_set = Decisions().Decide(executor.values(), taken.test);
    if (!is_set || count == kMostBlocks) return std::nullopt;
    wave.block = block.successors[(*is_set == taken.holds) == block.successors[0].taken ? 0 : 1].block;
  }
  return stored;
}

}  // namespace

std::string StoredValues(const Program& program) {
  std::string text;
  for (const Function& function : program.functions) {
    const std::optional<Dispatch> dispatch = Dispatch::Of(program, function);
    if (!dispatch) continue;
    LaneSlice slice(program, function, [&](uint32_t /*block*/, uint32_t at) {
      return Stores(program.op(at)) ? Watch::kData : Watch::kNone;
    });
    WaveValues values(program.target.wave_size);
    const Executor executor(values, slice, *dispatch);
    text += function.name;
    for (size_t wave = 0; wave < dispatch->waves(); ++wave) {
      const std::optional<Lanes> stored = RunWave(executor, slice, executor.Start(wave));
      for (size_t lane = 0; lane < values.wave_size(); ++lane)
        text += stored ? fmt::format(" {:x}:{:x}", (*stored)[lane].known, (*stored)[lane].value) : " lost";
    }
    text += "\n";
  }
  return text;
}

}  // namespace wavecnt
