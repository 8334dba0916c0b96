#include "kernel/mc/expressions.h"

#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCSymbol.h>
#include <llvm/Support/Casting.h>

namespace wavecnt::inline kernel {
namespace {

// LLVM takes a literal for a distance from itself if it names any symbol outside a difference, even one that is later
// set to a number.
bool IsTakenForDistance(const llvm::MCExpr& expression) {
  if (const auto* unary = llvm::dyn_cast<llvm::MCUnaryExpr>(&expression))
    return IsTakenForDistance(*unary->getSubExpr());
  const auto* binary = llvm::dyn_cast<llvm::MCBinaryExpr>(&expression);
  if (binary == nullptr) return llvm::isa<llvm::MCSymbolRefExpr>(expression);
  return binary->getOpcode() != llvm::MCBinaryExpr::Sub &&
         (IsTakenForDistance(*binary->getLHS()) || IsTakenForDistance(*binary->getRHS()));
}

class Evaluator {
 public:
  Evaluator(const LabelAddresses& labels, llvm::MCContext& context) : labels_(labels), context_(context) {}

  Resolved Run(const llvm::MCExpr& expression, uint64_t place) {
    is_literal_ = place != 0;
    result_.value = Value(expression, 0);
    // A literal that holds a label is relative to its own address, unless it is a difference or says otherwise.
    result_.pc_relative = place != 0 && result_.names_label && !subtracts_ && !specifier_.starts_with("abs");
    if (!result_.undefined.empty() && !result_.pc_relative) result_.value = std::nullopt;
    result_.relocates_number = is_literal_ && !result_.names_label && !specifier_.empty();
    if (is_literal_ && !result_.names_label && IsTakenForDistance(expression)) result_.value = std::nullopt;
    if (result_.pc_relative) result_.offset = std::nullopt;  // Its addend counts from an s_getpc.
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
      NoteOffset(binary->getOpcode(), static_cast<uint64_t>(*left), static_cast<uint64_t>(*right));
      return Fold(*llvm::MCBinaryExpr::create(binary->getOpcode(), Constant(*left), Constant(*right), context_));
    }
    return Fold(expression);
  }

  std::optional<int64_t> Symbol(const llvm::MCSymbolRefExpr& reference, int depth) {
    if (reference.getSpecifier() != 0) specifier_ = context_.getAsmInfo()->getSpecifierName(reference.getSpecifier());
    const llvm::MCSymbol& symbol = reference.getSymbol();
    if (specifier_.starts_with("got")) return External();
    if (symbol.isVariable()) return Value(*symbol.getVariableValue(), depth + 1);
    result_.names_label = true;
    const auto found = labels_.find(&symbol);
    if (found != labels_.end()) return static_cast<int64_t>(found->second);
    result_.undefined = symbol.getName().empty() ? "a numbered label" : std::string_view(symbol.getName());
    return External();
  }

  std::optional<int64_t> External() {
    result_.names_label = true;
    return is_literal_ && !specifier_.empty() ? std::optional<int64_t>(kExternalAddress) : std::nullopt;
  }

  // An address has its section in its upper half, and a distance has none.
  void NoteOffset(llvm::MCBinaryExpr::Opcode opcode, uint64_t left, uint64_t right) {
    const auto is_address = [](uint64_t value) { return SectionOf(value) != 0 && value < kExternalAddress; };
    if (opcode == llvm::MCBinaryExpr::Add && is_address(right)) std::swap(left, right);
    if (!result_.names_label || !is_address(left) || is_address(right) || right == 0) return;
    if (opcode != llvm::MCBinaryExpr::Add && opcode != llvm::MCBinaryExpr::Sub) return;
    const uint64_t label = result_.offset && result_.offset->address == left ? result_.offset->label : left;
    result_.offset = {label, opcode == llvm::MCBinaryExpr::Add ? left + right : left - right};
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
  bool is_literal_ = false;
};

}  // namespace

Resolved ResolveExpression(const llvm::MCExpr& expression, uint64_t place, const LabelAddresses& labels,
                           llvm::MCContext& context) {
  return Evaluator(labels, context).Run(expression, place);
}

}  // namespace wavecnt::inline kernel
