// register-count: one finding for each file of registers, at the first use beyond what the descriptor asks for.
#include <fmt/core.h>

#include <algorithm>

#include "kernel/wording.h"
#include "models/register_blocks.h"
#include "verifier/validity/validity_checks.h"

namespace wavecnt::inline verifier {
namespace {

struct CountedFile {
  const char* name;
  int RegisterCounts::* count;
};

constexpr auto kCountedFiles = std::to_array<CountedFile>(
    {{"SGPRs", &RegisterCounts::sgprs}, {"VGPRs", &RegisterCounts::vgprs}, {"AGPRs", &RegisterCounts::agprs}});

std::string DirectivesFor(const Target& target, const Descriptor& descriptor, const CountedFile& file,
                          const RegisterCounts& named) {
  if (file.count == &RegisterCounts::sgprs) return fmt::format(".amdhsa_next_free_sgpr {}", named.sgprs);
  if (!target.Has(Capability::kUnifiedAccumulators))
    return fmt::format(".amdhsa_next_free_vgpr {}", std::max(named.vgprs, named.agprs));
  const int offset = std::max(descriptor.accum_offset, InWholeBlocks(named.vgprs, kAccumOffsetStep));
  const int total = named.agprs > 0 ? offset + named.agprs : std::max(named.vgprs, offset - kAccumOffsetStep + 1);
  const std::string split = fmt::format(".amdhsa_accum_offset {}", offset);
  const std::string size = fmt::format(".amdhsa_next_free_vgpr {}", total);
  return offset == descriptor.accum_offset ? size : total <= descriptor.vgprs ? split : split + " and " + size;
}

// AMD's own kernels name the AGPRs' part of the file as VGPRs, where they have no use for AGPRs. No manual allows it.
bool OnlyCrossesSplit(const Target& target, const RegisterCounts& named, const RegisterCounts& allocated) {
  return target.Has(Capability::kUnifiedAccumulators) && named.agprs == 0 &&
         named.vgprs <= allocated.vgprs + allocated.agprs;
}

// The kernel's own code comes before its callees'.
std::optional<Finding> FirstExcess(const Check& check, std::span<const Function* const> code, const CountedFile& file,
                                   int allocated) {
  std::optional<Finding> first;
  for (const Function* function : code) {
    for (const Block& block : function->blocks) {
      for (uint32_t at = block.begin; at < block.end && !(first && first->instruction <= at); ++at) {
        for (const Operand& operand : check.program.op(at).operands) {
          RegisterCounts named;
          named.Add(operand.registers);
          if (named.*file.count <= allocated || !check.Wants(Rule::kUnallocatedRegister, at)) continue;
          first = {.rule = Rule::kUnallocatedRegister, .instruction = at, .registers = operand.registers};
          break;
        }
      }
    }
    if (first) break;
  }
  return first;
}

}  // namespace

void CheckRegisterCount(const Check& check, const Inventory& inventory, Findings& findings) {
  const Program& program = check.program;
  const Descriptor& descriptor = *check.function.descriptor;
  const std::vector<const Function*> code = FunctionsRunBy(program, check.function);
  RegisterCounts named = inventory.named;
  for (const Function* callee : std::span(code).subspan(1)) named.Add(program, *callee);
  const RegisterCounts allocated = AllocatedRegisters(program, descriptor, code, named);
  for (const CountedFile& file : kCountedFiles) {
    const int given = allocated.*file.count;
    std::optional<Finding> finding = named.*file.count > given ? FirstExcess(check, code, file, given) : std::nullopt;
    if (!finding) continue;
    const bool is_beside_vcc = file.count == &RegisterCounts::sgprs && named.has_vcc;
    const bool is_own = check.function.Contains(finding->instruction);
    finding->message = fmt::format(
        "{} lies beyond the {} {} that {} is given{}; the code needs {}, so set {}", RegisterName(finding->registers),
        given, file.name, is_own ? "the kernel" : "its caller " + Demangled(check.function.name),
        is_beside_vcc ? " besides VCC" : "", named.*file.count, DirectivesFor(program.target, descriptor, file, named));
    if (file.count == &RegisterCounts::vgprs && OnlyCrossesSplit(program.target, named, allocated))
      finding->evidence = Evidence::kDisputed;
    findings.push_back(*std::move(finding));
  }
}

}  // namespace wavecnt::inline verifier
