// A kernel generator that leaves its waits to wavecnt, and asks it which amount of unrolling is the fastest.
#include <wavecnt/wavecnt.h>

#include <fstream>
#include <iostream>
#include <sstream>

namespace {

constexpr int kElements = 64;

std::string CopyKernel(int unroll) {
  std::ostringstream text;
  text << ".amdgcn_target \"amdgcn-amd-amdhsa--gfx942\"\ncopy:\n  s_mov_b32 s4, " << kElements / unroll
       << "\n.Lloop:\n";
  for (int n = 1; n <= unroll; ++n) text << "  global_load_dword v" << n << ", v0, s[0:1] offset:" << 256 * n << "\n";
  for (int n = 1; n <= unroll; ++n) text << "  global_store_dword v0, v" << n << ", s[2:3] offset:" << 256 * n << "\n";
  text << "  v_add_u32 v0, " << 256 * unroll << ", v0\n";
  text << "  s_sub_u32 s4, s4, 1\n  s_cmp_lg_u32 s4, 0\n  s_cbranch_scc1 .Lloop\n  s_endpgm\n";
  return text.str();
}

}  // namespace

int main(int argc, char** argv) {
  namespace wc = wavecnt::v1;
  std::string best;
  int64_t fewest_cycles = INT64_MAX;
  for (const int unroll : {1, 2, 4, 8}) {
    const std::string draft = CopyKernel(unroll);
    const wc::Fixed fixed = wc::Fix(draft);
    const wc::Simulated run = wc::Simulate(fixed.text);
    if (fixed.status != wc::Status::kClean || run.status != wc::Status::kClean) {
      std::cerr << fixed.error << run.error << run.report << "\n";
      return 1;
    }
    const int64_t cycles = run.kernels.front().cycles;
    std::cout << "unroll " << unroll << ": " << wc::Verify(draft).findings.size() << " faults repaired, " << cycles
              << " cycles\n";
    if (cycles < fewest_cycles) best = fixed.text;
    fewest_cycles = std::min(fewest_cycles, cycles);
  }
  return argc < 2 || (std::ofstream(argv[1]) << best << std::flush) ? 0 : 1;
}
