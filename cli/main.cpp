#include "cli/flags.h"

int main(int argc, char** argv) { return static_cast<int>(wavecnt::RunCommandLine({argv + 1, argv + argc})); }
