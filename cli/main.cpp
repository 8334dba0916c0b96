#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <memory>

#include "cli/flags.h"

namespace {

// By default the heap grows and shrinks in steps so small that the same pages are faulted in again and again.
void GrowHeapInLargeSteps() {
  constexpr int kStep = 48 << 20;
  constexpr int kLargestBlock = 16 << 20;
  mallopt(M_TOP_PAD, kStep);
  mallopt(M_MMAP_THRESHOLD, kLargestBlock);
  mallopt(M_TRIM_THRESHOLD, 2 * kStep);
}

// In small pages, faults and TLB misses take a fifth of a check. A page stays small once it has been touched, so a
// small block brings about the heap's first step, and what lies before the next boundary is never used.
void TakeFirstStepInHugePages() {
  constexpr size_t kSmallBlock = size_t{256} << 10;
  constexpr size_t kHugePage = size_t{2} << 20;
  char* const start = static_cast<char*>(sbrk(0));
  static void* volatile unused = std::malloc(kSmallBlock);
  void* boundary = start + kSmallBlock;
  auto size = static_cast<size_t>(static_cast<char*>(sbrk(0)) - start);
  if (std::align(kHugePage, kHugePage, boundary, size) == nullptr) return;
  madvise(boundary, size - kSmallBlock, MADV_HUGEPAGE);
  const auto gap = static_cast<size_t>(static_cast<char*>(boundary) - static_cast<char*>(unused));
  std::free(unused);
  unused = std::malloc(gap);
}

}  // namespace

int main(int argc, char** argv) {
  GrowHeapInLargeSteps();
  TakeFirstStepInHugePages();
  return static_cast<int>(wavecnt::RunCommandLine({argv + 1, argv + argc}));
}
