#include "emulator/hand_offs/global_races.h"

#include <fmt/core.h>

#include <algorithm>

#include "emulator/each_lane.h"
#include "emulator/hand_offs/hand_off_census.h"
#include "support/random.h"

namespace wavecnt::inline emulator {
namespace {

constexpr size_t kMostMeetings = 8;

bool IsRecord(RecordId id) { return id != 0 && id != ShadowCell::kAgreed; }

}  // namespace

GlobalRaces::GlobalRaces(LaunchSetup& setup, LaunchAccesses& accesses, const GlobalView& view, WorkgroupFaults& faults)
    : setup_(setup),
      accesses_(accesses),
      shadow_(accesses.shadow()),
      visibility_(accesses.visibility()),
      view_(view),
      faults_(faults),
      order_(visibility_, setup.queues, setup.waves()) {
  meetings_.reserve(kMostMeetings);
}

void GlobalRaces::Start(uint64_t workgroup, uint64_t seed) {
  workgroup_ = workgroup;
  seed_ = seed;
  is_in_cluster_ = false;
  order_.Start(workgroup);
}

void GlobalRaces::Issue(size_t wave, const RunStep& step) {
  if (step.has_waits) order_.Wait(wave, step);
  order_.Count(wave, step);
  if (step.kind != StepKind::kMemory &&
      (WritesBack(step.op, MemoryPath::kStores) || WritesBack(step.op, MemoryPath::kScalar)))
    accesses_.NoteWriteback(workgroup_);
}

bool GlobalRaces::Begin(size_t wave, const RunStep& step, const AccessAddresses& where, int bytes) {
  const bool is_written = !step.op.Has(Trait::kLoad);
  watched_ = 0;
  uint64_t unwatched_slot = 0;
  ForEachLane(where.global, [&](size_t lane) {
    const uint64_t address = where.address[lane];
    if (address >> GlobalMemory::kSlotBits == unwatched_slot) return;
    if (!accesses_.Watches(address, is_written)) {
      unwatched_slot = address >> GlobalMemory::kSlotBits;
    } else if (setup_.memory.Holds(address, static_cast<size_t>(where.BytesOf(static_cast<int>(lane), bytes)))) {
      watched_ |= LaneBit(lane);
    }
  });
  stamp_ = order_.Access(wave, step, watched_ != 0);
  if (watched_ == 0) return false;
  if (const std::string_view obstacle = accesses_.ObstacleToChecks(); !obstacle.empty()) {
    faults_.Report(Rule::kUnchecked, step.at, [&] {
      return LoggedFault{{.message = fmt::format("hand-offs through global memory are checked no further, since {}; "
                                                 "a smaller launch would show as much",
                                                 obstacle)},
                         1};
    });
    return false;
  }
  where_ = &where;
  bytes_ = bytes;
  return true;
}

void GlobalRaces::End() {
  if (learnt_) {
    accesses_.Join(*learnt_, order_.KnownBy(stamp_.wave));
    order_.Learn(stamp_, *std::exchange(learnt_, std::nullopt));
  }
  for (const GlobalMeeting& meeting : meetings_) shadow_.Drop(meeting.id);
  meetings_.clear();
  shadow_.Drop(std::exchange(own_, 0));
}

RecordId GlobalRaces::Own() {
  if (own_ != 0) return own_;
  own_ = shadow_.Add(stamp_);
  const Operation& op = stamp_.op();
  const bool is_followed =
      op.Has(Trait::kStore) || (stamp_.is_atomic() && (accesses_.follows_atomics() ||
                                                       visibility_.FallsShort(visibility_.between_workgroups(), op)));
  if (is_followed && accesses_.HasObservers())
    shadow_[own_].tidings = std::make_unique<Tidings>(Tidings{accesses_.NextMoment(), order_.Publish(stamp_)});
  return own_;
}

template <typename Visit>
void GlobalRaces::ForEachPieceOf(size_t lane, const Visit& visit) {
  const uint64_t first = where_->address[lane];
  shadow_.ForEachPiece(first, static_cast<uint32_t>(where_->BytesOf(static_cast<int>(lane), bytes_)),
                       [&](const Piece& piece) { visit(piece, piece.address - first); });
}

const GlobalMeeting& GlobalRaces::Meet(RecordId id) {
  static const GlobalMeeting kHarmless;
  if (!IsRecord(id)) return kHarmless;
  const auto known = std::ranges::find(meetings_, id, &GlobalMeeting::id);
  if (known != meetings_.end()) return *known;
  if (judge().NeedsNoLink(shadow_[id].stamp)) return kHarmless;
  if (meetings_.size() == kMostMeetings) {
    shadow_.Drop(meetings_.back().id);
    meetings_.pop_back();
  }
  GlobalMeeting& meeting = meetings_.emplace_back(judge().Meet(shadow_[id], present_address_, is_in_cluster_));
  shadow_.Set(meeting.id, id);
  if (meeting.is_fault) accesses_.NoteRace();
  if (HandOffCensus* census = setup_.launch.hand_offs)
    census->Add({meeting.clash.earlier.step->at, stamp_.step->at}, meeting.clash.links, meeting.is_flag);
  return meeting;
}

const Knowledge& GlobalRaces::ToldBy(AccessRecord& write) {
  static const Knowledge kNothing;
  Tidings* tidings = write.tidings.get();
  if (tidings == nullptr) return kNothing;
  if (!tidings->told) tidings->told = order_.Told(write.stamp, tidings->publication);
  return *tidings->told;
}

void GlobalRaces::Observe(const Piece& piece) {
  AccessRecord& write = shadow_[piece.cell.writes[0]];
  if (write.stamp.is_atomic() && !accesses_.FollowsAtomic()) return;
  Knowledge& learnt = learnt_ ? *learnt_ : learnt_.emplace();
  if (!write.stamp.IsOfSameWave(stamp_) && !order_.Knows(stamp_.wave, write.stamp))
    accesses_.Join(learnt, ToldBy(write));
  if (const Knowledge* sequence = write.stamp.is_atomic() ? accesses_.FindSequence(piece.address) : nullptr)
    accesses_.Join(learnt, *sequence);
}

void GlobalRaces::ServeStale(const Piece& piece, size_t slot, uint8_t* into) {
  const bool is_chosen = seed_ == 0 || Mix(seed_ + piece.address / RunLimits::kCacheLineBytes) % 2 == 0;
  if (accesses_.serves_stale() && is_chosen) std::memcpy(into, piece.before[slot], piece.bytes);
}

DoubtId GlobalRaces::DoubtOf(const GlobalMeeting& meeting, uint64_t address) {
  if (!faults_.Wants(Rule::kGlobalRace)) return 0;
  const GlobalClash clash = meeting.ClashAt(address);
  return faults_.Doubt(
      Rule::kGlobalRace, stamp_.step->at, clash.earlier.step->at,
      [&setup = setup_, &visibility = visibility_, clash] { return DescribeGlobalRace(setup, visibility, clash); },
      clash.evidence);
}

// Most bytes are only ever touched by one wave. Returns the lanes that need more.
LaneSet GlobalRaces::KeepAlone() {
  const auto replaces = [&](const GlobalStamp& earlier) {
    return judge().IsInProgramOrder(earlier) && (stamp_.op().Has(Trait::kStore) || earlier.op().Has(Trait::kLoad));
  };
  LaneSet left = 0;
  ForEachLane(watched_, [&, own = Own()](size_t lane) {
    const auto bytes = static_cast<uint32_t>(where_->BytesOf(static_cast<int>(lane), bytes_));
    if (!shadow_.KeepAlone(where_->address[lane], bytes, own, replaces)) left |= LaneBit(lane);
  });
  return left;
}

void GlobalRaces::Load(Payload& payload, PayloadTwins& twins) {
  ForEachLane(KeepAlone(), [&](size_t lane) {
    ForEachPieceOf(lane, [&](const Piece& piece, size_t offset) {
      ShadowCell& cell = piece.cell;
      present_address_ = piece.address;
      bool sees_flag = false;
      for (size_t slot = 0; slot < cell.writes.size() && IsRecord(cell.writes[slot]); ++slot) {
        const GlobalMeeting& meeting = Meet(cell.writes[slot]);
        sees_flag = sees_flag || meeting.is_flag;
        if (!meeting.is_fault || cell.is_agreed()) continue;
        if (meeting.clash.evidence == Evidence::kEstablished) ServeStale(piece, slot, payload.Of(lane) + offset);
        if (const DoubtId doubt = DoubtOf(meeting, piece.address))
          doubted_.push_back({lane, offset, piece.bytes, doubt});
      }
      const bool is_counter = cell.writes[0] != 0 && shadow_[cell.writes[0]].stamp.is_atomic();
      if (sees_flag || (is_counter && accesses_.UseOf(*stamp_.step).polls)) Observe(piece);
      shadow_.Push(cell.reads, Own());
    });
  });
  if (accesses_.replayed() != nullptr) DoubtReplayed(payload, twins);
  Finish(payload, twins);
}

// The twins start as copies, so every lane must have its value by now.
void GlobalRaces::Finish(const Payload& result, PayloadTwins& twins) {
  for (const Doubted& one : doubted_) twins.Blur(result, one.lane, one.first, one.bytes, one.doubt, faults_);
  doubted_.clear();
  End();
}

void GlobalRaces::DoubtReplayed(const Payload& payload, PayloadTwins& twins) {
  for (auto [kept, end] = accesses_.replayed()->equal_range({workgroup_, stamp_.wave, stamp_.number}); kept != end;
       ++kept) {
    const OvertakenGlobalRead& read = kept->second;
    const DoubtId doubt = faults_.Doubt(
        Rule::kGlobalRace, read.write_at, stamp_.step->at, [&read] { return read.fault; }, read.fault.fault.evidence);
    for (const auto& [address, bytes] : read.pieces) {
      ForEachLane(watched_, [&, address = address, bytes = bytes](size_t lane) {
        const uint64_t offset = address - where_->address[lane];
        if (std::cmp_less(offset, bytes_)) twins.Blur(payload, lane, offset, bytes, doubt, faults_);
      });
    }
  }
}

void GlobalRaces::MeetReads(const Piece& piece) {
  for (const RecordId read : piece.cell.reads) {
    const GlobalMeeting& meeting = Meet(read);
    if (!meeting.is_fault || !faults_.Wants(Rule::kGlobalRace) || accesses_.replayed() != nullptr) continue;
    OvertakenGlobalRead* kept = accesses_.KeepOvertaken(meeting.clash.earlier, stamp_);
    if (kept == nullptr) continue;
    if (kept->pieces.empty()) kept->fault = DescribeGlobalRace(setup_, visibility_, meeting.ClashAt(piece.address));
    kept->pieces.emplace_back(piece.address, piece.bytes);
  }
}

void GlobalRaces::RecordWrite(const Piece& piece, const uint8_t* old_bytes) {
  ShadowCell& cell = piece.cell;
  const bool is_again = cell.writes[0] == Own();
  if (stamp_.is_atomic()) {
    if (cell.is_agreed()) cell.writes[1] = 0;
    if (cell.writes[0] != 0 && !shadow_[cell.writes[0]].stamp.is_atomic()) shadow_.Set(cell.start, cell.writes[0]);
    if (shadow_.Push(cell.writes, Own()) && accesses_.serves_stale())
      std::memcpy(piece.before[1], piece.before[0], piece.bytes);
  } else {
    if (cell.writes[0] != 0 && shadow_[cell.writes[0]].stamp.is_atomic()) accesses_.EndSequence(piece.address);
    shadow_.Set(cell.writes[0], Own());
    for (RecordId* earlier : {&cell.writes[1], &cell.start, &cell.reads[0], &cell.reads[1]}) shadow_.Set(*earlier, 0);
  }
  if (accesses_.serves_stale() && !is_again && old_bytes != nullptr)
    std::memcpy(piece.before[0], old_bytes, piece.bytes);
}

void GlobalRaces::Store(const Payload& payload) {
  ForEachLane(KeepAlone(), [&](size_t lane) {
    ForEachPieceOf(lane, [&](const Piece& piece, size_t offset) {
      ShadowCell& cell = piece.cell;
      present_address_ = piece.address;
      const auto held = [&] { return view_.Find(piece.address, piece.bytes, false); };
      const auto is_same = [&] {
        const uint8_t* bytes = held();
        return bytes != nullptr && std::memcmp(bytes, payload.Of(lane) + offset, piece.bytes) == 0;
      };
      const bool follows_store = cell.writes[0] != 0 && !shadow_[cell.writes[0]].stamp.is_atomic();
      if (follows_store && (cell.is_agreed() || Meet(cell.writes[0]).is_fault) && is_same()) {
        shadow_.Set(cell.writes[0], Own());
        cell.writes[1] = ShadowCell::kAgreed;
        return;
      }
      for (const RecordId write : cell.writes) {
        if (const GlobalMeeting& meeting = Meet(write); meeting.is_fault) judge().ReportRace(meeting, piece.address);
      }
      MeetReads(piece);
      RecordWrite(piece, accesses_.serves_stale() ? held() : nullptr);
    });
  });
  End();
}

void GlobalRaces::BeginUpdate(size_t lane, uint8_t* word) {
  if ((watched_ & LaneBit(lane)) == 0) return;
  ForEachPieceOf(lane, [&](const Piece& piece, size_t offset) {
    const ShadowCell& cell = piece.cell;
    present_address_ = piece.address;
    for (size_t slot = 0; slot < cell.writes.size() && IsRecord(cell.writes[slot]); ++slot) {
      const GlobalMeeting& meeting = Meet(cell.writes[slot]);
      if (!meeting.is_fault || (cell.is_agreed() && !meeting.clash.links.missing.Has(Link::kOrder))) continue;
      if (meeting.clash.evidence == Evidence::kEstablished) ServeStale(piece, slot, word + offset);
      if (!meeting.clash.earlier.is_atomic()) {
        judge().ReportRace(meeting, piece.address);
      } else if (const DoubtId doubt = DoubtOf(meeting, piece.address)) {
        doubted_.push_back({lane, offset, piece.bytes, doubt});
      }
    }
    if (const GlobalMeeting& meeting = Meet(cell.start); meeting.is_fault) judge().ReportRace(meeting, piece.address);
    if (cell.writes[0] != 0 && stamp_.returns_value() && !stamp_.op().Has(Trait::kFloatAtomic)) Observe(piece);
  });
  std::memcpy(before_update_.data(), word, static_cast<size_t>(bytes_));
}

// A swap that fails, or an add of 0 that a loop waits on, is only a read.
void GlobalRaces::EndUpdate(size_t lane, const uint8_t* word) {
  if ((watched_ & LaneBit(lane)) == 0) return;
  const auto bytes = static_cast<size_t>(bytes_);
  if (std::memcmp(word, before_update_.data(), bytes) == 0 && stamp_.returns_value() &&
      accesses_.UseOf(*stamp_.step).is_tested)
    return;
  ForEachPieceOf(lane, [&](const Piece& piece, size_t offset) {
    const RecordId last = piece.cell.writes[0];
    if (last != 0 && !shadow_[last].stamp.IsOfSameWave(stamp_) && !stamp_.op().Has(Trait::kFloatAtomic) &&
        accesses_.follows_atomics())
      accesses_.Join(accesses_.SequenceAt(piece.address), ToldBy(shadow_[last]));
    MeetReads(piece);
    RecordWrite(piece, before_update_.data() + offset);
  });
}

}  // namespace wavecnt::inline emulator
