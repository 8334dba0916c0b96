// Reads what a disassembler prints: llvm-objdump's, a graphics driver's, RGA's or a debugger's.
//
// The mnemonics are the code, since a user may have edited them. The addresses beside them place it, so that branches
// still lead where they did once lines have been deleted or added. With no addresses, labels do that.
#pragma once

#include <string_view>

#include "kernel/text/listed_lines.h"
#include "kernel/text/text_reader.h"

namespace wavecnt::inline kernel {

// Whether it is one, and no assembly text.
bool IsListing(std::string_view text);

// As ReadText. With `settings.trusts_words`, a line that does not assemble is decoded from the words in its comment.
void ReadListing(ListingForm form, const TextSettings& settings, Program& program);

}  // namespace wavecnt::inline kernel
