// Says what it means when the present access to global memory meets an earlier one: a signal, a fault, or neither.
//
// Flags and counters are meant to meet writes that nothing orders. So are the guesses that an atomic then checks.
#pragma once

#include "emulator/hand_offs/hand_off_wording.h"
#include "emulator/hand_offs/launch_accesses.h"

namespace wavecnt::inline emulator {

struct GlobalMeeting {
  RecordId id = 0;       // Of the earlier access.
  bool is_flag = false;  // The present one sees it as a signal.
  bool is_fault = false;
  GlobalClash clash = {};

  // The lanes of an instruction share a meeting, each at its own address.
  GlobalClash ClashAt(uint64_t address) const {
    GlobalClash own = clash;
    own.address = address;
    return own;
  }
};

class MeetingJudge {
 public:
  MeetingJudge(const LaunchSetup& setup, LaunchAccesses& accesses, const WaveOrder& order, WorkgroupFaults& faults,
               const GlobalStamp& present)
      : setup_(setup),
        accesses_(accesses),
        visibility_(accesses.visibility()),
        order_(order),
        faults_(faults),
        stamp_(present) {}

  bool IsInProgramOrder(const GlobalStamp& earlier) const;
  bool NeedsNoLink(const GlobalStamp& earlier) const;
  // It reports a flag that cannot arrive. Any other fault is for the caller, who knows the data.
  GlobalMeeting Meet(AccessRecord& earlier, uint64_t address, bool is_in_cluster) const;
  void ReportRace(const GlobalMeeting& meeting, uint64_t address) const;

 private:
  bool IsSignalRead(const GlobalStamp& read, Separation separation) const;
  std::optional<Evidence> FallsShort(const GlobalStamp& atomic) const;
  void SeeFlag(AccessRecord& write, GlobalMeeting& meeting) const;
  void JudgeRead(AccessRecord& write, GlobalMeeting& meeting) const;
  void JudgeUpdate(AccessRecord& write, GlobalMeeting& meeting) const;
  void JudgeOverwrite(const AccessRecord& earlier, GlobalMeeting& meeting) const;

  const LaunchSetup& setup_;
  LaunchAccesses& accesses_;
  const Visibility& visibility_;
  const WaveOrder& order_;
  WorkgroupFaults& faults_;
  const GlobalStamp& stamp_;
};

}  // namespace wavecnt::inline emulator
