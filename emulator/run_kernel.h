// Runs a kernel on data, and reports what goes wrong on the way.
#pragma once

#include <bitset>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "analysis/arguments.h"
#include "analysis/missing_links.h"
#include "emulator/arithmetic.h"
#include "kernel/program.h"
#include "models/rules.h"

namespace wavecnt::inline emulator {

class HandOffCensus;
class LdsCensus;
class LoadedProgram;

// Memory of the caller's that a pointer argument leads to. The run writes it in place. Two may overlap.
struct BoundBuffer {
  std::string name;  // For messages.
  uint32_t argument_offset = 0;
  std::span<uint8_t> bytes;
};

// For a run without data: memory that is there wherever the kernel looks.
struct MadeUpMemory {
  static constexpr size_t kPageBytes = 4096;
  struct Page {
    std::array<uint8_t, kPageBytes> bytes;
    std::bitset<kPageBytes> is_written;
  };
  // The argument at an offset, and the number of a page from where that points, which may be negative.
  using Place = std::pair<uint32_t, int64_t>;

  std::vector<uint32_t> argument_offsets;  // Of the pointers that lead into it.
  std::vector<uint32_t> written_offsets;   // Those that are known to be written through. That saves a false start.
  std::function<void(Place, std::span<uint8_t>)> fill;
};

struct KernelLaunch {
  WorkgroupShape shape = {1, 1, 1};
  GridPoint grid = {1, 1, 1};
  // Beyond the descriptor's. Arguments that point to LDS share it equally, unless `arguments` gives their sizes.
  uint32_t dynamic_lds_bytes = 0;
  ArgumentBytes arguments;            // The other bytes are 0, or what the runtime puts into the hidden arguments.
  std::set<uint32_t> positive_words;  // Of the arguments, by offset: a top bit in one of these is no sign.
  std::vector<BoundBuffer> buffers;
  std::optional<MadeUpMemory> made_up;
  std::vector<GridPoint> sample;  // If it has any, only these workgroups run.
  bool heeds_facts = false;       // The run stops where an `assume=` does not hold, since no real launch gets there.
  bool stops_at_overrun = false;  // ... and at the first write past the end of LDS.
  bool stops_when_stuck = false;  // ... and as if at its limit, once all its waves spin on flags that none can set.
  LdsCensus* census = nullptr;    // It needs a single thread, as made-up memory does.
  HandOffCensus* hand_offs = nullptr;  // Likewise.
};

enum class RunTiming : uint8_t {
  kPlain,   // Every load lands at once, and the waves keep in step.
  kWorst,   // Loads land when a wait forces them, and waves part as far as barriers let them.
  kSeeded,  // Somewhere between, by the seed.
};

struct RunProgress {
  uint64_t workgroups_done = 0;
  uint64_t workgroups = 0;
  uint64_t instructions = 0;
};

struct RunRequest {
  KernelLaunch launch;
  RunTiming timing = RunTiming::kPlain;
  uint64_t seed = 0;
  Rules rules = kAllRules;                                   // A check that no rule asks for costs nothing.
  uint64_t max_instructions = 10'000'000;                    // For the waves of one workgroup together.
  unsigned threads = 1;                                      // 0 for one on each core.
  std::function<void(const RunProgress&)> on_progress = {};  // Called often, by one thread at a time.
};

// Why nothing orders two accesses to LDS.
enum class RaceCause : uint8_t { kNoRace, kNoBarrier, kInFlightAtBarrier, kOwnInFlight, kOneInstruction };

// The first time that a rule was broken at an instruction, in the order of the workgroups.
struct RunFault {
  Rule rule = Rule::kUnchecked;
  uint32_t instruction = 0;
  uint32_t producer = kNowhere;
  RegisterRange registers = {};
  std::string message = {};
  std::string producer_note = {};
  GridPoint workgroup = {};
  Waits cure = {};  // Where a wait just before the instruction is one.
  RaceCause race = RaceCause::kNoRace;
  MissingLinks links = {};  // Of a hand-off through global memory.
  Evidence evidence = Evidence::kEstablished;
};

// How one buffer differs from what the plain schedule leaves in it.
struct Corruption {
  size_t buffer = 0;  // An index into the launch's.
  uint64_t bytes = 0;
  uint64_t first_byte = 0;
};

struct RunOutcome {
  std::vector<RunFault> faults;  // In the order of their instructions. They are those of the plain schedule.
  bool is_finished = true;       // If not, a fault says what stopped it, and the buffers hold what was done by then.
  uint64_t workgroups = 0;
  uint64_t instructions = 0;  // Of waves.
  EnumSet<Inexactness> inexact = {};
  std::vector<Corruption> corruptions;                              // Under another timing than the plain one.
  std::map<MadeUpMemory::Place, MadeUpMemory::Page> made_up_pages;  // Those that were written.
};

// The program must have been read with `is_to_run`. Throws InputError for a launch that the hardware would refuse,
// and for one past a limit on memory.
RunOutcome RunKernel(const Program& program, const Function& kernel, const RunRequest& request);
RunOutcome RunKernel(LoadedProgram& loaded, const Function& kernel, const RunRequest& request);

// "workgroup 3,1", with as many numbers as the grid has dimensions.
std::string WorkgroupName(const GridPoint& grid, const GridPoint& place);

// For each of the program's functions, LLVM's names of the opcodes in it that cannot be run.
std::vector<std::vector<std::string>> FindUnrunnable(const Program& program);

}  // namespace wavecnt::inline emulator
