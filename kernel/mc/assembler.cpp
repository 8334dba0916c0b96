#include "kernel/mc/assembler.h"

#include <fmt/core.h>
#include <llvm/MC/MCCodeEmitter.h>
#include <llvm/MC/MCObjectFileInfo.h>
#include <llvm/MC/MCParser/MCAsmParser.h>
#include <llvm/MC/MCParser/MCTargetAsmParser.h>
#include <llvm/MC/MCSymbol.h>
#include <llvm/Support/SourceMgr.h>

#include <algorithm>
#include <utility>

#include "kernel/input_error.h"
#include "kernel/mc/classifier.h"
#include "kernel/mc/machine.h"
#include "kernel/mc/private_layout.h"
#include "kernel/mc/streamer.h"
#include "support/scan.h"

namespace wavecnt::inline kernel {
namespace {

constexpr const char* kInvalid = "invalid statement";

// After a bad operand LLVM skips to the end of the line, for ever if that operand has taken the last one.
constexpr std::string_view kEnding = "\n\n\n\n";

// ... as a quote or a comment that is left open would, however many there were.
void CheckClosed(std::string_view text) {
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] > '/') continue;
    const std::string_view rest = text.substr(at);
    size_t close = 0;
    if (rest.starts_with("/*")) close = rest.find("*/", 2);
    if (text[at] == '\'') close = rest.find('\'', rest.starts_with("'\\") ? 3 : 2);
    if (text[at] == '"') {
      for (close = 1; close < rest.size() && rest[close] != '"';) close += rest[close] == '\\' ? 2 : 1;
    }
    if (close >= rest.size()) throw SyntaxError("a quote or a comment is never closed");
    at += close;
  }
}

// LLVM parses and evaluates expressions by recursion, so a long enough one would overflow the stack.
void CheckComplexity(std::string_view text) {
  constexpr size_t kMostOperators = 2000;
  if (text.size() <= kMostOperators || text.find('"') != std::string_view::npos) return;
  size_t operators = 0;
  for (const char c : text) {
    operators = c == ',' ? operators / 2 : operators + (IsNameCharacter(c) || IsSpace(c) ? 0 : 1);
    if (operators > kMostOperators) throw SyntaxError("an expression has more than 2000 operators");
  }
}

// LLVM keeps numbered labels in a hash table, to which the two largest 32-bit keys mean something else.
void CheckNumberedLabels(std::string_view text) {
  constexpr size_t kFewestCharacters = 10;
  for (const char* start = text.data(); text.size() >= kFewestCharacters;) {
    llvm::StringRef rest = text;
    uint64_t number = 0;
    if (IsDigit(text.front()) && !rest.consumeInteger(0, number) && static_cast<uint32_t>(number) >= UINT32_MAX - 1) {
      const std::string_view after = TrimLeft(rest);
      const std::string_view direction = LeadingName(after);
      if ((text.data() == start && after.starts_with(':')) || direction == "f" || direction == "b")
        throw SyntaxError("the number of this label is too large");
    }
    text.remove_prefix(std::max<size_t>(1, LeadingName(text).size()));
  }
}

}  // namespace

