#include "kernel/code_image.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "kernel/binary/machine_code.h"
#include "kernel/binary/object_loader.h"
#include "kernel/mc/machine.h"
#include "kernel/mc/object_assembler.h"
#include "kernel/text/plain_text.h"
#include "support/little_endian.h"
#include "support/scan.h"

namespace wavecnt::inline kernel {
namespace {

// From this address of the Program up to the next anchor's, the image has the same layout.
struct ImageAnchor {
  uint64_t address = 0;
  uint64_t offset = 0;
};

std::string AssemblePlainText(const Program& program) {
  const std::string& text = program.link->plain_text;
  const uint64_t room_for_symbols = 2 * text.size() + (1 << 20);
  AssembledObject object =
      AssembleObject(*MakeSubtarget(program.target, program.link->features), text, kMostImageBytes + room_for_symbols);
  if (object.is_too_large) throw StatementError(kImageIsTooLarge);
  if (object.errors.empty()) return std::move(object.bytes);
  throw program.sources->Error(LocateInPlainText(text, object.errors.front()), object.errors.front().message);
}

LoadedObject LoadText(const Program& program, uint64_t base, std::vector<ImageAnchor>& anchors) {
  if (program.sources->format == Sources::Format::kListing) {
    throw StatementError(
        "is a disassembly listing, which has no data and no kernel descriptor; "
        "run the code object itself, or its assembly source");
  }
  if (program.link->plain_text.empty()) throw StatementError("was not read for a run");
  const std::string object = AssemblePlainText(program);
  std::vector<PlacedSymbol> markers;
  LoadedObject loaded = LoadObject(object, base, kMarkerPrefix, &markers);
  for (const PlacedSymbol& marker : markers) {
    if (const std::optional<int64_t> address = ParseInteger(marker.name.substr(kMarkerPrefix.size())))
      anchors.push_back({static_cast<uint64_t>(*address), marker.offset});
  }
  std::ranges::sort(anchors, {}, &ImageAnchor::address);
  return loaded;
}

LoadedObject LoadBinary(const Program& program, uint64_t base, std::vector<ImageAnchor>& anchors) {
  LoadedObject loaded = LoadObject(program.link->machine_code->object(), base);
  for (const uint64_t offset : loaded.code_sections) anchors.push_back({SectionStart(anchors.size() + 1), offset});
  return loaded;
}

// Where gfx10.1's assembler has added a nop after a branch, a later alignment may need less fill than the Program has.
// The fill that is left over gets a nop at the end of the image.
std::vector<uint32_t> PlaceInstructions(const Program& program, const std::vector<ImageAnchor>& anchors,
                                        std::string& bytes) {
  constexpr uint32_t kNop = 0xbf800000;
  std::vector<uint32_t> offsets;
  offsets.reserve(program.instructions.size());
  auto next = anchors.begin();
  const size_t end = bytes.size();
  for (const Instruction& instruction : program.instructions) {
    while (next != anchors.end() && next->address <= instruction.address) ++next;
    if (next == anchors.begin()) throw StatementError("has code that the assembler did not place");
    const uint64_t offset = std::prev(next)->offset + (instruction.address - std::prev(next)->address);
    const bool is_followed = next != anchors.end() && SameSection(next->address, instruction.address);
    const bool is_left_over = offset >= end || (instruction.is_fill && is_followed && offset >= next->offset);
    if (is_left_over && bytes.size() == end) bytes += LittleEndian(kNop, sizeof(kNop));
    offsets.push_back(static_cast<uint32_t>(is_left_over ? end : offset));
  }
  return offsets;
}

}  // namespace

CodeImage::CodeImage(const Program& program, uint64_t base) : base_(base) {
  try {
    std::vector<ImageAnchor> anchors;
    LoadedObject loaded = program.is_binary() ? LoadBinary(program, base, anchors) : LoadText(program, base, anchors);
    bytes_ = std::move(loaded.bytes);
    first_writable_ = loaded.first_writable;
    missing_symbols_ = std::move(loaded.missing_symbols);
    const size_t end = bytes_.size();
    offsets_ = PlaceInstructions(program, anchors, bytes_);
    IndexWords(program, end);
  } catch (const StatementError& error) {
    throw InputError(program.path(), 0, error.what());
  }
}

// Padding leads to the instruction after it, as in a Program.
void CodeImage::IndexWords(const Program& program, size_t end) {
  if (offsets_.empty()) return;
  first_word_ = std::ranges::min(offsets_) / kWordBytes;
  instruction_of_word_.assign(std::ranges::max(offsets_) / kWordBytes - first_word_ + 1, kNowhere);
  const Instruction* before = nullptr;
  uint64_t padding = 0;
  for (uint32_t number = 0; number < offsets_.size(); ++number) {
    const Instruction& instruction = program.instructions[number];
    const uint64_t offset = offsets_[number];
    if (offset >= end) continue;
    const bool follows = before != nullptr && SameSection(before->address, instruction.address);
    const uint64_t first = follows ? std::min(padding, offset) : offset;
    for (uint64_t word = (first + kWordBytes - 1) / kWordBytes; word * kWordBytes <= offset; ++word)
      instruction_of_word_[word - first_word_] = number;
    before = &instruction;
    padding = offset + instruction.op->size;
  }
}

std::optional<std::string> CodeImage::MissingSymbolAt(uint64_t address) const {
  const uint64_t index = (address - base_ - kMostImageBytes) / kMissingSymbolBytes;
  return index < missing_symbols_.size() ? std::optional(missing_symbols_[index]) : std::nullopt;
}

}  // namespace wavecnt::inline kernel
