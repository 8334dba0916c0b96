// One pass over assembly text, for a target that has already been chosen.
#pragma once

#include <string>

#include "kernel/program.h"
#include "kernel/read.h"

namespace wavecnt::inline kernel {

// Thrown when the text names a target other than the one that it is being read for.
struct TargetFound : std::exception {
  TargetFound(std::string declared, uint32_t at) : id(std::move(declared)), line(at) {}
  std::string id;
  uint32_t line;
};

// Thrown for statements that do not assemble, since they might under other features.
struct InstructionError : InputError {
  InstructionError(const InputError& error, uint64_t read, size_t errors = 1)
      : InputError(error), statements_read(read), count(errors) {}
  uint64_t statements_read;  // Before the first.
  size_t count;
};

struct TextSettings {
  std::string features;
  std::string declared_target;  // What the text is expected to declare.
  bool has_target = true;       // If not, the first instruction is an error.
  bool trusts_words = false;
  std::optional<std::string_view> preprocessed = {};  // The C preprocessor's output, to read in place of the file.
  bool stops_at_first_error = true;
};

// Fills in the instructions, labels, annotations and descriptors of a program that has its target and its main file.
// Throws InputError or TargetFound.
void ReadText(const ReadOptions& options, const TextSettings& settings, Program& program);

}  // namespace wavecnt::inline kernel
