#include "kernel/text/assemble_line.h"

#include <absl/container/flat_hash_map.h>

#include <map>
#include <memory>
#include <mutex>

#include "kernel/text/code_layout.h"

namespace wavecnt::inline kernel {
namespace {

// Edits are made of few distinct lines, and an assembler is slow to start.
struct LineAssembler {
  explicit LineAssembler(const Target& target) : assembler(target, "", layout) {}

  CodeLayout layout;
  Assembler assembler;
  absl::flat_hash_map<std::string, Operation> known;
};

}  // namespace

Operation AssembleLine(const Target& target, const std::string& line) {
  static std::mutex mutex;
  // Never destroyed, since a thread may still be using one at the exit.
  static auto& assemblers = *new std::map<std::pair<const Gpu*, int>, std::unique_ptr<LineAssembler>>;
  const std::scoped_lock lock(mutex);
  std::unique_ptr<LineAssembler>& kept = assemblers[{target.gpu, target.wave_size}];
  // One that has thrown is of no further use, and is not put back.
  std::unique_ptr<LineAssembler> own = kept != nullptr ? std::move(kept) : std::make_unique<LineAssembler>(target);
  auto found = own->known.find(line);
  if (found == own->known.end()) found = own->known.emplace(line, own->assembler.Run(line).value().op).first;
  kept = std::move(own);
  return found->second;
}

}  // namespace wavecnt::inline kernel
