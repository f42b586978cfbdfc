#pragma once
#include "Arduino.h"

class Servo {
 public:
  uint8_t attach(int pin, int lowUs = 544, int highUs = 2400) {
    pin_ = worldsim::checkedPin(pin), low_ = lowUs, high_ = highUs;
    worldsim::ask(worldsim::PwmSetup, pin_, 50000, 255);  // timed in software, so on any output
    writeMicroseconds(us_);
    return 0;
  }
  void detach() {
    if (attached()) noTone(pin_);
    pin_ = -1;
  }
  bool attached() const { return pin_ >= 0; }
  // As in Arduino's library, a value under 544 is in degrees, and both units are held to their range.
  void write(int value) { writeMicroseconds(value < 544 ? map(constrain(value, 0, 180), 0, 180, low_, high_) : value); }
  void writeMicroseconds(int us) {
    us_ = constrain(us, low_, high_);
    if (attached()) worldsim::tell(worldsim::PwmWidth, pin_, 1000LL * us_);
  }
  int read() const { return map(us_ + 1, low_, high_, 0, 180); }
  int readMicroseconds() const { return us_; }

 private:
  int pin_ = -1, low_ = 544, high_ = 2400, us_ = 1500;
};
