"""Runs the controller's C against a simulated tank. Usage: python3 tank.py ./valve.so"""

import ctypes
import sys
from ctypes import Structure, byref, c_double, c_ubyte


# These repeat the structs of valve.h, field for field.
class Input(Structure):
    _fields_ = [("target", c_double), ("level", c_double)]


class Output(Structure):
    _fields_ = [("opening", c_double)]


class State(Structure):
    _fields_ = [("error", c_double), ("opening", c_double), ("has", c_ubyte * 2)]


valve = ctypes.CDLL(sys.argv[1])
state, out = State(), Output()
flow = level = 0.0
for step in range(400):
    status = valve.valve_step(byref(state), byref(Input(target=1, level=level)), byref(out))
    if status != 0:
        sys.exit(f"step {step} has the status {status}, which valve.h explains")
    flow += 0.05 * (out.opening - flow) / 0.5
    level += 0.05 * (flow - level) / 2
print(f"the level after 20 s is {level:.2f}")
