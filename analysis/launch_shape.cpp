#include "analysis/launch_shape.h"

#include <array>

namespace wavecnt::inline analysis {
namespace {

constexpr int kUsualThreads = 256;

// A compiler asks for exactly two ids only if the kernel reads the second. Where they are packed, the code shows it.
bool ReadsSecondId(const Program& program, const Function& function) {
  constexpr uint32_t kSecondIdBit = 10;
  if (function.descriptor && function.descriptor->thread_dimensions != 3)
    return function.descriptor->thread_dimensions == 2;
  if (!program.target.Has(Capability::kPackedThreadIds)) return false;
  for (uint32_t at = function.entry(); at < function.blocks.front().end; ++at) {
    const Operation& op = program.op(at);
    const std::array<Ingredient, 3>& sources = op.recipe->calculations[0].sources;
    const auto is_bit = [](const Ingredient& source) {
      return source.kind == Ingredient::Kind::kNumber && source.number == kSecondIdBit;
    };
    if (op.Reads(Registers(kVgpr0)) && is_bit(sources[1]) && is_bit(sources[2])) return true;
    if (op.Writes(Registers(kVgpr0))) break;
  }
  return false;
}

}  // namespace

ChosenShape ChooseShape(const Program& program, const Function& function, const KernelMetadata* metadata,
                        const ShapeRequest& request) {
  if (metadata != nullptr && metadata->required_shape) {
    const WorkgroupShape& required = *metadata->required_shape;
    if (!request.threads || *request.threads == required[0] * required[1] * required[2])
      return {required, ShapeSource::kStated};
  }
  if (request.given) return {*request.given, ShapeSource::kStated};
  const bool has_limit = metadata != nullptr && metadata->workgroup_size > 0 && !metadata->has_default_limit;
  WorkgroupShape shape = {request.threads.value_or(has_limit ? metadata->workgroup_size : kUsualThreads), 1, 1};
  if (ReadsSecondId(program, function)) {
    while (shape[0] % 2 == 0 && shape[0] >= 4 * shape[1]) shape = {shape[0] / 2, shape[1] * 2, 1};
  }
  const bool is_largest =
      has_limit && !request.threads && function.descriptor && function.descriptor->thread_dimensions == 1;
  return {shape, is_largest ? ShapeSource::kLargest : ShapeSource::kGuessed};
}

}  // namespace wavecnt::inline analysis
