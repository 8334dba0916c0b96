#include "sim/assumptions.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace wavecnt {

std::vector<uint32_t> Assumptions::Where(Guess guess) const {
  std::vector<uint32_t> instructions;
  for (const auto& [at, guesses] : guesses_) {
    if (guesses.Has(guess)) instructions.push_back(at);
  }
  std::ranges::sort(instructions);
  return instructions;
}

bool Assumptions::MetUnchecked() const {
  return !Where(Guess::kUnknownJump).empty() || !Where(Guess::kUndecoded).empty();
}

std::string Assumptions::Places(const std::vector<uint32_t>& instructions) const {
  std::vector<uint32_t> lines;
  lines.reserve(instructions.size());
  for (const uint32_t at : instructions) lines.push_back(program_.line(at));
  std::ranges::sort(lines);
  lines.erase(std::ranges::unique(lines).begin(), lines.end());
  return fmt::format("line{} {}", lines.size() == 1 ? "" : "s", fmt::join(lines, ", "));
}

std::vector<std::string> Assumptions::Sentences(const Loops& loops) const {
  std::vector<std::string> sentences;
  for (const uint32_t header : Where(Guess::kTrip)) {
    const uint32_t loop = loops.Innermost(header);
    sentences.push_back(fmt::format("the loop {} has a default trip count of {}; set it with trip= or --trip ({})",
                                    program_.JumpLabelOf(header), DefaultTrip(loops[loop]), Places({header})));
  }
  constexpr auto kGroups = std::to_array<std::pair<Guess, std::string_view>>({
      {Guess::kForcedExit, "a loop that the guessed branches would never leave is left"},
      {Guess::kTaken, "a branch on an unknown value is taken; set it with taken="},
      {Guess::kNotTaken, "a branch on an unknown value is not taken; set it with taken="},
      {Guess::kVectorLevel,
       "vector loads take the default latency, as misses in L2 do, with no bandwidth limit beyond L0; set the cache "
       "level with hit="},
      {Guess::kScalarLevel, "scalar loads miss the scalar cache the first time and hit it after; set it with hit="},
      {Guess::kNoConflicts, "LDS accesses have no bank conflicts; set them with conflicts="},
      {Guess::kUnknownCall, "a function that is not in the file returns at once"},
      {Guess::kUnknownJump, "the wave ends at a jump whose target is not known"},
      {Guess::kUndecoded, "a word that cannot be decoded takes one issue slot"},
  });
  for (const auto& [guess, sentence] : kGroups) {
    const std::vector<uint32_t> instructions = Where(guess);
    if (!instructions.empty()) sentences.push_back(fmt::format("{} ({})", sentence, Places(instructions)));
  }
  return sentences;
}

}  // namespace wavecnt
