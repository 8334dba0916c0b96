#pragma once

#include <cstddef>
#include <cstdint>

#include "emulator/memory/addresses.h"

namespace wavecnt::inline emulator {

struct WatchedWave {
  uint64_t workgroup = 0;
  size_t number = 0;
};

// Is told where waves go, and what they touch.
class WaveWatcher {
 public:
  virtual ~WaveWatcher() = default;

  // After each branch, taken or not, and each call or return.
  virtual void OnJump(WatchedWave wave, uint32_t at, uint32_t next) = 0;
  // Before the data moves.
  virtual void OnAccess(WatchedWave wave, uint32_t at, const AccessAddresses& where) = 0;
};

}  // namespace wavecnt::inline emulator
