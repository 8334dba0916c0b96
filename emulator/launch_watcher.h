// Notes what makes a watched run unlike the real launch: tickets that other workgroups would take too, and buffers that
// are too short. It passes everything on to the caller's watcher.
#pragma once

#include <optional>

#include "emulator/setup.h"
#include "emulator/wave_watcher.h"

namespace wavecnt::inline emulator {

class LaunchWatcher : public WaveWatcher {
 public:
  // `watcher` may be null. If `overrun` is empty, it gets the first access that lies outside its buffer.
  LaunchWatcher(LaunchSetup& setup, WaveWatcher* watcher, std::optional<RunFault>& overrun)
      : setup_(setup), watcher_(watcher), overrun_(overrun) {}

  void OnJump(WatchedWave wave, uint32_t at, uint32_t next) override;
  // Throws UnfinishedRun for a ticket from a counter that is in no buffer.
  void OnAccess(WatchedWave wave, uint32_t at, const AccessAddresses& where) override;

  // Whether an atomic has counted in global memory, and has returned the count.
  bool has_taken_ticket() const { return has_taken_ticket_; }

 private:
  void NoteIfOutside(uint32_t at, uint64_t address);

  LaunchSetup& setup_;
  WaveWatcher* watcher_;
  std::optional<RunFault>& overrun_;
  bool has_taken_ticket_ = false;
};

}  // namespace wavecnt::inline emulator
