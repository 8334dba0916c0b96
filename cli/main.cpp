#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <memory>

#include "cli/flags.h"

namespace {

// By default the heap grows and shrinks in steps so small that the same pages are faulted in again and again. In small
// pages, faults and TLB misses take a tenth of the check of a large file.
void PrepareHeap() {
  constexpr int kStep = 48 << 20;
  constexpr int kLargestBlock = 16 << 20;
  constexpr size_t kHugePage = size_t{2} << 20;
  mallopt(M_TOP_PAD, kStep);
  mallopt(M_MMAP_THRESHOLD, kLargestBlock);
  mallopt(M_TRIM_THRESHOLD, 2 * kStep);
  void* start = sbrk(0);
  void* volatile first_step = std::malloc(kHugePage);
  auto size = static_cast<size_t>(static_cast<char*>(sbrk(0)) - static_cast<char*>(start));
  if (std::align(kHugePage, kHugePage, start, size) != nullptr) madvise(start, size, MADV_HUGEPAGE);
  std::free(first_step);
}

}  // namespace

int main(int argc, char** argv) {
  PrepareHeap();
  return static_cast<int>(wavecnt::RunCommandLine({argv + 1, argv + argc}));
}
