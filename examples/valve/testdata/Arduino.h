// As much of an Arduino as the sketch needs, with a tank on its pins.
#include <math.h>
#include <stdio.h>

#define OUTPUT 1
enum { A0 = 14, A1 };

static unsigned long now;
static double opening, flow, level;

void setup(), loop();
inline unsigned long millis() { return now; }
inline void pinMode(int, int) {}
inline int analogRead(int pin) { return lround((pin == A0 ? 1 : level) * 1023 / 2); }
inline void analogWrite(int, int duty) { opening = duty * 2.0 / 255; }

int main() {
  for (setup(); now < 30000; now++) {
    loop();
    flow += 0.001 * (opening - flow) / 0.5;
    level += 0.001 * (flow - level) / 2;
  }
  printf("%.1f\n", level);
}
