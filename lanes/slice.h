// The part of a function that must run for some instructions to be watched: what their addresses and EXEC depend on,
// and the branches that decide whether they run. In a GEMM that leaves out the matrix work and the whole epilogue.
//
//   v_lshlrev_b32 v1, 2, v0       in: the address depends on it
//   v_mul_f32 v2, v3, v4          out: only the data does
//   ds_write_b32 v1, v2           watched
#pragma once

#include <absl/container/node_hash_map.h>

#include <functional>
#include <vector>

#include "kernel/program.h"
#include "lanes/cells.h"
#include "lanes/modes.h"

namespace wavecnt::inline lanes {

// How much of an instruction a listener wants.
enum class Watch : uint8_t {
  kNone,
  kIssue,
  kAddresses,  // In LDS.
  kData,
  kTiming,  // Its addresses in any memory, or where it jumps. A slice with these has only the branches that are
            // watched.
};

struct Step {
  enum class Kind : uint8_t {
    kUnknown,  // Its results are not known.
    kCompute,
    kLoad,
    kPark,
    kFetch,
    kCall,
    kSetVskip,
  };

  uint32_t at = 0;
  uint32_t number = 0;  // Unlike `at`, it tells the copies of a subroutine apart.
  uint32_t rank = 0;    // Among the steps of its slice that compute.
  Kind kind = Kind::kUnknown;
  Watch watch = Watch::kNone;
  bool is_divergent = false;
  bool has_facts = false;  // Of an assume=.
  PossibleModes modes = {};
  bool runs = false;     // Something uses what it does.
  uint32_t results = 0;  // Bit n is set if something uses operand n.
  RegisterRange slots = {};
};

struct SlicedBlock {
  std::vector<Step> steps;
  std::vector<bool> is_divergent;  // For each of its instructions.
  PossibleModes modes;             // At its start.
  bool branches = false;           // It matters which way it is left.
  uint32_t join = kNowhere;        // Where those ways meet.
};

// A cell whose value may yet be used.
struct LiveCell {
  uint16_t index = 0;
  // The bits that may reach an address, and not only EXEC or a branch. A counter that indexes a ring has only its low
  // ones here. This is a guess, and nothing but precision rests on it.
  uint32_t addressing = 0;
};

class LaneSlice {
 public:
  // It is asked once about each instruction of a block, in order.
  using Interest = std::function<Watch(uint32_t block, uint32_t at)>;

  // With `follows_loads`, it also holds the address of each load whose result it needs.
  LaneSlice(const Program& program, const Function& function, const Interest& interest, bool follows_loads = false);

  const Program& program() const { return program_; }
  const Function& function() const { return function_; }
  const SlicedBlock& operator[](uint32_t block) const { return blocks_[block]; }
  // The cells that it uses, by their index. The first stands for all others.
  const std::vector<int>& cells() const { return cells_; }
  size_t computing_steps() const { return computing_steps_; }
  bool follows_loads() const { return follows_loads_; }
  size_t IndexOf(int cell) const { return indices_[static_cast<size_t>(cell)]; }
  // Before this step, or at the end of the block.
  const std::vector<LiveCell>& LiveAt(uint32_t block, size_t step);
  const Callee& CalleeAt(uint32_t call);

  // For a wave that follows calls, whose needs no one function's slice knows. From now on it has every register, and
  // must run WholeStep for each instruction.
  void KeepEveryRegister();
  Step WholeStep(uint32_t at) const;

 private:
  struct Live {
    Cells any;
    Cells addressing;
    Cells indexing;  // Only by their `index_bits_`.

    // Returns whether it grew.
    bool Add(const Live& other) {
      const std::array grew = {any.Add(other.any), addressing.Add(other.addressing), indexing.Add(other.indexing)};
      return grew != std::array<bool, 3>();
    }
  };

  Step Prepare(uint32_t first, uint32_t at, RegisterRange slots) const;
  void UseForTiming(const Operation& op, Live& live);
  void Solve();
  Live LiveAtEnd(uint32_t block) const;
  // From after the step to before it. Returns whether the step is in the slice.
  bool Back(Step& step, Live& live);
  bool BackOverResults(Step& step, Live& live);
  void Use(RegisterRange range, uint32_t addressing, Live& live);
  uint32_t Addressing(const Live& live, RegisterRange range) const;
  void UseSources(const Step& step, uint32_t addressing, Live& live);

  const Program& program_;
  const Function& function_;
  bool follows_loads_;
  bool is_for_timing_ = false;
  uint32_t computing_steps_ = 0;
  Slots slots_;
  std::vector<SlicedBlock> blocks_;
  std::vector<Live> live_in_;
  Cells used_;
  absl::flat_hash_map<int, uint32_t> index_bits_;
  std::vector<int> cells_ = {kNull};
  std::vector<uint16_t> indices_ = std::vector<uint16_t>(kCellCount);
  absl::node_hash_map<std::pair<uint32_t, size_t>, std::vector<LiveCell>> live_at_;
  absl::node_hash_map<uint32_t, Callee> callees_;
};

// Whether s_setvskip applies to it.
inline bool IsSkippable(const Operation& op) { return op.IsValu() || op.IsVmem() || op.IsLds(); }
// The registers that a conditional branch tests.
RegisterRange TestedBy(const Operation& branch, const Target& target);

}  // namespace wavecnt::inline lanes
