// Holds a tank at the level that a knob sets. First write the controller beside this sketch:
//
//     fzr build valve.fzr --target c --float 32 -o .

#include "valve.h"

const int knobPin = A0, levelPin = A1, valvePin = 9;
const unsigned long period = 50; // milliseconds, as the gains expect

valve_state state;
unsigned long last;

void setup() { pinMode(valvePin, OUTPUT); }

void loop() {
  if (millis() - last < period) return;
  last += period;

  valve_input in;
  in.target = analogRead(knobPin) * 2.0f / 1023;
  in.level = analogRead(levelPin) * 2.0f / 1023;
  valve_output out;
  bool answered = valve_step(&state, &in, &out) == valve_OK;
  analogWrite(valvePin, answered ? lround(out.opening * 255 / 2) : 0);
}