class Assembler::State {
 public:
  State(const Target& target, std::string_view features, SectionSink& sink)
      : subtarget_(MakeSubtarget(target, features)),
        streamer_(context_, sink),
        classifier_(target),
        dual_shares_vgprs_(target.Has(Capability::kDualSharesVgprs)) {
    sources_.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(""), llvm::SMLoc());
    sources_.setDiagHandler([](const llvm::SMDiagnostic& d, void* self) { static_cast<State*>(self)->Record(d); },
                            this);
    context_.setDiagnosticHandler([this](const llvm::SMDiagnostic& d, auto&&...) { Record(d); });
    object_file_.reset(tables_.target->createMCObjectFileInfo(context_, true));
    context_.setObjectFileInfo(object_file_.get());
    tables_.target->createNullTargetStreamer(streamer_);
    emitter_.reset(tables_.target->createMCCodeEmitter(*tables_.instructions, context_));
    parser_.reset(llvm::createMCAsmParser(sources_, context_, streamer_, *tables_.syntax));
    target_parser_.reset(
        tables_.target->createMCAsmParser(*subtarget_, *parser_, *tables_.instructions, tables_.options));
    parser_->setTargetParser(*target_parser_);
    streamer_.initSections(false, *subtarget_);
  }

  std::optional<Assembled> Run(std::string_view statement) {
    RunParser(statement);
    if (dual_shares_vgprs_ && error_.ends_with("must use different VGPR banks")) RunWithSharedVgprs(statement);
    std::optional<llvm::MCInst> inst = streamer_.TakeInstruction();
    Check(false);
    if (!inst) return std::nullopt;

    Assembled assembled;
    for (unsigned index = 0; index < inst->getNumOperands(); ++index) {
      llvm::MCOperand& operand = inst->getOperand(index);
      if (!operand.isExpr()) continue;
      assembled.symbolic = operand.getExpr();
      assembled.symbolic_source = FieldAt(inst->getOpcode(), index) == Field::kSrc1 ? 1 : 0;
    }
    encoding_.clear();
    fixups_.clear();
    emitter_->encodeInstruction(*inst, encoding_, fixups_, *subtarget_);
    Check(false);
    assembled.op = classifier_.Classify(*inst, static_cast<int>(encoding_.size()));
    return assembled;
  }

  std::string Encode(std::string_view instruction) {
    return Run(instruction) && fixups_.empty() ? std::string(encoding_) : "";
  }

  std::string_view section_name() const { return streamer_.getCurrentSectionOnly()->getName(); }

  Deferred Parse(std::string_view text) {
    Load(text);
    parser_->Lex();
    const llvm::MCExpr* expression = nullptr;
    llvm::SMLoc end;
    const bool failed = parser_->parseExpression(expression, end) || parser_->parseEOL();
    while (failed && !parser_->getTok().is(llvm::AsmToken::Eof)) parser_->getLexer().Lex();
    Check(failed);
    return expression;
  }

  Resolved Resolve(Deferred expression, uint64_t place) {
    return ResolveExpression(*expression, place, streamer_.labels(), context_);
  }

  std::optional<Resolved> ResolveSymbol(std::string_view name) {
    const llvm::MCSymbol* symbol = Find(name);
    if (symbol == nullptr || !symbol->isVariable()) return std::nullopt;
    return Resolve(symbol->getVariableValue(), 0);
  }

  const llvm::MCSymbol* Find(std::string_view name) const { return context_.lookupSymbol(name); }

  void CountRegisters(const Operation& op) {
    for (const Operand& operand : op.operands) {
      const RegisterRange registers = operand.registers;
      if (registers.first < kSgprCount) Raise(next_free_sgpr_, registers.end());
      if (registers.IsVector() && registers.first < kAgpr0) Raise(next_free_vgpr_, registers.end() - kVgpr0);
    }
  }

 private:
  void RunParser(std::string_view statement) {
    Load(statement);
    // Once the context has had an error, the parser says of every statement that it failed.
    const bool had_error = context_.hadError();
    const bool failed = parser_->Run(/*NoInitialTextSection=*/true, /*NoFinalize=*/true);
    parser_->printPendingErrors();
    if (failed && !had_error && error_.empty()) error_ = kInvalid;
  }

  // LLVM 22 lets both halves of a VOPD read one VGPR only on gfx1250, and gfx12 allows it too (pull request 196198).
  // The parser asks the subtarget as it validates, but chooses the opcode by the features that it started with.
  void RunWithSharedVgprs(std::string_view statement) {
    const llvm::FeatureBitset own = subtarget_->getFeatureBits();
    subtarget_->ApplyFeatureFlag("+gfx1250-insts");
    std::string first_error = std::exchange(error_, {});
    RunParser(statement);
    subtarget_->setFeatureBits(own);
    if (!error_.empty()) error_ = std::move(first_error);
  }

  void Raise(llvm::MCSymbol* count, int64_t least) {
    int64_t value = 0;
    if (count->isVariable() && count->getVariableValue()->evaluateAsAbsolute(value) && value < least) {
      count->setVariableValue(llvm::MCConstantExpr::create(least, context_));
    }
  }

  // The statement must lie in a buffer that the source manager knows, or a diagnostic could not be placed.
  void Load(std::string_view text) {
    CheckComplexity(text);
    CheckClosed(text);
    CheckNumberedLabels(text);
    if (text.size() + kEnding.size() >= scratch_.size()) {
      auto buffer = llvm::WritableMemoryBuffer::getNewMemBuffer(2 * text.size() + 1024);
      scratch_ = buffer->getBuffer();
      sources_.AddNewSourceBuffer(std::move(buffer), llvm::SMLoc());
    }
    *std::ranges::copy(kEnding, std::ranges::copy(text, scratch_.begin()).out).out = '\0';
    parser_->getLexer().setBuffer({scratch_.data(), text.size() + kEnding.size()});
  }

  void Record(const llvm::SMDiagnostic& diagnostic) {
    if (diagnostic.getKind() == llvm::SourceMgr::DK_Error && error_.empty()) error_ = diagnostic.getMessage();
  }

  void Check(bool failed) {
    parser_->printPendingErrors();
    if (failed || !error_.empty()) throw SyntaxError(error_.empty() ? kInvalid : std::exchange(error_, {}));
  }

  const LlvmTables& tables_ = LlvmTables::Get();
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget_;
  llvm::SourceMgr sources_;
  llvm::MCContext context_{tables_.triple, tables_.syntax.get(), tables_.registers.get(), subtarget_.get(),
                           &sources_,      &tables_.options};
  std::unique_ptr<llvm::MCObjectFileInfo> object_file_;
  Streamer streamer_;
  std::unique_ptr<llvm::MCCodeEmitter> emitter_;
  std::unique_ptr<llvm::MCAsmParser> parser_;
  std::unique_ptr<llvm::MCTargetAsmParser> target_parser_;
  Classifier classifier_;
  bool dual_shares_vgprs_;
  llvm::MCSymbol* next_free_vgpr_ = context_.getOrCreateSymbol(".amdgcn.next_free_vgpr");
  llvm::MCSymbol* next_free_sgpr_ = context_.getOrCreateSymbol(".amdgcn.next_free_sgpr");
  llvm::MutableArrayRef<char> scratch_;
  llvm::SmallString<32> encoding_;
  llvm::SmallVector<llvm::MCFixup, 2> fixups_;
  std::string error_;
};

