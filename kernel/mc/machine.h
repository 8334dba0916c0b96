// LLVM's description of one AMD GPU.
#pragma once

#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>

#include <memory>
#include <string_view>

#include "models/target.h"

namespace wavecnt::inline kernel {

// The tables that all GPUs share. They never change, so every thread may read them.
struct LlvmTables {
  static const LlvmTables& Get();

  llvm::Triple triple{"amdgcn-amd-amdhsa"};
  llvm::MCTargetOptions options;
  const llvm::Target* target = nullptr;
  std::unique_ptr<llvm::MCRegisterInfo> registers;
  std::unique_ptr<llvm::MCInstrInfo> instructions;
  std::unique_ptr<llvm::MCAsmInfo> syntax;
};

// `features` is as for --mattr. Throws StatementError on one that LLVM does not know.
std::unique_ptr<llvm::MCSubtargetInfo> MakeSubtarget(const Target& target, std::string_view features);

}  // namespace wavecnt::inline kernel
