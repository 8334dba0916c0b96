#include "driver/run/path_print.h"

#include <set>

#include "emulator/each_lane.h"
#include "emulator/memory/global_memory.h"
#include "support/random.h"

namespace wavecnt::inline driver {
namespace {

constexpr uint64_t kPrintedInstructions = 20'000;  // Of each wave.

class PathPrinter : public WaveWatcher {
 public:
  void OnJump(WatchedWave /*wave*/, uint32_t /*at*/, uint32_t next) override { Add(next); }

  // Where a buffer lies is left out.
  void OnAccess(WatchedWave /*wave*/, uint32_t /*at*/, const AccessAddresses& where) override {
    Add(where.lanes);
    ForEachLane(where.global | where.scratch,
                [&](size_t lane) { Add(static_cast<uint64_t>(GlobalMemory::OffsetOf(where.address[lane]))); });
    ForEachLane(where.lds, [&](size_t lane) { Add(where.in_lds[0][lane]); });
  }

  uint64_t print() const { return print_; }

 private:
  void Add(uint64_t number) { print_ = Mix(print_ + number + 1); }

  uint64_t print_ = 0;
};

}  // namespace

uint64_t PathPrintOf(WatchedLaunch& launch) {
  PathPrinter printer;
  for (const uint64_t workgroup : std::set<uint64_t>{0, launch.workgroups() / 2})
    launch.RunAlone(workgroup, kPrintedInstructions, &printer);
  return printer.print();
}

}  // namespace wavecnt::inline driver
