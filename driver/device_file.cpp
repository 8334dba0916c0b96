#include "driver/device_file.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <array>

#include "driver/input.h"
#include "models/gpu_names.h"
#include "support/json_error.h"

namespace wavecnt::inline driver {
namespace {

constexpr int kDeviceFileVersion = 1;

struct DeviceField {
  std::string_view key;
  int Device::* member;
  int least;
  int most;
  bool is_required;  // In a file with no base.
};

constexpr auto kDeviceFields = std::to_array<DeviceField>({
    {"compute_units", &Device::compute_units, 1, 4096, true},
    {"dies", &Device::dies, 1, 32, false},
    {"l2_mib", &Device::l2_mib, 1, 1024, true},
    {"mall_mib", &Device::mall_mib, 0, 16384, false},
    {"clock_mhz", &Device::clock_mhz, 1, 100'000, true},
    {"mall_gb_per_s", &Device::mall_gb_per_s, 0, 1'000'000, false},
    {"dram_gb_per_s", &Device::dram_gb_per_s, 1, 1'000'000, true},
});

// A Device only views its name.
struct NamedDevice {
  std::string name;
  Device device = {.name = "",
                   .gpu = "",
                   .compute_units = 0,
                   .dies = 1,
                   .l2_mib = 0,
                   .mall_mib = 0,
                   .clock_mhz = 0,
                   .mall_gb_per_s = 0,
                   .dram_gb_per_s = 0};
};

std::string DeviceText(const nlohmann::json& json, const std::string& key) {
  if (!json.contains(key) || !json[key].is_string() || json[key].get_ref<const std::string&>().empty())
    throw StatementError(fmt::format("needs a string as \"{}\"", key));
  return json[key].get<std::string>();
}

void SetDeviceKey(const nlohmann::json& json, const std::string& key, Device& device) {
  const nlohmann::json& value = json[key];
  if (const auto* field = std::ranges::find(kDeviceFields, key, &DeviceField::key); field != kDeviceFields.end()) {
    if (!value.is_number_integer() || value < field->least || value > field->most)
      throw StatementError(fmt::format("\"{}\" takes a whole number from {} to {}", key, field->least, field->most));
    device.*field->member = value.get<int>();
  } else if (key == "gpu") {
    const std::string name = DeviceText(json, key);
    const Gpu* gpu = FindGpu(PresentName(name));
    if (gpu == nullptr || gpu->name.ends_with("-generic"))
      throw StatementError(
          fmt::format("no product can have the GPU '{:.100}'; `wavecnt targets` lists the GPUs", name));
    device.gpu = gpu->name;
  } else if (key == "has_power_to_spare") {
    if (!value.is_boolean()) throw StatementError("\"has_power_to_spare\" is true or false");
    device.has_power_to_spare = value.get<bool>();
  } else if (key != "version" && key != "name" && key != "base") {
    throw StatementError(fmt::format("has the key '{:.100}', which a device does not have", key));
  }
}

void CheckDescribedDevice(const Device& device) {
  if (device.gpu.empty()) throw StatementError(R"(needs a "gpu", or a "base")");
  for (const DeviceField& field : kDeviceFields) {
    if (field.is_required && device.*field.member == 0)
      throw StatementError(fmt::format(R"(needs "{}", or a "base")", field.key));
  }
  if (device.mall_mib > 0 && device.mall_gb_per_s == 0)
    throw StatementError("has a MALL, and so needs \"mall_gb_per_s\"");
  if (device.mall_mib > 0 && BuiltInTiming(*FindGpu(device.gpu)).mall_latency == 0)
    throw StatementError(fmt::format("has a MALL, and the timing model of {} has none", device.gpu));
  const int units = UnitsOf(device);
  if (units == 0 || device.compute_units % units != 0 || units % device.dies != 0)
    throw StatementError("must have as many compute units on each die, and on RDNA an even number");
}

void DescribeDevice(const nlohmann::json& json, NamedDevice& named) {
  if (!json.is_object() || !json.contains("version") || !json["version"].is_number_integer())
    throw StatementError(R"(is not as {"version": 1, "name": "half", "base": "mi300x", "compute_units": 152} is)");
  if (json["version"] != kDeviceFileVersion) {
    throw StatementError(
        fmt::format("is of version {}, and this wavecnt reads version {}", json["version"].dump(), kDeviceFileVersion));
  }
  if (json.contains("base")) {
    const std::string name = DeviceText(json, "base");
    const Device* base = FindDevice(name);
    if (base == nullptr)
      throw StatementError(fmt::format("no device is named '{:.100}'; `wavecnt devices` lists them", name));
    named.device = *base;
  }
  named.name = DeviceText(json, "name");
  named.device.name = named.name;
  for (const auto& item : json.items()) SetDeviceKey(json, item.key(), named.device);
  CheckDescribedDevice(named.device);
}

}  // namespace

std::shared_ptr<const Device> ReadDeviceFile(const Buffer& file) try {
  const auto named = std::make_shared<NamedDevice>();
  DescribeDevice(nlohmann::json::parse(Decode(file).text, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true),
                 *named);
  return {named, &named->device};
} catch (const nlohmann::json::exception& error) {
  throw InputError(file.path, 0, JsonErrorText(error));
} catch (const StatementError& error) {
  throw InputError(file.path, 0, error.what());
}

}  // namespace wavecnt::inline driver
