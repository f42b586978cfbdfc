// Shows values as pin edges at fixed times, so that they can be compared whatever it took to get them.
#include <Arduino.h>

const uint8_t DATA_PIN = 7, CLOCK_PIN = 8;

// Returns just after Timer0's next overflow but `skipped`, which is every 1.024 ms.
static void awaitTick(uint8_t skipped) {
  extern volatile unsigned long timer0_overflow_count;
  volatile uint8_t &ticks = (volatile uint8_t &)timer0_overflow_count;
  while ((ticks & skipped) != skipped) {}
  while (ticks & skipped) {}
}

static void report(uint16_t value) {
  pinMode(DATA_PIN, OUTPUT);
  pinMode(CLOCK_PIN, OUTPUT);
  awaitTick(15);
  shiftOut(DATA_PIN, CLOCK_PIN, MSBFIRST, value >> 8);
  shiftOut(DATA_PIN, CLOCK_PIN, MSBFIRST, value);
}
