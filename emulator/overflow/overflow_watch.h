// Follows the exact numbers of one wave, and finds the accesses that an overflow sends astray.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "emulator/overflow/address_check.h"
#include "emulator/overflow/exact_alu.h"
#include "emulator/setup.h"

namespace wavecnt::inline emulator {

// Each call comes just before the instruction runs.
class OverflowWatch {
 public:
  // `missing_words` are the offsets of the arguments that were made up. If it is given, all data was made up too.
  explicit OverflowWatch(const LaunchSetup& setup, const std::set<uint32_t>* missing_words = nullptr)
      : setup_(&setup), missing_words_(missing_words) {}

  void Start();
  void Compute(const RunStep& step, const RegisterFile& registers) { alu_.Compute(step, registers); }
  // For an instruction that reads the program counter, a clock or another register of the hardware's.
  void ChangeState(const RunStep& step);
  std::optional<AddressOverflow> Access(const RunStep& step, const AccessAddresses& where,
                                        const RegisterFile& registers);

  ExactRegisters& exact() { return alu_.exact(); }
  // How many stores to scratch have been of more than data.
  uint64_t spills() const { return spills_; }

 private:
  void SetArgument(int reg, LaneSet lanes, uint32_t offset);
  void Spill(const MemoryStep& memory, const AccessAddresses& where, const RegisterFile& registers);
  void Load(const MemoryStep& memory, const AccessAddresses& where);

  const LaunchSetup* setup_;
  const std::set<uint32_t>* missing_words_;
  ExactAlu alu_;
  std::map<uint64_t, ExactLanes> spilled_;  // By address.
  uint64_t spills_ = 0;
};

}  // namespace wavecnt::inline emulator
