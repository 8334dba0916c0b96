// The functions that programs built with the header of release 0.2 call. Their structs are laid out as these are.
#include "wavecnt/wavecnt.h"

namespace wavecnt::v1 {

struct Options {
  std::string name = "<buffer>";
  std::string mcpu;
  std::string mattr;
  std::vector<std::string> include_directories;
  std::vector<std::string> definitions;
  std::string kernel;
  std::vector<std::string> enable;
  std::vector<std::string> disable;
  bool perf = false;
  std::string fail_on = "error";
  std::string format = "text";
  unsigned threads = 1;
};

struct Finding {
  std::string rule;
  std::string severity;
  std::string function;
  uint32_t line = 0;
  uint64_t address = 0;
  uint32_t producer_line = 0;
  std::string message;
  std::string fix;
};

struct Verified {
  revision2::Status status = {};
  std::string error;
  std::vector<v1::Finding> findings;
  std::string report;
};

struct Fixed {
  revision2::Status status = {};
  std::string error;
  std::string text;
  int inserted = 0;
  int changed = 0;
  int removed = 0;
  std::vector<v1::Finding> remaining;
};

struct Launch {
  int waves = 0;
  int workgroup_size = 0;
  std::map<std::string, uint64_t> trips;
  std::map<std::string, uint64_t> arguments;
  std::string model;
};

struct Kernel {
  std::string name;
  std::string target;
  int64_t cycles = 0;
  int64_t instructions = 0;
  std::map<std::string, int64_t> stalls;
};

struct Simulated {
  revision2::Status status = {};
  std::string error;
  std::vector<v1::Kernel> kernels;
  std::string report;
};

namespace {

revision2::Options Present(const v1::Options& old) {
  return {old.name,        old.mcpu,    old.mattr,  old.include_directories,
          old.definitions, old.kernel,  old.enable, old.disable,
          old.perf,        old.fail_on, old.format, old.threads};
}

std::vector<v1::Finding> Old(const std::vector<revision2::Finding>& findings) {
  std::vector<v1::Finding> old;
  old.reserve(findings.size());
  for (const revision2::Finding& f : findings)
    old.push_back({f.rule, f.severity, f.function, f.line, f.address, f.producer_line, f.message, f.fix});
  return old;
}

}  // namespace

WAVECNT_API v1::Verified Verify(std::string_view code, const v1::Options& options) {
  revision2::Verified now = revision2::Verify(code, Present(options));
  return {now.status, std::move(now.error), Old(now.findings), std::move(now.report)};
}

WAVECNT_API v1::Fixed Fix(std::string_view code, const v1::Options& options) {
  revision2::Fixed now = revision2::Fix(code, Present(options));
  return {now.status,  std::move(now.error), std::move(now.text), now.inserted,
          now.changed, now.removed,          Old(now.remaining)};
}

WAVECNT_API v1::Simulated Simulate(std::string_view code, const v1::Options& options, const v1::Launch& launch) {
  revision2::Simulated now = revision2::Simulate(
      code, Present(options), {launch.waves, launch.workgroup_size, launch.trips, launch.arguments, launch.model});
  v1::Simulated old = {now.status, std::move(now.error), {}, std::move(now.report)};
  for (const revision2::Kernel& k : now.kernels)
    old.kernels.push_back({k.name, k.target, k.cycles, k.instructions, k.stalls});
  return old;
}

WAVECNT_API std::string_view Version() { return revision2::Version(); }

}  // namespace wavecnt::v1
