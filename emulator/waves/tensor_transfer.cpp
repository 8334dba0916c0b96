#include "emulator/waves/tensor_transfer.h"

#include <fmt/core.h>

#include <algorithm>

#include "emulator/each_lane.h"
#include "emulator/waves/global_access.h"
#include "emulator/waves/landing.h"
#include "emulator/waves/local_access.h"

namespace wavecnt::inline emulator {
namespace {

constexpr uint32_t kLargestPiece = 4 * Payload::kLaneWords;

// The largest power of two that divides every run.
uint32_t PieceBytes(const TensorTile& tile) {
  uint32_t sizes = kLargestPiece;
  for (const TensorRun& run : tile.runs) sizes |= run.bytes;
  return sizes & -sizes;
}

}  // namespace

// A field that the operation does not use may be unset.
void TensorTransfer::FollowDescriptor(const TensorTile& tile) {
  RegisterTwins& twins = *wave_.twins;
  twins.Prepare(step_.reads(), wave_.registers);
  bool differs = false;
  for (size_t twin = 0; twin < kTwinCount; ++twin)
    differs = differs || TileOf(TensorWords(piece_, twins.file(twin)), is_load()) != tile;
  if (!differs) return;
  DoubtId doubt = 0;
  for (const RegisterRange group : piece_.tensor_groups)
    doubt = workgroup_.faults.Graver(doubt, twins.Blame(group, 1, step_.at, workgroup_.faults));
  workgroup_.faults.Reach(doubt, step_.at, Sink::kAddress);
}

void TensorTransfer::MovePieces() {
  twins_.lanes = 0;
  LocalTransfer local(workgroup_, wave_, step_, piece_, where_, payload_, twins_);
  GlobalAccess global(workgroup_, wave_, step_, piece_.bytes, where_);
  if (is_load()) {
    global.Load(payload_, twins_);
    local.MoveInLds();
  } else {
    local.MoveInLds();
    ForEachLane(twins_.lanes, [&](size_t piece) {
      if (twins_.Differ(payload_, piece, 0, static_cast<size_t>(piece_.bytes)))
        workgroup_.faults.Reach(twins_.doubts[piece], step_.at, Sink::kStore);
    });
    global.Store(payload_);
  }
  where_.lds = where_.global = where_.cut = 0;
}

void TensorTransfer::Move(const TensorTile& tile) {
  const uint32_t piece_bytes = PieceBytes(tile);
  piece_.bytes = static_cast<int>(piece_bytes);
  LocalTransfer(workgroup_, wave_, step_, piece_, where_, payload_, twins_).BeginInLds();
  size_t piece = 0;
  for (const TensorRun& run : tile.runs) {
    for (uint32_t byte = 0; byte < run.bytes; byte += piece_bytes) {
      where_.address[piece] = run.global + byte;
      where_.in_lds[0][piece] = run.lds + byte;
      where_.lds |= LaneBit(piece);
      (run.is_in_tensor ? where_.global : where_.cut) |= LaneBit(piece);
      piece = (piece + 1) % kWidestWave;
      if (piece == 0) MovePieces();
    }
  }
  if (piece != 0) MovePieces();
}

// Where the worst schedule has writes to LDS late, a store does most harm by reading it at once.
void TensorTransfer::LandLater(MemoryFlight& flight, const TensorWords& words) {
  const bool is_alone = std::ranges::none_of(wave_.in_flight.all(), [](const MemoryFlight& other) {
    return other.late != nullptr && other.late->tensor && !other.late->has_reached_lds;
  });
  flight.late = std::make_unique_for_overwrite<LateWork>();
  flight.late->tensor = words;
  const Schedule& schedule = workgroup_.schedule;
  const bool reads_early =
      !is_load() && is_alone && schedule.timing != RunTiming::kSeeded && !schedule.writes_lds_early;
  Landing landing(workgroup_, wave_);
  if (reads_early) return landing.Finish(flight);
  landing.FinishEarlyIfChosen(flight);
}

void TensorTransfer::Issue() {
  const TensorWords words(piece_, wave_.registers);
  const TensorTile tile = TileOf(words, is_load());
  workgroup_.WatchForOverflow(wave_, step_, where_);
  if (wave_.twins != nullptr && wave_.twins->AreInDoubt(step_.reads(), UINT64_MAX)) FollowDescriptor(tile);
  if (!tile.obstacle.empty()) {
    workgroup_.faults.Stop(Rule::kUnchecked, step_.at,
                           {.message = fmt::format("this tensor operation {}, so the run stops", tile.obstacle)});
  }
  // A tile counts as many instructions, or an endless loop of large ones would take hours to reach the limit.
  uint64_t bytes = 0;
  for (const TensorRun& run : tile.runs) bytes += run.bytes;
  workgroup_.instructions += bytes / (uint64_t{kWidestWave} * PieceBytes(tile));

  Landing landing(workgroup_, wave_);
  if (workgroup_.follows_flights) wave_.in_flight.Issue(step_, landing);
  if (tile.runs.empty()) return;
  const uint32_t first_access = workgroup_.races ? workgroup_.races->next_number() : 0;
  if (workgroup_.lands_at_once()) Move(tile);
  if (!workgroup_.follows_flights) return;
  MemoryFlight& flight = wave_.in_flight.Add(step_, 0, step_.queues, first_access);
  if (!workgroup_.lands_at_once()) LandLater(flight, words);
}

}  // namespace wavecnt::inline emulator
