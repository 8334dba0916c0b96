// The arguments and the memory on which `diff` runs both versions of a kernel: the user's, and for the rest made up.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "driver/run/signature.h"

namespace wavecnt::inline driver {

struct TrialPointer {
  std::string key;
  const ElementType* type = nullptr;
  std::optional<BufferData> data;
};

class TrialData {
 public:
  // Throws InputError or StatementError for a buffer that cannot be loaded.
  TrialData(const std::vector<KernelParameter>& parameters, const GivenArguments& given, uint64_t most_bytes);

  const ArgumentBytes& arguments() const { return arguments_; }
  const std::map<uint32_t, TrialPointer>& pointers() const { return pointers_; }  // By offset.
  // "the memory of a, b", "K=256".
  const std::vector<std::string>& made_up() const { return made_up_; }

  // With what lies behind the pointer at `offset`, from the byte `first` on. That is a multiple of 8.
  void Fill(uint32_t offset, int64_t first, std::span<uint8_t> bytes);

  // Made-up memory of no stated type then holds small integers, and not floats.
  void MakeUpIntegers();

 private:
  void MakeUpScalar(const KernelParameter& parameter);

  ArgumentBytes arguments_;
  std::map<uint32_t, TrialPointer> pointers_;
  std::vector<std::string> made_up_;
};

// Those of both versions. Nothing if their metadata shows that the same bytes would mean other things to them.
std::optional<std::vector<KernelParameter>> SharedParameters(const KernelSignature& before,
                                                             const KernelSignature& after);

}  // namespace wavecnt::inline driver
