// A quantity that is measured again and again, and drifts.
#pragma once

#include <cmath>

namespace g1gc::policy {

// A mean and a deviation in which older samples count for less.
class Estimate {
 public:
  // `guess` stands until the first sample replaces it.
  explicit constexpr Estimate(double guess) : mean_(guess) {}

  void add(double sample) {
    if (!is_measured_) mean_ = sample;
    is_measured_ = true;
    deviation_ += kWeight * (std::fabs(sample - mean_) - deviation_);
    mean_ += kWeight * (sample - mean_);
  }

  bool is_measured() const { return is_measured_; }
  double mean() const { return mean_; }

  // What few samples will exceed.
  double high() const { return mean_ + kDeviations * deviation_; }

 private:
  static constexpr double kWeight = 0.25;
  static constexpr double kDeviations = 1.5;

  double mean_;
  double deviation_ = 0;
  bool is_measured_ = false;
};

template <class Number>
constexpr double real(Number number) {
  return static_cast<double>(number);
}

// Zero if `whole` is.
template <class Part, class Whole>
constexpr double ratio(Part part, Whole whole) {
  return whole > 0 ? real(part) / real(whole) : 0;
}

}  // namespace g1gc::policy
