// Reads what `llvm-objdump -d` prints.
//
// The mnemonics are the code, since a user may have edited them. The addresses in the comments place it, so that
// branches still lead where they did once lines have been deleted or added.
#pragma once

#include <string_view>

#include "kernel/text/text_reader.h"

namespace wavecnt {

// By its first lines.
bool IsListing(std::string_view text);

// As ReadText. With `settings.trusts_words`, a line that does not assemble is decoded from the words in its comment.
void ReadListing(const TextSettings& settings, Program& program);

}  // namespace wavecnt
