// simavr 1.6 takes 11 bit times for an 8N1 frame, not 10. So the bytes are compared, and edges at fixed times.
#include "report.h"

void setup() { Serial.begin(115200); }

void loop() {
  static uint32_t count;
  awaitTick(63);
  int letter = Serial.read();
  if (letter >= 0) Serial.write(toupper(letter));
  Serial.print(F(" root "));
  Serial.println(sqrt(count += 100003), 3);
  Serial.flush();
  report(letter);
}
