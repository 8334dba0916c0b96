// How long a grid's workgroups are, from a sample of them. In causal attention each is longer than the one before, and
// where a grid is padded the last ones end at once. A few may be far longer than the rest, as when one does a
// reduction, and those are sought apart.
#pragma once

#include <map>

#include "sim/grid.h"
#include "sim/paths/path.h"
#include "sim/run_options.h"

namespace wavecnt::inline sim {

// What a unit makes of its longest workgroups, in cycles for each instruction of their first wave.
struct Pace {
  double alone = 0;
  double together = 0;      // With the unit full: its time, divided among them.
  double fixed_cycles = 0;  // That each costs a full unit besides, as for its start and its fences.
  double least_cycles = 0;  // That even an empty workgroup costs a unit.
};

class WorkgroupLengths {
 public:
  WorkgroupLengths(const PathContext& paths, const DealtGrid& grid, const SimulationOptions& options);

  // A few short ones make no difference.
  bool is_even() const;
  // The workgroup itself, unless it is known to be one of those few.
  int64_t StandInFor(int64_t number) const;
  size_t samples() const { return lengths_.size(); }
  // How many have been counted, if the search for rare ones ended before it had come to all.
  std::optional<int64_t> cut_short_at() const { return cut_short_at_; }
  // These two are numbers in the grid.
  int64_t longest() const;
  int64_t median() const;
  double Of(int64_t sampled) const { return lengths_.at(sampled); }
  double least() const;
  double total() const;

  // Units take workgroups in order as they have room, so the launch ends with the work, or with a long one that starts
  // late.
  double Cycles(const Pace& pace) const;

 private:
  void Sample();
  double Count(int64_t number);
  void Record(int64_t number, double length);
  void Measure(int64_t number);
  void Refine();
  // These two return whether they have found a workgroup that is unlike the nearest sample.
  bool SeekRare(const std::vector<ArgumentSetting>& arguments);
  bool Probe(int64_t number);
  template <typename Visit>
  void ForEachStretch(int64_t begin, int64_t end, const Visit& visit) const;
  // Of the workgroups from `begin` to before `end`, each counted as no less than `least` and no more than `most`.
  double Sum(int64_t begin, int64_t end, double least, double most) const;

  const PathContext& paths_;
  const DealtGrid& grid_;
  uint64_t most_instructions_;
  uint64_t spent_ = 0;
  std::map<int64_t, double> lengths_;  // In instructions of the first wave, or on data of the longest.
  bool is_even_ = true;
  std::optional<int64_t> cut_short_at_;
};

}  // namespace wavecnt::inline sim
