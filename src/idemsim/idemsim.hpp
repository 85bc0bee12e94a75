// The one header. Link idemsim::idemsim, or idemsim::cli for run_cli.
#pragma once

#include "idemsim/cli/cli.hpp"
#include "idemsim/harness/verify.hpp"
#include "idemsim/models/clients/redisson_lock.hpp"
#include "idemsim/models/clients/redlock.hpp"
#include "idemsim/models/clients/snowflake.hpp"
#include "idemsim/models/effect.hpp"
#include "idemsim/models/strategy.hpp"
#include "idemsim/scenarios/scenario.hpp"
#include "idemsim/sim/errors.hpp"
