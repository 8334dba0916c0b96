// LLVM's assembler, fed one plain statement at a time.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "kernel/input_error.h"
#include "kernel/link_data.h"
#include "kernel/text/macro.h"
#include "models/operation.h"
#include "models/target.h"

namespace llvm {
class MCExpr;
}

namespace wavecnt::inline kernel {

// An expression whose value may depend on labels and symbols that come later. It lives as long as its Assembler.
using Deferred = const llvm::MCExpr*;

// Receives what directives put into sections. It may throw StatementError.
class SectionSink {
 public:
  virtual ~SectionSink() = default;
  // Two sections may have one name, so `section` is its identity.
  virtual void SwitchSection(const void* section, uint32_t subsection, bool executable) = 0;
  virtual uint64_t AddLabel(std::string_view name) = 0;  // Returns its address.
  virtual void MarkSymbol(std::string_view name, bool is_function) = 0;
  virtual void AddData(std::string_view bytes, uint64_t repeat) = 0;
  virtual void AddUnknownData(uint64_t size) = 0;
  // An empty `fill` stands for nops. Nothing is done if it would take more than `most` bytes, unless that is 0.
  virtual void Align(uint64_t alignment, std::string_view fill, uint64_t most) = 0;
  virtual void MoveTo(uint32_t offset, char fill) = 0;
  // Fill whose size was worked out from labels, as in `.skip 256 - (. - k)`. A size of 0 says only that the code so far
  // has been measured.
  virtual void PadBy(uint64_t size, std::string_view pattern) = 0;
};

struct Assembled {
  Operation op;
  Deferred symbolic = nullptr;  // A branch target or a literal that is not yet a number.
  int symbolic_source = 0;      // Which source that literal is.
};

struct Resolved {
  std::optional<int64_t> value;
  bool pc_relative = false;
  bool names_label = false;
  bool relocates_number = false;  // As `X@abs32@lo` does, if X is no address. LLVM's object writer crashes on that.
  std::optional<SymbolOffset> offset;  // A label with a number added, if it has one.
  std::string_view undefined;          // A symbol that kept it from having a value.
};

// The statement is refused, and the next can still be read.
class SyntaxError : public StatementError {
 public:
  using StatementError::StatementError;
};

// Every call may throw StatementError. Unless that is a SyntaxError, the assembler is then of no further use.
class Assembler : public Symbols {
 public:
  Assembler(const Target& target, std::string_view features, SectionSink& sink);
  ~Assembler() override;

  // A label, directive, assignment or instruction. Only the last gives a result.
  std::optional<Assembled> Run(std::string_view statement);
  // The bytes of an instruction; empty if they depend on a label.
  std::string Encode(std::string_view instruction);
  std::string_view section_name() const;

  int64_t Evaluate(std::string_view expression) override;
  bool IsDefined(std::string_view name) override;
  Deferred Defer(std::string_view expression);

  // `place` is the address of the literal that holds the value, or 0 if it is not for a literal.
  Resolved Resolve(Deferred expression, uint64_t place) const;

  // Nothing unless the symbol was given its value by .set or the like.
  std::optional<Resolved> ResolveVariable(std::string_view name) const;
  // For an instruction that was not run: raises .amdgcn.next_free_vgpr and its twin as running it would have.
  void CountRegisters(const Operation& op);

  bool IsVariable(std::string_view name) const;
  // Whether the statement would mean something else if a symbol in it were set again.
  bool UsesVariable(std::string_view statement) const;

 private:
  class State;
  std::unique_ptr<State> state_;
  SectionSink& sink_;
};

}  // namespace wavecnt::inline kernel
