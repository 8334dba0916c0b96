#include "analysis/allocation.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "kernel/mc/vgpr_requests.h"
#include "models/register_blocks.h"

namespace wavecnt::inline analysis {
namespace {

constexpr int kNoLimit = kRegisterSlots;

// The most that any s_alloc_vgpr asks for, wherever it stands.
int RequestedVgprs(const Program& program, std::span<const Function* const> code) {
  int most = 0;
  for (const Function* function : code) {
    for (const Block& block : function->blocks) {
      for (uint32_t at = block.begin; at < block.end; ++at) {
        const Operation& op = program.op(at);
        if (!RequestsVgprs(op)) continue;
        const auto count = static_cast<int>(std::clamp<int64_t>(op.constants[0].value_or(kNoLimit), 0, kNoLimit));
        most = std::max(most, InWholeBlocks(count, kDynamicVgprsInBlock));
      }
    }
  }
  return most;
}

uint32_t FirstUseBeyond(const Program& program, const Function& function, const RegisterCounts& allocated) {
  const auto is_beyond = [&](const Operand& operand) { return !allocated.Covers(operand.registers); };
  uint32_t first = kNowhere;
  for (const Block& block : function.blocks) {
    for (uint32_t at = block.begin; at < std::min(block.end, first); ++at) {
      if (std::ranges::any_of(program.op(at).operands, is_beyond)) first = at;
    }
  }
  return first;
}

// Without the shared VGPRs, in which a write by one lane changes what another reads.
RegisterCounts OwnRegisters(const Program& program, const Descriptor& descriptor, std::span<const Function* const> code,
                            const RegisterCounts& named) {
  RegisterCounts own = AllocatedRegisters(program, descriptor, code, named);
  own.vgprs -= descriptor.shared_vgprs;
  return own;
}

// AMD's own kernels name the AGPRs' part of the file as VGPRs, where they have no use for AGPRs.
bool NamesAgprsAsVgprs(const Program& program, const Function& kernel, const RegisterCounts& allocated) {
  if (!program.target.Has(Capability::kUnifiedAccumulators)) return false;
  RegisterCounts named;
  for (const Function* function : FunctionsRunBy(program, kernel)) named.Add(program, *function);
  return named.agprs == 0 && named.vgprs <= allocated.vgprs + allocated.agprs;
}

}  // namespace

void RegisterCounts::Add(const Program& program, const Function& function) {
  for (const Block& block : function.blocks) {
    for (uint32_t at = block.begin; at < block.end; ++at) {
      for (const Operand& operand : program.op(at).operands) Add(operand.registers);
    }
  }
}

std::vector<const Function*> FunctionsRunBy(const Program& program, const Function& function) {
  std::vector<const Function*> functions = {&function};
  absl::flat_hash_set<uint32_t> entries;
  for (size_t next = 0; next < functions.size(); ++next) {
    for (const Block& block : functions[next]->blocks) {
      const Transfer transfer = program.instructions[block.end - 1].transfer;
      if (transfer != Transfer::kCall && transfer != Transfer::kTailCall) continue;
      for (const uint32_t target : program.TargetsOf(block.end - 1)) {
        const Function* callee = program.FunctionAround(target);
        if (callee != nullptr && callee->entry() == target && entries.insert(target).second)
          functions.push_back(callee);
      }
    }
  }
  return functions;
}

RegisterCounts AllocatedRegisters(const Program& program, const Descriptor& descriptor,
                                  std::span<const Function* const> code, const RegisterCounts& named) {
  const Target& target = program.target;
  RegisterCounts allocated = {kNoLimit, kNoLimit, kNoLimit};
  if (descriptor.sgprs > 0 && AllocatesSgprs(target)) {
    // VCC is another name for the last two.
    const int given = InWholeBlocks(descriptor.sgprs + kReservedSgprs, SgprsInBlock(target));
    allocated.sgprs = given - (named.has_vcc ? kVccPair.count : 0);
  }
  if (descriptor.vgprs == 0) return allocated;
  const int file = InWholeBlocks(descriptor.vgprs, VgprsInBlock(target, descriptor.wave_size));
  const bool is_split = target.Has(Capability::kUnifiedAccumulators) && descriptor.accum_offset > 0;
  allocated.vgprs = is_split ? std::min(file, descriptor.accum_offset) : file;
  allocated.agprs = is_split ? file - allocated.vgprs : file;
  if (named.vgprs > allocated.vgprs && HasDynamicVgprs(target))
    allocated.vgprs = std::max(allocated.vgprs, RequestedVgprs(program, code));
  return allocated;
}

uint32_t FirstUnallocatedUse(const Program& program, const Function& function) {
  if (!function.descriptor && !function.callable) return kNowhere;
  RegisterCounts named;
  named.Add(program, function);
  const auto first_under = [&](const Descriptor& descriptor, std::span<const Function* const> code) {
    const RegisterCounts allocated = OwnRegisters(program, descriptor, code, named);
    if (allocated.Covers(named)) return kNowhere;
    // No AGPR is another name for such a VGPR, so each still holds what was last written to it.
    RegisterCounts usable = allocated;
    if (NamesAgprsAsVgprs(program, *code.front(), allocated)) usable.vgprs += allocated.agprs;
    return FirstUseBeyond(program, function, usable);
  };
  if (function.descriptor) return first_under(*function.descriptor, std::array{&function});
  uint32_t first = kNowhere;
  for (const Function& kernel : program.functions) {
    if (!kernel.descriptor || OwnRegisters(program, *kernel.descriptor, {}, named).Covers(named)) continue;
    const std::vector<const Function*> code = FunctionsRunBy(program, kernel);
    if (std::ranges::count(code, function.entry(), &Function::entry) > 0)
      first = std::min(first, first_under(*kernel.descriptor, code));
  }
  return first;
}

}  // namespace wavecnt::inline analysis
