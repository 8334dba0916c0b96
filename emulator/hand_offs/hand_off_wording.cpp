#include "emulator/hand_offs/hand_off_wording.h"

#include <fmt/format.h>

#include "analysis/missing_links.h"
#include "analysis/signal_reads.h"
#include "support/random.h"

namespace wavecnt::inline emulator {
namespace {

std::string PlaceInMemory(const LaunchSetup& setup, uint64_t address) {
  return fmt::format("offset {} of {}", GlobalMemory::OffsetOf(address), setup.NameOfRegionAt(address));
}

std::string WaveName(const LaunchSetup& setup, const GlobalStamp& access) {
  const GridPoint& grid = setup.launch.grid;
  if (grid == GridPoint{1, 1, 1}) return fmt::format("wave {}", access.wave);
  return fmt::format("wave {} of {}", access.wave, WorkgroupName(grid, setup.PlaceOf(access.workgroup)));
}

// Of the earlier access, once the later one's wave has been named.
std::string OwnerOf(const LaunchSetup& setup, const GlobalClash& clash) {
  if (clash.earlier.IsOfSameWave(clash.later)) return "the same wave";
  return clash.links.crosses_workgroups ? WaveName(setup, clash.earlier) : fmt::format("wave {}", clash.earlier.wave);
}

const char* VerbOf(const Operation& op) {
  return op.Has(Trait::kAtomic) ? "updates" : op.Has(Trait::kStore) ? "writes" : "reads";
}

// One cure serves all the accesses that lack the same links at the same places.
uint64_t CauseOf(const GlobalClash& clash) {
  const MissingLinks& links = clash.links;
  uint64_t cause = Mix(Index(clash.evidence) + 1);
  for (const Link link : links.missing) cause = Mix(cause + Index(link));
  if (links.missing.Has(Link::kOrder)) {
    const bool is_overwritten = WritesGlobalMemory(clash.earlier.op()) && WritesGlobalMemory(clash.later.op());
    return Mix(cause + (clash.address >> GlobalMemory::kSlotBits) * 2 + (is_overwritten ? 1 : 0));
  }
  if (links.missing.Has(Link::kDrain)) cause = Mix(cause + links.drain_before);
  if (links.missing.HasAny({Link::kWriteback, Link::kWritebackWait})) cause = Mix(cause + links.writeback_before);
  if (links.missing.Has(Link::kScope)) cause = Mix(cause + clash.earlier.step->at);
  return links.stale.empty() ? cause : Mix(cause + links.invalidate_after);
}

RunFault FaultOfClash(const LaunchSetup& setup, const GlobalClash& clash, std::string message) {
  const std::string owner = OwnerOf(setup, clash);
  return {.producer = clash.earlier.step->at,
          .message = std::move(message),
          .producer_note = fmt::format("{} {} it here", owner, VerbOf(clash.earlier.op())),
          .links = clash.links,
          .evidence = clash.evidence};
}

}  // namespace

LoggedFault DescribeGlobalRace(const LaunchSetup& setup, const Visibility& visibility, const GlobalClash& clash) {
  const HandOffPair pair = {clash.earlier.step->at, clash.later.step->at};
  const std::string message =
      fmt::format("{} {} {}, which {} {}; {}", WaveName(setup, clash.later), VerbOf(clash.later.op()),
                  PlaceInMemory(setup, clash.address), OwnerOf(setup, clash), VerbOf(clash.earlier.op()),
                  DescribeLinks(setup.program, visibility, pair, clash.links, clash.evidence));
  return {FaultOfClash(setup, clash, message), CauseOf(clash)};
}

LoggedFault DescribeStalePoll(const LaunchSetup& setup, const Visibility& visibility, const GlobalClash& clash) {
  const HandOffPair pair = {clash.earlier.step->at, clash.later.step->at};
  const std::string message =
      fmt::format("{} can wait for ever on {}, which {} {}; {}", WaveName(setup, clash.later),
                  PlaceInMemory(setup, clash.address), OwnerOf(setup, clash), VerbOf(clash.earlier.op()),
                  DescribeStaleFlag(setup.program, visibility, pair, clash.links, clash.evidence));
  return {FaultOfClash(setup, clash, message)};
}

}  // namespace wavecnt::inline emulator
