// What is known of how far each wave of a launch has come: a vector clock.
//
// A counter that every workgroup adds to knows of them all, and each that reads it learns as much. So a clock is a tree
// that is never changed, and shares all that it can with those that it was made from.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "kernel/program.h"
#include "models/visibility.h"

namespace wavecnt::inline emulator {

// A wave numbers its accesses to global memory from 1. Each count covers all those up to it.
struct WaveProgress {
  using ByPath = std::array<uint32_t, kMemoryPathCount>;

  uint32_t issued = 0;
  ByPath done = {};
  ByPath flushing = {};  // A write-back has been issued after them,
  ByPath swept = {};     // ... and is done,
  ByPath flushed = {};   // ... and is sure to have found them there.
  uint32_t before_barrier = 0;

  // The rest are instructions, for saying where a link belongs.
  uint32_t barrier_at = kNowhere;    // The last that it has signalled.
  uint32_t writeback_at = kNowhere;  // The last of its own.
  uint32_t left_at = kNowhere;       // The barrier or flag by which this was last told to another wave,
  uint32_t published_at = kNowhere;  // ... and the flag by which it was told to another workgroup.

  void Join(const WaveProgress& other);
  bool operator==(const WaveProgress&) const = default;
};

// By wave.
using WorkgroupProgress = std::vector<WaveProgress>;

class Knowledge {
 public:
  // Empty if nothing is known of it.
  const WorkgroupProgress& Of(uint64_t workgroup) const;
  // Null if nothing is known of it.
  const WaveProgress* Of(uint64_t workgroup, size_t wave) const;

  // Returns how many nodes it has had to compare.
  int64_t Join(const Knowledge& other);
  // What it has must cover what is known of that workgroup already.
  void Set(uint64_t workgroup, WorkgroupProgress progress);
  bool IsSameAs(const Knowledge& other) const { return root_ == other.root_; }

 private:
  // A workgroup's number leads to its node by its digits, from the lowest up. So the first ones lie near the root.
  static constexpr uint64_t kBranches = 4;
  struct Node;
  using Tree = std::shared_ptr<const Node>;
  struct Node {
    std::shared_ptr<const WorkgroupProgress> own;
    std::array<Tree, kBranches> branches;
  };

  static Tree Joined(const Tree& a, const Tree& b, int64_t& work);
  static Tree With(const Tree& tree, uint64_t rest, std::shared_ptr<const WorkgroupProgress> progress);

  Tree root_;
};

}  // namespace wavecnt::inline emulator
