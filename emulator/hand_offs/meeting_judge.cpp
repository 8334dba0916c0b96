#include "emulator/hand_offs/meeting_judge.h"

#include <algorithm>
#include <utility>

namespace wavecnt::inline emulator {

bool MeetingJudge::IsInProgramOrder(const GlobalStamp& earlier) const {
  return earlier.IsOfSameWave(stamp_) &&
         (earlier.number == stamp_.number || !visibility_.NeedsDrain(Separation::kWave, earlier.op(), stamp_.op()));
}

void MeetingJudge::ReportRace(const GlobalMeeting& meeting, uint64_t address) const {
  faults_.Report(
      Rule::kGlobalRace, stamp_.step->at,
      [&] { return DescribeGlobalRace(setup_, visibility_, meeting.ClashAt(address)); }, meeting.clash.evidence);
}

// Whether a load is taken to look for a flag from so far away, and not for data.
bool MeetingJudge::IsSignalRead(const GlobalStamp& read, Separation separation) const {
  const ReadUse& use = accesses_.UseOf(*read.step);
  return use.polls || use.precedes_poll || (use.is_tested && visibility_.MayBeAtomic(separation, read.op()));
}

// A loop must be able to see the flag change: its own load must miss, and the write must leave its die.
void MeetingJudge::SeeFlag(AccessRecord& write, GlobalMeeting& meeting) const {
  meeting.is_flag = true;
  const ReadUse& use = accesses_.UseOf(*stamp_.step);
  const bool is_first_look = !std::exchange(write.has_arrived, true);
  if (!use.polls) return;
  const Separation separation = order_.SeparationOf(write.stamp, stamp_);
  GlobalClash clash = meeting.clash;
  clash.links = {.stale = visibility_.StaleCaches(separation, write.stamp.op(), stamp_.op()),
                 .crosses_workgroups = clash.links.crosses_workgroups};
  for (const uint32_t at : use.loop)
    clash.links.stale = clash.links.stale - visibility_.InvalidatedBy(setup_.program.op(at));
  clash.evidence = visibility_.EvidenceOfStale(clash.links.stale, stamp_.op());
  clash.links.missing.AddIf(!clash.links.stale.empty(), Link::kInvalidate);
  const std::optional<Evidence> short_fall = visibility_.FallsShort(separation, write.stamp.op());
  if (short_fall && is_first_look && !accesses_.IsWrittenBack(write)) {
    clash.links.missing.Add(Link::kScope);
    clash.evidence = std::min(clash.evidence, *short_fall);
  }
  if (clash.links.missing.empty()) return;
  faults_.Report(
      Rule::kStalePoll, stamp_.step->at, [&] { return DescribeStalePoll(setup_, visibility_, clash); }, clash.evidence);
}

void MeetingJudge::JudgeRead(AccessRecord& write, GlobalMeeting& meeting) const {
  GlobalClash& clash = meeting.clash;
  const Separation separation = order_.SeparationOf(write.stamp, stamp_);
  const bool is_unordered = clash.links.missing.Has(Link::kOrder);
  const bool may_be_atomic = visibility_.MayBeAtomic(separation, write.stamp.op());
  const ReadUse& use = accesses_.UseOf(*stamp_.step);
  if (IsSignalRead(stamp_, separation) && (is_unordered || use.polls || may_be_atomic)) return SeeFlag(write, meeting);
  if (is_unordered && write.stamp.step->is_idempotent && (use.is_tested || use.feeds_swap)) return;
  meeting.is_fault = true;
  if (is_unordered && may_be_atomic && visibility_.MayBeAtomic(separation, stamp_.op())) {
    meeting.is_flag = true;
    clash.evidence = Evidence::kConditional;
  }
}

// Of an earlier atomic and the present one, which must be done in one place.
std::optional<Evidence> MeetingJudge::FallsShort(const GlobalStamp& atomic) const {
  const Separation separation = order_.SeparationOf(atomic, stamp_);
  const std::optional<Evidence> short_fall = visibility_.FallsShort(separation, atomic.op());
  return short_fall ? short_fall : visibility_.FallsShort(separation, stamp_.op());
}

void MeetingJudge::JudgeUpdate(AccessRecord& write, GlobalMeeting& meeting) const {
  GlobalClash& clash = meeting.clash;
  const bool is_unordered = clash.links.missing.Has(Link::kOrder);
  const ReadUse* use = stamp_.returns_value() ? &accesses_.UseOf(*stamp_.step) : nullptr;
  const bool is_tested = use != nullptr && use->is_tested;
  if (!write.stamp.is_atomic()) {
    const bool takes_lock = is_tested && (use->polls || (is_unordered && stamp_.step->is_idempotent));
    meeting.is_fault = !takes_lock;
    if (takes_lock) SeeFlag(write, meeting);
    return;
  }
  // What is fetched with an atomic after the others' have been announced is data, as a sum is.
  meeting.is_fault = use != nullptr && !is_unordered && !is_tested && !write.stamp.returns_value();
  if (meeting.is_fault) return;
  meeting.is_flag = use != nullptr;
  write.has_arrived = write.has_arrived || meeting.is_flag;
  const std::optional<Evidence> short_fall = FallsShort(write.stamp);
  const bool may_lose_update = is_unordered && short_fall == Evidence::kEstablished;
  if (!short_fall || !(is_tested || may_lose_update)) return;
  clash.links = {.missing = {Link::kScope}, .crosses_workgroups = clash.links.crosses_workgroups};
  clash.evidence = *short_fall;
  ReportRace(meeting, clash.address);
}

// The present access is a store, or the earlier one is a load.
void MeetingJudge::JudgeOverwrite(const AccessRecord& earlier, GlobalMeeting& meeting) const {
  const GlobalStamp& stamp = earlier.stamp;
  const Separation separation = order_.SeparationOf(stamp, stamp_);
  const bool is_unordered = meeting.clash.links.missing.Has(Link::kOrder);
  if (stamp.op().Has(Trait::kLoad)) {
    const ReadUse& use = accesses_.UseOf(*stamp.step);
    if (IsSignalRead(stamp, separation) || (stamp_.step->is_idempotent && (use.is_tested || use.feeds_swap))) return;
  }
  meeting.is_fault = true;
  const auto is_marked_atomic = [&](const Operation& op) {
    return visibility_.MayBeAtomic(separation, op) && (op.scope != Scope::kNone || op.Has(Trait::kAtomic));
  };
  const bool may_be_meant =
      stamp.op().Has(Trait::kLoad)
          ? visibility_.MayBeAtomic(separation, stamp.op()) && visibility_.MayBeAtomic(separation, stamp_.op())
          : !stamp.is_atomic() && is_marked_atomic(stamp.op()) && is_marked_atomic(stamp_.op());
  if (is_unordered && may_be_meant) meeting.clash.evidence = Evidence::kConditional;
}

bool MeetingJudge::NeedsNoLink(const GlobalStamp& earlier) const {
  const bool only_add = earlier.is_atomic() && stamp_.is_atomic() && !stamp_.returns_value();
  return IsInProgramOrder(earlier) || (only_add && FallsShort(earlier) != Evidence::kEstablished);
}

GlobalMeeting MeetingJudge::Meet(AccessRecord& earlier, uint64_t address, bool is_in_cluster) const {
  const MissingLinks links = order_.LinksBetween(earlier.stamp, stamp_, earlier.has_arrived);
  GlobalMeeting meeting = {
      .clash = {earlier.stamp, stamp_, address, links, EvidenceOfLinks(visibility_, links, stamp_.op())}};
  if (links.missing.empty()) {
    meeting.is_flag = stamp_.is_atomic() && earlier.stamp.is_atomic();
  } else if (stamp_.op().Has(Trait::kStore) || earlier.stamp.op().Has(Trait::kLoad)) {
    JudgeOverwrite(earlier, meeting);
  } else if (stamp_.is_atomic()) {
    JudgeUpdate(earlier, meeting);
  } else {
    JudgeRead(earlier, meeting);
  }
  if (meeting.is_fault && is_in_cluster && links.crosses_workgroups && links.missing.Has(Link::kOrder)) {
    meeting.is_fault = false;
    faults_.Report(Rule::kUnchecked, stamp_.step->at, [] {
      return LoggedFault{
          {.message = "this meets another workgroup's access, and what a cluster barrier orders is not followed"}, 2};
    });
  }
  return meeting;
}

}  // namespace wavecnt::inline emulator
