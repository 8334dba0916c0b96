#include "disassembly/names.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "kernel/input_error.h"
#include "support/printable.h"
#include "support/scan.h"

namespace wavecnt::inline disassembly {
namespace {

// A name such as v0 or exec would be read as a register.
bool CanBeOperand(const ImageSymbol& symbol) {
  return symbol.binding.empty() && symbol.type != "@object" && symbol.name == LeadingName(symbol.name) &&
         (symbol.name.starts_with("label") || symbol.name.find_first_of("._ABCDEFGHIJKLMNOPQRSTUVWXYZ") == 0);
}

std::string Attributes(const ImageSymbol& symbol) {
  std::string text;
  for (const std::string_view directive : {symbol.binding, symbol.visibility}) {
    if (!directive.empty()) text += fmt::format("{} {}\n", directive, SpellName(symbol.name));
  }
  return symbol.type.empty() ? text : text + fmt::format(".type {},{}\n", SpellName(symbol.name), symbol.type);
}

}  // namespace

std::string SpellName(const std::string& name) {
  if (name.find_first_of("\"\\") != std::string::npos || name != Printable(name) || name == "." ||
      std::ranges::any_of(name, [](char c) { return c >= 0 && c < ' '; }))
    throw StatementError(fmt::format("has a name that assembly cannot spell: {}", name));
  return name == LeadingName(name) && !name.empty() && !IsDigit(name.front()) ? name : '"' + name + '"';
}

std::string SpellAddend(int64_t addend) { return addend == 0 ? "" : fmt::format("{:+}", addend); }

Names::Names(ObjectImage& image) : image_(image) {
  std::set<std::string> taken;
  for (const ImageSymbol& symbol : image.symbols) {
    if (!symbol.binding.empty() && !taken.insert(symbol.name).second)
      throw StatementError(fmt::format("is damaged: it defines {} twice", symbol.name));
  }
  size_t renamed = 0;
  for (ImageSymbol& symbol : image.symbols) {
    // The labels that are made here start with .L, and the assembler has names of its own.
    if (symbol.name.starts_with(".L") || symbol.name.starts_with(".amdgcn.")) symbol.name.insert(0, "_");
    while (symbol.binding.empty() && !taken.insert(symbol.name).second) symbol.name += fmt::format(".{}", ++renamed);
    if (!symbol.place) continue;
    marks_[*symbol.place].symbols.push_back(&symbol);
    const uint64_t room = image.sections[symbol.place->section].size - symbol.place->offset;
    if (symbol.type == "@function" && symbol.size > 0)
      marks_[{symbol.place->section, symbol.place->offset + std::min(symbol.size, room)}].ending.push_back(&symbol);
  }
}

std::string Names::LabelAt(ImageOffset place) {
  Marks& marks = marks_[place];
  const auto own = std::ranges::find_if(marks.symbols, [](const ImageSymbol* symbol) { return CanBeOperand(*symbol); });
  if (own != marks.symbols.end()) return (*own)->name;
  return marks.label = image_.is_linked ? fmt::format(".L{:x}", image_.sections[place.section].address + place.offset) +
                                              (place.offset == image_.sections[place.section].size ? "_end" : "")
                                        : fmt::format(".L{}_{:x}", place.section, place.offset);
}

std::string Names::Spell(const ImageReference& reference) {
  return (reference.symbol.empty() ? LabelAt(reference.place) : SpellName(reference.symbol)) +
         std::string(reference.modifier) + SpellAddend(reference.addend);
}

std::string Names::Definitions(ImageOffset place, const ImageSymbol* except) const {
  const auto found = marks_.find(place);
  if (found == marks_.end()) return "";
  std::string text;
  for (const ImageSymbol* symbol : found->second.symbols) {
    if (symbol == except) continue;
    text += Attributes(*symbol);
    if (symbol->type != "@function" && symbol->size > 0)
      text += fmt::format(".size {}, {}\n", SpellName(symbol->name), symbol->size);
    text += SpellName(symbol->name) + ":\n";
  }
  return found->second.label.empty() ? text : text + found->second.label + ":\n";
}

std::string Names::Declarations() const {
  std::string text;
  for (const ImageSymbol& symbol : image_.symbols) text += symbol.place ? "" : Attributes(symbol);
  return text;
}

}  // namespace wavecnt::inline disassembly
