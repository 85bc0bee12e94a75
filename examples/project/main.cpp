#include <idemsim/idemsim.hpp>

#include "claim_first.hpp"

int main(int argc, char** argv) { return idemsim::run_cli(argc, argv, {claim_first()}); }
