#include "verifier/fix/score.h"

#include <algorithm>

#include "models/delays.h"

namespace wavecnt::inline verifier {
namespace {

// One part in this many is what a shift of the waves' phases alone may cost.
constexpr int64_t kPhaseNoise = 50;

int64_t Padding(const Program& program, const Function& function) {
  int64_t padding = 0;
  for (const Block& block : function.blocks) {
    for (uint32_t at = block.begin; at < block.end; ++at) {
      const Operation& op = program.op(at);
      const Delay delay = op.Is(Special::kDelay) ? DecodeDelay(op.immediate) : Delay();
      padding += (op.IsPadding() && !program.instructions[at].is_fill ? 1 : 0) + (delay.first.empty() ? 0 : 1) +
                 (delay.second.empty() ? 0 : 1);
      for ([[maybe_unused]] const Counter counter : op.waits.counters()) ++padding;
    }
  }
  return padding;
}

}  // namespace

bool Standing::Allows(size_t load, int64_t cycles) const {
  if (load == 0) return cycles <= best.alone();
  return cycles <= best.cycles[load] + best.cycles[load] / kPhaseNoise &&
         (kLoads[load].waves != 0 || cycles <= first.full());
}

bool Standing::IsBeatenBy(const Score& score) const {
  double gain = 0;
  for (size_t load = 0; load < kLoads.size(); ++load)
    gain += static_cast<double>(best.cycles[load] - score.cycles[load]) /
            static_cast<double>(std::max<int64_t>(best.cycles[load], 1));
  const bool has_less_padding = score.padding < best.padding;
  if (score.alone() < best.alone()) return gain > 0 || has_less_padding;
  return gain >= 0 && has_less_padding;
}

std::vector<std::optional<Score>> Scores(const Program& program, const std::vector<uint32_t>& functions,
                                         const CostFunction& cost, const std::vector<Standing>& standings) {
  std::vector<std::optional<Score>> scores;
  scores.reserve(functions.size());
  for (const uint32_t function : functions)
    scores.emplace_back(Score{{}, Padding(program, program.functions[function])});
  for (size_t load = 0; load < kLoads.size(); ++load) {
    std::vector<uint32_t> left;
    for (size_t index = 0; index < functions.size(); ++index) {
      if (scores[index]) left.push_back(functions[index]);
    }
    const Cycles cycles = left.empty() ? Cycles() : cost(program, left, kLoads[load]);
    for (size_t index = 0, next = 0; index < functions.size(); ++index) {
      if (!scores[index]) continue;
      const std::optional<int64_t> own = cycles[next++];
      scores[index]->cycles[load] = own.value_or(0);
      if (!own || (!standings.empty() && !standings[index].Allows(load, *own))) scores[index].reset();
    }
  }
  return scores;
}

}  // namespace wavecnt::inline verifier
