#include "kernel/mc/register_fields.h"

#include <algorithm>

#include "models/registers.h"

namespace wavecnt::inline kernel {
namespace {

bool IsVop3(uint32_t word, const Target& target) {
  return target.Has(Capability::kRdnaEncoding) ? word >> 26 == 0x35 : word >> 26 == 0x34 && word >> 23 != 0x1a7;
}

// A source that stands for a further word: DPP8, SDWA, DPP16 or a literal.
bool Extends(uint32_t source) { return source == 0xe9 || source == 0xea || (source >= 0xf9 && source <= 0xff); }

// A literal is source 254 or 255, and some opcodes have a source where their format has none.
bool MayNameLiteral(uint32_t word) {
  for (int ones = 1; ones < 7; ++ones) word &= word >> 1;
  return word != 0;
}

size_t SizeOfFormat(const Words& words, const Target& target) {
  const uint32_t format = words[0] >> 26;
  if (words[0] >> 31 == 0) return Extends(words[0] & 511) ? 0 : 4;
  if (IsControlFormat(words[0])) return 4;
  if (words[0] >> 30 == 2) return Extends(words[0] & 255) || Extends(words[0] >> 8 & 255) ? 0 : 4;
  if (IsVop3(words[0], target))
    return Extends(words[1] & 511) || Extends(words[1] >> 9 & 511) || Extends(words[1] >> 18 & 511) ? 0 : 8;
  if (format == 0x32 && target.Has(Capability::kDualIssue))
    return Extends(words[0] & 511) || Extends(words[1] & 511) ? 0 : 8;
  return format == 0x36 || format == 0x37 || format == 0x3d ? 8 : 0;
}

}  // namespace

size_t LikelySize(const Words& words, const Target& target) {
  const size_t size = SizeOfFormat(words, target);
  const bool is_plain = !MayNameLiteral(words[0]) && (size < 8 || !MayNameLiteral(words[1]));
  return is_plain || IsControlFormat(words[0]) ? size : 0;
}

EncodingFields FindRegisterFields(const Words& words, const Target& target) {
  EncodingFields found;
  const auto add = [&](uint8_t word, uint8_t shift) {
    const RegisterField field = {word, shift};
    if (field.In(words) != 0) found.fields.push_back(field);
    found.fewest_words = std::max<size_t>(found.fewest_words, word + 1);
  };
  const auto add_scalar = [&](uint8_t word, uint8_t shift, uint32_t mask = 255) {
    if ((words[word] >> shift & mask) < kSgprsEverywhere) add(word, shift);
  };
  // A source has a ninth bit, which is set for a vector register.
  const auto add_source = [&](uint8_t word, uint8_t shift) {
    (words[word] >> shift & 256) != 0 ? add(word, shift) : add_scalar(word, shift);
  };
  const uint32_t format = words[0] >> 26;
  const bool is_vop3 = format == (target.Has(Capability::kRdnaEncoding) ? 0x35 : 0x34);
  if (words[0] >> 31 == 0) {  // VOP1, VOP2 and VOPC
    add_source(0, 0);
    if (words[0] >> 25 != 0x3f) add(0, 9);
    if (words[0] >> 25 != 0x3e) add(0, 17);
  } else if (words[0] >> 30 == 2 && !IsControlFormat(words[0])) {  // SOP1, SOPC, SOPK and SOP2
    const uint32_t kind = words[0] >> 23;
    const bool has_sources = words[0] >> 28 != 0xb || kind >= 0x17d;
    if (has_sources) add_scalar(0, 0);
    if (has_sources && kind != 0x17d) add_scalar(0, 8);
    if (kind != 0x17e) add_scalar(0, 16, 127);
  } else if (is_vop3 || format == 0x33) {  // ... or VOP3P. The first opcodes are compares, which write an SGPR.
    const bool is_compare = is_vop3 && (words[0] >> 16 & 0x3ff) < 0x100;
    is_compare ? add_scalar(0, 0) : add(0, 0);
    for (const uint8_t shift : {0, 9, 18}) add_source(1, shift);
  } else if (format == 0x32 && target.Has(Capability::kDualIssue)) {  // VOPD
    for (const uint8_t word : {0, 1}) {
      add_source(word, 0);
      add(word, 9);
    }
  } else if (format == 0x36) {  // DS
    for (const uint8_t shift : {0, 8, 16, 24}) add(1, shift);
  } else if (target.Has(Capability::kWideMemoryEncoding) && (format == 0x3b || format == 0x31)) {  // VFLAT and VBUFFER
    add(1, 0);
    if (format == 0x3b) add(1, 23);
    add(2, 0);
  } else if (format == 0x37 || format == 0x38 || format == 0x3a) {  // FLAT, MUBUF and MTBUF
    add(1, 0);
    add(1, 8);
    if (format == 0x37) add(1, 24);
  }
  return found;
}

}  // namespace wavecnt::inline kernel
