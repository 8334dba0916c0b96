// Keeps what a run's stores overwrite in its buffers, and puts that back when it ends.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <vector>

#include "emulator/memory/global_memory.h"

namespace wavecnt::inline emulator {

class StoreJournal {
 public:
  explicit StoreJournal(const GlobalMemory& memory) : memory_(memory) {}
  StoreJournal(const StoreJournal&) = delete;
  StoreJournal& operator=(const StoreJournal&) = delete;
  ~StoreJournal();

  // Before they are written. `bytes` are those of one lane, and so at most two pieces.
  void Keep(uint64_t address, int bytes) {
    KeepPieceAt(address);
    KeepPieceAt(address + static_cast<uint64_t>(bytes) - 1);
  }

 private:
  void KeepPieceAt(uint64_t address);

  const GlobalMemory& memory_;
  absl::flat_hash_map<uint8_t*, std::vector<uint8_t>> overwritten_;
  uint64_t latest_piece_ = 0;
};

}  // namespace wavecnt::inline emulator
