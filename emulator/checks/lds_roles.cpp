#include "emulator/checks/lds_roles.h"

#include <absl/container/inlined_vector.h>

#include <algorithm>

#include "emulator/limits.h"

namespace wavecnt::inline emulator {
namespace {

using CourseEnd = RehearsedCourse::End;
using Courses = absl::InlinedVector<RehearsedCourse, 5>;

// The usual marks of a free lock or an empty slot, and a count that is larger than any.
constexpr std::array<uint8_t, 3> kTriedFills = {0, 0xff, 0x7f};

bool AnyEnds(const Courses& courses, CourseEnd end) {
  return std::ranges::count(courses, end, &RehearsedCourse::end) > 0;
}

// A wait that counts its tries never repeats itself exactly. But it stays for the stale value, and leaves for another.
bool ShowsWaiting(const Courses& courses, const RehearsedCourse& stale) {
  return AnyEnds(courses, CourseEnd::kSpins) ||
         (stale.end == CourseEnd::kIdles && AnyEnds(courses, CourseEnd::kGoesOn));
}

// The value must have a say in the atomic: as an operand, or in whether it runs.
bool ShowsPeeking(const Courses& courses) {
  return AnyEnds(courses, CourseEnd::kChecks) &&
         (AnyEnds(courses, CourseEnd::kGoesOn) || std::ranges::any_of(courses, &RehearsedCourse::feeds_check));
}

}  // namespace

LdsRole LdsRoles::Known(uint32_t at) const {
  const auto found = learnt_.find(at);
  return found == learnt_.end() ? LdsRole::kData : found->second.role;
}

RehearsedCourse LdsRoles::With(RehearsalCue cue, const uint8_t* bytes, std::optional<uint8_t> fill) const {
  cue.bytes = bytes;
  cue.fill = fill;
  return rehearse_(cue);
}

LdsRole LdsRoles::OfRead(const RehearsalCue& cue, const uint8_t* before, bool is_overtaken) {
  Learnt& learnt = learnt_[cue.step.at];
  if (learnt.role != LdsRole::kData || learnt.misses == RunLimits::kRehearsalsOfRead) return learnt.role;
  ++learnt.misses;
  Courses courses = {rehearse_(cue)};
  if (!courses[0].is_tested && !courses[0].feeds_check) return LdsRole::kData;
  courses.push_back(With(cue, before));
  for (const uint8_t fill : kTriedFills) courses.push_back(With(cue, nullptr, fill));
  if (ShowsWaiting(courses, courses[is_overtaken ? 0 : 1])) return learnt.role = LdsRole::kPoll;
  return learnt.role = ShowsPeeking(courses) ? LdsRole::kPeek : LdsRole::kData;
}

// An arrival is judged each time, since `slot < size` decides nothing while every slot that it could have got is in
// range.
LdsRole LdsRoles::OfAtomic(const RehearsalCue& cue, const uint8_t* before, bool has_news) {
  Learnt& learnt = learnt_[cue.step.at];
  if (learnt.role != LdsRole::kData || learnt.misses == RunLimits::kRehearsalsOfAtomic) return learnt.role;
  Courses courses = {rehearse_(cue)};
  if (!courses[0].is_tested) {
    ++learnt.misses;
    return LdsRole::kData;
  }
  if (has_news) courses.push_back(With(cue, before));
  if (has_news && cue.step.swaps) {
    for (const uint8_t fill : kTriedFills) courses.push_back(With(cue, nullptr, fill));
  }
  if (AnyEnds(courses, CourseEnd::kSpins) || AnyEnds(courses, CourseEnd::kIdles)) return learnt.role = LdsRole::kPoll;
  // A loop of swaps ends whatever the others do, so it is only an atomic that the hardware lacks.
  if (AnyEnds(courses, CourseEnd::kRetries)) {
    ++learnt.misses;
    return LdsRole::kData;
  }
  const auto differs = [&](const RehearsedCourse& course) { return course.decisions != courses[0].decisions; };
  return std::ranges::any_of(courses, differs) ? LdsRole::kArrival : LdsRole::kData;
}

}  // namespace wavecnt::inline emulator
