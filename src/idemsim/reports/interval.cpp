// Each run gives the share of its operations that were harmed, a number from 0 to 1. A bound on the
// mean of such numbers comes from adding one run that is as bad (or as good) as can be, and
// weighting the runs at random (Gaffke's bound). Here the weighted mean is approximated by the beta
// distribution with its mean and variance. With one operation a run, that is exactly the
// Clopper-Pearson interval.
#include <boost/math/special_functions/beta.hpp>

#include "idemsim/reports/measurement.hpp"

namespace idemsim {
namespace {

double quantile_of_mean(double sum, double squares, double count, double probability) {
  namespace policies = boost::math::policies;
  const double mean = sum / count;
  const double variance = (squares / count - mean * mean) / (count + 1);
  if (mean <= 0 || mean >= 1 || variance <= 0) return mean;
  const double weight = mean * (1 - mean) / variance - 1;
  return boost::math::ibeta_inv(mean * weight, (1 - mean) * weight, probability,
                                policies::make_policy(policies::promote_double<false>()));
}

}  // namespace

Rate rate_of(const Incidence& incidence, std::uint64_t runs, std::uint64_t operations) {
  constexpr double kMillion = 1e6;
  if (runs == 0) return {};
  const auto count = static_cast<double>(runs);
  const double size = static_cast<double>(operations) / count;
  const double sum = static_cast<double>(incidence.operations) / size;
  const double squares = static_cast<double>(incidence.squares) / (size * size);
  return {.estimate = kMillion * sum / count,
          .low = kMillion * quantile_of_mean(sum, squares, count + 1, 0.025),
          .high = kMillion * quantile_of_mean(sum + 1, squares + 1, count + 1, 0.975)};
}

}  // namespace idemsim
