// The two CSV formats that compare a run with a trace from hardware: the paths to replay, and the log of issues.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/simulate.h"

namespace wavecnt::inline traces {

// Throws InputError.
std::vector<ReplayedWave> ReadReplay(const SourceFile& file, const Program& program);

class IssueLog : public Listener {
 public:
  IssueLog(const Program& program, const std::vector<ReplayedWave>& replay);

  void OnIssue(uint32_t wave, uint32_t instruction, Cycle cycle, Cycle length) override;

  // The waves are in the replay's order, or else by number.
  std::string Csv() const;

 private:
  const Program& program_;
  std::vector<uint32_t> order_;
  std::map<uint32_t, std::string> rows_;
};

}  // namespace wavecnt::inline traces
