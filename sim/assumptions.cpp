#include "sim/assumptions.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "kernel/wording.h"

namespace wavecnt::inline sim {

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
  std::vector<uint64_t> places;
  places.reserve(instructions.size());
  for (const uint32_t at : instructions)
    places.push_back(program_.is_binary() ? program_.AddressOf(at) : program_.line(at));
  std::ranges::sort(places);
  places.erase(std::ranges::unique(places).begin(), places.end());
  if (program_.is_binary()) return fmt::format("at {:#x}", fmt::join(places, ", "));
  return fmt::format("line{} {}", places.size() == 1 ? "" : "s", fmt::join(places, ", "));
}

std::vector<std::string> Assumptions::Sentences(const Loops& loops, bool of_replay) const {
  std::vector<std::string> sentences;
  for (const uint32_t header : Where(Guess::kTrip)) {
    const uint32_t loop = loops.Innermost(header);
    const std::string label = JumpName(program_, header);
    const std::string cure = program_.is_binary() ? fmt::format("--trip {}=N", label)
                                                  : fmt::format("trip= or --trip ({})", Places({header}));
    std::string arguments;
    if (const auto found = arguments_.find(header); found != arguments_.end() && !found->second.empty())
      arguments = fmt::format("--arg {}=N, or with ", fmt::join(found->second, "=N --arg "));
    sentences.push_back(fmt::format("the loop {} has a default trip count of {}; set it with {}{}", label,
                                    DefaultTrip(loops[loop]), arguments, cure));
  }
  constexpr auto kGroups = std::to_array<std::pair<Guess, std::string_view>>({
      {Guess::kShortestAssumed, "a loop runs as few times as assume= allows; set it with trip="},
      {Guess::kForcedExit, "a loop that the guessed branches would never leave is left"},
      {Guess::kTaken, "a branch on an unknown value is taken; set it with taken="},
      {Guess::kNotTaken, "a branch on an unknown value is not taken; set it with taken="},
      {Guess::kVectorLevel,
       "what a load is first to bring into this unit comes from a guessed cache level; set it with hit=, or give "
       "--grid and every --arg"},
      {Guess::kVectorAddresses,
       "accesses to addresses that are not known are coalesced, and miss; give the strides with --arg, or set hit="},
      {Guess::kLoadedIndex,
       "indices and pointers that are loaded from different addresses differ, and lead to different lines; if many "
       "are equal, set hit="},
      {Guess::kScalarLevel, "scalar loads miss the scalar cache the first time and hit it after; set it with hit="},
      {Guess::kNoConflicts,
       "LDS accesses to addresses that are not known have no bank conflicts; set them with conflicts="},
      {Guess::kUnknownCall, "a function that is not in the file returns at once"},
      {Guess::kUnknownJump, "the wave ends at a jump whose target is not known"},
      {Guess::kUndecoded, "a word that cannot be decoded takes one issue slot"},
  });
  for (const auto& [guess, sentence] : kGroups) {
    const std::vector<uint32_t> instructions = Where(guess);
    // What follows the semicolon is an annotation, which a binary cannot hold, or an option that a replay does not
    // take.
    const std::string_view shown =
        program_.is_binary() || of_replay ? sentence.substr(0, sentence.find(';')) : sentence;
    if (!instructions.empty()) sentences.push_back(fmt::format("{} ({})", shown, Places(instructions)));
  }
  std::map<int64_t, std::vector<uint32_t>> fences;
  for (const auto& [at, units] : fence_crowds_) {
    if (units > 1) fences[units].push_back(at);
  }
  for (const auto& [units, instructions] : fences)
    sentences.push_back(
        fmt::format("{} units of a die issue a fence at the same time ({})", units, Places(instructions)));
  return sentences;
}

}  // namespace wavecnt::inline sim
