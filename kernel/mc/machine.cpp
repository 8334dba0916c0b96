#include "kernel/mc/machine.h"

#include <fmt/core.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/TargetSelect.h>

#include <algorithm>

#include "kernel/input_error.h"
#include "support/scan.h"

namespace wavecnt::inline kernel {
namespace {

// A last resort, for where LLVM would end the process: it allows this handler no return. Errors that input is known to
// cause are reported through its context instead.
void ThrowFatalError(void* /*user_data*/, const char* reason, bool /*crash_diagnostics*/) {
  throw StatementError(reason);
}

LlvmTables MakeTables() {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUAsmParser();
  LLVMInitializeAMDGPUDisassembler();
  llvm::install_fatal_error_handler(ThrowFatalError);
  LlvmTables tables;
  std::string error;
  tables.target = llvm::TargetRegistry::lookupTarget(tables.triple, error);
  tables.registers.reset(tables.target->createMCRegInfo(tables.triple));
  tables.instructions.reset(tables.target->createMCInstrInfo());
  tables.syntax.reset(tables.target->createMCAsmInfo(*tables.registers, tables.triple, tables.options));
  return tables;
}

}  // namespace

const LlvmTables& LlvmTables::Get() {
  // Never freed, which would only slow the exit.
  static const LlvmTables* const kTables = new LlvmTables(MakeTables());
  return *kTables;
}

std::unique_ptr<llvm::MCSubtargetInfo> MakeSubtarget(const Target& target, std::string_view features) {
  const LlvmTables& tables = LlvmTables::Get();
  const char* wave_size = target.wave_size == 32 ? "+wavefrontsize32" : "+wavefrontsize64";
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget(
      tables.target->createMCSubtargetInfo(tables.triple, target.gpu->name, wave_size));
  while (!features.empty()) {
    const std::string feature = Lowercase(Trim(TakeUntil(features, ',')));
    if (feature.empty()) continue;
    const bool has_sign = feature[0] == '+' || feature[0] == '-';
    const std::string name = feature.substr(has_sign ? 1 : 0);
    if (std::ranges::none_of(subtarget->getAllProcessorFeatures(),
                             [&](const llvm::SubtargetFeatureKV& known) { return name == known.Key; })) {
      throw StatementError(fmt::format("--mattr names an unknown feature, '{}'", name));
    }
    if (!name.starts_with("wavefrontsize")) subtarget->ApplyFeatureFlag(has_sign ? feature : "+" + feature);
  }
  return subtarget;
}

}  // namespace wavecnt::inline kernel
