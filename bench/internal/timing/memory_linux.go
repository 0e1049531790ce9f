package timing

import (
	"os"
	"runtime/debug"
	"syscall"
)

// PeakBytes is the most memory that a finished process held.
func PeakBytes(state *os.ProcessState) int64 {
	return state.SysUsage().(*syscall.Rusage).Maxrss << 10
}

// ForgetPeak sets this process's peak back, since a child's starts there.
func ForgetPeak() {
	debug.FreeOSMemory()
	_ = os.WriteFile("/proc/self/clear_refs", []byte("5"), 0)
}
