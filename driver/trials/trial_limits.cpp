#include "driver/trials/trial_limits.h"

namespace wavecnt::inline driver {

CodeWeight::CodeWeight(const Program& program, const Function& code) {
  constexpr int kFlopsOfInstruction = 4;
  for (const Block& block : code.blocks) {
    instructions += block.end - block.begin;
    for (uint32_t at = block.begin; at < block.end; ++at)
      work += program.op(at).IsMatrix() ? 1 + program.op(at).flops / kFlopsOfInstruction : 1;
  }
}

}  // namespace wavecnt::inline driver
