// Evaluates LLVM's expressions against our own layout of the labels.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCExpr.h>

#include "kernel/mc/assembler.h"

namespace wavecnt::inline kernel {

using LabelAddresses = absl::flat_hash_map<const llvm::MCSymbol*, uint64_t>;

Resolved ResolveExpression(const llvm::MCExpr& expression, uint64_t place, const LabelAddresses& labels,
                           llvm::MCContext& context);

}  // namespace wavecnt::inline kernel
