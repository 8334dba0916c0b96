// Sums up all that the checks and the simulator read of a function, so that `diff` can tell which have not changed.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <vector>

#include "kernel/program.h"

namespace wavecnt::inline driver {

struct FunctionFingerprint {
  uint64_t whole = 0;  // With what it calls. It is the same wherever the code lies.
  uint64_t descriptor = 0;
  uint64_t metadata = 0;
  uint64_t annotations = 0;
  uint64_t run_annotations = 0;  // Those that steer the simulator, with its callees'.
  bool is_of_binary = false;
};

// Of "descriptor", "metadata" and "annotations".
std::vector<std::string> ChangedSettings(const FunctionFingerprint& before, const FunctionFingerprint& after);

// Only the fingerprints of one of these can be compared.
class Fingerprinter {
 public:
  // `functions` must include what they call.
  std::vector<FunctionFingerprint> Of(const Program& program, const std::vector<uint32_t>& functions);

 private:
  // Gives equal values one number, from 1. It goes by their ==, so a field that a record gains cannot be forgotten
  // here.
  template <typename Value>
  class Numbering {
   public:
    uint64_t Of(const Value& value, uint64_t rough_hash) {
      std::vector<std::pair<Value, uint64_t>>& alike = known_[rough_hash];
      const auto found = std::ranges::find(alike, value, &std::pair<Value, uint64_t>::first);
      return found != alike.end() ? found->second : alike.emplace_back(value, ++count_).second;
    }

   private:
    absl::flat_hash_map<uint64_t, std::vector<std::pair<Value, uint64_t>>> known_;
    uint64_t count_ = 0;
  };

  FunctionFingerprint WithoutCallees(const Program& program, const Function& function, const KernelMetadata* metadata);
  uint64_t OfInstruction(const Instruction& instruction);
  uint64_t OfForm(Operation op);
  uint64_t OfAnnotation(const Annotation& annotation);

  Numbering<Target> targets_;
  Numbering<Descriptor> descriptors_;
  Numbering<KernelMetadata> metadata_;
  Numbering<Annotation> annotations_;
  Numbering<Operation> forms_;
  std::vector<uint64_t> by_form_;  // Of the present program; 0 until it is known.
};

}  // namespace wavecnt::inline driver
