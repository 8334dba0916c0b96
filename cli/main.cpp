#include <malloc.h>

#include "cli/flags.h"

int main(int argc, char** argv) {
  // By default the heap grows and shrinks in steps so small that the same pages are faulted in again and again.
  constexpr int kHeapStep = 16 << 20;
  mallopt(M_TOP_PAD, kHeapStep);
  mallopt(M_MMAP_THRESHOLD, kHeapStep);
  mallopt(M_TRIM_THRESHOLD, 2 * kHeapStep);
  return static_cast<int>(wavecnt::RunCommandLine({argv + 1, argv + argc}));
}
