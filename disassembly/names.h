// The symbols of an object, and the labels that stand for its other addresses.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "kernel/binary/object_image.h"

namespace wavecnt::inline disassembly {

class Names {
 public:
  // What is to be written at one place.
  struct Marks {
    std::vector<const ImageSymbol*> symbols;
    std::vector<const ImageSymbol*> ending;  // The functions that end here.
    std::string label;
  };

  // Gives local symbols of one name a number each. Throws StatementError for a name that cannot be written.
  explicit Names(ObjectImage& image);

  // One that the linker cannot bind to anything else.
  std::string LabelAt(ImageOffset place);
  // As an operand, or as data.
  std::string Spell(const ImageReference& reference);

  const std::map<ImageOffset, Marks>& marks() const { return marks_; }
  // The lines that define what is marked at a place. A descriptor's own symbol is left to its directive.
  std::string Definitions(ImageOffset place, const ImageSymbol* except = nullptr) const;
  std::string Declarations() const;  // Of the symbols that other objects define.

 private:
  const ObjectImage& image_;
  std::map<ImageOffset, Marks> marks_;
};

// In quotes, if it needs them.
std::string SpellName(const std::string& name);
// "+4", "-4" or nothing.
std::string SpellAddend(int64_t addend);

}  // namespace wavecnt::inline disassembly
