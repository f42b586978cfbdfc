// simavr 1.6 does not keep to SCL (ten bytes arrive in 0.19 ms, not 1.1), and reports an unanswered address as
// unanswered data. So results are shown at fixed times, and a refusal only as such.
#include <Wire.h>
#include "report.h"

void setup() { Wire.begin(); }

void loop() {
  static uint8_t round;
  Wire.beginTransmission(0x68);
  Wire.write(round++);
  Wire.write(0x3b);
  report(Wire.endTransmission(round & 1));
  report(Wire.requestFrom(0x68, 3));
  while (Wire.available()) report(Wire.read());
  Wire.beginTransmission(0x21);
  report(Wire.endTransmission() != 0);
}
