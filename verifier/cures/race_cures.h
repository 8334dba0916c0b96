// Finds the cure of a race on the graph alone, whichever search or run has shown the race.
//
// A new barrier goes where every path from the earlier access to the later one passes and all waves meet: in as few
// loops as can be, and then as late as can be. Where waves run copies of the code, the order is that within one copy.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "verifier/cures/meeting_places.h"
#include "verifier/finding.h"

namespace wavecnt::inline verifier {

enum class RaceLack : uint8_t {
  kBarrier,
  kWaitAtBarrier,  // The earlier access was in flight at a barrier that lies between.
  kOwnWait,        // One wave makes both.
};

// For a race that has only its `instruction`, `producer` and `message`. Sets its `edits` and `barriers`, and where a
// barrier is lacking adds to the message where one belongs, or why none does.
void AdviseOnRace(const Program& program, const Function& kernel, RaceLack lack, Finding& finding);

// Whether every wave of this kernel would meet at those of the barriers that it runs.
bool AllWavesMeet(const Program& program, const Function& kernel, std::span<const Edit> barriers);

struct UnorderedAccesses {
  uint32_t earlier = 0;
  uint32_t later = 0;
  // By how many iterations the later is ahead, where that is known. It counts only if one loop holds both.
  std::optional<int64_t> iterations = {};
  std::vector<uint32_t> producers = {};  // Others that the same barrier is to order.
};

struct BarrierAdvice {
  std::vector<Edit> barriers = {};  // None if no right place is known.
  std::string text = {};
  bool blames_skipping = false;  // The barrier is there.
};

// It works out nothing until it is asked, and then keeps that for the kernel's other races.
class RaceCures {
 public:
  RaceCures(const Program& program, const Function& kernel) : program_(program), kernel_(kernel) {}
  RaceCures(const RaceCures&) = delete;
  RaceCures& operator=(const RaceCures&) = delete;

  BarrierAdvice OfMissingBarrier(const UnorderedAccesses& race);
  // Where `earlier` is in flight at a barrier in a loop, and `later` comes after that loop: a wait and a barrier on the
  // way out, which cost less than a stricter wait in each iteration. None if that is not so.
  std::vector<Edit> AfterLoop(uint32_t earlier, uint32_t barrier, uint32_t later);
  // A wait for `earlier` at each barrier that can be the last before `later`.
  std::vector<Edit> WaitsAtLastBarriers(uint32_t earlier, uint32_t later);
  Edit WaitBefore(uint32_t at, uint32_t earlier);
  bool AllMeetAt(std::span<const Edit> barriers);

 private:
  // From one access to the other, within one copy of the code.
  struct Passage {
    CodePoint from;
    CodePoint to;
    std::vector<CodePoint> gates;
  };

  const PointGraph& Graph();
  const MeetingPlaces& Places();
  std::vector<CodePoint> WithTwins(uint32_t instruction);
  PointGraph::Stops BarriersAfter(CodePoint from);
  std::vector<Passage> Passages(uint32_t earlier, uint32_t later);
  std::vector<Passage> PassagesInOrder(const UnorderedAccesses& race);
  std::vector<CodePoint> GatesOfNextIteration(const Passage& passage);
  std::optional<std::set<BarrierPlace>> Choose(std::vector<CodePoint> gates);
  Waits WaitsFor(std::span<const uint32_t> producers, std::span<const CodePoint> points);
  std::vector<Edit> BarriersAt(const std::set<BarrierPlace>& places, std::span<const uint32_t> producers);
  std::optional<BarrierAdvice> BlameSkipping(const UnorderedAccesses& race, bool has_passage);
  std::string WhyNoPlace(const UnorderedAccesses& race, bool has_passage);

  const Program& program_;
  const Function& kernel_;
  std::optional<Function> with_callees_;
  std::optional<PointGraph> graph_;
  std::optional<MeetingPlaces> places_;
};

}  // namespace wavecnt::inline verifier
