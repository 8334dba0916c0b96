// Reads from LLVM's operands and modifiers how an instruction makes its values.
#pragma once

#include <llvm/MC/MCInst.h>

#include <string>
#include <string_view>

#include "kernel/mc/opcode_table.h"
#include "kernel/mc/operands.h"

namespace wavecnt::inline kernel {

// In these two, `name` is LLVM's whole name for an opcode.
std::string PlainName(std::string_view name);  // Its base name, once.
Recipe FormulasOf(std::string_view name);

// `op` has all else that it will have. Whatever is not understood leaves the recipe with no formula.
Recipe RecipeOf(const llvm::MCInst& inst, const OpcodeInfo& facts, const OperandIndices& places, const Target& target,
                const Operation& op);

}  // namespace wavecnt::inline kernel
