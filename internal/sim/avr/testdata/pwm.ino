// simavr 1.6 has no phase-correct output, restarts the prescaler with the timer, and does not buffer OCR. So all three
// timers run fast PWM from one start, and duties change late in the period, after every match.
volatile uint8_t pulses;

void count() { digitalWrite(13, ++pulses & 1); }

void setup() {
  pinMode(13, OUTPUT);
  TCCR0B = TCCR1B = TCCR2B = 0;
  TCCR2A |= _BV(WGM21);
  TCNT0 = TCNT1 = TCNT2 = 0;
  GTCCR = _BV(PSRASY) | _BV(PSRSYNC);
  TCCR0B = _BV(CS01) | _BV(CS00);
  TCCR1B = _BV(WGM12) | _BV(CS11) | _BV(CS10);
  TCCR2B = _BV(CS22);
  attachInterrupt(digitalPinToInterrupt(2), count, RISING);
}

void loop() {
  static uint8_t seen;
  while (pulses == seen) {}
  seen = pulses;
  while (TCNT0 != 220) {}
  analogWrite(5, 10 + 5 * seen);
  analogWrite(6, 200 - 5 * seen);
  analogWrite(9, 100 + 3 * seen);
  analogWrite(3, 130 - 4 * seen);
}
