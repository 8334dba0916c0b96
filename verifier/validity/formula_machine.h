// Runs the formula of one ALU instruction, for one lane, on words whose meaning a subclass gives.
#pragma once

#include "kernel/program.h"
#include "models/word.h"

namespace wavecnt::inline verifier {

class FormulaMachine : public Algebra {
 public:
  static bool CanRun(const Operation& op);

 protected:
  ~FormulaMachine() = default;

  // Calls Write for each result that a formula gives. The two halves of a VOPD each read, and then write.
  void Run(const Instruction& instruction);

  virtual Word Read(int reg) = 0;
  virtual void Write(int reg, Word value, bool is_copy) = 0;
  virtual Word Unknown() = 0;
  virtual Word Lane() = 0;
  // This lane's bit of a mask, and a mask with that bit.
  virtual Word FlagOf(Wide mask) = 0;
  virtual Wide MaskOf(Word flag) = 0;

 private:
  Wide WholeSource(const Instruction& instruction, const Ingredient& source);
  Wide SourceOf(const Instruction& instruction, const Ingredient& source);
  std::pair<Wide, Word> Calculate(const Instruction& instruction, const Calculation& how);
  void RunPair(const Instruction& instruction);
  Word PlacedResult(const Operation& op, Word value);
  void WriteAll(RegisterRange registers, Wide value, bool is_copy);
};

}  // namespace wavecnt::inline verifier
