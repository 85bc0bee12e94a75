#include "idemsim/cli/cli.hpp"

int main(int argc, char** argv) { return idemsim::run_cli(argc, argv); }
