// Written against the header of release 0.2, which stands beside it, and linked with today's library.
#include <iostream>

#include "wavecnt.h"

namespace wc = wavecnt::v1;

int main() {
  const std::string code =
      "k:\n.Lloop:\n.rept N\nds_read_b32 v1, v0\n.endr\nv_mov_b32 v2, v1\ns_cbranch_scc1 .Lloop\ns_endpgm\n";
  wc::Options options;
  options.name = "k.s";
  options.mcpu = "gfx942";
  options.definitions = {"N=2"};
  options.disable = {"barrier-wait"};
  options.format = "json";
  int failures = 0;
  const auto expect = [&](bool holds, const char* what) {
    if (!holds) std::cerr << "failed: " << what << "\n";
    failures += holds ? 0 : 1;
  };

  const wc::Verified verified = wc::Verify(code, options);
  expect(verified.status == wc::Status::kFault && verified.findings.size() == 1, "one fault");
  for (const wc::Finding& finding : verified.findings) {
    expect(finding.rule == "missing-wait" && finding.severity == "error" && finding.function == "k", "its names");
    expect(finding.line == 6 && finding.producer_line == 4 && finding.address == 16, "its place");
    expect(finding.fix == "s_waitcnt lgkmcnt(0)", "its fix");
  }
  expect(verified.report.find("\"schema_version\": 1") != std::string::npos, "the report");

  const wc::Fixed fixed = wc::Fix(code, options);
  expect(fixed.status == wc::Status::kClean && fixed.inserted == 1 && fixed.remaining.empty(), "the repair");
  const wc::Fixed partly = wc::Fix(code + "j:\ns_nop 0\n.long 0xffffffff\n", options);
  expect(partly.remaining.size() == 1 && partly.remaining.front().line == 12, "what remains is placed in the new text");

  wc::Launch launch;
  launch.waves = 1;
  launch.trips[".Lloop"] = 5;
  const wc::Simulated run = wc::Simulate(fixed.text, options, launch);
  expect(run.status == wc::Status::kClean && run.kernels.size() == 1, "the run");
  for (const wc::Kernel& kernel : run.kernels) {
    expect(kernel.instructions == 104 && kernel.cycles > 0 && kernel.stalls.count("lgkmcnt") == 1, "its counts");
  }
  expect(wc::Verify("s_bogus", options).status == wc::Status::kBadInput && !wc::Version().empty(), "bad input");
  return failures;
}
