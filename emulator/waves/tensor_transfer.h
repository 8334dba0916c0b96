// Runs tensor_load_to_lds and tensor_store_from_lds, whatever EXEC says.
//
// A tile is cut into pieces of one size. These stand for the lanes of a direct load or store, 64 at a time, and so
// pass through the same checks. All are one access to LDS.
#pragma once

#include "emulator/memory/addresses.h"
#include "emulator/waves/state.h"
#include "emulator/waves/tensor_tile.h"

namespace wavecnt::inline emulator {

class TensorTransfer {
 public:
  TensorTransfer(RunState& workgroup, EmulatedWave& wave, const RunStep& step)
      : workgroup_(workgroup), wave_(wave), step_(step), piece_(*step.memory) {}

  void Issue();
  // For one that lands late, both ends of it.
  void Move(const TensorWords& words) { Move(TileOf(words, is_load())); }

 private:
  bool is_load() const { return piece_.action == MemoryAction::kLoadToLds; }
  void FollowDescriptor(const TensorTile& tile);
  void LandLater(MemoryFlight& flight, const TensorWords& words);
  void Move(const TensorTile& tile);
  void MovePieces();

  RunState& workgroup_;
  EmulatedWave& wave_;
  const RunStep& step_;
  MemoryStep piece_;  // The instruction's, with the size of a piece.
  AccessAddresses where_;
  Payload payload_ = {};
  PayloadTwins twins_;
};

}  // namespace wavecnt::inline emulator
