#include "verifier/races/race_findings.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/wording.h"
#include "verifier/cures/race_cures.h"

namespace wavecnt::inline verifier {
namespace {

std::string InIteration(const RaceSide& side) {
  return side.iteration == 0 ? "" : fmt::format(", in iteration {}", side.iteration);
}
std::string_view Verb(const RaceSide& side) {
  return side.use == AccessKind::kRead ? "reads" : side.use == AccessKind::kWrite ? "writes" : "updates";
}

std::string_view Noun(const RaceSide& side) {
  if (side.is_direct) return side.use == AccessKind::kRead ? "direct store" : "direct load";
  return side.use == AccessKind::kRead ? "read" : side.use == AccessKind::kWrite ? "write" : "atomic";
}

bool IsOneStore(const Race& race) {
  return race.wait_at == kNowhere && race.earlier.at == race.later.at && race.earlier.iteration == race.later.iteration;
}

std::string Lack(const Program& program, const Race& race, const BarrierAdvice& advice) {
  if (IsOneStore(race))
    return fmt::format("which wave {} writes here too, with other data; each wave needs bytes of its own",
                       race.earlier.wave);
  if (race.wait_at == kNowhere) {
    return fmt::format("which wave {} {}{}; {}", race.earlier.wave, Verb(race.earlier),
                       advice.blames_skipping ? "" : " with no barrier between", advice.text);
  }
  if (race.earlier.wave == race.later.wave)
    return fmt::format("while its own {} of them may be in flight", Noun(race.earlier));
  return fmt::format("while wave {}'s {} of them may be in flight; the barrier at {} needs a stricter wait",
                     race.earlier.wave, Noun(race.earlier), PlaceName(program, race.wait_at));
}

std::string Note(const Program& program, const Race& race) {
  constexpr size_t kMostArguments = 4;
  std::string note =
      fmt::format("wave {}'s {} is here{}", race.earlier.wave, Noun(race.earlier), InIteration(race.earlier));
  if (race.wait_at != kNowhere) {
    note += fmt::format("; by {}, {} on {}", PlaceName(program, race.wait_at),
                        race.limit == 0   ? "nothing younger follows it"
                        : race.limit == 1 ? "1 younger operation follows it"
                                          : fmt::format("{} younger operations follow it", race.limit),
                        CounterName(program.target.family(), race.counter));
  }
  for (size_t index = 0; index < std::min(race.arguments.size(), kMostArguments); ++index)
    note += fmt::format("{} {} is {}", index == 0 ? "; this path runs when" : ",", race.arguments[index].first,
                        race.arguments[index].second);
  return race.arguments.size() > kMostArguments ? note + ", ..." : note;
}

// Whether one cure would do for both. A barrier would stand just before the later access of `shown`.
bool ShareCure(const Race& shown, const Race& other) {
  if (shown.wait_at != kNowhere || other.wait_at != kNowhere) return shown.wait_at == other.wait_at;
  const bool is_after = other.earlier.at < shown.later.at;
  const bool is_before = shown.later.at <= other.later.at;
  return shown.last_barrier == other.last_barrier &&
         (other.earlier.at < other.later.at ? is_after && is_before : is_after || is_before);
}

struct Fault {
  Race race;
  Waits waits = {};
  std::set<uint32_t> producers = {};
};

// An access that is left in flight meets all that comes after it, and one wait may cure it all.
bool Masks(const Fault& first, const Fault& second) {
  const auto region = [](const Race& race) {
    return race.earlier.wave == race.later.wave ? race.last_barrier : race.wait_at;
  };
  if (first.race.wait_at == kNowhere) return first.race.earlier.at == second.race.earlier.at;
  return first.producers.contains(second.race.earlier.at) ||
         (second.race.wait_at != kNowhere && first.race.counter == second.race.counter &&
          region(first.race) == region(second.race));
}

BarrierAdvice AdviceOn(const Fault& fault, RaceCures& cures) {
  const Race& race = fault.race;
  if (IsOneStore(race) || race.earlier.wave == race.later.wave) return {};
  if (race.wait_at != kNowhere) return {cures.AfterLoop(race.earlier.at, race.wait_at, race.later.at)};
  return cures.OfMissingBarrier({race.earlier.at,
                                 race.later.at,
                                 int64_t{race.later.iteration} - race.earlier.iteration,
                                 {fault.producers.begin(), fault.producers.end()}});
}

// An annotation that ignores the guess (lds-dma-wait or barrier-wait) also ignores the race that replaces it.
bool IsWanted(const Check& check, const Race& race) {
  const Rule guess = race.earlier.is_direct ? Rule::kLdsDmaWait : Rule::kBarrierWait;
  const auto ignores = [&](uint32_t at, Rule rule) {
    return at != kNowhere && check.program.annotation(at).ignored.rules.Has(rule);
  };
  return !ignores(race.later.at, Rule::kLdsRace) && !ignores(race.wait_at, Rule::kLdsRace) &&
         (race.wait_at == kNowhere || (!ignores(race.later.at, guess) && !ignores(race.wait_at, guess)));
}

}  // namespace

void DescribeRaces(const Check& check, const Dispatch& dispatch, std::vector<Race> races,
                   const std::function<bool(const Race&)>& is_sure, Findings& findings) {
  const Program& program = check.program;
  // An ignored race gets no cure, so it must neither mask another race nor stand for those that share its cure.
  std::erase_if(races, [&](const Race& race) { return !IsWanted(check, race); });
  std::ranges::stable_sort(races, {}, [&](const Race& race) {
    return std::tuple(!is_sure(race), race.later.at, race.wait_at == kNowhere, race.limit, race.wait_at);
  });
  std::vector<Fault> faults;
  for (const Race& race : races) {
    auto fault = std::ranges::find_if(faults, [&](const auto& known) { return ShareCure(known.race, race); });
    if (fault == faults.end()) fault = faults.insert(fault, Fault{race});
    if (race.wait_at != kNowhere) fault->waits.Require(race.counter, race.limit);
    fault->producers.insert(race.earlier.at);
  }
  RaceCures cures(program, check.function);
  for (auto fault = faults.begin(); fault != faults.end(); ++fault) {
    const Race& race = fault->race;
    BarrierAdvice advice = AdviceOn(*fault, cures);
    Finding& finding = findings.emplace_back(
        Finding{.rule = Rule::kLdsRace, .instruction = race.later.at, .producer = race.earlier.at});
    finding.message =
        fmt::format("wave {} {} LDS bytes {:#x} to {:#x}{}, {}", race.later.wave, Verb(race.later), race.bytes.begin,
                    race.bytes.end - 1, InIteration(race.later), Lack(program, race, advice));
    finding.barriers = std::move(advice.barriers);
    finding.producer_note = Note(program, race);
    finding.is_masked = std::any_of(faults.begin(), fault, [&](const Fault& first) { return Masks(first, *fault); });
    if (race.wait_at != kNowhere)
      finding.edits = {{race.wait_at, AddWait{fault->waits, true}, EarliestAfter(race.earlier.at, race.wait_at)}};
    if (is_sure(race)) continue;
    finding.evidence = Evidence::kConditional;
    finding.producer_note += fmt::format(
        "; the workgroup is guessed to have {} threads, and --workgroup-size states it", dispatch.threads());
  }
}

Finding DescribeMismatch(uint32_t at, Mismatch mismatch, uint32_t signal) {
  constexpr auto kMessages = std::to_array<std::string_view>({
      "the barrier is signalled again before any wait for it",
      "this waits for a barrier that the wave has not signalled",
      "the wave can end without waiting for this signal",
      "this waits for a barrier that gets too few signals to complete",
  });
  return {.rule = Rule::kBarrierMismatch,
          .instruction = at,
          .producer = signal,
          .message = std::string(kMessages[Index(mismatch)]),
          .producer_note = signal == kNowhere ? "" : "the earlier signal is here"};
}

}  // namespace wavecnt::inline verifier
