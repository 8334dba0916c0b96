// Makes findings of one workgroup's accesses to global memory that lack a link to an earlier one.
//
// As in LDS, two writes of different data are a fault at once, and a read is only in doubt until its value is used.
// A wave that sees a flag or a counter learns all that its writers knew.
#pragma once

#include "emulator/checks/twins.h"
#include "emulator/hand_offs/meeting_judge.h"
#include "emulator/memory/addresses.h"

namespace wavecnt::inline emulator {

class GlobalRaces {
 public:
  GlobalRaces(LaunchSetup& setup, LaunchAccesses& accesses, const GlobalView& view, WorkgroupFaults& faults);

  WaveOrder& order() { return order_; }
  void Start(uint64_t workgroup, uint64_t seed);
  // Before any instruction that waits, is counted, or works on a cache.
  void Issue(size_t wave, const RunStep& step);
  // Another workgroup's waves may meet this one's there, which is not followed.
  void NoteClusterBarrier() { is_in_cluster_ = true; }

  // False if none of the instruction's lanes is watched. Otherwise Load or Store follows, or else the updates and
  // Finish.
  bool Begin(size_t wave, const RunStep& step, const AccessAddresses& where, int bytes);
  // After the bytes have been read. Where stale values are served, it changes them.
  void Load(Payload& payload, PayloadTwins& twins);
  // Before the bytes change.
  void Store(const Payload& payload);
  // Around one lane's atomic. `word` is what memory holds; before, it may be made stale.
  void BeginUpdate(size_t lane, uint8_t* word);
  void EndUpdate(size_t lane, const uint8_t* word);
  void Finish(const Payload& result, PayloadTwins& twins);

 private:
  using Piece = GlobalShadow::Piece;

  // Bytes of a lane's result.
  struct Doubted {
    size_t lane;
    size_t first;
    size_t bytes;
    DoubtId doubt;
  };

  MeetingJudge judge() const { return {setup_, accesses_, order_, faults_, stamp_}; }
  void End();
  template <typename Visit>
  void ForEachPieceOf(size_t lane, const Visit& visit);
  LaneSet KeepAlone();
  const GlobalMeeting& Meet(RecordId id);
  void Observe(const Piece& piece);
  const Knowledge& ToldBy(AccessRecord& write);
  void ServeStale(const Piece& piece, size_t slot, uint8_t* into);
  DoubtId DoubtOf(const GlobalMeeting& meeting, uint64_t address);
  void DoubtReplayed(const Payload& payload, PayloadTwins& twins);
  void MeetReads(const Piece& piece);
  void RecordWrite(const Piece& piece, const uint8_t* old_bytes);
  RecordId Own();

  LaunchSetup& setup_;
  LaunchAccesses& accesses_;
  GlobalShadow& shadow_;
  const Visibility& visibility_;
  const GlobalView& view_;
  WorkgroupFaults& faults_;
  WaveOrder order_;
  uint64_t workgroup_ = 0;
  uint64_t seed_ = 0;  // 0 if every stale value is served.
  bool is_in_cluster_ = false;

  // Of the present instruction.
  GlobalStamp stamp_;
  const AccessAddresses* where_ = nullptr;
  int bytes_ = 0;
  LaneSet watched_ = 0;
  uint64_t present_address_ = 0;
  RecordId own_ = 0;
  std::vector<GlobalMeeting> meetings_;  // Its lanes mostly meet the same few.
  std::optional<Knowledge> learnt_;
  std::array<uint8_t, sizeof(uint64_t)> before_update_ = {};
  std::vector<Doubted> doubted_;
};

}  // namespace wavecnt::inline emulator
