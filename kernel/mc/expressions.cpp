#include "kernel/mc/expressions.h"

#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCSymbol.h>
#include <llvm/Support/Casting.h>

namespace wavecnt {
namespace {

class Evaluator {
 public:
  Evaluator(const LabelAddresses& labels, llvm::MCContext& context) : labels_(labels), context_(context) {}

  Resolved Run(const llvm::MCExpr& expression, uint64_t place) {
    result_.value = Value(expression, 0);
    // A literal that holds a label is relative to its own address, unless it is a difference or says otherwise.
    result_.pc_relative = place != 0 && result_.names_label && !subtracts_ && !specifier_.starts_with("abs");
    if (specifier_.starts_with("got")) result_.value = std::nullopt;
    if (result_.value) {
      if (result_.pc_relative) *result_.value -= static_cast<int64_t>(place);
      if (specifier_.ends_with("@hi")) *result_.value >>= 32;
    }
    return result_;
  }

 private:
  // Symbols may be defined in terms of each other, in a cycle or in a tree that doubles at each level.
  static constexpr int kMaxDepth = 200;
  static constexpr int kMaxSteps = 10'000;

  std::optional<int64_t> Value(const llvm::MCExpr& expression, int depth) {
    if (depth > kMaxDepth || ++steps_ > kMaxSteps) return std::nullopt;
    if (const auto* reference = llvm::dyn_cast<llvm::MCSymbolRefExpr>(&expression)) return Symbol(*reference, depth);
    if (const auto* unary = llvm::dyn_cast<llvm::MCUnaryExpr>(&expression)) {
      const std::optional<int64_t> operand = Value(*unary->getSubExpr(), depth + 1);
      if (!operand) return std::nullopt;
      return Fold(*llvm::MCUnaryExpr::create(unary->getOpcode(), Constant(*operand), context_));
    }
    if (const auto* binary = llvm::dyn_cast<llvm::MCBinaryExpr>(&expression)) {
      const std::optional<int64_t> left = Value(*binary->getLHS(), depth + 1);
      const std::optional<int64_t> right = Value(*binary->getRHS(), depth + 1);
      subtracts_ = subtracts_ || (binary->getOpcode() == llvm::MCBinaryExpr::Sub && specifier_.empty());
      if (!left || !right) return std::nullopt;
      return Fold(*llvm::MCBinaryExpr::create(binary->getOpcode(), Constant(*left), Constant(*right), context_));
    }
    return Fold(expression);
  }

  std::optional<int64_t> Symbol(const llvm::MCSymbolRefExpr& reference, int depth) {
    if (reference.getSpecifier() != 0) specifier_ = context_.getAsmInfo()->getSpecifierName(reference.getSpecifier());
    const llvm::MCSymbol& symbol = reference.getSymbol();
    if (symbol.isVariable()) return Value(*symbol.getVariableValue(), depth + 1);
    result_.names_label = true;
    const auto found = labels_.find(&symbol);
    if (found != labels_.end()) return static_cast<int64_t>(found->second);
    result_.undefined = symbol.getName().empty() ? "a numbered label" : std::string_view(symbol.getName());
    return std::nullopt;
  }

  const llvm::MCExpr* Constant(int64_t value) { return llvm::MCConstantExpr::create(value, context_); }

  static std::optional<int64_t> Fold(const llvm::MCExpr& expression) {
    int64_t value = 0;
    return expression.evaluateAsAbsolute(value) ? std::optional(value) : std::nullopt;
  }

  const LabelAddresses& labels_;
  llvm::MCContext& context_;
  Resolved result_;
  llvm::StringRef specifier_;
  int steps_ = 0;
  bool subtracts_ = false;
};

}  // namespace

Resolved ResolveExpression(const llvm::MCExpr& expression, uint64_t place, const LabelAddresses& labels,
                           llvm::MCContext& context) {
  return Evaluator(labels, context).Run(expression, place);
}

}  // namespace wavecnt
