// A code object's instructions, placed in its image.
#pragma once

#include <algorithm>
#include <ranges>
#include <vector>

#include "kernel/binary/object_image.h"
#include "kernel/program.h"

namespace wavecnt::inline disassembly {

class Code {
 public:
  Code(const Program& program, const ObjectImage& image) : program_(program), image_(image) {
    for (uint32_t index = 0; index < image.sections.size(); ++index) {
      if (image.sections[index].is_code) sections_.push_back(index);
    }
  }

  const Program& program() const { return program_; }
  const ObjectImage& image() const { return image_; }

  ImageOffset PlaceOf(uint32_t instruction) const {
    const uint64_t address = program_.instructions[instruction].address;
    return {sections_[SectionOf(address) - 1], static_cast<uint32_t>(address)};
  }
  ImageOffset PlaceAfter(uint32_t instruction) const {
    const ImageOffset place = PlaceOf(instruction);
    return {place.section, place.offset + program_.op(instruction).size};
  }
  std::string_view BytesOf(uint32_t instruction) const {
    const ImageOffset place = PlaceOf(instruction);
    return image_.sections[place.section].bytes.substr(place.offset, program_.op(instruction).size);
  }

  // The first at or after a place, or one past them all.
  uint32_t InstructionFrom(ImageOffset place) const {
    return *std::ranges::partition_point(std::views::iota(uint32_t{0}, size()),
                                         [&](uint32_t at) { return PlaceOf(at) < place; });
  }
  // Whether a label could stand there: in its section, and not inside an instruction.
  bool IsBoundary(ImageOffset place) const {
    const uint32_t next = InstructionFrom(place);
    return place.offset <= image_.sections[place.section].size && (next == 0 || PlaceAfter(next - 1) <= place);
  }
  uint32_t size() const { return static_cast<uint32_t>(program_.instructions.size()); }

 private:
  const Program& program_;
  const ObjectImage& image_;
  std::vector<uint32_t> sections_;
};

}  // namespace wavecnt::inline disassembly
