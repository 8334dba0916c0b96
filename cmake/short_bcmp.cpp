// For each operand, LLVM's parser writes hundreds of sets of features to the stack and compares them at once. glibc's
// bcmp loads more at a time than was stored, so each call waits for the stores: a seventh of the check of a text.
#include <cstdint>
#include <cstring>

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
extern "C" int __wrap_bcmp(const void* first, const void* second, size_t size) {
  constexpr size_t kLongestSet = 64;
  if (size % sizeof(uint64_t) != 0 || size > kLongestSet) return std::memcmp(first, second, size);
  for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
    if (std::memcmp(static_cast<const char*>(first) + at, static_cast<const char*>(second) + at, sizeof(uint64_t)) != 0)
      return 1;
  }
  return 0;
}
