// simavr 1.6 starts a conversion at once, not on the next ADC clock, so pin 13 falls up to 8 us sooner there.
#include "report.h"

void setup() { pinMode(13, OUTPUT); }

void loop() {
  for (uint8_t pin = A0; pin <= A5; pin++) {
    awaitTick(15);
    digitalWrite(13, HIGH);
    int value = analogRead(pin);
    digitalWrite(13, LOW);
    report(value);
  }
}