Assembler::Assembler(const Target& target, std::string_view features, SectionSink& sink)
    : state_(std::make_unique<State>(target, features, sink)), sink_(sink) {}

Assembler::~Assembler() = default;

std::optional<Assembled> Assembler::Run(std::string_view statement) { return state_->Run(statement); }

std::string Assembler::Encode(std::string_view instruction) { return state_->Encode(instruction); }

std::string_view Assembler::section_name() const { return state_->section_name(); }

void Assembler::CountRegisters(const Operation& op) { state_->CountRegisters(op); }

Deferred Assembler::Defer(std::string_view expression) { return state_->Parse(expression); }

Resolved Assembler::Resolve(Deferred expression, uint64_t place) const { return state_->Resolve(expression, place); }

std::optional<Resolved> Assembler::ResolveVariable(std::string_view name) const { return state_->ResolveSymbol(name); }

int64_t Assembler::Evaluate(std::string_view expression) {
  const Resolved resolved = Resolve(Defer(expression), 0);
  if (resolved.value && resolved.names_label) sink_.PadBy(0, "");
  if (resolved.value) return *resolved.value;
  if (resolved.undefined.empty()) throw StatementError("expected an absolute expression");
  throw StatementError(fmt::format("'{}' has no value here; --defsym can give it one", resolved.undefined));
}

bool Assembler::IsDefined(std::string_view name) {
  const llvm::MCSymbol* symbol = state_->Find(name);
  return symbol != nullptr && !symbol->isUndefined();
}

bool Assembler::IsVariable(std::string_view name) const {
  const llvm::MCSymbol* symbol = state_->Find(name);
  return symbol != nullptr && symbol->isVariable();
}

bool Assembler::UsesVariable(std::string_view statement) const {
  return AnyName(statement.substr(LeadingName(statement).size()),
                 [&](std::string_view name) { return IsVariable(name); });
}

}  // namespace wavecnt::inline kernel
