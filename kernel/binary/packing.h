// What a binary holds, one layer down.
#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "kernel/bytes.h"

namespace wavecnt::inline kernel {

// A code object, or something that is left compressed so that a library need not all be in memory at once.
struct Packed {
  Bytes bytes;                          // As it is stored.
  std::string member;                   // Of an archive.
  std::function<Bytes()> inflate = {};  // Empty for a code object. Throws StatementError.
  uint64_t inflated_size = 0;           // At most.
  std::string target_id = {};           // If its archive says.
  bool is_text = false;
};

// What a host binary keeps once its GPU code has been moved into kpack archives.
struct KpackReference {
  std::string name;                // Under which they list it.
  std::vector<std::string> paths;  // From its own folder. Empty if the reference is damaged.
};

struct Packing {
  std::vector<Packed> parts;
  std::vector<Packed> texts;  // An archive's members that are no binaries, which its assembly may include.
  bool has_bitcode = false;   // GPU code that has yet to be compiled.
  bool is_object = false;     // It is no container, and its one part is all of it.
  std::vector<KpackReference> references;
  std::set<std::string> kpack_names;  // The host binaries whose code is among the parts.
  std::vector<std::string> unread;    // Members that are named as GPU code, and are of no kind that is read.
};

}  // namespace wavecnt::inline kernel
