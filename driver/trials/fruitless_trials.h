// The kernels whose made-up launches have shown nothing. A library has many a kernel more than once: a template gives
// the same code for two types, or is compiled into several objects. One job, with one set of options, shares this.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "kernel/program.h"

namespace wavecnt::inline driver {

enum class TrialKind : uint8_t { kLds, kHandOffs };

// Whether the launches of each kernel depend on nothing in the program but that kernel's KernelIdentity.
bool MayShareTrials(const Program& program);

// All that the launches of a kernel rest on, but for the job's options.
struct KernelIdentity {
  // Nothing if the kernel may know its own address, and so may reach other code or data.
  static std::optional<KernelIdentity> Of(const Program& program, const Function& kernel);

  std::string code;  // A hash.
  Target target;
  Descriptor descriptor;  // This and the metadata are without the kernel's name.
  std::optional<KernelMetadata> metadata;

  bool operator==(const KernelIdentity&) const = default;
};

// Any thread may use it.
class FruitlessTrials {
 public:
  bool Has(TrialKind kind, const KernelIdentity& identity) const;
  void Add(TrialKind kind, const KernelIdentity& identity);

 private:
  mutable std::mutex mutex_;
  std::multimap<std::pair<TrialKind, std::string>, KernelIdentity> by_code_;
};

}  // namespace wavecnt::inline driver
