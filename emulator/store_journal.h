// Watches a run, passes everything on, and at its end puts back what the stores have overwritten.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <vector>

#include "emulator/setup.h"
#include "emulator/wave_watcher.h"

namespace wavecnt::inline emulator {

class StoreJournal : public WaveWatcher {
 public:
  // `watcher` may be null. If `overrun` is empty, it gets the first access that lies outside its buffer.
  StoreJournal(LaunchSetup& setup, WaveWatcher* watcher, std::optional<RunFault>& overrun)
      : setup_(setup), watcher_(watcher), overrun_(overrun) {}
  StoreJournal(const StoreJournal&) = delete;
  StoreJournal& operator=(const StoreJournal&) = delete;
  ~StoreJournal() override;

  void OnJump(WatchedWave wave, uint32_t at, uint32_t next) override;
  // Throws UnfinishedRun for a ticket from a counter that is in no buffer.
  void OnAccess(WatchedWave wave, uint32_t at, const AccessAddresses& where) override;

  // Whether an atomic has counted in global memory, and has returned the count.
  bool has_taken_ticket() const { return has_taken_ticket_; }

 private:
  void NoteIfOutside(uint32_t at, uint64_t address);
  void KeepPieceAt(uint64_t address);

  LaunchSetup& setup_;
  WaveWatcher* watcher_;
  std::optional<RunFault>& overrun_;
  absl::flat_hash_map<uint8_t*, std::vector<uint8_t>> overwritten_;
  uint64_t latest_piece_ = 0;
  bool has_taken_ticket_ = false;
};

}  // namespace wavecnt::inline emulator
